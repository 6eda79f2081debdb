"""Writes strict OpenQASM 3: the expanded circuit, in forms that every reader agrees on."""

from collections.abc import Iterable

from nm_core.exporting import Lowered
from nm_core.exporting.layout import bit_names, bit_registers, element_names, qubit_registers
from nm_core.exporting.strict import strict_operations
from nm_core.exporting.text import Namer, angle_text
from nm_core.ir import Apply, Barrier, Bit, Const, Gate, If, Measure, Operation, Reset, bits_read
from nm_exporter_qasm3.plugin import DEFINITIONS

_KEYWORDS = """OPENQASM include defcalgrammar def cal defcal gate extern box let break continue if
    else end return for while in switch case default nop pragma input output const readonly mutable
    qreg qubit creg bool bit int uint float angle complex array void duration stretch gphase inv
    pow ctrl negctrl dim durationof delay reset measure barrier true false im dt ns us ms"""
_BUILT_IN = """pi tau euler U arccos arcsin arctan ceiling cos exp floor log mod popcount rotl rotr
    sin sqrt tan real imag sizeof port frame waveform"""
_STANDARD_GATES = """p x y z h s sdg t tdg sx rx ry rz cx cy cz cp crx cry crz ch swap ccx cswap cu
    CX phase cphase id u1 u2 u3 u sxdg iswap rxx ryy rzz"""
RESERVED = frozenset(f"{_KEYWORDS} {_BUILT_IN} {_STANDARD_GATES}".split())


def write(lowered: Lowered) -> str:
    routine, namer = lowered.main.routine, Namer(RESERVED)
    qubits = qubit_registers(routine.registers, routine.width, namer)
    bits = bit_registers(lowered.main, namer)
    lines = [f"qubit[{register.size}] {register.name};" for register in qubits]
    lines += [f"bit[{len(register.bits)}] {register.name};" for register in bits]
    lines.append("")
    statements = _Statements(element_names(qubits), bit_names(bits), lines)
    statements.write(strict_operations(routine, bits), "")
    header = lowered.provenance.comment("//", "OpenQASM") + 'include "stdgates.inc";'
    definitions = [text for name, text in DEFINITIONS.items() if name in statements.gates_used]
    return "\n".join(["OPENQASM 3.0;", header, *definitions, "", *lines, ""])


class _Statements:
    def __init__(self, qubits: list[str], bits: list[str], lines: list[str]) -> None:
        self._qubits = qubits
        self._bits = bits
        self._lines = lines
        self._heads: dict[tuple[str, int, tuple[float, ...]], str] = {}

    @property
    def gates_used(self) -> set[str]:
        return {name for name, _, _ in self._heads}

    def write(self, operations: Iterable[Operation], indent: str) -> None:
        qubits, heads, add = self._qubits, self._heads, self._lines.append
        for op in operations:
            if type(op) is not Gate:
                self._other(op, indent)
                continue
            key = op.name, len(op.controls), op.angles
            head = heads.get(key) or heads.setdefault(key, _head(op))
            wires = op.controls + op.targets
            if len(wires) == 2:
                add(f"{indent}{head}{qubits[wires[0]]}, {qubits[wires[1]]};")
            else:
                add(f"{indent}{head}{', '.join([qubits[wire] for wire in wires])};")

    def _other(self, op: Operation, indent: str) -> None:
        qubits, lines = self._qubits, self._lines
        match op:
            case Measure():
                for wire, bit in zip(op.wires, op.bits, strict=True):
                    lines.append(f"{indent}{self._bits[bit]} = measure {qubits[wire]};")
            case Reset():
                lines += [f"{indent}reset {qubits[wire]};" for wire in op.wires]
            case Barrier(wires) if wires:
                lines.append(f"{indent}barrier {', '.join(qubits[wire] for wire in wires)};")
            case If():
                self._branch(op, indent)

    def _branch(self, branch: If, indent: str) -> None:
        then, otherwise = branch.body, branch.otherwise
        match branch.condition:
            case Bit(index) if not then:
                test, then, otherwise = f"!{self._bits[index]}", otherwise, ()
            case Bit(index):
                test = self._bits[index]
            case Apply(_, (register, Const(value))):
                test = f"{self._bits[bits_read(register)[0]].partition('[')[0]} == {value}"
        self._lines.append(f"{indent}if ({test}) {{")
        self.write(then, indent + "  ")
        if otherwise:
            self._lines.append(f"{indent}}} else {{")
            self.write(otherwise, indent + "  ")
        self._lines.append(f"{indent}}}")


def _head(gate: Gate) -> str:
    """All of a statement that comes before its qubits."""
    name, controls = "id" if gate.name == "I" else gate.name.lower(), len(gate.controls)
    if controls == 1 or (name, controls) == ("x", 2):
        name = "c" * controls + name
    elif controls:
        name = f"ctrl({controls}) @ {name}"
    if gate.angles:
        name += f"({', '.join(map(angle_text, gate.angles))})"
    return f"{name} " if gate.targets else name
