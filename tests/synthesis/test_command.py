"""`nm synth`, and the files that people give it."""

import pytest

import nm_core as nm
from nm_passes.synthesis import synthesise_table
from tests.support.cli import nm_cli

CNF = "c a comment\np cnf 3 2\n1 -2 0\n2 3 0\n"
# f is 1 just where x[0] is 1 and x[1] is 0.
ROWS = "0 0 0\n1 0 1\n0 1 0\n1 1 0\n"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def synth(tmp_path):
    def run(flag, text, *flags):
        (tmp_path / "given").write_bytes(text.encode())
        return nm_cli("synth", flag, "given", "--name", "f", "--json", *flags)

    return run


def test_the_written_file_is_proved_by_check(tmp_path):
    written = nm_cli("synth", "x < 11", "--inputs", 6, "--name", "f", "--phase", "-o", "f.nm")
    assert written.stdout.startswith("wrote f.nm: `f` is proved")
    (oracle,) = nm_cli("check", "f.nm", "--experimental", "--json").json["oracles"]
    report = nm_cli("synth", "x < 11", "--inputs", 6, "--name", "f", "--phase", "--json").json
    assert report["oracles"] == [oracle]
    assert report["text"] == (tmp_path / "f.nm").read_text(encoding="utf-8")
    assert nm_cli("lint", "f.nm", "--experimental", "--json").codes in ([], ["NM-ORACLE-013"])


def test_an_oracle_that_is_not_proved_is_not_written(tmp_path):
    (tmp_path / "f.nm").write_text("kept")
    flags = "--inputs", 6, "--name", "f", "-o", "f.nm", "--force", "--profile", "frozen", "--json"
    refused = nm_cli("synth", "x == 11", *flags)
    assert (refused.status, refused.codes[-1]) == (1, "NM-ORACLE-016")
    assert (tmp_path / "f.nm").read_text() == "kept"


def test_the_input_is_not_overwritten(synth, tmp_path):
    assert synth("--cnf", CNF, "-o", "given").status == 1
    assert (tmp_path / "given").read_text() == CNF


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["x"],
        ["x", "--table", "01"],
        ["x", "--inputs", 1, "--outputs", 2, "--phase"],
        ["--cnf", "given", "--outputs", 2],
    ],
)
def test_misuse(flags):
    assert nm_cli("synth", "--name", "f", *flags).status == 2


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CNF.replace("\n", "\r\n"),
        CNF + "%\n0\n\n",
        CNF + "0\n",
        "p  cnf 3  2 \n 1\n-2 0 2\n\n3 0",
        "c\nc 5% of it\np cnf 3 2\n1\t-2 0 c the first\nc 1 0\n2 +3\n",
    ],
)
def test_dimacs_as_people_save_it(synth, text):
    found = synth("--cnf", text).json["text"]
    assert "implements (x[0] || !x[1]) && (x[1] || x[2])" in found
    assert found == synth("--cnf", CNF).json["text"]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "expected the problem line"),
        ("c\n1 2 0\n", 2, "expected the problem line"),
        ("p wcnf 2 1\n3 1 2 0\n", 1, "expected the problem line"),
        ("p cnf 2 1\n1 x2 0\n", 2, "found `x2`"),
        ("p cnf 2 2\n1 0\n%\n2 0\n", 3, "found `%`"),
        ("p cnf 2 1\n\n1 -3 0\n", 3, "variable 3"),
        ("p cnf 2 2\n1 2\n-1 0\n", 1, "declares 2 clauses, but there are 1"),
    ],
)
def test_bad_dimacs_is_located(synth, text, line, words):
    (found,) = synth("--cnf", text).json["diagnostics"]
    assert (found["code"], found["line"]) == ("NM-SYNTH-005", line)
    assert words in found["message"]


@pytest.mark.parametrize(
    "text",
    [
        "0100\n",
        "0, 1, 0, 0",
        "f\n0\n1\n0\n0\n",
        ROWS,
        f"```\n{ROWS.replace('1', '1.0')}```\n",
        "f,x1,x0\n0,0,0\n1,0,1\n0,1,0\n0,1,1\n",
        "x y f\n" + ROWS,
        "F\n0\n1\n0\n0\n",
        "F A B\n" + ROWS,
        "p q F\n" + ROWS.replace("0", "F").replace("1", "T"),
        "a,b,f\n0,0,FALSE\n1,0,TRUE\n0,1,false\n1,1,False\n",
        "\ufeffa,b,f\r\n" + ROWS.replace(" ", ",").replace("\n", "\r\n"),
        '"0";"0";"0"\n;;\n"1";"1";"0"\n"0";"1";"0"\n"1";"0";"1"\n',
        "# one row is true\n00 -> 0\n10 -> 1 // this\n01 -> 0\n11 -> 0\n",
        "00 0\n10 1\n01 0\n11 0",
        "| x1 | x0 | f |\n|-|:-:|-|\n| 0 | 0 | 0 |\n| 0 | 1 | 1 |\n| 1 | 0 | 0 |\n| 1 | 1 | 0 |\n",
        "A title\n\nx[1]\tx[0]\tout\n0\t0\t0\n0\t1\t1\n1\t0\t0\n1\t1\t0\n",
    ],
)
def test_a_table_as_people_save_it(synth, text):
    assert "(x: QReg<2>, out: QReg<1>) implements x == 1 {" in synth("--table", text).json["text"]


def test_several_outputs(synth):
    expected = synthesise_table([0, 1, 3, 2], "f").source
    assert nm_cli("synth", "--table", "0,1,3,2", "--name", "f").stdout == expected
    assert synth("--table", "00 | 00\n10 | 10\n01 | 11\n11 | 01").json["text"] == expected
    columns = "a,b,y1,y0\n0,0,0,0\n1,0,0,1\n0,1,1,1\n1,1,1,0"
    assert synth("--table", columns, "--outputs", 2).json["text"] == expected
    assert synth("--table", columns, "--inputs", 2).json["text"] == expected
    assert synth("--table", columns.replace("a,b", "x0,x1")).json["text"] == expected
    assert synth("--table", columns).codes == ["NM-SYNTH-004"]


@pytest.mark.parametrize(
    ("text", "flags", "line", "words"),
    [
        ("", [], 1, "0 values"),
        ("011", [], 1, "3 values"),
        ("0110", ["--inputs", 3], 1, "3 inputs were asked for"),
        ("0,1,2,3", ["--phase"], 1, "the value 2 does not fit"),
        ("00,01,10,11", [], 1, "could be bits or a decimal"),
        ("0 0 0\n1 1 1\n", [], 2, "no row has the input 10"),
        (ROWS + "1 0 0\n", [], 5, "input 10 another value"),
        (ROWS + "1 0\n", [], 5, "2 bits, where 3"),
        (ROWS.replace("1 0 1", "1 - 1"), [], 2, "other than the bits"),
        (ROWS.replace("1 0 1", "1 0 2"), [], 2, "other than the bits"),
        (ROWS.replace("0 0 0", "#N/A 0 0"), [], 1, "other than the bits"),
        ("01" * 4096, [], 1, "more than 12 inputs"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_table_is_located(synth, text, flags, line, words):
    (found,) = synth("--table", text, *flags).json["diagnostics"]
    assert found["line"] == line
    assert words in found["message"]


def test_a_synthesised_formula_can_be_imported_and_searched(tmp_path):
    (tmp_path / "f.cnf").write_text("p cnf 2 2\n1 0\n-2 0\n")
    nm_cli("synth", "--cnf", "f.cnf", "--phase", "--name", "f", "-o", "formula.nm")
    (tmp_path / "main.nm").write_text("""
      use workspace.formula;
      use package.algorithms.textbook@0.1;
      fn main() -> BitVec<2> { let x = qreg[2]; grover<2, 1>(x, oracle: f); return measure_all(x); }
    """)
    assert nm.run(nm.compile_file("main.nm", experimental=True), shots=9).counts == {"10": 9}


@pytest.mark.parametrize(
    ("arguments", "warns"),
    [
        ("x+1", True),
        ("x[0]-x[1]", True),
        ("x*x", True),
        ("x+1 --outputs 1", False),
        ("x+1 --phase", False),
        ("popcount(x)%2", False),
        ("x>>3", False),
        ("x[0]^x[1]&x[2]", False),
    ],
)
def test_a_value_cut_to_the_default_output_is_pointed_out(arguments, warns):
    outcome = nm_cli("synth", *arguments.split(), "--inputs", 4, "--name", "f", "--json")
    assert (outcome.status, "NM-SYNTH-006" in outcome.codes) == (0, warns)


def test_an_unknown_name_is_told_of_the_input():
    (found,) = nm_cli("synth", "a", "--inputs", 4, "--name", "f", "--json").json["diagnostics"]
    assert found["hint"].startswith("The only input is `x`")
