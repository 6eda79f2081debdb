import numpy as np
import pytest

import nm_core as nm
from nm_core.exporting.equality import prove_oracles_again
from nm_core.ir import Gate, map_routines
from nm_core.semantics.dense import unitary
from tests.support.cli import nm_cli
from tests.support.frameworks import assert_distribution, counts, load, matrix

ORACLES = """
xor_oracle all_ones<const N: Int>(x: QReg<N>, out: QReg<1>) { ctrl(x) @ X(out); }
phase_oracle marked(x: QReg<2>, w: CleanAncilla<1>) {
  within { CCNOT(x[0], x[1], w[0]); } apply { Z(w[0]); }
}
"""
SMALL = f"""{ORACLES}
fn main() {{
  let x = qreg[3];
  let out = qreg[1];
  let w: CleanAncilla<1> = qreg[1];
  H(x);
  all_ones<3>(x, out);
  ctrl(x[2]) @ inv @ marked(x[0..1], w);
}}"""


def wide(controls, idle=1):
    body = f"let x = qreg[{controls}]; let y = qreg[{1 + idle}]; all_ones<{controls}>(x, y[0]);"
    return nm.compile(f"{ORACLES} fn main() {{ {body} }}", experimental=True)


@pytest.mark.parametrize(
    ("basis", "allowed"),
    [("rz,sx,cx", "rz sx cx"), ("Clifford+T", "h s sdg t tdg x y z cx"), ("u, cz", "u cz")],
)
def test_the_command_prints_the_same_matrix_in_the_basis(tmp_path, basis, allowed):
    (tmp_path / "main.nm").write_text(SMALL)
    command = "transpile", tmp_path / "main.nm", "--basis", basis, "--experimental"
    shown, report = nm_cli(*command), nm_cli(*command, "--json").json
    circuit = load(shown.stdout, "qasm3")
    assert set(circuit.count_ops()) <= set(allowed.split())
    assert dict(circuit.count_ops()) == {k: n for k, n in report["gates"].items() if k != "gphase"}
    expected = unitary(nm.compile(SMALL, experimental=True).main.routine.body, 5)
    np.testing.assert_allclose(matrix(circuit, "qasm3"), expected, rtol=0, atol=1e-12)
    assert [(proof["name"], proof["verdict"]) for proof in report["lowered"]] == [
        ("all_ones<3> borrowing 1", "proved"),
        ("marked inverse ctrl1", "proved"),
    ]
    assert shown.stderr.count("equal to its source") == 2


@pytest.mark.parametrize("basis", ["rz,sx,cx", "clifford+t"])
def test_a_wide_oracle_is_proved_again(basis):
    result = nm.transpile(wide(60), basis)
    assert [verdict.tier for verdict in result.verdicts.values()] == ["symbolic"]
    assert result.counts["cx"] == 12 * 60 - 22


@pytest.mark.parametrize("controls", [6, 20, 44, 48, 70])
def test_so_is_one_with_nothing_to_borrow(controls):
    result = nm.transpile(wide(controls, idle=0), "rz,sx,cx")
    assert [verdict.verdict for verdict in result.verdicts.values()] == ["proved"]


def test_angles_that_one_double_cannot_hold_together_stay_apart():
    source = "fn main() { let q = qreg[1]; P(q, PI / 2); P(q, PI / 2 ** 50); P(q, PI / 2 ** 50); }"
    body = nm.transpile(nm.compile(source), "rz,sx,cx").lowered.main.routine.body
    found = [(gate.name, gate.angles[0] / np.pi) for gate in body]
    assert found == [("GPhase", 1 / 4), ("GPhase", 2**-50), ("Rz", 1 / 2), ("Rz", 2**-49)]


def test_a_lowered_oracle_that_computes_something_else_is_caught():
    program = wide(12)
    circuit, _ = program.derive("circuit", target=nm.transpile(program, "rz,sx,cx").basis)
    extra = (Gate("X", (12,), (0, 5)),)
    broken = map_routines(circuit, lambda r: r.body + extra if r.contract else r.body)
    with pytest.raises(nm.CompileError, match="NM-EXPORT-008") as raised:
        prove_oracles_again(program, broken)
    state = raised.value.diagnostics[0].data["counterexample"]["input"]
    assert state[0] == state[5] == "1"


def test_undecided_is_no_pass():
    with pytest.raises(nm.CompileError, match="NM-EXPORT-009"):
        nm.transpile(wide(200), "rz,sx,cx", timeout=1e-9)


def test_nothing_is_merged_across_a_measurement_or_a_branch():
    source = """fn main() {
      let q = qreg[2];
      H(q[0]); let a = measure(q[0]); H(q[0]);
      H(q[1]); if a == 1 { T(q[1]); S(q[1]); T(q[1]); } H(q[1]);
      return [a, measure(q[0]), measure(q[1])];
    }"""
    circuit = load(nm.transpile(nm.compile(source), "rz,sx,cx").export(), "qasm3")
    expected = dict.fromkeys(("000", "010", "101", "111"), 0.25)
    assert_distribution(counts(circuit, "qasm3", "result", 1000), expected)


def test_a_format_without_a_gate_of_the_basis_says_so():
    with pytest.raises(nm.CompileError, match=r"NM-EXPORT-006.*`u`"):
        nm.transpile(wide(2), "u,cx").export("cirq")
