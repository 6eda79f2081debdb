"""What the manual shows is true."""

import re
from pathlib import Path

import pytest

import nm_core as nm

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def snippets(page, language):
    text = page.read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)[^)]*\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    "text",
    [
        text
        for name in ("language", "adapters")
        for text in snippets(ROOT / f"docs/{name}.md", "nm")
    ],
    ids=lambda text: text[:30],
)
def test_programs_run(text):
    result = nm.run(nm.compile(text, experimental=True), seed=1)
    assert result.probabilities or not any(key.startswith("err:") for key in result.counts)
