"""Reading artifacts back, tampering, and drift."""

import json
from pathlib import Path

import pytest

import nm_core as nm
from nm_passes.simon import read_promise, read_run, run_simon
from nm_passes.simon.artifacts import conclude
from tests.support.cli import nm_cli

STORED = Path(__file__).parent / "stored"


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from leaves(value[key], (*path, key))
    else:
        yield path, value


def changed(text, path, value):
    document = holder = json.loads(text)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    return json.dumps(document)


def refusal(work, *arguments, **settings):
    with pytest.raises(nm.CompileError) as raised:
        work(*arguments, **settings)
    (found,) = raised.value.diagnostics
    assert found.code == "NM-SIMON-006"
    return found.message


@pytest.fixture
def run(plan):
    return run_simon(plan(), experimental=True)


@pytest.fixture
def no_simulation(run, monkeypatch):
    monkeypatch.setattr(nm, "run", lambda *_, **__: pytest.fail("it was simulated"))


def test_version_0_1_opens():
    run = read_run(STORED / "run-0.1.json")
    assert (run.outcome, run.mask) == ("recovered", "10101")
    assert run.to_text() == (STORED / "run-0.1.json").read_text()
    assert read_promise(STORED / "promise-0.1.json") == run.promise


def test_the_promise_holds_no_mask(plan):
    promise = run_simon(plan("folded", size=40, attempts=80), experimental=True).promise
    assert not any(form in promise.to_text() for form in ("1" * 40, str(2**40 - 1), "f" * 10))
    assert not any("mask" in field.lower() for field in promise.to_json())
    assert (promise.package, promise.export, promise.size) == ("package.demo@1.0.0", "folded", 40)


def test_a_change_to_any_field_is_caught(run):
    for text, read in (run.to_text(), read_run), (run.promise.to_text(), read_promise):
        for path, value in leaves(json.loads(text)):
            refusal(read, changed(text, path, value + "0" if isinstance(value, str) else value + 1))
        assert "extra" in refusal(read, changed(text, ["extra"], 1))


def test_a_changed_row_is_named(run):
    other = "110" if run.rows[7].bits == "111" else "111"
    assert "`rows[7]." in refusal(read_run, changed(run.to_text(), ["rows", 7, "bits"], other))
    assert "rows[7]" in refusal(read_run, changed(run.to_text(), ["rows", 7, "bits"], "1_1"))


def test_a_refusal_points_at_the_field(run, plan):
    def marked(work, *arguments, **settings):
        with pytest.raises(nm.CompileError) as raised:
            work(*arguments, **settings)
        return raised.value.diagnostics[0].span.text

    text = run.to_text()
    assert marked(read_run, changed(text, ["rows", 7, "rank"], 9)) == '"rank": 9'
    assert marked(read_run, changed(text, ["rows", 7, "bits"], "1_1")) == '"bits": "1_1"'
    assert marked(run_simon, plan(seed=1), expect=text, experimental=True) == '"seed":23'
    promise = run.promise.to_text()
    assert marked(run_simon, plan("curved"), expect=promise, experimental=True) == '"export":"good"'


def test_rows_out_of_order_or_missing_are_caught(run):
    rows = json.loads(run.to_text())["rows"]
    for others in [*rows[:-2], rows[-1], rows[-2]], rows[:-1], []:
        refusal(read_run, changed(run.to_text(), ["rows"], others))


def test_a_forged_run_with_fresh_digests_does_not_repeat(run, plan):
    forged = conclude(run.plan, run.promise, run.provenance, ["100", "010"] * 12, lambda _: True)
    assert read_run(forged.to_text()).mask == "001"
    assert "rows[0]" in refusal(run_simon, plan(), expect=forged.to_text(), experimental=True)


def test_a_run_repeats_itself(plan, tmp_path):
    run, promise = tmp_path / "run.json", tmp_path / "promise.json"
    assert nm_cli("simon", plan(), "--experimental", "-o", run, "--promise", promise).status == 0
    for earlier in run, promise:
        assert nm_cli("simon", plan(), "--experimental", "--expect", earlier).status == 0


@pytest.mark.usefixtures("no_simulation")
def test_source_drift_fails_before_execution(run, plan, package):
    package.write_text(package.read_text().replace("CNOT(x[2], out[2]);", "CNOT(x[2], out[0]);", 1))
    for earlier in run, run.promise:
        assert "sourceDigest" in refusal(
            run_simon, plan(), expect=earlier.to_text(), experimental=True
        )


@pytest.mark.usefixtures("no_simulation")
def test_another_plan_or_oracle_fails_before_execution(run, plan):
    assert "plan.seed" in refusal(run_simon, plan(seed=1), expect=run.to_text(), experimental=True)
    promise = run.promise.to_text()
    assert "export" in refusal(run_simon, plan("curved"), expect=promise, experimental=True)


@pytest.mark.usefixtures("no_simulation")
def test_drift_from_the_lock_fails_before_execution(plan, package, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "nm.toml").touch()
    assert nm_cli("lock", "--experimental").status == 0
    package.write_text(package.read_text() + "pub circuit more(q: QReg<1>) { }\n")
    assert "demo@1.0.0" in refusal(run_simon, plan(), experimental=True)


def test_an_output_never_replaces_an_input(plan, package):
    (link := plan().with_name("link.json")).symlink_to(package)
    for target in plan(), link:
        before = target.read_text()
        assert nm_cli("simon", plan(), "--experimental", "-o", target).status == 1
        assert target.read_text() == before
