"""From an expression, a truth table or a CNF formula to a proved oracle."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Unpack

from msgspec import Struct
from msgspec.structs import replace

from nm_core import CompileError, Compiler, Diagnostic, Program, Source, Span
from nm_core.diagnostics import diagnostic, error, phrase
from nm_core.features import COMPTIME_CONST, GENERIC_ORACLES, enable
from nm_core.files import read_source
from nm_core.gates import GATES
from nm_core.ir import Apply, Const, Expr, OracleKind
from nm_core.options import Settings
from nm_passes.formatting import format_text
from nm_passes.logic import (
    FALSE,
    Effort,
    Function,
    Graph,
    OutOfSteps,
    truth_of,
    truth_tables,
    value_of,
)
from nm_passes.monomorphize.interface import read_specification
from nm_passes.parse.nm import NOT_NAMES, tokenize
from nm_passes.stack import deep_stack
from nm_passes.synthesis.dimacs import read_dimacs
from nm_passes.synthesis.listing import Listing
from nm_passes.synthesis.network import MOST_TERMS, Network
from nm_passes.synthesis.tables import read_table, table_of

MOST_BITS = 4096
"""Of the input, and of the output."""
_MOST_BYTES = 1 << 20
_GRAPH_STEPS = 600_000
_MOST_TABULATED = 8
_LEGEND = """\
// The product tK goes to w[K]. XORs are formed in place, so a comment speaks of x as it was
// on entry, and of tK as it was computed. `within` then undoes it all.
"""


class Synthesis(Struct, frozen=True, kw_only=True):
    """An oracle that has been proved to compute what was asked."""

    source: str
    name: str
    kind: OracleKind
    inputs: int
    outputs: int
    """0 for a phase oracle."""
    scratch: int
    toffoli_count: int
    program: Program
    """The source, compiled."""

    def to_json(self) -> dict[str, object]:
        """All but the source."""
        return {
            **self.program.to_json(),
            "name": self.name,
            "kind": self.kind,
            "inputs": self.inputs,
            "outputs": self.outputs,
            "scratch": self.scratch,
            "toffoliCount": self.toffoli_count,
        }


def synthesise(
    expression: str,
    inputs: int,
    name: str,
    outputs: int | None = None,
    phase: bool = False,
    **settings: Unpack[Settings],
) -> Synthesis:
    """An oracle for an `implements` expression over `x`, by default with one output."""
    writer = _Writer(name, outputs, phase, settings)
    source = Source(expression, "<expression>")
    expr = writer.specification(source, inputs)
    function = writer.function(expr, inputs)
    oracle = writer.oracle(_on_one_line(source.text), function, *_tabulated(function))
    if outputs is None and not phase and not _is_one_bit(expr, inputs):
        oracle.program.report(
            diagnostic("synth.lowest-bit-only", Span(source, 0, len(source.text)))
        )
    return oracle


def synthesise_table(
    table: Sequence[int] | str | Path,
    name: str,
    inputs: int | None = None,
    outputs: int | None = None,
    phase: bool = False,
    **settings: Unpack[Settings],
) -> Synthesis:
    """An oracle for the values f(0), f(1), ..., or for the text or file of a truth table."""
    writer = _Writer(name, outputs, phase, settings)
    outputs = 1 if phase else outputs
    if isinstance(table, str | Path):
        read = read_table(_source(table, "<table>"), inputs, outputs)
    else:
        read = table_of(table, inputs, outputs)
    _check_width(read.outputs)
    return writer.oracle(read.expression(), Function.from_tables(read.inputs, read.columns()))


def synthesise_cnf(
    dimacs: str | Path,
    name: str,
    inputs: int | None = None,
    phase: bool = False,
    **settings: Unpack[Settings],
) -> Synthesis:
    """An oracle that is true where the text or file of a DIMACS formula is satisfied."""
    writer = _Writer(name, None, phase, settings)
    source = _source(dimacs, "<cnf>")
    formula = read_dimacs(source)
    if inputs not in (None, formula.variables):
        raise error(
            "synth.inputs-differ", Span(source, 0, 0), given=inputs, found=formula.variables
        )
    if formula.variables + sum(map(len, formula.clauses)) > MOST_TERMS:
        raise error("synth.too-large", limit=MOST_TERMS)
    claim = formula.expression()
    expr = writer.specification(Source(claim, "<cnf>"), formula.variables)
    return writer.oracle(claim, writer.function(expr, formula.variables))


class _Writer:
    def __init__(self, name: str, outputs: int | None, phase: bool, settings: Settings) -> None:
        if not name.isidentifier() or name in NOT_NAMES or name in GATES or name == "main":
            raise error("synth.bad-name", name=name)
        if phase and outputs is not None:
            raise error("synth.phase-with-outputs")
        self._name = name
        self._phase = phase
        self._outputs = _check_width(1 if outputs is None else outputs)
        # Asking for an oracle is asking for the syntax that it is written in.
        needed = {GENERIC_ORACLES.name, COMPTIME_CONST.name}
        features = enable(settings.get("experimental", False)) | needed
        self._settings: Settings = {**settings, "experimental": features}
        self._compiler = Compiler()

    def specification(self, source: Source, inputs: int) -> Expr:
        context = self._compiler.start(source, **self._settings).context
        try:
            return read_specification(source, {"x": range(_check_width(inputs))}, context)
        except CompileError as refusal:
            raise CompileError(*map(_without_declaring, refusal.diagnostics)) from None

    def function(self, expr: Expr, inputs: int) -> Function:
        graph, effort = Graph(), Effort(_GRAPH_STEPS)
        bits = tuple(graph.input() for _ in range(inputs))
        try:
            with deep_stack():
                if self._phase:
                    return Function(graph, bits, (truth_of(graph, expr, bits, effort),))
                values = value_of(graph, expr, bits, self._outputs, effort)
        except OutOfSteps:
            raise error("synth.too-large", limit=MOST_TERMS) from None
        return Function(graph, bits, tuple(values))

    def oracle(self, claim: str, *graphs: Function) -> Synthesis:
        """From the cheapest of some graphs of one function."""
        try:
            network = min(map(Network, graphs), key=lambda network: network.cost)
        except OutOfSteps:
            raise error("synth.too-large", limit=MOST_TERMS) from None
        kind: OracleKind = "phase" if self._phase else "xor"
        inputs, scratch = len(network.inputs), len(network.stored)
        outputs = 0 if self._phase else len(network.outputs)
        registers = ("x: QReg", inputs), ("out: QReg", outputs), ("w: CleanAncilla", scratch)
        parameters = ", ".join(f"{register}<{size}>" for register, size in registers if size)
        head = f"pub {kind}_oracle {self._name}({parameters}) implements {claim} {{"
        lines = [head, *Listing(network, self._phase).statements(), "}"]
        text = format_text(_LEGEND * bool(scratch) + "\n".join(lines))
        return Synthesis(
            source=text,
            name=self._name,
            kind=kind,
            inputs=inputs,
            outputs=outputs,
            scratch=scratch,
            toffoli_count=2 * scratch + (0 if self._phase else len(network.direct)),
            program=self._compiler.compile(Source(text, f"<{self._name}>"), **self._settings),
        )


def _without_declaring(found: Diagnostic) -> Diagnostic:
    """An expression can declare no name, as the usual hint for an unknown one would have it."""
    return replace(found, advice=phrase("synth.only-x")) if found.code == "NM-NAME-001" else found


def _is_one_bit(expr: Expr, inputs: int) -> bool:
    """Whether an expression is plainly 0 or 1."""
    graph, higher = Graph(), Apply(">>", (expr, Const(1)))
    bits = [graph.input() for _ in range(inputs)]
    with suppress(OutOfSteps), deep_stack():
        return truth_of(graph, higher, bits, Effort(_GRAPH_STEPS)) == FALSE
    return False


def _tabulated(function: Function) -> list[Function]:
    """A narrow function as the graph of its truth table, which is often the smaller."""
    if len(function.inputs) > _MOST_TABULATED:
        return []
    ((_, tables),) = truth_tables(function.graph, function.outputs, function.inputs, Effort())
    return [Function.from_tables(len(function.inputs), tables)]


def _check_width(bits: int) -> int:
    if not 1 <= bits <= MOST_BITS:
        raise error("synth.bad-width", width=bits, limit=MOST_BITS)
    return bits


def _source(given: str | Path, name: str) -> Source:
    if isinstance(given, Path):
        return read_source(given, _MOST_BYTES)
    if len(given) > _MOST_BYTES:
        raise error("limit.source-size", name=name, limit=_MOST_BYTES)
    return Source(given, name)


def _on_one_line(expression: str) -> str:
    """Only its tokens, so that no comment in it can swallow what follows."""
    return " ".join(tokenize(expression).texts).strip()
