"""Writes a Python module that builds a `QuantumCircuit`."""

from nm_core.exporting import Lowered
from nm_core.exporting.layout import BitRegister
from nm_core.exporting.python import ModuleWriter, quoted
from nm_core.ir import Measure, Register

_MATCHES = '''\
def matches(bits, *patterns):
    """True where the bits fit one of the patterns, in which - stands for either value."""
    literal = {"1": expr.lift, "0": expr.logic_not}
    cases = ([literal[v](bit) for bit, v in zip(bits, p) if v != "-"] for p in patterns)
    return join(expr.logic_or, [join(expr.logic_and, case) for case in cases])


def join(by, terms):
    half = len(terms) // 2
    return by(join(by, terms[:half]), join(by, terms[half:])) if half else terms[0]'''


def write(lowered: Lowered) -> str:
    return _QiskitWriter(lowered).text()


class _QiskitWriter(ModuleWriter):
    framework = "Qiskit"
    reserved = (
        *("qc", "expr", "library", "matches", "join"),
        *("ClassicalRegister", "QuantumCircuit", "QuantumRegister"),
    )

    def __init__(self, lowered: Lowered) -> None:
        super().__init__(lowered)
        self.carried = ("qc",)

    def gate(self, name: str, angles: list[str], controls: list[str], targets: list[str]) -> str:
        if name == "GPhase":
            return f"qc.global_phase += {angles[0]}"
        if len(controls) < 2 or (len(controls) == 2 and name in ("X", "Z")):
            method = "c" * len(controls) + ("id" if name == "I" else name.lower())
            return f"qc.{method}({', '.join(angles + controls + targets)})"
        if name in ("X", "P"):
            listed = f"[{', '.join(controls)}]"
            return f"qc.mc{name.lower()}({', '.join([*angles, listed, *targets])})"
        self.imports.add("from qiskit.circuit import library")
        gate = f"library.{'Swap' if name == 'SWAP' else name.upper()}Gate({', '.join(angles)})"
        gate += f".control({len(controls)}, annotated=False)"
        return f"qc.append({gate}, [{', '.join(controls + targets)}])"

    def measure(self, op: Measure) -> list[str]:
        if len(op.wires) == 1:
            return [
                f"qc.measure({self.qubits.elements[op.wires[0]]}, {self.bits.elements[op.bits[0]]})"
            ]
        return [f"qc.measure({self.qubits.several(op.wires)}, {self.bits.several(op.bits)})"]

    def reset(self, qubit: str) -> str:
        return f"qc.reset({qubit})"

    def barrier(self, qubits: str) -> str:
        return f"qc.barrier({qubits})"

    def branch(self, bits: list[int], patterns: list[str], else_name: str) -> str:
        if len(bits) == len(patterns) == 1:
            test = f"({self.bits.elements[bits[0]]}, {patterns[0]})"
        else:
            self.imports.add("from qiskit.circuit.classical import expr")
            self.support[_MATCHES] = None
            test = f"matches({self.bits.several(bits)}, {quoted(patterns)})"
        return f"with qc.if_test({test}){else_name and f' as {else_name}'}:"

    def otherwise(self, bits: list[int], patterns: list[str], else_name: str) -> str:
        return f"with {else_name}:"

    def entry(self, qubits: list[Register], bits: list[BitRegister], body: list[str]) -> list[str]:
        classes = "ClassicalRegister, " * bool(bits) + "QuantumCircuit, QuantumRegister"
        self.imports.add(f"from qiskit import {classes}")
        return [
            *(f'{r.name} = QuantumRegister({r.size}, "{r.name}")' for r in qubits),
            *(f'{r.name} = ClassicalRegister({len(r.bits)}, "{r.name}")' for r in bits),
            f"qc = QuantumCircuit({', '.join([r.name for r in qubits] + [r.name for r in bits])})",
            *body,
            "return qc",
        ]
