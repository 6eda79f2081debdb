import re
from pathlib import Path

import pytest

import nm_core as nm
import nm_tools
from nm_core.diagnostics.wording import CATALOGUE, family
from nm_core.semantics.dense import unitary
from nm_core.semantics.gf2 import to_bits, to_int
from nm_passes.explaining.codes import explain_code
from nm_passes.explaining.programs import explain
from tests.support.cli import nm_cli

ADDER = """
xor_oracle add(x: QReg<2>, y: QReg<2>) {
  CNOT(x[0], y[0]); CNOT(x[1], y[0]); CCNOT(x[0], x[1], y[1]); X(y[1]);
}
"""
SEARCH = """
use package.algorithms.textbook@0.1;
phase_oracle six(q: QReg<3>) { within { X(q[0]); } apply { ctrl(q[0..1]) @ Z(q[2]); } }
fn main() { let q = qreg[3]; grover<3, 2>(q, oracle: six); }
"""


def explained(source, **settings):
    return explain(nm.compile(source, experimental=True, **settings)).to_json()


def test_the_table_and_the_normal_form_are_those_of_the_matrix():
    (oracle,) = explained(ADDER)["oracles"]
    assert oracle["tier"] == "structural"
    assert oracle["function"]["anf"] == {"y[0]": "x[0] ^ x[1]", "y[1]": "1 ^ (x[0] & x[1])"}
    matrix = unitary(nm.compile(ADDER, experimental=True).module.oracles[0].body, 4)
    table = {to_bits(x, 2): to_bits(int(abs(matrix[:, x]).argmax()) >> 2, 2) for x in range(4)}
    assert oracle["function"]["table"] == table


def test_a_search_shows_its_instantiation_marked_state_promise_and_backend(tmp_path):
    (file := tmp_path / "a.nm").write_text(SEARCH)
    report = nm_cli("explain", file, "--experimental", "--json").json
    (oracle,) = report["oracles"]
    assert (oracle["function"]["marked"], oracle["function"]["markedCount"]) == (["011"], 1)
    assert "phase oracle" in oracle["why"]
    assert "grover<3, 2>" in [found["routine"] for found in report["instantiations"]]
    fits = {fit["name"]: fit for fit in report["backends"]}
    assert (fits["reference"]["chosen"], fits["stabilizer"]["runs"]) == (True, False)
    shown = nm_cli("explain", file, "--experimental").stdout
    assert all(words in shown for words in ("grover_rounds(six)", "exhaustive", "011", "chosen"))


def test_the_marked_states_of_a_wide_oracle_are_found():
    source = "phase_oracle f(q: QReg<60>) { X(q[1]); ctrl(q[1..58]) @ Z(q[59]); X(q[1]); }"
    (oracle,) = explained(source)["oracles"]
    assert oracle["tier"] == "symbolic"
    assert sorted(map(to_int, oracle["function"]["marked"])) == [2**60 - 4, 2**60 - 3]
    assert (oracle["function"]["markedCount"], oracle["function"]["table"]) == (2, None)


def test_the_dense_ceilings_follow_the_memory(monkeypatch):
    monkeypatch.setattr("nm_core.running.selection.usable_memory", lambda: 3 << 30)
    sizes = {fit["name"]: fit["maxQubits"] for fit in explained(ADDER)["backends"]}
    # 2 GiB each, at 64 and at 16 bytes an amplitude.
    assert (sizes["reference"], sizes["statevector"]) == (25, 27)


def test_no_dense_backend_claims_more_entangled_qubits_than_memory_holds():
    dense = [fit for fit in explained(ADDER)["backends"] if not fit["cliffordOnly"]]
    assert [20 < fit["maxQubits"] < 45 for fit in dense] == [True, True]


def test_the_frozen_profile_has_its_own_ceilings():
    fits = explained(ADDER, profile="frozen")["backends"]
    sizes = {fit["name"]: (fit["maxQubits"], fit["cliffordOnly"]) for fit in fits}
    assert sizes == {
        "reference": (14, False),
        "statevector": (14, False),
        "stabilizer": (100, True),
    }


def test_every_code_of_the_catalogue_has_a_meaning():
    tables = [row for path in CATALOGUE.glob("en/*.toml") for row in family(path.stem).values()]
    for code in {row["code"] for row in tables if "code" in row}:
        account = explain_code(code)
        assert all(meaning.message and meaning.hint for meaning in account.meanings), code
        assert all(e.wrong and e.right and e.wrong != e.right for e in account.examples), code


@pytest.mark.parametrize("spelling", ["NM-LINT-003", "lint-3", "[NM-LINT-003]"])
def test_a_code_comes_with_a_wrong_and_a_right_example(spelling):
    shown = nm_cli("explain", spelling).stdout
    assert shown.index("Wrong") < shown.index("0..3") < shown.index("Right") < shown.rindex("0..<3")


def test_an_unknown_code_gets_a_suggestion():
    (found,) = nm_cli("explain", "NM-ORAKLE-007", "--json").json["diagnostics"]
    assert found["code"] == "NM-TOOL-005"
    assert "NM-ORACLE-007" in found["hint"]


def test_the_labels_are_translated(tmp_path):
    (file := tmp_path / "a.nm").write_text(SEARCH + ADDER)
    shown = nm_cli("explain", file, "--experimental", "--lang", "tr").stdout
    shown += nm_cli("explain", "tool-7", "--lang", "tr").stdout
    assert all(words in shown for words in ("Kâhin six", "Vaatler", "seçildi", "Yanlış:"))
    english = r"(?i)\b(profile|kind|tier|table|of|for|qubits|backends?|why|wrong|hint|error|says)\b"
    assert re.findall(english, shown) == []


def test_every_phrase_that_a_view_asks_for_is_in_the_catalogue():
    source = "".join(path.read_text() for path in Path(nm_tools.__file__).parent.rglob("*.py"))
    used = set(re.findall(r'"(explain|debugger)\.([\w-]+)"', source))
    assert len(used) > 40
    assert [(name, key) for name, key in used if key not in family(name)] == []
