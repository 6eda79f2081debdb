"""Short ways to write gates, and three forms of the Toffoli gate."""

from collections.abc import Callable, Sequence

from nm_core.ir import Gate

Toffoli = Callable[[int, int, int], list[Gate]]


def on(name: str, target: int, *angles: float) -> Gate:
    return Gate(name, (target,), (), angles)


def flip(target: int, *controls: int) -> Gate:
    return Gate("X", (target,), controls)


def undone(gates: Sequence[Gate]) -> list[Gate]:
    return [gate.inverse() for gate in reversed(gates)]


def whole_toffoli(a: int, b: int, target: int) -> list[Gate]:
    return [flip(target, a, b)]


def exact_toffoli(a: int, b: int, target: int) -> list[Gate]:
    """Seven T gates and six CNOTs."""
    t, tdg, h = on("T", target), on("Tdg", target), on("H", target)
    from_a, from_b = flip(target, a), flip(target, b)
    phases = [from_b, tdg, from_a, t, from_b, tdg, from_a, t]
    return [h, *phases, h, on("T", b), flip(b, a), on("T", a), on("Tdg", b), flip(b, a)]


def cheap_toffoli(a: int, b: int, target: int) -> list[Gate]:
    """Four T gates and three CNOTs, right up to phases that its inverse takes back."""
    t, tdg, h = on("T", target), on("Tdg", target), on("H", target)
    return [h, t, flip(target, b), tdg, flip(target, a), t, flip(target, b), tdg, h]
