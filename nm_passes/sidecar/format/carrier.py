"""The structure-provenance carrier: the vectors and loops that a listing's statements came from."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

from msgspec import Meta

from nm_core.artifacts import Count
from nm_core.gates import GATES, SPELLINGS
from nm_passes.sidecar.format.angles import AngleExpression, Unresolved, Vectors, lowered_angle
from nm_passes.sidecar.format.comptime import ComptimeSource, Use
from nm_passes.sidecar.format.listing import GateCall, GateName, Listing
from nm_passes.sidecar.format.records import Record, Tagged

CONTRACT_VERSION: Literal["0.1.0-experimental"] = "0.1.0-experimental"

Iterations = Annotated[int, Meta(ge=0)]
"""Unbounded, as a loop with an empty body costs nothing."""


class StatementSpan(Record, frozen=True):
    statement_start: Count
    statement_count: Count

    @property
    def indices(self) -> slice:
        return slice(self.statement_start, self.statement_start + self.statement_count)


class LiteralIndex(Tagged, frozen=True, tag="literal"):
    value: Count


class InductionIndex(Tagged, frozen=True, tag="induction"):
    offset: int


class TargetTemplate(Record, frozen=True):
    register: str
    index: LiteralIndex | InductionIndex | None = None
    """Without it, the target is the whole register."""


class GateTemplate(Record, frozen=True):
    gate: GateName
    targets: tuple[TargetTemplate, ...]
    angles: tuple[AngleExpression, ...]


class VectorParam(Tagged, frozen=True, tag="vector-param"):
    line: Count
    name: str
    size: ComptimeSource
    elements: tuple[AngleExpression, ...]
    scalar_names: tuple[str, ...]
    declaration_span: StatementSpan

    @property
    def span(self) -> StatementSpan:
        return self.declaration_span

    @property
    def uses(self) -> list[Use]:
        return [Use("vector-param", self.line, self.size)]


class RepeatNode(Tagged, frozen=True, tag="repeat"):
    line: Count
    count: ComptimeSource
    effective_iterations: Iterations
    body: tuple[GateTemplate, ...]
    expansion_span: StatementSpan

    @property
    def span(self) -> StatementSpan:
        return self.expansion_span

    @property
    def uses(self) -> list[Use]:
        return [Use("repeat", self.line, self.count)]

    @property
    def requested(self) -> int:
        return self.count.folded_value


class ForRange(Tagged, frozen=True, tag="for-range"):
    line: Count
    variable: str
    start: ComptimeSource
    end_exclusive: ComptimeSource
    effective_iterations: Iterations
    body: tuple[GateTemplate, ...]
    expansion_span: StatementSpan

    @property
    def span(self) -> StatementSpan:
        return self.expansion_span

    @property
    def uses(self) -> list[Use]:
        return [
            Use("for-start", self.line, self.start),
            Use("for-end", self.line, self.end_exclusive),
        ]

    @property
    def requested(self) -> int:
        return self.end_exclusive.folded_value - self.start.folded_value


LoopNode = RepeatNode | ForRange
StructureNode = VectorParam | RepeatNode | ForRange


class Carrier(Record, frozen=True):
    experimental: bool
    contract_version: Literal["0.1.0-experimental"]
    nodes: tuple[StructureNode, ...]

    @property
    def vectors(self) -> Vectors:
        return {node.name: node.scalar_names for node in self.nodes if type(node) is VectorParam}


def register_wires(listing: Listing) -> dict[str, range]:
    wires, start = {}, 0
    for register in listing.qubits:
        wires[register.name] = range(start, start := start + register.size)
    return wires


def lowered_loop(
    node: LoopNode, registers: Mapping[str, range], vectors: Vectors
) -> Iterator[GateCall]:
    """The statements that a loop stands for. Raises `Unresolved` where it has none."""
    for step in range(node.effective_iterations if node.body else 0):
        induction = (
            {node.variable: node.start.folded_value + step} if type(node) is ForRange else {}
        )
        for template in node.body:
            angles = tuple(lowered_angle(angle, vectors, induction) for angle in template.angles)
            operands = [_wires(target, registers, induction) for target in template.targets]
            name, controls = SPELLINGS[template.gate]
            if len(operands) != controls + GATES[name].targets or len(set(map(len, operands))) > 1:
                raise Unresolved(template.gate)
            for qubits in zip(*operands, strict=True) if operands else [()]:
                yield GateCall(template.gate, qubits, angles)


def _wires(
    target: TargetTemplate, registers: Mapping[str, range], induction: Mapping[str, int]
) -> range:
    wires = registers.get(target.register, range(0))
    if isinstance(target.index, LiteralIndex):
        wires = wires[target.index.value :][:1]
    elif isinstance(target.index, InductionIndex):
        index = sum(induction.values()) + target.index.offset
        wires = wires[index:][:1] if induction and index >= 0 else range(0)
    if not wires:
        raise Unresolved(target.register)
    return wires
