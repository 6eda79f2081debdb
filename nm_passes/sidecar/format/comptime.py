"""The comptime record: each compile-time integer with the expression that it was written as."""

from typing import Literal

from nm_core.artifacts import Count
from nm_passes.sidecar.format.records import Record

StructureKind = Literal["vector-param", "repeat", "for-range"]


class ComptimeSource(Record, frozen=True):
    source_expression: str
    folded_value: int
    referenced_constants: tuple[str, ...]


def literal(value: int) -> ComptimeSource:
    return ComptimeSource(str(value), value, ())


class Constant(Record, frozen=True):
    name: str
    line: Count
    source: ComptimeSource


class Use(Record, frozen=True):
    """One structural position."""

    position: str
    line: Count
    source: ComptimeSource


class Expanded(Record, frozen=True):
    """A vector parameter or a loop of `main`. Nothing is reprinted unless the carrier holds it."""

    kind: StructureKind
    line: Count


class CapDiagnostic(Record, frozen=True):
    code: Literal["NM-COMPTIME-009"]
    line: Count
    requested: int
    effective: int


class ComptimeRecord(Record, frozen=True):
    constants: tuple[Constant, ...]
    uses: tuple[Use, ...]
    expanded: tuple[Expanded, ...]
    diagnostics: tuple[CapDiagnostic, ...]


def capped(requested: int, cap: int | None) -> int:
    """What a profile's cap makes of a number of iterations or shots."""
    return max(requested if cap is None else min(requested, cap), 0)
