"""Counts a polynomial of degree two, by splitting off one independent product at a time."""

from fractions import Fraction

from nm_passes.logic import Effort
from nm_passes.precondition.linear import ones_of
from nm_passes.precondition.polynomials import Polynomial


def quadratic_bias(polynomial: Polynomial, effort: Effort) -> Fraction:
    """The mean of (-1)^f: zero, or plus or minus 2^-k where the form has rank 2k."""
    places = {v: place for place, v in enumerate(sorted(frozenset().union(*polynomial)))}
    per_row = 1 + len(places) // 500
    effort.spend(len(polynomial) * per_row)
    partners, linear, negative, products = [0] * len(places), 0, frozenset() in polynomial, 0
    for monomial in polynomial:
        match [places[variable] for variable in monomial]:
            case [i]:
                linear ^= 1 << i
            case [i, j]:
                partners[i] ^= 1 << j
                partners[j] ^= 1 << i
    for i in range(len(places)):
        if not partners[i]:
            continue
        # xy + xA + yB is (x + B)(y + A) + AB, whose first product is independent of all the rest.
        j = next(ones_of(partners[i]))
        pair = 1 << i | 1 << j
        a, b = partners[i] & ~pair, partners[j] & ~pair
        a_constant, b_constant = linear >> i & 1, linear >> j & 1
        effort.spend((2 + a.bit_count() + b.bit_count()) * per_row)
        for factor, other in (a, b), (b, a):
            for place in ones_of(factor):
                partners[place] = partners[place] & ~pair ^ other
        partners[i] = partners[j] = 0
        linear = linear & ~pair ^ a & b ^ a * b_constant ^ b * a_constant
        negative ^= bool(a_constant & b_constant)
        products += 1
    return Fraction(0 if linear else -1 if negative else 1, 1 << products)
