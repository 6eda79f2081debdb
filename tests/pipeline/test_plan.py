from itertools import permutations
from types import SimpleNamespace

import pytest

import nm_core as nm
from tests.support.pipelines import BELL, refusal, rewrite

BUILT_IN = ["parse", "monomorphize", "verify", "precondition"]


def same(name, **placement):
    return rewrite(lambda module: module, name, **placement)


def provider(name, fact, *requires, **placement):
    return nm.Pass(name=name, run=lambda **_: 1, provides=fact, requires=requires, **placement)


def reader(name, *requires, **placement):
    return nm.Pass(name=name, run=lambda **_: None, requires=requires, **placement)


def plugin(name, *passes):
    hook = nm.hookimpl(lambda: passes)
    return SimpleNamespace(__name__=name, nm_monomorphize=hook)


def order(compiler=None, **settings):
    runs = []
    (compiler or nm.Compiler()).compile(BELL, on_pass=runs.append, **settings)
    return [run.name for run in runs]


def test_the_default_plan():
    assert order() == BUILT_IN


def test_the_order_is_the_same_whatever_the_order_of_registration():
    passes = same("c", before=("a",)), same("b"), same("a"), reader("0-report", "module")
    found = set()
    for shuffled in permutations(passes):
        compiler = nm.Compiler([plugin(f"of_{step.name}", step) for step in shuffled])
        found.add(tuple(order(compiler, add_passes=[step.name for step in shuffled])))
        found.add(tuple(order(add_passes=shuffled)))
    assert found == {(*BUILT_IN[:2], "b", "c", "a", "0-report", *BUILT_IN[2:])}


def test_a_pass_stands_in_the_stage_of_what_it_needs():
    late, early = reader("a-late", "proofs"), rewrite(lambda s: s, "z-early", "source")
    after = same("b-after", after=("precondition",))
    assert order(add_passes=[late, early, after]) == [
        *("z-early", "parse", "monomorphize", "verify", "a-late", "precondition", "b-after")
    ]


def test_an_analysis_that_nothing_requires_does_not_run():
    assert order(add_passes=[provider("count", "size", "module")]) == BUILT_IN


def test_a_pass_on_the_circuit_waits_for_an_export():
    runs = []
    program = nm.compile(BELL, add_passes=[same("tidy", fact="circuit")], on_pass=runs.append)
    assert [run.name for run in runs] == BUILT_IN
    nm.export(program, "qasm3")
    assert [run.name for run in runs] == [*BUILT_IN, "lower", "tidy"]


def test_a_cycle_names_its_passes_and_their_plugins():
    compiler = nm.Compiler(
        [plugin("one", same("a", after=("b",))), plugin("two", same("b", after=("a",)))]
    )
    (found,) = compiler.check(BELL, add_passes=["a", "b"]).diagnostics
    assert found.code == "NM-PLUGIN-007"
    assert found.message.endswith("`a` (one) -> `b` (two) -> `a` (one)")


@pytest.mark.parametrize(
    ("passes", "code", "words"),
    [
        ([provider("p", "x", "y"), provider("q", "y", "x"), reader("r", "x")], "007", "`p` -> `q`"),
        ([same("a", after=("a",))], "007", "`a` -> `a`"),
        ([reader("r", "modules")], "006", "`r` requires `modules`"),
        ([provider("p", "module", "syntax")], "005", "`p` and `monomorphize` (nm-quantum) both"),
        ([same("a"), same("a")], "005", "`a` and `a` compete"),
        ([same("verify")], "005", "`verify` (nm-quantum) and `verify` compete"),
        ([same("a", after=("verfy",))], "001", "`verfy`"),
        (["no-such-pass"], "001", "no pass named `no-such-pass`"),
    ],
)
def test_a_bad_pipeline_is_named(passes, code, words):
    found = refusal(BELL, add_passes=passes)
    assert found.code == f"NM-PLUGIN-{code}"
    assert words in found.message


def test_near_misses_get_a_suggestion():
    assert "`module`?" in refusal(BELL, add_passes=[reader("r", "modul")]).hint
    assert "`lower`?" in refusal(BELL, drop_passes=["lowr"]).hint
    assert "`verify`?" in refusal(BELL, print_after=["verfy"]).hint


def test_a_replacement_takes_the_name_and_the_place():
    calls = []
    other = rewrite(lambda module: calls.append("other") or module, "other")
    settings = {"add_passes": [same("a"), same("0", after=("a",))], "replace_passes": {"a": other}}
    assert order(**settings)[2:4] == ["a", "0"]
    assert calls == ["other"]


def test_a_dropped_pass_may_still_be_named_as_a_neighbour():
    passes = [same("a"), same("b", after=("a",))]
    assert order(add_passes=passes, drop_passes=["a"])[2:4] == ["b", "verify"]


def test_a_late_pass_cannot_claim_to_precede_an_early_one():
    program = nm.compile(BELL, add_passes=[same("tidy", fact="circuit", before=("verify",))])
    with pytest.raises(nm.CompileError, match="NM-PLUGIN-007"):
        nm.export(program, "qasm3")


def test_two_compilers_in_one_process_share_nothing():
    first, second = nm.Compiler([plugin("one", same("a"))]), nm.Compiler([plugin("two", same("b"))])
    assert "a" in order(first, add_passes=["a"])
    assert "b" in order(second, add_passes=["b"])
    for compiler, name in (first, "b"), (second, "a"), (nm.Compiler(), "a"):
        with pytest.raises(nm.CompileError, match="NM-PLUGIN-001"):
            compiler.compile(BELL, add_passes=[name])


def test_a_plugin_changes_no_default_pipeline_even_with_our_names():
    def fail(**_):
        raise AssertionError

    usurper = nm.Pass(name="verify", run=fail, requires=("module",), provides="proofs")
    assert order(nm.Compiler([plugin("one", usurper, same("a"))])) == BUILT_IN


@pytest.mark.parametrize(
    ("placement", "words"),
    [
        ({"after": "verify"}, "list of names"),
        ({"rewrites": "circuit"}, "must require it"),
        ({"rewrites": "module", "provides": "size"}, "cannot both"),
        ({"stage": "optimise"}, "must be one of"),
    ],
)
def test_a_pass_that_makes_no_sense_fails_where_it_is_declared(placement, words):
    with pytest.raises(TypeError, match=words):
        nm.compiler_pass(**placement)(lambda module: module)


def test_a_plain_function_is_pointed_to_the_decorator():
    with pytest.raises(TypeError, match="compiler_pass"):
        nm.compile(BELL, add_passes=[len])
