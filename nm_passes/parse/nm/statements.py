"""Parses blocks and statements."""

from collections.abc import Callable
from typing import ClassVar

from nm_core import Span
from nm_core.diagnostics import diagnostic, error, phrase
from nm_core.features import GENERIC_ORACLES
from nm_passes.parse.nm import syntax
from nm_passes.parse.nm.cursor import Mistake, canonical
from nm_passes.parse.nm.expressions import ExpressionParser
from nm_passes.parse.nm.syntax import ORACLE_KINDS, Statement
from nm_passes.parse.nm.tokens import END

_MOST_ARMS = 2048


class StatementParser(ExpressionParser):
    generic = False
    """Whether the definition being parsed has const parameters."""
    _blocks = -1
    _arms = 0
    _unclosed_at = -1

    def block(self) -> syntax.Block:
        start = self.start
        self.expect("{")
        self._blocks += 1
        self.check_depth(self._blocks)
        statements: list[Statement] = []
        texts, forms = self.texts, self._FORMS
        while (text := texts[first := self.at]) not in ("}", END):
            if texts[first + 1] != "(" and text not in forms and self.opens_definition():
                break
            begun = self.starts[first]
            try:
                statements.append(forms[text](self) if text in forms else self._call())
            except Mistake:
                self.skip_statement(first)
                statements.append(syntax.Broken(begun, self.end))
        self._blocks -= 1
        if not self.take("}") and self._unclosed_at != self.at:
            self._unclosed_at = self.at
            self.report(diagnostic("syntax.unclosed", Span(self.source, start, start + 1)))
        return syntax.Block(start, self.end, tuple(statements))

    def _call(self) -> Statement:
        start = self.starts[self.at]
        modifiers: list[syntax.Modifier] = []
        while True:
            if self.texts[self.at] in ("adjoint", "inverse") and self.peek().isidentifier():
                modifiers.append(syntax.Modifier(self.start, self.here().end, "inv"))
                self.at += 1
            else:
                head = self.expression()
                if self.texts[self.at] != "@":
                    break
                modifiers.append(self._modifier(head))
            self.check_depth(self._blocks + len(modifiers))
        if type(head) is not syntax.Call:
            raise self._not_a_call(head)
        if self.texts[self.at] == "{" and self.span(head.callee).text == "while":
            raise self.mistake("syntax.while", self.span(head.callee))
        self.end_statement()
        return syntax.Modified(start, head.end, tuple(modifiers), head) if modifiers else head

    def _modifier(self, head: syntax.Expression) -> syntax.Modifier:
        self.at += 1
        match head:
            case syntax.Name(text="inv"):
                return syntax.Modifier(head.start, head.end, "inv")
            case syntax.Call(callee=syntax.Name(text="ctrl"), arguments=(_, *_), labelled=()):
                self.require(GENERIC_ORACLES, "`ctrl`", self.span(head))
                return syntax.Modifier(head.start, head.end, "ctrl", head.arguments)
            case syntax.Call(callee=syntax.Name(text="pow"), arguments=(_,), labelled=()):
                self.require(GENERIC_ORACLES, "`pow`", self.span(head))
                return syntax.Modifier(head.start, head.end, "pow", head.arguments)
        raise self.mistake("syntax.modifier", self.span(head))

    def _not_a_call(self, head: syntax.Expression) -> Mistake:
        if self.text == "=":
            if self.kind in ORACLE_KINDS:
                what = phrase("oracle.assignment")
                return self.mistake("oracle.forbidden", self.span(head), what=what)
            return self.mistake("syntax.assignment", self.here())
        if isinstance(head, syntax.Name) and self.text != ";":
            return self.unexpected("`(`")
        return self.mistake("syntax.not-a-statement", self.span(head))

    def binding(self, start: int | None = None, public: bool = False) -> syntax.Binding:
        kind, start = self.text, self.start if start is None else start
        self.at += 1
        name = self.name()
        annotation = self.type_name() if self.take(":") else None
        self.expect("=")
        value: syntax.Expression
        if kind == "let" and (self.text, self.peek()) == ("collect", "<"):
            value = self._collect()
        else:
            value = self.expression()
        self.end_statement()
        return syntax.Binding(start, self.end, kind, name, annotation, value, public)

    def _collect(self) -> syntax.Collect:
        start = self.start
        self.at += 1
        counts = self.in_angles()
        if len(counts) != 1:
            span = Span(self.source, start, self.end)
            raise self.mistake("syntax.type-sizes", span, name="collect", count=1)
        body = self.block()
        return syntax.Collect(start, body.end, counts[0], body)

    def _counted(self) -> Statement:
        start, form = self.start, syntax.Repeat if self.text == "repeat" else syntax.Sample
        self.at += 1
        count, body = self.expression(), self.block()
        return form(start, body.end, count, body)

    def _for(self) -> Statement:
        start = self.start
        self.at += 1
        variable = self.name()
        self.expect("in")
        closed_by_default = self.kind in (*ORACLE_KINDS, "algorithm")
        bounds = self.range(self.expression(), bare_is_inclusive=closed_by_default)
        if bounds.operator == "..":
            self._check_bare_range(bounds)
        match bounds.low, bounds.high:
            case syntax.Constant(value=int(low)), syntax.Constant(value=int(high)) if low > high:
                self.report(
                    diagnostic(
                        "syntax.counts-down", self.span(bounds), high=self.span(bounds.low).text
                    )
                )
        first = self.at
        body = self.block()
        words = set(self.texts[first : self.at])
        uses_variable = variable.text in words or variable.text in map(canonical, words)
        return syntax.For(start, body.end, variable, bounds, body, uses_variable)

    def _check_bare_range(self, bounds: syntax.Range) -> None:
        low, high = self.span(bounds.low).text, self.span(bounds.high).text
        doubt = diagnostic("syntax.ambiguous-range", self.span(bounds), low=low, high=high)
        if not bounds.inclusive:
            if self.generic:
                self.report(doubt)
        elif not _ends_in_minus_one(bounds.high):
            self.report(doubt.with_severity("warning") if self.profile.to_the_letter else doubt)

    def _if(self) -> syntax.If:
        start = self.start
        self.at += 1
        condition, body = self.expression(), self.block()
        otherwise: syntax.Block | syntax.If | None = None
        if self.take("else"):
            if self.text == "if":
                self._arms += 1
                try:
                    if self._arms > _MOST_ARMS:
                        raise error("limit.arms", self.here(), limit=_MOST_ARMS)
                    otherwise = self._if()
                finally:
                    self._arms -= 1
            else:
                otherwise = self.block()
        return syntax.If(start, self.end, condition, body, otherwise)

    def _within(self) -> Statement:
        if self.peek() != "{":
            return self._call()
        start = self.start
        self.require(GENERIC_ORACLES, "`within`", self.here())
        self.at += 1
        compute = self.block()
        self.expect("apply")
        body = self.block()
        return syntax.Within(start, body.end, compute, body)

    def _return(self) -> Statement:
        start = self.start
        self.at += 1
        value = None if self.text in (";", "}") else self.expression()
        self.end_statement()
        return syntax.Return(start, self.end, value)

    def _assert(self) -> Statement:
        start = self.start
        self.at += 1
        condition = self.expression()
        self.end_statement()
        return syntax.Assert(start, self.end, condition)

    _FORMS: ClassVar[dict[str, Callable[["StatementParser"], Statement]]] = {
        "let": binding,
        "const": binding,
        "repeat": _counted,
        "sample": _counted,
        "for": _for,
        "if": _if,
        "within": _within,
        "return": _return,
        "assert": _assert,
    }


def _ends_in_minus_one(bound: syntax.Expression) -> bool:
    match syntax.ungrouped(bound):
        case syntax.Chain(rest=(*_, ("-", syntax.Constant(value=1)))):
            return True
    return False
