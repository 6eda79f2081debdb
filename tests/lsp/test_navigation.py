from pathlib import Path

import pytest
from pygls.uris import to_fs_path

import nm_core as nm
from nm_tools.lsp.outline import TOKEN_MODIFIERS, TOKEN_TYPES
from tests.lsp.programs import LIBRARY, MAIN, project
from tests.support.editor import Refused, edited, text_at


@pytest.fixture
def main(editor, tmp_path):
    file, _ = project(tmp_path)
    editor.type(file, MAIN)
    return file


def read(uri):
    return Path(to_fs_path(uri)).read_text(encoding="utf-8")


def shown(editor, file, needle, **where):
    return editor.ask("hover", file, needle, **where)["contents"]["value"]


def test_hover_has_the_inferred_widths_tier_and_range_of_that_call(editor, main):
    direct, passed = shown(editor, main, "parity(small"), shown(editor, main, "parity);", nth=1)
    assert "pub xor_oracle parity<const N: Int>(x: QReg<N>, out: QReg<1>)" in direct
    assert "**`parity<2>`** · qubits: 3 (`x`: 2, `out`: 1)" in direct
    assert "**`parity<7>`**" in passed
    assert "parity<7>" not in direct
    assert "parity<2>" not in passed
    assert "tier **structural**" in direct
    assert "on 10 qubits under `full`" in direct
    assert "`stabilizer` runs it" in direct


def test_hover_does_not_call_a_proved_oracle_runnable(editor, tmp_path):
    text = """xor_oracle wide(x: QReg<20>, out: QReg<1>) { CCNOT(x[0], x[19], out[0]); }"""
    (tmp_path / "nm.toml").write_text('profile = "frozen"')
    editor.type(tmp_path / "a.nm", text)
    words = shown(editor, tmp_path / "a.nm", "wide")
    assert "tier **structural**" in words
    assert "runs it" not in words
    assert "14" in words


def test_hover_on_a_wrong_or_unused_oracle_claims_no_proof(editor, tmp_path):
    text = "phase_oracle bad(q: QReg<1>) { T(q); }\n" + LIBRARY
    editor.type(tmp_path / "a.nm", text)
    assert "**not proved**" in shown(editor, tmp_path / "a.nm", "bad")
    assert "Nothing instantiates it" in shown(editor, tmp_path / "a.nm", "parity<")


def test_hover_on_a_constant_has_its_expression_value_and_references(editor, main):
    words = shown(editor, main, "TOTAL]")
    assert "const TOTAL: Int = WIDTH * 2 + 1;" in words
    assert "`WIDTH * 2 + 1` = 7" in words
    assert "`WIDTH = 3`" in words
    assert "`TOTAL - 5` = 2" in shown(editor, main, "- 5")
    assert "Qubits in `small`: 2." in shown(editor, main, "small[0]")


def test_a_comment_stays_inside_its_fence(editor, tmp_path):
    editor.type(tmp_path / "a.nm", "// ``` [x](y)\nconst A: Int = 1 /* ` [x](y) */ + 1;")
    fence, rest = shown(editor, tmp_path / "a.nm", "A:").rsplit("````", 1)
    assert fence.startswith("````nm\n// ``` [x](y)")
    assert "[x]" not in rest


@pytest.mark.parametrize(
    ("needle", "file", "name"),
    [
        ("parity(small", "lib/parity.nm", "parity"),
        ("WIDTH", "lib/parity.nm", "WIDTH"),
        ("probe:", "lib/parity.nm", "probe"),
        ("fold(out", "main.nm", "fold"),
        ("bernstein", "algorithms.textbook/0.1/main.nm", "bernstein_vazirani"),
        ("lib.parity", "lib/parity.nm", ""),
    ],
)
def test_definitions_are_found_through_imports(editor, main, needle, file, name):
    found = editor.ask("definition", main, needle)
    assert found["uri"].endswith(file)
    assert text_at(read(found["uri"]), found["range"]) == name


def test_a_facade_leads_to_its_export_which_has_no_errors(editor, tmp_path):
    text = "use package.algorithms.grover_primitives@0.2;\nfn f(q: QReg<4>) { diffusion<4>(q); }"
    editor.type(tmp_path / "a.nm", text)
    found = editor.ask("definition", tmp_path / "a.nm", "diffusion")
    assert text_at(read(found["uri"]), found["range"]) == "diffusion4"
    assert editor.diagnostics(found["uri"], read(found["uri"])) == []


def uses(editor, file, needle):
    found = editor.ask("references", file, needle, context={"includeDeclaration": True})
    return sorted(place["uri"].rpartition("/")[2] for place in found)


def test_references_reach_closed_files_only_for_public_names(editor, main, tmp_path):
    (tmp_path / "other.nm").write_text("use workspace.lib.parity;\nconst B: Int = WIDTH;")
    (tmp_path / "stranger.nm").write_text("const WIDTH: Int = 1;\nconst B: Int = WIDTH;")
    library = tmp_path / "lib/parity.nm"
    editor.type(library, LIBRARY)
    assert uses(editor, library, "WIDTH") == ["main.nm", "other.nm", "parity.nm"]
    assert uses(editor, library, "fold") == ["parity.nm"] * 2
    assert uses(editor, main, "fold") == ["main.nm"] * 2


@pytest.mark.parametrize(
    ("needle", "files"),
    [("parity(small", 2), ("WIDTH", 2), ("probe:", 2), ("fold(out", 1), ("small", 1)],
)
def test_a_rename_leaves_the_same_circuit(editor, main, needle, files):
    before = nm.compile_file(main, experimental=True).main.routine.digest
    changes = editor.ask("rename", main, needle, newName="yeni_ölçü")["changes"]
    assert len(changes) == files
    for uri, edits in changes.items():
        Path(to_fs_path(uri)).write_text(edited(read(uri), edits), encoding="utf-8")
    assert "yeni_ölçü" in main.read_text(encoding="utf-8")
    assert nm.compile_file(main, experimental=True).main.routine.digest == before


@pytest.mark.parametrize(
    ("needle", "name", "reason"),
    [
        ("bernstein", "bv", "package"),
        ("main", "start", "meaning"),
        ("query", "simon", "meaning"),
        ("small", "x", "already declared"),
        ("small", "TOTAL", "already declared"),
        ("TOTAL", "out", "already declared"),
        ("parity(small", "fold", "already declared"),
        ("fold(out", "query", "already declared"),
        ("fold(out", "H", "language's own"),
        ("small", "let", "language's own"),
        ("small", "a b", "not a name"),
        ("ctrl", "c", "nothing here"),
    ],
)
def test_a_rename_that_could_change_the_program_is_refused(editor, main, needle, name, reason):
    with pytest.raises(Refused, match=f"NM-SERVER-009.*{reason}"):
        editor.ask("rename", main, needle, newName=name)


def offered(editor, file, text):
    """The completions where `$` stands."""
    editor.type(file, text.replace("$", ""))
    editor.texts[file.as_uri()] = text
    return {item["label"] for item in editor.ask("completion", file, "$")}


@pytest.mark.parametrize(
    ("typed", "wanted", "unwanted"),
    [
        (
            "fn f() { let mine = qreg[1];\n  $",
            {"mine", "parity", "CNOT", "grover"},
            {"small", "fn"},
        ),
        ("fn f() { let q = qreg[1]; query(q, q, oracle: p$", {"parity"}, {"query", "q", "H"}),
        ("circuit c<const K: Int>(q: QReg<K>) { for i in 0..<$ }", {"K", "q", "WIDTH"}, {"N"}),
        ("xor_oracle o<const K: Int>(q: QReg<$", {"K", "TOTAL"}, {"H"}),
        ("circuit c(q: $", {"QReg", "CleanAncilla"}, {"TOTAL"}),
        ("algorithm a(oracle f: XorOracle<1, 1>) requires $", {"affine"}, {"TOTAL"}),
        ("pha$", {"phase_oracle"}, {"H"}),
        (
            "use package.al$",
            {"package.algorithms.textbook@0.1", "workspace.lib.parity"},
            {"workspace.main"},
        ),
        ("fn f() { // a $", set(), {"H", "fn"}),
        ('test "a $', set(), {"H", "fn"}),
    ],
)
def test_completion_works_on_half_typed_code(editor, main, typed, wanted, unwanted):
    found = offered(editor, main, MAIN + typed)
    assert wanted <= found
    assert not unwanted & found


def test_completion_hides_another_files_private_names(editor, main):
    assert "fold" not in offered(editor, main, "use workspace.lib.parity;\nfn f() { $ }")


def test_semantic_tokens(editor, tmp_path):
    text = "/* 😀 */ " + LIBRARY + "phase_oracle inv(q: QReg<2>) { ctrl(q[0]) @ pow(2) @ S(q[1]); }"
    editor.type(tmp_path / "a.nm", text)
    data = editor.ask("semanticTokens/full", tmp_path / "a.nm")["data"]

    found, line, start = set(), 0, 0
    for down, across, length, kind, flags in zip(*[iter(data)] * 5, strict=True):
        line, start = line + down, across + (0 if down else start)
        ends = ({"line": line, "character": at} for at in (start, start + length))
        word = text_at(text, dict(zip(("start", "end"), ends, strict=True)))
        marks = (mark for bit, mark in enumerate(TOKEN_MODIFIERS) if flags >> bit & 1)
        found.add(" ".join([word, TOKEN_TYPES[kind], *marks]))
    assert found >= {
        *(f"{word} keyword" for word in ("xor_oracle", "phase_oracle", "algorithm", "pub")),
        *("ctrl modifier", "pow modifier", "N typeParameter readonly", "probe parameter"),
        *("query function declaration algorithm", "inv function declaration oracle"),
        *("WIDTH variable declaration readonly", "CNOT function defaultLibrary"),
    }


def test_symbols_and_tests(editor, main):
    symbols = editor.ask("documentSymbol", main)
    assert [symbol["name"] for symbol in symbols] == ["TOTAL", "fold", "main", "it runs"]
    assert [symbol["name"] for symbol in symbols[2]["children"]] == ["x", "small", "out"]
    assert [found["name"] for found in editor.request("workspace/symbol", {"query": "tot"})] == [
        "TOTAL"
    ]
    (test,) = editor.request("nm/tests", {"uri": main.as_uri()})
    ran = editor.request("nm/work", {"uri": main.as_uri(), "op": "test", "titles": [test["title"]]})
    assert [outcome["status"] for outcome in ran["result"]["tests"]] == ["passed"]


def test_every_feature_survives_each_stage_of_typing(editor, main):
    text = MAIN + LIBRARY
    for length in range(0, len(text), 23):
        for half_typed in text[:length] + "§", text[:length] + "§" + text[length + 5 :]:
            editor.type(main, half_typed.replace("§", ""))
            editor.texts[main.as_uri()] = half_typed
            for method in "completion", "hover", "definition":
                editor.ask(method, main, "§")
            for method in "documentSymbol", "semanticTokens/full":
                assert editor.ask(method, main) is not None
            assert "features" in editor.report(main)
