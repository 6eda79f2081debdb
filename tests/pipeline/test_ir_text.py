from random import Random

import pytest
from msgspec.structs import replace

import nm_core as nm
from nm_core import ir
from tests.support.circuits import random_body

SOURCE = """
module demo;
use package.algorithms.textbook@0.1;
param turn: Angle = 0.25;
xor_oracle f(x: QReg<3>, out: QReg<1>) implements (x[0] + x[2]) % 2 {
  CNOT(x[0], out); CNOT(x[2], out);
}
fn main() -> Result<BitVec<3>, Error> {
  let x = qreg[3];
  let out = qreg[1];
  for i in 0..<2 { Rz(x[i], turn * i); }
  barrier(x);
  let s = bernstein_vazirani<3>(x, out, oracle: f);
  if s == "101" { ctrl(x[0]) @ inv @ pow(3) @ S(out); } else { reset(out); }
  if s[1] == 1 { return err("no \\"such\\" key"); }
  return ok(s);
}
test "a name with spaces" { let q = qreg[1]; assert measure(q) == 0; }
"""
COLLECTING = """
fn main() { let q = qreg[2]; let rows = collect<9> { H(q); return measure_all(q); };
  assert gf2_rank(rows) <= 2; return gf2_rank(rows); }
"""
QASM = """OPENQASM 2.0; include "qelib1.inc"; qreg q[2]; creg a[1]; creg b[2];
u3(1e-30,-0.0,7) q[0]; measure q[0] -> a[0]; if (a==1) x q[1]; measure q -> b;"""


def content(module):
    entries = [replace(e, routine=e.routine.digest, checks=len(e.checks)) for e in module.entries]
    routines = [
        (r.name, r.digest, r.registers, r.origin and r.origin.label) for r in module.routines
    ]
    duties = [(duty.promise, duty.oracle, duty.algorithm) for duty in module.obligations]
    return module.name, entries, routines, duties, module.parameters, module.selections


@pytest.mark.parametrize("source", [SOURCE, COLLECTING, QASM])
def test_a_program_reads_back_whole_and_runs_alike(source):
    program = nm.compile(source, experimental=True)
    text = nm.format_ir(program.module)
    again = nm.compile(nm.parse_ir(text))
    assert content(again.module) == content(program.module)
    assert nm.format_ir(again.module) == text
    assert nm.run(again, seed=3).counts == nm.run(program, seed=3).counts


@pytest.mark.parametrize("seed", range(25))
def test_every_gate_and_modifier_reads_back_to_the_last_bit(seed):
    module = ir.Module(roots=(ir.Routine("r", 5, random_body(Random(seed), range(5), 20)),))
    assert content(nm.parse_ir(nm.format_ir(module))) == content(module)


@pytest.mark.parametrize("name", ["", 'a "b" {', "x\ny", "π", "roots", "a//b", "\u2028", "\ud800"])
def test_any_name_reads_back(name):
    routine = ir.Routine(name, 1, (), (ir.Register(name, 0, 1),))
    module = ir.Module(name, ir.Entry(name, routine, ir.Const(name)))
    assert content(nm.parse_ir(nm.format_ir(module).encode().decode())) == content(module)


def test_the_form_is_what_the_docs_say():
    typed = "\ufeff// a note\r\nroutine r wires(4){\r\n\tCNOT 0, 1 // too\r\n X 3 ctrl(0 1 2)\r\n}"
    (routine,) = nm.parse_ir(typed).roots
    assert [replace(op, span=None) for op in routine.body] == [
        ir.Gate("X", (1,), (0,)),
        ir.Gate("X", (3,), (0, 1, 2)),
    ]
    assert routine.body[1].span.line == 4


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("Hadamard 0", "no operation `Hadamard`"),
        ("H 2", "no wire 2"),
        ("H q", "none of the forms"),
        ("CNOT 0", "`targets` of `X` is 0"),
        ("Rz(1/3) 0", "none of the forms"),
        ("Rz(inf) 0", "not a finite number"),
        ("Rz(0.1 0", "`(` is never closed"),
        ("call later 0", "no routine `later`"),
        ("assert -(b0)", "`-` cannot take 1 operands"),
        ("assert select(b0 1)", "`select` cannot take 2 operands"),
        ("call", "none of the forms"),
        ("measure 0 bits(0) bits(0)", "none of the forms"),
        ("adjoint { H 0 }", "`H` is out of place"),
        ('assert "open', '`"` is out of place'),
        ("else {\n}", "none of the forms"),
        ("assert " + "!(" * 999, "more than 200 deep"),
    ],
)
def test_a_mistake_is_located(line, words):
    with pytest.raises(nm.CompileError) as caught:
        nm.parse_ir(f"routine r wires(2) bits(1) {{\n  H 0\n  {line}\n}}")
    (found,) = caught.value.diagnostics
    assert (found.code, found.span.line) == ("NM-PLUGIN-014", 3)
    assert words in found.message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("routine r wires(2) {\nregister q 1 2\n}", "no wire 2"),
        ("routine r wires(2) {\nregister q 1 -1\n}", "-1 is not a count"),
        ("routine r wires(1) {\n}\nentry main r shots(0)", "0 is not a count"),
        ("routine r wires(1) bits(1) {\n}\nentry main r register(c 0 2)", "no bit 1"),
    ],
)
def test_registers_and_shots_are_checked(text, words):
    with pytest.raises(nm.CompileError, match=words):
        nm.parse_ir(text)


@pytest.mark.parametrize(
    "text",
    [
        f"routine r wires({10**12}) {{\nH 0\n}}",
        f"routine r wires(1) bits({10**12}) {{\nH 0\n}}",
        f"routine r wires(1) {{\nrepeat {10**15} {{\nH 0\n}}\n}}",
        "routine r0 wires(1) {\nH 0\n}\n"
        + "".join(
            f"routine r{n + 1} wires(1) {{\ncall r{n} 0\ncall r{n} 0\n}}\n" for n in range(99)
        ),
    ],
    ids=["wires", "bits", "repeat", "doubling"],
)
def test_ir_is_held_to_the_limits_as_a_file_and_as_a_module(text):
    for source in nm.Source(text, "large.nmir"), nm.parse_ir(text):
        assert [found.code for found in nm.check(source).diagnostics] == ["NM-LIMIT-006"]


def test_a_malformed_module_is_refused_from_a_caller_and_from_a_parser():
    module = ir.Module(main=ir.Entry("main", ir.Routine("main", 1, (ir.Gate("H", (1,)),))))

    class Plugin:
        @nm.hookimpl
        def nm_parse(self):
            return [nm.Parser(name="mine", run=lambda *_: module, extensions=(".mine",))]

    for source in module, nm.Source("", "main.mine"):
        with pytest.raises(nm.CompileError, match="no wire 1"):
            nm.Compiler([Plugin()]).compile(source)


def test_no_damage_to_a_text_gives_anything_but_a_diagnostic():
    text = nm.format_ir(nm.compile(SOURCE, experimental=True).module)
    random, refused = Random(1), 0
    for _ in range(600):
        start = random.randrange(len(text))
        stray = random.choice(["", "(", ")", "{", "}", "\n", '"', " 9 ", "-", " x("])
        try:
            nm.parse_ir(text[:start] + stray + text[start + random.randrange(9) :])
        except nm.CompileError:
            refused += 1
    assert 300 < refused < 600


def test_a_rewrite_shares_all_that_it_leaves_alone():
    module = nm.compile(SOURCE, experimental=True).module
    assert ir.map_operations(module, lambda op: None) is module
    assert ir.map_operations(module, lambda op: [op]) is module
    assert ir.map_blocks(module, list) is module
    assert ir.map_routines(module, lambda routine: list(routine.body)) is module

    changed = ir.map_operations(module, lambda op: [] if isinstance(op, ir.Reset) else None)
    assert [r.name for r in changed.routines if r not in module.routines] == ["main"]
    old, new = module.main.routine.body, changed.main.routine.body
    (before, after), *others = [(a, b) for a, b in zip(old, new, strict=True) if a is not b]
    assert not others
    assert after.body is before.body
    assert after.otherwise == ()


def test_a_change_to_a_callee_reaches_its_callers():
    module = nm.compile(SOURCE, experimental=True).module
    changed = ir.map_routines(module, lambda r: r.body[:1] if r.contract else r.body)
    assert changed.main.routine.budget.gates == module.main.routine.budget.gates - 1
    assert len(changed.routines) == len(module.routines)
