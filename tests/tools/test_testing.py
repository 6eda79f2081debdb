from xml.etree import ElementTree

import pytest

from tests.support.cli import nm_cli

SUITE = """
test "Bell bits agree" {
  let q = qreg[2]; H(q[0]); CNOT(q[0], q[1]); let b = measure_all(q); assert b[0] == b[1];
}
test "rarely <one> & \\u001b" { let q = qreg[1]; Ry(q, 0.3); let m = measure(q[0]); assert m == 0; }
"""


@pytest.fixture
def file(tmp_path):
    return tmp_path / "a.nm"


def test_one_bad_shot_fails_a_test_and_the_seed_repeats_it(file):
    file.write_text(SUITE)
    first = nm_cli("test", file, "--json", "--shots", 4000)
    assert (first.status, first.json["passed"], first.json["failed"]) == (1, 1, 1)
    again = nm_cli("test", file, "--seed", first.json["seed"], "--shots", 4000)
    assert "`m` is 1" in again.stderr
    assert f"--seed {first.json['seed']}" in again.stderr


@pytest.mark.parametrize(
    ("body", "values"),
    [
        (
            "let b = measure_all(q); assert bits_to_int(b) + 1 == 2 * 2;",
            {"bits_to_int(b) + 1": "7", "2 * 2": "4"},
        ),
        ('let b = measure_all(q); assert b == "111" || !(b[1] == 1);', {"b": '"011"', "b[1]": "1"}),
        (
            "let a = measure(q[0]); if a == 1 { let z = measure(q[1]); }"
            " assert measure(q[2]) == a;",
            {"measure(q[2])": "1", "a": "0"},
        ),
        ("same(measure(q[0]), measure(q[1]));", {"a": "0", "b": "1"}),
        (
            "let rows = collect<2000> { return measure_all(q); };"
            " assert len(rows) < gf2_rank(rows);",
            {"len(rows)": "2000", "gf2_rank(rows)": "1"},
        ),
        ("assert 1 + 1 == 3;", {"1 + 1 == 3": "false"}),
    ],
)
def test_a_failure_shows_its_operands(file, body, values):
    helper = "fn same(a: Bit, b: Bit) { assert a == b; }"
    file.write_text(f'{helper} test "t" {{ let q = qreg[3]; X(q[1..2]); {body} }}')
    (failure,) = nm_cli("test", file, "--json").json["diagnostics"]
    assert failure["values"] == values


def test_a_filter_picks_by_title_and_must_pick_something(file):
    file.write_text(SUITE)
    report = nm_cli("test", file, "--filter", "bell", "--json")
    assert (report.status, [t["name"] for t in report.json["tests"]]) == (0, ["Bell bits agree"])
    report = nm_cli("test", file, "--filter", "nothing", "--json")
    assert (report.status, report.codes) == (1, ["NM-TOOL-007"])


def test_junit_covers_a_folder_with_a_file_that_does_not_compile(file, tmp_path):
    file.write_text(SUITE)
    (tmp_path / "b.nm").write_text('test "t" { X(q); }')
    (tmp_path / "c.nm").write_text("pub const A: Int = 1;")
    assert nm_cli("test", tmp_path, "--seed", 1, "--junit", tmp_path / "out.xml").status == 1
    root = ElementTree.parse(tmp_path / "out.xml").getroot()
    assert [root.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]
    failed = root.find("testsuite/testcase[failure]")
    assert (failed.get("name"), failed.get("line")) == ("rarely <one> & \ufffd", "5")
    assert nm_cli("test", file, "--junit", file, "--json").codes == ["NM-FILE-004"]


def test_a_test_that_cannot_run_is_no_pass(file):
    file.write_text('test "wide" { let q = qreg[20]; H(q); T(q); }')
    report = nm_cli("test", file, "--profile", "frozen", "--json")
    assert (report.status, report.json["errors"], report.codes) == (1, 1, ["NM-EXEC-001"])


@pytest.mark.parametrize("profile", ["full", "frozen"])
def test_a_new_project_runs_passes_and_is_tidy(tmp_path, profile):
    project = tmp_path / "new" / "search"
    assert nm_cli("init", project, "--profile", profile).status == 0
    report = nm_cli("run", project / "main.nm", "--seed", 1, "--json").json
    assert (report["profile"], all(report["features"].values())) == (profile, True)
    assert report["counts"]["5"] / 1024 == pytest.approx(121 / 128, abs=0.03)
    for command in ["test"], ["lint", "--strict"], ["fmt", "--check"]:
        assert nm_cli(*command, project).status == 0


@pytest.mark.parametrize("name", ["main.nm", "nm.toml"])
def test_init_overwrites_nothing(tmp_path, name):
    (tmp_path / name).write_text("mine")
    assert nm_cli("init", tmp_path, "--json").codes == ["NM-TOOL-006"]
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]
    assert nm_cli("init", tmp_path / name, "--json").codes == ["NM-FILE-003"]
