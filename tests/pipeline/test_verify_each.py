import math
from random import Random

import numpy as np
import pytest

import nm_core as nm
from nm_core import ir
from tests.support.circuits import random_body
from tests.support.pipelines import BELL, appending, first_error, in_routine, refusal, rewrite

HELPED = """
circuit mix(q: QReg<2>) { H(q[0]); CNOT(q[0], q[1]); T(q[1]); }
fn main() { let q = qreg[2]; mix(q); return measure_all(q); }
"""


def module(body, wires=3, bits=3):
    text = f"routine main wires({wires}) bits({bits}) {{;{body};}};entry main main"
    return nm.parse_ir(text.replace(";", "\n"))


def verdict(before, after):
    program = nm.Compiler().attempt(before, add_passes=[rewrite(lambda _: after)], verify_each=True)
    return program.diagnostics[0].data["verdict"] if program.diagnostics else "proved"


def test_it_names_the_first_pass_that_broke_a_routine():
    z = ir.Gate("Z", (1,))
    passes = [
        rewrite(appending("mix", z, z), "a-harmless"),
        rewrite(appending("mix", z), "b-wrong"),
        rewrite(appending("mix", z), "c-undoes-it"),
    ]
    assert nm.compile(HELPED, add_passes=passes).ok
    found = refusal(HELPED, add_passes=passes, verify_each=True)
    assert found.code == "NM-PLUGIN-010"
    assert (found.data["pass"], found.data["routine"], found.span.text) == ("b-wrong", "mix", "mix")
    assert "input: q = " in found.message


def test_a_counterexample_is_an_input_of_the_routine():
    before = module("X 0; CNOT 0 1; CCNOT 0 1 2")
    after = module("X 0; CNOT 0 1")
    found = refusal(before, add_passes=[rewrite(lambda _: after)], verify_each=True)
    assert found.data["counterexample"]["input"][:2] == "00"


TELEPORT = "H 1; CNOT 1 2; measure 0 bits(0); if b0 {; %s; }; measure 2 bits(1)"


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("Rz(0.3) 0; Rz(0.4) 0", "Rz(0.7) 0", "proved"),
        ("Rz(0.3) 0; Rz(0.4) 0", "Rz(0.7001) 0", "refuted"),
        ("Rz(pi/2) 0", "S 0", "refuted"),
        ("Rz(pi/2) 0", "S 0; GPhase(-pi/4)", "proved"),
        ("repeat 9000000 {; H 0; Z 0; H 0; T 0; }", "repeat 9000000 {; X 0; T 0; }", "proved"),
        ("repeat 2 {; T 0; }", "S 0", "proved"),
        ("repeat 3 {; T 0; }", "repeat 2 {; T 0; }", "refuted"),
        ("controlled 0 {; X 1; Y 1; Z 1; }", "controlled 0 {; }", "refuted"),
        ("H 1; measure 0 bits(0); H 1", "measure 0 bits(0)", "proved"),
        ("H 0; measure 0 bits(0); H 0", "measure 0 bits(0)", "refuted"),
        ("T 0; measure 0 bits(0)", "measure 0 bits(0); T 0", "proved"),
        ("measure 0 bits(0)", "measure 1 bits(0)", "refuted"),
        ("X 0; reset 0; X 0", "reset 0", "refuted"),
        (TELEPORT % "H 2; X 2; H 2", TELEPORT % "Z 2", "proved"),
        (TELEPORT % "X 2", TELEPORT % "Z 2", "refuted"),
        ("if b0 {; X 1; }", "if b0 {; } else {; X 1; }", "refuted"),
        ("if b0 {; if b0 {; T 1; }; }; T 1", "T 1; if b0 {; if b0 {; T 1; }; }", "proved"),
        ("measure 0 bits(0); if b0 {; X 1; }", "if b0 {; X 1; }; measure 0 bits(0)", "undecided"),
        ("measure 0 bits(0); H 1", "H 1", "undecided"),
        ("assert b0; H 1", "H 1", "undecided"),
        ("reset 0; Z 0", "reset 0", "undecided"),
    ],
)
def test_verdicts(before, after, expected):
    assert verdict(module(before), module(after)) == expected


def test_what_it_cannot_decide_is_a_warning_that_names_the_pass():
    unmeasure = rewrite(in_routine("main", lambda body: body[:-1]))
    (found,) = nm.compile(BELL, add_passes=[unmeasure], verify_each=True).diagnostics
    assert (found.code, found.severity) == ("NM-PLUGIN-011", "warning")
    assert "whether the pass `meddle` changed what `main` does" in found.message


def test_a_changed_result_is_caught():
    def reverse(module):
        return nm.parse_ir(nm.format_ir(module).replace("bits(b0 b1)", "bits(b1 b0)"))

    assert refusal(BELL, add_passes=[rewrite(reverse)], verify_each=True).code == "NM-PLUGIN-010"


def test_it_covers_passes_on_the_circuit():
    step = rewrite(appending("mix", ir.Gate("Z", (0,))), fact="circuit")
    assert nm.export(nm.compile(HELPED, add_passes=[step]), "qasm3")
    with pytest.raises(nm.CompileError) as caught:
        nm.export(nm.compile(HELPED, add_passes=[step], verify_each=True), "qasm3")
    assert first_error(caught.value).data["pass"] == "meddle"


def test_it_proves_a_rewrite_on_hundreds_of_qubits():
    ladder = "".join(f"CCNOT {i} {i + 1} {i + 2};" for i in range(298))
    turned = "".join(f"H {i + 2}; Z {i + 2} ctrl({i} {i + 1}); H {i + 2};" for i in range(298))
    assert verdict(module(ladder, 300), module(turned, 300)) == "proved"
    assert verdict(module(ladder, 300), module(turned.replace("Z 150", "S 150"), 300)) == "refuted"


@pytest.mark.parametrize("seed", range(40))
def test_verdicts_agree_with_dense_matrices(seed):
    random = Random(seed)
    main = ir.Routine("main", 3, random_body(random, range(3), 5))
    flat = list(nm.flatten(main.body))
    if seed % 2:
        stray = random.choice([ir.Gate("GPhase", (), (), (math.pi,)), ir.Gate("T", (1,))])
        flat[random.randrange(len(flat))] = stray
    is_equal = np.allclose(nm.unitary(flat, 3), nm.unitary(main.body, 3), atol=1e-11)
    before, after = (
        ir.Module(main=ir.Entry("main", r)) for r in (main, ir.Routine("main", 3, tuple(flat)))
    )
    assert verdict(before, after) == ("proved" if is_equal else "refuted")
