from pathlib import Path

import pytest

from tests.lsp.programs import LIBRARY, MAIN, project
from tests.support.editor import edited, position_in, text_at

ERROR, WARNING, INFORMATION = 1, 2, 3


def errors(diagnostics):
    return [found for found in diagnostics if found["severity"] == ERROR]


def test_they_follow_the_buffer_and_not_the_disk(editor, tmp_path):
    main, _ = project(tmp_path)
    assert not errors(editor.diagnostics(main, MAIN))
    wrong = MAIN.replace("fold(out)", "fodl(out)")
    (found,) = errors(editor.diagnostics(main, wrong))
    assert text_at(wrong, found["range"]) == "fodl"
    assert not errors(editor.diagnostics(main, MAIN))


def test_a_fault_shows_at_the_declaration_and_at_the_call(editor, tmp_path):
    wrong = LIBRARY.replace("0..<N", "1..<N")
    main, library = project(tmp_path, **{"lib/parity.nm": wrong})
    at_calls = errors(editor.diagnostics(main, MAIN))
    assert {found["code"] for found in at_calls} == {"NM-ORACLE-021"}
    assert "parity(small, out)" in {text_at(MAIN, found["range"]) for found in at_calls}
    declared = errors(editor.published[library.as_uri()])[0]
    assert text_at(wrong, declared["range"]) == "CNOT(x[i], out[0])"
    assert "parity" in {text_at(wrong, d["range"]) for d in editor.published[library.as_uri()]}
    assert declared["data"]["counterexample"]["input"].startswith("1")
    assert main.as_uri() in {other["location"]["uri"] for other in declared["relatedInformation"]}
    editor.close(main)
    editor.request("workspace/symbol", {"query": ""})
    assert editor.published[library.as_uri()] == editor.published[main.as_uri()] == []


def test_both_places_are_marked_within_one_file(editor, tmp_path):
    text = LIBRARY.replace("0..<N", "1..<N") + "fn main() { parity(qs(), o); }"
    text = text.replace("parity(qs(), o);", "let q = qreg[3]; parity(q[0..1], q[2]);")
    found = editor.diagnostics(tmp_path / "one.nm", text)
    marked = {(d["severity"], text_at(text, d["range"])) for d in found}
    assert {
        (ERROR, "CNOT(x[i], out[0])"),
        (INFORMATION, "parity"),
        (INFORMATION, "parity(q[0..1], q[2])"),
    } <= marked


def test_an_unsaved_library_is_seen_by_its_importer(editor, tmp_path):
    main, library = project(tmp_path)
    editor.diagnostics(main, MAIN)
    editor.type(library, LIBRARY.replace("Int = 3;", "Int = ;"))
    (found,) = errors(editor.diagnostics(main))
    assert text_at(MAIN, found["range"]) == "workspace.lib.parity"
    assert len(errors(editor.diagnostics(library))) == 1
    editor.close(library)
    assert not errors(editor.diagnostics(main))


def test_a_change_on_disk_is_followed(editor, tmp_path):
    main, _ = project(tmp_path)
    editor.diagnostics(main, MAIN)
    (tmp_path / "nm.toml").write_text('profile = "frozn"')
    change = {"uri": (tmp_path / "nm.toml").as_uri(), "type": 2}
    editor.notify("workspace/didChangeWatchedFiles", {"changes": [change]})
    assert [found["code"] for found in editor.diagnostics(main)] == ["NM-CONFIG-002"]
    assert editor.published[change["uri"]]


def test_only_a_changed_oracle_is_proved_again(editor, tmp_path):
    def source(last):
        oracles = "".join(
            f"phase_oracle p{n}(q: QReg<{n}>) {{ Z(q[0]); }}\n" for n in (17, 18, 19, last)
        )
        return f"// version {last}\n" * last + oracles

    editor.type(tmp_path / "a.nm", source(20))
    assert editor.report(tmp_path / "a.nm")["proofs"] == {"reused": 0, "new": 4}
    editor.type(tmp_path / "a.nm", source(21))
    assert editor.report(tmp_path / "a.nm")["proofs"] == {"reused": 3, "new": 1}


def test_a_slow_check_never_replaces_a_newer_one(editor, tmp_path):
    file = tmp_path / "a.nm"
    slow = "fn main() { let q = qreg[1]; for i in 0..<9000000 { if i > 0 { X(q); } } stale(); }"
    for _ in range(5):
        editor.type(file, slow)
        assert editor.ask("documentSymbol", file)[0]["name"] == "main"
    assert editor.diagnostics(file, "fn main() {}") == []
    editor.ask("hover", file, "main")
    published = [n["params"] for n in editor.notices if "params" in n]
    assert [p["version"] for p in published if p.get("uri") == file.as_uri()] == [6]


@pytest.mark.parametrize(
    "text",
    [
        "fn main() { /* 😀 ığ */ let ölçü = qreg[1]; H(ölçu); }",
        "// a\u2028b\x0cc\nfn main() { /* 😀 */ H(ölçu); }",
        "// 😀\r\nfn main() {\r\n  /* 😀 */ H(ölçu);\r\n}\r\n",
        "\ufefffn main() { H(ölçu); }",
    ],
)
def test_positions_are_right_after_other_scripts(editor, tmp_path, text):
    (found,) = errors(editor.diagnostics(tmp_path / "ç ğ#.nm", text))
    assert found["range"]["start"] == position_in(text, "ölçu")
    assert text_at(text, found["range"]) == "ölçu"


def test_other_kinds_of_document(editor, tmp_path):
    (found,) = editor.diagnostics("untitled:Untitled-1", "fn main() { H(q); }")
    assert found["range"]["start"] == {"line": 0, "character": 14}
    qasm = 'OPENQASM 3;\ninclude "stdgates.inc";\nqubit q;\nh r;'
    (found,) = editor.diagnostics(tmp_path / "a.qasm", qasm)
    assert text_at(qasm, found["range"]) == "r"
    assert editor.ask("formatting", tmp_path / "a.qasm", options=SPACES) == []


def test_a_file_of_a_package_is_checked_with_its_siblings(editor, tmp_path):
    files = {
        "packages/two/1.0.0/package.toml": 'name = "two"\nversion = "1.0.0"\nlicense = "MIT"',
        "packages/two/1.0.0/a.nm": "pub circuit a(q: QReg<1>) { b(q); }",
        "packages/two/1.0.0/b.nm": "circuit b(q: QReg<1>) { H(q); }",
    }
    project(tmp_path, **files)
    file = tmp_path / "packages/two/1.0.0/a.nm"
    assert editor.diagnostics(file, file.read_text()) == []
    assert editor.ask("definition", file, "b(q")["uri"] == file.with_name("b.nm").as_uri()
    wrong = file.read_text().replace("b(q", "nope(q")
    assert [text_at(wrong, d["range"]) for d in editor.diagnostics(file, wrong)] == ["nope"]


SPACES = {"tabSize": 2, "insertSpaces": True}
WHOLE = {"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}}


def fixes(editor, file, text):
    editor.type(file, text)
    return editor.ask("codeAction", file, range=WHOLE, context={"diagnostics": []})


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("let q = qreg[1]\n H(q);", "let q = qreg[1];\n H(q);"),
        ("let q = qreg[2]; cx(q[0], q[1]);", "let q = qreg[2]; CNOT(q[0], q[1]);"),
        (
            "/* 😀 */ let work = qreg[1]; H(wrok); X(work);",
            "/* 😀 */ let work = qreg[1]; H(work); X(work);",
        ),
        ("let q: QRge<1> = qreg[1]; H(q);", "let q: QReg<1> = qreg[1]; H(q);"),
        (
            "let q = qreg[2]; for i in 0..2 { H(q[i]); }",
            "let q = qreg[2]; for i in 0..<2 { H(q[i]); }",
        ),
    ],
)
def test_a_hint_with_one_answer_is_a_quick_fix(editor, tmp_path, wrong, right):
    file, text = tmp_path / "a.nm", f"fn main() {{ {wrong} }}"
    (fix,) = fixes(editor, file, text)
    assert fix["isPreferred"]
    mended = edited(text, fix["edit"]["changes"][file.as_uri()])
    assert mended == f"fn main() {{ {right} }}"
    assert editor.diagnostics(file, mended) == []


def test_an_ambiguous_range_prefers_neither_reading(editor, tmp_path):
    text = "pub circuit c<const N: Int>(q: QReg<N>) { for i in 0..N { H(q[i]); } }"
    found = {fix["title"]: fix["isPreferred"] for fix in fixes(editor, tmp_path / "a.nm", text)}
    assert found == {"Change to `0..<N`": False, "Change to `0..=N`": False}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_formatting_keeps_names_and_line_ends(editor, tmp_path, line_end):
    file = tmp_path / "a.nm"
    text = "// 😀\nconst N: Int = 6;\nfn main(){\nlet q=qreg[ N ];\n}\n".replace("\n", line_end)
    editor.type(file, text)
    formatted = edited(text, editor.ask("formatting", file, options=SPACES))
    assert "fn main() {\n  let q = qreg[N];\n}\n".replace("\n", line_end) in formatted
    editor.type(file, "fn main( {")
    assert editor.ask("formatting", file, options=SPACES) == []


def checked_since(editor, mark):
    published = (n["params"] for n in editor.notices[mark:] if "params" in n)
    return [Path(p["uri"]).name for p in published if "diagnostics" in p]


def test_an_edit_checks_its_own_file_first_and_then_only_its_importers(editor, tmp_path):
    texts = {
        "lib.nm": "pub circuit flip(q: QReg<1>) { X(q); }",
        "user.nm": "use workspace.lib;\nfn main() { let q = qreg[1]; flip(q); }",
        "broken.nm": "fn main() { nope(); }",
    }
    for name, text in texts.items():
        editor.diagnostics(tmp_path / name, text)
    mark = len(editor.notices)
    editor.type(tmp_path / "lib.nm", texts["lib.nm"].replace("flip", "flop"))
    assert errors(editor.diagnostics(tmp_path / "user.nm"))
    assert errors(editor.diagnostics(tmp_path / "broken.nm"))
    assert checked_since(editor, mark) == ["lib.nm", "user.nm"]


def test_a_missing_import_is_found_once_it_is_typed(editor, tmp_path):
    main = tmp_path / "main.nm"
    text = "use workspace.lib;\nfn main() { let q = qreg[1]; flip(q); }"
    assert errors(editor.diagnostics(main, text))
    editor.type(tmp_path / "lib.nm", "pub circuit flip(q: QReg<1>) { X(q); }")
    assert editor.diagnostics(main) == []


def test_a_new_file_of_a_package_reaches_its_siblings(editor, tmp_path):
    (folder := tmp_path / "packages/two/1.0.0").mkdir(parents=True)
    (folder / "package.toml").write_text('name = "two"\nversion = "1.0.0"\nlicense = "MIT"')
    assert errors(editor.diagnostics(folder / "a.nm", "pub circuit a(q: QReg<1>) { b(q); }"))
    editor.type(folder / "b.nm", "circuit b(q: QReg<1>) { H(q); }")
    assert editor.diagnostics(folder / "a.nm") == []
