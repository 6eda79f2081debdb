"""Steps through one shot of a program, or traces one input through an oracle."""

from nm_passes.debugging.factors import Factor
from nm_passes.debugging.inputs import counterexample_of, oracle_to_trace, read_input
from nm_passes.debugging.session import Session, Snapshot
from nm_passes.debugging.tracing import Event, Trace, trace_input

__all__ = [
    "Event",
    "Factor",
    "Session",
    "Snapshot",
    "Trace",
    "counterexample_of",
    "oracle_to_trace",
    "read_input",
    "trace_input",
]
