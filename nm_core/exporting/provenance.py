"""What an export says of where it came from, and of what it could not carry."""

from collections.abc import Iterator

from msgspec import Struct

import nm_core
from nm_core.exporting.layout import result_bits
from nm_core.exporting.text import comment_text
from nm_core.identity import oracle_identity
from nm_core.ir import (
    Adjoint,
    Assert,
    Call,
    Controlled,
    Entry,
    Gate,
    Operation,
    Repeat,
    Routine,
    Within,
    blocks,
    reachable,
    walk,
)
from nm_core.program import Program
from nm_core.source import Span

_MOST_LISTED = 100


class OracleRecord(Struct, frozen=True, rename="camel"):
    declaration: str
    kind: str
    width: int
    tier: str
    artifact_hash: str
    identity: str


class Provenance(Struct, frozen=True, rename="camel"):
    compiler: str
    source: str
    oracles: tuple[OracleRecord, ...]
    modifiers: tuple[str, ...]
    """Each modifier of the source, all of which were expanded to gates."""
    comment_only: tuple[str, ...]
    """What the source says that the export does not do."""

    def comment(self, marker: str, format_name: str, remarks: tuple[str, ...] = ()) -> str:
        """All of it as comment lines that start with `marker`."""
        lines = [f"Exported by {self.compiler} from {self.source}."]
        for oracle in self.oracles:
            facts = f"{oracle.kind} oracle, width {oracle.width}, tier {oracle.tier}"
            lines += f"Oracle {oracle.declaration}: {facts},", f"artifact {oracle.artifact_hash}."
        if self.oracles:
            lines.append(f"N/M proved the source. {format_name} keeps neither types nor proofs.")
        lines += _listed("Modifier expanded", self.modifiers)
        lines += _listed("Comment only", self.comment_only)
        return "".join(f"{marker} {comment_text(line)}\n" for line in (*lines, *remarks))


def _listed(title: str, items: tuple[str, ...]) -> list[str]:
    lines = [f"{title}: {item}" for item in items[:_MOST_LISTED]]
    if len(items) > _MOST_LISTED:
        lines.append(f"{title}: {len(items) - _MOST_LISTED} more")
    return lines


def provenance_of(program: Program) -> Provenance:
    main = program.main
    routines = list(reachable([main.routine]))
    notable = [op for routine in routines for op in walk(routine.body) if type(op) is not Gate]
    asserted = [op.span for op in notable if type(op) is Assert] + [span for _, span in main.checks]
    source = program.source
    return Provenance(
        compiler=f"N/M {nm_core.__version__}",
        source=(source.path.name if source.path else source.name) if source else "a circuit",
        oracles=tuple(_oracle(routine, program) for routine in routines if routine.contract),
        modifiers=tuple(dict.fromkeys(_modifiers(notable))),
        comment_only=(*_left_out(main), *dict.fromkeys(f"assertion{_at(s)}" for s in asserted)),
    )


def _oracle(oracle: Routine, program: Program) -> OracleRecord:
    assert oracle.contract is not None
    proof, origin = program.proofs[oracle.name], oracle.origin
    home = origin and (origin.package or origin.module)
    return OracleRecord(
        declaration=(f"{home}::" if home else "") + oracle.label,
        kind=oracle.contract.kind,
        width=oracle.width,
        tier=proof.tier,
        artifact_hash=proof.artifact_hash,
        identity=oracle_identity(oracle, proof).identity,
    )


def _modifiers(operations: list[Operation]) -> Iterator[str]:
    chained: set[int] = set()
    for op in operations:
        if isinstance(op, Within):
            yield f"within ... apply{_at(op.span)}"
        elif _modifier(op) and id(op) not in chained:
            words: list[str] = []
            inner: Operation = op
            while word := _modifier(inner):
                words.append(word)
                if len(body := blocks(inner)[0]) != 1:
                    break
                inner = body[0]
                chained.add(id(inner))
            yield " @ ".join([*words, _subject(inner)]) + _at(op.span)


def _modifier(op: Operation) -> str:
    match op:
        case Adjoint():
            return "inv"
        case Controlled():
            return f"ctrl({len(op.controls)})"
        case Repeat(origin="pow"):
            return f"pow({op.count})"
    return ""


def _subject(op: Operation) -> str:
    if isinstance(op, Call):
        return op.routine.label
    return op.name if isinstance(op, Gate) else "a block"


def _left_out(main: Entry) -> Iterator[str]:
    if main.collect:
        yield f"collect gathers {main.collect.count} shots, and the result is computed from them"
    elif main.result is not None and not result_bits(main):
        yield "the returned value, which is computed from the measured bits"
    if main.shots is not None:
        yield f"sample asks for {main.shots} shots"


def _at(span: Span | None) -> str:
    return f" (line {span.line})" if span else ""
