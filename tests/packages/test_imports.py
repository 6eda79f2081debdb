import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import nm_core as nm
from nm_core.options import resolve_options
from nm_passes.packages.reading import OverlaidSource
from nm_passes.packages.resolve import Resolver
from tests.packages.projects import FOLDER, MAIN, MANIFEST, edit, refusal, succeeds, write


def add_package(name, version, text):
    manifest = MANIFEST.replace("acme.marks", name).replace("1.2.3", version)
    write({"package.toml": manifest, "main.nm": text}, Path("packages", name, version))


def test_a_package_is_one_namespace_and_part_of_its_oracles_identity():
    report = succeeds("run", "main.nm", "--shots", 8)
    assert report["counts"] == {"111": 8}
    assert {oracle["package"] for oracle in report["oracles"]} == {"acme.marks@1.2.3"}


def test_packages_lie_beside_nm_toml_or_else_beside_the_entry_file(project, monkeypatch):
    write({"deep/down/main.nm": MAIN})
    monkeypatch.chdir(project.parent)
    succeeds("check", "project/deep/down/main.nm")
    (project / "nm.toml").unlink()
    succeeds("check", "project/main.nm", "--experimental")
    assert "NM-PACKAGE-001" in refusal("check", "project/deep/down/main.nm", "--experimental")


@pytest.mark.parametrize("version", ["1.2", "1.2.4", "01.2.3"])
def test_no_other_version_stands_in(version):
    edit("main.nm", "@1.2.3", f"@{version}")
    assert (
        refusal("check", "main.nm") == f"NM-PACKAGE-001: there is no package acme.marks@{version}"
    )


def test_two_versions_of_a_package_live_side_by_side():
    add_package("flip", "1.0", "pub circuit go(q: QReg<2>) { X(q[0]); }")
    add_package("flip", "2.0", "pub circuit go(q: QReg<2>) { X(q[1]); }")
    calls = "package.flip@1.0::go(q[0..1]); package.flip@2.0::go(q[2..3]);"
    write({"main.nm": f"fn main() {{ let q = qreg[4]; {calls} measure_all(q); }}"})
    assert succeeds("run", "main.nm", "--shots", 1)["counts"] == {"1001": 1}


def test_the_standard_library_comes_first():
    add_package("algorithms.textbook", "0.1", "not even N/M")
    succeeds("check", "main.nm")
    assert "standard library" in refusal("package", "check", "packages/algorithms.textbook/0.1")


def test_only_pub_names_are_visible_and_imports_are_not_passed_on():
    write(
        {"main.nm": "use package.acme.marks@1.2.3; fn main() { let q = qreg[2]; add(q[0], q[1]); }"}
    )
    assert "private" in refusal("check", "main.nm")
    add_package("outer", "1.0", "use package.acme.marks@1.2.3;")
    write({"main.nm": "use package.outer@1.0; fn main() { let q = qreg[2]; both(q); }"})
    assert "`both`" in refusal("check", "main.nm")


def test_a_cycle_is_spelt_out():
    add_package("a", "1.0", "use package.b@1.0;")
    add_package("b", "1.0", "use package.a@1.0;")
    write({"main.nm": "use package.a@1.0;"})
    cycle = "NM-PACKAGE-003: these import one another: "
    assert refusal("check", "main.nm") == cycle + "a@1.0 -> b@1.0 -> a@1.0"
    write({"main.nm": "use workspace.lib.x;", "lib/x.nm": "use workspace.main;"})
    assert refusal("check", "main.nm") == cycle + "main.nm -> lib.x -> main.nm"


def test_a_package_cannot_import_from_the_workspace():
    write({"lib.nm": "", f"{FOLDER}/more.nm": "use workspace.lib;"})
    assert "cannot import from the workspace" in refusal("check", "main.nm")


@pytest.mark.parametrize(
    ("name", "version"),
    [
        ("../packages/acme.marks", "1.2.3"),
        ("acme.marks", "1.2.3/../1.2.3"),
        ("acme.marks", "1.2.3\n"),
        ("", "1.0"),
        ("a\0", "1.0"),
        ("a" * 5000, "1.0"),
    ],
)
def test_a_name_is_never_a_path(name, version):
    with pytest.raises(nm.CompileError, match="NM-PACKAGE-002"):
        Resolver(resolve_options(Path("main.nm"))).find(name, version)


@pytest.mark.parametrize(
    "linked",
    [
        "packages/acme.marks",
        FOLDER,
        f"{FOLDER}/steps.nm",
        f"{FOLDER}/package.toml",
        "lib.nm",
        "nm.lock",
    ],
)
def test_no_link_leads_out_of_its_folder(linked, project):
    write({"main.nm": "use workspace.lib;", "lib.nm": "use package.acme.marks@1.2.3;"})
    succeeds("lock")
    succeeds("check", "main.nm")
    shutil.move(linked, project.parent / "elsewhere")
    Path(linked).symlink_to(project.parent / "elsewhere")
    assert "NM-PACKAGE-004" in refusal("check", "main.nm")


def test_a_loop_of_links_is_a_missing_file():
    write({"main.nm": "use workspace.lib;"})
    Path("lib.nm").symlink_to("lib.nm")
    assert refusal("check", "main.nm") == "NM-PACKAGE-001: there is no file lib.nm"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('license = "MIT"', "", "NM-PACKAGE-005: this manifest gives no `license`"),
        ('"MIT"', '" "', "gives no `license`"),
        ("license", "licence", "unknown key `licence`"),
        ('name = "acme.marks"', "", "gives no `name`"),
        ("acme.marks", "../marks", "the `name` "),
        ("acme.marks", "acme.other", 'the `name` is "acme.other", but'),
        ("1.2.3", "^1.2", "the `version` "),
        ("1.2.3", "1.2.4", 'the `version` is "1.2.4", but'),
        ('"1.2.3"', "1.2", "`version` has the wrong kind of value"),
        ("name", 'format = "nm-package@9"\nlater = 1\nname', "the `format` of this manifest"),
        ('"MIT"', '"MIT', "not valid TOML"),
        pytest.param("name", "#" * (1 << 20) + "\nname", "package.toml", id="oversized"),
    ],
)
def test_a_damaged_manifest_names_its_field(old, new, said):
    edit(f"{FOLDER}/package.toml", old, new)
    assert said in refusal("check", "main.nm")
    assert said in refusal("package", "check", FOLDER)


def test_a_package_needs_a_manifest_and_a_bounded_number_of_sources():
    write({f"{FOLDER}/{index}.nm": "" for index in range(1000)})
    assert "more than 1,000" in refusal("check", "main.nm")
    for path in Path(FOLDER).glob("*.nm"):
        path.unlink()
    assert "has no .nm file" in refusal("check", "main.nm")
    Path(FOLDER, "package.toml").unlink()
    assert "has no package.toml" in refusal("check", "main.nm")


def test_the_size_limit_holds_for_a_package_as_a_whole():
    write({f"{FOLDER}/{name}.nm": " " * 600_000 for name in "ab"})
    assert "NM-LIMIT" in refusal("check", "main.nm", "--profile", "frozen")


def test_package_check_proves_oracles_that_nothing_calls(project, monkeypatch):
    report = succeeds("package", "check", FOLDER)
    assert (report["license"], [o["name"] for o in report["oracles"]]) == ("MIT", ["both"])
    edit(f"{FOLDER}/main.nm", "CZ", "CH")
    monkeypatch.chdir(FOLDER)
    assert "NM-ORACLE-015" in refusal("package", "check")


def test_package_check_takes_a_package_that_is_in_no_project(project):
    shutil.move(FOLDER, project.parent / "draft")
    report = succeeds("package", "check", "../draft/package.toml", "--experimental")
    assert report["package"] == "acme.marks@1.2.3"


def test_an_overlay_stands_in_for_files_for_one_compilation_only():
    overlay = {
        Path("unsaved.nm"): "use package.acme.marks@1.2.3;",
        Path(FOLDER, "steps.nm").absolute(): "circuit add(a: QReg<1>, b: QReg<1>) { idle(a); }",
        Path(FOLDER, "new.nm"): "circuit idle(a: QReg<1>) { }",
    }
    program = nm.compile(OverlaidSource("use workspace.unsaved;" + MAIN, Path("main.nm"), overlay))
    assert nm.run(program, shots=1).counts == {"000": 1}
    assert nm.run(nm.compile_file("main.nm"), shots=1).counts == {"111": 1}


def test_a_locked_compilation_opens_no_socket_and_loads_no_cryptography():
    succeeds("lock")
    script = """import sys
used = []
sys.addaudithook(lambda event, _: event.startswith("socket.") and used.append(event))
import nm_core as nm
assert nm.check(nm.Source("use package.absent@1.0;")).ok is False
nm.compile_file("main.nm")
print(used, "cryptography" in sys.modules)"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout == "[] False\n"
