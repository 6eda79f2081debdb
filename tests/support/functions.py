"""Small Boolean functions, and their values worked out one input at a time."""

from nm_core.ir import Apply, Bit, Const, unsigned
from nm_passes.logic import AND, INPUT, Function, Graph

CHAINED = "+", "*", "&", "|", "^", "&&", "||"
PAIRED = "-", "==", "!=", "<", "<=", ">", ">="


def random_expression(rng, wires, depth):
    if not depth or rng.random() < 0.1:
        word = unsigned(rng.sample(wires, rng.randint(1, min(len(wires), 4))))
        return rng.choice([word, word, Bit(rng.choice(wires)), Const(rng.randint(-20, 20))])
    operator = rng.choice([*CHAINED, *PAIRED, *"+-*%", "<<", ">>", "!", "neg", "popcount"])
    count = rng.randint(2, 3) if operator in CHAINED else 2 if operator in PAIRED else 1
    operands = [random_expression(rng, wires, depth - 1) for _ in range(count)]
    if operator == "%":
        operands.append(Const(rng.choice([1, 2, 3, 5, 7, 8, 12, -3, -4, 100])))
    elif operator in ("<<", ">>"):
        operands.append(Const(rng.randint(0, 9)))
    return Apply(operator, tuple(operands))


def blank(width):
    graph = Graph()
    return graph, tuple(graph.input() for _ in range(width))


def random_function(random, width, nodes, outputs=1):
    graph, inputs = blank(width)
    pool = list(inputs)
    for _ in range(nodes):
        a, b = (random.choice(pool) ^ random.getrandbits(1) for _ in range(2))
        pool.append(random.choice([graph.and_, graph.xor])(a, b))
    return Function(graph, inputs, tuple(pool[-outputs:]))


def table_of(function):
    """The value at each input, both as integers with index 0 least significant."""
    table = []
    for x in range(2 ** len(function.inputs)):
        values = [0]
        for node, (kind, a, b) in enumerate(function.graph.nodes[1:], 1):
            left, right = values[a // 2] ^ a % 2, values[b // 2] ^ b % 2
            if kind == INPUT:
                values.append(x >> function.inputs.index(2 * node) & 1)
            else:
                values.append(left & right if kind == AND else left ^ right)
        bits = [values[output // 2] ^ output % 2 for output in function.outputs]
        table.append(sum(bit << place for place, bit in enumerate(bits)))
    return table
