"""The gates that need no definition. Each is Qiskit's of that name, global phase included."""

import math
from collections.abc import Callable, Mapping

from msgspec import Struct

from nm_core.gates import GATES, Angles
from nm_core.ir import Gate, Wires
from nm_core.source import Span

Builder = Callable[[Angles, Wires, Span], list[Gate]]


class Standard(Struct, frozen=True):
    """A base gate under controls or, with `build`, a few of them."""

    qubits: int
    angles: int
    base: str = ""
    controls: int = 0
    build: Builder | None = None

    def gates(self, angles: Angles, wires: Wires, span: Span) -> list[Gate]:
        if self.build:
            return self.build(angles, wires, span)
        return [Gate(self.base, wires[self.controls :], wires[: self.controls], angles, span)]


def _base(name: str, controls: int = 0) -> Standard:
    return Standard(GATES[name].targets + controls, GATES[name].angles, name, controls)


def _u2(angles: Angles, wires: Wires, span: Span) -> list[Gate]:
    return [Gate("U", wires, (), (math.pi / 2, *angles), span)]


def _cu(angles: Angles, wires: Wires, span: Span) -> list[Gate]:
    phase = [Gate("P", wires[:1], (), angles[3:], span)] if angles[3] else []
    return [*phase, Gate("U", wires[1:], wires[:1], angles[:3], span)]


def _idle(_: Angles, wires: Wires, span: Span) -> list[Gate]:
    return [Gate("I", wires, (), (), span)]


def _relative_toffoli(qubits: int, steps: str) -> Standard:
    """A step is a gate on the last qubit, or the place of the control of an X on it."""

    def build(_: Angles, wires: Wires, span: Span) -> list[Gate]:
        return [
            Gate("X", wires[-1:], (wires[int(step)],), (), span)
            if step.isdigit()
            else Gate(step, wires[-1:], (), (), span)
            for step in steps.split()
        ]

    return Standard(qubits, 0, build=build)


def _lowercase(*names: str) -> dict[str, Standard]:
    return {name.lower(): _base(name) for name in names}


def _controlled(*names: str) -> dict[str, Standard]:
    return {f"c{name.lower()}": _base(name, 1) for name in names}


_COMMON = {
    **_lowercase("X", "Y", "Z", "H", "S", "Sdg", "T", "Tdg", "Rx", "Ry", "Rz"),
    **_controlled("X", "Y", "Z", "H", "Rz"),
    "id": _base("I"),
    "u1": _base("P"),
    "u2": Standard(1, 2, build=_u2),
    "u3": _base("U"),
    "ccx": _base("X", 2),
}
_LATER = {
    **_lowercase("P", "SX", "SWAP"),
    **_controlled("P", "Rx", "Ry", "SWAP"),
    "cu": Standard(2, 4, build=_cu),
}

LIBRARIES: Mapping[str, dict[str, Standard]] = {
    "qelib1.inc": {**_COMMON, "cu1": _base("P", 1), "cu3": _base("U", 1)},
    "stdgates.inc": {
        **_COMMON,
        **_LATER,
        "CX": _base("X", 1),
        "phase": _base("P"),
        "cphase": _base("P", 1),
    },
}

EXTRAS: dict[str, Standard] = {
    **_LATER,
    **_lowercase("U", "SXdg", "RXX", "RZZ"),
    **_controlled("SX"),
    "u0": Standard(1, 1, build=_idle),
    "c3x": _base("X", 3),
    "c4x": _base("X", 4),
    "c3sqrtx": _base("SX", 3),
    "rccx": _relative_toffoli(3, "H T 1 Tdg 0 T 1 Tdg H"),
    "rc3x": _relative_toffoli(4, "H T 2 Tdg H 0 T 1 Tdg 0 T 1 Tdg H T 2 Tdg H"),
}
"""What Qiskit and Cirq write without defining it. A file may also define these itself."""

LEGACY: Mapping[str, Standard] = {
    **LIBRARIES["qelib1.inc"],
    **EXTRAS,
    "delay": Standard(1, 1, build=_idle),
}
"""The names that Qiskit's OpenQASM 2 loader maps to gates of its own, however they are defined."""


def _pennylane_phase(angles: Angles, _: Wires, span: Span) -> list[Gate]:
    return [Gate("GPhase", (), (), (-angles[0],), span)]


PENNYLANE_PHASE = Standard(0, 1, build=_pennylane_phase)
"""OpenQASM 2 has no `gphase`. PennyLane alone writes one there, and means the opposite sign."""

BUILT_IN: Mapping[int, Mapping[str, Standard]] = {
    2: {"U": _base("U"), "CX": _base("X", 1)},
    3: {"U": _base("U"), "gphase": _base("GPhase")},
}

SHIFTS: Mapping[int, Mapping[str, Callable[..., float]]] = {
    2: {
        "rz": lambda theta: theta / 2,
        "rzz": lambda theta: theta / 2,
        "rxx": lambda theta: -theta / 2,
        "sx": lambda: -math.pi / 4,
        "sxdg": lambda: math.pi / 4,
        "ch": lambda: math.pi / 4,
    },
    3: {
        "U": lambda theta, phi, lam: theta / 2,
        "u3": lambda theta, phi, lam: -phi / 2 - lam / 2,
        "u2": lambda phi, lam: -phi / 2 - lam / 2,
    },
}
"""The global phase that a gate gains over Qiskit's: from its body in `qelib1.inc` (version 2), or
from the specification and `stdgates.inc` (version 3)."""
