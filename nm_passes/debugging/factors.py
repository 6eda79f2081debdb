"""A state as it is shown: a product over the sets of registers that are entangled."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from nm_core.ir import Register

MOST_TERMS = 16
CERTAIN = 1e-10
"""An amplitude below this counts for nothing."""


class Term(Struct, frozen=True):
    values: tuple[str, ...]
    """The bits of each register."""
    amplitude: complex


class Factor(Struct, frozen=True):
    """The state of some registers that no other is entangled with."""

    registers: tuple[str, ...]
    terms: list[Term]
    """The largest first."""
    count: int
    """How many terms there are, listed or not."""

    @classmethod
    def of(
        cls, registers: Sequence[Register], terms: Iterable[Term], count: int, scale: complex = 1
    ) -> "Factor":
        """Terms are ordered before they are scaled, as a wide product's amplitudes underflow."""
        ordered = sorted(terms, key=lambda term: (-size_of(term.amplitude), term.values))
        scaled = [Term(term.values, complex(scale * term.amplitude)) for term in ordered]
        return cls(tuple(register.name for register in registers), scaled, count)

    def to_json(self) -> dict[str, object]:
        amplitudes = [
            {
                "bits": dict(zip(self.registers, term.values, strict=True)),
                "real": term.amplitude.real,
                "imaginary": term.amplitude.imag,
            }
            for term in self.terms
        ]
        complete = self.count == len(self.terms)
        return {"registers": self.registers, "amplitudes": amplitudes, "complete": complete}


def size_of(amplitude: complex) -> float:
    """Rounded, so that noise does not order equal amplitudes."""
    return float(f"{abs(amplitude):.9g}")
