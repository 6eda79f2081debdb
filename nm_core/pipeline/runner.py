"""Runs passes over a set of facts, and keeps those facts true across rewrites."""

import inspect
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from nm_core.diagnostics import CompileError, Diagnostic, DiagnosticLog
from nm_core.options import Options
from nm_core.pipeline.passes import Pass
from nm_core.pipeline.plan import plan, providers_of
from nm_core.plugins.loading import blaming, load
from nm_core.plugins.registry import Registry


class Context:
    """What a pass may ask for beside its facts."""

    def __init__(self, options: Options, registry: Registry) -> None:
        self.options = options
        self.registry = registry
        self.log = DiagnosticLog()

    def report(self, *diagnostics: Diagnostic) -> None:
        """Records diagnostics. After an error, the pipeline stops when the pass returns."""
        self.log.extend(diagnostics)


class Runner:
    def __init__(self, passes: Sequence[Pass], context: Context, facts: Mapping[str, Any]) -> None:
        self.passes = passes
        self.context = context
        self.facts = dict(facts)
        self.finished: set[str] = set()
        self._providers = providers_of(passes)

    def fork(self, given: Mapping[str, Any]) -> "Runner":
        """A runner that goes on from here with more facts and its own log."""
        context = Context(self.context.options, self.context.registry)
        forked = Runner(self.passes, context, {**self.facts, **given})
        forked.finished = set(self.finished)
        return forked

    def reach(self, *goals: str) -> None:
        """Runs what some facts need. Raises `CompileError` once an error has been reported."""
        for step in plan(self.passes, goals, self.facts):
            if step.name not in self.finished:
                self._run(step)
        self._ensure(goals)

    def invalidate(self, changed: str, kept: Iterable[str] = ()) -> None:
        """Drops every fact that was drawn from `changed`, but for those kept."""
        for fact, provider in self._providers.items():
            if changed in provider.requires and fact in self.facts and fact not in kept:
                del self.facts[fact]
                self.invalidate(fact, kept)

    def _ensure(self, facts: Iterable[str]) -> None:
        for fact in facts:
            if fact not in self.facts:
                self._run(self._providers[fact])

    def _run(self, step: Pass) -> None:
        self._ensure(step.requires)
        arguments = {fact: self.facts[fact] for fact in step.requires}
        log = self.context.log
        try:
            with blaming(step):
                function = load(step.run)
                if "context" in inspect.signature(function).parameters:
                    arguments["context"] = self.context
                self._record(step, function(**arguments))
        except CompileError as refusal:
            log.extend(refusal.diagnostics)
        self.finished.add(step.name)
        if log.has_errors:
            raise CompileError(*log.shown)

    def _record(self, step: Pass, result: object) -> None:
        if step.provides:
            self.facts[step.provides] = result
        elif step.rewrites and result is not self.facts[step.rewrites]:
            expected = type(self.facts[step.rewrites])
            if not isinstance(result, expected):
                raise TypeError(f"it returned {type(result).__name__}, not {expected.__name__}")
            self.facts[step.rewrites] = result
            self.invalidate(step.rewrites, step.keeps)
