import pytest

import nm_core as nm
from nm_passes.linting import lint
from nm_passes.linting.circuit_rules import _is_surely_cubic
from nm_passes.logic import Function
from nm_passes.names import resolve_names
from tests.support.cli import nm_cli
from tests.support.programs import in_main


def lints(source):
    program = nm.Compiler().attempt(source, experimental=True)
    return [(int(found.code[-3:]), found.span.text) for found in lint(program)]


def names_of(source):
    unit = nm.Compiler().attempt(source, experimental=True).facts["syntax"].entry
    return resolve_names(unit.files[0], unit)


def declared_at(names, use):
    """Where the name that starts a unique piece of the source is declared."""
    return names.at(names.file.source.text.index(use))[1].span


def test_a_name_refers_to_the_nearest_binding_before_it():
    source = """fn main() {
      let a = 1;
      let a = a + 1;
      if true {
        let a = a * 2;
        assert a == 4;
      }
      assert a == 2;
      for i in 0..<K { assert i < 3; }
    }
    const K: Int = 3;"""
    names = names_of(source)
    uses = ("a + 1", "a * 2", "a == 4", "a == 2", "i < 3", "K {")
    assert [declared_at(names, use).line for use in uses] == [2, 3, 5, 3, 9, 11]
    assert names.visible(source.index("assert a == 2")).keys() == {"main", "K", "a"}
    assert names.visible(source.index("assert a == 4"))["a"].span.line == 5


def test_names_resolve_through_imports_and_labels_and_respect_visibility(tmp_path):
    (tmp_path / "lib.nm").write_text(
        "pub algorithm go(q: QReg<1>,\n oracle mark: PhaseOracle<1>) { mark(q); }\nfn hidden() {}"
    )
    (file := tmp_path / "main.nm").write_text(
        "use workspace.lib;\nphase_oracle z(q: QReg<1>) { Z(q); }\n"
        "fn main() { let r = qreg[1]; go(r, mark: z); hidden();\n"
        "  package.algorithms.grover_primitives@0.3::mcz<1>(r); }"
    )
    names = names_of(file)
    assert str(declared_at(names, "mark:")) == f"{tmp_path / 'lib.nm'}:2:9"
    assert "grover_primitives@0.3" in declared_at(names, "mcz").source.name
    assert [name.text for name in names.unresolved] == ["hidden"]
    from_its_own_file = names_of(tmp_path / "lib.nm").globals["go"]
    assert [name.text for name in names.references(from_its_own_file)] == ["go"]


def test_a_half_typed_statement_still_uses_its_names():
    source = "fn main() {\n  let q = qreg[1];\n  CNOT(q[0], ;\n}"
    assert declared_at(names_of(source), "q[0]").line == 2
    assert lints(source) == []


SCRATCH = "xor_oracle f(x: QReg<4>, y: QReg<1>, w: CleanAncilla<{}>) implements {} {{ {} }}"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("const A: Int = 1; pub const B: Int = 2; const _C: Int = 3;", [(1, "A")]),
        ("pub circuit f<const N: Int>(q: QReg<1>, a: Angle) { H(q); }", [(1, "N"), (1, "a")]),
        ("use package.algorithms.textbook@0.1;", [(1, "use package.algorithms.textbook@0.1;")]),
        (
            in_main("let q = qreg[2]; mcz<2>(q);", "use package.algorithms.grover_primitives@0.2;"),
            [],
        ),
        (in_main("let q = qreg[1]; let _r = qreg[1];"), [(2, "q")]),
        (in_main("let q = qreg[2]; H(q[0]); barrier(q);"), [(2, "q")]),
        (in_main("let q = qreg[2]; for round in 0..<2 { ctrl(q[0]) @ H(q[1]); }"), []),
        (in_main("let q = qreg[1]; CZ(q);", "circuit CZ(q: QReg<1>) { Z(q); }"), []),
        ("phase_oracle f(x: QReg<1>) {}", [(5, "f")]),
        (SCRATCH.format(1, "x[0]", "CNOT(x[0], y); CZ(x[0], w);"), [(4, "w")]),
        (SCRATCH.format(1, "x[0]", "within { CNOT(x[0], w); } apply { CNOT(w, y); }"), [(4, "w")]),
        (
            # Multiplied out, this would take four Toffolis in place of one.
            SCRATCH.format(
                2,
                "(x[0] ^ x[1]) & (x[2] ^ x[3])",
                "within { CNOT(x[0], w[0]); CNOT(x[1], w[0]); CNOT(x[2], w[1]); CNOT(x[3], w[1]); }"
                " apply { CCNOT(w[0], w[1], y); }",
            ),
            [],
        ),
    ],
)
def test_what_is_flagged(source, expected):
    assert nm.check(source, experimental=True).ok
    assert lints(source) == expected


def test_the_fixes_keep_the_circuit_and_quiet_the_lints():
    source = """use package.algorithms.textbook@0.1;
    algorithm a(q: QReg<3>) { for i in 0 /* .. */ .. 3 - 1 { H(q[i]); } }
    fn main() { let q = qreg[3]; a(q); for i in 0..2 { X(q[i]); } let m = measure(q[0]); }"""
    program = nm.compile(source, experimental=True)
    for found in reversed(lint(program)):
        fix = found.data["fix"]
        source = source[: fix["start"]] + fix["text"] + source[fix["end"] :]
    fixed = nm.compile(source, experimental=True)
    assert (len(lint(program)), lint(fixed)) == (4, ())
    assert fixed.main.routine.digest == program.main.routine.digest


def test_warnings_fail_only_when_strict_and_an_error_is_said_once(tmp_path):
    (tmp_path / "a.nm").write_text("const A: Int = 1;")
    assert (nm_cli("lint", tmp_path).status, nm_cli("lint", tmp_path, "--strict").status) == (0, 1)
    (tmp_path / "a.nm").write_text("pub fn f() { X(q); }")
    (tmp_path / "b.nm").write_text("use workspace.a; fn main() { f(); }")
    report = nm_cli("lint", tmp_path, "--json")
    assert (report.status, len(report.codes)) == (1, 1)


@pytest.mark.parametrize(
    ("formula", "is_cubic"),
    [
        (lambda a, b, c, d: 1 ^ a ^ d, False),
        (lambda a, b, c, d: a & b ^ c & d ^ a & d ^ b, False),
        (lambda a, b, c, d: a & b & d ^ c, True),
        (lambda a, b, c, d: a & b & c & d, True),
    ],
)
def test_only_a_function_past_degree_two_is_ruled_out_unexpanded(formula, is_cubic):
    table = sum(formula(*(x >> i & 1 for i in range(4))) << x for x in range(16))
    assert _is_surely_cubic(Function.from_tables(4, [table])) == is_cubic
