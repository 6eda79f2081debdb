"""Names, comments and provenance, and the command that writes them."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

import nm_core as nm
from nm_core.ir import (
    Adjoint,
    Call,
    Entry,
    Gate,
    Measure,
    Module,
    Origin,
    Register,
    Routine,
    map_routines,
)
from nm_core.semantics.dense import unitary
from tests.support.cli import nm_cli
from tests.support.frameworks import FORMATS, assert_distribution, counts, exported, load, matrix

NAMES = (
    "input x t pi lambda \u00e7\u0131kt\u0131 cikti x_ θ 中 fi "
    "qc ops cirq qml range measured _ build_circuit U"
)

SEARCH = """\
module search;

circuit turn(q: QReg<1>, a: Angle) { Ry(q, a); }

xor_oracle parity<const N: Int>(x: QReg<N>, out: QReg<1>) {
  for i in 0..<N { CNOT(x[i], out[0]); }
}

algorithm ask<const N: Int>(x: QReg<N>, out: QReg<1>, oracle f: XorOracle<N, 1>) -> BitVec<N> {
  X(out); H(out); H(x);
  f(x, out);
  H(x);
  return measure_all(x);
}

fn main() {
  let x = qreg[3];
  let out = qreg[1];
  let side = qreg[2];
  ctrl(side[0]) @ inv @ pow(2) @ turn(side[1], 0.5);
  let bits = ask<3>(x, out, oracle: parity<3>);
  sample 50 {
    assert bits == "111";
    return bits_to_int(bits);
  }
}
"""


def compiled(source, **settings):
    return nm.compile(source, experimental=True, **settings)


@pytest.mark.parametrize("format", FORMATS)
def test_awkward_names_become_distinct_legal_ones(format):
    names = NAMES.split()
    for group in (names[:7], names[7:14], names[14:]):
        routines = [
            f"circuit {n}_({n}: QReg<1>) {{ Ry({n}, {i + 1}); }}" for i, n in enumerate(group)
        ]
        uses = [f"let {n} = qreg[1]; {n}_({n});" for n in group]
        program = compiled("\n".join([*routines, "fn main() {", *uses, "}"]))
        expected = unitary(program.main.routine.body, len(group))
        np.testing.assert_allclose(matrix(exported(program, format), format), expected, atol=1e-12)


def test_names_stay_recognisable():
    source = "fn main() {" + "".join(f"let {n} = qreg[1];" for n in NAMES.split()[:9]) + "}"
    registers = [register.name for register in exported(compiled(source), "qasm3").qregs]
    assert registers == ["input_", "x_", "t_", "pi_", "lambda", "cikti", "cikti_", "x_2", "theta"]


@pytest.mark.parametrize("format", FORMATS)
def test_no_text_of_the_users_becomes_code(format):
    text = 'a\nMARK\rMARK\u2028MARK\x0cMARK\0"""\'); MARK */ \\\ncoding: utf-7 +AAo-MARK \udc80'
    registers = (Register(text, 0, 1),)
    part = Routine(text, 1, (Gate("X", (0,)),), registers, origin=Origin(text, "circuit", text))
    body = (Adjoint((Call(part, (0,)),)), Measure((0,), (0,)))
    entry = Entry(text, Routine("main", 1, body, registers, 1), bit_registers=registers)
    named = nm.compile(nm.Source("fn main() { let q = qreg[1]; }", text))
    for program in (nm.compile(Module(text, entry)), named):
        written = nm.export(program, format)
        marker = "//" if format == "qasm3" else "#"
        code = [line for line in written.splitlines() if not line.startswith(marker)]
        assert "".join(code).isascii()
        assert not re.search(r"\bMARK", "\n".join(code))
        load(written, format)
        if format != "qasm3":
            assert ast.dump(ast.parse(written.encode())) == ast.dump(ast.parse("\n".join(code)))


@pytest.mark.parametrize("format", FORMATS)
def test_provenance(format):
    program = compiled(SEARCH)
    header = nm.export(program, format)
    for fact in (
        "search::parity<3>: xor oracle, width 4, tier structural",
        program.proofs["parity<3>"].artifact_hash,
        "keeps neither types nor proofs",
        "Modifier expanded: ctrl(1) @ inv @ pow(2) @ turn (line 20)",
        "Comment only: the returned value",
        "Comment only: sample asks for 50 shots",
        "Comment only: assertion (line 23)",
    ):
        assert fact in header


@pytest.mark.parametrize("format", FORMATS[1:])
def test_routines_become_named_functions(format):
    module = ast.parse(nm.export(compiled(SEARCH), format))
    names = [node.name for node in module.body if isinstance(node, ast.FunctionDef)]
    assert [name.partition("_")[0] for name in names] == ["turn", "parity", "ask", "build"]


@pytest.mark.parametrize("format", FORMATS)
def test_plain_returned_bits_have_a_register_of_their_own(format):
    body = "H(q[1]); X(q[2]); let m = measure_all(q); barrier(q); return [m[2], m[1]];"
    circuit = exported(compiled(f"fn main() {{ let q = qreg[3]; {body} }}"), format)
    assert_distribution(counts(circuit, format, "result", 200), {"10": 0.5, "11": 0.5})


def test_python_callers_get_the_frameworks_object():
    import cirq
    import pennylane as qml
    import qiskit

    program = compiled(SEARCH)
    assert isinstance(nm.export_circuit(program, "qiskit"), qiskit.QuantumCircuit)
    assert nm.export_circuit(program, "cirq").all_qubits() == set(cirq.LineQubit.range(6))
    script = nm.export_circuit(program, "pennylane")
    assert (list(script.wires), script.shots.total_shots) == (list(range(6)), 50)
    assert qml.execute([script], qml.device("default.qubit")) == ({"111": 50},)
    with pytest.raises(nm.CompileError, match="NM-EXPORT-007"):
        nm.export_circuit(program, "qasm3")


def test_text_comes_without_importing_a_framework():
    script = f"""
import sys, nm_core as nm
program = nm.compile("fn main() {{ let q = qreg[1]; H(q); }}")
for format in {FORMATS}: nm.export(program, format)
print(sorted({{"qiskit", "cirq", "pennylane", "numpy"}} & set(sys.modules)))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_a_repeat_too_long_to_write_out_stays_a_loop_in_python():
    program = compiled("fn main() { let q = qreg[1]; repeat 50000000 { X(q); } }")
    assert all("range(50000000)" in nm.export(program, format) for format in FORMATS[1:])
    with pytest.raises(nm.CompileError, match="NM-EXPORT-003"):
        nm.export(program, "qasm3")


def test_branches_nested_through_calls_are_refused_where_they_are_written_out():
    step = "fn f{}(q: QReg<1>, m: Bit) {{ if m == 1 {{ if m != 0 {{ X(q); f{}(q, m); }} }} }}"
    last = "fn f110(q: QReg<1>, m: Bit) { } fn main() { let q = qreg[1]; f0(q, measure(q)); }"
    program = compiled("".join(step.format(i, i + 1) for i in range(110)) + last)
    assert "def f109(" in nm.export(program, "qiskit")
    with pytest.raises(nm.CompileError, match="NM-EXPORT-003"):
        nm.export(program, "qasm3")


@pytest.mark.parametrize(
    ("statements", "is_exact"),
    [
        ('bit[2] c = "00"; c[0] = measure q;', True),
        ('bit[2] c = "10"; c[0] = measure q;', False),
        ("bit[2] c; c[0] = measure q; c[1] = c[0];", False),
        ("bit[2] c; c[0] = measure q; c[0] = 0;", False),
    ],
)
def test_a_qasm_file_keeps_its_keys_or_is_refused(statements, is_exact):
    program = nm.compile(f'OPENQASM 3.0; include "stdgates.inc"; qubit q; x q; {statements}')
    if is_exact:
        assert nm.run(nm.compile(nm.export(program, "qasm3"))).counts == nm.run(program).counts
    else:
        with pytest.raises(nm.CompileError, match="NM-EXPORT-010"):
            nm.export(program, "qasm3")


def rewriting(change):
    @nm.compiler_pass(rewrites="circuit", stage="lower")
    def meddle(circuit):
        return change(circuit)

    return compiled(SEARCH, add_passes=[meddle])


def test_a_pass_that_damages_a_lowered_oracle_cannot_get_it_exported():
    def padded(*extra):
        return lambda c: map_routines(c, lambda r: r.body + extra if r.contract else r.body)

    z = Gate("Z", (0,))
    assert nm.export(rewriting(padded(z, z)), "qasm3").count("z x_[0];") == 2
    with pytest.raises(nm.CompileError, match="NM-PLUGIN-009"):
        nm.export(rewriting(padded(z)), "qasm3")
    emptied = rewriting(
        lambda c: replace(c, main=replace(c.main, routine=replace(c.main.routine, body=())))
    )
    with pytest.raises(nm.CompileError, match="NM-PLUGIN-009"):
        nm.export(emptied, "qasm3")


def test_a_rewritten_circuit_gets_no_sidecar():
    from nm_passes.sidecar import write_sidecar

    program = rewriting(lambda c: map_routines(c, lambda r: (*r.body, Gate("I", (0,)))))
    with pytest.raises(nm.CompileError, match="NM-SIDECAR-003"):
        write_sidecar(program, nm.export(program, "qasm3"))


@pytest.fixture
def main_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("main.nm").write_text(SEARCH)
    return "export", "main.nm", "--experimental"


def test_the_command_prints_writes_or_reports_the_same_text(main_file):
    printed = nm_cli(*main_file, "--to", "cirq").stdout
    report = nm_cli(*main_file, "--to", "cirq", "--json").json
    assert nm_cli(*main_file, "--to", "cirq", "-o", "out.py").stdout == ""
    assert printed == report["text"] == Path("out.py").read_text()
    assert (
        report["provenance"]["oracles"][0]["artifactHash"] == report["oracles"][0]["artifactHash"]
    )


@pytest.mark.parametrize(
    ("flags", "status", "code"),
    [
        (("-o", "main.nm"), 1, "NM-FILE-004"),
        (("-o", "a", "--sidecar", "./a"), 1, "NM-FILE-004"),
        (("-o", "a", "--sidecar", "no/folder"), 1, "NM-FILE-003"),
        (("-o", "a", "--to", "quil"), 1, "NM-PLUGIN-001"),
        (("-o", "a", "--to", "cirq", "--sidecar", "b"), 2, "NM-USAGE-001"),
    ],
)
def test_a_refused_export_writes_nothing(main_file, flags, status, code):
    done = nm_cli(*main_file, *flags, "--json")
    assert (done.status, done.codes) == (status, [code])
    assert [path.name for path in Path().iterdir()] == ["main.nm"]
    assert Path("main.nm").read_text() == SEARCH


def test_an_imported_file_is_an_input_too(main_file):
    Path("sizes.nm").write_text("pub const A: Angle = 1;")
    Path("main.nm").write_text("use workspace.sizes; fn main() { let q = qreg[1]; Rx(q, A); }")
    assert nm_cli(*main_file, "-o", "sizes.nm", "--json").codes == ["NM-FILE-004"]
