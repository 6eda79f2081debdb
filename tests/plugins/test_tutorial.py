"""Follows the tutorial in an empty folder. In its outputs, `...` stands for any text."""

import re
import shlex
from pathlib import Path

from tests.support.installing import pip_install, python

TUTORIAL = Path(__file__).parents[2] / "docs" / "plugin-tutorial.md"
BLOCK = re.compile(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```$', re.M | re.S)
PROGRAMS = {"nm": ["-m", "nm_tools"], "python": [], "pytest": ["-m", "pytest"]}


def test_the_tutorial_does_what_it_says(tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    site, folder, commands = tmp_path / "site", tmp_path / "empty", 0
    for language, name, text in BLOCK.findall(TUTORIAL.read_text(encoding="utf-8")):
        if name:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
            continue
        assert language == "console"
        for step in re.split(r"^\$ ", text, flags=re.M)[1:]:
            command, _, expected = step.partition("\n")
            commands += 1
            if command == "pip install .":
                pip_install(site, folder)
                continue
            program, *arguments = shlex.split(command)
            done = python(site, *PROGRAMS[program], *arguments, cwd=folder)
            shown = (done.stdout + done.stderr).strip("\n")
            pattern = ".*".join(re.escape(part.strip("\n")) for part in expected.split("..."))
            assert re.fullmatch(pattern, shown, re.S), f"$ {command}\n{shown}"
            assert done.returncode == expected.startswith("error")
    assert commands >= 8
