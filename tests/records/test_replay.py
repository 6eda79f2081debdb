import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

import nm_core as nm
from nm_core.running.plugin import nm_backend
from nm_passes import records
from nm_passes.packages.resolve import DRIFT
from tests.packages.projects import FOLDER, edit, refusal, succeeds, write
from tests.records.recording import differences, record
from tests.support.cli import nm_cli


def stored():
    return json.loads(Path("run.json").read_text())


def test_a_record_holds_the_run_and_keeps_each_oracles_identity():
    result = record(params={"theta": "PI / 4"})
    document, checked = stored(), succeeds("check", "main.nm")
    assert document["result"]["counts"] == result.counts
    run = document["run"]
    assert (run["seed"], run["shots"], run["backend"]) == (7, 200, result.backend)
    assert document["parameters"] == {"theta": [np.pi / 4]}
    assert document["versions"]["nm-quantum"] == nm.__version__
    assert document["versions"]["numpy"] == np.__version__
    assert document["specializations"][0]["export"] == "diffusion3"
    read = records.read_record(Path("run.json")).oracles.values()
    assert {o.name: (o.tier, [a.value for a in o.arguments]) for o in read} == {
        "both": ("exhaustive", []),
        "parity": ("structural", [3]),
    }
    assert {(o.identity, o.artifact_hash) for o in read} == {
        (o["identity"], o["artifactHash"]) for o in checked["oracles"]
    }


def test_the_same_run_gives_the_same_canonical_bytes_wherever_the_project_is(project, monkeypatch):
    record()
    text = Path("run.json").read_text()
    assert text == json.dumps(stored(), sort_keys=True, separators=(",", ":")) + "\n"
    copy = shutil.copytree(project, project.parent / "copy")
    monkeypatch.chdir(project.parent)
    record(copy / "main.nm", copy / "run.json")
    assert (copy / "run.json").read_text() == text


@pytest.mark.parametrize("theta", ["PI / 4", 1, np.float32(0.5)])
def test_a_replay_takes_its_settings_and_its_drawn_seed_from_the_record(
    theta, project, monkeypatch
):
    Path("nm.toml").unlink()
    Path("runs").mkdir()
    settings = {"experimental": True, "profile": "frozen", "params": {"theta": theta}}
    result = record(to="runs/1.json", run={"seed": None}, **settings)
    monkeypatch.chdir(project.parent)
    report = succeeds("replay", "project/runs/1.json")
    assert (report["counts"], report["differences"]) == (result.counts, [])


@pytest.mark.parametrize("backend", ["auto", "reference", "stabilizer"])
@pytest.mark.parametrize(
    "body",
    [
        "measure_all(q);",
        "if measure(q[0]) == 1 { X(q[1]); } measure(q[1]);",
        "sample 50 { measure_all(q); }",
        "let rows = collect<9> { return measure_all(q); };",
        "",
    ],
)
def test_every_kind_of_run_repeats(backend, body):
    write({"main.nm": f"fn main() {{ let q = qreg[2]; H(q); {body} }}"})
    record(run={"backend": backend, "shots": None, "keep_rows": True}, experimental=True)
    assert succeeds("replay", "run.json")["differences"] == []
    assert ("stim" in stored()["versions"]) == (stored()["run"]["backend"] == "stabilizer")


def test_a_changed_oracle_is_named_with_all_that_follows_from_it():
    oracle = "xor_oracle f(x: QReg<2>, out: QReg<1>) { CNOT(x[0], out); }"
    main = "fn main() { let q = qreg[3]; X(q[0]); f(q[0..1], q[2]); measure(q[2]); }"
    write({"main.nm": oracle + main})
    record()
    edit("main.nm", "CNOT(x[0]", "CNOT(x[1]")
    found = differences()
    assert (found.pop("result.counts.0"), found.pop("result.counts.1")) == ((0, 200), (200, 0))
    assert set(found) == {"source.integrity", "oracles.f.artifactHash", "oracles.f.identity"}


def test_a_changed_comment_differs_though_the_result_does_not():
    record()
    edit("lib/start.nm", "pub", "// Rotates.\npub")
    assert set(differences()) == {"imports.lib/start.nm"}
    assert "not reproduced, with the same result" in nm_cli("replay", "run.json").stdout


def test_other_arguments_are_differences():
    record()
    edit("main.nm", "parity<3>(q[0..2]", "parity<2>(q[0..1]")
    found = differences("--param", "theta=2")
    assert found["parameters.theta"] == ([0.3], [2])
    assert found["instantiations.parity<2>"][0] is found["instantiations.parity<3>"][1] is None


def test_line_ends_and_the_name_of_the_source_are_no_difference():
    record()
    for name in ("main.nm", "lib/start.nm", f"{FOLDER}/main.nm", "run.json"):
        write({name: "\ufeff" + Path(name).read_text().replace("\n", "\r\n")})
    Path("main.nm").rename("renamed.nm")
    assert refusal("replay", "run.json") == "NM-RECORD-003: the record's source is not at main.nm"
    succeeds("replay", "run.json", "renamed.nm")


def test_an_edited_count_is_caught():
    key, count = next(iter(record().counts.items()))
    edit("run.json", f'"{key}":{count}', f'"{key}":{count + 1}')
    assert differences() == {f"result.counts.{key}": (count + 1, count)}


def test_rows_are_compared_in_order_and_a_long_list_is_cut_short():
    gather = "let rows = collect<40> { return measure_all(q); };"
    write({"main.nm": f"fn main() {{ let q = qreg[8]; H(q); {gather} }}"})
    rows = record(experimental=True).rows
    document = stored()
    document["result"]["rows"].reverse()
    write({"run.json": json.dumps(document)})
    expected = {f"result.rows.{i}": (rows[~i], rows[i]) for i in range(40) if rows[~i] != rows[i]}
    assert differences() == expected
    assert f"has {len(expected) - 8} more differences" in nm_cli("replay", "run.json").stderr


def test_probabilities_may_differ_only_by_rounding():
    write({"main.nm": "param a: Angle = 1; fn main() { let q = qreg[1]; Ry(q, a); }"})
    record()
    assert not any(field.startswith("result") for field in differences("--param", "a=1 + 1e-13"))
    then, now = differences("--param", "a=1.001")["result.probabilities.1"]
    assert (then, now) == pytest.approx((np.sin(0.5) ** 2, np.sin(0.5005) ** 2))


def test_other_versions_only_warn():
    record()
    edit("run.json", f'"numpy":"{np.__version__}"', '"numpy":"1.0"')
    report = succeeds("replay", "run.json")
    assert [d["field"] for d in report["differences"]] == ["versions.numpy"]
    assert "NM-RECORD-002" in [d["code"] for d in report["diagnostics"]]


def test_a_changed_package_is_refused_unparsed_even_with_no_lock():
    record()
    write({f"{FOLDER}/steps.nm": "this would not even parse"})
    assert refusal("replay", "run.json").startswith(f"{DRIFT}: acme.marks@1.2.3 has changed")


def test_a_backends_text_options_are_not_kept():
    class Plugin:
        @nm.hookimpl
        def nm_backend(self):
            return [replace(nm_backend()[0], name="mock", options=None)]

    compiler, options = nm.Compiler([Plugin()]), {"token": "hunter2", "depth": 3}
    program, path = compiler.compile_file("main.nm"), Path("run.json")
    result = nm.run(program, backend="mock", backend_options=options)
    records.write_record(path, program, result, options)
    assert stored()["run"]["backendOptions"] == {"token": None, "depth": 3}
    assert "`token`" in refusal("replay", path)
    assert records.replay(path, compiler=compiler, backend_options={"token": "other"}).same


def test_a_projects_backend_options_are_recorded_and_repeated():
    seen = []

    class Plugin:
        @nm.hookimpl
        def nm_backend(self):
            ours = nm_backend()[0]

            def assess(job):
                seen.append(dict(job.options))
                return nm.Estimate(1, "it is a mock")

            return [replace(ours, name="mock", options=None, assess=assess)]

    edit("nm.toml", "true\n", 'true\n[backends.mock]\ndepth = 3\ntoken = "hunter2"')
    compiler, path, snapshot = nm.Compiler([Plugin()]), Path("run.json"), Path("all.json")
    program = compiler.compile_file("main.nm")
    records.write_record(path, program, nm.run(program, backend="mock"))
    records.write_snapshot(snapshot, program)
    assert "hunter2" not in path.read_text() + snapshot.read_text()
    assert records.replay(path, compiler=compiler).same
    assert "`token`" in refusal("replay", path, snapshot)
    assert records.replay(path, snapshot, compiler=compiler, backend_options={"token": "t"}).same
    assert seen[-1] == {"depth": 3, "token": "t"}


def test_a_program_that_has_outgrown_its_backend_is_still_compared():
    text = "param a: Angle = PI; fn main() { let q = qreg[1]; Rx(q, a); return measure(q); }"
    write({"main.nm": text})
    record(run={"backend": "stabilizer"})
    found = differences("--param", "a=1")
    assert found["run.backend"][0] == "stabilizer"
    assert found["result.counts.1"][0] == 200
    said = nm_cli("replay", "run.json", "--param", "a=1", "--json").json["diagnostics"]
    assert ("NM-EXEC-001", "warning") in [(d["code"], d["severity"]) for d in said]


def test_a_program_compiled_from_text_replays_from_a_file():
    text = "fn main() { let q = qreg[2]; H(q); measure_all(q); }"
    program = nm.compile(text)
    records.write_record(Path("run.json"), program, nm.run(program))
    assert "does not say where" in refusal("replay", "run.json")
    write({"../saved.nm": text})
    succeeds("replay", "run.json", "../saved.nm")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("nm-experiment@0.1", "nm-experiment@0.2", "NM-ARTIFACT-003: the `format` of run.json"),
        ("0.2.0-experimental", "0.3.0", "$.contractVersion"),
        ('"shots":200', '"shots":0', "$.run.shots"),
        ('"shots":200', '"shots":10000000000', "$.run.shots"),
        ('"seed":7', '"seed":"7"', "$.run.seed"),
        ('"seed":7,', "", "missing required field `seed`"),
        ('"seed":7', '"seed":7,"noise":1', "unknown field `noise`"),
        ('"seed":7', '"seed":7,"seed":8', 'the key "seed" twice'),
        ('"seed":7', '"seed":NaN', "not a finite number"),
        ('"path":"main.nm"', '"path":"\\u0000"', "$.source.path"),
        ('"name":"acme.marks"', '"name":"../x"', "`packages[0]`"),
        ('"full"', '"fast"', "$.settings.profile"),
        ("}\n", "", "not valid JSON"),
    ],
)
def test_a_damaged_record_names_its_field(old, new, said):
    record()
    edit("run.json", old, new)
    assert said in refusal("replay", "run.json")


def test_a_source_given_for_a_record_is_told_what_was_wanted():
    assert "main.nm should be a record" in refusal("replay", "main.nm")


def test_an_oversized_record_is_neither_read_nor_written(monkeypatch):
    record()
    before = Path("run.json").read_bytes()
    monkeypatch.setattr("nm_passes.records.schema.MOST_BYTES", 100)
    assert "NM-ARTIFACT-001" in refusal("replay", "run.json")
    with pytest.raises(nm.CompileError, match="NM-ARTIFACT-001"):
        record(run={"seed": 8})
    assert Path("run.json").read_bytes() == before
