import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nm_core as nm
import nm_passes
from nm_passes.formatting import format_text
from nm_passes.parse.nm import tokenize
from tests.support.cli import nm_cli

TIDY = """\
module demo;                                  // optional
use package.algorithms.grover_primitives@0.2; // exact
const N: Int = 2 * 3;
param w: Angle[2] = [0.1, -PI / 4];

xor_oracle all_ones<const M: Int>(x: QReg<M>, out: QReg<1>, w: CleanAncilla<M - 1>)
  implements (x == 2 ** M - 1) && ~x[0] < 1
{
  within { H(w); } apply { ctrl(x[0..<M - 1]) @ inv @ X(out[0]); }
}

derive phase_oracle marked<const M: Int>
  from xor_oracle package.example@1.2.3::f
  using MinusAncilla<1>;

/* The entry
   point. */
fn main() -> Result<BitVec<2>, Error> {
  let q: QReg<N> = qreg[N];
  for i in 0..=N - 1 { Rz(q[i], -(i + 1) * PI); }
  if measure(q[0]) >= 1 {
    grover<N, 1>(q, oracle: all_ones<N>);
  } else if !false {
    // nothing
  } else {}
  let rows = collect<4> {
    return measure_all(q[0..1]);
  };
  return ok(rows[0]);
}

test "a  {title};" { assert 1 > 0; }
"""


def digest(text):
    return nm.compile(text, experimental=True).main.routine.digest


def test_tidy_source_and_the_grover_primitives_stay_as_they_are():
    assert format_text(TIDY) == TIDY
    for path in (Path(nm_passes.__file__).parent / "stdlib").glob("*.grover_primitives/*/*.nm"):
        assert format_text(path.read_text()) == path.read_text()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", ""),
        ("\n\n// only\n\n\n", "// only\n"),
        ("fn main( ){\n}", "fn main() {}\n"),
        ("fn f(){let q:QReg<N>=qreg[ N ];\n}", "fn f() {\n  let q: QReg<N> = qreg[N];\n}\n"),
        ("fn f(){\n\n\tH(q);X(q);\n\n\n\tZ(q);\n\n}", "fn f() {\n  H(q);\n  X(q);\n\n  Z(q);\n}\n"),
        ("fn f(){\nH(q);}fn g(){}", "fn f() {\n  H(q);\n}\n\nfn g() {}\n"),
        ("const A:Int=0x1F- -1_000;", "const A: Int = 0x1F - -1_000;\n"),
        ("fn f(){repeat 2{}apply(q);\n}", "fn f() {\n  repeat 2 {}\n  apply(q);\n}\n"),
        ("fn f(a:Int,){}", "fn f(\n  a: Int,\n) {}\n"),
        ("fn f(){g(a,//one\nb/*two*/);}", "fn f() {\n  g(\n    a, //one\n    b /*two*/\n  );\n}\n"),
        ("\ufefffn f(){\r\n/* a\r\nb */\r\n}", "\ufefffn f() {\r\n  /* a\r\nb */\r\n}\r\n"),
    ],
)
def test_layout(before, after):
    assert format_text(before) == after
    assert format_text(after) == after


def test_long_lists_and_sums_are_folded_to_the_page():
    angles = ", ".join(f"0.{i}" for i in range(200))
    terms = " + ".join(f"(w[{i}] * w[{i + 1}])" for i in range(60))
    text = f"param w: Angle[200] = [{angles}]; fn main() {{ let q = qreg[1]; Rz(q, {terms}); }}"
    formatted = format_text(text)
    assert max(map(len, formatted.splitlines())) <= 100
    assert format_text(formatted) == formatted
    assert digest(formatted) == digest(text)


GAPS = [" ", " ", " ", "\n", "\n\n\n", "\t", " /* b */ ", " // c\n", "\n// d\n", " /* e\nf */ "]
TOKENS = tokenize(TIDY.replace("1.2.3", "1.2")).texts


@given(st.randoms(use_true_random=True), st.sampled_from([0.01, 0.1, 1.0]))
def test_any_spacing_and_comments_settle_in_one_pass(random, share):
    text = "".join(t + (random.choice(GAPS) if random.random() < share else " ") for t in TOKENS)
    formatted = format_text(text)
    assert format_text(formatted) == formatted
    before, after = tokenize(text), tokenize(formatted)
    assert after.texts == before.texts
    assert [c.text for c in after.comments] == [c.text for c in before.comments]
    assert not any(line.endswith(" ") for line in formatted.splitlines())


def test_nesting_at_the_limit():
    text = "fn main() {" + "repeat 1 {\n" * 199 + f"Rz(q, {'(' * 150}1{')' * 150});" + "}" * 200
    assert format_text(format_text(text)) == format_text(text)


def test_a_folder_is_formatted_around_a_broken_file_and_its_packages(tmp_path):
    untidy = "fn  main( ){}"
    files = {"a.nm": untidy, "lib/b.nm": untidy, "c.nm": "fn  f( {", "packages/p/1.0/m.nm": untidy}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "a.nm").chmod(0o750)

    checked = nm_cli("fmt", tmp_path, "--check", "--json")
    assert (checked.status, checked.codes.count("NM-TOOL-001")) == (1, 2)
    assert {name: (tmp_path / name).read_text() for name in files} == files

    done = nm_cli("fmt", tmp_path, "--json")
    assert (done.status, set(done.codes)) == (1, {"NM-SYNTAX-001"})
    tidied = dict.fromkeys(("a.nm", "lib/b.nm"), "fn main() {}\n")
    assert {name: (tmp_path / name).read_text() for name in files} == files | tidied
    assert (tmp_path / "a.nm").stat().st_mode & 0o777 == 0o750


def test_a_failed_write_loses_nothing(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (file := tmp_path / "a.nm").write_text("fn  main(){}")
    monkeypatch.setattr(os, "fsync", full)
    assert nm_cli("fmt", file, "--json").codes == ["NM-FILE-003"]
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "fn  main(){}")


def test_a_layout_that_changed_a_token_would_not_be_written(tmp_path, monkeypatch):
    (file := tmp_path / "a.nm").write_text("fn  main(){}")
    monkeypatch.setattr("nm_passes.formatting.lay_out", lambda _: "fn other() {}\n")
    assert nm_cli("fmt", file, "--json").codes == ["NM-TOOL-003"]
    assert file.read_text() == "fn  main(){}"


def test_what_is_not_source_is_refused(tmp_path):
    assert nm_cli("fmt", tmp_path, "--json").codes == ["NM-TOOL-002"]
    assert nm_cli("fmt", tmp_path / "a.qasm", "--json").codes == ["NM-TOOL-002"]
    assert nm_cli("fmt", tmp_path / "a.nm", "--json").codes == ["NM-FILE-001"]
