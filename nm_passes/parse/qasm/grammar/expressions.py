"""The grammar of expressions and types."""

from nm_core.diagnostics import error, phrase
from nm_core.profiles import Profile
from nm_core.source import Source, Span
from nm_passes.parse.qasm.grammar import syntax
from nm_passes.parse.qasm.grammar.scanner import Scanner
from nm_passes.parse.qasm.grammar.syntax import Expression

TYPES = frozenset(
    {"qubit", "bit", "bool", "int", "uint", "float", "angle", "duration", "stretch"}
    | {"array", "complex"}
)
MODIFIERS = frozenset({"inv", "pow", "ctrl", "negctrl"})

_OLD_KEYWORDS = frozenset(
    {"OPENQASM", "include", "qreg", "creg", "gate", "opaque", "measure", "reset", "barrier", "if"}
)
_NEW_KEYWORDS = (
    {"const", "input", "output", "let", "def", "extern", "readonly", "mutable", "return"}
    | {"else", "for", "in", "while", "switch", "case", "default", "break", "continue", "end"}
    | {"box", "delay", "nop", "pragma", "#pragma", "cal", "defcal", "defcalgrammar"}
    | {"durationof", "true", "false"}
)
KEYWORDS = {2: _OLD_KEYWORDS, 3: _OLD_KEYWORDS | _NEW_KEYWORDS | TYPES | MODIFIERS}

_LEVELS = ("++", "||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %", "", "**")
_BINDING = {symbol: level for level, row in enumerate(_LEVELS, 1) for symbol in row.split()}
_UNARY, _POWER = _LEVELS.index("") + 1, _BINDING["**"]
_BASES = {"0x": 16, "0b": 2, "0o": 8}
_SEVERAL = (syntax.Range, syntax.Listing)
_PREFIXES = frozenset("-+!~")


class ExpressionParser(Scanner):
    def __init__(self, source: Source, version: int, profile: Profile) -> None:
        super().__init__(source, profile)
        self.version = version
        self.keywords = KEYWORDS[version]
        self._bindings = _BINDING | {"^": _POWER} if version == 2 else _BINDING

    def name(self) -> syntax.Name:
        if self.text in self.keywords:
            raise error("qasm.keyword", self.here, name=self.text)
        if self.kind != "name":
            raise self.unexpected(phrase("qasm.a-name"))
        return syntax.Name(Span(self.source, self.start, self.end), self.take())

    def expression(self, weakest: int = 1) -> Expression:
        start = self.start
        self.descend()
        left: Expression
        if self.text in _PREFIXES:
            operator, operand = self.take(), self.expression(_UNARY)
            left = syntax.Unary(self.since(start), operator, operand)
        else:
            left = self._primary()
            if self.text == "[":
                left = self.indexed(left)
        while (binding := self._bindings.get(self.text, 0)) >= weakest:
            is_power = binding == _POWER
            operator = "**" if is_power else self.text
            self.seek(self.end)
            right = self.expression(binding + (not is_power))
            left = syntax.Binary(Span(self.source, start, self.last_end), operator, left, right)
        self.depth -= 1
        return left

    def operand(self) -> Expression:
        return self.indexed(self.name())

    def arguments(self) -> tuple[Expression, ...]:
        self.expect("(")
        arguments = self.separated(self.expression, ")")
        self.expect(")")
        return arguments

    def designator(self) -> Expression | None:
        if not self.accept("["):
            return None
        width = self.expression()
        self.expect("]")
        return width

    def type_name(self) -> syntax.TypeName:
        start = self.start
        if self.text == "complex":
            raise error("qasm.unsupported-word", self.here, name=self.text)
        if not self.accept("array"):
            return self._scalar_type()
        self.expect("[")
        element = self._scalar_type()
        self.expect(",")
        dimensions: tuple[Expression, ...] = ()
        if self.accept("#dim"):
            self.expect("=")
            self.expression()
        else:
            dimensions = (self.expression(),)
            if self.accept(","):
                dimensions += self.separated(self.expression, "]")
        self.expect("]")
        return syntax.TypeName(self.since(start), element.kind, element.width, dimensions)

    def selector(self) -> Expression | syntax.Range:
        start = self.start
        parts = [None if self.text == ":" else self.expression()]
        if parts[0] and self.text != ":":
            return parts[0]
        while len(parts) < 3 and self.accept(":"):
            parts.append(None if self.text in (":", "]", ",") else self.expression())
        step = parts[1] if len(parts) == 3 else None
        return syntax.Range(self.since(start), parts[0], step, parts[-1])

    def _scalar_type(self) -> syntax.TypeName:
        start = self.start
        if self.text not in TYPES or self.text in ("array", "complex"):
            raise self.unexpected(phrase("qasm.a-type"))
        kind, width = self.take(), self.designator()
        return syntax.TypeName(self.since(start), kind, width)

    def indexed(self, base: Expression) -> Expression:
        depth = self.depth
        while self.accept("["):
            selectors = [self.selector()]
            if self.accept(","):
                selectors += self.separated(self.selector, "]")
            self.expect("]")
            for selector in selectors:
                if selector is not selectors[-1] and type(selector) in _SEVERAL:
                    raise error("qasm.unsupported-slice", self.since(base.span.start))
                self.descend()
                base = syntax.Index(self.since(base.span.start), base, selector)
        self.depth = depth
        return base

    def _primary(self) -> Expression:
        start = self.start
        here = Span(self.source, start, self.end)
        if self.kind == "name":
            return self._word(here)
        if self.kind == "number":
            return syntax.Number(here, self._number())
        if self.kind == "time":
            self.take()
            return syntax.Time(here)
        if self.kind == "text" and (digits := self.text[1:-1].replace("_", "")):
            if not digits.strip("01"):
                self.take()
                return syntax.BitString(here, digits)
        elif self.accept("("):
            inner = self.expression()
            self.expect(")")
            return inner
        elif self.accept("{"):
            items = self.separated(self.expression, "}")
            self.expect("}")
            return syntax.Listing(self.since(start), items)
        raise self.unexpected(phrase("qasm.a-value"))

    def _word(self, here: Span) -> Expression:
        start, word = self.start, self.text
        if word not in self.keywords or word == "pow":
            self.seek(self.end)
            if self.text != "(":
                return syntax.Name(here, word)
            arguments = self.arguments()
            return syntax.Call(self.since(start), word, arguments)
        if word in ("true", "false"):
            return syntax.Number(here, self.take() == "true")
        if self.accept("measure"):
            operand = self.operand()
            return syntax.Measurement(self.since(start), operand)
        if word == "durationof":
            raise error("qasm.unsupported-word", here, name=word)
        if word not in TYPES:
            raise self.unexpected(phrase("qasm.a-value"))
        type_name = self.type_name()
        self.expect("(")
        operand = self.expression()
        self.expect(")")
        return syntax.Cast(self.since(start), type_name, operand)

    def _number(self) -> int | float:
        digits = self.text.replace("_", "").lower()
        base = _BASES.get(digits[:2], 10)
        try:
            is_real = base == 10 and not digits.isdigit()
            value = float(digits) if is_real else int(digits, base)
        except ValueError:
            raise error("qasm.bad-number", self.here) from None
        if isinstance(value, int) and value.bit_length() > self.profile.integer_bits:
            raise error("qasm.overflow", self.here, limit=self.profile.integer_bits)
        self.seek(self.end)
        return value
