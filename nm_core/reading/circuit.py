"""A circuit from elsewhere, with the names that its qubits have there."""

from collections.abc import Callable, Hashable, Iterable

from msgspec import Struct

from nm_core import ir


def _nothing(_: object) -> None:
    return None


class Circuit(Struct, frozen=True):
    routine: ir.Routine
    """Without any read-out that the framework keeps apart from the operations."""
    labels: tuple[Hashable, ...] = ()
    """The labels of the last wires. The wires before them go by their numbers."""
    is_open: bool = False
    """Whether it lacks the qubits that no gate touches, so that a role may add more."""
    identify: Callable[[object], Hashable | None] = _nothing
    """The number or the label of one of the framework's qubit objects."""

    @property
    def numbered(self) -> int:
        return self.routine.width - len(self.labels)

    @property
    def qubits(self) -> list[Hashable]:
        """The number or the label of each wire."""
        return [*range(self.numbered), *self.labels]

    @staticmethod
    def registers_for(numbered: int, labels: Iterable[Hashable]) -> tuple[ir.Register, ...]:
        """`q` for the numbered wires, and a register of one qubit for each label."""
        names = [str(label) for label in labels]
        own = [ir.Register(name, wire, 1) for wire, name in enumerate(names, numbered)]
        prefix = "q"
        while prefix in names:
            prefix += "_"
        return (ir.Register(prefix, 0, numbered), *own) if numbered else tuple(own)


class ReadModule(ir.Module, frozen=True, eq=False, dict=True):
    """What a reader gives, so that a caller can name qubits as the framework does."""

    labels: tuple[Hashable, ...] = ()
    is_open: bool = False
    identify: Callable[[object], Hashable | None] = _nothing
    readout: ir.Operation | None = None
    """The last operation of `main`, if it stands for a request for results and not for a gate."""


def circuit_of(module: ir.Module, routine: ir.Routine) -> Circuit:
    """The routine of a module's `main`, as a caller sees it."""
    if not isinstance(module, ReadModule):
        return Circuit(routine)
    if module.readout and routine.body[-1:] == (module.readout,):
        routine = ir.Routine(routine.name, routine.width, routine.body[:-1], routine.registers)
    return Circuit(routine, module.labels, module.is_open, module.identify)
