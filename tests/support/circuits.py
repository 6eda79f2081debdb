"""Seeded random IR over every gate and modifier."""

import math

from nm_core.gates import GATES
from nm_core.ir import Adjoint, Call, Controlled, Gate, Repeat, Routine, Within


def random_gate(rng, wires, most_controls=2):
    base = rng.choice([gate for gate in GATES.values() if gate.targets <= len(wires)])
    controls = min(rng.choice([0, *range(most_controls + 1)]), len(wires) - base.targets)
    chosen = rng.sample(wires, base.targets + controls)
    angles = tuple(
        rng.uniform(-7, 7) if rng.random() < 0.6 else rng.randint(-8, 8) * math.pi / 4
        for _ in range(base.angles)
    )
    return Gate(base.name, tuple(chosen[: base.targets]), tuple(chosen[base.targets :]), angles)


def random_body(rng, wires, length, depth=2):
    """A unitary body with calls, repeats and modifiers nested up to `depth`."""
    wires = list(wires)

    def inner(among=wires):
        return random_body(rng, among, rng.randint(1, 3), depth - 1)

    def operation():
        match rng.randrange(12) if depth and len(wires) > 1 else None:
            case 0:
                return Adjoint(inner())
            case 1:
                return Repeat(rng.randint(1, 3), inner())
            case 2:
                return Within(inner(), inner())
            case 3:
                control, *rest = rng.sample(wires, len(wires))
                return Controlled((control,), inner(rest))
            case 4:
                passed = rng.sample(wires, rng.randint(1, len(wires)))
                name = f"part{rng.getrandbits(48)}"
                return Call(Routine(name, len(passed), inner(range(len(passed)))), tuple(passed))
        return random_gate(rng, wires)

    return tuple(operation() for _ in range(length))
