"""Runs the statements of a file and its includes, one at a time, to build the module."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from pathlib import Path, PurePath
from typing import Any

from nm_core import Context, ir
from nm_core.diagnostics import CompileError, diagnostic, error, suggestion
from nm_core.diagnostics.model import MOST_SHOWN
from nm_core.files import read_source
from nm_core.reading.conventions import ShiftedModule
from nm_core.source import Source, Span
from nm_passes.parse.qasm.grammar import syntax
from nm_passes.parse.qasm.grammar.plain import DIRECTIVES
from nm_passes.parse.qasm.grammar.scanner import WORD, LimitError, over_limit
from nm_passes.parse.qasm.grammar.statements import StatementParser
from nm_passes.parse.qasm.interpreter import standard
from nm_passes.parse.qasm.interpreter.assignments import assign
from nm_passes.parse.qasm.interpreter.control import Control
from nm_passes.parse.qasm.interpreter.declarations import Declarations
from nm_passes.parse.qasm.interpreter.evaluation import Evaluator
from nm_passes.parse.qasm.interpreter.gates import Gates
from nm_passes.parse.qasm.interpreter.plain import PlainRunner
from nm_passes.parse.qasm.interpreter.state import State
from nm_passes.parse.qasm.interpreter.subroutines import Exit, Subroutines
from nm_passes.parse.qasm.interpreter.values import Value

_INCLUDE_STEPS = 3000
_ONLY_GLOBAL = frozenset({syntax.GateDefinition, syntax.Subroutine, syntax.Include})


class QasmModule(ShiftedModule, frozen=True, eq=False, dict=True):
    includes: tuple[Source, ...] = ()
    """The files that were read beside the entry file, each once."""


class ProgramReader:
    def __init__(self, source: Source, version: int, context: Context) -> None:
        self._source = source
        self._state = state = State(context, version)
        self._evaluator = Evaluator(state, self._value_of_call, self._physical)
        self._declarations = Declarations(state, self._evaluator)
        self._gates = Gates(state, self._evaluator, self._run)
        self._control = Control(state, self._evaluator, self._run)
        self._subroutines = Subroutines(state, self._run, self._evaluator.type)
        self._plain = PlainRunner(self._evaluator, self._gates, self._run_in_full)
        self._rules: dict[type, Callable[[Any], Exit | None]] = {
            syntax.Plain: self._run_plain,
            syntax.GateCall: self._gate_call,
            syntax.Directive: self._directive,
            syntax.Assignment: partial(assign, self._evaluator),
            syntax.Evaluation: self._evaluate,
            syntax.Declaration: self._declarations.declare,
            syntax.Alias: self._declarations.alias,
            syntax.Block: lambda node: self._control.block(node.body, node.span),
            syntax.If: self._control.branch,
            syntax.Switch: self._control.switch,
            syntax.For: self._control.loop,
            syntax.While: self._control.repeat_while,
            syntax.Jump: self._jump,
            syntax.GateDefinition: self._gates.define,
            syntax.Subroutine: self._subroutines.define,
            syntax.Include: self._include,
        }
        self._parsers: dict[Source, StatementParser] = {}
        """For reading a plain statement again, in full."""
        self._in_full: dict[Span, syntax.Statement] = {}
        self._open: list[Path] = [source.path.resolve()] if source.path else []
        self._characters = len(source.text)
        self._includes: dict[Path, Source] = {}
        self._mistakes = 0

    def module(self) -> ir.Module:
        self._read(self._source)
        state, declared, frame = self._state, self._declarations, self._state.frame
        for name in state.context.options.params.keys() - declared.inputs.keys() - state.damaged:
            close = suggestion(name, declared.inputs)
            state.context.report(diagnostic("qasm.unknown-input", name=name, suggestion=close))
        if frame.controlled_shift:
            state.context.report(diagnostic("qasm.controlled-shift", frame.controlled_shift))
        registers = tuple(declared.registers)
        routine = ir.Routine("main", declared.width, tuple(frame.ops), registers, frame.bit_count)
        result, bit_registers = declared.outcome()
        return QasmModule(
            name=PurePath(self._source.name).stem if self._source.path else "",
            main=ir.Entry("main", routine, result, bit_registers=bit_registers),
            parameters=tuple(declared.inputs.items()),
            shift=frame.shift,
            shifted_at=frame.shifted_at,
            assigned_at=declared.assignments(),
            includes=tuple(self._includes.values()),
        )

    def _parser(self, source: Source) -> StatementParser:
        return StatementParser(source, self._state.version, self._state.profile, self._recover)

    def _read(self, source: Source) -> Exit | None:
        """Runs one file. A statement that fails is reported, and the next one is tried."""
        parser = self._parser(source)
        try:
            for node in parser.statements():
                if type(node) is syntax.Plain:
                    self._read_plain(node)
                elif left := self._read_one(node):
                    return left
        except RecursionError:
            raise over_limit("qasm.too-deep", parser.here, limit=parser.profile.depth) from None
        return None

    def _read_plain(self, node: syntax.Plain) -> None:
        remaining = zip(node.forms, node.spans, strict=True)
        while True:
            try:
                return self._plain.run(remaining)
            except CompileError as mistake:
                self._recover(mistake, None)

    def _read_one(self, node: syntax.Statement) -> Exit | None:
        try:
            left = self._run((node,))
            if left and left.kind != "end":
                raise error("qasm.misplaced", left.span, name=left.kind)
        except CompileError as mistake:
            self._recover(mistake, _declared(node))
            return None
        return left

    def _recover(self, mistake: CompileError, lost: Span | None) -> None:
        if isinstance(mistake, LimitError):
            raise mistake
        self._state.context.report(*mistake.diagnostics)
        self._state.damaged.update(WORD.findall(lost.text) if lost else ())
        self._mistakes += 1
        if self._mistakes > 10 * MOST_SHOWN:
            raise LimitError

    def _run(self, body: Iterable[syntax.Statement]) -> Exit | None:
        state = self._state
        for node in body:
            state.charge(1, node.span)
            if type(node) in _ONLY_GLOBAL and state.scope is not state.globals:
                raise error("qasm.not-global", node.span)
            if left := self._rules[type(node)](node):
                return left
        return None

    def _run_plain(self, node: syntax.Plain) -> None:
        self._state.steps += len(node.forms)
        self._plain.run(zip(node.forms, node.spans, strict=True))

    def _run_in_full(self, span: Span) -> None:
        if (node := self._in_full.get(span)) is None:
            if span.source not in self._parsers:
                self._parsers[span.source] = self._parser(span.source)
            parser = self._parsers[span.source]
            parser.seek(span.start)
            parser.depth = 0
            node = parser.statement()
            # Only a statement in a block can run again.
            if self._state.depth:
                self._in_full[span] = node
        self._run((node,))

    def _evaluate(self, node: syntax.Evaluation) -> None:
        self._evaluator.value(node.value)

    def _directive(self, node: syntax.Directive) -> None:
        state = self._state
        named = [self._evaluator.qubits(operand).wires for operand in node.operands]
        if node.kind in DIRECTIVES:
            named = named or [range(state.frame.width or self._declarations.width)]
            state.charge(sum(map(len, named)) if len(named) > 1 else 0, node.span)
            wires = tuple(dict.fromkeys(chain.from_iterable(named)))
            (state.reset if node.kind == "reset" else state.barrier)(wires, node.span)

    def _jump(self, node: syntax.Jump) -> Exit:
        if node.kind != "return" or not self._subroutines.is_running:
            return Exit(node.kind, node.span)
        returns = self._subroutines.returns
        if (returns is None) != (node.value is None):
            raise error("qasm.wrong-return", node.span)
        value = self._evaluator.converted(node.value, returns) if node.value and returns else None
        return Exit(node.kind, node.span, value)

    def _call(self, name: str, arguments: Iterable[syntax.Expression], span: Span) -> Value | None:
        given = [(self._evaluator.value(argument), argument.span) for argument in arguments]
        return self._subroutines.call(name, given, span)

    def _gate_call(self, node: syntax.GateCall) -> None:
        """A subroutine's `f(a, b);` reads as a gate call, and so does the older `f(a) q;`."""
        name = node.gate.name
        if name not in self._state.subroutines or (node.operands and name in self._gates.known):
            self._gates.apply(node)
        elif node.modifiers:
            raise error("qasm.modified-subroutine", node.span, name=name)
        else:
            self._call(name, node.angles + node.operands, node.span)

    def _value_of_call(self, node: syntax.Call) -> Value:
        if node.name not in self._state.subroutines:
            raise self._state.unknown(node.name, node.span, self._state.subroutines)
        value = self._call(node.name, node.arguments, node.span)
        if value is None:
            raise error("qasm.no-value", node.span, name=node.name)
        return value

    def _physical(self, node: syntax.Name) -> Value:
        return self._declarations.physical(node)

    def _include(self, node: syntax.Include) -> Exit | None:
        state = self._state
        if node.path in standard.LIBRARIES:
            self._gates.include(node.path, node.span)
            return None
        state.charge(_INCLUDE_STEPS, node.span)
        try:
            source = self._included(node)
        except CompileError as refusal:
            # Every gate of the missing file would be reported as unknown.
            raise LimitError(*refusal.diagnostics) from None
        assert source.path is not None
        self._characters += len(source.text)
        if self._characters > state.profile.source_bytes:
            limit = state.profile.source_bytes
            raise over_limit("limit.source-size", node.span, name=self._source.name, limit=limit)
        self._open.append(source.path.resolve())
        self._includes.setdefault(self._open[-1], source)
        left = self._read(source)
        self._open.pop()
        return left

    def _included(self, node: syntax.Include) -> Source:
        including = node.span.source.path
        if including is None:
            raise error("qasm.include-without-file", node.span, path=node.path)
        path = including.parent / node.path
        try:
            place = path.resolve()
            is_special = place.exists() and not place.is_file()
            folder = (self._source.path or including).parent.resolve()
        except (OSError, ValueError, RuntimeError):
            raise error("qasm.include-outside", node.span, path=node.path) from None
        if is_special or not place.is_relative_to(folder):
            raise error("qasm.include-outside", node.span, path=node.path)
        if place in self._open:
            raise error("qasm.include-cycle", node.span, path=node.path)
        if len(self._open) >= self._state.profile.depth:
            raise error("qasm.too-deep", node.span, limit=self._state.profile.depth)
        return read_source(path, self._state.profile.source_bytes, node.span)


def _declared(node: syntax.Statement) -> Span | None:
    naming = syntax.Declaration | syntax.Alias | syntax.GateDefinition | syntax.Subroutine
    return node.name.span if isinstance(node, naming) else None
