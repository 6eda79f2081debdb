"""Each mistake of the gallery is caught, its fix is accepted, and the page quotes the compiler."""

import re
from pathlib import Path

import pytest

import nm_core as nm
from tests.support.cli import nm_cli

GALLERY = Path(__file__).parents[2] / "examples" / "mistakes"
MISTAKES = {
    "dirty_scratch": "NM-ORACLE-007",
    "wrong_order": "NM-ORACLE-007",
    "input_left_flipped": "NM-ORACLE-014",
    "output_assumed_zero": "NM-ORACLE-014",
    "relative_phase": "NM-ORACLE-014",
    "global_phase": "NM-ORACLE-015",
    "off_by_one": "NM-ORACLE-021",
    "bit_order": "NM-ORACLE-021",
    "broken_promise": "NM-ORACLE-019",
    "too_many_rounds": "NM-ORACLE-022",
}
INTRODUCTION = """\
# Classic oracle mistakes

Each file here is a valid circuit that gives a plausible wrong answer. Below is what `nm check FILE`
says of it. To mend one, replace each line that has a `// Fix:` comment by the text of that comment.
"""


def text_of(name):
    return (GALLERY / f"{name}.nm").read_text(encoding="utf-8")


def complaints(source, profile="full"):
    found = nm.check(source, experimental=True, profile=profile).diagnostics
    return [d.code for d in found if d.severity != "note" and d.code != "NM-ORACLE-013"]


def test_every_file_is_listed():
    assert {path.stem for path in GALLERY.glob("*.nm")} == set(MISTAKES)


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_caught_and_its_fix_accepted(name):
    source = text_of(name)
    assert complaints(source) == [MISTAKES[name]]
    fixed = re.sub(r".*// Fix: ", "", source)
    assert complaints(fixed) == []
    (stated,) = re.findall(r"// Ready range: (.*)", source)
    assert (complaints(fixed, "frozen") == []) == ("both profiles" in stated)


def test_the_page_shows_what_the_compiler_says(monkeypatch, request):
    monkeypatch.chdir(GALLERY)
    sections = [INTRODUCTION]
    for name in MISTAKES:
        title, said = name.replace("_", " ").capitalize(), nm_cli("check", f"{name}.nm").stderr
        summary = text_of(name).partition("\n")[0].removeprefix("// ")
        sections.append(f"## [{title}]({name}.nm)\n\n{summary}\n\n```text\n{said.strip()}\n```\n")
    page = GALLERY / "README.md"
    if request.config.getoption("--update-snapshots"):
        page.write_text("\n".join(sections), encoding="utf-8")
    assert page.read_text(encoding="utf-8") == "\n".join(sections)
