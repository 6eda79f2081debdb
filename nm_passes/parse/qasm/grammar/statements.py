"""The grammar of statements. After a mistake, reading goes on with the next statement."""

from collections.abc import Callable, Iterator

from nm_core.diagnostics import CompileError, error, phrase
from nm_core.profiles import Profile
from nm_core.source import Source, Span
from nm_passes.parse.qasm.grammar import syntax
from nm_passes.parse.qasm.grammar.expressions import MODIFIERS, TYPES, ExpressionParser
from nm_passes.parse.qasm.grammar.plain import PlainParser
from nm_passes.parse.qasm.grammar.scanner import WORD, LimitError
from nm_passes.parse.qasm.grammar.syntax import Statement, Statements

_LONGEST_RUN = 1024
_COMPOUND = frozenset({"+=", "-=", "*=", "/=", "%=", "**=", "&=", "|=", "^=", "<<=", ">>="})


class StatementParser(ExpressionParser):
    """`recover` is told of each mistake, and of the text that was skipped because of it."""

    def __init__(
        self,
        source: Source,
        version: int,
        profile: Profile,
        recover: Callable[[CompileError, Span], None],
    ) -> None:
        super().__init__(source, version, profile)
        self._recover = recover
        self._plain = PlainParser(ExpressionParser(source, version, profile))

    def statements(self, closing: str = "") -> Iterator[Statement]:
        """Up to a closing token, or to the end of the file."""
        while True:
            if plain := self._plain_run(_LONGEST_RUN):
                yield plain
                if len(plain.forms) == _LONGEST_RUN:
                    continue
            if self.text == closing or self.kind == "end":
                return
            start, depth = self.start, self.depth
            try:
                yield self.statement()
            except LimitError:
                raise
            except CompileError as mistake:
                self.depth = depth
                self._skip(start, closing)
                self._recover(mistake, self.since(start))

    def statement(self) -> Statement:
        start, word = self.start, self.text
        if word in self.keywords:
            if word in MODIFIERS:
                return self._modified_call()
            if word in TYPES or word in ("const", "input", "output", "qreg", "creg"):
                return self._declaration()
            if rule := _RULES.get(word):
                self.take()
                return rule(self, start, word)
        elif self.kind == "name":
            return self._named()
        elif word == "{":
            body = self._block()
            return syntax.Block(self.since(start), body)
        elif word == "@":
            return self._remark(start, word)
        elif self.accept(";"):
            return syntax.Block(self.since(start), ())
        raise self.unexpected(phrase("qasm.a-statement"))

    def _plain_run(self, most: int) -> syntax.Plain | None:
        if plain := self.kind == "name" and self._plain.run_at(self.last_end, most):
            self.seek(plain.spans[-1].end)
        return plain or None

    def _skip(self, start: int, closing: str) -> None:
        """Moves past the statement that begins at `start`, braces and all."""
        self.seek(start)
        braces = 0
        while self.kind != "end" and (braces or self.text != closing):
            text = self.take()
            braces += (text == "{") - (text == "}")
            if braces <= 0 and text in (";", "}") and self.text != "else":
                return

    def _finish(self, start: int) -> Span:
        self.expect(";")
        return self.since(start)

    def _block(self) -> Statements:
        self.descend()
        self.expect("{")
        body = list(self.statements("}"))
        self.expect("}")
        self.depth -= 1
        # What follows `if (c) return …;` is that branch's `else`, so both arms can give a value.
        for place in reversed(range(len(body) - 1)):
            branch = body[place]
            if type(branch) is syntax.If and not branch.otherwise and _returns(branch.body):
                rest = tuple(body[place + 1 :])
                body[place:] = [syntax.If(branch.span, branch.condition, branch.body, rest)]
        return tuple(body)

    def _body(self) -> Statements:
        if self.text == "{":
            return self._block()
        if plain := self._plain_run(1):
            return (plain,)
        self.descend()
        only = self.statement()
        self.depth -= 1
        return (only,)

    def _words_since(self, start: int) -> frozenset[str]:
        return frozenset(WORD.findall(self.source.text, start, self.last_end))

    def _named(self) -> Statement:
        """An assignment or a gate call, told apart by what follows the name."""
        start, name = self.start, self.name()
        if self.text not in ("[", "=") and self.text not in _COMPOUND:
            return self._gate_call(start, (), name)
        target = self.indexed(name)
        if self.text != "=" and self.text not in _COMPOUND:
            raise self.unexpected("`=`")
        operator, value = self.take()[:-1], self.expression()
        if operator:
            value = syntax.Binary(self.since(start), operator, target, value)
        return syntax.Assignment(self._finish(start), target, value)

    def _modified_call(self) -> syntax.GateCall:
        start = self.start
        modifiers = []
        while self.text in MODIFIERS and self.text in self.keywords:
            begin, kind, argument = self.start, self.take(), None
            if kind == "pow" or (kind != "inv" and self.text == "("):
                self.expect("(")
                argument = self.expression()
                self.expect(")")
            modifiers.append(syntax.Modifier(self.since(begin), kind, argument))
            if len(modifiers) > self.profile.depth:
                raise error("qasm.too-deep", modifiers[-1].span, limit=self.profile.depth)
            self.expect("@")
        return self._gate_call(start, tuple(modifiers), self.name())

    def _gate_call(
        self, start: int, modifiers: tuple[syntax.Modifier, ...], name: syntax.Name
    ) -> syntax.GateCall:
        angles = self.arguments() if self.text == "(" else ()
        operands = self.separated(self.operand, ";")
        return syntax.GateCall(self._finish(start), modifiers, name, angles, operands)

    def _declaration(self) -> syntax.Declaration:
        start = self.start
        qualifier = self.take() if self.text in ("const", "input", "output") else ""
        type_name, name = self._typed_name()
        value = self.expression() if self.accept("=") else None
        if qualifier == "const" and value is None:
            raise self.unexpected("`=`")
        return syntax.Declaration(self._finish(start), qualifier, type_name, name, value)

    def _typed_name(self) -> tuple[syntax.TypeName, syntax.Name]:
        if self.text not in ("qreg", "creg"):
            return self.type_name(), self.name()
        start = self.start
        kind, name, width = self.take(), self.name(), self.designator()
        return syntax.TypeName(self.since(start), "qubit" if kind == "qreg" else "bit", width), name

    def _version(self, start: int, _: str) -> Statement:
        if self.kind != "number" or self.text.partition(".")[0] != str(self.version):
            raise error("qasm.version", self.here)
        self.take()
        return syntax.Block(self._finish(start), ())

    def _include(self, start: int, _: str) -> Statement:
        if self.kind != "text":
            raise self.unexpected(phrase("qasm.a-path"))
        path = self.take()[1:-1]
        return syntax.Include(self._finish(start), path)

    def _remark(self, start: int, _: str) -> Statement:
        """A pragma or an annotation. Neither changes what a program means."""
        end = self.source.text.find("\n", start)
        self.seek(len(self.source.text) if end < 0 else end)
        if self.source.text[start] == "@" and self.depth and self.text != "}":
            self.descend()
            annotated = self.statement()
            self.depth -= 1
            return annotated
        return syntax.Block(self.since(start), ())

    def _unsupported(self, start: int, word: str) -> Statement:
        raise error("qasm.unsupported-word", self.since(start), name=word)

    def _measure(self, start: int, _: str) -> Statement:
        operand = self.operand()
        value = syntax.Measurement(self.since(start), operand)
        if self.accept("->"):
            target = self.operand()
            return syntax.Assignment(self._finish(start), target, value)
        return syntax.Evaluation(self._finish(start), value)

    def _directive(self, start: int, word: str) -> Statement:
        if word == "delay":
            self.designator()
        if word == "reset" and self.text == ";":
            raise self.unexpected(phrase("qasm.a-name"))
        operands = self.separated(self.operand, ";")
        return syntax.Directive(self._finish(start), word, operands)

    def _box(self, start: int, _: str) -> Statement:
        self.designator()
        body = self._block()
        return syntax.Block(self.since(start), body)

    def _alias(self, start: int, _: str) -> Statement:
        name = self.name()
        self.expect("=")
        value = self.expression()
        return syntax.Alias(self._finish(start), name, value)

    def _condition(self) -> syntax.Expression:
        self.expect("(")
        condition = self.expression()
        self.expect(")")
        return condition

    def _if(self, start: int, _: str) -> Statement:
        condition = self._condition()
        head, body = self.since(start), self._body()
        otherwise = self._body() if "else" in self.keywords and self.accept("else") else ()
        return syntax.If(head, condition, body, otherwise)

    def _while(self, start: int, _: str) -> Statement:
        condition = self._condition()
        return syntax.While(self.since(start), condition, self._body())

    def _switch(self, start: int, _: str) -> Statement:
        subject = self._condition()
        head, cases = self.since(start), []
        self.expect("{")
        while self.accept("case"):
            cases.append((self.separated(self.expression, "{"), self._block()))
        default = self._block() if self.accept("default") else ()
        self.expect("}")
        return syntax.Switch(head, subject, tuple(cases), default)

    def _for(self, start: int, _: str) -> Statement:
        type_name = self.type_name() if self.text in TYPES else None
        variable = self.name()
        self.expect("in")
        if self.accept("["):
            values = self.selector()
            if not isinstance(values, syntax.Range):
                raise self.unexpected("`:`")
            self.expect("]")
        else:
            values = self.expression()
        head, body = self.since(start), self._body()
        return syntax.For(head, type_name, variable, values, body, self._words_since(head.end))

    def _jump(self, start: int, word: str) -> Statement:
        value = self.expression() if word == "return" and self.text != ";" else None
        return syntax.Jump(self._finish(start), word, value)

    def _gate(self, start: int, word: str) -> Statement:
        name = self.name()
        angles: tuple[syntax.Name, ...] = ()
        if self.accept("("):
            angles = self.separated(self.name, ")")
            self.expect(")")
        qubits = self.separated(self.name, "{")
        if word == "opaque":
            return syntax.GateDefinition(self._finish(start), name, angles, qubits, None)
        return syntax.GateDefinition(self.since(start), name, angles, qubits, self._block())

    def _subroutine(self, start: int, _: str) -> Statement:
        name = self.name()
        self.expect("(")
        parameters = self.separated(self._parameter, ")")
        self.expect(")")
        returns = self.type_name() if self.accept("->") else None
        head, body = self.since(start), self._block()
        return syntax.Subroutine(head, name, parameters, returns, body, self._words_since(head.end))

    def _parameter(self) -> syntax.Declaration:
        start = self.start
        if self.text == "mutable":
            raise error("qasm.unsupported-word", self.here, name=self.text)
        qualifier = "const" if self.accept("readonly") else ""
        type_name, name = self._typed_name()
        return syntax.Declaration(self.since(start), qualifier, type_name, name)


def _returns(body: Statements) -> bool:
    return bool(body) and isinstance(body[-1], syntax.Jump) and body[-1].kind == "return"


_RULES: dict[str, Callable[[StatementParser, int, str], Statement]] = {
    "OPENQASM": StatementParser._version,
    "include": StatementParser._include,
    "measure": StatementParser._measure,
    "box": StatementParser._box,
    "let": StatementParser._alias,
    "if": StatementParser._if,
    "while": StatementParser._while,
    "switch": StatementParser._switch,
    "for": StatementParser._for,
    "def": StatementParser._subroutine,
    **dict.fromkeys(("gate", "opaque"), StatementParser._gate),
    **dict.fromkeys(("pragma", "#pragma"), StatementParser._remark),
    **dict.fromkeys(("reset", "barrier", "delay", "nop"), StatementParser._directive),
    **dict.fromkeys(("break", "continue", "return", "end"), StatementParser._jump),
    **dict.fromkeys(("extern", "cal", "defcal", "defcalgrammar"), StatementParser._unsupported),
}
