"""Each base gate as exact steps: phases, flips and Hadamards."""

from nm_passes.verify.symbolic.angles import EIGHTH, HALF, QUARTER

PHASE, GLOBAL, FLIP, SWAP, HADAMARD, FRAME, COPY, SIGN = range(8)

Step = tuple[int, int, int]
"""A kind, the index of its target, and an angle.

Controls act on `PHASE`, `GLOBAL`, `FLIP` and `SWAP` (a swap's middle CNOT) alone. `HADAMARD`,
`FRAME` (a phase) and `COPY` (a CNOT from the other target) come in pairs around those, and cancel
where a control is 0. `SIGN` is a CZ on both targets, in a gate without controls.
"""

_H: Step = HADAMARD, 0, 0
_X: Step = FLIP, 0, 0
_COPY: Step = COPY, 0, 0
_FIXED_PHASES = {"I": 0, "Z": HALF, "S": QUARTER, "Sdg": -QUARTER, "T": EIGHTH, "Tdg": -EIGHTH}


def _rz(angle: int) -> list[Step]:
    return [(PHASE, 0, angle), (GLOBAL, 0, -angle // 2)]


def _ry(angle: int, controlled: bool) -> list[Step]:
    quarters, odd = divmod(angle, QUARTER)
    if odd or (controlled and quarters & 1):
        return [(FRAME, 0, -QUARTER), _H, *_rz(angle), _H, (FRAME, 0, QUARTER)]
    # A quarter turn is H Z and a half turn X Z, which spares path variables.
    sign: Step = PHASE, 0, HALF
    steps = [sign, _H] * (quarters & 1) + [sign, _X] * (quarters >> 1 & 1)
    return [*steps, (GLOBAL, 0, HALF * (quarters >> 2 & 1))]


def _rx(angle: int, controlled: bool) -> list[Step]:
    return [(FRAME, 0, QUARTER), *_ry(angle, controlled), (FRAME, 0, -QUARTER)]


def _rzz(angle: int, controlled: bool) -> list[Step]:
    if controlled or angle % HALF != QUARTER:
        return [_COPY, *_rz(angle), _COPY]
    return [(SIGN, 0, 0), (PHASE, 1, angle), *_rz(angle)]


def steps_of(name: str, angles: list[int], controlled: bool) -> list[Step]:
    angle = angles[0] if angles else 0
    both: list[Step] = [_H, (HADAMARD, 1, 0)]
    swap: list[Step] = [(COPY, 1, 0), (SWAP, 0, 0), (COPY, 1, 0)]
    match name:
        case "X":
            return [_X]
        case "Y":
            return [(PHASE, 0, HALF), _X, (GLOBAL, 0, QUARTER)]
        case "H":
            return [(PHASE, 0, HALF), *_ry(QUARTER, True)] if controlled else [_H]
        case "SX" | "SXdg":
            angle = QUARTER if name == "SX" else -QUARTER
            return [*_rx(angle, controlled), (GLOBAL, 0, angle // 2)]
        case "SWAP":
            return swap
        case "iSWAP" | "iSWAPdg":
            return [_COPY, (PHASE, 0, QUARTER if name == "iSWAP" else -QUARTER), _COPY, *swap]
        case "Rx":
            return _rx(angle, controlled)
        case "Ry":
            return _ry(angle, controlled)
        case "Rz":
            return _rz(angle)
        case "P":
            return [(PHASE, 0, angle)]
        case "GPhase":
            return [(GLOBAL, 0, angle)]
        case "U":
            return [(PHASE, 0, angles[2]), *_ry(angle, controlled), (PHASE, 0, angles[1])]
        case "RZZ":
            return _rzz(angle, controlled)
        case "RXX":
            return [*both, *_rzz(angle, controlled), *both]
        case "RYY":
            before: list[Step] = [(FRAME, 0, -QUARTER), (FRAME, 1, -QUARTER)]
            after: list[Step] = [(FRAME, 0, QUARTER), (FRAME, 1, QUARTER)]
            return [*before, *both, *_rzz(angle, controlled), *both, *after]
    return [(PHASE, 0, _FIXED_PHASES[name])]
