"""The state of a whole build, and of each routine under construction."""

import operator
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import islice
from typing import Any

from msgspec import Struct

from nm_core import CompileError, Context, Diagnostic, Source, Span, ir
from nm_core.diagnostics import Phrase, diagnostic, error, phrase, suggestion
from nm_passes.monomorphize.state.carriers import Carriers
from nm_passes.monomorphize.state.symbols import Namespace, Symbol
from nm_passes.monomorphize.state.values import Instance, Qubits, Type, Value
from nm_passes.parse.nm import syntax

STEPS_FOR_A_ROUTINE = 100
"""What a new routine costs beside its statements."""
STEPS_FOR_A_REGISTER = 20
"""What a new register costs beside its qubits."""
_CALLERS_SHOWN = 3
_NAMES_SUGGESTED = 30


class Abandoned(Exception):
    """Gives up on a statement because of an error that has been reported already."""


class OverLimit(Exception):
    """Gives up on the whole build."""

    def __init__(self, refusal: Diagnostic) -> None:
        self.refusal = refusal


def _rows(*views: Qubits) -> list[ir.Wires]:
    """The i-th wires of some registers. Layers of gates on the same registers share these."""
    return list(zip(*(view.wires for view in views), strict=True))


class _Singles(dict[int, ir.Wires]):
    """`(wire,)` for each wire. Gates share these, as they would be most of a gate's memory."""

    def __missing__(self, wire: int) -> ir.Wires:
        single = self[wire] = (wire,)
        return single


class Build:
    """What all the routines of one module share."""

    def __init__(self, context: Context, call: "Callable[[Frame, syntax.Call], Value]") -> None:
        self.context = context
        self.options = context.options
        self.profile = context.options.profile
        # Calls hold expressions and expressions hold calls, so one side is handed to the other.
        self.call = call
        self.singles = _Singles()
        self.rows = lru_cache(maxsize=16)(_rows)
        self.remembered: Callable[..., Any] = lru_cache(maxsize=4096, typed=True)(operator.call)
        """Calls a function, or repeats its answer. A Fourier transform has few distinct angles."""
        self.stack: list[Frame] = []
        self.steps = 0
        self.blocks = 0
        self.errors = 0
        self.generic_instances = 0
        self.collected = 0
        """The number of rows of the entry point being built."""
        self.on_trial = False
        """Whether angles are stand-ins, as when checking a circuit that nothing calls."""
        self.instances: dict[object, Instance] = {}
        self.composites: dict[object, ir.Routine] = {}
        self.signatures: dict[object, tuple[Type, ...]] = {}
        self.inferred: dict[object, dict[str, int]] = {}
        self.gate_shapes: dict[ir.Routine, dict[tuple[str, int, int], Span | None]] = {}
        self.blocks_seen: set[int] = set()
        self.instantiated: set[Symbol] = set()
        self.skipped: dict[int, tuple[Symbol, syntax.Node, tuple[str, ...]]] = {}
        self.broken: set[Symbol] = set()
        """Definitions whose very declaration has been refused."""
        self.row_reads: list[tuple[ir.Expr, Span]] = []
        self.roots: list[ir.Routine] = []
        self.obligations: dict[ir.Obligation, None] = {}
        self.selections: dict[ir.Selection, None] = {}
        self.folded: dict[int, ir.Folded | None] = {}
        """By the id of each structural expression that has passed its checks."""
        self._names: Counter[str] = Counter()

    @property
    def under_oracle(self) -> bool:
        return any(frame.is_oracle for frame in self.stack)

    @property
    def steps_left(self) -> int:
        return self.profile.steps - self.steps

    def report(self, *diagnostics: Diagnostic) -> None:
        for found in diagnostics:
            self.errors += found.severity == "error"
            self.context.report(self.traced(found))

    def traced(self, found: Diagnostic) -> Diagnostic:
        """A diagnostic with the instantiations that led to it: the nearest ones, and the first."""
        called = [f.origin for f in self.stack if f.origin and (f.origin.called_at or f.is_oracle)]
        found = found.inside(called[-1]) if called else found
        for origin in [*called[-_CALLERS_SHOWN:-1][::-1], *called[:1]]:
            found = found.also(phrase("common.called-here", name=origin.label), origin.called_at)
        return found

    def suggestion(self, word: str, known: Iterable[str]) -> Phrase | str:
        """Looking for one is slow, so a diagnostic that will only be counted gets none."""
        return "" if self.context.log.omitted else suggestion(word, known)

    def unique_name(self, label: str) -> str:
        self._names[label] += 1
        return label if self._names[label] == 1 else f"{label}#{self._names[label]}"


class Frame:
    """One routine under construction, or the scope of a global constant."""

    def __init__(
        self,
        build: Build,
        namespace: Namespace,
        source: Source,
        symbol: Symbol | None = None,
        origin: ir.Origin | None = None,
    ) -> None:
        self.build = build
        self.namespace = namespace
        self.source = source
        self.symbol = symbol
        self.origin = origin
        self.kind = origin.kind if origin else "const"
        self.is_oracle = self.kind in syntax.ORACLE_KINDS
        self.names: dict[str, Value] = dict(origin.arguments) if origin else {}
        self.structural = set(self.names)
        """The local names that may size things: const parameters, loop variables and constants."""
        self.ops: list[ir.Operation] = []
        self.width = 0
        self.bit_count = 0
        self.registers: list[ir.Register] = []
        self.carriers = Carriers()
        self.result_type: Type | None = None
        self.unitary = self.is_oracle or self.kind in ("circuit", "const")
        self.first_effect: Span | None = None
        self.capped: Span | None = None
        self.call_depth = 0
        self._shadowed: list[tuple[str, Value | None, bool]] = []
        self._register_names: dict[str, int] = {}
        """Each name in use, and the last number put after it."""

    def span(self, node: syntax.Node) -> Span:
        return Span(self.source, node.start, node.end)

    def error(self, key: str, node: syntax.Node, /, **arguments: object) -> CompileError:
        return error(key, self.span(node), **arguments)

    def over_limit(self, key: str, node: syntax.Node, /, **arguments: object) -> OverLimit:
        return OverLimit(self.build.traced(diagnostic(key, self.span(node), **arguments)))

    def spend(self, steps: int, node: syntax.Node) -> None:
        build = self.build
        build.steps += steps
        if build.steps > build.profile.steps:
            raise self.over_limit("oracle.steps", node, limit=build.profile.steps)

    def check_size(self, budget: ir.Budget, node: syntax.Node) -> None:
        limit = self.build.profile.gates
        if (count := max(budget.gates, budget.operations - budget.gates)) > limit:
            power = f"2^{count.bit_length() - 1}"
            shown = phrase("common.number", number=count) if count < 10**24 else power
            raise self.over_limit("oracle.expansion", node, count=shown, limit=limit)

    def effect(self, what: Phrase, node: syntax.Node, cause: Span | None = None) -> None:
        """Notes something that is not unitary, or refuses it where it cannot stand."""
        if self.unitary:
            key = "oracle.forbidden" if self.build.under_oracle else "type.not-unitary"
            refusal = diagnostic(key, self.span(node), what=what)
            raise CompileError(refusal.also(phrase("type.because-of-this"), cause))
        self.first_effect = self.first_effect or self.span(node)

    def skip(self, code: syntax.Node | None) -> None:
        """Notes code that this instantiation leaves out, so that its names are still checked."""
        skipped = self.build.skipped
        if code and self.symbol and not self.namespace.is_standard and id(code) not in skipped:
            written = (part.text for part in syntax.descendants(code) if type(part) is syntax.Name)
            nearby = islice(reversed(self.names), _NAMES_SUGGESTED)
            in_scope = (*filter(self.names.__contains__, written), *nearby)
            skipped[id(code)] = self.symbol, code, in_scope

    def allocate(self, name: str, size: int, kind: str = "QReg") -> Qubits:
        """The next wires, under a name that no other register of the routine has."""
        unique, taken = name, self._register_names
        while unique in taken:
            taken[name] += 1
            unique = f"{name}_{taken[name]}"
        taken[unique] = 1
        self.registers.append(ir.Register(unique, self.width, size))
        if kind == "MinusAncilla":
            self.carriers.borrowed.add(self.width)
        self.width += size
        return Qubits(self.width - size, size, kind)

    def fresh_bits(self, count: int) -> range:
        self.bit_count += count
        return range(self.bit_count - count, self.bit_count)

    def bind(self, name: str, value: Value, structural: bool = False) -> None:
        self._shadowed.append((name, self.names.get(name), name in self.structural))
        self.names[name] = value
        (self.structural.add if structural else self.structural.discard)(name)

    def open_scope(self) -> int:
        return len(self._shadowed)

    def close_scope(self, mark: int) -> None:
        while len(self._shadowed) > mark:
            name, earlier, structural = self._shadowed.pop()
            (self.structural.add if structural else self.structural.discard)(name)
            if earlier is None:
                del self.names[name]
            else:
                self.names[name] = earlier

    def capturing(self, unitary: bool = False) -> "_Capture":
        """Gathers the operations built meanwhile in a list of their own."""
        return _Capture(self, self.ops, self.unitary, unitary or self.unitary)


class _Capture(Struct):
    frame: Frame
    outer: list[ir.Operation]
    was_unitary: bool
    is_unitary: bool

    def __enter__(self) -> list[ir.Operation]:
        self.frame.ops, self.frame.unitary = [], self.is_unitary
        return self.frame.ops

    def __exit__(self, *_: object) -> None:
        self.frame.ops, self.frame.unitary = self.outer, self.was_unitary
