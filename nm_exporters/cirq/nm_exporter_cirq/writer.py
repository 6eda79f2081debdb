"""Writes a Python module that builds a `cirq.Circuit` on `LineQubit`s."""

from nm_core.exporting import Lowered
from nm_core.exporting.keyed import KeyedWriter
from nm_core.exporting.layout import BitRegister
from nm_core.exporting.python import quoted
from nm_core.ir import Measure, Register

_GATES = {
    **{name: f"cirq.{name}" for name in ("I", "X", "Y", "Z", "H", "S", "T", "SWAP")},
    "Sdg": "(cirq.S**-1)",
    "Tdg": "(cirq.T**-1)",
    "SX": "(cirq.X**0.5)",
    "SXdg": "(cirq.X**-0.5)",
    "iSWAP": "cirq.ISWAP",
    "Rx": "cirq.rx({})",
    "Ry": "cirq.ry({})",
    "Rz": "cirq.rz({})",
    "P": "cirq.ZPowGate(exponent={} / pi)",
    # Without the shift, these carry an extra phase of half the angle.
    "RXX": "cirq.XXPowGate(exponent={} / pi, global_shift=-0.5)",
    "RYY": "cirq.YYPowGate(exponent={} / pi, global_shift=-0.5)",
    "RZZ": "cirq.ZZPowGate(exponent={} / pi, global_shift=-0.5)",
}
_CONTROLLED = {
    ("X", 1): "cirq.CNOT",
    ("X", 2): "cirq.CCNOT",
    ("Z", 1): "cirq.CZ",
    ("Z", 2): "cirq.CCZ",
    ("SWAP", 1): "cirq.CSWAP",
    ("P", 1): "cirq.cphase({})",
}

_WHEN = '''\
@contextmanager
def when(ops, condition):
    """Puts the operations of a block under a classical condition."""
    start = len(ops)
    yield
    ops[start:] = [op.with_classical_controls(condition) for op in ops[start:]]'''

_MATCHES = '''\
def matches(keys, *patterns):
    """True where the bits fit one of the patterns, in which - stands for either value."""
    bits = [sympy.Symbol(key) for key in keys]
    cases = ([sympy.Eq(bit, int(v)) for bit, v in zip(bits, p) if v != "-"] for p in patterns)
    return sympy.Or(*(sympy.And(*case) for case in cases))'''


def write(lowered: Lowered) -> str:
    return _CirqWriter(lowered).text()


class _CirqWriter(KeyedWriter):
    framework = "Cirq"
    reserved = (
        "cirq",
        "sympy",
        "cmath",
        "contextmanager",
        "ops",
        "idle",
        "when",
        "matches",
        "set",
        "sorted",
    )
    has_conditional_reset = True

    def __init__(self, lowered: Lowered) -> None:
        super().__init__(lowered)
        self.carried = ("ops",)
        self.imports.add("import cirq")

    def gate(self, name: str, angles: list[str], controls: list[str], targets: list[str]) -> str:
        if name == "GPhase":
            self.imports.add("import cmath")
            return f"ops.append(cirq.global_phase_operation(cmath.rect(1, {angles[0]})))"
        if gate := _CONTROLLED.get((name, len(controls))):
            return f"ops.append({gate.format(*angles)}({', '.join(controls + targets)}))"
        under = f".controlled_by({', '.join(controls)})" if controls else ""
        return f"ops.append({_GATES[name].format(*angles)}({', '.join(targets)}){under})"

    def measure(self, op: Measure) -> list[str]:
        return [
            f"ops.append(cirq.measure({self.qubits.elements[wire]}, key={self.bits.elements[bit]}))"
            for wire, bit in zip(op.wires, op.bits, strict=True)
        ]

    def reset(self, qubit: str) -> str:
        return f"ops.append(cirq.reset({qubit}))"

    def barrier(self, qubits: str) -> str:
        self.remarks["Comment only: barriers, which Cirq does not have"] = None
        return f"# barrier {qubits}"

    def branch(self, bits: list[int], patterns: list[str], else_name: str) -> str:
        self.imports.add("from contextlib import contextmanager")
        self.support[_WHEN] = None
        if patterns == ["1"]:
            return f"with when(ops, {self.bits.elements[bits[0]]}):"
        self.imports.add("import sympy")
        self.support[_MATCHES] = None
        return f"with when(ops, matches({self.bits.several(bits)}, {quoted(patterns)})):"

    def entry(self, qubits: list[Register], bits: list[BitRegister], body: list[str]) -> list[str]:
        return [
            *(f"{r.name} = cirq.LineQubit.range({r.start}, {r.start + r.size})" for r in qubits),
            *self.keys(bits),
            "ops = []",
            *body,
            *self._final_measurements(bits),
            "# Cirq leaves out a qubit that nothing acts on, which would shift the others.",
            f"idle = set(cirq.LineQubit.range({self.main.width}))",
            "idle.difference_update(*(op.qubits for op in ops))",
            "return cirq.Circuit(cirq.I.on_each(sorted(idle)), ops)",
        ]

    def _final_measurements(self, bits: list[BitRegister]) -> list[str]:
        """One for each whole register, under its name. Part of a register goes bit by bit."""
        final, lines = self.final or {}, []
        for register in bits:
            wires = [final[bit] for bit in register.bits if bit in final]
            keyed = [(self.qubits.several(wires), register.name)]
            if len(wires) < len(register.bits):
                measured = [bit for bit in register.bits if bit in final]
                keyed = [(self.qubits.elements[final[b]], self.bits.elements[b]) for b in measured]
            lines += [f'ops.append(cirq.measure({qubits}, key="{key}"))' for qubits, key in keyed]
        return lines
