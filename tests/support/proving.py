"""Short ways to put hand-built IR before the prover."""

from nm_core import Compiler, Context
from nm_core.ir import Routine
from nm_core.options import resolve_options
from nm_core.verdicts import Terms
from nm_passes.verify import decide
from tests.support.oracles import inverse


def context(profile="full"):
    return Context(resolve_options(profile=profile), Compiler().registry)


def judge(width, body, contract, against=None, profile="full", **terms):
    oracle = Routine("f", width, tuple(body), contract=contract)
    other = against and Routine("g", width, tuple(against))
    return decide(oracle, context(profile), other, Terms(**terms))


def around(compute, middle):
    return [*compute, *middle, *inverse(compute)]


def wires(start, stop):
    return tuple(range(start, stop))
