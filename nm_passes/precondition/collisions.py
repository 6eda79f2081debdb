"""Narrows, by linear algebra alone, the differences between inputs that share a value.

Take two inputs with the same outputs. Whatever is an XOR of outputs agrees on them too, and so
does an AND of two things that agree. Each XOR of inputs reached in this way is orthogonal to the
two inputs' difference. That settles every affine function, and nonlinear ones built in layers.
"""

from nm_passes.logic import AND, XOR, Effort, Function
from nm_passes.precondition.linear import MeteredSpace


def possible_differences(function: Function, effort: Effort) -> list[int]:
    """A basis for a space that holds x XOR y wherever f(x) = f(y). Bit i is input i."""
    graph, cone = function.graph, function.graph.cone(function.outputs)
    products = [node for node in cone if graph.nodes[node][0] == AND]
    # Products take the low bits, so that elimination leaves rows of inputs alone at the end.
    atoms = [*products, *(variable >> 1 for variable in function.inputs)]
    effort.spend((len(cone) + len(atoms)) * (1 + len(atoms) // 400))
    vectors = {0: 0} | {node: 1 << place for place, node in enumerate(atoms)}
    for node in cone:
        kind, a, b = graph.nodes[node]
        if kind == XOR:
            vectors[node] = vectors[a >> 1] ^ vectors[b >> 1]
    agreeing = MeteredSpace(effort, len(atoms))
    for output in function.outputs:
        agreeing.add(vectors[output >> 1])
    waiting, before = products, -1
    while len(waiting) != before:
        candidates, waiting, before = waiting, [], len(waiting)
        for node in candidates:
            _, a, b = graph.nodes[node]
            if agreeing.remainder(vectors[a >> 1]) or agreeing.remainder(vectors[b >> 1]):
                waiting.append(node)
            else:
                agreeing.add(vectors[node])
    linear, width = agreeing.above(len(products)), len(function.inputs)
    effort.spend((width - linear.rank) * (1 + linear.rank) * (1 + width // 4000))
    return linear.nullspace(width)
