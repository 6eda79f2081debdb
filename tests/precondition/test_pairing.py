"""Simon's promise by each method, against its definition."""

from collections import Counter
from random import Random

import pytest

from nm_core.semantics.gf2 import RowSpace
from nm_passes.logic import FALSE, Effort, Function, OutOfSteps
from nm_passes.precondition.collisions import possible_differences
from nm_passes.precondition.pairing import Breach, Paired, by_search, by_table, decide_pairing
from nm_passes.precondition.sites import PROMISE_STEPS
from tests.support.functions import blank, random_function, table_of

METHODS = {
    "table": by_table,
    "sat": lambda function, effort: by_search(function, None, effort),
    "rank": lambda f, effort: by_search(f, possible_differences(f, effort), effort),
}


def differences_in(table):
    points = range(len(table))
    return Counter(x ^ y for x in points for y in points if x != y and table[x] == table[y])


def tabled(random, width):
    """A sound function, or the same with one value or one pair's value changed."""
    size = 2**width
    mask, values = random.randrange(1, size), random.sample(range(size), size)
    table = [values[min(x, x ^ mask)] for x in range(size)]
    x, value = random.randrange(size), random.randrange(size)
    for changed in random.choice([(), (x,), (x, x ^ mask)]):
        table[changed] = value
    columns = [sum((y >> bit & 1) << x for x, y in enumerate(table)) for bit in range(width)]
    return Function.from_tables(width, columns)


def layered(random, width, layers, dropped=1):
    """Folds the input along a mask, then permutes the rest by Toffolis and CNOTs."""
    graph, inputs = blank(width)
    wires = [graph.xor(x, inputs[0] * random.getrandbits(1)) for x in inputs[dropped:]]
    for _ in range(layers):
        a, b, c = random.sample(range(len(wires)), 3)
        wires[a] = graph.xor(
            wires[a], random.choice([wires[b], graph.and_(wires[b], wires[c] ^ 1)])
        )
    return Function(graph, inputs, (*wires, *[FALSE] * dropped))


def small_functions(random):
    for _ in range(120):
        width = random.randint(1, 5)
        yield tabled(random, width)
        yield random_function(random, width, random.randint(width, 12), outputs=width)
        yield layered(random, 5, random.randint(0, 8), random.randint(0, 2))


@pytest.mark.parametrize("method", METHODS)
def test_each_method_agrees_with_the_definition(method):
    seen = set()
    for function in small_functions(Random(6)):
        table = table_of(function)
        verdict = METHODS[method](function, Effort())
        assert isinstance(verdict, Paired) == (list(differences_in(table).values()) == [len(table)])
        seen.add(getattr(verdict, "kind", "paired"))
        if verdict == Breach("alone"):
            assert table.count(table[0]) == 1
        elif isinstance(verdict, Breach):
            x, y = verdict.inputs
            assert 0 not in (verdict.partner, x ^ y)
            assert table[verdict.partner] == table[0]
            assert (
                (table[x] == table[y]) == (verdict.kind == "together") == (x ^ y != verdict.partner)
            )
    assert seen == {"paired", "alone", "apart", "together"}


def test_no_real_difference_is_ruled_out():
    for function in small_functions(Random(7)):
        table, basis = table_of(function), possible_differences(function, Effort())
        assert RowSpace([*basis, *differences_in(table)]).rank == len(basis)


@pytest.mark.parametrize("width", [13, 17, 40])
def test_wide_functions(width):
    def verdict(dropped):
        return decide_pairing(layered(Random(8), width, width, dropped), Effort(PROMISE_STEPS))

    assert isinstance(verdict(1), Paired)
    assert verdict(2).kind == "together"


def test_a_fault_on_one_input_in_very_many():
    sound = layered(Random(9), 64, 0)
    assert decide_pairing(sound, Effort(PROMISE_STEPS)) == Paired("rank")
    needle = sound.graph.all(x ^ place % 2 for place, x in enumerate(sound.inputs))
    broken = Function(sound.graph, sound.inputs, (*sound.outputs[:-1], needle))
    verdict = decide_pairing(broken, Effort(PROMISE_STEPS))
    assert verdict.kind == "apart"
    assert int("01" * 32, 2) in verdict.inputs


def test_a_hard_function_is_given_up():
    with pytest.raises(OutOfSteps):
        decide_pairing(layered(Random(10), 60, 3000), Effort(200_000))
