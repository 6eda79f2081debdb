"""The closed tree that stands for an angle's expression."""

import math
import operator
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from nm_core.artifacts import Count
from nm_passes.sidecar.format.records import Tagged

Arithmetic = Literal["+", "-", "*", "/"]
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


class Number(Tagged, frozen=True, tag="literal"):
    value: float


class Pi(Tagged, frozen=True, tag="pi"):
    pass


class ScalarReference(Tagged, frozen=True, tag="scalar-reference"):
    binding: Literal["const", "param"]
    name: str


class VectorElement(Tagged, frozen=True, tag="vector-element"):
    name: str
    index: Count


class Induction(Tagged, frozen=True, tag="induction"):
    name: str


class Unary(Tagged, frozen=True, tag="unary"):
    operator: Literal["+", "-"]
    operand: "AngleExpression"


class Binary(Tagged, frozen=True, tag="binary"):
    operator: Arithmetic
    left: "AngleExpression"
    right: "AngleExpression"


AngleExpression = Number | Pi | ScalarReference | VectorElement | Induction | Unary | Binary
Angle = float | AngleExpression
"""A statement's angle: a number, or a tree over scalars if it names any."""

Scalars = Mapping[ScalarReference, float]
Vectors = Mapping[str, Sequence[str]]
"""The names of the scalars that each vector parameter was lowered to."""


class Unresolved(Exception):
    """A tree that names what is not there, or has no finite value."""


def leaves(tree: AngleExpression) -> Iterator[AngleExpression]:
    if isinstance(tree, Unary):
        yield from leaves(tree.operand)
    elif isinstance(tree, Binary):
        yield from leaves(tree.left)
        yield from leaves(tree.right)
    else:
        yield tree


def lowered_angle(tree: AngleExpression, vectors: Vectors, induction: Mapping[str, int]) -> Angle:
    """The angle that one iteration's statement has for a template's."""
    closed = _substituted(tree, vectors, induction)
    is_named = any(isinstance(leaf, ScalarReference) for leaf in leaves(closed))
    return closed if is_named else value_of(closed, {})


def _substituted(
    tree: AngleExpression, vectors: Vectors, induction: Mapping[str, int]
) -> AngleExpression:
    match tree:
        case Induction(name):
            if name not in induction:
                raise Unresolved(name)
            return Number(float(induction[name]))
        case VectorElement(name, index):
            if index >= len(vectors.get(name, ())):
                raise Unresolved(f"{name}[{index}]")
            return ScalarReference("param", vectors[name][index])
        case Unary(sign, operand):
            return Unary(sign, _substituted(operand, vectors, induction))
        case Binary(sign, left, right):
            first, second = (_substituted(side, vectors, induction) for side in (left, right))
            return Binary(sign, first, second)
    return tree


def value_of(angle: Angle, scalars: Scalars) -> float:
    match angle:
        case float():
            return angle
        case Number(value):
            return value
        case Pi():
            return math.pi
        case ScalarReference() if angle in scalars:
            return scalars[angle]
        case Unary(sign, operand):
            return value_of(operand, scalars) * (-1 if sign == "-" else 1)
        case Binary(sign, left, right):
            first, second = value_of(left, scalars), value_of(right, scalars)
            result: float = _ARITHMETIC[sign](first, second) if second or sign != "/" else math.nan
            if not math.isfinite(result):
                raise Unresolved(f"{first!r} {sign} {second!r}")
            return result
    raise Unresolved(angle.name)
