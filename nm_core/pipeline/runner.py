"""Runs passes over a set of facts, and keeps those facts true across rewrites."""

import inspect
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, MutableMapping, Sequence
from copy import copy
from time import perf_counter
from types import MappingProxyType
from typing import Any

from nm_core.diagnostics import CompileError, Diagnostic, DiagnosticLog, error
from nm_core.ir import Module
from nm_core.options import Options
from nm_core.pipeline.pass_options import typed_options
from nm_core.pipeline.plan import PROVED, plan, providers_of
from nm_core.plugins.first_party import is_first_party
from nm_core.plugins.loading import blaming, load
from nm_core.plugins.passes import Pass, PassRun
from nm_core.plugins.registry import Registry
from nm_core.source import Span
from nm_core.verdicts import Proof

_JUDGES = {"proofs": "verify", "promises": "precondition"}
"""The facts on which only the built-in pass is believed."""
_IR = ("module", "circuit")
_FRONT_END = ("source", "syntax")


class Context:
    """What a pass may ask for beside its facts."""

    def __init__(self, options: Options, registry: Registry) -> None:
        self.options = options
        self.registry = registry
        self.log = DiagnosticLog()

    def report(self, *diagnostics: Diagnostic) -> None:
        """Records diagnostics. After an error, the pipeline stops when the pass returns."""
        self.log.extend(diagnostics)

    def error(self, code: str, message: str, hint: str, span: Span | None = None) -> None:
        """Reports an error in a plugin's own words, under a code of its own."""
        self.report(Diagnostic(code, "error", message, hint, span))

    def warn(self, code: str, message: str, hint: str, span: Span | None = None) -> None:
        self.report(Diagnostic(code, "warning", message, hint, span))


class Runner:
    def __init__(
        self,
        passes: Sequence[Pass],
        context: Context,
        facts: Mapping[str, Any],
        proof_cache: MutableMapping[str, Proof] | None = None,
    ) -> None:
        self.passes = passes
        self.context = context
        self.facts = dict(facts)
        self.originals: dict[str, Module] = {}
        """The module and the circuit as they were provided, before any rewrite."""
        self.finished: set[str] = set()
        self.is_sealed = False
        """Whether every oracle and promise is proved. From then on the module cannot change."""
        self._proof_cache = {} if proof_cache is None else proof_cache
        self._providers = providers_of(passes)
        self._drawn_from = defaultdict(list)
        for fact, provider in self._providers.items():
            for required in provider.requires:
                self._drawn_from[required].append(fact)

    def fork(self, given: Mapping[str, Any]) -> "Runner":
        """A runner that goes on from here with more facts and its own log."""
        forked = copy(self)
        forked.context = Context(self.context.options, self.context.registry)
        forked.facts = {**self.facts, **given}
        forked.originals, forked.finished = dict(self.originals), set(self.finished)
        return forked

    def reach(self, *goals: str) -> None:
        """Runs what some facts need. Raises `CompileError` once an error has been reported."""
        self.follow(plan(self.passes, goals, self.facts))
        self._ensure(goals)

    def follow(self, steps: Iterable[Pass]) -> None:
        for step in steps:
            if step.name not in self.finished:
                for name in sorted(self.finished.intersection(step.before)):
                    raise error("plugin.too-late-for-pass", step=step.title, name=name)
                self._run(step)

    def seal(self) -> None:
        """Reaches the promises, and compares each proof's digest with its oracle's."""
        self.reach(*PROVED)
        proofs = self.facts["proofs"]
        for oracle in self.facts["module"].oracles:
            if oracle.name not in proofs or proofs[oracle.name].digest != oracle.digest:
                raise error("plugin.unproved", oracle.span, name=oracle.name)
        self.is_sealed = True

    def invalidate(self, changed: str, kept: Iterable[str] = ()) -> None:
        """Drops every fact that was drawn from `changed`, but for those kept."""
        seen, pending = {changed, *kept}, [changed]
        while pending:
            for fact in self._drawn_from.get(pending.pop(), ()):
                if fact not in seen:
                    seen.add(fact)
                    pending.append(fact)
                    self.facts.pop(fact, None)

    def _ensure(self, facts: Iterable[str]) -> None:
        pending = list(facts)[::-1]
        while pending:
            if pending[-1] in self.facts:
                pending.pop()
                continue
            provider = self._providers[pending[-1]]
            if missing := [fact for fact in provider.requires if fact not in self.facts]:
                pending += missing
            else:
                self._run(provider)

    def _run(self, step: Pass) -> None:
        self._ensure(step.requires)
        log = self.context.log
        try:
            self._require_open(step)
            started = perf_counter()
            result = self._call(step)
            returned = perf_counter()
            if not log.has_errors or is_first_party(step.plugin):
                self._accept(step, result, started, returned)
        except CompileError as refusal:
            log.extend(refusal.diagnostics)
            if not log.has_errors:
                log.extend(error("plugin.stopped", step=step.title).diagnostics)
        self.finished.add(step.name)
        if log.has_errors:
            raise CompileError(*log.shown)

    def _require_open(self, step: Pass) -> None:
        fact = step.rewrites
        if fact in _JUDGES or fact == "target":
            raise error("plugin.not-rewritable", step=step.title, fact=fact)
        if fact in _FRONT_END and self.originals:
            raise error("plugin.too-late-for-fact", step=step.title, fact=fact)
        if self.is_sealed and "module" in (fact, step.provides):
            raise error("plugin.too-late-for-fact", step=step.title, fact="module")

    def _call(self, step: Pass) -> Any:
        arguments = {fact: self.facts[fact] for fact in step.requires}
        arguments |= typed_options(step, self.context.options.passes.places)
        if step.provides == "proofs" and is_first_party(step.plugin):
            arguments["cache"] = self._proof_cache
        with blaming(step):
            function = load(step.run)
            if "context" in inspect.signature(function).parameters:
                arguments["context"] = self.context
            return function(**arguments)

    def _accept(self, step: Pass, result: Any, started: float, returned: float) -> None:
        options = self.context.options
        if step.name in options.print_after:
            from nm_core.pipeline.showing import fact_text

            print(f"// after {step.name}\n{fact_text(result)}", file=sys.stderr)
        changed = step.rewrites is not None and result is not self.facts[step.rewrites]
        if step.provides:
            self._provide(step, step.provides, result)
        elif step.rewrites and changed:
            self._rewrite(step, step.rewrites, result)
        if options.on_pass:
            checking = perf_counter() - returned
            options.on_pass(PassRun(step.name, result, changed, returned - started, checking))

    def _provide(self, step: Pass, fact: str, result: Any) -> None:
        if not is_first_party(step.plugin):
            if fact in _JUDGES:
                judge = self.context.registry.find(Pass, _JUDGES[fact])
                self._ensure(judge.requires)
                result = self._call(judge)
            elif fact in _IR:
                from nm_core.pipeline.guard import Guard

                _require_type(step, result, Module)
                Guard(step, self.context, self.facts, self._proof_cache).check_provided(result)
        if fact in _IR:
            self.originals[fact] = result
        self.facts[fact] = MappingProxyType(result) if fact == "proofs" else result

    def _rewrite(self, step: Pass, fact: str, result: Any) -> None:
        _require_type(step, result, Module if fact in _IR else type(self.facts[fact]))
        if fact in _IR:
            from nm_core.pipeline.guard import Guard

            guard = Guard(step, self.context, self.facts, self._proof_cache)
            guard.check_rewrite(
                self._providers[fact], self.originals[fact], self.facts[fact], result
            )
        self.facts[fact] = result
        # Unchanged oracles cost nothing to prove again, so nobody's word is taken for them.
        kept = [name for name in step.keeps if name not in (*_JUDGES, *_IR)]
        self.invalidate(fact, kept)
        if self.context.options.verify_each:
            self._check_kept(step, [name for name in kept if name in self._providers])

    def _check_kept(self, step: Pass, kept: list[str]) -> None:
        claimed = {fact: self.facts.pop(fact) for fact in kept if fact in self.facts}
        self._ensure(claimed)
        for fact, old in claimed.items():
            compares_by_value = any("__eq__" in vars(cls) for cls in type(old).__mro__[:-1])
            if compares_by_value and (self.facts[fact] == old) is False:
                raise error("plugin.not-kept", step=step.title, fact=fact)


def _require_type(step: Pass, result: object, expected: type) -> None:
    if not isinstance(result, expected):
        found = "None" if result is None else type(result).__name__
        raise error("plugin.wrong-result", step=step.title, found=found, expected=expected.__name__)
