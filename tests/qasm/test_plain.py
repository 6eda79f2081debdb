"""Statements that are read in one match mean what the full grammar and Qiskit make of them."""

import random
import re

import pytest
from qiskit import qasm2
from qiskit.quantum_info import Operator

import nm_core as nm
from nm_core import ir
from tests.support.reading import THREE, TWO, assert_matrix, read

GATES = (
    "h q[A];",
    "cx q[A],q[B];",
    "rz(-3*pi/8) q[A];",
    "u3(pi*-0.5, 1e-1,pi) q[B];",
    "cu1(pi/2) q[A], q[B];",
    "zz(.25) q[B], q[A];",
    "sx q;",
    "u2(-(pi/2) + 1/4, pi^2) q[A];",
    "zz((1 - 0.3) * 2) q[A], q[B];",
)
OTHERS = (
    "measure q[A] -> c[B];",
    "c[A] = measure q[B];",
    "reset q[A];",
    "barrier q[A],q[B];",
    "negctrl @ inv @ s q[A], q[B];",
    "if (c == 2) { x q[A]; reset q[B]; }",
    "c[A] = c[B];",
)
HEAD = "qreg q[3]; creg c[3]; gate zz(t) a, b { cx a, b; rz(t) b; cx a, b; }\n"


def statements(forms, count):
    rng = random.Random(1)
    for _ in range(count):
        a, b = map(str, rng.sample(range(3), 2))
        yield rng.choice(forms).replace("A", a).replace("B", b)


def test_a_long_run_of_gates_has_qiskits_matrix():
    text = TWO + HEAD + "\n".join(statements(GATES, 1500))
    theirs = qasm2.loads(text, custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS)
    assert_matrix(text, Operator(theirs).data)


def test_the_full_grammar_gives_the_same_operations_at_the_same_places():
    text = THREE + HEAD + "\n".join(statements(GATES + OTHERS, 400)).replace("^", "**")
    # A line end before each semicolon keeps a statement from being plain.
    plain, full = (nm.compile(text.replace(";", end)).main for end in (" ;", "\n;"))
    assert repr(plain.routine.body) == repr(full.routine.body)
    assert plain.result == full.result


def test_a_mistake_costs_only_its_own_statement():
    lines = ["h q[0];", "h q[3];", "cx q[1], q[1];", "measure q[0] -> c[3];", "h q[3];", "x q[0];"]
    found = nm.check(TWO + HEAD + "\n".join(lines)).diagnostics
    assert [(re.sub(r"\D", "", d.code), d.span.line) for d in found] == [
        ("007", 5),
        ("008", 6),
        ("007", 7),
        ("007", 8),
    ]


def test_angles_of_one_text_are_evaluated_and_reported_where_each_stands():
    lines = [
        "float t = 1; int n = 2;",
        "rx(t + 1 / n) q[0];",
        "t = 2; n = 1;",
        "rx(t + 1 / n) q[0];",
        "n = 3;",
        "rx(t + 1 / n) q[0];",
    ]
    text = THREE + HEAD + "\n".join(lines)
    program = nm.compile(text)
    assert [gate.angles for gate in program.main.routine.body] == [(1.0,), (3.0,), (2.0,)]
    assert [found.span.line for found in program.diagnostics] == [5, 9]
    last = nm.check(text + "n = 0;\nrx(t + 1 / n) q[0];").diagnostics[-1]
    assert (last.code, last.span.line) == ("NM-QASM-009", 10)


@pytest.mark.parametrize("angle", ["inf", "nan", "1e999", "\u0661", "1) (2"])
def test_what_only_python_takes_for_a_number_is_refused(angle):
    assert not nm.check(f"{THREE}qubit q; rx({angle}) q;").ok


def test_calls_at_new_angles_are_not_generic_instantiations():
    calls = "".join(f"zz({k}.5) q[0], q[1];" for k in range(300))
    body = read(TWO + HEAD + calls, profile="frozen").body
    assert len({op.routine for op in body if isinstance(op, ir.Call)}) == 300
