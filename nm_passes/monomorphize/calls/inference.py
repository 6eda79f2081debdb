"""Const arguments: those written at a call, and those that its widths force."""

from collections.abc import Sequence
from fractions import Fraction

from nm_core import CompileError
from nm_core.diagnostics import diagnostic
from nm_passes.monomorphize.calls.instances import frame_for
from nm_passes.monomorphize.expressions.evaluator import integer, structural
from nm_passes.monomorphize.state.frame import Build, Frame
from nm_passes.monomorphize.state.symbols import Symbol
from nm_passes.parse.nm import syntax
from nm_passes.parse.nm.syntax import Expression

Width = tuple[Expression, int]
"""A size as the callee writes it, and as the argument has it."""

# A coefficient for each unknown, and the constant term under "".
_Form = dict[str, Fraction]

_NOT_AN_ARGUMENT = ("NM-COMPTIME-002", "NM-COMPTIME-004")
_MOST_GUESSES = 4096


def const_argument(frame: Frame, node: Expression) -> int:
    try:
        value = structural(frame, node, "argument")
    except CompileError as refusal:
        if refusal.diagnostics[0].code not in _NOT_AN_ARGUMENT:
            raise
        # The evaluator's own diagnostic says why.
        frame.build.report(*refusal.diagnostics)
        value = -1
    if value < 0:
        raise frame.error("oracle.const-argument", node)
    return value


def const_arguments(
    frame: Frame, callee: syntax.Name | syntax.Reference, symbol: Symbol, widths: Sequence[Width]
) -> tuple[int, ...]:
    assert not isinstance(symbol.node, syntax.Binding)
    names = [generic.text for generic in symbol.node.generics]
    written = const_arguments_of(callee)
    details: dict[str, object]
    if written is not None:
        if len(written) == len(names):
            return tuple([const_argument(frame, argument) for argument in written])
        key, details = "oracle.const-count", {"wanted": len(names), "found": len(written)}
    elif not names:
        return ()
    else:
        known = forced_values(frame.build, symbol, widths)
        if not (unknown := [name for name in names if name not in known]):
            return tuple(known[name] for name in names)
        key, details = "oracle.not-inferable", {"unknown": unknown[0], "all": ", ".join(names)}
    failure = diagnostic(key, frame.span(callee), name=symbol.name, **details)
    raise CompileError(failure.inside(symbol.origin()))


def const_arguments_of(callee: syntax.Name | syntax.Reference) -> tuple[Expression, ...] | None:
    return callee.arguments if isinstance(callee, syntax.Reference) else None


def forced_values(build: Build, symbol: Symbol, widths: Sequence[Width]) -> dict[str, int]:
    """The const parameters for which some widths leave one value."""
    assert not isinstance(symbol.node, syntax.Binding)
    key = symbol, *[(id(node), actual) for node, actual in widths]
    if key not in build.inferred:
        names = [generic.text for generic in symbol.node.generics]
        build.inferred[key] = _Solver(frame_for(build, symbol, (), None), names).solve(widths)
    return build.inferred[key]


class _Solver:
    """Solves the widths that are linear by elimination, and tries small values in the others."""

    def __init__(self, scope: Frame, names: list[str]) -> None:
        self._scope = scope
        self._names = names
        self.known: dict[str, int] = {}
        scope.structural.update(names)

    def solve(self, widths: Sequence[Width]) -> dict[str, int]:
        while len(self.known) < len(self._names):
            found = self._read_off(widths) or self._eliminate(widths) or self._search(widths)
            if not found:
                break
            self.known |= found
            self._scope.names |= found
        return self.known

    def _unknowns(self, node: Expression) -> set[str]:
        named = {part.text for part in syntax.descendants(node) if type(part) is syntax.Name}
        return named.intersection(self._names) - self.known.keys()

    def _read_off(self, widths: Sequence[Width]) -> dict[str, int]:
        """Where the first width that is not settled is a lone name, there is nothing to solve."""
        for node, actual in widths:
            if unknown := self._unknowns(node):
                return {unknown.pop(): actual} if type(node) is syntax.Name else {}
        return {}

    def _eliminate(self, widths: Sequence[Width]) -> dict[str, int]:
        rows: dict[str, _Form] = {}
        for node, actual in widths:
            row = _sum(self._linear(node) or {"": Fraction(actual)}, {"": Fraction(actual)}, -1)
            for pivot, other in rows.items():
                row = _sum(row, other, -row.get(pivot, 0))
            # Where two widths disagree the first wins, and the check of the arguments objects.
            if pivot := next((name for name in row if name), ""):
                row = _sum({}, row, 1 / row[pivot])
                rows = {name: _sum(r, row, -r.get(pivot, 0)) for name, r in rows.items()}
                rows[pivot] = row
        forced = {name: -row.get("", 0) for name, row in rows.items() if row.keys() <= {name, ""}}
        return {name: int(v) for name, v in forced.items() if v >= 0 and v.denominator == 1}

    def _linear(self, node: Expression) -> _Form | None:
        if not self._unknowns(node):
            return {"": Fraction(integer(self._scope, node))}
        match syntax.ungrouped(node):
            case syntax.Name(text=name):
                return {name: Fraction(1)}
            case syntax.Unary(operator="+" | "-" as sign, operand=operand):
                return _combined(sign, {}, self._linear(operand))
            case syntax.Chain(first=first, rest=rest):
                form = self._linear(first)
                for operator, operand in rest:
                    form = _combined(operator, form, self._linear(operand))
                return form
        return None

    def _search(self, widths: Sequence[Width]) -> dict[str, int]:
        for node, actual in widths:
            if len(unknown := self._unknowns(node)) == 1 and self._linear(node) is None:
                name = unknown.pop()
                fits = [v for v in range(_MOST_GUESSES) if self._trial(node, name, v) == actual]
                if len(fits) == 1:
                    return {name: fits[0]}
        return {}

    def _trial(self, node: Expression, name: str, value: int) -> int | None:
        self._scope.names[name] = value
        try:
            return integer(self._scope, node)
        except CompileError:
            return None
        finally:
            del self._scope.names[name]


def _sum(a: _Form, b: _Form, factor: Fraction | int) -> _Form:
    terms = {name: a.get(name, 0) + factor * b.get(name, Fraction(0)) for name in a | b}
    return {name: value for name, value in terms.items() if value}


def _combined(operator: str, a: _Form | None, b: _Form | None) -> _Form | None:
    if a is None or b is None:
        return None
    if operator in "+-":
        return _sum(a, b, 1 if operator == "+" else -1)
    if operator == "*" and a.keys() <= {""}:
        a, b = b, a
    if operator in ("*", "/") and b.keys() == {""} and b[""]:
        return _sum({}, a, b[""] if operator == "*" else 1 / b[""])
    return None
