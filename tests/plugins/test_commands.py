"""Editing and watching the pipeline from `nm.toml` and from flags."""

import re
from pathlib import Path

import pytest

import nm_core as nm
from nm_passes import records
from tests.support.cli import nm_cli

PASSES = """
import nm_core as nm
from nm_core import ir
NM_API = 1

def before_main(module, gates):
    return ir.map_routines(module, lambda routine: (*gates, *routine.body))

@nm.compiler_pass(rewrites="module")
def flip(module, *, wire: int = 1, times: int = 1):
    return before_main(module, [ir.Gate("X", (wire,))] * times)

@nm.compiler_pass(rewrites="module", before=["flip"])
def idle(module):
    return module

@nm.compiler_pass(provides="size")
def count(module):
    return module.main.routine.budget.gates

@nm.hookimpl
def nm_monomorphize():
    return [flip, idle, count]
"""
AGREE, DIFFER = {"00", "11"}, {"01", "10"}


@pytest.fixture(autouse=True)
def _installed(install):
    install("acme", PASSES)


def keys(*flags):
    return set(nm_cli("run", "main.nm", "--json", *flags).json["counts"])


def project(text):
    Path("nm.toml").write_text(text)


def test_flags_add_replace_drop_and_tune():
    add = "--add-pass", "flip"
    assert keys() == AGREE
    assert keys(*add) == DIFFER
    assert keys(*add, "--pass-option", "flip.times=2") == AGREE
    assert keys(*add, "--drop-pass", "flip") == AGREE
    swap = "--add-pass", "idle", "--replace-pass", "idle=flip"
    assert keys(*swap) == DIFFER
    assert keys(*swap, "--pass-option", "flip.times=2") == AGREE
    assert keys(*swap, "--pass-option", "idle.times=2") == AGREE


def test_nm_toml_does_the_same_and_flags_go_on_top():
    project('[passes]\nadd = ["flip"]\n')
    assert keys() == set(nm.run(nm.compile_file("main.nm")).counts) == DIFFER
    assert keys("--add-pass", "flip") == DIFFER
    assert keys("--drop-pass", "flip") == AGREE
    project('[passes]\nadd = ["flip"]\n[passes.options.flip]\ntimes = 2\n')
    assert keys() == AGREE
    assert keys("--pass-option", "flip.times=3") == DIFFER
    project('[passes]\nadd = ["idle"]\nreplace = { idle = "flip" }\n')
    assert keys() == DIFFER
    project('[passes]\nadd = ["flip"]\ndrop = ["flip"]\n')
    assert keys() == AGREE


def test_verify_each_from_a_flag_or_from_nm_toml():
    assert nm_cli("run", "main.nm", "--add-pass", "flip", "--verify-each", "--json").codes == [
        "NM-PLUGIN-010"
    ]
    project('[passes]\nadd = ["flip"]\nverify-each = true\n')
    assert nm_cli("run", "main.nm", "--json").codes == ["NM-PLUGIN-010"]


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        ('[passes]\n\nadd = ["flop"]', "NM-PLUGIN-001", 3),
        ('[passes]\ndrop = ["flip"]', "NM-PLUGIN-001", 2),
        ('[passes]\nadd = ["flip"]\n[passes.options.flip]\ntime = 2', "NM-PLUGIN-013", 4),
        ('[passes]\nadd = ["flip"]\n[passes.options.flip]\ntimes = 0.5', "NM-PLUGIN-013", 4),
        ('[passes]\nadd = "flip"', "NM-CONFIG-003", 2),
        ("[passes]\nverify_each = true", "NM-CONFIG-002", 2),
        ("[passes.options]\ntimes = 2", "NM-CONFIG-003", 2),
        ('[backends]\nmethod = "x"', "NM-CONFIG-003", 2),
        ('[passes]\nadd = ["site/acme.py:flip"]', "NM-PLUGIN-001", 2),
    ],
)
def test_a_mistake_in_nm_toml_is_located(text, code, line):
    project(text)
    (found,) = nm_cli("check", "main.nm", "--json").json["diagnostics"]
    assert (found["code"], found["file"], found["line"]) == (code, "nm.toml", line)


@pytest.mark.parametrize("command", ["run", "export"])
def test_dropping_the_verifier_is_refused(command):
    assert nm_cli(command, "main.nm", "--drop-pass", "verify", "--json").codes == ["NM-PLUGIN-008"]
    project('[passes]\ndrop = ["verify"]')
    outcome = nm_cli(command, "main.nm")
    assert (outcome.status, outcome.stdout) == (1, "")


def test_a_flag_may_name_a_pass_in_a_plain_file():
    Path("mine.py").write_text(PASSES)
    assert keys("--add-pass", "mine.py:flip") == DIFFER
    for reference, code in ("mine.py", "NM-PLUGIN-001"), ("gone.py:flip", "NM-FILE-001"):
        assert nm_cli("check", "main.nm", "--add-pass", reference, "--json").codes == [code]
    Path("mine.py").write_text("def (")
    assert nm_cli("check", "main.nm", "--add-pass", "mine.py", "--json").codes == ["NM-PLUGIN-004"]


def test_a_pass_at_hand_stands_for_the_one_that_nm_toml_names():
    project('[passes]\nadd = ["flip"]')
    Path("mine.py").write_text(PASSES.replace("times: int = 1", "times: int = 2"))
    assert keys("--add-pass", "mine.py:flip") == AGREE


def test_nm_verify_judges_the_file_and_not_what_a_pass_makes_of_it():
    Path("f.qasm").write_text(
        'OPENQASM 2.0; include "qelib1.inc"; qreg q[2]; x q[0]; cx q[0],q[1];'
    )
    project('[passes]\nadd = ["flip"]\n[passes.options.flip]\nwire = 0')
    outcome = nm_cli("verify", "f.qasm", "--xor", "--inputs", "0", "--outputs", "1", "--json")
    assert (outcome.json["verdict"], outcome.json["fault"]) == ("refuted", "input-modified")


def test_an_option_without_its_pass_is_a_usage_error():
    assert nm_cli("check", "main.nm", "--pass-option", "times=2").status == 2


def test_a_record_keeps_the_options_of_passes():
    program = nm.compile_file("main.nm", add_passes=["flip"], pass_options={"flip": {"times": 2}})
    records.write_record(Path("run.json"), program, nm.run(program, seed=1))
    assert nm_cli("replay", "run.json").status == 0
    assert nm_cli("replay", "run.json", "--pass-option", "flip.times=1").status == 1


ALL = "--add-pass", "flip", "--add-pass", "idle", "--add-pass", "count"


def test_the_plan_says_why():
    assert nm_cli("passes", *ALL, "--pass-option", "flip.times=2").stdout == (
        " 1. parse provides `syntax` (nm-quantum; stage parse)\n"
        "      first, as it needs only what the caller gives\n"
        " 2. monomorphize provides `module` (nm-quantum; stage monomorphize)\n"
        "      needs `syntax` from `parse`\n"
        " 3. idle rewrites `module` (acme; stage monomorphize)\n"
        "      needs `module` from `monomorphize`\n"
        "      declares that it runs before `flip`\n"
        " 4. flip rewrites `module` (acme; stage monomorphize)\n"
        "      needs `module` from `monomorphize`\n"
        "      option wire: int = 1\n"
        "      option times: int = 2\n"
        " 5. verify provides `proofs` (nm-quantum; stage verify)\n"
        "      needs `module` from `monomorphize`\n"
        "      follows `flip` by the order of stages\n"
        " 6. precondition provides `promises` (nm-quantum; stage precondition)\n"
        "      needs `module` from `monomorphize`\n"
        "      needs `proofs` from `verify`\n"
        " 7. lower provides `circuit` (nm-quantum; stage lower, on export only)\n"
        "      needs `module` from `monomorphize`\n"
        "      follows `precondition` by the order of stages\n"
        "Not run, as no pass requires their facts: count\n"
    )


def test_the_plan_shown_is_the_plan_run():
    planned = [row["name"] for row in nm_cli("passes", "main.nm", *ALL, "--json").json["passes"]]
    times = nm_cli("export", "main.nm", *ALL, "--time-passes", "--json").json["passTimes"]
    assert [row["pass"] for row in times] == planned
    assert [row["pass"] for row in times if row["changed"]] == ["flip"]
    assert all(row["seconds"] > 0 for row in times)


def test_the_plan_is_drawn():
    drawn = nm_cli("passes", *ALL, "--draw", "dot").stdout
    assert drawn.startswith("digraph plan {\n")
    assert '"verify" -> "precondition" [label="proofs"];' in drawn
    assert '"idle" -> "flip" [label="before", style=dashed];' in drawn
    drawn = nm_cli("passes", *ALL, "--draw", "mermaid").stdout
    assert 'p3["idle (3)"]' in drawn
    assert 'p3 -.->|"before"| p4' in drawn


def test_an_odd_name_stays_text_in_a_drawing():
    Path("odd.py").write_text("import nm_core as nm\np = nm.Pass(name='a\"]<b>', run=list)")
    assert r'"a\"]<b>"' in nm_cli("passes", "--add-pass", "odd.py", "--draw", "dot").stdout
    drawn = nm_cli("passes", "--add-pass", "odd.py", "--draw", "mermaid").stdout
    assert '["a#34;#93;#60;b#62; (' in drawn


def test_running_until_prints_the_result_as_a_file_that_runs():
    assert nm_cli("passes", "main.nm", *ALL, "--run", "--until", "size").stdout == "3\n"
    early = nm_cli("passes", "main.nm", *ALL, "--run", "--until", "idle").stdout
    late = nm_cli("passes", "main.nm", *ALL, "--run", "--until", "flip").stdout
    assert "X 1" not in early
    Path("late.nmir").write_text(late)
    assert set(nm_cli("run", "late.nmir", "--json").json["counts"]) == DIFFER


def test_printing_and_timing_leave_stdout_alone():
    watched = nm_cli("export", "main.nm", *ALL, "--print-after", "flip", "--time-passes")
    assert watched.stdout == nm_cli("export", "main.nm", *ALL).stdout
    assert watched.stderr.startswith("// after flip\nroutine main")
    assert re.search(r"^flip +[\d.]+ ms +[\d.]+ ms +yes$", watched.stderr, re.M)


@pytest.mark.parametrize(
    "name", ["Big", "9lives", "a b", "../up", "core", "reference", "auto", "backend-stabilizer"]
)
def test_a_skeleton_needs_a_usable_name(name):
    assert nm_cli("plugin", "new", name, "--kind", "backend", "--json").codes == ["NM-PLUGIN-015"]
    assert not list(Path().glob("nm-*"))


def test_a_skeleton_overwrites_nothing():
    assert nm_cli("plugin", "new", "mine", "--kind", "pass").status == 0
    Path("nm-mine/README.md").write_text("my words")
    assert nm_cli("plugin", "new", "mine", "--kind", "pass", "--json").codes == ["NM-PLUGIN-015"]
    assert Path("nm-mine/README.md").read_text() == "my words"
