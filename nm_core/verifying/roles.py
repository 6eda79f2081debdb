"""Which qubits of someone else's circuit a caller means, and the wires that they get."""

import re
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from typing import cast

from msgspec.structs import replace

from nm_core import ir
from nm_core.diagnostics import error, suggestion
from nm_core.reading import Circuit
from nm_core.source import Source, Span

Role = str | int | Iterable[object] | Hashable
"""A number, a framework's qubit, a text such as `"a, b[3], 0..7"`, or any collection of these."""

_ITEM = re.compile(r"[^,\s](?:[^,]*[^,\s])?")
_NUMBERS = r"([0-9]{1,9})(?:\s*\.\.([<=]?)\s*([0-9]{1,9}))?"
_BARE = re.compile(_NUMBERS)
_ELEMENTS = re.compile(rf"([^\s\[]+)\s*\[\s*{_NUMBERS}\s*\]")


class Layout:
    """The qubits of a circuit, of any that it is compared with, and of the roles.

    A qubit is a number or a label. Numbers are their own wires, and labels take those after them.
    """

    def __init__(self, circuits: Sequence[Circuit], limit: int) -> None:
        self._circuit = circuits[0]
        self._numbered = max(circuit.numbered for circuit in circuits)
        self._labels = dict.fromkeys(label for circuit in circuits for label in circuit.labels)
        self._limit = limit if self._circuit.is_open else self._numbered
        self._named: dict[Hashable, str] = {}
        self._idle: list[Hashable] = []
        own = self._circuit.qubits
        self._registers = {
            register.name: own[register.start : register.start + register.size]
            for register in self._circuit.routine.registers
        }

    def assign(self, roles: Mapping[str, Role]) -> dict[str, ir.Wires]:
        """The wires of each role. This settles the layout."""
        qubits = {
            name: [self._claim(*found, name) for found in self._qubits(role, name)]
            for name, role in roles.items()
        }
        unnamed = [label for label in self._labels if label not in self._named]
        if self._idle and unnamed:
            # More likely a slip than an idle qubit, and the verdict would be on the wrong circuit.
            raise error("roles.unnamed", name=self._idle[0], label=repr(unnamed[0]))
        numbers = [qubit for qubit in self._named if isinstance(qubit, int)]
        self._numbered = max([self._numbered, *(number + 1 for number in numbers)])
        self._labels |= dict.fromkeys(q for q in self._named if not isinstance(q, int))
        return {name: self._wires(found) for name, found in qubits.items()}

    def placed(self, circuit: Circuit) -> ir.Routine:
        """A circuit on the settled wires."""
        routine, width = circuit.routine, self._numbered + len(self._labels)
        wires = self._wires(circuit.qubits)
        registers = routine.registers
        if circuit.is_open:
            registers = Circuit.registers_for(self._numbered, self._labels)
        if wires == tuple(range(routine.width)):
            return replace(routine, width=width, registers=registers)
        call = ir.Call(replace(routine, name=f"{routine.name}#body", bit_count=0), wires)
        return replace(routine, width=width, registers=registers, body=(call,))

    def _wires(self, qubits: Iterable[Hashable]) -> ir.Wires:
        places = {label: wire for wire, label in enumerate(self._labels, self._numbered)}
        return tuple(qubit if isinstance(qubit, int) else places[qubit] for qubit in qubits)

    def _claim(self, qubit: Hashable, span: Span | None, role: str) -> Hashable:
        if isinstance(qubit, int) and not 0 <= qubit < self._limit:
            raise error("roles.out-of-range", span, index=qubit, count=self._limit)
        if qubit in self._named:
            name = self._circuit.routine.wire_name(qubit) if isinstance(qubit, int) else qubit
            raise error("roles.twice", span, name=name, first=self._named[qubit], second=role)
        if qubit >= self._numbered if isinstance(qubit, int) else qubit not in self._labels:
            self._idle.append(qubit)
        self._named[qubit] = role
        return qubit

    def _qubits(self, role: object, name: str) -> Iterator[tuple[Hashable, Span | None]]:
        circuit = self._circuit
        if _is_among(role, self._labels):
            yield role, None
        elif isinstance(role, str):
            yield from self._listed(Source(role, f"--{name}"))
        elif isinstance(role, Integral) and not isinstance(role, bool):
            yield int(role), None
        elif (qubit := circuit.identify(role)) is not None:
            yield qubit, None
        elif isinstance(role, set | frozenset) and name != "clean":
            raise error("roles.unordered", role=name)
        elif hasattr(role, "__iter__") or hasattr(role, "__getitem__"):
            # Qiskit's registers are sequences only by the second.
            for part in cast(Iterable[object], role):
                yield from self._qubits(part, name)
        else:
            raise error("roles.not-a-qubit", value=repr(role), role=name)

    def _listed(self, source: Source) -> Iterator[tuple[Hashable, Span | None]]:
        for item in _ITEM.finditer(source.text):
            span = Span(source, *item.span())
            yield from ((qubit, span) for qubit in self._item(item[0], span))

    def _item(self, text: str, span: Span) -> Sequence[Hashable]:
        if text in self._registers:
            return self._registers[text]
        if numbers := _BARE.fullmatch(text):
            return _closed(numbers[1], numbers[2], numbers[3], span)
        elements = _ELEMENTS.fullmatch(text)
        name = elements[1] if elements else text
        if elements and name in self._registers:
            register = self._registers[name]
            places = _closed(elements[2], elements[3], elements[4], span)
            if places.stop > len(register):
                raise error("roles.out-of-range", span, index=places[-1], count=len(register))
            return register[places.start : places.stop]
        if self._labels and (label := self._circuit.identify(text)) is not None:
            return [label]
        if not name.isidentifier():
            raise error("roles.malformed", span)
        known = ", ".join(self._registers)
        close = suggestion(name, self._registers)
        raise error("roles.unknown-register", span, name=name, suggestion=close, known=known)


def _is_among(value: object, labels: Container[object]) -> bool:
    try:
        return value in labels
    except TypeError:
        return False


def _closed(first: str, bound: str | None, last: str | None, span: Span) -> range:
    numbers = range(int(first), int(last or first) + (bound != "<"))
    if not numbers:
        raise error("roles.empty-range", span)
    return numbers
