"""Work that would grow past a limit is refused before it starts, at the place that causes it."""

import numpy as np
import pytest

import nm_core as nm
from nm_core.semantics.dense import unitary
from nm_passes.sidecar import import_qasm, reprint, write_sidecar
from tests.support.frameworks import assert_distribution, counts, load, matrix

PYTHON = ["qiskit", "cirq", "pennylane"]


def program(body, before=""):
    return nm.compile(f"{before}\nfn main() {{\n{body}\n}}", experimental=True)


def refusal(work, *arguments):
    with pytest.raises(nm.CompileError) as raised:
        work(*arguments)
    (found,) = raised.value.diagnostics
    return found.code, found.span and found.span.source.line(found.span.line).strip()


def doubling(levels, width=1, chain=0):
    lines = [f"circuit r0(q: QReg<{width}>) {{ H(q[0]); }}"]
    for i in range(chain + levels):
        calls = f"r{i}(q); " * (1 + (i >= chain))
        lines.append(f"circuit r{i + 1}(q: QReg<{width}>) {{ {calls}}}")
    return program(f"let q = qreg[{width}];\nr{chain + levels}(q);", "\n".join(lines))


@pytest.mark.parametrize(
    "loop",
    [
        "repeat 5000 { repeat 5000 { H(t); } }",
        "repeat 100000 { ctrl(q) @ X(t); }",
        "repeat 100000 { barrier(q); }",
        "repeat 100000 { if popcount(bits_to_int(b)) == 0 { X(t); } }",
    ],
)
def test_repeated_and_wide_operations_are_counted_first(loop):
    large = program(f"let q = qreg[1000]; let t = qreg[1]; let b = measure_all(q);\n{loop}\nH(t);")
    assert refusal(nm.export, large, "qasm3") == ("NM-EXPORT-003", loop)
    assert refusal(nm.export_circuit, large, "qiskit") == ("NM-EXPORT-003", loop)
    assert refusal(nm.transpile, large, "rz,sx,cx") == ("NM-EXPORT-003", loop)
    assert refusal(write_sidecar, large, "") == ("NM-SIDECAR-002", loop)


@pytest.mark.parametrize("shape", [(25,), (20, 20_000), (20, 1, 150)])
def test_calls_that_double_are_counted_with_their_width_and_depth(shape):
    large = doubling(*shape)
    assert refusal(nm.export, large, "qasm3")[0] == "NM-EXPORT-003"
    assert refusal(nm.transpile, large, "rz,sx,cx")[0] == "NM-EXPORT-003"
    assert refusal(reprint, large)[0] == "NM-SIDECAR-002"


@pytest.mark.parametrize("format", PYTHON)
def test_a_python_module_keeps_them_as_calls(format):
    assert nm.export(doubling(25), format).count("\n") < 200


def test_what_lowering_would_make_is_counted_before_anything_is_opened():
    loop = "repeat 1000000 { CCNOT(q[0], q[1], q[2]); H(q[2]); }"
    large = program(f"let q = qreg[3];\n{loop}")
    assert refusal(nm.transpile, large, "rz,sx,cx") == ("NM-EXPORT-003", loop)


@pytest.mark.parametrize("gate", ["ctrl(q) @ P(t, i + 0.5)", "ctrl(q[0..<i]) @ X(t)"])
def test_wide_gates_that_all_differ_are_counted_without_being_lowered(gate):
    loop = f"for i in 1..<1000 {{ {gate}; }}"
    large = program(f"let q = qreg[1000]; let t = qreg[1];\n{loop}")
    assert refusal(nm.transpile, large, "rz,sx,cx") == ("NM-EXPORT-003", loop)


@pytest.mark.parametrize("format", PYTHON)
def test_compute_blocks_that_nest_double(format):
    def nested(depth, innermost):
        return f"let q = qreg[2]; {'within { ' * depth}{innermost}{' } apply { }' * depth}"

    assert refusal(nm.export, program(nested(25, "T(q[0]);")), format)[0] == "NM-EXPORT-003"
    assert nm.export(program(nested(60, "")), format).count("\n") < 30


def test_idle_qubits_count():
    wide = program(" ".join(f"let q{i} = qreg[1000000];" for i in range(11)))
    assert refusal(nm.export, wide, "cirq")[0] == refusal(reprint, wide)[0] == "NM-EXPORT-003"


def test_controls_on_a_long_routine_are_counted():
    long = "circuit long(q: QReg<1>) { for i in 0..<5000 { Rz(q[0], i); } }"
    wide = program("let c = qreg[20000]; let q = qreg[1]; ctrl(c) @ long(q);", long)
    assert refusal(nm.export, wide, "qiskit")[0] == "NM-EXPORT-003"


def test_gates_between_repeated_branches_count_where_those_are_written_out():
    loop = "repeat 100000 { for i in 0..<500 { Rz(q[1], i); } if m == 1 { X(q[1]); } }"
    large = program(f"let q = qreg[2]; let m = measure(q[0]);\n{loop}")
    assert refusal(nm.export, large, "cirq") == ("NM-EXPORT-003", loop)
    assert "range(100000)" in nm.export(large, "qiskit")


def test_an_import_counts_the_gates_that_stand_for_a_ctrl():
    qubits = ", ".join(f"q[{i}]" for i in range(301))
    loop = f"for int i in [1:1000] ctrl(300) @ x {qubits};"
    qasm = f'OPENQASM 3.0; include "stdgates.inc"; qubit[301] q; {loop}'
    assert refusal(import_qasm, qasm)[0] == "NM-SIDECAR-002"
    assert import_qasm(qasm, experimental=True).text.count("ctrl(") == 1000


@pytest.mark.parametrize("format", PYTHON)
def test_a_long_block_is_cut_into_functions_that_do_the_same(format, monkeypatch):
    monkeypatch.setattr("nm_core.exporting.python._LONGEST_BLOCK", 4)
    gates = "for i in 0..<15 { Ry(a[i % 2], i); CNOT(a[i % 2], b[0]); }"
    long = program(f"let a = qreg[2]; let b = qreg[1]; {gates} repeat 2 {{ {gates} }}")
    assert "def _block" in nm.export(long, format)
    actual = matrix(nm.export_circuit(long, format), format)
    np.testing.assert_allclose(actual, unitary(long.main.routine.body, 3), rtol=0, atol=1e-12)

    copying = "if m == 1 { X(q[1]); } " * 5
    ending = "return [measure(q[1]), m];"
    dynamic = program(f"let q = qreg[2]; H(q[0]); let m = measure(q[0]); {copying} {ending}")
    circuit = load(nm.export(dynamic, format), format)
    assert_distribution(counts(circuit, format, "result", 400), {"00": 0.5, "11": 0.5})
