"""Writes a lowered program as a Python module: a function for each routine, and `build_circuit`.

An exporter subclasses `ModuleWriter` with its framework's spelling of each operation.
"""

import keyword
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from msgspec.structs import replace

from nm_core.exporting.conditions import Case, decide, patterns
from nm_core.exporting.driver import Lowered
from nm_core.exporting.layout import (
    BitRegister,
    bit_names,
    bit_registers,
    element_names,
    qubit_registers,
)
from nm_core.exporting.text import Namer, angle_text, comment_text
from nm_core.ir import (
    Assert,
    Barrier,
    Body,
    Call,
    Gate,
    If,
    Measure,
    Operation,
    Register,
    Repeat,
    Reset,
    Routine,
    reachable,
)

_RESERVED = (*keyword.kwlist, "build_circuit", "pi", "input", "int", "len", "list", "range", "zip")
_DEEPEST_BLOCK = 12
"""Python refuses 20 nested blocks, so what lies deeper moves to a function of its own."""
_LONGEST_BLOCK = 2000
"""Python takes kilobytes to compile a line, so a longer block is cut into functions."""
_SECTION_END = "\n\n\n"


def build_circuit(text: str) -> Any:
    """The circuit of a module that one of our writers has just written."""
    namespace: dict[str, Any] = {"__name__": "nm_export"}
    for section in text.split(_SECTION_END):
        exec(compile(section, "<export>", "exec"), namespace)
    return namespace["build_circuit"]()


def quoted(patterns: list[str]) -> str:
    return ", ".join(f'"{pattern}"' for pattern in patterns)


class Places:
    """How one function spells its qubits, or its bits."""

    def __init__(self, elements: list[str], sizes: dict[str, int]) -> None:
        self.elements = elements
        self._sizes = sizes

    def several(self, indices: Iterable[int]) -> str:
        """An expression for a sequence, by whole registers and slices where it can be."""
        runs: list[tuple[str, int, int]] = []
        for index in indices:
            name, _, offset = self.elements[index][:-1].partition("[")
            follows = bool(runs) and (runs[-1][0], runs[-1][2]) == (name, int(offset))
            runs.append((name, runs.pop()[1] if follows else int(offset), int(offset) + 1))
        parts = [self._run(*run) for run in runs]
        if len(runs) == 1 and runs[0][1:] == (0, self._sizes[runs[0][0]]):
            return runs[0][0]
        return parts[0][1:] if len(parts) == 1 and parts[0][0] == "*" else f"[{', '.join(parts)}]"

    def _run(self, name: str, start: int, end: int) -> str:
        if end - start == 1:
            return f"{name}[{start}]"
        return f"*{name}" if end - start == self._sizes[name] else f"*{name}[{start}:{end}]"


class ModuleWriter(ABC):
    framework: ClassVar[str]
    reserved: ClassVar[tuple[str, ...]]
    """The names that the generated code uses for itself."""

    def __init__(self, lowered: Lowered) -> None:
        self.lowered = lowered
        self.main = lowered.main.routine
        self.carried: tuple[str, ...] = ()
        """The variables that every function hands on, such as the circuit being built."""
        self.imports: set[str] = set()
        self.support: dict[str, None] = {}
        """The source of the fixed functions that the module turns out to need."""
        self.remarks: dict[str, None] = {}
        self.qubits = self.bits = Places([], {})
        self._helpers: dict[Routine, tuple[str, list[Register]]] = {}
        self._pending: list[Routine] = []
        self._globals: set[str] = set()
        self._routine = self.main
        self._templates: dict[tuple[object, ...], str] = {}

    @abstractmethod
    def gate(self, name: str, angles: list[str], controls: list[str], targets: list[str]) -> str:
        """The statement for a gate of the target."""

    @abstractmethod
    def measure(self, op: Measure) -> list[str]: ...
    @abstractmethod
    def reset(self, qubit: str) -> str: ...
    @abstractmethod
    def barrier(self, qubits: str) -> str: ...
    @abstractmethod
    def branch(self, bits: list[int], patterns: list[str], else_name: str) -> str:
        """The `with` line of a block that runs where the bits fit one of the patterns.

        If an `otherwise` block follows, `else_name` is a variable that can link the two.
        """

    @abstractmethod
    def entry(self, qubits: list[Register], bits: list[BitRegister], body: list[str]) -> list[str]:
        """The lines of `build_circuit` around those of its operations."""

    def otherwise(self, bits: list[int], patterns: list[str], else_name: str) -> str:
        """The `with` line of the block that follows a `branch`, given its own patterns."""
        return self.branch(bits, patterns, "")

    def text(self) -> str:
        namer = Namer({*_RESERVED, *self.reserved})
        self._pending = list(reachable(self.main.callees))
        names = [namer.claim(routine.name) for routine in self._pending]
        self._globals = {*_RESERVED, *self.reserved, *names}
        for routine, name in zip(self._pending, names, strict=True):
            self._declare(routine, name)
        entry = self._entry()
        # The list grows while it is read, as deep blocks move out.
        functions = [self._helper(routine) for routine in self._pending]
        header = self.lowered.provenance.comment("#", self.framework, tuple(self.remarks))
        imports = "\n".join(sorted(self.imports, key=lambda line: line.split()[1]))
        return _SECTION_END.join([f"{header}\n{imports}", *self.support, *functions, entry]) + "\n"

    def _declare(self, routine: Routine, name: str) -> None:
        namer = Namer(self._globals)
        namer.claim("bits")
        self._helpers[routine] = name, qubit_registers(routine.registers, routine.width, namer)

    def _enter(
        self, routine: Routine, qubits: list[Register], bits: list[BitRegister]
    ) -> list[str]:
        self._routine = routine
        self.qubits = Places(element_names(qubits), {r.name: r.size for r in qubits})
        self.bits = Places(bit_names(bits), {r.name: len(r.bits) for r in bits})
        return self._block(routine.body, 0)

    def _entry(self) -> str:
        namer = Namer(self._globals)
        qubits = qubit_registers(self.main.registers, self.main.width, namer)
        bits = bit_registers(self.lowered.main, namer)
        body = self.entry(qubits, bits, self._enter(self.main, qubits, bits))
        return "\n    ".join(["def build_circuit():", *body])

    def _helper(self, routine: Routine) -> str:
        name, qubits = self._helpers[routine]
        bits = [BitRegister("bits", (*range(routine.bit_count),))] if _has_bits(routine) else []
        parameters = ", ".join([*self.carried, *(r.name for r in qubits), *(r.name for r in bits)])
        return "\n    ".join([f"def {name}({parameters}):", *self._enter(routine, qubits, bits)])

    def _block(self, body: Body, depth: int) -> list[str]:
        # A function of its own costs time for each qubit and bit that it is handed.
        most = _LONGEST_BLOCK + (self._routine.width + self._routine.bit_count) // 10
        if depth > _DEEPEST_BLOCK or len(body) > most:
            body = tuple(self._moved_out(body[i : i + most]) for i in range(0, len(body), most))
        lines: list[str] = []
        qubit = self.qubits.elements.__getitem__
        for op in body:
            if type(op) is Gate:
                lines.append(self._template(op).format(*map(qubit, op.controls + op.targets)))
            else:
                lines += self._statement(op, depth)
        return lines if any(line[0] != "#" for line in lines) else [*lines, "pass"]

    def _template(self, gate: Gate) -> str:
        key = gate.name, len(gate.controls), gate.angles
        if key not in self._templates:
            angles = [angle_text(angle) for angle in gate.angles]
            blanks = [f"{{{i}}}" for i in range(len(gate.controls) + len(gate.targets))]
            split = len(gate.controls)
            self._templates[key] = self.gate(gate.name, angles, blanks[:split], blanks[split:])
            if re.search(r"\bpi\b", self._templates[key]):
                self.imports.add("from math import pi")
        return self._templates[key]

    def _statement(self, op: Operation, depth: int) -> list[str]:
        match op:
            case Call():
                return [self._call(op)]
            case Repeat():
                return [f"for _ in range({op.count}):", *self._nested(op.body, depth)]
            case If():
                return self._branch(op, depth)
            case Measure():
                return self.measure(op)
            case Reset():
                return [self.reset(self.qubits.elements[wire]) for wire in op.wires]
            case Barrier():
                return [self.barrier(self.qubits.several(op.wires))] if op.wires else []
            case Assert():
                return [
                    f"# Not checked here: {comment_text(op.span.text if op.span else 'assert')}"
                ]
        raise ValueError(f"a lowered body cannot hold {type(op).__name__}")

    def _nested(self, body: Body, depth: int) -> list[str]:
        return [f"    {line}" for line in self._block(body, depth + 1)]

    def _call(self, call: Call) -> str:
        name, registers = self._helpers[call.routine]
        views = [self.qubits.several(call.wires[r.start : r.start + r.size]) for r in registers]
        bits = [self.bits.several(call.bits)] if _has_bits(call.routine) else []
        return f"{name}({', '.join([*self.carried, *views, *bits])})"

    def _branch(self, branch: If, depth: int) -> list[str]:
        decision = decide(branch.condition, branch.span)
        arms: Sequence[tuple[list[Case], Body]]
        arms = (decision.holds, branch.body), (decision.fails, branch.otherwise)
        arms = [(cases, body) for cases, body in arms if cases and body]
        if not (decision.holds and decision.fails):
            return self._block(arms[0][1], depth) if arms else []
        else_name = f"_else{depth or ''}" if len(arms) == 2 else ""
        lines: list[str] = []
        for opening, (cases, body) in zip((self.branch, self.otherwise), arms, strict=False):
            lines += opening(*patterns(cases), else_name), *self._nested(body, depth)
        return lines

    def _moved_out(self, body: Body) -> Call:
        routine = replace(self._routine, body=body)
        self._declare(routine, f"_block_{len(self._helpers)}")
        self._pending.append(routine)
        return Call(routine, (*range(routine.width),), (*range(routine.bit_count),))


def _has_bits(routine: Routine) -> bool:
    return bool(routine.bit_count and (routine.budget.measurements or routine.budget.conditions))
