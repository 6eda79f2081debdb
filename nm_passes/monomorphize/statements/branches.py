"""`if`: decided while compiling where it can be, and otherwise left to the run."""

from msgspec import Struct

from nm_core import ir
from nm_core.diagnostics import phrase
from nm_passes.monomorphize.expressions import classical
from nm_passes.monomorphize.expressions.evaluator import condition
from nm_passes.monomorphize.state.frame import Frame
from nm_passes.monomorphize.state.values import BOOL, Classical
from nm_passes.monomorphize.statements.flow import BuildBlock, Exit, either
from nm_passes.parse.nm import syntax

# A longer chain of `else if` becomes a balanced tree, so that its length is not depth in the IR.
_LONGEST_NEST = 32


class _Built(Struct, frozen=True):
    ops: ir.Body
    returned: Exit | None


class _Arm(Struct, frozen=True):
    test: Classical
    then: _Built
    node: syntax.If


def build_if(frame: Frame, node: syntax.If, build_block: BuildBlock) -> Exit | None:
    # Each run of arms follows the operations of its first condition, such as a measurement.
    runs: list[tuple[ir.Body, list[_Arm]]] = []
    rest: syntax.If | syntax.Block | None = node
    while type(rest) is syntax.If:
        mark = len(frame.ops)
        test = condition(frame, rest.condition)
        if runs and len(frame.ops) > mark:
            runs.append((tuple(frame.ops[mark:]), []))
            del frame.ops[mark:]
            if len(runs) > (limit := frame.build.profile.depth):
                raise frame.over_limit("limit.nesting", rest.condition, limit=limit)
        if isinstance(test, bool):
            frame.skip(rest.otherwise if test else rest.body)
            rest = rest.body if test else rest.otherwise
        else:
            frame.effect(phrase("oracle.branching"), rest.condition)
            runs = runs or [((), [])]
            runs[-1][1].append(_Arm(test, _built(frame, rest.body, build_block), rest))
            rest = rest.otherwise
    assert not isinstance(rest, syntax.If)
    if not runs:
        return build_block(frame, rest) if rest else None
    whole = _built(frame, rest, build_block)
    for opening, arms in reversed(runs):
        whole = _joined(frame, arms, whole)
        whole = _Built(opening + whole.ops, whole.returned)
    frame.ops += whole.ops
    return whole.returned


def _built(frame: Frame, block: syntax.Block | None, build_block: BuildBlock) -> _Built:
    with frame.capturing() as ops:
        returned = build_block(frame, block) if block else None
    return _Built(tuple(ops), returned)


def _joined(frame: Frame, arms: list[_Arm], otherwise: _Built) -> _Built:
    if len(arms) > _LONGEST_NEST:
        first, second = arms[: len(arms) // 2], arms[len(arms) // 2 :]
        any_of_first = classical.apply(frame, first[0].node, "||", [a.test for a in first], BOOL)
        arms = [_Arm(any_of_first, _joined(frame, first[:-1], first[-1].then), first[0].node)]
        otherwise = _joined(frame, second, otherwise)
    for arm in reversed(arms):
        branch = ir.If(arm.test.expr, arm.then.ops, otherwise.ops, frame.span(arm.node))
        returned = either(frame, arm.test, arm.then.returned, otherwise.returned)
        otherwise = _Built((branch,) if arm.then.ops or otherwise.ops else (), returned)
    return otherwise
