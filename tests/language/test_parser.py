import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nm_core as nm
from nm_core.features import FEATURES
from nm_core.profiles import FULL
from nm_passes.parse.nm import parse_file, syntax, tokenize
from tests.support.programs import codes, counts, in_main

GROVER = (Path(__file__).parents[2] / "examples/grover.nm").read_text()


def parse(text):
    found = []
    return parse_file(nm.Source(text), frozenset(FEATURES), FULL, found.append), found


def test_comments_and_spans_are_kept():
    text = '/* a */ fn main() { // b\n  return err("// c"); }'
    tree, found = parse(text)
    assert found == []
    assert [(c.start, c.text) for c in tree.comments] == [(0, "/* a */"), (20, "// b")]
    covered = [text[n.start : n.end] for n in syntax.descendants(tree.declarations[0])]
    assert covered[-4:] == ['return err("// c");', 'err("// c")', "err", '"// c"']


def test_one_run_reports_each_mistake_and_keeps_the_rest():
    text = """fn a() {
      H(q[0);
      X(q[0]);
      if { Y(q[0]); } else { Z(q[0]); }
      let = 3;
    circuit b(q QReg<1>) { X(q); }
    const N: Int = 1
    fn c() { X(q[0]); }"""
    tree, found = parse(text)
    assert [d.span.line for d in found] == [2, 4, 5, 1, 6, 7]
    assert [d.name.text for d in tree.declarations if not isinstance(d, syntax.Broken)] == [
        "a",
        "N",
        "c",
    ]
    assert [type(s).__name__ for s in tree.declarations[0].body.statements] == [
        "Broken",
        "Call",
        "Broken",
        "Broken",
    ]


def test_angle_brackets_close_against_other_signs():
    text = """fn f() -> Result<BitVec<1>, Error>{
      let q: QReg<(4 >> 2)>= qreg[1]; return ok(measure_all(q)); }"""
    assert codes(text) == []
    assert counts(in_main("let a = 1; let b = 2; return a < b && b > (a);"), shots=1) == {"true": 1}


def test_the_words_of_features_are_ordinary_names_without_them():
    text = """circuit oracle(within: QReg<1>, algorithm: Angle) { Rx(within, algorithm); }
    circuit apply(inverse: QReg<1>) { oracle(inverse, PI); }
    fn main() { let test = qreg[1]; apply(test); let collect = measure(test); return collect; }"""
    assert counts(text, shots=1, experimental=False) == {"1": 1}


@pytest.mark.parametrize(
    "save",
    [
        lambda text: b"\xef\xbb\xbf" + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("  ", "\t").rstrip().encode(),
        lambda text: text.replace(" ", "\xa0").encode(),
        lambda text: (
            text.replace("holds", "çıktı")
            .replace("çıktı", unicodedata.normalize("NFD", "çıktı"), 3)
            .encode()
        ),
    ],
    ids=["bom", "crlf", "cr", "tabs", "no-break spaces", "mixed accents"],
)
def test_files_as_people_save_them(save, tmp_path):
    (tmp_path / "my file.nm").write_bytes(save(GROVER))
    saved = nm.compile_file(tmp_path / "my file.nm", experimental=True)
    assert saved.main.routine.digest == nm.compile(GROVER, experimental=True).main.routine.digest


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "cp1254"])
def test_another_encoding_is_named_as_the_cause(encoding, tmp_path):
    (tmp_path / "main.nm").write_bytes(
        (GROVER + "// çıktı" * (encoding == "cp1254")).encode(encoding)
    )
    with pytest.raises(nm.CompileError) as refusal:
        nm.compile_file(tmp_path / "main.nm", experimental=True)
    assert [found.code for found in refusal.value.diagnostics] == ["NM-FILE-002"]


TOKENS = tokenize(GROVER).texts[:-1]
STRANGERS = st.sampled_from(
    [*sorted(set(TOKENS)), "**", "-", "~", "0.5", '"', "/*", "if", "for", "é"]
)


@given(
    st.lists(
        st.tuples(st.integers(0, len(TOKENS) - 1), st.lists(STRANGERS, max_size=2)), max_size=4
    )
)
def test_a_damaged_program_never_crashes_and_every_error_has_a_place(edits):
    tokens = list(TOKENS)
    for place, replacement in edits:
        tokens[place] = " ".join(replacement)
    text = " ".join(tokens)
    for found in nm.check(text, experimental=True).diagnostics:
        assert found.hint
        assert 0 <= found.span.start <= found.span.end <= len(found.span.source.text)
