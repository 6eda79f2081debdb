import re
from pathlib import Path

import pytest

from nm_tools.reference import pages
from tests.support.cli import nm_cli

DOCS = Path(__file__).parents[2] / "docs"


def test_the_reference_pages_are_fresh():
    for name, text in pages().items():
        is_fresh = (DOCS / name).read_text(encoding="utf-8") == text
        assert is_fresh, f"docs/{name} is stale: run `python -m nm_tools.reference docs`"


def test_each_link_to_an_example_leads_to_a_file():
    links = re.findall(r"\]\((\.\./[^)]+)\)", pages()["diagnostics.md"])
    assert links
    assert [link for link in links if not (DOCS / link).is_file()] == []


@pytest.mark.parametrize(
    "command", ["init", "fmt", "lint", "test", "debug", "estimate", "explain", "draw"]
)
def test_each_tool_has_an_example_and_the_shared_flags_in_its_help(command):
    shown = nm_cli(command, "--help").stdout
    assert all(words in shown for words in (f"Example: nm {command}", "--json", "--profile"))
