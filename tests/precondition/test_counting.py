"""Each counting method against plain evaluation, and at width against a formula."""

import math
from fractions import Fraction
from itertools import combinations
from random import Random

import pytest

from nm_core.ir import Apply, Const
from nm_core.ir.classical import unsigned
from nm_passes.logic import Effort, Function, Graph, OutOfSteps, truth_of
from nm_passes.precondition.counting import Counting, count_ones
from nm_passes.precondition.diagrams import Diagram, deepest_first, interleaved
from nm_passes.precondition.linear import in_own_basis
from nm_passes.precondition.sites import PROMISE_STEPS
from tests.support.functions import blank, random_function, table_of


def share(function):
    return Fraction(sum(table_of(function)), 2 ** len(function.inputs))


def count(graph, inputs, literal, steps=PROMISE_STEPS):
    return count_ones(Function(graph, inputs, (literal,)), Effort(steps))


def count_where(width, operator, *operands):
    graph, inputs = blank(width)
    return count(graph, inputs, truth_of(graph, Apply(operator, operands), inputs, Effort()))


def test_every_method_agrees_with_evaluation():
    random, split = Random(1), 0
    for _ in range(400):
        function = random_function(random, random.randint(1, 7), random.randint(1, 25))
        graph, (literal,), expected = function.graph, function.outputs, share(function)
        counting, variables = Counting(graph, Effort()), graph.support([literal])
        assert counting.density(literal) == expected
        for order in variables, deepest_first(graph, literal), interleaved(graph, literal):
            assert Diagram(graph, literal, order, Effort()).density() == expected
        assert counting.by_enumeration(literal, variables) == expected
        if len(variables) > 1 and (by_parts := counting.by_parts(literal, 3)) is not None:
            split += 1
            assert by_parts == expected
    assert split > 30


def test_polynomials_agree_with_evaluation():
    random = Random(2)
    for _ in range(400):
        graph, inputs = blank(random.randint(2, 7))
        monomials = [m for degree in (0, 1, 2) for m in combinations(inputs, degree)]
        chosen = random.sample(monomials, random.randint(1, len(monomials)))
        literal = graph.parity(map(graph.all, chosen))
        expected = share(Function(graph, inputs, (literal,)))
        assert Counting(graph, Effort()).by_polynomial(literal) == expected


def test_a_change_of_basis_keeps_the_density():
    random, changed = Random(11), 0
    for _ in range(300):
        inner = random_function(random, random.randint(1, 5), random.randint(1, 12))
        graph, inputs = blank(6)
        forms = [graph.parity(random.sample(inputs, random.randint(1, 5))) for _ in inner.inputs]
        (literal,) = inner.on(graph, forms)
        if rebased := in_own_basis(graph, literal, Effort()):
            changed += 1
            density = Counting(rebased[0], Effort()).density(rebased[1])
            assert density == share(Function(graph, inputs, (literal,)))
    assert changed > 100


def test_a_function_of_a_few_wide_parities():
    random, (graph, inputs) = Random(12), blank(100)
    inner = random_function(random, 8, 200)
    forms = [graph.parity([x, *random.sample(inputs[8:], 50)]) for x in inputs[:8]]
    assert count(graph, inputs, *inner.on(graph, forms), steps=50_000) == share(inner) * 2**100


def test_a_dense_quadratic_form():
    """The sum of all products of two bits is bit 1 of the Hamming weight."""
    graph, inputs = blank(60)
    products = [graph.and_(a, b) for a, b in combinations(inputs, 2)]
    Random(13).shuffle(products)
    expected = sum(math.comb(60, weight) for weight in range(61) if weight & 2)
    assert count(graph, inputs, graph.parity(products)) == expected


def test_a_comparison_with_a_constant():
    bound = 3**600
    assert count_where(1000, "<", unsigned(range(1000)), Const(bound)) == bound


def test_a_comparison_of_two_halves():
    low, high = unsigned(range(200)), unsigned(range(200, 400))
    assert count_where(400, "<", low, high) == math.comb(2**200, 2)


def test_a_sum():
    a, b, c = (unsigned(range(start, start + 40)) for start in (0, 40, 80))
    assert count_where(120, "==", Apply("+", (a, b)), c) == math.comb(2**40 + 1, 2)


def test_a_hamming_weight():
    weight = Apply("popcount", (unsigned(range(60)),))
    assert count_where(60, "==", weight, Const(17)) == math.comb(60, 17)


def test_a_remainder():
    rest = Apply("%", (unsigned(range(80)), Const(7)))
    assert count_where(80, "==", rest, Const(0)) == (2**80 - 1) // 7 + 1


def test_factors_are_listed():
    a, b = unsigned(range(20)), unsigned(range(20, 40))
    assert count_where(40, "==", Apply("*", (a, b)), Const(6 * 101)) == 8


def test_an_inner_product_in_a_scrambled_basis():
    random, (graph, inputs) = Random(3), blank(120)
    forms = list(inputs)
    for _ in range(1500):
        i, j = random.sample(range(120), 2)
        forms[i] = graph.xor(forms[i], forms[j])
    product = graph.parity(map(graph.and_, forms[:60], forms[60:]))
    assert count(graph, inputs, product) == 2**119 - 2**59


def test_one_input_in_very_many():
    graph, inputs = blank(20_000)
    assert count(graph, inputs, graph.all(inputs)) == 1


def tangle(graph: Graph, inputs):
    random = Random(4)
    return graph.parity(graph.all(random.sample(inputs, 3)) for _ in range(600))


def test_a_hard_function_is_given_up():
    graph, inputs = blank(80)
    with pytest.raises(OutOfSteps):
        count(graph, inputs, tangle(graph, inputs), steps=200_000)


def test_one_balanced_part_settles_it_beside_a_hard_one():
    graph, inputs = blank(81)
    literal = graph.xor(inputs[80], tangle(graph, inputs[:80]))
    assert count(graph, inputs, literal, steps=200_000) == 2**80
