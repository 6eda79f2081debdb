"""Each suite, on plugins that are wrong in one way, fails the test that looks for that."""

from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
from msgspec.structs import replace

import nm_core as nm
from nm_core import ir
from nm_core.running.reference import ReferenceState
from nm_core.testing import BackendSuite, ExporterSuite, PassSuite, assert_rewrites
from tests.support.pipelines import rewrite

OURS = nm.Compiler().registry
REFERENCE, QASM3 = OURS.find(nm.Backend, "reference"), OURS.find(nm.Exporter, "qasm3")


def suite(base, hook, offer, **attributes):
    plugin = SimpleNamespace(**{hook: nm.hookimpl(lambda: [offer])})
    return type("Suite", (base,), {"plugins": [plugin], **attributes})()


def backend(state=ReferenceState, assess=REFERENCE.assess):
    offer = nm.Backend(name="wrong", assess=assess, start=state)
    return suite(BackendSuite, "nm_backend", offer, backend="wrong")


def misreading(change):
    class State(ReferenceState):
        def apply(self, body):
            super().apply(ir.map_operations(tuple(nm.flatten(body)), change))

    return State


def renaming(old, new):
    return lambda op: [replace(op, name=new)] if getattr(op, "name", "") == old else None


def dropping(name):
    return lambda op: [] if getattr(op, "name", type(op).__name__) == name else None


class BigEndian(ReferenceState):
    def sample(self, wires, shots, random):
        return super().sample(wires[::-1], shots, random)


class NeverCollapses(ReferenceState):
    def collapse(self, wires, values):
        pass


class SharesItsCopies(ReferenceState):
    def copy(self):
        return self


class IgnoresTheSeed(ReferenceState):
    def sample(self, wires, shots, random):
        return super().sample(wires, shots, np.random.default_rng())


class HasOneSeed(ReferenceState):
    def sample(self, wires, shots, random):
        return super().sample(wires, shots, np.random.default_rng(0))


def exporter(change=lambda op: None, edit=str):
    def write(lowered):
        main = ir.map_operations(ir.Module(main=lowered.main), change).main
        return edit(nm.Pass(name="", run=QASM3.write)(replace(lowered, main=main)))

    offer = replace(QASM3, name="wrong", write=write)
    return suite(ExporterSuite, "nm_export", offer, exporter="wrong")


def rounding(op):
    is_turn = isinstance(op, ir.Gate) and op.angles
    return [replace(op, angles=tuple(round(a, 8) for a in op.angles))] if is_turn else None


def mirroring(op):
    return [replace(op, bits=op.bits[::-1])] if isinstance(op, ir.Measure) else None


def without_else(op):
    return [replace(op, otherwise=())] if isinstance(op, ir.If) else None


def passing(change):
    return suite(PassSuite, "nm_monomorphize", rewrite(change), compiler_pass="meddle")


def cancelling(key, fences):
    """Cancels inverse neighbours, but sees only `key` of a gate, and may look past the rest."""

    def cancel(block):
        kept = []
        for op in block:
            earlier = [o for o in kept if fences or isinstance(o, ir.Gate)][-1:]
            are_gates = earlier and isinstance(op, ir.Gate) and isinstance(earlier[0], ir.Gate)
            if are_gates and key(earlier[0].inverse()) == key(op):
                kept = [o for o in kept if o is not earlier[0]]
            else:
                kept.append(op)
        return kept

    return passing(lambda module: ir.map_blocks(module, cancel))


def whole(gate):
    return gate.name, gate.targets, gate.controls, gate.angles


def at_random(module):
    turn = ir.Gate("Rz", (0,), (), (Random().random(),))
    return ir.map_routines(module, lambda r: r.body if r.contract else (turn, *r.body))


def every_random_circuit(found):
    for seed in range(12):
        found.test_a_random_circuit_keeps_its_matrix(seed)


def call(name, *arguments):
    return lambda found: getattr(found, name)(*arguments)


# A sound plugin of each kind, and for each fault a wrong one with the test that must see it.
SOUND = {BackendSuite: backend(), ExporterSuite: exporter(), PassSuite: cancelling(whole, True)}
FAULTS = {
    "backend: T for its inverse": (
        backend(misreading(renaming("T", "Tdg"))),
        call("test_gate", "T", 0),
    ),
    "backend: P for Rz": (backend(misreading(renaming("Rz", "P"))), call("test_gate", "Rz", 1)),
    "backend: no phases": (
        backend(misreading(dropping("GPhase"))),
        call("test_phase_kicked_back", "global-phase"),
    ),
    "backend: bit order": (backend(BigEndian), call("test_bit_order")),
    "backend: no collapse": (
        backend(NeverCollapses),
        call("test_mid_circuit_measurement", "collapse"),
    ),
    "backend: shared copies": (backend(SharesItsCopies), call("test_branch", "else")),
    "backend: unseeded": (backend(IgnoresTheSeed), call("test_a_seed_repeats")),
    "backend: one seed": (backend(HasOneSeed), call("test_nearby_seeds_have_nothing_in_common")),
    "backend: accepts anything": (
        backend(assess=lambda job: nm.Estimate(0)),
        call("test_a_wide_job_is_refused_or_right"),
    ),
    "backend: refuses everything": (
        backend(assess=lambda job: nm.Refusal("no")),
        call("test_gate", "H", 0),
    ),
    "exporter: no global phase": (exporter(dropping("GPhase")), call("test_gate", "GPhase", 0)),
    "exporter: S for its inverse": (exporter(renaming("S", "Sdg")), call("test_gate", "S", 0)),
    "exporter: rounded angles": (exporter(rounding), call("test_angles_are_not_rounded")),
    "exporter: bit order": (exporter(mirroring), call("test_bit_order")),
    "exporter: no reset": (
        exporter(dropping("Reset")),
        call("test_mid_circuit_measurement", "reset"),
    ),
    "exporter: no else": (exporter(without_else), call("test_branch", "else")),
    "exporter: unstable": (
        exporter(edit=lambda text: f"{text}// {Random().random()}"),
        call("test_the_same_program_gives_the_same_text"),
    ),
    "pass: blind to wires": (cancelling(lambda g: (g.name, g.angles), True), every_random_circuit),
    "pass: blind to controls": (
        cancelling(lambda g: (g.name, g.targets, g.angles), True),
        every_random_circuit,
    ),
    "pass: global phase": (
        passing(lambda module: ir.map_operations(module, dropping("GPhase"))),
        every_random_circuit,
    ),
    "pass: through a reset": (cancelling(whole, False), call("test_nothing_moves_across", "reset")),
    "pass: breaks oracles": (
        passing(lambda module: ir.map_operations(module, dropping("T"))),
        call("test_oracles_stay_proved"),
    ),
    "pass: unstable": (passing(at_random), call("test_the_same_input_gives_the_same_result")),
    "pass: copies": (passing(replace), call("test_changing_nothing_copies_nothing")),
}


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("fault", FAULTS)
def test_a_wrong_plugin_fails_a_test_that_a_sound_one_passes(fault, monkeypatch):
    monkeypatch.delenv("NM_TRACEBACK")
    wrong, test = FAULTS[fault]
    test(SOUND[type(wrong).__base__])
    with pytest.raises((AssertionError, nm.CompileError)):
        test(wrong)


def test_a_text_test_shows_the_difference():
    step = rewrite(lambda module: ir.map_operations(module, dropping("I")))
    before = "routine r wires(1) {\n I 0\n H 0\n}"
    assert_rewrites(step, before, "routine r wires(1) {\nH 0 // stays\n}")
    with pytest.raises(AssertionError, match="-  I 0"):
        assert_rewrites(step, before, before)


def test_a_text_test_fails_on_a_wrong_rewrite_even_if_expected():
    step = rewrite(lambda module: ir.map_operations(module, dropping("H")))
    with pytest.raises(nm.CompileError, match="NM-PLUGIN-010"):
        assert_rewrites(step, "routine r wires(1) {\nH 0\n}", "routine r wires(1) {\n}")
