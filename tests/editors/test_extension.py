"""What can be checked of the VS Code extension without Node. `in_code_server.py` does the rest."""

import json
import re
from pathlib import Path

import pytest

import nm_core as nm
from nm_core.features import FEATURES
from nm_core.gates import SPELLINGS
from nm_passes.parse.nm import RESERVED
from nm_tools.lsp import vocabulary
from nm_tools.lsp.outline import TOKEN_MODIFIERS
from nm_tools.lsp.preferences import Preferences

FOLDER = Path(__file__).parents[2] / "editors/vscode"


def read(name):
    return json.loads((FOLDER / name).read_text(encoding="utf-8"))


MANIFEST = read("package.json")
OFFERS = MANIFEST["contributes"]
GRAMMAR = read(OFFERS["grammars"][0]["path"])
SOURCE = "".join(path.read_text(encoding="utf-8") for path in FOLDER.glob("src/*.ts"))


def scopes(line):
    """As TextMate scans a line: the earliest match wins, and then the first rule."""
    rules = [
        (re.compile(rule.get("match") or f"{rule['begin']}.*?{rule['end']}"), rule)
        for rule in GRAMMAR["patterns"]
    ]
    found, at = {}, 0
    while matches := [(m, rule) for pattern, rule in rules if (m := pattern.search(line, at))]:
        match, rule = min(matches, key=lambda pair: pair[0].start())
        for group, part in rule.get("captures", {"0": rule}).items():
            found[match[int(group)]] = part["name"].removesuffix(".nm")
        at = match.end()
    return found


@pytest.mark.parametrize(
    ("words", "scope"),
    [
        (vocabulary.WORDS, ("keyword", "storage", "constant.language")),
        (vocabulary.TYPES, "support.type"),
        (SPELLINGS, "support.function.gate"),
        (RESERVED, "invalid"),
    ],
)
def test_the_grammar_has_every_word_of_the_compiler(words, scope):
    assert [word for word in words if not scopes(f"{word}(").get(word, "").startswith(scope)] == []


def test_the_grammar_tells_words_from_what_holds_them():
    line = 'pub circuit ölç(fort: QReg<2>) { /* if */ H(fort[0..<0x1f]); err("a \\" fn"); } // let'
    found = scopes(line)
    assert found["ölç"] == found["err"] == "entity.name.function"
    assert (found["0x1f"], found["..<"]) == ("constant.numeric", "keyword.operator")
    assert found['"a \\" fn"'] == "string.quoted.double"
    assert not found.keys() & {"if", "for", "fort", "fn", "let"}
    assert scopes("use package.a.test@0.1;")["package.a.test@0.1"] == "entity.name.namespace"


def test_the_settings_are_the_servers_and_have_every_feature_off():
    defaults = {key: s["default"] for key, s in OFFERS["configuration"]["properties"].items()}
    switches = {name: defaults.pop(f"nm.experimental.{name}") for name in FEATURES}
    assert not [key for key in defaults if "experimental" in key]
    sent = {
        "experimental": switches,
        "profile": defaults["nm.profile"],
        "lint": defaults["nm.lint"],
    }
    state = Preferences().updated({"nm": sent}).effective()
    assert state == {"features": dict.fromkeys(FEATURES, False), "profile": "full"}


def test_the_manifest_agrees_with_the_source_and_the_compiler():
    assert MANIFEST["version"] == nm.__version__
    commands = {command["command"] for command in OFFERS["commands"]}
    assert commands | {"nm.enableFeature"} == set(re.findall(r'registerCommand\("(.+?)"', SOURCE))
    assert {entry["command"] for entry in OFFERS["menus"]["editor/title"]} <= commands
    assert {modifier["id"] for modifier in OFFERS["semanticTokenModifiers"]} <= set(TOKEN_MODIFIERS)
    assert read(OFFERS["languages"][0]["configuration"])["comments"]["lineComment"] == "//"


def test_the_lock_file_matches_and_names_no_registry():
    packages = read("package-lock.json")["packages"]
    for kind in "dependencies", "devDependencies":
        assert packages[""][kind] == MANIFEST[kind]
    assert not [name for name, package in packages.items() if "resolved" in package]
