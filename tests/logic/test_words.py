from random import Random

import pytest

from nm_core.ir import Apply, Bit, Const
from nm_core.semantics.operators import evaluate
from nm_passes.logic import Effort, Graph, OutOfSteps, simulate, truth_of, value_of
from nm_passes.logic.simulation import counting_patterns
from tests.support.functions import random_expression

WIDTH = 6


def test_words_agree_with_python_integers_on_every_input():
    for seed in range(600):
        rng, graph = Random(seed), Graph()
        expr, outputs = random_expression(rng, range(WIDTH), 3), rng.choice([1, 3, 20])
        bits = [graph.input() for _ in range(WIDTH)]
        roots = [
            *value_of(graph, expr, bits, outputs, Effort()),
            truth_of(graph, expr, bits, Effort()),
        ]
        patterns = dict(zip(bits, counting_patterns(WIDTH), strict=True))
        *tables, truth = simulate(graph, roots, patterns, 1 << WIDTH)
        for x in range(1 << WIDTH):
            expected = evaluate(expr, [x >> place & 1 for place in range(WIDTH)])
            value = sum((table >> x & 1) << place for place, table in enumerate(tables))
            assert (value, truth >> x & 1) == (expected % 2**outputs, expected != 0), seed


def test_a_huge_shift_is_refused_before_it_is_built():
    graph, shifted = Graph(), Apply("<<", (Bit(0), Const(10**12)))
    with pytest.raises(OutOfSteps):
        truth_of(graph, shifted, [graph.input()], Effort(10**6))
