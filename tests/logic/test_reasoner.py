from random import Random

import pytest

from nm_core.ir import Apply, Const, unsigned
from nm_passes.logic import (
    FALSE,
    Effort,
    Function,
    Graph,
    OutOfSteps,
    OutOfTime,
    Reasoner,
    Solver,
    truth_of,
    truth_tables,
    values_at,
)


def random_graph(rng, width, size):
    """Some literals, each with its truth table worked out beside the graph."""
    graph, ones = Graph(), (1 << (1 << width)) - 1
    inputs = [graph.input() for _ in range(width)]
    tables = {
        literal: sum(1 << x for x in range(1 << width) if x >> place & 1)
        for place, literal in enumerate(inputs)
    }
    for _ in range(size):
        tables |= {literal ^ 1: table ^ ones for literal, table in list(tables.items())[-width:]}
        (a, x), (b, y), (c, z) = rng.choices(list(tables.items()), k=3)
        literal, table = rng.choice(
            [
                (graph.and_(a, b), x & y),
                (graph.and_(a, b), x & y),
                (graph.xor(a, b), x ^ y),
                (graph.majority(a, b, c), x & y | z & (x | y)),
                (graph.select(a, b, c), x & y | ~x & z),
            ]
        )
        assert tables.setdefault(literal, table) == table
    return graph, inputs, tables


def test_simulation_solver_and_merging_agree_with_truth_tables():
    for seed in range(12):
        graph, inputs, tables = random_graph(Random(seed), 10, 120)
        literals, reasoner, solver = (
            list(tables),
            Reasoner(graph, Effort()),
            Solver(graph, Effort()),
        )
        merged = reasoner.merged(literals)
        assert len(set(merged)) == len(set(tables.values()))
        for roots in literals, merged:
            assert list(truth_tables(graph, roots, inputs, Effort())) == [
                (0, list(tables.values()))
            ]
        for literal, table in tables.items():
            for found in reasoner.witness(literal), solver.solve(literal):
                assert (found is None) == (not table)
                assert found is None or values_at(graph, [literal], found) == [1]


def test_a_truth_table_comes_in_blocks():
    graph = Graph()
    inputs = [graph.input() for _ in range(18)]
    needle = graph.all([inputs[0] ^ 1, *inputs[1:]])
    blocks = truth_tables(graph, [needle], inputs, Effort())
    assert sum(table << first for first, [table] in blocks) == 1 << (2**18 - 2)


def test_one_assignment_in_two_to_the_200_is_found():
    graph, rng = Graph(), Random(1)
    literals = [graph.input() ^ rng.getrandbits(1) for _ in range(200)]
    found = Reasoner(graph, Effort()).witness(FALSE, graph.all(literals))
    assert found == {literal for literal in literals if not literal & 1}


def test_a_function_of_tables_can_be_copied_onto_other_inputs():
    table, graph = Random(2).getrandbits(32), Graph()
    inputs = [graph.input() for _ in range(5)]
    outputs = Function.from_tables(5, [table]).on(graph, inputs)
    assert list(truth_tables(graph, outputs, inputs, Effort())) == [(0, [table])]


@pytest.mark.parametrize(
    ("limits", "stop"), [({"steps": 200_000}, OutOfSteps), ({"timeout": 0.2}, OutOfTime)]
)
def test_factoring_a_prime_ends_without_an_answer(limits, stop):
    graph = Graph()
    bits = [graph.input() for _ in range(80)]
    product = Apply("*", (unsigned(range(40)), unsigned(range(40, 80))))
    goal = truth_of(graph, Apply("==", (product, Const(2**61 - 1))), bits, Effort())
    with pytest.raises(stop):
        Reasoner(graph, Effort(**limits)).witness(goal)
