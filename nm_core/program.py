"""The outcome of compiling one source."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from msgspec.structs import asdict

from nm_core.diagnostics import CompileError, Diagnostic, error, phrase
from nm_core.display import mime_bundle
from nm_core.identity import oracle_identity
from nm_core.ir import Entry, Module, Routine
from nm_core.options import Options
from nm_core.pipeline.runner import Runner
from nm_core.plugins.registry import Registry
from nm_core.source import Source
from nm_core.verdicts import Proof


class Program:
    """A concrete module with the proofs of its oracles or, if not `ok`, the reasons why not."""

    _repr_mimebundle_ = mime_bundle

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._log = runner.context.log

    def __repr__(self) -> str:
        return f"Program({self.source!r}, ok={self.ok})"

    @property
    def ok(self) -> bool:
        return self._runner.is_sealed and not self._log.has_errors

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return self._log.shown

    @property
    def options(self) -> Options:
        return self._runner.context.options

    @property
    def registry(self) -> Registry:
        return self._runner.context.registry

    @property
    def source(self) -> Source | None:
        """The text that was compiled, unless it was a framework's circuit."""
        source = self._runner.facts["source"]
        return source if isinstance(source, Source) else None

    @property
    def facts(self) -> Mapping[str, Any]:
        """All that the passes have established, by name."""
        return MappingProxyType(self._runner.facts)

    @property
    def proofs(self) -> Mapping[str, Proof]:
        """By the name of the oracle's routine."""
        proofs: Mapping[str, Proof] = self.facts.get("proofs") or {}
        return proofs

    @property
    def module(self) -> Module:
        """The module, every oracle of which is proved. Otherwise this raises `CompileError`."""
        if not self.ok:
            raise CompileError(*self.diagnostics)
        module: Module = self.facts["module"]
        return module

    @property
    def main(self) -> Entry:
        """What to run or export. Without a `main`, this raises `CompileError`."""
        if self.module.main is None:
            name = self.source.name if self.source else phrase("name.the-circuit")
            raise error("name.no-main", name=name)
        return self.module.main

    def report(self, *diagnostics: Diagnostic) -> None:
        self._log.extend(diagnostics)

    def derive(self, fact: str, **given: object) -> tuple[Any, tuple[Diagnostic, ...]]:
        """A later fact, such as `circuit` for a `target`, and the diagnostics raised on the way."""
        runner = self._runner.fork({**given, "module": self.module})
        runner.reach(fact)
        return runner.facts[fact], runner.context.log.shown

    def to_json(self) -> dict[str, object]:
        """The report of `nm check`, less `ok` and `diagnostics`."""
        module: Module = self.facts.get("module") or Module()
        proved = [(o, self.proofs[o.name]) for o in module.oracles if o.name in self.proofs]
        profile = self.options.profile
        used = module.main.routine if module.main else Routine("", 0, ())
        instances = [routine for routine in module.routines if _is_instance(routine)]
        return {
            **self.options.to_json(),
            "omittedDiagnostics": self._log.omitted,
            "oracles": [
                {
                    **proof.to_json(),
                    **oracle_identity(oracle, proof).to_json(),
                    "routine": oracle.name,
                }
                for oracle, proof in proved
            ],
            "preconditions": self.facts.get("promises") or [],
            "instantiations": [_instantiation(routine) for routine in instances],
            "specializations": [asdict(selection) for selection in module.selections],
            "budgets": {
                "qubits": used.width,
                "gates": {"used": used.budget.gates, "limit": profile.gates},
                "instantiations": {"used": len(instances), "limit": profile.instantiations},
            },
        }


def require_program(program: object) -> None:
    """For the public functions, which are often handed the file or the circuit itself."""
    if not isinstance(program, Program):
        raise TypeError(
            f"expected a Program, not {type(program).__name__}: get one from "
            "`nm.compile(text_or_circuit)` or `nm.compile_file(path)`"
        )


def _is_instance(routine: Routine) -> bool:
    origin = routine.origin
    return origin is not None and (bool(origin.arguments) or origin.kind == "algorithm")


def _instantiation(routine: Routine) -> dict[str, object]:
    assert routine.origin is not None
    return {
        "name": routine.origin.name,
        "kind": routine.origin.kind,
        "arguments": dict(routine.origin.arguments),
        "routine": routine.name,
        "width": routine.width,
        "gates": routine.budget.gates,
    }
