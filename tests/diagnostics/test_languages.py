"""The two catalogues agree, and the user's choice picks between them."""

import re
from string import Formatter

import pytest

from nm_core.diagnostics.wording import CATALOGUE, family
from tests.support.cli import nm_cli

FAMILIES = sorted(path.stem for path in (CATALOGUE / "en").glob("*.toml"))
ERROR = {"en": "error[", "tr": "hata["}
DIRTY_ORACLE = """
xor_oracle both(x: QReg<2>, out: QReg<1>, w: CleanAncilla<1>) {
  CCNOT(x[0], x[1], w[0]);
  CNOT(w[0], out[0]);
}
"""


@pytest.fixture
def check(tmp_path):
    path = tmp_path / "dirty.nm"
    path.write_text(DIRTY_ORACLE, encoding="utf-8")
    return lambda *flags: nm_cli("check", path, "--experimental", *flags)


def placeholders(text):
    """Each with its format and its conversion."""
    return {tuple(field) for _, *field in Formatter().parse(text) if field[0] is not None}


def flags_in(text):
    return set(re.findall(r"--[a-z][a-z-]*", text))


def texts(name):
    """The place of each text that a family has in both languages, and the two wordings."""
    english = family(name, "en")
    for key, row in family(name, "tr").items():
        for field in row.keys() & english.get(key, {}).keys():
            yield f"{name}.{key}.{field}", english[key][field], row[field]


def without_words(value):
    if isinstance(value, list):
        return [without_words(item) for item in value]
    if isinstance(value, dict):
        return {k: "" if k in ("message", "hint") else without_words(v) for k, v in value.items()}
    return value


def test_both_have_the_same_families():
    assert sorted(path.stem for path in (CATALOGUE / "tr").glob("*.toml")) == FAMILIES


@pytest.mark.parametrize("name", FAMILIES)
def test_both_have_the_same_tables_and_turkish_has_only_words(name):
    wanted = {key: row.keys() & {"message", "hint"} for key, row in family(name, "en").items()}
    assert {key: set(row) for key, row in family(name, "tr").items()} == wanted


@pytest.mark.parametrize("name", FAMILIES)
def test_both_have_the_same_placeholders_flags_and_lines(name):
    for place, english, turkish in texts(name):
        assert placeholders(turkish) == placeholders(english), place
        assert flags_in(turkish) == flags_in(english), place
        assert turkish.count("\n") == english.count("\n"), place


@pytest.mark.parametrize("name", FAMILIES)
def test_no_turkish_suffix_attaches_to_a_placeholder(name):
    """A suffix's vowels depend on the value before it, which a template cannot know."""
    attached = re.compile(r"(?<!\{suggestion)(?<!\{close)\}`?'?[a-zçğıöşü]")
    assert [place for place, _, turkish in texts(name) if attached.search(turkish)] == []


@pytest.mark.parametrize("mistake", [(), ("--no-such-flag",)], ids=["program", "usage"])
@pytest.mark.parametrize(
    ("locale", "flags", "language"),
    [
        ({}, (), "en"),
        ({}, ("--lang", "tr"), "tr"),
        ({}, ("--lang=tr",), "tr"),
        ({}, ("--lang", "tr", "--lang", "en"), "en"),
        ({"LC_ALL": "tr_TR.UTF-8"}, ("--lang", "en"), "en"),
        ({"LANG": "tr_TR.UTF-8"}, (), "tr"),
        ({"LANG": "tr"}, (), "tr"),
        ({"LANG": "de_DE.UTF-8"}, (), "en"),
        ({"LANG": "trv_TW"}, (), "en"),
        ({"LC_MESSAGES": "tr_CY", "LANG": "en_GB"}, (), "tr"),
        ({"LC_MESSAGES": "en_GB", "LANG": "tr_TR"}, (), "en"),
        ({"LC_ALL": "tr_TR", "LC_MESSAGES": "en_GB"}, (), "tr"),
        ({"LC_ALL": "C", "LC_MESSAGES": "tr_TR", "LANG": "tr_TR"}, (), "en"),
        ({"LC_ALL": "", "LANG": "tr_TR"}, (), "tr"),
    ],
)
def test_the_flag_else_the_locale_picks(check, monkeypatch, mistake, locale, flags, language):
    for name in ("LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(name, raising=False)
    for name, value in locale.items():
        monkeypatch.setenv(name, value)
    code = "NM-USAGE-001" if mistake else "NM-ORACLE-007"
    assert ERROR[language] + code in check(*mistake, *flags).stderr


def test_an_unknown_language_is_refused_in_that_of_the_locale(check, monkeypatch):
    monkeypatch.setenv("LC_ALL", "tr_TR.UTF-8")
    outcome = check("--lang", "de")
    assert outcome.status == 2
    assert outcome.stderr.startswith("hata[NM-USAGE-001]")


def test_nested_phrases_and_related_places_are_turkish_too(check):
    said = check("--lang", "tr").stderr
    assert "`both`, `w[0]` yardımcı kübitini kirli bırakıyor" in said
    assert "`both` burada tanımlanıyor" in said
    assert "= beklenen: w[0] = 0" in said
    assert "= ipucu: " in said


def test_a_usage_error_that_a_command_finds_is_turkish_throughout(check):
    said = check("--param", "theta", "--lang", "tr").stderr
    assert "'theta' içinde, --param için gereken `=` yok" in said


@pytest.mark.parametrize("mistake", [(), ("--no-such-flag",), ("--param", "theta")])
def test_only_the_words_of_the_json_differ(check, mistake):
    english, turkish = (check(*mistake, "--json", "--lang", name) for name in ("en", "tr"))
    assert english.status == turkish.status != 0
    assert without_words(english.json) == without_words(turkish.json)
    pairs = zip(english.json["diagnostics"], turkish.json["diagnostics"], strict=True)
    assert all(a["message"] != b["message"] and a["hint"] != b["hint"] for a, b in pairs)
