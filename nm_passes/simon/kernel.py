"""Compiles a plan's kernel: the textbook `simon`, called once with the plan's oracle."""

from typing import Unpack, cast

from msgspec.structs import replace

from nm_core import CompileError, Compiler, Diagnostic, Program, Source, Span
from nm_core.artifacts import sealed
from nm_core.diagnostics import diagnostic
from nm_core.ir import Routine
from nm_core.json_fields import locate
from nm_core.options import Settings
from nm_core.profiles import TOLERANCE
from nm_core.verdicts import Proof
from nm_passes.packages.resolve import DRIFT
from nm_passes.simon.artifacts import TAMPERED, VERIFIER_VERSION, PromiseArtifact
from nm_passes.simon.plan import Plan

_NAME = "<Simon kernel>"
_TEXT = """fn main() -> BitVec<{size}> {{
  let x = qreg[{size}];
  let out = qreg[{size}];
  {allocation}
  return package.algorithms.textbook@0.1::simon<{size}>(x, out, oracle: {oracle}{clean});
}}
"""
_WRONG_TYPE = ("NM-ORACLE-003", "NM-ORACLE-004", "NM-ORACLE-011")


class Kernel:
    """Building one proves the oracle and its promise, or raises `CompileError`."""

    def __init__(
        self, plan: Plan, source: Source, compiler: Compiler, **settings: Unpack[Settings]
    ) -> None:
        self._plan, self._source = plan, source
        program = compiler.attempt(self._text(scratch=0), **settings)
        # Only the front end can work out a generic oracle's scratch, which its refusal carries.
        if scratch := _scratch_wanted(program):
            program = compiler.attempt(self._text(scratch), **settings)
        if not program.ok:
            # In a plan, the NM-ORACLE-003 beside it becomes this same code.
            found = (d for d in program.diagnostics if d.code != "NM-SIMON-003")
            raise CompileError(*map(self._in_terms_of_the_plan, found))
        self.program = program
        (name,) = {o.oracle for o in program.module.obligations if _is_ours(o.span)}
        self.oracle: Routine = next(o for o in program.module.oracles if o.name == name)
        self.proof: Proof = program.proofs[name]

    def promise(self) -> PromiseArtifact:
        facts, origin = self.program.facts, self.oracle.origin
        assert origin is not None
        records = [
            record
            for record in facts["promises"] or ()
            if record.get("oracle") == self.oracle.name and "checkDigest" in record
        ]
        if not records:
            raise CompileError(diagnostic("simon.unchecked", locate(self._source, "oracle")))
        package = next(p for p in facts["syntax"].packages if p.identity == origin.package)
        unsealed = PromiseArtifact(
            format="nm-simon-promise",
            version="0.1",
            package=f"package.{package.identity}",
            export=origin.name,
            size=self._plan.size,
            source_digest=package.integrity,
            specialization_digest=f"sha256:{self.oracle.digest}",
            tier=self.proof.tier,
            evidence_digest=self.proof.artifact_hash,
            method=records[0]["method"],
            check_digest=records[0]["checkDigest"],
            two_to_one=True,
            verifier_version=VERIFIER_VERSION,
            tolerance=TOLERANCE,
            integrity="",
        )
        return sealed(unsealed)

    def _text(self, scratch: int) -> Source:
        text = _TEXT.format(
            size=self._plan.size,
            oracle=self._plan.oracle,
            allocation=f"let w: CleanAncilla<{scratch}> = qreg[{scratch}];" if scratch else "",
            clean=", clean: w" if scratch else "",
        )
        return Source(text, _NAME, self._source.path)

    def _in_terms_of_the_plan(self, found: Diagnostic) -> Diagnostic:
        """The user has not seen the kernel's text, so what points into it points at the plan."""
        related = tuple(place for place in found.related if not _is_ours(place.span))
        found = replace(
            found, related=related, code=TAMPERED if found.code == DRIFT else found.code
        )
        if not _is_ours(found.span):
            return found
        span = locate(self._source, "oracle")
        if found.code in _WRONG_TYPE:
            wrong = diagnostic("simon.wrong-type", span, size=self._plan.size, reason=found.words)
            return replace(wrong, related=related)
        return replace(found, span=span)


def _is_ours(span: Span | None) -> bool:
    return span is not None and span.source.name == _NAME


def _scratch_wanted(program: Program) -> int:
    ours = (found.data for found in program.diagnostics if _is_ours(found.span))
    return next((cast(int, data["scratch"]) for data in ours if "scratch" in data), 0)
