"""Seeded circuit families for the simulation benchmarks, as (OpenQASM 2 name, qubits, angles)."""

import math
import random
from collections.abc import Callable, Iterator
from itertools import combinations, pairwise

Step = tuple[str, tuple[int, ...], tuple[float, ...]]
Family = Callable[[int, random.Random], Iterator[Step]]


def _turn(qubit: int, rng: random.Random) -> Step:
    return "u3", (qubit,), tuple(rng.uniform(0, 2 * math.pi) for _ in range(3))


def _entangled(n: int, rng: random.Random) -> Iterator[Step]:
    """On a basis state, many circuits would never need a dense state at all."""
    yield from (_turn(q, rng) for q in range(n))
    yield from (("cz", pair, ()) for pair in pairwise(range(n)))


def qft(n: int, rng: random.Random) -> Iterator[Step]:
    yield from _entangled(n, rng)
    for q in reversed(range(n)):
        yield "h", (q,), ()
        yield from (("cp", (c, q), (math.pi / 2 ** (q - c),)) for c in reversed(range(q)))
    yield from (("swap", (q, n - 1 - q), ()) for q in range(n // 2))


def layers(n: int, rng: random.Random, depth: int = 10) -> Iterator[Step]:
    for layer in range(depth):
        yield from (_turn(q, rng) for q in range(n))
        yield from (("cx", (q, q + 1), ()) for q in range(layer % 2, n - 1, 2))


def qaoa(n: int, rng: random.Random) -> Iterator[Step]:
    """Four rounds of MaxCut, on a ring with a random matching."""
    shuffled = rng.sample(range(n), n)
    edges = [(q, (q + 1) % n) for q in range(n)] + list(pairwise(shuffled))[::2]
    yield from (("h", (q,), ()) for q in range(n))
    for _ in range(4):
        gamma, beta = rng.random(), rng.random()
        for a, b in edges:
            yield from (("cx", (a, b), ()), ("rz", (b,), (gamma,)), ("cx", (a, b), ()))
        yield from (("rx", (q,), (beta,)) for q in range(n))


def volume(n: int, rng: random.Random) -> Iterator[Step]:
    """Ten layers of general two-qubit gates on random pairs."""
    for _ in range(10):
        for pair in list(pairwise(rng.sample(range(n), n)))[::2]:
            for joint in range(4):
                yield from [("cx", pair, ())] * (joint > 0)
                yield from (_turn(q, rng) for q in pair)


def ladder(n: int, rng: random.Random) -> Iterator[Step]:
    """A hardware-efficient ansatz: eight times Ry, Rz and a ring of CNOTs."""
    for _ in range(8):
        yield from ((name, (q,), (rng.random() * 3,)) for q in range(n) for name in ("ry", "rz"))
        yield from (("cx", (q, (q + 1) % n), ()) for q in range(n))


def ising(n: int, rng: random.Random) -> Iterator[Step]:
    """Three Trotter steps with every pair coupled."""
    for _ in range(3):
        yield from (("rx", (q,), (rng.random(),)) for q in range(n))
        for a, b in combinations(range(n), 2):
            yield from (("cx", (a, b), ()), ("rz", (b,), (rng.random(),)), ("cx", (a, b), ()))


def toffolis(n: int, rng: random.Random) -> Iterator[Step]:
    """Random H, T, CNOT and Toffoli gates."""
    yield from _entangled(n, rng)
    for _ in range(20 * n):
        name, size = rng.choice([("h", 1), ("t", 1), ("cx", 2), ("ccx", 3)])
        yield name, tuple(rng.sample(range(n), size)), ()


def clifford(n: int, rng: random.Random) -> Iterator[Step]:
    for _ in range(30 * n):
        name, size = rng.choice([("h", 1), ("s", 1), ("cx", 2)])
        yield name, tuple(rng.sample(range(n), size)), ()


FAMILIES: dict[str, Family] = {
    family.__name__: family
    for family in (qft, layers, qaoa, volume, ladder, ising, toffolis, clifford)
}


def steps_of(family: str, n: int) -> list[Step]:
    return list(FAMILIES[family](n, random.Random(n)))


def qasm_text(n: int, steps: list[Step]) -> str:
    lines = ["OPENQASM 2.0;", 'include "qelib1.inc";', f"qreg q[{n}];", f"creg c[{n}];"]
    for name, qubits, angles in steps:
        arguments = f"({', '.join(map(repr, angles))})" if angles else ""
        lines.append(f"{name}{arguments} {', '.join(f'q[{q}]' for q in qubits)};")
    return "\n".join([*lines, "measure q -> c;"])
