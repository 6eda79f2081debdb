"""Lowers a program to a chosen basis, and proves its oracles again."""

from collections import Counter
from collections.abc import Iterable, Mapping

from msgspec import Struct

from nm_core.diagnostics import error, suggestion
from nm_core.exporting.driver import Lowered, lowered_for, write
from nm_core.exporting.equality import prove_oracles_again
from nm_core.gates import GATES
from nm_core.ir import Gate, Module, walk
from nm_core.plugins.exporter import Exporter, Target
from nm_core.program import Program, require_program
from nm_core.verdicts import Terms, Verdict

BASIS_GATES: Mapping[str, tuple[str, int]] = {
    **{name.lower(): (name, 0) for name in GATES if name not in ("I", "iSWAPdg")},
    **{
        f"c{name.lower()}": (name, 1)
        for name in ("X", "Y", "Z", "H", "P", "Rx", "Ry", "Rz", "SWAP")
    },
    "id": ("I", 0),
    "ccx": ("X", 2),
    "ccz": ("Z", 2),
}
"""The names that a basis may list, each with its base gate and its number of controls."""

_ALIASES = {"cnot": "cx", "ccnot": "ccx", "toffoli": "ccx", "i": "id", "u3": "u", "u1": "p"}
_SETS = {"clifford+t": ("h", "s", "sdg", "t", "tdg", "x", "y", "z", "cx")}
_ALWAYS = ("measure", "reset", "barrier")


class Transpiled(Struct, frozen=True):
    program: Program
    basis: Target
    lowered: Lowered
    """Its `main` has no calls, and holds only the basis and a global phase."""
    verdicts: Mapping[str, Verdict]
    """For each lowered oracle, the proof that it equals its source."""

    @property
    def counts(self) -> dict[str, int]:
        """How many there are of each gate. Both arms of a branch count."""
        names = {meaning: name for name, meaning in BASIS_GATES.items()}
        gates = (op for op in walk(self.lowered.main.routine.body) if type(op) is Gate)
        found = Counter((gate.name, len(gate.controls)) for gate in gates)
        return dict(sorted((names[gate], count) for gate, count in found.items()))

    def export(self, format: str = "qasm3") -> str:
        """The circuit in a format that has all the gates of the basis."""
        exporter = self.program.registry.find(Exporter, format)
        for listed in self.counts:
            name, controls = BASIS_GATES[listed]
            if not exporter.target.allows(name, controls) and name not in exporter.defines:
                raise error("export.not-in-format", gate=listed, format=format)
        return write(exporter, self.lowered)


def transpile(
    program: Program, basis: str | Iterable[str], timeout: float | None = None
) -> Transpiled:
    """The program in a basis such as `rz,sx,cx` or `clifford+t`. `timeout` is for each proof."""
    require_program(program)
    target = basis_target(basis)
    lowered = lowered_for(program, target)
    circuit = Module(main=lowered.main, roots=lowered.inlined)
    verdicts = prove_oracles_again(program, circuit, Terms(timeout=timeout))
    return Transpiled(program, target, lowered, verdicts)


def basis_target(basis: str | Iterable[str]) -> Target:
    words = basis.replace(",", " ").split() if isinstance(basis, str) else list(basis)
    listed = [word.lower() for word in words if word.lower() not in _ALWAYS]
    names = [name for word in listed for name in _SETS.get(word, [_ALIASES.get(word, word)])]
    for name in names or [""]:
        if name not in BASIS_GATES:
            known = [*BASIS_GATES, *_SETS]
            close = suggestion(name, known)
            raise error("export.unknown-basis", name=name, suggestion=close, known=", ".join(known))
    gates = {BASIS_GATES[name] for name in names}
    return Target(
        name=",".join(listed),
        gates={name: 0 for name, controls in gates if not controls},
        only_controlled=frozenset(gate for gate in gates if gate[1]),
        simplify=True,
    )
