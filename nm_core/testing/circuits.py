"""The small circuits and exact answers that the conformance suites share."""

import math
from collections.abc import Mapping
from random import Random

import numpy as np

from nm_core import ir
from nm_core.gates import GATES
from nm_core.ir_text.parsing import parse_ir
from nm_core.semantics.dense import basis_state, evolve

GATE_FORMS = [(name, controls) for name in GATES for controls in (0, 1, 2)] + [("X", 3), ("Z", 3)]
"""Each base gate, with a number of controls."""

Distribution = Mapping[str, float]


def module_of(body: ir.Body, width: int, measured: bool = False) -> ir.Module:
    wires = tuple(range(width))
    body += (ir.Measure(wires, wires),) if measured else ()
    routine = ir.Routine("main", width, body, bit_count=width if measured else 0)
    return ir.Module(main=ir.Entry("main", routine, ir.bit_string(wires) if measured else None))


def program_text(wires: int, bits: int, body: str, routines: str = "") -> ir.Module:
    """A module whose `main` returns all its bits. Semicolons in the IR text stand for new lines."""
    result = f"result(bits({' '.join(f'b{bit}' for bit in range(bits))}))" if bits else ""
    text = (
        f"{routines};routine main wires({wires}) bits({bits}) {{;{body};}};entry main main {result}"
    )
    return parse_ir(text.replace(";", "\n"))


def placed_gate(name: str, controls: int, random: Random, clifford: bool = False) -> ir.Gate:
    """A gate on shuffled wires, with angles that make it Clifford if asked and possible."""
    base = GATES[name]
    count = base.targets + controls
    wires = tuple(random.sample(range(count), count))
    step = base.clifford[controls] if clifford and controls < len(base.clifford) else 0
    angles = [
        step * random.choice((1, -1, 3)) or random.uniform(0.4, 2.7) for _ in range(base.angles)
    ]
    return ir.Gate(name, wires[: base.targets], wires[base.targets :], tuple(angles))


def turns(width: int, random: Random, clifford: bool) -> ir.Body:
    """Turns each wire to a random axis."""
    gates = []
    for wire in range(width):
        if clifford:
            gates += [ir.Gate(random.choice("HSHX"), (wire,)) for _ in range(random.randint(1, 4))]
        else:
            for axis in "Rz", "Ry", "Rz":
                gates.append(ir.Gate(axis, (wire,), (), (random.uniform(0.6, 2.5),)))
    return tuple(gates)


def probabilities(body: ir.Body, width: int) -> Distribution:
    weights = np.abs(evolve(basis_state(width), body)) ** 2
    return {f"{index:0{width}b}"[::-1]: float(weight) for index, weight in enumerate(weights)}


def assert_counts(counts: Mapping[str, int], expected: Distribution, shots: int) -> None:
    """Nothing impossible, and each count within six standard deviations."""
    __tracebackhide__ = True
    assert sum(counts.values()) == shots, f"{sum(counts.values())} shots came back, not {shots}"
    for key in sorted({*counts, *expected}):
        p, found = min(expected.get(key, 0), 1), counts.get(key, 0)
        allowed = 6 * math.sqrt(shots * p * (1 - p)) + (3 if p > 1e-12 else 0.5)
        assert abs(found - shots * p) <= allowed, (
            f"{key} came {found} times in {shots} shots, where {shots * p:.0f} were expected"
        )


def assert_same_operator(
    found: np.ndarray, expected: np.ndarray, up_to_phase: bool = False
) -> None:
    __tracebackhide__ = True
    assert found.shape == expected.shape, "the number of qubits has changed"
    phase = np.exp(1j * np.angle(np.vdot(expected, found)))
    gap = np.abs(found - phase * expected).max()
    assert gap < 1e-10, f"the matrices differ by {gap:.3g} in an entry"
    assert up_to_phase or abs(phase - 1) < 1e-10, (
        f"the global phase is off by {np.angle(phase):.6g}"
    )


MEASURING: Mapping[str, tuple[int, int, str, Distribution]] = {
    "collapse": (
        1,
        2,
        "H 0; measure 0 bits(0); H 0; measure 0 bits(1)",
        dict.fromkeys(("00", "01", "10", "11"), 0.25),
    ),
    "entangled": (
        2,
        2,
        "H 0; CNOT 0 1; measure 0 bits(0); X 1; H 0; measure 1 bits(1)",
        {"01": 0.5, "10": 0.5},
    ),
    "reset": (2, 2, "H 0; CNOT 0 1; reset 0; measure 0 1 bits(0 1)", {"00": 0.5, "01": 0.5}),
    "reuse": (1, 2, "X 0; measure 0 bits(0); reset 0; measure 0 bits(1)", {"10": 1}),
}
"""The wires, bits, body and outcomes of programs that go on after a measurement or a reset."""

BRANCHING: Mapping[str, tuple[int, int, str, Distribution]] = {
    "teleport": (
        3,
        3,
        "H 0; S 0; H 1; CNOT 1 2; CNOT 0 1; H 0; measure 0 1 bits(0 1);"
        "if b1 {; X 2; }; if b0 {; Z 2; }; Sdg 2; H 2; measure 2 bits(2)",
        dict.fromkeys(("000", "010", "100", "110"), 0.25),
    ),
    "else": (
        3,
        3,
        "H 0; measure 0 bits(0); if b0 {; X 1; } else {; X 2; }; measure 1 2 bits(1 2)",
        {"110": 0.5, "001": 0.5},
    ),
    "two-bits": (
        3,
        3,
        "H 0; H 1; measure 0 1 bits(0 1); if ==(int(bits(b0 b1)) 1) {; X 2; }; measure 2 bits(2)",
        dict.fromkeys(("000", "101", "010", "110"), 0.25),
    ),
}

STRUCTURED_ROUTINES = "routine part wires(2) {; H 0; S 0; CNOT 0 1; }"
STRUCTURED = """
    call part 2 0; barrier 0 1; repeat 3 {; S 1; H 1; CZ 1 2; }; adjoint {; call part 1 2; }
    within {; H 0; S 0; } apply {; controlled 1 {; Y 0; X 2; }; }; loop i 0 2 {; H 2; CNOT 2 1; }
"""
"""Clifford gates on three wires, under every kind of node."""
