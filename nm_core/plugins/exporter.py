"""What an exporter offers."""

from collections.abc import Mapping

from msgspec import Struct

from nm_core.plugins.passes import Function

MOST_OPERATIONS = 10**7
"""The most operations that lowering makes, or that are written out one by one."""


class Target(Struct, frozen=True, kw_only=True):
    """What lowering may leave in a circuit. A `GPhase` without controls may always stay."""

    name: str
    gates: Mapping[str, int | None]
    """Each base gate, with the most controls that it may have, or `None` for any number."""
    only_controlled: frozenset[tuple[str, int]] = frozenset()
    """Further gates, each under exactly so many controls: `("X", 1)` is a CNOT without an X."""
    simplify: bool = False
    """Whether to expand `main`, cancel neighbouring inverses and merge rotations."""

    def allows(self, name: str, controls: int) -> bool:
        most = self.gates.get(name, 0 if name == "GPhase" else -1)
        return most is None or controls <= most or (name, controls) in self.only_controlled


class Exporter(Struct, frozen=True, kw_only=True):
    name: str
    target: Target
    write: Function | str
    """`write(lowered)` gives the text of a `nm_core.exporting.Lowered` program."""
    build: Function | str | None = None
    """`build(text)` gives the framework's own object, if the format has one."""
    defines: frozenset[str] = frozenset()
    """Gates outside the target that `write` can define for itself, for a basis that lists them."""
    plugin: str = ""


STRICT_OPENQASM = Target(
    name="qasm3",
    gates={
        **dict.fromkeys(("X", "Y", "Z", "H", "P", "Rx", "Ry", "Rz", "SWAP")),
        **dict.fromkeys(("I", "S", "Sdg", "T", "Tdg", "SX"), 0),
    },
)
"""The gates of `stdgates.inc` whose phases the specification and Qiskit agree on."""
