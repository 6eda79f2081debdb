"""Parses expressions and types."""

import json
import re

from nm_core import Span
from nm_core.diagnostics import phrase, suggestion
from nm_core.features import GENERIC_ORACLES, ORACLE_ADAPTERS
from nm_passes.parse.nm import syntax
from nm_passes.parse.nm.cursor import NOT_NAMES, Cursor, canonical
from nm_passes.parse.nm.syntax import Constant, Expression, Name

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_LEVELS = (("||",), ("&&",), COMPARISONS, ("|",), ("^",), ("&",), ("<<", ">>"), ("+", "-"))
_PRECEDENCE = {op: level for level, ops in enumerate((*_LEVELS, ("*", "/", "%"))) for op in ops}
_IN_ANGLES = {op: level for op, level in _PRECEDENCE.items() if op in tuple("|^&+-*/%")}
_NOT_IN_ANGLES = frozenset({*_PRECEDENCE, ")", "]", ":"} - _IN_ANGLES.keys())

TYPE_SIZES = {"QReg": 1, "CleanAncilla": 1, "MinusAncilla": 1, "BitVec": 1, "Rows": 1}
TYPE_SIZES |= {"XorOracle": 2, "PhaseOracle": 1}
TYPE_SIZES |= dict.fromkeys(("Bit", "Bool", "Int", "Angle", "Float", "Result"), 0)
_TYPE_FEATURES = dict.fromkeys(("CleanAncilla", "XorOracle", "PhaseOracle"), GENERIC_ORACLES)
_TYPE_FEATURES["MinusAncilla"] = ORACLE_ADAPTERS

_CONTINUE_A_NAME = frozenset("(<.")
_VERSION = re.compile(r"[0-9]+(\.[0-9]+){1,2}(?![\w.])")
_LONGEST_DECIMAL = 4000


class ExpressionParser(Cursor):
    _depth = -1

    def expression(self, operators: dict[str, int] = _PRECEDENCE) -> Expression:
        depth = self._depth = self._depth + 1
        try:
            if depth > self.profile.depth:
                self.check_depth(depth)
            left = self._operand()
            return self._binary(left, 0, operators) if self.texts[self.at] in operators else left
        finally:
            self._depth = depth - 1

    def _binary(self, left: Expression, lowest: int, operators: dict[str, int]) -> Expression:
        texts = self.texts
        while (level := operators.get(texts[self.at], -1)) >= lowest:
            rest: list[tuple[str, Expression]] = []
            while operators.get(operator := texts[self.at]) == level:
                if operator in COMPARISONS:
                    if rest:
                        raise self.mistake("syntax.chained-comparison", self.here())
                    self.comparisons.append(self.start)
                self.at += 1
                right = self._operand()
                if operators.get(texts[self.at], -1) > level:
                    right = self._binary(right, level + 1, operators)
                rest.append((operator, right))
            left = syntax.Chain(left.start, right.end, left, tuple(rest))
        return left

    def _operand(self) -> Expression:
        texts, at = self.texts, self.at
        text, start = texts[at], self.starts[at]
        leaf = self.leaves.get(text)
        if leaf is None and (leaf := _leaf(text)) is not None:
            self.leaves[text] = leaf
        node: Expression
        if type(leaf) is str:
            self.at = at + 1
            node = Name(start, start + len(text), leaf)
            if texts[at + 1] in _CONTINUE_A_NAME:
                node = self._after_name(node)
        elif leaf is not None:
            self.at = at + 1
            node = Constant(start, start + len(text), leaf)
        elif text in ("-", "+", "!", "~"):
            self.at = at + 1
            operand = self.expression({})
            return syntax.Unary(start, operand.end, text, operand)
        else:
            node = self._primary()
        if (following := texts[self.at]) == "[":
            node = self._subscripts(node)
            following = texts[self.at]
        if following == "**":
            self.at += 1
            exponent = self.expression({})
            return syntax.Chain(start, exponent.end, node, (("**", exponent),))
        return node

    def _primary(self) -> Expression:
        text, start = self.texts[self.at], self.starts[self.at]
        value: int | float | str
        if "0" <= text[:1] <= "9":
            value = self._number(text)
        elif text in ("true", "false"):
            value = text == "true"
        elif text.startswith('"'):
            value = self._string()
        else:
            return self._bracketed(start)
        self.at += 1
        return Constant(start, start + len(text), value)

    def _bracketed(self, start: int) -> Expression:
        if self.take("("):
            inner = self.expression()
            if self.text == ",":
                opening = Span(self.source, start, start + 1)
                raise self.mistake("syntax.foreign", opening, found="(a, b)", instead="[a, b]")
            self.expect(")")
            return syntax.Group(start, self.end, inner)
        if self.take("["):
            elements = self.listed(self.expression, "]")
            self.expect("]")
            return syntax.Array(start, self.end, elements)
        if not self.take("qreg"):
            raise self.unexpected(phrase("syntax.an-expression"))
        self.expect("[")
        size = self.expression()
        self.expect("]")
        return syntax.Allocation(start, self.end, size)

    def _string(self) -> str:
        try:
            value: str = json.loads(self.text, strict=False)
            value.encode()
        except ValueError:
            raise self.mistake("syntax.string", self.here()) from None
        return value

    def _number(self, text: str) -> int | float:
        try:
            if text[:2].lower() in ("0x", "0b"):
                return int(text, 0)
            if not text.replace("_", "").isdigit():
                return float(text)
            if len(text) > _LONGEST_DECIMAL:
                raise self.mistake("comptime.overflow", self.here(), bits=self.profile.integer_bits)
            return int(text)
        except ValueError:
            raise self.mistake("syntax.number", self.here(), text=text[:40]) from None

    def _subscripts(self, node: Expression) -> Expression:
        texts, depth = self.texts, self._depth
        while texts[self.at] == "[":
            at = self.at = self.at + 1
            is_lone = texts[at + 1] == "]" and texts[at] != "["
            index = self._operand() if is_lone else self.expression()
            if texts[self.at] == "]":
                node = syntax.Index(node.start, self.starts[self.at] + 1, node, index)
                self.at += 1
            else:
                if not self.text.startswith(".."):
                    raise self.foreign("..<") if self.text == ":" else self.unexpected("`]`")
                bounds = self.range(index, bare_is_inclusive=True)
                self.expect("]")
                node = syntax.Slice(node.start, self.end, node, bounds)
            if texts[self.at] == "[":
                self.check_depth(depth := depth + 1)
        return node

    def range(self, low: Expression, bare_is_inclusive: bool) -> syntax.Range:
        operator = self.text
        if not operator.startswith(".."):
            raise self.unexpected("`..<`")
        self.at += 1
        high = self.expression()
        inclusive = bare_is_inclusive if operator == ".." else operator == "..="
        return syntax.Range(low.start, high.end, low, operator, high, inclusive)

    def _after_name(self, name: Name) -> Expression:
        texts = self.texts
        callee = name if texts[self.at] == "(" else self.reference(name)
        if texts[self.at] != "(":
            return callee
        self.at += 1
        arguments: list[Expression] = []
        labelled: list[syntax.Labelled] = []
        while texts[self.at] != ")":
            if texts[self.at + 1] == ":":
                labelled.append(self._labelled())
            elif labelled:
                raise self.mistake("syntax.positional-after-label", self.here())
            else:
                arguments.append(self.expression())
            if texts[self.at] != ",":
                break
            self.at += 1
        self.expect(")")
        end = self.starts[self.at - 1] + 1
        return syntax.Call(name.start, end, callee, tuple(arguments), tuple(labelled))

    def _labelled(self) -> syntax.Labelled:
        label = self.name()
        self.at += 1
        feature = ORACLE_ADAPTERS if label.text == "using" else GENERIC_ORACLES
        self.require(feature, f"`{label.text}:`", self.span(label))
        value = self.expression()
        return syntax.Labelled(label.start, value.end, label, value)

    def reference(self, name: Name) -> Name | syntax.Reference:
        """What a name that was just taken begins: itself, or a longer name of a routine."""
        start, package, arguments = name.start, None, None
        if name.text == "package" and self.text == ".":
            self.at -= 1
            package = self.import_path()
            self.expect("::")
            name = self.name()
        if self.text == "<" and self._opens_const_arguments():
            self.require(GENERIC_ORACLES, phrase("syntax.a-const-argument"), self.here())
            arguments = self.in_angles()
        if package is None and arguments is None:
            return name
        return syntax.Reference(start, self.end, name, arguments, package)

    def _opens_const_arguments(self) -> bool:
        """Whether a `<` is closed by a `>` in a way that no comparison could be."""
        depth, at = 0, self.at + 1
        while (text := self.texts[at]) not in (";", "{", "}", ""):
            if text == ">" and not depth:
                return self.texts[at + 1] in ("(", ")", ",", ";", "using")
            if not depth and text in _NOT_IN_ANGLES:
                break
            depth += (text in "([") - (text in ")]")
            at += 1
        return False

    def in_angles(self) -> tuple[Expression, ...]:
        self.expect("<")
        arguments = self.listed(lambda: self.expression(_IN_ANGLES), ">")
        self.close_angle()
        return arguments

    def import_path(self) -> syntax.ImportPath:
        start, is_package = self.start, self.text == "package"
        if not (self.take("package") or self.take("workspace")):
            raise self.unexpected(phrase("syntax.an-import"))
        self.expect(".")
        parts = self.dotted_name()
        version = None
        if is_package:
            written = self.take("@") and _VERSION.match(self.source.text, self.start)
            if not written:
                raise self.mistake("package.inexact", Span(self.source, start, self.end))
            version = written[0]
            while self.start < written.end():
                self.at += 1
        self.imports.append(syntax.ImportPath(start, self.end, parts, version))
        return self.imports[-1]

    def dotted_name(self) -> tuple[str, ...]:
        """Words between dots. They name files and folders, so keywords are fine."""
        parts: list[str] = []
        while not parts or self.take("."):
            if not self.text.isidentifier():
                raise self.unexpected(phrase("syntax.a-name"))
            parts.append(canonical(self.text))
            self.at += 1
        return tuple(parts)

    def type_name(self, inside_result: bool = False) -> syntax.TypeName:
        name = self.name()
        if name.text not in TYPE_SIZES or (inside_result and name.text == "Result"):
            close = suggestion(name.text, TYPE_SIZES.keys() - {name.text})
            raise self.mistake(
                "name.unknown-type", self.span(name), name=name.text, suggestion=close
            )
        if name.text in _TYPE_FEATURES:
            self.require(_TYPE_FEATURES[name.text], f"`{name.text}`", self.span(name))
        sizes: tuple[Expression, ...] = ()
        inner = None
        if name.text == "Result":
            self.expect("<")
            inner = self.type_name(inside_result=True)
            self.expect(",")
            self.expect("Error")
            self.close_angle()
        elif name.text == "Angle" and self.take("["):
            sizes = (self.expression(),)
            self.expect("]")
        elif count := TYPE_SIZES[name.text] + (name.text == "Angle" and self.text == "<"):
            sizes = self.in_angles()
            if len(sizes) != count:
                span = Span(self.source, name.start, self.end)
                raise self.mistake("syntax.type-sizes", span, name=name.text, count=count)
        return syntax.TypeName(name.start, self.end, name.text, sizes, inner)


def _leaf(token: str) -> str | int | None:
    if token.isidentifier():
        return None if token in NOT_NAMES else canonical(token)
    return int(token) if len(token) < 18 and token.isdigit() and token.isascii() else None
