from typing import Literal

import pytest

import nm_core as nm
from nm_core import ir
from tests.support.pipelines import BELL, appending, in_routine, refusal, rewrite

X = ir.Gate("X", (0,))


def padding(name, **placement):
    return rewrite(in_routine("main", lambda body: (X, X, *body)), name, **placement)


@pytest.fixture
def seen():
    return []


@pytest.fixture
def size(seen):
    @nm.compiler_pass(provides="size")
    def count_gates(module):
        seen.append("counted")
        return module.main.routine.budget.gates

    return count_gates


def watching(name, seen, **placement):
    return nm.compiler_pass(name=name, **placement)(lambda size: seen.append(size))


def test_an_analysis_is_computed_once(size, seen):
    nm.compile(BELL, add_passes=[size, watching("a", seen), watching("b", seen)])
    assert seen == ["counted", 2, 2]


@pytest.mark.parametrize(
    ("between", "expected"),
    [
        (padding("b", after=("a",)), ["counted", 2, "counted", 4]),
        (padding("b", after=("a",), keeps=("size",)), ["counted", 2, 2]),
        (rewrite(lambda module: module, "b", after=("a",)), ["counted", 2, 2]),
    ],
)
def test_a_rewrite_drops_an_analysis_unless_it_keeps_it(size, seen, between, expected):
    passes = size, watching("a", seen), between, watching("c", seen, after=["b"])
    nm.compile(BELL, add_passes=passes)
    assert seen == expected


def test_a_fact_kept_once_is_dropped_by_the_next_rewrite_however_indirect(size, seen):
    double = nm.compiler_pass(name="double", provides="doubled")(lambda size: 2 * size)
    first = nm.compiler_pass(name="a")(lambda doubled: seen.append(doubled))
    last = nm.compiler_pass(name="d", after=["c"])(lambda doubled: seen.append(doubled))
    rewrites = padding("b", after=("a",), keeps=("doubled",)), padding("c", after=("b",))
    nm.compile(BELL, add_passes=[size, double, first, *rewrites, last])
    assert seen == ["counted", 4, "counted", 12]


def test_verify_each_catches_a_false_keeps(size, seen):
    passes = size, watching("a", seen), padding("b", after=("a",), keeps=("size",))
    found = refusal(BELL, add_passes=passes, verify_each=True)
    assert found.code == "NM-PLUGIN-010"
    assert "`b` declares that it keeps `size`" in found.message


def test_an_analysis_can_be_asked_for_afterwards(size):
    assert nm.compile(BELL, add_passes=[size]).derive("size") == (2, ())


def test_running_until_a_pass_or_a_fact(size):
    def gates(name):
        facts = nm.run_until(BELL, name, add_passes=[padding("a"), padding("b"), size])
        return facts["module"].main.routine.budget.gates, "proofs" in facts

    assert [gates(name) for name in ("monomorphize", "a", "module", "size", "verify")] == [
        *((2, False), (4, False), (6, False), (6, False), (6, True))
    ]
    with pytest.raises(nm.CompileError, match="Did you mean `circuit`"):
        nm.run_until(BELL, "circut")


def test_running_until_the_circuit_lowers_for_an_exporter():
    source = "fn main() { let q = qreg[2]; iSWAP(q[0], q[1]); }"
    assert "iSWAP" in nm.format_ir(nm.run_until(source, "circuit", to="qiskit")["circuit"])
    assert "iSWAP" not in nm.format_ir(nm.run_until(source, "circuit")["circuit"])


def test_a_pass_reports_in_its_own_words():
    @nm.compiler_pass
    def no_cnots(module, context, *, strict: bool = False):
        for op in ir.walk(module.main.routine.body):
            if isinstance(op, ir.Gate) and op.controls:
                (context.error if strict else context.warn)("MY-1", "a CNOT", "Use CZ.", op.span)

    (found,) = nm.compile(BELL, add_passes=[no_cnots]).diagnostics
    assert (found.code, found.severity, found.span.text) == ("MY-1", "warning", "CNOT(q[0], q[1])")
    assert refusal(BELL, add_passes=[no_cnots.with_options(strict=True)]).code == "MY-1"


def test_a_decorated_pass_is_still_a_function(size):
    assert size(nm.compile(BELL).module) == 2


@pytest.fixture
def tuned(seen):
    @nm.compiler_pass
    def tuned(
        module, *, rounds: "int", mode: Literal["a", "b"] = "a", wires: list[int] = (), ratio=0.5
    ):
        seen.append((rounds, mode, wires, ratio))

    return tuned


def test_options_are_converted_to_their_types(tuned, seen):
    given = {"rounds": "3", "wires": "[1, 2]", "ratio": "2"}
    step = tuned.with_options(rounds=1, mode="b")
    nm.compile(BELL, add_passes=[step], pass_options={"tuned": given})
    assert seen == [(3, "b", [1, 2], 2.0)]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"rounds": 1, "round": 1}, "Did you mean `rounds`?"),
        ({"rounds": "many"}, "Expected `int`"),
        ({"rounds": 1.5}, "Expected `int`"),
        ({"rounds": 1, "mode": "c"}, "'c'"),
        ({}, "--pass-option tuned.rounds=VALUE"),
    ],
)
def test_a_bad_option_is_refused(tuned, options, words):
    found = refusal(BELL, add_passes=[tuned], pass_options={"tuned": options})
    assert found.code == "NM-PLUGIN-013"
    assert words in found.message + found.hint


def test_options_for_a_pass_that_is_not_in_the_pipeline_are_refused():
    assert refusal(BELL, pass_options={"tuned": {"rounds": 1}}).code == "NM-PLUGIN-001"


def test_a_pass_may_change_what_is_not_an_oracle():
    flip = rewrite(in_routine("main", lambda body: (*body[:-1], X, body[-1])))
    assert set(nm.run(nm.compile(BELL, add_passes=[flip])).counts) == {"01", "10"}


def test_a_pass_may_rewrite_the_source_but_only_at_first():
    def expand(source):
        return nm.Source(source.text.replace("SPLIT", "H"))

    macro = BELL.replace("H(", "SPLIT(")
    assert nm.compile(macro, add_passes=[rewrite(expand, fact="source")]).ok
    late = rewrite(expand, fact="source", after=("monomorphize",))
    assert refusal(BELL, add_passes=[late]).code == "NM-PLUGIN-007"


def test_print_after_shows_the_ir(capsys):
    nm.compile(BELL, add_passes=[rewrite(appending("main", X))], print_after="meddle")
    printed = capsys.readouterr().err
    assert printed.startswith("// after meddle\n")
    assert nm.parse_ir(printed).main.routine.body[-1].name == "X"
