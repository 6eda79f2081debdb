"""What the readers of other frameworks' circuits share."""

from nm_core.reading.circuit import Circuit, ReadModule, circuit_of

__all__ = ["Circuit", "ReadModule", "circuit_of"]
