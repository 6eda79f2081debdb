import cirq
import pennylane as qml
import pytest
from pennylane.tape import QuantumScript
from qiskit import QuantumCircuit, QuantumRegister

import nm_core as nm
from nm_core.testing import assert_oracle
from tests.support.cli import nm_cli
from tests.support.reading import TWO

# out ^= a[0] & a[1] & a[2], by way of w.
COMPUTE = TWO + "qreg a[3]; qreg out[1]; qreg w[1];\nccx a[0],a[1],w[0];\nccx w[0],a[2],out[0];\n"
AND = COMPUTE + "ccx a[0],a[1],w[0];\n"


def code_of(*arguments, **keywords):
    with pytest.raises(nm.CompileError) as raised:
        nm.verify_oracle(*arguments, **keywords)
    assert raised.value.diagnostics[0].message
    return raised.value.diagnostics[0].code


@pytest.fixture
def saved(tmp_path):
    def save(text, name="oracle.qasm"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "inputs", ["a", "0..2", "0..<3", "a[0..1], 2", " 0 , a[ 1 ],2,", range(3), [0, "a[1]", [2]]]
)
def test_the_ways_to_name_qubits(inputs):
    assert_oracle(AND, "xor", inputs, "out", 4, implements="x == 7")


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"inputs": "0-2"}, "001"),
        ({"inputs": "2..0"}, "001"),
        ({"inputs": [0.5]}, "001"),
        ({"inputs": {0, 1, 2}}, "001"),
        ({"inputs": "b"}, "002"),
        ({"inputs": "a[3]"}, "002"),
        ({"inputs": [-1]}, "002"),
        ({"clean": range(4, 10**15)}, "002"),
        ({"clean": "a[0]"}, "003"),
        ({"inputs": ()}, "004"),
        ({"outputs": ()}, "004"),
        ({"kind": "phase"}, "004"),
        ({"kind": "XOR"}, "004"),
        ({"timeout": 0}, "004"),
        ({"implements": lambda x: x == 3}, "004"),
        ({"tolerance": float("nan")}, "004"),
        ({"circuit": AND + "reset w;"}, "005"),
        ({"against": AND + "creg c[1]; measure w -> c;"}, "005"),
        ({"implements": "w"}, "006"),
    ],
)
def test_what_cannot_be_judged_is_refused(change, code):
    request = {"circuit": AND, "kind": "xor", "inputs": "a", "outputs": "out", "clean": "w"}
    assert code_of(**request | change) == f"NM-VERIFY-{code}"


def test_an_unlisted_qubit_is_borrowed_not_clean():
    assert nm.verify_oracle(AND, "xor", "a", "out").verdict == "refuted"


def test_x_is_the_inputs_in_their_order_unless_a_register_has_that_name():
    text = TWO + "qreg {0}[2]; qreg y[1]; cx {0}[0], y[0];"
    assert_oracle(text.format("r"), "xor", [1, 0], 2, implements="x[1]")
    assert_oracle(text.format("x"), "xor", [1, 0], 2, implements="x[0]")


def test_against_a_narrower_or_a_wider_circuit():
    direct = QuantumCircuit(4)
    direct.mcx([0, 1, 2], 3)
    assert_oracle(AND, "xor", "a", "out", "w", against=direct)
    assert_oracle(direct, "xor", "0..2", 3, 4, against=AND)
    direct.cx(0, 3)
    assert nm.verify_oracle(AND, "xor", "a", "out", "w", against=direct).fault == "wrong-function"


def test_qiskit_registers_and_qubits_as_roles():
    a, b, out = QuantumRegister(2, "a"), QuantumRegister(1, "b"), QuantumRegister(1, "out")
    circuit = QuantumCircuit(out, a, b)
    circuit.mcx([*a, *b], out[0], ctrl_state="011")
    assert_oracle(circuit, "xor", [a, b[0]], out, implements="a == 3 && b == 0")
    assert code_of(circuit, "xor", QuantumRegister(2, "other"), out) == "NM-VERIFY-001"


@pytest.mark.parametrize(
    "circuit",
    [
        cirq.Circuit(cirq.CNOT(cirq.LineQubit(3), cirq.LineQubit(1))),
        QuantumScript([qml.CNOT([3, 1])], [qml.probs()]),
    ],
    ids=["cirq", "pennylane"],
)
def test_numbers_are_the_frameworks_own_and_may_be_idle(circuit):
    assert_oracle(circuit, "xor", [0, 3, 6], [1], implements="x[1]")
    refuted = nm.verify_oracle(circuit, "xor", [1], [3], [0, 2, 4])
    assert (len(refuted.counterexample.input), refuted.counterexample.input[3]) == (5, "1")


def test_labels_are_named_by_the_caller_and_matched_between_circuits():
    a, b, idle = cirq.NamedQubit("a"), cirq.GridQubit(0, 1), cirq.NamedQubit("idle")
    assert_oracle(cirq.CNOT(a, b), "xor", ["a", idle], b, implements="a")
    assert code_of(cirq.CNOT(a, b), "xor", [0], [1]) == "NM-VERIFY-002"
    script = QuantumScript([qml.Toffoli(["c", 1, "t"])])
    other = QuantumScript([qml.H("t"), qml.CCZ([1, "t", "c"]), qml.H("t")])
    assert_oracle(script, "xor", [4, 1, "c"], "t", implements="x >= 6", against=other)
    assert code_of(script, "xor", [1, "typo"], "t") == "NM-VERIFY-002"


def test_assert_oracle_fails_with_the_counterexample():
    with pytest.raises(AssertionError, match=r"(?s)dirty-ancilla.* 11..0.*w\[0\]"):
        assert_oracle(COMPUTE, "xor", "a", "out", "w")


def test_assert_oracle_fails_on_undecided():
    wide = TWO + "qreg q[6]; h q; h q;"
    with pytest.raises(AssertionError, match="undecided"):
        assert_oracle(wide, "phase", "q", profile="frozen")


def test_the_command_proves_and_refutes(saved):
    roles = "--xor", "--inputs", "a", "--outputs", "out", "--clean", "w"
    proved = nm_cli("verify", saved(AND), *roles, "--implements", "a == 7", "--json")
    assert (proved.status, proved.json["ok"], proved.json["verdict"]) == (0, True, "proved")
    refuted = nm_cli("verify", saved(COMPUTE), *roles, "--json")
    assert (refuted.status, refuted.json["ok"], refuted.json["fault"]) == (
        1,
        False,
        "dirty-ancilla",
    )
    assert refuted.json["counterexample"]["input"].startswith("11")
    shown = nm_cli("verify", saved(COMPUTE), *roles)
    assert "refuted" in shown.stdout
    assert "w[0]" in shown.stderr


def test_the_command_tells_wrong_usage_from_bad_input(saved):
    assert nm_cli("verify", saved(AND), "--inputs", "a").status == 2
    assert nm_cli("verify", saved(AND), "--xor", "--phase", "--inputs", "a").status == 2
    bad = nm_cli("verify", saved(AND + "reset w;"), "--phase", "--inputs", "a", "--json")
    assert (bad.status, bad.codes, bad.json["diagnostics"][0]["line"]) == (1, ["NM-VERIFY-005"], 7)


def test_a_verdict_prints_as_one_line():
    text = 'include "stdgates.inc"; qubit[2] q; cx q[0], q[1];'
    assert str(nm.verify_oracle(text, "xor", [0], [1])) == "proved (structural)"
    wrong = nm.verify_oracle(text, "xor", [0], [1], implements="0")
    assert str(wrong) == "refuted (wrong-function): 10"
