"""What a compiled program says of one place in its source, as paragraphs of Markdown."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from nm_core import Program, Source, ir
from nm_core.diagnostics import Phrase, phrase
from nm_core.diagnostics.wording import Language, worded
from nm_passes.explaining.backends import backend_fits
from nm_passes.explaining.programs import tier_reason
from nm_passes.names import Declaration, resolve_names
from nm_passes.packages.workspace import Workspace
from nm_passes.parse.nm import syntax, tokenize
from nm_tools.lsp.entries import file_in

_MOST_INSTANCES = 6
_LONGEST_CODE = 300


def describe_at(program: Program, path: Path | None, offset: int, language: Language) -> list[str]:
    workspace, module = program.facts.get("syntax"), program.facts.get("module")
    if not isinstance(workspace, Workspace) or not (place := file_in(workspace, path)):
        return []
    if module is None:
        return [worded(phrase("server.not-compiled"), language)]
    describer, found = _Describer(program, module, language), resolve_names(*place).at(offset)
    words = list(describer.declaration(found[1], place[0].source, offset)) if found else []
    words += describer.expression(place[0].source, offset)
    return list(dict.fromkeys(worded(each, language) for each in words))


class _Describer:
    def __init__(self, program: Program, module: ir.Module, language: Language) -> None:
        self._language = language
        self._program = program
        self._module = module

    def declaration(self, found: Declaration, source: Source, offset: int) -> Iterator[Phrase]:
        name = found.name.text
        owners = self._instances(found.source, found.owner) if found.owner else []
        if isinstance(found.node, syntax.Definition | syntax.Derive):
            instances = self._instances(found.source, found.node)
            yield from self._routines(self._called_at(source, offset, instances) or instances)
        elif found.kind == "generic":
            arguments = (
                pair for owner in owners if owner.origin for pair in owner.origin.arguments
            )
            if values := {value for key, value in arguments if key == name}:
                yield phrase("server.values", name=name, values=_listed(sorted(values)))
        elif found.kind == "const" and isinstance(found.node, syntax.Binding):
            yield from self.expression(found.source, found.node.value.start)
        elif found.kind == "param":
            for value in (value for key, value in self._module.parameters if key == name):
                yield phrase("server.values", name=name, values=_listed(value))
        elif widths := {r.size for owner in owners for r in owner.registers if r.name == name}:
            yield phrase("server.widths", name=name, widths=_listed(sorted(widths)))

    def expression(self, source: Source, offset: int) -> Iterator[Phrase]:
        constants = [folded for folded in self._module.folded if folded.name]
        for folded in self._module.folded:
            span = folded.span
            if span.source is not source or not span.start <= offset <= span.end:
                continue
            if folded.name:
                yield phrase("server.values", name=folded.name, values=folded.value)
            if folded.expression == str(folded.value):
                continue
            yield phrase("server.folded", expression=_code(folded.expression), value=folded.value)
            # A file's own constant hides an imported one of the same name.
            nearest_last = sorted(constants, key=lambda other: other.span.source is source)
            values = {other.name: other.value for other in nearest_last}
            named = [f"`{n} = {values[n]}`" if n in values else f"`{n}`" for n in folded.references]
            if named and folded.references != (folded.expression,):
                yield phrase("server.references", names=", ".join(named))

    def _instances(self, source: Source, node: syntax.Node) -> list[ir.Routine]:
        return [
            routine
            for routine in self._module.routines
            if (span := routine.span) and span.source is source
            if node.start <= span.start < node.end
        ]

    def _called_at(self, source: Source, offset: int, among: list[ir.Routine]) -> list[ir.Routine]:
        """Those of some routines that the call around an offset makes, or is given."""
        if len(among) < 2:
            return among
        callees = [
            op.routine
            for routine in self._module.routines
            if routine.span and routine.span.source is source
            for op in ir.walk(routine.body)
            if type(op) is ir.Call and op.span and op.span.start <= offset <= op.span.end
        ]
        reached = set(callees).intersection(among) or set(ir.reachable(callees))
        return [routine for routine in among if routine in reached]

    def _routines(self, routines: list[ir.Routine]) -> Iterator[Phrase]:
        if not routines:
            yield phrase("server.no-instance")
        for routine in routines[:_MOST_INSTANCES]:
            widths = ", ".join(f"`{r.name}`: {r.size}" for r in routine.registers[:_MOST_INSTANCES])
            sizes = {"qubits": routine.width, "gates": routine.budget.gates}
            key = "server.instance" if widths else "server.bare-instance"
            yield phrase(key, name=routine.name, widths=widths, **sizes)
            if routine.contract and (proof := self._program.proofs.get(routine.name)):
                why = tier_reason(routine, proof)
                yield phrase("server.proved", name=routine.name, tier=proof.tier, why=why)
            elif routine.contract:
                yield phrase("server.unproved", name=routine.name)
        if len(routines) > _MOST_INSTANCES:
            yield phrase("server.more-instances", count=len(routines) - _MOST_INSTANCES)
        if routines:
            yield self._executable_range(max(routines, key=lambda routine: routine.width))

    def _executable_range(self, routine: ir.Routine) -> Phrase:
        if not self._program.ok:
            return phrase("server.not-executable")
        entries = self._module.entries
        entry = next((e for e in entries if routine in ir.reachable([e.routine])), None)
        subject = phrase("server.within" if entry else "server.superposed", name=routine.name)
        if entry is None:
            # From all zeros an oracle is classical, and would run at any width.
            inputs = routine.contract.inputs if routine.contract else range(routine.width)
            call = ir.Call(routine, tuple(range(routine.width)), tuple(range(routine.bit_count)))
            body: ir.Body = (*(ir.Gate("H", (wire,)) for wire in inputs), call)
            entry = ir.Entry("", ir.Routine("", routine.width, body, (), routine.bit_count))
        rows = [
            phrase(
                "server.backend-runs" if fit.runs else "server.backend-refuses",
                name=fit.name,
                reason=fit.reason,
                most=fit.max_qubits,
                kind=phrase("server.clifford" if fit.clifford_only else "server.entangled"),
            )
            for fit in backend_fits(self._program, entry, self._language)
        ]
        listed = "\n".join(worded(row, self._language) for row in rows)
        profile = self._program.options.profile.name
        sizes = {"qubits": entry.routine.width, "profile": profile}
        return phrase("server.executable", subject=subject, backends=listed, **sizes)


def _listed(values: Sequence[object]) -> str:
    more = ", …" * (len(values) > 2 * _MOST_INSTANCES)
    return ", ".join(map(str, values[: 2 * _MOST_INSTANCES])) + more


def _code(expression: str) -> str:
    """An expression on one line, less any comment, which could break out of its backticks."""
    for comment in tokenize(expression).comments:
        expression = expression.replace(comment.text, " ")
    return " ".join(expression.split())[:_LONGEST_CODE]
