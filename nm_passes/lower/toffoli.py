"""A NOT under many controls, from Toffoli gates and one borrowed qubit."""

from collections.abc import Callable, Sequence

from nm_core.ir import Gate, Wires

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


def flip_with_borrowed(controls: Wires, target: int, borrowed: int, paired: Toffoli) -> list[Gate]:
    """4k - 8 Toffolis for k controls, after Khattar and Gidney's conditionally clean ancillas.

    The target flips under the borrowed qubit twice, and the first two controls toggle that qubit
    in between, so its own value drops out. `paired` writes the Toffolis that are later undone.
    """
    ladder, conjunction = _conjoin(controls, paired)
    attempt = [*ladder, flip(target, borrowed, conjunction), *undone(ladder)]
    toggle = paired(controls[0], controls[1], borrowed)
    return [*toggle, *attempt, *undone(toggle), *attempt]


def _conjoin(controls: Wires, paired: Toffoli) -> tuple[list[Gate], int]:
    """Gates that put the AND of all but two controls on one wire, provided those two are 1.

    Wherever the result matters, each pair of controls is all ones, and so serves as workspace
    for the next pair: one wire for that pair's AND, and one for the AND of all that follows.
    """
    gates: list[Gate] = []
    levels = []
    for i in range(0, len(controls) - 3, 2):
        overall, own, first, second = controls[i : i + 4]
        gates += [flip(own), *paired(first, second, own)]
        levels.append((overall, own))
    result = controls[-1] if len(controls) % 2 else levels.pop()[1]
    for overall, own in reversed(levels):
        gates += [flip(overall), *paired(own, result, overall)]
        result = overall
    return gates, result
