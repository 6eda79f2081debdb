import hashlib
import json
import shutil
from pathlib import Path

import pytest

from nm_passes.packages.resolve import DRIFT
from tests.packages.projects import FOLDER, MANIFEST, PROJECT, edit, refusal, succeeds, write
from tests.support.cli import nm_cli


def digest(text):
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


def locked():
    entries = json.loads(Path("nm.lock").read_text())["packages"]
    return {f"{entry['name']}@{entry['version']}": entry["integrity"] for entry in entries}


def test_the_lock_has_the_projects_packages_and_the_standard_ones_in_use():
    unrelated = "use package.algorithms.simon2@0.3;"
    write(
        {".hidden/a.nm": unrelated, "inner/nm.toml": "", "inner/a.nm": unrelated, "bad.nm": b"\xff"}
    )
    succeeds("lock")
    assert list(locked()) == [
        "acme.marks@1.2.3",
        "algorithms.grover_primitives@0.2",
        "algorithms.grover_primitives@0.3",
        "algorithms.textbook@0.1",
    ]


def test_integrity_is_the_documented_digest():
    main, steps = (digest(PROJECT[f"{FOLDER}/{name}.nm"]) for name in ("main", "steps"))
    expected = digest(
        f'{{"files":{{"main.nm":"{main}","steps.nm":"{steps}"}},"format":"nm-package@0.1",'
        '"license":"MIT","name":"acme.marks","version":"1.2.3"}'
    )
    succeeds("lock", "main.nm")
    assert locked()["acme.marks@1.2.3"] == expected


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_a_windows_checkout_has_the_same_lock(mark):
    succeeds("lock")
    before = Path("nm.lock").read_bytes()
    files = {**PROJECT, "nm.lock": before.decode()}
    write({name: mark + text.replace("\n", "\r\n") for name, text in files.items()})
    write({f"{FOLDER}/._main.nm": b"\0\5\x16\xff", f"{FOLDER}/README.md": "Notes."})
    succeeds("check", "main.nm")
    succeeds("lock", "--check")
    Path("nm.lock").unlink()
    succeeds("lock")
    assert Path("nm.lock").read_bytes() == before


def test_a_file_name_has_one_digest_however_its_accents_are_composed():
    Path(FOLDER, "steps.nm").rename(Path(FOLDER, "\xe9tapes.nm"))
    succeeds("lock")
    Path(FOLDER, "\xe9tapes.nm").rename(Path(FOLDER, "e\u0301tapes.nm"))
    succeeds("check", "main.nm")
    write({f"{FOLDER}/a\nb.nm": ""})
    assert "the same on every system" in refusal("check", "main.nm")


@pytest.mark.parametrize(
    "change",
    [
        {"steps.nm": "circuit add(a: QReg<1>, b: QReg<1>) { }"},
        {"steps.nm": "this would not even parse"},
        {"extra.nm": ""},
        {"package.toml": MANIFEST.replace("MIT", "0BSD")},
    ],
)
@pytest.mark.parametrize(
    "command",
    ["check main.nm", "run main.nm", "snapshot main.nm", "lock", f"package check {FOLDER}"],
)
def test_a_changed_package_is_refused_unparsed(change, command):
    succeeds("lock")
    before = locked()
    write(change, Path(FOLDER))
    assert refusal(*command.split()).startswith(f"{DRIFT}: acme.marks@1.2.3 has changed")
    assert locked() == before


def test_a_change_is_accepted_only_by_name():
    succeeds("lock")
    write({f"{FOLDER}/extra.nm": ""})
    assert "no package acme.marks" in refusal("lock", "--update", "acme.marks")
    succeeds("lock", "--update", "acme.marks@1.2.3")
    succeeds("check", "main.nm")


def test_a_new_version_is_refused_until_it_is_locked():
    assert "NM-PACKAGE-007" in refusal("lock", "--check")
    succeeds("lock")
    shutil.move(FOLDER, "packages/acme.marks/1.3.0")
    edit("packages/acme.marks/1.3.0/package.toml", "1.2.3", "1.3.0")
    edit("main.nm", "1.2.3", "1.3.0")
    assert refusal("check", "main.nm") == "NM-PACKAGE-007: nm.lock does not list acme.marks@1.3.0"
    assert "out of date" in refusal("lock", "--check")
    succeeds("package", "check", "packages/acme.marks/1.3.0")
    succeeds("lock")
    succeeds("check", "main.nm")
    assert "acme.marks@1.2.3" not in locked()


def test_the_lock_holds_for_a_package_that_only_a_package_imports():
    outer = {"package.toml": MANIFEST.replace("acme.marks", "outer"), "a.nm": PROJECT["main.nm"]}
    write(outer, Path("packages/outer/1.2.3"))
    write({"main.nm": "use package.outer@1.2.3;"})
    succeeds("lock")
    assert "algorithms.textbook@0.1" in locked()
    write({f"{FOLDER}/extra.nm": ""})
    assert DRIFT in refusal("check", "main.nm")


def test_a_standard_package_is_held_to_the_lock_only_if_listed():
    succeeds("lock")
    write({"other.nm": "use package.algorithms.simon2@0.3;"})
    succeeds("check", "other.nm")
    edit("nm.lock", locked()["algorithms.textbook@0.1"], digest(""))
    assert DRIFT in refusal("check", "main.nm")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("nm-lock@0.1", "nm-lock@0.2", "NM-ARTIFACT-003: the `format` of nm.lock"),
        ('"sha256:', '"md5:', "$.packages[0].integrity"),
        ('"1.2.3"', "1.2", "$.packages[0].version"),
        ('"1.2.3"', '"1.2.3", "url": "x"', "unknown field `url`"),
        ('"1.2.3"', '"1.2.3", "version": "1.0"', 'the key "version" twice'),
        ("acme.marks", "../marks", "`packages[0]`"),
        ('"0.3"', '"0.2"', "`packages[2]` gives algorithms.grover_primitives@0.2 a second"),
        ("  ]", "<<<<<<< HEAD", "not valid JSON"),
        pytest.param("  ]", " " * (16 << 20) + "]", "larger than the limit", id="oversized"),
    ],
)
def test_a_damaged_lock_names_its_field_and_is_left_alone(old, new, said):
    write({"other.nm": "use package.acme.marks@1.2.3;"})
    succeeds("lock")
    edit("nm.lock", old, new)
    damaged = Path("nm.lock").read_bytes()
    assert said in refusal("check", "other.nm")
    assert said in refusal("lock")
    assert Path("nm.lock").read_bytes() == damaged


def test_a_fault_is_reported_once_however_many_imports_meet_it():
    succeeds("lock")
    calls = "package.acme.marks@1.2.3::both(q);" * 3
    edit("main.nm", "fn main", f"circuit more(q: QReg<2>) {{ {calls} }} fn main")
    edit(f"{FOLDER}/steps.nm", "CNOT", "CZ")
    assert refusal("check", "main.nm").startswith(DRIFT)
    edit("nm.lock", "nm-lock@0.1", "nm-lock@9")
    assert refusal("check", "main.nm").startswith("NM-ARTIFACT-003")


def test_locking_a_missing_folder_writes_nothing():
    assert refusal("lock", "typo") == "NM-PACKAGE-001: there is no folder typo"
    assert not Path("nm.lock").exists()


@pytest.mark.parametrize(
    ("opening", "source", "codes"),
    [
        ("", "package.acme.marks@1.2.3::parity", ["NM-ADAPTER-009", DRIFT]),
        ("use package.acme.marks@1.2.3;", "parity", ["NM-ADAPTER-009", DRIFT]),
        ("use package.acme.marks@1.2.3; xor_oracle own(x: QReg<2>, y: QReg<1>) {}", "own", [DRIFT]),
    ],
)
def test_drift_under_an_adapter_has_the_adapters_code_too(opening, source, codes):
    derive = f"derive phase_oracle p<const N: Int> from xor_oracle {source} using MinusAncilla<1>;"
    write({"main.nm": opening + derive})
    succeeds("lock")
    succeeds("check", "main.nm", "--experimental")
    write({f"{FOLDER}/extra.nm": ""})
    assert nm_cli("check", "main.nm", "--experimental", "--json").codes == codes
