"""Generic programs beside the same circuits written out in Qiskit, global phase included."""

import math
import re
from pathlib import Path

import numpy as np
import openqasm3
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit.library import DiagonalGate, UnitaryGate
from qiskit.quantum_info import Operator

import nm_core as nm
from tests.support.frameworks import load
from tests.support.programs import codes, counts, in_main, matrix

ROOT = Path(__file__).parents[2]
PROFILES = ["full", "frozen"]
DECLARATIONS = """use package.algorithms.textbook@0.1;
use package.algorithms.grover_primitives@0.2;
xor_oracle ends<const N: Int>(x: QReg<N>, out: QReg<1>) {
  CNOT(x[0], out); CNOT(x[N - 1], out); X(out);
}
phase_oracle all_but_first<const N: Int>(q: QReg<N>) { X(q[0]); mcz<N>(q); X(q[0]); }
phase_oracle even<const N: Int>(q: QReg<N>) { Z(q[0]); GPhase(PI); }
circuit turned<const N: Int>(q: QReg<N>) { Ry(q, 0.3); GPhase(0.7); }
algorithm kick<const N: Int>(x: QReg<N>, out: QReg<1>, oracle f: XorOracle<N, 1>) {
  X(out); H(out); H(x[0..N - 1]); f(x, out); H(x[0..N - 1]);
}
derive phase_oracle ends_phase<const N: Int> from xor_oracle ends using MinusAncilla<1>;"""


def ends(n):
    circuit = QuantumCircuit(n + 1)
    circuit.cx([0, n - 1], n)
    circuit.x(n)
    return circuit


def kick(n):
    circuit = QuantumCircuit(n + 1)
    circuit.x(n)
    circuit.h(range(n + 1))
    circuit.compose(ends(n), inplace=True)
    circuit.h(range(n))
    return circuit


def adapted(n):
    minus = QuantumCircuit(n + 1)
    minus.x(n)
    minus.h(n)
    return minus.compose(ends(n)).compose(minus.inverse())


def grover(n, rounds):
    circuit = QuantumCircuit(n)
    circuit.h(range(n))
    for _ in range(rounds):
        circuit.append(DiagonalGate([-1 if x == 2**n - 2 else 1 for x in range(2**n)]), range(n))
        circuit.append(UnitaryGate(2 / 2**n - np.eye(2**n)), range(n))
    return circuit


def turned(n):
    circuit = QuantumCircuit(n, global_phase=0.7)
    circuit.ry(0.3, range(n))
    return circuit


def under_the_last_qubit(body):
    block = Operator(body).data
    return np.kron(np.diag([1, 0]), np.eye(len(block))) + np.kron(np.diag([0, 1]), block)


MINUS = """let s: CleanAncilla<1> = qreg[1]; let m = prepare_minus(s);
ends_phase(q, using: m); let s = release_minus(m);"""
BY_HAND = {
    "let q = qreg[4]; kick(q[0..2], q[3], oracle: ends);": kick(3),
    "let q = qreg[6]; kick<5>(q[0..4], q[5], oracle: ends<5>);": kick(5),
    f"let q = qreg[3]; {MINUS}": adapted(3),
    **{
        f"let q = qreg[{n}]; grover<{n}, 2>(q, oracle: all_but_first);": grover(n, 2)
        for n in range(2, 6)
    },
    "let q = qreg[4]; ctrl(q[3]) @ ends(q[0..1], q[2]);": under_the_last_qubit(ends(2)),
    "let q = qreg[2]; ctrl(q[1]) @ even(q[0]);": np.diag([1, 1, -1, 1]),
    "let q = qreg[3]; ctrl(q[2]) @ turned(q[0..1]);": under_the_last_qubit(turned(2)),
    "let q = qreg[3]; ctrl(q[2]) @ inv @ pow(3) @ turned(q[0..1]);": under_the_last_qubit(
        turned(2).repeat(3).inverse()
    ),
}


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("body", BY_HAND, ids=range(len(BY_HAND)))
def test_the_circuit_and_its_openqasm_are_those_written_by_hand(body, profile):
    text, expected = in_main(body, DECLARATIONS), Operator(BY_HAND[body]).data
    np.testing.assert_allclose(matrix(text, profile=profile), expected, atol=1e-10)
    qasm = nm.export(nm.compile(text, experimental=True, profile=profile), "qasm3")
    openqasm3.parse(qasm)
    np.testing.assert_allclose(Operator(load(qasm, "qasm3")).data, expected, atol=1e-10)


@pytest.mark.parametrize("profile", PROFILES)
def test_a_control_sees_the_sign_of_an_oracle_that_is_only_a_global_phase(profile):
    oracle = "phase_oracle f(q: QReg<1>) { GPhase(PI); }"
    body = "let q = qreg[2]; H(q[0]); {} f(q[1]); H(q[0]); return measure(q[0]);"
    for modifier, bit in ("", "0"), ("ctrl(q[0]) @", "1"):
        assert counts(in_main(body.format(modifier), oracle), 20, profile=profile) == {bit: 20}


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize(("n", "rounds"), [(4, 3), (5, 4)])
def test_grover_finds_its_state_at_four_and_five_qubits(n, rounds, profile):
    body = f"let q = qreg[{n}]; grover<{n}, {rounds}>(q, oracle: all_but_first);"
    found = counts(in_main(f"{body} return measure_all(q);", DECLARATIONS), 4000, profile=profile)
    chance = math.sin((2 * rounds + 1) * math.asin(2 ** (-n / 2))) ** 2
    assert found["0".ljust(n, "1")] / 4000 == pytest.approx(chance, abs=0.015)


@pytest.mark.parametrize(("n", "depth"), [(2, 5), (3, 15), (4, 28), (5, 57)])
def test_each_frozen_diffusion_keeps_to_its_depth(n, depth):
    program = nm.compile(
        in_main(f"let q = qreg[{n}]; diffusion{n}(q);", DECLARATIONS), experimental=True
    )
    circuit = load(nm.export(program, "qasm3"), "qasm3").decompose(["diffusion*", "mcz*"], reps=2)
    assert (circuit.num_qubits, circuit.depth()) == (n, depth)


def test_a_proved_oracle_that_nothing_can_run_is_no_type_error():
    oracle = """xor_oracle f(x: QReg<60>, out: QReg<1>) {
      for i in 1..<60 { CCNOT(x[i - 1], x[i], out); } }"""
    body = "let x = qreg[60]; let out = qreg[1]; H(x); f(x, out); H(x); return measure_all(x);"
    text = in_main(body, oracle)
    program = nm.check(text, experimental=True, profile="frozen")
    assert (program.ok, program.proofs["f"].tier) == (True, "structural")
    assert codes(text, "warning", profile="frozen") == ["NM-EXEC-001"]
    with pytest.raises(nm.CompileError, match="NM-EXEC-001"):
        nm.run(program)


def generic_examples():
    """Each example file, and each page of the manual, that calls an algorithm with an oracle."""
    files = [*ROOT.glob("examples/*.nm"), *ROOT.glob("examples/simon/*.nm")]
    for path in sorted([ROOT / "README.md", *ROOT.glob("docs/*.md"), *files]):
        text = path.read_text(encoding="utf-8")
        blocks = re.findall(r"^```nm.*?^```$", text, re.MULTILINE | re.DOTALL)
        if any(re.search(r"\boracle: ", code) for code in blocks or [text] * (path in files)):
            yield path


def test_every_generic_example_states_its_ready_range():
    examples = list(generic_examples())
    assert len(examples) > 4
    silent = [p.name for p in examples if "ready range" not in p.read_text("utf-8").lower()]
    assert silent == []


def test_the_readme_does_not_offer_simulation_as_evidence_about_hardware():
    assert "evidence about hardware" in " ".join((ROOT / "README.md").read_text("utf-8").split())
