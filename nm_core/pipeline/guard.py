"""Checks the IR that a pass returns, before anything else can see it.

Whatever the options, the IR must be well formed, and each oracle must keep its identity, its
function, its promises and its calls. With `verify_each`, every other routine is compared too.
"""

from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from typing import Any

from msgspec.structs import replace

from nm_core import ir
from nm_core.diagnostics import CompileError, Diagnostic, diagnostic, phrase
from nm_core.gates import spelling
from nm_core.pipeline.comparing import compare
from nm_core.pipeline.oracle_uses import uses_of
from nm_core.pipeline.runner import Context
from nm_core.plugins.descriptors import Prover
from nm_core.plugins.first_party import is_first_party
from nm_core.plugins.loading import blaming, load
from nm_core.plugins.passes import Pass
from nm_core.profiles import FULL
from nm_core.semantics.wellformed import Malformed, check_module, check_obligations
from nm_core.source import Span
from nm_core.verdicts import Proof, Terms, Verdict

_NEVER_LOWERED = (ir.Adjoint, ir.Controlled, ir.Within, ir.Loop)


class Guard:
    def __init__(
        self,
        step: Pass,
        context: Context,
        facts: Mapping[str, Any],
        proof_cache: MutableMapping[str, Proof],
    ) -> None:
        self._step = step
        self._context = context
        self._facts = facts
        self._proof_cache = proof_cache
        self._prover = context.registry.find(Prover, "tiers")
        self._is_circuit = "circuit" in (step.provides, step.rewrites)

    def check_provided(self, provided: ir.Module) -> None:
        """A module defines the program, so only a circuit has something to be compared with."""
        self._check_form(provided, ())
        with self._expecting_good_form():
            check_obligations(provided)
        if self._is_circuit:
            source = ir.Module(main=self._facts["module"].main)
            if source.oracles or self._context.options.verify_each:
                self._compare_entries(source, provided, {}, must_prove=bool(source.oracles))

    def check_rewrite(
        self, provider: Pass, original: ir.Module, before: ir.Module, after: ir.Module
    ) -> None:
        """`original` is what the provider gave, before any rewrite."""
        self._check_form(after, before.routines)
        new = {routine.name: routine for routine in after.routines}
        for oracle in before.oracles:
            self._check_identity(oracle, new.get(oracle.name))
        self._check_obligations(before, after, new)
        must_prove = self._exposes_oracles(provider, original, after)
        compares_all = must_prove or self._context.options.verify_each
        equal: dict[ir.Routine, ir.Routine] = {}
        for old in before.routines:
            twin = new.get(old.name)
            if twin is None or (twin.width, twin.bit_count) != (old.width, old.bit_count):
                continue
            if old.contract and twin is not old and twin.digest != old.digest:
                self._check_function(old, twin)
            elif compares_all and twin is not old and not old.contract:
                self._compare(old, twin, equal, must_prove)
            equal[old] = twin
        if compares_all:
            self._compare_entries(before, after, equal, must_prove)

    @contextmanager
    def _expecting_good_form(self) -> Iterator[None]:
        with blaming(self._step):
            try:
                yield
            except Malformed as fault:
                where = fault.routine and phrase("plugin.in-routine", name=fault.routine)
                raise self._error(
                    "malformed", fault.span, where=where, reason=fault.reason
                ) from None

    def _check_form(self, module: ir.Module, sound: tuple[ir.Routine, ...]) -> None:
        with self._expecting_good_form():
            check_module(module, sound)
        if self._is_circuit:
            for routine in set(module.routines).difference(sound):
                self._check_lowered(routine)
        elif any(
            e.routine.budget.gates > self._context.options.profile.gates for e in module.entries
        ):
            raise self._error("too-many-gates", None, limit=self._context.options.profile.gates)

    def _check_lowered(self, routine: ir.Routine) -> None:
        target = self._facts["target"]
        for op in ir.walk(routine.body):
            if type(op) is ir.Gate and not target.allows(op.name, len(op.controls)):
                name = spelling(op.name, len(op.controls))
                raise self._error("off-target", op.span, name=name, target=target.name)
            if isinstance(op, _NEVER_LOWERED):
                raise self._error("off-target", op.span, name=type(op).__name__, target=target.name)

    def _check_identity(self, old: ir.Routine, new: ir.Routine | None) -> None:
        if new is None:
            raise self._error("oracle-lost", old.span, name=old.name)
        for field, kept in _identity(old).items():
            if _identity(new)[field] != kept:
                raise self._error("oracle-altered", old.span, name=old.name, field=field)

    def _check_obligations(
        self, before: ir.Module, after: ir.Module, routines: Mapping[str, ir.Routine]
    ) -> None:
        kept = {(duty.promise, duty.oracle, duty.algorithm) for duty in after.obligations}
        for duty in before.obligations:
            if (duty.promise, duty.oracle, duty.algorithm) not in kept or (
                duty.algorithm not in routines
            ):
                names = {"promise": duty.promise, "name": duty.oracle, "algorithm": duty.algorithm}
                raise self._error("obligation-lost", duty.span, **names)
        with self._expecting_good_form():
            check_obligations(after)

    def _exposes_oracles(self, provider: Pass, original: ir.Module, after: ir.Module) -> bool:
        """Whether the entry points no longer run the proved routines as the source calls them."""
        if self._is_circuit and (original.roots or not is_first_party(provider.plugin)):
            # Simplifying opens every call, and any other lowering may have opened some.
            return bool(ir.Module(main=self._facts["module"].main).oracles)
        if not original.oracles:
            return False
        return len(original.entries) != len(after.entries) or not all(
            old.routine is new.routine or uses_of(old.routine).are_kept_by(uses_of(new.routine))
            for old, new in zip(original.entries, after.entries, strict=True)
        )

    def _check_function(self, old: ir.Routine, new: ir.Routine) -> None:
        verdict = self._decide(new, old)
        if verdict.proof:
            self._proof_cache[new.digest] = verdict.proof
            return
        alone = self._decide(old, None)
        if alone.verdict != "proved" and not self._is_circuit:
            # The source is at fault, and no pass may mend it unseen.
            raise CompileError(*alone.diagnostics)
        key = "oracle-changed" if verdict.verdict == "refuted" else "oracle-undecided"
        raise CompileError(self._finding(key, old, verdict))

    def _decide(self, oracle: ir.Routine, against: ir.Routine | None) -> Verdict:
        # The profile limits what a source may ask for. It has no say in how a pass is checked.
        context = Context(replace(self._context.options, profile=FULL), self._context.registry)
        with blaming(self._prover):
            verdict: Verdict = load(self._prover.decide)(oracle, context, against, Terms())
        return verdict

    def _compare_entries(
        self,
        before: ir.Module,
        after: ir.Module,
        equal: Mapping[ir.Routine, ir.Routine],
        must_prove: bool,
    ) -> None:
        if list(map(_readout, before.entries)) != list(map(_readout, after.entries)):
            raise self._error("entries-changed", None)
        for old, new in zip(before.entries, after.entries, strict=True):
            if equal.get(old.routine) is not new.routine:
                self._compare(old.routine, new.routine, equal, must_prove)

    def _compare(
        self,
        old: ir.Routine,
        new: ir.Routine,
        equal: Mapping[ir.Routine, ir.Routine],
        must_prove: bool,
    ) -> None:
        assert self._prover.equivalent is not None
        with blaming(self._prover):
            verdict = compare(old, new, equal, load(self._prover.equivalent))
        if verdict.verdict == "refuted":
            key = "calls-changed" if must_prove else "routine-changed"
            raise CompileError(self._finding(key, old, verdict))
        if verdict.verdict == "undecided" and must_prove:
            raise CompileError(self._finding("calls-undecided", old, verdict))
        if verdict.verdict == "undecided":
            self._context.report(self._finding("routine-undecided", old, verdict))

    def _finding(self, key: str, routine: ir.Routine, verdict: Verdict) -> Diagnostic:
        why = next(found for found in verdict.diagnostics if found.severity == "error")
        found = diagnostic(
            f"plugin.{key}", routine.span, step=self._step.title, name=routine.name, why=why.words
        )
        data = {"pass": self._step.name, "routine": routine.name, "verdict": verdict.verdict}
        example = verdict.counterexample
        if example is None:
            return found.with_data(**data)
        own = replace(example, input=example.input[: routine.width])
        return found.with_data(**data, counterexample=own.to_json())

    def _error(self, key: str, span: Span | None, **arguments: object) -> CompileError:
        found = diagnostic(f"plugin.{key}", span, step=self._step.title, **arguments)
        return CompileError(found.with_data(**{"pass": self._step.name}))


def _identity(routine: ir.Routine) -> dict[str, object]:
    contract, origin = routine.contract, routine.origin
    return {
        "contract": contract and replace(contract, implements_span=None),
        "width": routine.width,
        "bit_count": routine.bit_count,
        "origin": origin and replace(origin, span=None, called_at=None),
    }


def _readout(entry: ir.Entry) -> tuple[object, ...]:
    checks = [condition for condition, _ in entry.checks]
    return entry.name, entry.result, entry.shots, entry.collect, checks
