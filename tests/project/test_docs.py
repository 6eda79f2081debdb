"""What the manual shows is true.

A fenced block is tested by what follows its backticks: `nm` is compiled and `python` is run. Each
`nm` command must succeed in an `sh` block, and print what is shown in a `console` block. A second
word is a file to save the block as.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import nm_core as nm
from tests.support.cli import nm_cli

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SERVERS = "lsp|mcp|playground|worker"
FENCE = re.compile(r"^```(\w*) ?(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def pages(*left_out):
    chosen = [page for page in PAGES if page.name not in left_out]
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.name)


@pages()
def test_links_lead_somewhere(page):
    text = FENCE.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)[^)]*\)", re.sub("`.*?`", "", text))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def transcript(shown):
    """A console block, with what its commands print now."""
    parts = []
    for command in re.findall(r"^\$ (nm .*)$", shown, re.MULTILINE):
        outcome = nm_cli(*shlex.split(command)[1:])
        parts.append(f"$ {command}\n{outcome.stderr}{outcome.stdout}".rstrip() + "\n")
    return "".join(parts)


# The plugin tutorial has a test of its own. The references show forms, with made-up file names.
@pages("plugin-tutorial.md", "commands.md")
def test_snippets(page, tmp_path, tmp_path_factory, monkeypatch, request):
    home = tmp_path_factory.mktemp("home")
    shutil.copytree(
        ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("plugins")
    )
    monkeypatch.chdir(tmp_path)
    scope = {"__name__": "snippet"}

    def follow(block):
        language, name, text = block.groups()
        if name:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")
        elif language == "nm":
            program = nm.compile(text, experimental=True)
            if program.module.main:
                nm.run(program, seed=1)
        elif language == "python":
            exec(compile(text, page.name, "exec"), scope)
        elif language == "sh":
            for command in re.findall(rf"^nm (?!{SERVERS})(.*)$", text, re.MULTILINE):
                outcome = nm_cli(*shlex.split(command.replace("~", str(home)), comments=True))
                assert outcome.status == 0, outcome.stderr
        elif language == "console":
            return f"```console\n{transcript(text)}```"
        return block[0]

    written = page.read_text(encoding="utf-8")
    followed = FENCE.sub(follow, written)
    if request.config.getoption("--update-snapshots"):
        page.write_text(written := followed, encoding="utf-8")
    assert followed == written
