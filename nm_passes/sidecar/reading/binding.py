"""Ties a listing to an OpenQASM file, statement by statement."""

from collections.abc import Iterator
from itertools import accumulate

from msgspec.structs import replace

from nm_core import Exporter, ir
from nm_core.exporting import Lowered
from nm_core.exporting.driver import write
from nm_core.exporting.layout import bit_registers
from nm_core.exporting.provenance import Provenance
from nm_core.exporting.strict import Branches
from nm_core.exporting.text import Namer
from nm_core.plugins.exporter import STRICT_OPENQASM
from nm_core.plugins.registry import Registry
from nm_passes.lower import lower
from nm_passes.lower.synthesis import Synthesiser
from nm_passes.lower.variants import lower_routine


def exports_to(entry: ir.Entry, qasm: str, registry: Registry) -> bool:
    """Whether a rebuilt listing gives this very OpenQASM, comments apart."""
    circuit = lower(ir.Module(main=entry), STRICT_OPENQASM).main
    assert circuit is not None
    lowered = Lowered(circuit, Provenance("", "", (), (), ()))
    return _code(write(registry.find(Exporter, "qasm3"), lowered)) == _code(qasm)


def _code(qasm: str) -> list[str]:
    return [line for line in qasm.split("\n") if not line.startswith("//")]


def qasm_positions(entry: ir.Entry, skipped: int) -> list[int]:
    """Where each statement starts among those that follow the file's declarations.

    The first `skipped` are parameters, which the entry lacks.
    """
    return [0] * skipped + list(accumulate(_sizes(entry), initial=0))


def _sizes(entry: ir.Entry) -> Iterator[int]:
    routine, synthesiser = entry.routine, Synthesiser(STRICT_OPENQASM)
    branches = Branches(bit_registers(entry, Namer()))
    for op in routine.body:
        if type(op) is ir.Gate:
            is_native = STRICT_OPENQASM.allows(op.name, len(op.controls))
            yield 1 if is_native else len(synthesiser.lower(op, routine.width))
        elif type(op) is ir.If:
            alone = lower_routine(replace(routine, body=(op,)), synthesiser)
            yield sum(map(_size, branches.simplified(alone.body)))
        else:
            yield _size(op)


def _size(op: ir.Operation) -> int:
    if isinstance(op, ir.Measure | ir.Reset):
        return len(op.wires)
    return int(bool(op.wires)) if isinstance(op, ir.Barrier) else int(type(op) is not ir.Assert)
