"""Files as people have them: under any name, in any locale, behind links."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.cli import nm_cli

FLIP = "fn main() { let q = qreg[1]; X(q); return measure(q); }"
FAILING = 'test "one" { let q = qreg[1]; assert measure(q) == 1; }'


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_names_mean_the_same_in_an_ascii_locale():
    Path("ölçü.nm").write_text("pub circuit çevir(q: QReg<1>) { X(q); }", encoding="utf-8")
    main = "use workspace.ölçü; param θ: Angle = 1; " + FLIP.replace("X(", "çevir(")
    Path("ana dosyası.nm").write_text(main, encoding="utf-8")
    locale = {"LC_ALL": "POSIX", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = ["run", "ana dosyası.nm", "--param", "θ=2", "--record", "kayıt.json", "--json"]
    done = subprocess.run(
        [sys.executable, "-m", "nm_tools", *command], env=os.environ | locale, capture_output=True
    )
    assert json.loads(done.stdout)["counts"] == {"1": 1024}
    assert nm_cli("replay", "kayıt.json").status == 0


def test_a_name_in_a_legacy_code_page_still_gets_a_sidecar():
    name = os.fsdecode(b"caf\xe9.nm")
    Path(name).write_text(FLIP)
    assert nm_cli("export", name, "-o", "a.qasm", "--sidecar", "a.json").status == 0
    assert nm_cli("import", "a.qasm", "--sidecar", "a.json").status == 0


@pytest.mark.parametrize("command", ["check", "fmt", "replay", "simon"])
@pytest.mark.parametrize("name", ["loop.nm", "a" * 300])
def test_a_path_that_leads_nowhere_is_unreadable(command, name):
    Path("loop.nm").symlink_to("loop.nm")
    (found,) = nm_cli(command, name, "--experimental", "--json").json["diagnostics"]
    assert found["message"].startswith(f"cannot read {name}")


def test_a_project_file_behind_a_broken_link_is_not_ignored():
    Path("main.nm").write_text(FLIP)
    Path("nm.toml").symlink_to("moved.toml")
    assert nm_cli("check", "main.nm", "--json").codes == ["NM-FILE-001"]


def test_a_suffix_in_capitals_is_found():
    Path("A.NM").write_text(FAILING)
    assert nm_cli("test", "--json").json["failed"] == 1


def test_an_unreadable_folder_is_not_passed_over(monkeypatch):
    def scan(folder, real=os.scandir):
        if Path(folder).name == "locked":
            raise PermissionError(13, "Permission denied", folder)
        return real(folder)

    Path("locked").mkdir()
    Path("a.nm").write_text(FAILING.replace("== 1", "== 0"))
    monkeypatch.setattr(os, "scandir", scan)
    assert nm_cli("test", "--json").codes == ["NM-FILE-001"]


@pytest.mark.parametrize(
    ("line", "named"),
    [('profile\u00a0= "full"', "U+00A0"), ("profile = \u201cfull\u201d", "U+201C")],
)
def test_a_pasted_character_in_the_project_file_is_named(line, named):
    Path("main.nm").write_text(FLIP)
    Path("nm.toml").write_text(f"# café\n{line}\n", encoding="utf-8")
    (found,) = nm_cli("check", "main.nm", "--json").json["diagnostics"]
    assert (found["code"], found["line"]) == ("NM-CONFIG-001", 2)
    assert named in found["message"]
