from textwrap import dedent
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nm_core as nm
from nm_core.ir import Call, Gate, Register, Routine
from nm_passes.drawing import draw_svg, draw_text, histogram_svg
from nm_passes.drawing.layout import text_width
from nm_passes.likeliest import likeliest
from tests.support.cli import nm_cli
from tests.support.nested import nested_program
from tests.support.programs import in_main

SVG = "{http://www.w3.org/2000/svg}"
BELL = "circuit bell(a: QReg<1>, b: QReg<1>) { H(a); CNOT(a, b); Rz(b, PI / 4); }"


def main_of(body, declarations=""):
    return nm.compile(in_main(body, declarations), experimental=True).main.routine


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def test_a_routine_is_a_box_that_names_its_arguments_until_it_is_opened():
    main = main_of("let q = qreg[3]; inv @ bell(q[2], q[0]); let m = measure(q[1]);", BELL)
    assert draw_text(main) == dedent("""\
               ┌─────────┐
        q[0] ──┤b        ├───────
               │         │
        q[1] ──│   bell† │──[M]──
               │         │
        q[2] ──┤a        ├───────
               └─────────┘
    """)
    assert draw_text(main, depth=1) == dedent("""\
              ╭ bell† ╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╮
              ┆                      ┆
        q[0] ─┆──[Rz(-π/4)]──⊕───────┆──────
              ┆              │       ┆
        q[1] ─┆──────────────┼───────┆─[M]──
              ┆              │       ┆
        q[2] ─┆──────────────●──[H]──┆──────
              ┆                      ┆
              ╰╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╯
    """)


def test_wide_registers_share_a_row_where_nothing_tells_their_qubits_apart():
    picture = draw_text(main_of("let q = qreg[1000]; H(q); ctrl(q[0..998]) @ Z(q[999]);"))
    assert picture.split("\n")[::2][:2] == ["q[0..998] ══[H]══●══", "   q[999] ──[H]──●──"]


def test_the_strips_of_a_tall_circuit_leave_out_their_idle_rows():
    ladder = main_of("let q = qreg[400]; for i in 0..<399 { CNOT(q[i], q[i + 1]); }")
    strips = draw_text(ladder).split("\n\n")
    assert sum(strip.count("⊕") for strip in strips) == 399
    assert all(strip.count("q[") == strip.count("⊕") + 1 for strip in strips if strip)


def test_a_repeat_is_drawn_once_and_a_long_circuit_is_cut_short():
    assert draw_text(main_of("let q = qreg[1]; repeat 100000000 { X(q); }")).count("[X]") == 1
    long = main_of("let q = qreg[1]; for i in 0..<900 { Rz(q, i); }")
    picture = draw_text(long, limit=20)
    assert picture.count("Rz") == 20
    assert picture.endswith("900 gates in all\n")


@given(st.randoms(use_true_random=True), st.integers(0, 3))
def test_folding_keeps_to_the_page_and_loses_nothing(random, depth):
    main = nm.compile(nested_program(random), experimental=True).main.routine
    folded, whole = draw_text(main, depth, 70, 150), draw_text(main, depth, 10**6, 150)
    assert max(map(len, folded.splitlines())) <= 70
    assert all(folded.count(symbol) == whole.count(symbol) for symbol in ("●", "⊕", "[H]"))
    root = ElementTree.fromstring(draw_svg(main, depth, 800, 150))
    assert int(root.get("width")) <= 800
    assert texts(draw_svg(main, depth, 800, 150)).count("H") == whole.count("[H]")


def test_wide_characters_keep_the_rows_aligned():
    main = main_of("let 量子 = qreg[1]; let é = qreg[1]; 門(量子, é);", BELL.replace("bell", "門"))
    rows = [line for line in draw_text(main).splitlines() if "┤" in line]
    assert len({text_width(row) for row in rows}) == 1


def test_names_stay_text():
    name = "</text><script>&\x1b"
    callee = Routine(name, 1, (Gate("X", (0,)),))
    top = Routine(name, 1, (Call(callee, (0,)),), (Register("<b>", 0, 1),))
    assert texts(draw_svg(top)) == ["<b>", "</text><script>&\ufffd"]
    assert "\x1b" not in draw_text(top)
    source = 'fn main() -> Result<Int, Error> { let q = qreg[1]; return err("<i>&"); }'
    assert "err:<i>&" in texts(histogram_svg(nm.run(nm.compile(source))))


def test_only_the_automatic_theme_has_a_style_sheet():
    main = main_of("let q = qreg[1]; H(q);")
    pictures = [draw_svg(main, theme=theme) for theme in ("auto", "light", "dark")]
    assert ["prefers-color-scheme:dark" in picture for picture in pictures] == [True, False, False]
    papers = [ElementTree.fromstring(p).find(f"{SVG}rect").get("fill") for p in pictures]
    assert papers[0] == papers[1] != papers[2]


def test_the_bars_of_a_histogram_are_as_long_as_the_counts():
    program = nm.compile("fn main() -> Bit { let q = qreg[1]; Ry(q, 1); return measure(q[0]); }")
    result = nm.run(program, seed=1)
    _, zero, one = ElementTree.fromstring(histogram_svg(result)).iter(f"{SVG}rect")
    ratio = float(one.get("width")) / float(zero.get("width"))
    assert ratio == pytest.approx(result.counts["1"] / result.counts["0"], abs=1e-3)


def test_a_histogram_says_what_it_leaves_out():
    result = nm.run(nm.compile(in_main("let q = qreg[7]; H(q);")))
    assert "… and 96 more, with 75.0% in all" in texts(histogram_svg(result))


def test_the_command_writes_svg_and_draws_a_wrong_oracle_but_fails(tmp_path):
    (file := tmp_path / "a.nm").write_text("xor_oracle f(x: QReg<1>, y: QReg<1>) { X(x); }")
    done = nm_cli("draw", file, "--experimental", "-o", tmp_path / "a.svg")
    assert done.status == 1
    assert "NM-ORACLE-014" in done.stderr
    assert texts((tmp_path / "a.svg").read_text()) == ["x", "y", "X"]
    assert nm_cli("draw", file, "-o", file).status == 2
    file.write_text("fn main() { X(q); }")
    assert nm_cli("draw", file, "-o", tmp_path / "b.svg").status == 1
    assert not (tmp_path / "b.svg").exists()


def test_a_run_plots_the_counts_that_it_reports(tmp_path):
    (file := tmp_path / "a.nm").write_text(in_main("let q = qreg[1]; X(q); measure(q[0]);"))
    report = nm_cli("run", file, "--shots", 50, "--plot", tmp_path / "a.svg", "--json").json
    assert report["counts"] == {"1": 50}
    assert "100.0% (50)" in texts((tmp_path / "a.svg").read_text())
    assert nm_cli("run", file, "--plot", file, "--json").codes == ["NM-FILE-004"]


def test_a_mark_on_scattered_wires_counts_as_several():
    main = main_of("let q = qreg[4000]; X(q[1]); for i in 0..<2000 { H(q[2 * i]); }")
    assert draw_text(main, limit=100).count("[H]") == 0
    assert draw_text(main, limit=100).endswith("2,001 gates in all\n")
    assert draw_text(main, limit=200).count("[H]") == 2000


@pytest.mark.parametrize("limit", ["_MOST_CELLS", "_MOST_TOUCHES"])
def test_a_picture_of_too_much_is_cut_short(limit, monkeypatch):
    monkeypatch.setattr(f"nm_passes.drawing.layout.{limit}", 1000)
    picture = draw_text(main_of("let q = qreg[10]; for i in 0..<400 { Rz(q, i); }"))
    assert 0 < picture.count("Rz") <= 1000
    assert picture.endswith("4,000 gates in all\n")


@given(st.dictionaries(st.text("01", max_size=5), st.integers(1, 4), min_size=1), st.integers(1, 9))
def test_the_likeliest_outcomes_are_the_first_of_them_all_in_order(counts, most):
    ordered = sorted(counts, key=lambda key: (-counts[key], key))
    assert list(likeliest(counts, most).shares) == ordered[:most]
