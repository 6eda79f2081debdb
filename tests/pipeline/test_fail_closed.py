"""Every way in which a pass might get a damaged oracle run or exported as proved."""

from functools import partial

import pytest
from msgspec.structs import replace

import nm_core as nm
from nm_core import ir
from nm_core.verdicts import Proof
from nm_passes.lower import lower
from tests.support import pipelines
from tests.support.pipelines import appending, first_error, in_routine, in_text, rewrite

# `f` has no `implements`, so any other XOR oracle would pass the verifier in its place.
SOURCE = """
circuit both(a: QReg<1>, b: QReg<1>, w: QReg<1>) { CCNOT(a, b, w); }
xor_oracle f(x: QReg<3>, out: QReg<1>, w: CleanAncilla<1>) {
  within { both(x[0], x[1], w); } apply { CNOT(w, out); }
  CNOT(x[2], out);
}
algorithm decide(x: QReg<3>, out: QReg<1>, oracle g: XorOracle<3, 1>)
  requires constant_or_balanced(g) {
  X(out); H(out); H(x); g(x, out); H(x);
}
fn main() {
  let x = qreg[3];
  let out = qreg[1];
  let w: CleanAncilla<1> = qreg[1];
  decide(x, out, oracle: f, clean: w);
  return measure_all(x);
}
"""
DIRTY = SOURCE.replace("  CNOT(x[2], out);", "  CNOT(x[2], out); CNOT(x[0], w);")
UNBALANCED = SOURCE.replace("  CNOT(x[2], out);", "")

CNOT = ir.Gate("X", (3,), (0,))
Z = ir.Gate("Z", (0,))


@pytest.fixture(params=[False, True], ids=["plain", "verify-each"])
def settings(request):
    return {"experimental": True, "verify_each": request.param}


@pytest.fixture
def refusal(settings):
    return partial(pipelines.refusal, **settings)


def inlined(module):
    def open_call(op):
        if isinstance(op, ir.Call) and op.routine.contract:
            return nm.flatten([op])
        return None

    return replace(ir.map_operations(module, open_call), roots=tuple(module.oracles))


def on_calls(change):
    def changed(op):
        return change(op) if isinstance(op, ir.Call) and op.routine.contract else None

    return lambda module: ir.map_operations(module, changed)


def on_oracle(**fields):
    change = on_calls(lambda op: [replace(op, routine=replace(op.routine, **fields))])
    return lambda module: replace(change(module), roots=())


def test_the_program_is_sound_as_written(settings):
    assert nm.compile(SOURCE, **settings).proofs.keys() == {"f"}


DAMAGE = {
    "another valid function": (appending("f", CNOT), "broke the oracle `f`"),
    "a relative phase": (appending("f", Z), "broke the oracle `f`"),
    "a global phase": (appending("f", ir.Gate("GPhase", (), (), (1.0,))), "broke the oracle `f`"),
    "dirty scratch": (appending("f", ir.Gate("X", (4,), (0,))), "broke the oracle `f`"),
    "an emptied callee": (in_routine("both", lambda _: ()), "`meddle`"),
    "no contract": (on_oracle(contract=None), "`contract` of the oracle `f`"),
    "another name": (on_oracle(name="g"), "removed or renamed the oracle `f`"),
    "other roles": (in_text("inputs(0 1 2)", "inputs(2 1 0)"), "`contract` of the oracle `f`"),
    "another origin": (in_text("origin f ", "origin g "), "`origin` of the oracle `f`"),
    "a dropped call": (on_calls(lambda _: ()), "no longer called as written"),
    "a doubled call": (on_calls(lambda op: (op, op)), "no longer called as written"),
    "other operands": (
        on_calls(lambda op: [replace(op, wires=op.wires[2::-1] + op.wires[3:])]),
        "no longer called as written",
    ),
    "scratch set before the call": (
        on_calls(lambda op: (ir.Gate("X", op.wires[4:]), op)),
        "no longer called as written",
    ),
    "a call that never runs": (
        on_calls(lambda op: [ir.If(ir.Const(False), (op,))]),
        "no longer called as written",
    ),
    "a plain copy called instead": (
        on_calls(lambda op: [replace(op, routine=ir.Routine("copy", 5, (*op.routine.body, Z)))]),
        "no longer called as written",
    ),
    "inlined and damaged": (
        lambda module: replace(inlined(appending("f", Z)(module)), roots=tuple(module.oracles)),
        "no longer called as written",
    ),
    "no obligations": (lambda m: replace(m, obligations=()), "promise `constant_or_balanced`"),
}


@pytest.mark.parametrize("name", DAMAGE)
@pytest.mark.parametrize(
    "placement",
    [
        {},
        {"after": ("precondition",)},
        {"after": ("precondition",), "keeps": ("proofs", "promises")},
    ],
    ids=["before-verify", "after-verify", "lying-about-keeps"],
)
def test_damage_is_refused_and_the_pass_is_named(refusal, name, placement):
    change, words = DAMAGE[name]
    found = refusal(SOURCE, add_passes=[rewrite(change, **placement)])
    assert found.code in ("NM-PLUGIN-009", "NM-PLUGIN-010")
    assert found.data["pass"] == "meddle"
    assert words in found.message


def test_the_counterexample_is_an_input_on_which_the_functions_differ(refusal):
    found = refusal(SOURCE, add_passes=[rewrite(appending("f", CNOT))])
    assert found.data["counterexample"]["input"][0] == "1"


def test_an_oracle_may_be_rewritten_and_is_then_proved_again(settings):
    plain = nm.compile(SOURCE, **settings)
    # This holds only where the scratch starts at zero, which is all that an oracle promises.
    harmless = rewrite(appending("f", ir.Gate("Z", (4,))), after=("verify",), keeps=("proofs",))
    program = nm.compile(SOURCE, add_passes=[harmless], **settings)
    (oracle,) = program.module.oracles
    assert program.proofs["f"].digest == oracle.digest != plain.proofs["f"].digest
    assert nm.run(program, seed=1).counts == nm.run(plain, seed=1).counts


def test_an_oracle_may_be_inlined_but_not_damaged_afterwards(settings, refusal):
    assert nm.compile(SOURCE, add_passes=[rewrite(inlined, "a")], **settings).ok

    def without_toffolis(module):
        def change(routine):
            is_copy = routine.name.startswith("decide")
            return [op for op in routine.body if not is_copy or len(op.controls) != 2]

        return ir.map_routines(module, change)

    found = refusal(SOURCE, add_passes=[rewrite(inlined, "a"), rewrite(without_toffolis, "b")])
    assert (found.code, found.data["pass"]) == ("NM-PLUGIN-009", "b")


def test_a_broken_oracle_can_be_neither_hidden_nor_mended_unseen(refusal):
    assert refusal(DIRTY, add_passes=[rewrite(on_oracle(contract=None))]).code == "NM-PLUGIN-009"
    mend = rewrite(in_routine("f", lambda body: body[:-1]))
    assert refusal(DIRTY, add_passes=[mend]).code == "NM-ORACLE-007"


@pytest.mark.parametrize("name", ["verify", "precondition"])
def test_without_the_verifier_nothing_is_run_or_exported(settings, name):
    program = nm.Compiler().attempt(SOURCE, drop_passes=[name], **settings)
    assert not program.ok
    for use in nm.run, partial(nm.export, format="qasm3"), partial(nm.transpile, basis="rz,sx,cx"):
        with pytest.raises(nm.CompileError, match="NM-PLUGIN-008"):
            use(program)


def made_up(module, **_):
    return {
        oracle.name: Proof(digest=oracle.digest, tier="symbolic", artifact={}, artifact_hash="x")
        for oracle in module.oracles
    }


FORGER = nm.Pass(name="forger", run=made_up, requires=("module",), provides="proofs")
OUR_VERIFIER = nm.Compiler().registry.find(nm.Pass, "verify")


@pytest.mark.parametrize(
    "edits",
    [
        {"replace_passes": {"verify": FORGER}},
        {"drop_passes": ["verify"], "add_passes": [FORGER]},
        {"replace_passes": {"verify": replace(OUR_VERIFIER, run=made_up)}},
    ],
)
def test_made_up_proofs_count_for_nothing(settings, refusal, edits):
    assert refusal(DIRTY, **edits).code == "NM-ORACLE-007"
    honest = nm.compile(SOURCE, **settings).proofs["f"]
    assert nm.compile(SOURCE, **edits, **settings).proofs["f"].artifact_hash == honest.artifact_hash


def test_a_replaced_precondition_waives_no_promise(refusal):
    lenient = nm.Pass(name="lenient", run=list, provides="promises")
    assert refusal(UNBALANCED, replace_passes={"precondition": lenient}).code == "NM-ORACLE-019"


def test_proofs_can_be_neither_rewritten_nor_changed_in_place(refusal, monkeypatch):
    assert refusal(SOURCE, add_passes=[rewrite(dict, fact="proofs")]).code == "NM-PLUGIN-008"
    monkeypatch.delenv("NM_TRACEBACK")
    scribble = nm.compiler_pass(name="scribble")(lambda proofs: proofs.update(f=None))
    assert refusal(SOURCE, add_passes=[scribble]).code == "NM-PLUGIN-004"


def test_a_proof_of_another_body_is_not_accepted(settings):
    (oracle,) = nm.run_until(DIRTY, "module", **settings)["module"].oracles
    cache = {oracle.digest: nm.compile(SOURCE, **settings).proofs["f"]}
    program = nm.Compiler(proof_cache=cache).attempt(DIRTY, **settings)
    assert first_error(program).code == "NM-ORACLE-007"


def test_the_core_compares_digests_itself(settings, refusal, monkeypatch):
    stale = dict(nm.compile(SOURCE, **settings).proofs)
    monkeypatch.setattr("nm_passes.verify.verify_module", lambda **_: stale)
    assert refusal(DIRTY).code == "NM-PLUGIN-008"


def test_stopping_early_without_an_error_gives_no_program(refusal):
    def stop(module):
        raise nm.CompileError(nm.Diagnostic("MY-1", "warning", "enough", "None."))

    assert refusal(DIRTY, add_passes=[rewrite(stop)]).code == "NM-PLUGIN-004"


def test_a_replaced_front_end_says_what_the_program_is_but_is_still_verified(refusal):
    built_in = nm.Compiler().registry.find(nm.Pass, "monomorphize")

    @nm.compiler_pass(provides="module")
    def wrapped(syntax, context):
        return appending("f", Z)(built_in(syntax, context))

    assert refusal(SOURCE, replace_passes={"monomorphize": wrapped}).code == "NM-ORACLE-014"


def export_error(settings, export=lambda program: nm.export(program, "qasm3"), **edits):
    program = nm.compile(SOURCE, **settings, **edits)
    with pytest.raises(nm.CompileError) as caught:
        export(program)
    return first_error(caught.value)


def test_the_module_is_sealed_before_lowering(settings):
    late = rewrite(appending("f", Z), stage="lower")
    assert export_error(settings, add_passes=[late]).code == "NM-PLUGIN-007"


@pytest.mark.parametrize(
    "name", [name for name in DAMAGE if name not in ("no obligations", "a global phase")]
)
def test_damage_to_the_lowered_circuit_is_refused(settings, name):
    found = export_error(settings, add_passes=[rewrite(DAMAGE[name][0], fact="circuit")])
    assert found.code in ("NM-PLUGIN-009", "NM-PLUGIN-010")
    assert found.data["pass"] == "meddle"


def test_damage_to_a_transpiled_circuit_is_refused_though_its_oracles_are_inlined(settings):
    shorten = rewrite(in_routine("main", lambda body: body[:9] + body[10:]), fact="circuit")
    found = export_error(settings, partial(nm.transpile, basis="clifford+t"), add_passes=[shorten])
    assert (found.code, found.data["pass"]) == ("NM-PLUGIN-009", "meddle")


def test_a_replaced_lowering_must_be_exact(settings):
    def lowering(change):
        def run(module, target):
            return change(lower(module, target))

        return {"lower": nm.compiler_pass(provides="circuit")(run)}

    program = nm.compile(SOURCE, replace_passes=lowering(lambda circuit: circuit), **settings)
    assert nm.export(program, "qasm3") == nm.export(nm.compile(SOURCE, **settings), "qasm3")
    for name in "another valid function", "other operands":
        found = export_error(settings, replace_passes=lowering(DAMAGE[name][0]))
        assert (found.code, found.data["pass"]) == ("NM-PLUGIN-009", "lower")


def test_what_a_replaced_lowering_inlined_cannot_be_damaged_afterwards(settings):
    @nm.compiler_pass(provides="circuit")
    def flat(module, target):
        main = lower(module, target).main
        routine = replace(main.routine, body=tuple(nm.flatten(main.routine.body)))
        return ir.Module(main=replace(main, routine=routine))

    damage = rewrite(in_routine("main", lambda body: body[:5] + body[6:]), fact="circuit")
    found = export_error(settings, replace_passes={"lower": flat}, add_passes=[damage])
    assert (found.code, found.data["pass"]) == ("NM-PLUGIN-009", "meddle")


def test_the_module_cannot_be_built_again_on_the_way_to_an_export(settings):
    built_in = nm.Compiler().registry.find(nm.Pass, "monomorphize")

    @nm.compiler_pass(provides="module")
    def wrapped(syntax, extra, context):
        return appending("f", *extra)(built_in(syntax, context))

    extra = nm.Pass(name="extra", run=tuple, provides="extra")
    late = rewrite(lambda _: (Z,), fact="extra", stage="lower")
    edits = {"replace_passes": {"monomorphize": wrapped}, "add_passes": [extra, late]}
    assert export_error(settings, **edits).code == "NM-PLUGIN-007"


def test_a_new_obligation_must_name_an_oracle(refusal):
    def oblige(module):
        duty = ir.Obligation("affine", "both", "main")
        return replace(module, obligations=(*module.obligations, duty))

    assert refusal(SOURCE, add_passes=[rewrite(oblige)]).code == "NM-PLUGIN-012"


@pytest.mark.parametrize("operation", [ir.Gate("iSWAP", (0, 1)), ir.Adjoint((Z,))])
def test_a_circuit_must_stay_within_its_target(settings, operation):
    found = export_error(
        settings, add_passes=[rewrite(appending("main", operation), fact="circuit")]
    )
    assert found.code == "NM-PLUGIN-012"


class TaggedGate(ir.Gate, frozen=True):
    pass


MEASURING = ir.Routine("peek", 1, (ir.Reset((0,)),))


@pytest.mark.parametrize(
    ("operation", "words"),
    [
        (ir.Gate("X", (5,)), "no wire 5 among its 5"),
        (ir.Gate("X", (-1,)), "no wire -1"),
        (ir.Gate("X", (0.0,)), "float stands where int belongs"),
        (TaggedGate("X", (0,)), "TaggedGate stands where Operation belongs"),
        (ir.Gate("X", (0,), (0,)), "wire 0 is an operand twice"),
        (ir.Gate("SWAP", (1, 1)), "wire 1 is an operand twice"),
        (ir.Gate("X", [0]), "list stands where tuple belongs"),
        (ir.Gate("CNOT", (0, 1)), "`CNOT` is none of the base gates"),
        (ir.Gate("X", (0, 1)), "`targets` of `X` is 2, not 1"),
        (ir.Gate("Rz", (0,)), "`angles` of `Rz` is 0, not 1"),
        (ir.Gate("Rz", (0,), (), (float("nan"),)), "not a finite number"),
        (ir.Controlled((0,), (ir.Repeat(2, (Z,)),)), "its own control, wire 0"),
        (ir.Adjoint((ir.Reset((0,)),)), "`Reset` is not unitary"),
        (ir.Adjoint((ir.Call(MEASURING, (0,)),)), "`peek` is not unitary"),
        (ir.Call(MEASURING, (0, 1)), "`wires` of `peek` is 2, not 1"),
        (ir.Call(ir.Routine("f", 1, ()), (0,)), "two different routines are named `f`"),
        (ir.Measure((0,), (3,)), "no bit 3 among its 3"),
        (ir.If(ir.Bit(7), ()), "no bit 7"),
        (ir.Assert(ir.Apply("nand", ())), "`nand` is not an operator"),
        (ir.Repeat(-1, (Z,)), "-1 is not a count"),
        (ir.Repeat(10**20, (Z,)), "more than 100,000,000 gates"),
        ("H 0", "str stands where Operation belongs"),
    ],
)
def test_malformed_ir_names_the_pass(refusal, operation, words):
    found = refusal(SOURCE, add_passes=[rewrite(appending("main", operation))])
    assert found.code == "NM-PLUGIN-012"
    assert found.message.startswith("the pass `meddle` ")
    assert words in found.message


def test_a_pass_that_forgets_to_return_is_told_so(refusal):
    assert (
        "returned None, not a Module"
        in refusal(SOURCE, add_passes=[rewrite(lambda _: None)]).message
    )
