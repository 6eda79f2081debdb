import re
from pathlib import Path
from string import Formatter

import pytest

from nm_core.diagnostics.wording import CATALOGUE, family

ROOT = Path(__file__).parents[2]
FAMILIES = sorted(path.stem for path in (CATALOGUE / "en").glob("*.toml"))


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


@pytest.mark.parametrize("name", FAMILIES)
def test_a_diagnostic_has_a_code_and_one_hint(name):
    for key, row in family(name).items():
        assert set(row) in (
            {"message"},
            {"code", "message", "hint"},
            {"code", "severity", "message", "hint"},
        ), key
        assert re.fullmatch(r"NM-[A-Z]+-\d{3}", row.get("code", "NM-ANY-000")), key
        assert all(map(str.isidentifier, placeholders(row["message"] + row.get("hint", "")))), key


def test_every_key_in_the_source_is_in_the_catalogue():
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("nm_*/**/*.py"))
    used = re.findall(
        rf'(?:error|diagnostic|phrase|mistake|over_limit)\(\s*"({"|".join(FAMILIES)})\.([\w-]*\w)"',
        source,
    )
    assert len(used) > 300
    assert [(name, key) for name, key in used if key not in family(name)] == []
