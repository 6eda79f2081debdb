"""Writes a Python module that builds a PennyLane `QuantumScript` on integer wires."""

from nm_core.exporting import Lowered
from nm_core.exporting.keyed import KeyedWriter
from nm_core.exporting.layout import BitRegister, result_bits
from nm_core.exporting.python import quoted
from nm_core.ir import Measure, Register

_DEFAULT_SHOTS = 1024

_GATES = {
    **{(name, 0): name for name in ("X", "Y", "Z", "H", "S", "T", "SX", "SWAP")},
    **{(name, 0): name.upper() for name in ("Rx", "Ry", "Rz", "iSWAP")},
    **{(name, 1): f"C{name.upper()}" for name in ("Y", "Z", "H", "Rx", "Ry", "Rz", "SWAP")},
    **{(f"R{axes}", 0): f"Ising{axes}" for axes in ("XX", "YY", "ZZ")},
    ("I", 0): "Identity",
    ("U", 0): "U3",
    ("P", 0): "PhaseShift",
    ("P", 1): "ControlledPhaseShift",
    ("X", 1): "CNOT",
    ("X", 2): "Toffoli",
    ("Z", 2): "CCZ",
}

_WHEN = '''\
@contextmanager
def when(condition):
    """Puts the operations of a block under a condition on measurements."""
    with qml.queuing.AnnotatedQueue() as block:
        yield
    for op in block.queue:
        if isinstance(op, qml.ops.Conditional):
            qml.ops.Conditional(condition & op.meas_val, op.base)
        elif not isinstance(op, qml.Barrier):
            qml.ops.Conditional(condition, op)'''

_MATCHES = '''\
def matches(measured, keys, *patterns):
    """True where the bits fit one of the patterns, in which - stands for either value."""
    cases = ([measured[key] == int(v) for key, v in zip(keys, p) if v != "-"] for p in patterns)
    return join(operator.or_, [join(operator.and_, case) for case in cases])


def join(by, terms):
    half = len(terms) // 2
    return by(join(by, terms[:half]), join(by, terms[half:])) if half else terms[0]'''


def write(lowered: Lowered) -> str:
    return _PennyLaneWriter(lowered).text()


class _PennyLaneWriter(KeyedWriter):
    framework = "PennyLane"
    reserved = (
        *("qml", "operator", "contextmanager", "isinstance"),
        *("measured", "queue", "when", "matches", "join"),
    )
    has_conditional_reset = False

    def __init__(self, lowered: Lowered) -> None:
        super().__init__(lowered)
        self.carried = ("measured",) if self.final is None else ()
        self.imports.add("import pennylane as qml")

    def gate(self, name: str, angles: list[str], controls: list[str], targets: list[str]) -> str:
        if name == "GPhase":
            # PennyLane's GlobalPhase(a) is exp(-ia).
            opposite = angles[0][1:] if angles[0][0] == "-" else f"-{angles[0]}"
            return f"qml.GlobalPhase({opposite})"
        if name.endswith("dg"):
            return f"qml.adjoint({self.gate(name[:-2], angles, controls, targets)})"
        if (name, len(controls)) not in _GATES:
            return f"qml.ctrl({self.gate(name, angles, [], targets)}, [{', '.join(controls)}])"
        wires = ", ".join(controls + targets)
        listed = f"[{wires}]" if controls or len(targets) > 1 else wires
        return f"qml.{_GATES[name, len(controls)]}({', '.join([*angles, listed])})"

    def measure(self, op: Measure) -> list[str]:
        return [
            f"measured[{self.bits.elements[bit]}] = qml.measure({self.qubits.elements[wire]})"
            for wire, bit in zip(op.wires, op.bits, strict=True)
        ]

    def reset(self, qubit: str) -> str:
        return f"qml.measure({qubit}, reset=True)"

    def barrier(self, qubits: str) -> str:
        return f"qml.Barrier({qubits})"

    def branch(self, bits: list[int], patterns: list[str], else_name: str) -> str:
        self.imports.add("from contextlib import contextmanager")
        self.support[_WHEN] = None
        if len(bits) == len(patterns) == 1:
            return f"with when(measured[{self.bits.elements[bits[0]]}] == {patterns[0]}):"
        self.imports.add("import operator")
        self.support[_MATCHES] = None
        return f"with when(matches(measured, {self.bits.several(bits)}, {quoted(patterns)})):"

    def entry(self, qubits: list[Register], bits: list[BitRegister], body: list[str]) -> list[str]:
        main, width = self.lowered.main, self.main.width
        shots = (main.collect.count if main.collect else main.shots) or _DEFAULT_SHOTS
        measures = bool(main.routine.budget.measurements)
        # A script orders its wires by first use.
        first = [f"qml.Identity(range({width}))  # fixes the order of the wires"] if width else []
        outcome = self._counts(bits) if measures else f"qml.probs(range({main.routine.width}))"
        return [
            *(f"{r.name} = range({r.start}, {r.start + r.size})" for r in qubits),
            *self.keys(bits),
            *(f"{name} = {{}}" for name in self.carried),
            "with qml.queuing.AnnotatedQueue() as queue:",
            *(f"    {line}" for line in (*first, *body, *[outcome] * bool(width))),
            f"return qml.tape.QuantumScript.from_queue(queue{f', shots={shots}' * measures})",
        ]

    def _counts(self, registers: list[BitRegister]) -> str:
        """Keyed by the returned bits if they are plain, else by all that were measured."""
        bits = result_bits(self.lowered.main) or [bit for r in registers for bit in r.bits]
        if self.final is None:
            keys = self.bits.several(bits)
            return f"qml.counts([measured[key] for key in {keys} if key in measured])"
        wires = [self.final[bit] for bit in bits if bit in self.final]
        return f"qml.counts(wires={self.qubits.several(wires)})"
