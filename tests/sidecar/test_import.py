import json
import random
from pathlib import Path

import numpy as np
import pytest

import nm_core as nm
from nm_core.ir import Entry, Module, Routine
from nm_core.semantics.dense import unitary
from nm_passes.sidecar import import_qasm, reprint, write_sidecar
from tests.sidecar.programs import SEARCH, STRUCTURED, compiled, exported, operations
from tests.support.circuits import random_body
from tests.support.cli import nm_cli
from tests.support.frameworks import assert_distribution

MISSING = "comptime-expanded-structure-source-preservation"


def in_main(statements, declarations=""):
    return f"{declarations}\nfn main() {{\nlet q = qreg[4];\n{statements}\n}}"


def restored(source, flat=False, **settings):
    return import_qasm(*exported(source, **settings), flat=flat).text


def test_canonical_source_comes_back_as_it_was():
    assert restored(STRUCTURED) == f"// Compile with --experimental\n{STRUCTURED}"


def test_the_sidecar_of_the_restored_source_has_the_same_statements_and_structure():
    first = json.loads(exported(f"\n{STRUCTURED}")[1])
    second = json.loads(exported(restored(STRUCTURED))[1])
    for field in ("program", "comptime", "comptimeStructures"):
        assert first[field] == second[field]


@pytest.mark.parametrize(
    ("statements", "declarations", "expected"),
    [
        ("for k in 1..=N { CZ(q[k - 1], q[k]); }", "const N: Int = 3;", "for k in 1..<N + 1 {"),
        ("for k in 0..=N - 1 { H(q[k]); }", "const N: Int = 3;", "for k in 0..<N {"),
        ("for k in 0..=N >> 1 { H(q[k]); }", "const N: Int = 3;", "0..<(N >> 1) + 1 {"),
        ("for k in 2..<5 { T(q[1]); }", "", "for k in 2..<5 {"),
        ("for k in 3..<4 { Rz(q[k], k / 2); }", "", "Rz(q[3], k / 2);"),
        ("repeat 2 { }", "", "repeat 2 {"),
        ("const K: Int = 2; repeat K /* twice */ * 1 { X(q); }", "", "repeat K * 1 {"),
        (
            "for i in 0..<3 { f(q[i..i + 1], i + 0.5); }",
            "circuit f(p: QReg<2>, a: Angle) { CP(p[1], p[0], -a); }",
            "CP(q[i + 1], q[i], -(i + 0.5));",
        ),
        (
            "f(q);",
            "const N: Int = 4; circuit f(p: QReg<N>) { for i in 0..<N { S(p[i]); } }",
            "for i in 0..<N {",
        ),
        (
            "f(q);",
            "circuit f(p: QReg<4>) { repeat 2 { for i in 0..<2 { S(p[2 * i]); } } }",
            "S(q[2]);",
        ),
        (
            "let a = t / 2; inverse f(q[0], a);",
            "param t: Angle = 1; circuit f(p: QReg<1>, a: Angle) { U(p, a, 2, t); }",
            "U(q[0], -(t / 2), -t, -2);",
        ),
        (
            "let çarpan = qreg[1]; ctrl(q[0], q[2..3]) @ inv @ iSWAP(çarpan, q[1]);",
            "",
            "ctrl(q[0], q[2..=3]) @ inv @ iSWAP(çarpan[0], q[1]);",
        ),
    ],
)
def test_what_is_restored(statements, declarations, expected):
    source = in_main(statements, declarations)
    text = restored(source)
    assert expected in text
    assert operations(compiled(text)) == operations(compiled(source))


def test_restored_parameters_move_the_same_angles():
    params = {"theta": 1.1, "w": [-0.4, 2.0]}
    again = compiled(restored(STRUCTURED), params=params)
    assert operations(again) == operations(compiled(STRUCTURED, params=params))
    assert "= [-0.4, 2];" in restored(STRUCTURED, params=params)


def test_a_parameter_that_no_tree_can_follow_comes_back_as_a_constant():
    source = in_main("Rx(q[0], t); Rx(q[1], sin(t));", "param t: Angle = 0.5;")
    assert "const t: Angle = 0.5;" in restored(source)
    assert operations(compiled(restored(source))) == operations(compiled(source))


def test_without_features_the_source_needs_none():
    source = in_main("for i in 0..=N { H(q[i]); }", "const N: Int = 3;")
    text = restored(source, experimental=False)
    assert "for i in 0..=N {" in text
    assert operations(nm.compile(text)) == operations(nm.compile(source))


def test_a_constant_of_another_file_is_restored_by_value(tmp_path):
    (tmp_path / "sizes.nm").write_text("const A: Int = 2; pub const N: Int = A + 1;")
    (tmp_path / "main.nm").write_text(
        in_main("for i in 0..<N { H(q[i]); }", "use workspace.sizes;")
    )
    text = restored(tmp_path / "main.nm")
    assert "const N: Int = 3;" in text
    assert "for i in 0..<N {" in text


def test_the_frozen_caps_are_recorded_and_the_requests_restored():
    source = in_main("repeat 41 { X(q[0]); } sample 5000 { return measure_all(q); }")
    qasm, sidecar = exported(source, profile="frozen")
    caps = json.loads(sidecar)["comptime"]["diagnostics"]
    assert {(cap["requested"], cap["effective"]) for cap in caps} == {(41, 32), (5000, 4096)}
    imported = import_qasm(qasm, sidecar)
    assert imported.options.profile.name == "frozen"
    assert "repeat 41 {" in imported.text
    assert nm.run(compiled(imported.text, profile="frozen")).counts == {"0000": 4096}


@pytest.mark.parametrize(
    "loop",
    [
        "repeat 2 { repeat 3 { T(q[0]); } }",
        "for i in 0..<3 { for j in i + 1..<4 { CZ(q[i], q[j]); } }",
        "for i in 0..<2 { H(q[2 * i]); }",
        "for i in 0..<3 { Rz(q[i], PI / 2 ** i); }",
        "for i in 0..<2 { Rz(q[i], w[i]); }",
        "for i in 0..<2 { H(q[i]); let m = measure(q[i]); }",
        "for i in 2..<2 { H(q[i]); }",
        "repeat 3 { ctrl(q[0..2]) @ Z(q[3]); }",
        "H(q[0]); if measure(q[0]) == 1 { repeat 3 { X(q[1]); } }",
    ],
)
def test_what_the_carrier_cannot_describe_exports_but_is_not_reprinted(loop):
    body = f"repeat 2 {{ SX(q[1]); }}\n{loop}\nreturn measure_all(q);"
    source = in_main(body, "param w: Angle[2] = [1, 2];")
    for structured in (lambda: restored(source), lambda: reprint(compiled(source))):
        with pytest.raises(nm.CompileError, match=f"line 5 .*{MISSING}"):
            structured()
    flat = compiled(restored(source, flat=True))
    assert nm.run(flat, seed=3).counts == nm.run(compiled(source), seed=3).counts


COINS = "H(q[0..2]); let a = measure(q[0]); let b = measure_all(q[1..2]);"
ASK = "fn ask(c: Bool, p: QReg<1>) -> Bit { if c { H(p); return measure(p); } return 1; }"
SUM = "return c + 2 * measure(q[0]);"
TRIES = """fn tries(p: QReg<1>) -> Int {
  for i in 0..<30 { H(p); if measure(p) == 1 { return i % 3; } }
  return -1;
}"""


@pytest.mark.parametrize(
    "source",
    [
        SEARCH,
        in_main(f"{COINS} return bits_to_int(b) * 3 - a;"),
        in_main(f"{COINS} return (a ^ b[0]) == 1 || popcount(b) > 1;"),
        in_main(f'{COINS} if b == "10" {{ return err("no \\"luck\\"\\n"); }} return ok(b);'),
        in_main(f"{COINS} if a == 1 {{ X(q[3]); let c = measure(q[3]); }} else {{ reset(q[1]); }}"),
        in_main(f"{COINS} barrier(q); assert a < 2; return [b[1], 0, a];"),
        in_main(f"{COINS} let c = ask(a == 1, q[3]); if c == 0 {{ X(q[0]); }} {SUM}", ASK),
        in_main(
            f"{COINS} if a == 0 {{ if b[0] == 1 {{ return measure_all(q[2..3]); }} }} return b;"
        ),
        in_main(
            "H(q[0..1]); let r = collect<30> { return measure_all(q); };"
            "assert len(r) == 30; return gf2_nullspace(r);"
        ),
        in_main("return tries(q[0]);", TRIES),
    ],
    ids=range(10),
)
def test_the_returned_value_runs_to_the_same_counts(source):
    expected = nm.run(compiled(source), shots=10**6, seed=1).counts
    found = nm.run(compiled(restored(source)), shots=4000, seed=2).counts
    assert_distribution(found, {key: n / sum(expected.values()) for key, n in expected.items()})


@pytest.mark.parametrize("seed", range(6))
def test_random_programs_come_back_exactly_with_or_without_a_sidecar(seed):
    body = random_body(random.Random(seed), range(5), 10)
    program = nm.compile(
        Module(main=Entry("main", Routine("main", 5, body))), experimental=seed > 2
    )
    qasm = nm.export(program, "qasm3")
    for sidecar in (None, write_sidecar(program, qasm)):
        again = nm.compile(import_qasm(qasm, sidecar).text, experimental=seed > 2 and bool(sidecar))
        np.testing.assert_allclose(
            unitary(again.main.routine.body, 5), unitary(body, 5), atol=1e-10
        )


QASM = """OPENQASM 3.0;
include "stdgates.inc";
gate pair(a) p, r { ry(a) p; cx p, r; }
qubit[2] fn;
qubit[2] H;
bit[2] let_;
bit[3] c;
pair(1.3) fn[0], H[1];
h fn[1];
let_ = measure fn;
if (let_ == 3) { h H[0]; c[2] = measure H[0]; }
if (let_[0]) { x fn[1]; let_[1] = measure fn[1]; } else { reset H[1]; }
if (c[2] || let_[1]) ctrl(3) @ x fn[0], fn[1], H[0], H[1];
c[0] = measure H[1];
"""


def test_foreign_qasm_runs_to_the_same_counts_with_no_flag(tmp_path):
    (tmp_path / "in.qasm").write_bytes(b"\xef\xbb\xbf" + QASM.replace("\n", "\r\n").encode())
    assert nm_cli("import", tmp_path / "in.qasm", "-o", tmp_path / "out.nm").status == 0
    expected = nm.run(nm.compile(QASM), shots=10**6, seed=1).counts
    found = nm_cli("run", tmp_path / "out.nm", "--shots", 4000, "--seed", 2, "--json").json[
        "counts"
    ]
    assert len(expected) > 4
    assert_distribution(found, {key: count / 10**6 for key, count in expected.items()})


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("main.nm").write_text(STRUCTURED)
    done = nm_cli("export", "main.nm", "--experimental", "-o", "a.qasm", "--sidecar", "a.json")
    assert done.status == 0


IMPORT = ("import", "a.qasm", "--sidecar", "a.json", "-o", "out.nm", "--json")


@pytest.mark.usefixtures("files")
def test_line_ends_and_a_byte_order_mark_are_no_change():
    for path in map(Path, ("a.qasm", "a.json")):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert nm_cli(*IMPORT).status == 0
    assert Path("out.nm").read_text().endswith(STRUCTURED)


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("a.qasm", "h q[2]", "x q[2]"),
        ("a.qasm", "Exported", "Edited"),
        ("a.json", '"count":512', '"count":513'),
        ("a.json", '"module": "ladder"', '"module": "other"'),
        ("a.json", "sidecar@0.2", "sidecar@0.3"),
        ("a.json", "sidecar@0.2", "sidecar@0.1"),
        ("a.json", '"profile": "full"', '"profile": "full", "profile": "full"'),
        ("a.json", '"profile": "full"', '"profile": "full", "extra": 1'),
        ("a.json", '"value":0.3', '"value":NaN'),
        ("a.json", '"value":0.3', '"value":1e999'),
        ("a.json", "\n}", ""),
    ],
)
def test_a_changed_file_is_refused_and_nothing_is_written(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))
    done = nm_cli(*IMPORT)
    assert (done.status, done.codes) == (1, ["NM-ORACLE-012"])
    assert not Path("out.nm").exists()


@pytest.mark.usefixtures("files")
def test_import_overwrites_no_input_and_takes_no_nm_source():
    assert nm_cli("import", "a.qasm", "-o", "./a.qasm", "--json").codes == ["NM-FILE-004"]
    assert nm_cli("import", "main.nm", "--experimental", "--json").codes == ["NM-SIDECAR-004"]
    assert nm_cli("import", "a.qasm", "--sidecar", "none.json", "--json").codes == ["NM-FILE-001"]
    assert nm_cli("import", "a.qasm").stdout == nm_cli("import", "a.qasm", "--json").json["text"]


def test_a_loop_that_cannot_be_reprinted_is_pointed_at():
    program = compiled("fn main() {\n  let q = qreg[1];\n  repeat 2 { repeat 3 { T(q); } }\n}")
    with pytest.raises(nm.CompileError, match="NM-SIDECAR-001") as raised:
        reprint(program)
    assert raised.value.diagnostics[0].span.text.startswith("repeat 2")
