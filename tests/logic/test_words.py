from random import Random

import pytest

from nm_core.ir import Apply, Bit, Const, unsigned
from nm_core.semantics.operators import evaluate
from nm_passes.logic import Effort, Graph, OutOfSteps, simulate, truth_of, value_of
from nm_passes.logic.simulation import counting_patterns

WIDTH = 6
CHAINED = "+", "*", "&", "|", "^", "&&", "||"
PAIRED = "-", "==", "!=", "<", "<=", ">", ">="


def random_expression(rng, depth):
    if not depth or rng.random() < 0.1:
        word = unsigned(rng.sample(range(WIDTH), rng.randint(1, 4)))
        return rng.choice([word, word, Bit(rng.randrange(WIDTH)), Const(rng.randint(-20, 20))])
    operator = rng.choice([*CHAINED, *PAIRED, *"+-*%", "<<", ">>", "!", "neg", "popcount"])
    count = rng.randint(2, 3) if operator in CHAINED else 2 if operator in PAIRED else 1
    operands = [random_expression(rng, depth - 1) for _ in range(count)]
    if operator == "%":
        operands.append(Const(rng.choice([1, 2, 3, 5, 7, 8, 12, -3, -4, 100])))
    elif operator in ("<<", ">>"):
        operands.append(Const(rng.randint(0, 9)))
    return Apply(operator, tuple(operands))


def test_words_agree_with_python_integers_on_every_input():
    for seed in range(600):
        rng, graph = Random(seed), Graph()
        expr, outputs = random_expression(rng, 3), rng.choice([1, 3, 20])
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
