"""The `reference` backend's blocks against the evaluator that takes one gate at a time."""

import random

import numpy as np
import pytest

from nm_core.running import blocks
from nm_core.running.blocks import Evolution
from nm_core.semantics.dense import evolve
from nm_core.semantics.outcomes import draw
from tests.support.circuits import random_body
from tests.support.running import assert_distributed, job_of


@pytest.mark.parametrize("seed", range(60))
def test_blocks_agree_on_states_and_on_columns_of_them(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(blocks, "_GATES_AT_ONCE", rng.choice([7, 4096]))
    width = rng.randint(1, 12)
    body = random_body(rng, range(width), rng.randint(0, 50))
    shape = (1 << width, *rng.choice([(), (1,), (3,), (1 + (5000 >> width),)]))
    states = np.random.default_rng(seed).normal(size=(*shape, 2)) @ [1, 1j]
    expected, evolution = states.copy(), Evolution(job_of(width))
    # The second time, the blocks may be the remembered ones.
    for _ in range(2):
        evolution.apply(states, body)
        assert np.abs(states - evolve(expected, body)).max() < 1e-11


def test_few_shots_of_many_outcomes_follow_their_chances():
    chances = np.full(20_000, 0.2 / 19_996)
    chances[[0, 7, 8, -1]] = 0.3, 0, 0.1, 0.4
    indices, counts = draw(chances, 5000, np.random.default_rng(1))
    found = {index: counts[indices == index].sum() for index in (0, 7, 8, 19_999)}
    found["rest"] = counts.sum() - sum(found.values())
    assert_distributed(found, {0: 0.3, 8: 0.1, 19_999: 0.4, "rest": 0.2})


def test_rounding_does_not_change_what_a_seed_draws():
    halves = np.array([0.5 - 1e-16, 0.5 + 2e-16])
    first, second = (draw(p, 1000, np.random.default_rng(1))[1] for p in (halves, halves[::-1]))
    assert first.tolist() == second.tolist()
