"""Grover searches on 3-SAT, with the Toffoli gate spelt in the ways that toolkits spell it."""

import math
import random

import numpy as np

from nm_core.ir import Gate, Repeat, Within
from tests.support.running import gate


def _clifford_t(a, b, t):
    steps = [("H", t), ("X", b, t), ("Tdg", t), ("X", a, t), ("T", t), ("X", b, t), ("Tdg", t)]
    steps += [("X", a, t), ("T", b), ("T", t), ("H", t), ("X", a, b), ("T", a), ("Tdg", b)]
    return [gate(*step) for step in [*steps, ("X", a, b)]]


def _relative_phase(a, b, t):
    steps = [("H", t), ("T", t), ("X", b, t), ("Tdg", t), ("X", a, t), ("T", t), ("X", b, t)]
    return [gate(*step) for step in [*steps, ("Tdg", t), ("H", t)]]


def _margolus(a, b, t):
    up, down = (gate("Ry", t, angles=(angle,)) for angle in (math.pi / 4, -math.pi / 4))
    return [up, gate("X", b, t), up, gate("X", a, t), down, gate("X", b, t), down]


TOFFOLIS = {
    "plain": lambda a, b, t: [gate("X", a, b, t)],
    "hadamards": lambda a, b, t: [gate("H", t), gate("Z", a, b, t), gate("H", t)],
    "clifford-t": _clifford_t,
    "relative-phase": _relative_phase,
    "margolus": _margolus,
}


def diffusion(data):
    around = tuple(gate(name, wire) for name in "HX" for wire in data)
    return Within(around, (gate("Z", *data),)), Gate("GPhase", (), (), (math.pi,))


def random_clauses(variables, count, seed=0):
    """Clauses of three (variable, wanted value) pairs, which one hidden assignment satisfies."""
    rng = random.Random(seed)
    hidden = [rng.randrange(2) for _ in range(variables)]
    clauses = []
    while len(clauses) < count:
        clause = [(v, rng.randrange(2)) for v in rng.sample(range(variables), 3)]
        if any(hidden[v] == wanted for v, wanted in clause):
            clauses.append(clause)
    return clauses


def solutions(variables, clauses):
    indices = np.arange(1 << variables)
    for clause in clauses:
        indices = indices[np.any([indices >> v & 1 == wanted for v, wanted in clause], axis=0)]
    return indices


def sat_search(variables, clauses, rounds, toffoli="plain", kickback=False):
    """The width and the body. Each clause takes two scratch wires, and their conjunction more."""
    spell, data = TOFFOLIS[toffoli], range(variables)
    fresh = iter(range(variables, 10**6))
    compute, holding = [], None
    for clause in clauses:
        (a, _), (b, _), (c, _) = clause
        flips = [gate("X", v) for v, wanted in clause if wanted]
        half, whole = next(fresh), next(fresh)
        compute += [*flips, *spell(a, b, half), *spell(half, c, whole), *flips, gate("X", whole)]
        if holding is not None:
            compute += spell(holding, whole, whole := next(fresh))
        holding = whole
    start = [gate("H", wire) for wire in data]
    mark = gate("Z", holding)
    if kickback:
        out = next(fresh)
        start += gate("X", out), gate("H", out)
        mark = gate("X", holding, out)
    one_round = (Within(tuple(compute), (mark,)), *diffusion(data))
    return next(fresh), (*start, Repeat(rounds, one_round))
