"""Seeded random oracles, valid by construction and then rewritten as optimisers rewrite them."""

import cmath
import math
from itertools import combinations

import numpy as np
from msgspec.structs import replace

from nm_core.ir import Adjoint, Call, Contract, Controlled, Gate, Repeat, Routine, Within
from nm_core.semantics.flatten import gates
from tests.support.circuits import random_body, random_gate

PI = math.pi


def one(name, wire, *angles):
    return Gate(name, (wire,), (), angles)


def flip(target, *controls):
    return Gate("X", (target,), controls)


def phase(angle, target, *controls):
    return Gate("P", (target,), controls, (angle,))


def global_phase(angle):
    return Gate("GPhase", (), (), (angle,))


def inverse(body):
    return list(gates([Adjoint(tuple(body))]))


def toffoli(t, a, b):
    """Exact, in Clifford+T."""
    core = [flip(t, b), one("Tdg", t), flip(t, a), one("T", t)] * 2
    controls = [one("T", a), one("T", b), flip(b, a), one("Tdg", b), flip(b, a)]
    return [one("H", t), *core, one("H", t), *controls]


def cheap_toffoli(t, a, b):
    """Right but for a relative phase."""
    core = [one("T", t), flip(t, b), one("Tdg", t), flip(t, a), one("T", t), flip(t, b)]
    return [one("H", t), *core, one("Tdg", t), one("H", t)]


def margolus(t, a, b):
    forth, back = one("Ry", t, PI / 4), one("Ry", t, -PI / 4)
    return [forth, flip(t, b), forth, flip(t, a), back, flip(t, b), back]


def cheap_and_of_three(t, a, b, c):
    ends = [one("H", t), one("T", t), flip(t, c), one("Tdg", t), one("H", t)]
    return [*ends, *[flip(t, a), one("T", t), flip(t, b), one("Tdg", t)] * 2, *ends]


def fourier_adder(addend, total):
    """Adds one register to another, modulo the size of the second."""
    transform = []
    for j in reversed(range(len(total))):
        transform.append(one("H", total[j]))
        transform += [phase(PI / 2 ** (j - k), total[j], total[k]) for k in range(j)]
    turns = [
        phase(PI / 2 ** (j - k), wire, addend[k])
        for j, wire in enumerate(total)
        for k in range(min(j + 1, len(addend)))
    ]
    return [*transform, *turns, *inverse(transform)]


def ripple_adder(addend, total, carry):
    """The same sum, by Cuccaro's adder, with one clean wire."""
    up, down = [], []
    for a, b, c in zip(addend, total, [carry, *addend], strict=False):
        up += flip(b, a), flip(c, a), flip(a, b, c)
        down += flip(b, c), flip(c, a), flip(a, b, c)
    return up + down[::-1]


def random_oracle(rng, width):
    """A routine that meets its contract."""
    wires = rng.sample(range(width), width)
    kind = rng.choice(["xor", "phase"])
    outputs = [wires.pop() for _ in range(rng.choice([1, 1, 2]) if kind == "xor" else 0)]
    clean = [wires.pop() for _ in range(rng.randint(0, len(wires) // 2))]
    borrowed = [wires.pop() for _ in range(len(wires) > 2 and rng.random() < 0.3)]
    contract = Contract(kind, tuple(wires), tuple(outputs), tuple(clean))
    body = []
    for _ in range(rng.choice([1, 1, 2])):
        compute = tuple(op for _ in range(rng.randint(0, 3)) for op in _step(rng, wires + clean))
        mark = tuple(_mark(rng, wires + clean, outputs, borrowed))
        part = Routine("compute", width, compute)
        call = Call(part, tuple(range(width)))
        body += rng.choice(
            [
                [Within(compute, mark)],
                [call, *mark, Adjoint((call,))],
                [Repeat(rng.choice([1, 1, 2, 3]), (Within((call,), mark),))],
            ]
        )
    if rng.random() < 0.15:
        noise = random_body(rng, range(width), 2, depth=1)
        body.insert(rng.randint(0, len(body)), Within(noise, ()))
    return rewritten(rng, Routine("oracle", width, tuple(body), contract=contract))


def rewritten(rng, routine):
    """The same operator, after up to three rewrites."""
    body = routine.body
    for rewrite in rng.sample(_REWRITES, rng.randint(0, 3)):
        body = rewrite(rng, list(gates(body)))
    return replace(routine, body=tuple(body))


def _step(rng, wires):
    """Something that takes basis states to basis states, with any phase."""
    order = rng.sample(wires, len(wires))
    choices = [[flip(*order[: rng.randint(1, 4)])], [phase(_angle(rng), *order[:2])]]
    if len(order) > 1:
        split = rng.randint(1, min(len(order) - 1, 3))
        choices += [
            [
                Gate(
                    rng.choice(["SWAP", "iSWAP"]),
                    tuple(order[:2]),
                    tuple(order[2 : 2 + split // 2]),
                )
            ],
            [Gate(rng.choice(["Y", "S", "Z"]), (order[0],), (order[1],))],
            fourier_adder(order[:split], order[split : split + 3]),
        ]
    if len(order) > 2:
        choices += [shape(*order[:3]) for shape in (flip_all, cheap_toffoli, margolus, toffoli)]
        choices.append([Controlled((order[0],), (Gate("Rx", (order[1],), (order[2],), (PI,)),))])
    if len(order) > 3:
        choices.append(cheap_and_of_three(*order[:4]))
    return rng.choice(choices)


def flip_all(*wires):
    return [flip(*wires)]


def _mark(rng, wires, outputs, borrowed):
    controls = rng.sample(wires, rng.randint(1, min(len(wires), 4)))
    target = rng.choice(outputs) if outputs else None

    def hit(*among):
        return flip(target, *among) if outputs else Gate("Z", among[:1], among[1:])

    if borrowed and len(controls) > 1:
        toggle = rng.choice([flip_all, cheap_toffoli] if len(controls) == 3 else [flip_all])
        first = toggle(borrowed[0], *controls[1:])
        return [
            hit(controls[0], borrowed[0]),
            *first,
            hit(controls[0], borrowed[0]),
            *inverse(first),
        ]
    if borrowed and outputs:
        return [Within((Gate("SWAP", (target, borrowed[0])),), (flip(borrowed[0], *controls),))]
    return [hit(*controls), *[global_phase(PI)] * (not outputs and rng.random() < 0.2)]


def _angle(rng):
    return rng.uniform(-PI, PI) if rng.random() < 0.2 else rng.randint(-16, 16) * PI / 16


def _decomposed(rng, body):
    """Controlled gates in terms of CNOT, each in one of several ways."""
    result = []
    for gate in body:
        wires = (*gate.targets, *gate.controls)
        if gate.name == "X" and len(wires) == 3 and rng.random() < 0.8:
            result += toffoli(*wires)
        elif gate.name == "X" and len(wires) == 3:
            t, a, b = wires
            root, unroot = (Gate(name, (t,), (b,)) for name in ("SX", "SXdg"))
            result += root, flip(b, a), unroot, flip(b, a), Gate("SX", (t,), (a,))
        elif gate.name == "X" and len(wires) > 3:
            result += (Within((one("H", wires[0]),), tuple(_parities(PI, wires))),)
        elif gate.name in ("P", "Z") and 1 < len(wires) < 5:
            result += _parities(gate.angles[0] if gate.angles else PI, wires)
        else:
            result.append(gate)
    return result


def _parities(angle, wires):
    if len(wires) > 4:
        return [phase(angle, *wires)]
    result = []
    for size in range(1, len(wires) + 1):
        for first, *others in combinations(wires, size):
            gather = [flip(first, other) for other in others]
            result += *gather, phase(angle * (-1) ** (size + 1) / 2 ** (len(wires) - 1), first)
            result += gather
    return result


def _euler(matrix):
    """The angles of `U`, and a global phase."""
    (a, _), (c, d) = matrix / np.sqrt(np.linalg.det(matrix) + 0j)
    theta, total, gap = 2 * math.atan2(abs(c), abs(a)), cmath.phase(d), cmath.phase(c)
    angles = theta, total + gap, total - gap
    return angles, cmath.phase(np.vdot(np.array(one("U", 0, *angles).matrix), matrix))


def _merged(rng, body):
    """Each run of one-qubit gates as one `U`, or as `Rz` and `SX`."""
    result, runs, turned, as_sx = [], {}, 0.0, rng.random() < 0.4

    def flush(wire):
        nonlocal turned
        if wire in runs:
            (theta, phi, lam), extra = _euler(runs.pop(wire))
            turned += extra
            if as_sx and theta > 1e-9:
                result.extend([one("Rz", wire, lam), one("SX", wire), one("Rz", wire, theta + PI)])
                result.extend([one("SX", wire), one("Rz", wire, phi + PI)])
                turned += (phi + lam + PI) / 2
            else:
                result.append(one("U", wire, theta, phi, lam))

    for gate in body:
        if len(gate.targets) == 1 and not gate.controls:
            runs[gate.targets[0]] = np.array(gate.matrix) @ runs.get(gate.targets[0], np.eye(2))
            continue
        for wire in (*gate.targets, *gate.controls):
            flush(wire)
        result.append(gate)
    for wire in list(runs):
        flush(wire)
    return [*result, global_phase(turned)]


def _regauged(rng, body):
    """Arbitrary rotations passed through some CNOTs, then merged into their neighbours."""
    result = []
    for gate in body:
        if gate.name == "X" and gate.controls and rng.random() < 0.3:
            name, wire = rng.choice([("Rx", gate.targets[0]), ("Rz", gate.controls[0])])
            result.append(Within((one(name, wire, rng.uniform(-PI, PI)),), (gate,)))
        else:
            result.append(gate)
    return _merged(rng, gates(result))


def _reordered(rng, body):
    """Each gate moved ahead of some that it shares no wire with."""
    result = []
    for gate in body:
        place, wires = len(result), {*gate.targets, *gate.controls}
        while place and rng.random() < 0.9:
            if not wires.isdisjoint(result[place - 1].targets + result[place - 1].controls):
                break
            place -= 1
        result.insert(place, gate)
    return result


def _reversed_cnots(rng, body):
    def other_way(gate):
        frame = one("H", gate.targets[0]), one("H", gate.controls[0])
        return Within(frame, (flip(gate.controls[0], gate.targets[0]),))

    return [
        other_way(g) if g.name == "X" and len(g.controls) == 1 and rng.random() < 0.3 else g
        for g in body
    ]


def _on_device(rng, body):
    """CNOTs by way of another two-qubit gate."""

    def rebuilt(gate):
        (t,), (c,) = gate.targets, gate.controls
        turn = rng.choice([PI / 2, -PI / 2])
        locals_ = one("P", c, -turn), one("P", t, -turn), global_phase(turn / 2)
        signs = [
            (Gate("Z", (t,), (c,)),),
            (Gate("Z", (c,), (t,)),),
            (Gate("RZZ", (c, t), (), (turn,)), *locals_),
            (Within((one("H", c), one("H", t)), (Gate("RXX", (t, c), (), (turn,)),)), *locals_),
        ]
        return Within((one("H", t),), rng.choice(signs))

    return [rebuilt(g) if g.name == "X" and len(g.controls) == 1 else g for g in body]


_REWRITES = (_decomposed, _decomposed, _merged, _regauged, _reordered, _reversed_cnots, _on_device)


def mutated(rng, routine):
    """The same with one gate dropped, changed or moved, or one angle off by 1e-6."""
    body = list(gates(routine.body))
    if not body:
        return replace(routine, body=(random_gate(rng, range(routine.width)),))
    gate = body.pop(place := rng.randrange(len(body)))
    wires = list(range(routine.width))
    match rng.choice(["drop", "change", "move", "nudge"]):
        case "change":
            moved = rng.sample(wires, len(gate.targets) + len(gate.controls))
            targets, controls = moved[: len(gate.targets)], moved[len(gate.targets) :]
            rewired = replace(gate, targets=tuple(targets), controls=tuple(controls))
            body.insert(place, rng.choice([random_gate(rng, wires), rewired, gate.inverse()]))
        case "move":
            body.insert(rng.randint(max(place - 4, 0), place + 4), gate)
        case "nudge" if gate.angles:
            angles = list(gate.angles)
            angles[rng.randrange(len(angles))] += rng.choice([1e-6, -1e-6])
            body.insert(place, replace(gate, angles=tuple(angles)))
        case "nudge":
            name = "Rx" if gate.name == "X" else "P"
            body[place:place] = gate, Gate(name, gate.targets[:1], gate.controls, (1e-6,))
    return replace(routine, body=tuple(body))
