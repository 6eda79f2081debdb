"""From a proved program, through the lower stage, to an exporter."""

from typing import Any

from msgspec import Struct

from nm_core.diagnostics import Diagnostic, error
from nm_core.exporting.layout import check_bits_are_measured
from nm_core.exporting.provenance import Provenance, provenance_of
from nm_core.exporting.sizes import check_size, check_width
from nm_core.ir import Entry, Module, Routine
from nm_core.plugins.exporter import Exporter, Target
from nm_core.plugins.loading import blaming, load
from nm_core.program import Program, require_program
from nm_core.reading.conventions import ShiftedModule


class Lowered(Struct, frozen=True):
    """What an exporter writes."""

    main: Entry
    """In the target's gates, with calls, repeats and branches, but no modifier."""
    provenance: Provenance
    diagnostics: tuple[Diagnostic, ...] = ()
    inlined: tuple[Routine, ...] = ()
    """The oracles as they went into `main`, if the target had their calls opened."""


def lowered_for(program: Program, target: Target) -> Lowered:
    check_width(program.main.routine)
    read = program.facts.get("syntax")
    check_bits_are_measured(
        program.main, read.assigned_at if isinstance(read, ShiftedModule) else {}
    )
    circuit: Module
    circuit, diagnostics = program.derive("circuit", target=target)
    assert circuit.main is not None
    return Lowered(circuit.main, provenance_of(program), diagnostics, circuit.roots)


def write(exporter: Exporter, lowered: Lowered) -> str:
    with blaming(exporter):
        text: str = load(exporter.write)(lowered)
    return text


def export(program: Program, format: str) -> str:
    """The program as `qasm3` text, or as a Python module for `qiskit`, `cirq` or `pennylane`."""
    require_program(program)
    exporter = program.registry.find(Exporter, format)
    return write(exporter, lowered_for(program, exporter.target))


def export_circuit(program: Program, format: str) -> Any:
    """The program as a `QuantumCircuit`, a `cirq.Circuit` or a PennyLane `QuantumScript`."""
    require_program(program)
    exporter = program.registry.find(Exporter, format)
    if exporter.build is None:
        raise error("export.text-only", format=format)
    lowered = lowered_for(program, exporter.target)
    check_size(lowered.main.routine, "export.too-large-to-build")
    text = write(exporter, lowered)
    with blaming(exporter):
        return load(exporter.build)(text)
