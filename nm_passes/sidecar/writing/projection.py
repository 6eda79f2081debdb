"""Projects a compiled program to its listing, its comptime record and its carrier."""

from collections import Counter

from msgspec.structs import replace

from nm_core import Context, Program, Span, ir
from nm_core.exporting.layout import covering
from nm_core.exporting.sizes import check_size, check_width
from nm_passes.packages.workspace import Workspace
from nm_passes.parse.nm import syntax
from nm_passes.sidecar.format import listing as form
from nm_passes.sidecar.format.angles import AngleExpression, Number, ScalarReference, VectorElement
from nm_passes.sidecar.format.carrier import (
    CONTRACT_VERSION,
    Carrier,
    StatementSpan,
    StructureNode,
    VectorParam,
)
from nm_passes.sidecar.format.comptime import (
    CapDiagnostic,
    ComptimeRecord,
    ComptimeSource,
    Expanded,
    StructureKind,
    literal,
)
from nm_passes.sidecar.format.expressions import stored
from nm_passes.sidecar.format.names import SourceNamer, is_free_name
from nm_passes.sidecar.reading.validation import cap_diagnostic, undescribed
from nm_passes.sidecar.writing.constants import Constants
from nm_passes.sidecar.writing.expansion import Expansion, is_loop
from nm_passes.sidecar.writing.parameters import follows_parameters
from nm_passes.sidecar.writing.structures import LoopDescriber
from nm_passes.sidecar.writing.tracing import Tracer, statements_in
from nm_passes.stack import deep_stack


class Projection:
    """The carrier is `None` if there is nothing to describe, or something that it cannot."""

    def __init__(self, program: Program) -> None:
        main = self._main = program.main
        check_width(main.routine)
        check_size(main.routine, "sidecar.too-large", form.MOST_STATEMENTS)
        workspace = program.facts.get("syntax")
        units = workspace.units if isinstance(workspace, Workspace) else ()
        files = [file for unit in units for file in unit.files]
        self._program = program
        self._file = files[-1] if files else None
        self._tracer = Tracer(files)
        self._constants = Constants(
            Context(program.options, program.registry), program.module.folded, program.source
        )
        self._angle_constants: list[form.AngleConstant] = []
        self._parameters: list[form.Parameter] = []
        self._nodes: list[StructureNode] = []
        self._expanded: list[Expanded] = []
        self.written_at: dict[Expanded, Span] = {}
        self._caps: list[CapDiagnostic] = []
        with deep_stack():
            self._own = self._statements_of_main()
            self._declare()
            self.expansion = Expansion(main.routine, self._tracer, self._parameters)
            self.listing = self._listing()
            self._describe_loops()
            if self._parameters and not follows_parameters(program, self.listing, self._tracer):
                self.listing = replace(self.listing, fixed_parameters=True)
        described = (use for node in self._nodes for use in node.uses)
        uses = sorted(dict.fromkeys([*self._constants.uses, *described]), key=lambda use: use.line)
        declared, caps = tuple(self._constants.declared), tuple(dict.fromkeys(self._caps))
        self.record = ComptimeRecord(declared, tuple(uses), tuple(self._expanded), caps)
        carrier = Carrier(True, CONTRACT_VERSION, tuple(self._nodes))
        at_fault = undescribed(carrier, self.record)
        self.carrier = carrier if self._nodes and not at_fault else None
        # Those at fault go first, as a refusal names the first that has no node.
        ordered = at_fault + list((Counter(self._expanded) - Counter(at_fault)).elements())
        self.record = replace(self.record, expanded=tuple(ordered))

    def _span(self, node: syntax.Node) -> Span:
        assert self._file is not None
        return Span(self._file.source, node.start, node.end)

    def _note_structure(self, kind: StructureKind, at: Span) -> None:
        self._expanded.append(Expanded(kind, at.line))
        self.written_at.setdefault(self._expanded[-1], at)

    def _statements_of_main(self) -> list[syntax.Node]:
        """All but its calls, which are most of a long file."""
        for found in self._file.declarations if self._file else ():
            if isinstance(found, syntax.Definition) and (found.kind, found.name.text) == (
                "fn",
                "main",
            ):
                return [
                    s.node for s in statements_in(found.body) if type(s.node) is not syntax.Call
                ]
        return []

    def _declare(self) -> None:
        nodes = [*(self._file.declarations if self._file else ()), *self._own]
        bindings = [node for node in nodes if isinstance(node, syntax.Binding)]
        constants, tracer = self._constants, self._tracer
        for binding in bindings:
            if binding.kind == "const" and binding.type and binding.type.name == "Int":
                constants.declare(binding.name.text, self._span(binding.value))
        for folded in self._program.module.folded:
            if folded.position not in ("const", "Angle"):
                constants.sized(folded.position, folded.span, folded.value)
        tracer.scalars = form.integer_scalars(tuple(constants.declared))
        tracer.globals = {scalar.name: scalar for scalar in tracer.scalars}
        self._namer = SourceNamer(
            {b.name.text for b in bindings if b.kind != "let"} | {*constants.values}
        )
        values = dict(self._program.module.parameters)
        for binding in sorted(bindings, key=lambda binding: binding.kind):
            if not is_free_name(binding.name.text, tracer.globals, constants.values):
                continue
            if binding.kind == "param" and binding.name.text in values:
                self._declare_parameter(binding, tuple(map(float, values[binding.name.text])))
            elif binding.kind == "const":
                self._declare_angle(binding)

    def _meaning(self, node: syntax.Expression) -> tuple[AngleExpression | None, float | None]:
        meaning = self._tracer.meaning(node, self._span(node).source, {})
        return None if isinstance(meaning, tuple) else meaning, self._tracer.value(meaning)

    def _declare_angle(self, binding: syntax.Binding) -> None:
        name, (_, value) = binding.name.text, self._meaning(binding.value)
        if value is not None:
            self._angle_constants.append(form.AngleConstant(name, value))
            self._tracer.globals[name] = scalar = ScalarReference("const", name)
            self._tracer.scalars[scalar] = value

    def _declare_parameter(self, binding: syntax.Binding, values: tuple[float, ...]) -> None:
        name, tracer = binding.name.text, self._tracer
        names: tuple[str, ...] = (name,)
        if isinstance(binding.value, syntax.Array) or (binding.type and binding.type.sizes):
            names = tuple(self._namer.claim(f"{name}_{i}") for i in range(len(values)))
            self._nodes.append(self._vector(binding, names, values))
            tracer.vectors[name] = names
            tracer.globals[name] = tuple(VectorElement(name, i) for i in range(len(values)))
        else:
            tracer.globals[name] = ScalarReference("param", name)
        for scalar, value in zip(names, values, strict=True):
            self._parameters.append(form.Parameter(scalar, value))
            tracer.scalars[ScalarReference("param", scalar)] = value

    def _vector(
        self, binding: syntax.Binding, names: tuple[str, ...], values: tuple[float, ...]
    ) -> VectorParam:
        at = self._span(
            binding.type.sizes[0] if binding.type and binding.type.sizes else binding.name
        )
        size = self._constants.source(at.text, len(values)) or literal(len(values))
        self._note_structure("vector-param", at)
        written = binding.value.elements if isinstance(binding.value, syntax.Array) else ()
        elements: list[AngleExpression] = list(map(Number, values))
        for i, (tree, value) in enumerate(map(self._meaning, written[: len(values)])):
            # `--param` may have put another value in its place.
            elements[i] = tree if tree and value == values[i] else elements[i]
        span = StatementSpan(len(self._parameters), len(values))
        return VectorParam(at.line, binding.name.text, size, tuple(elements), names, span)

    def _listing(self) -> form.Listing:
        main = self._main
        sizes = {
            node.name.text: self._span(node.value.size)
            for node in self._own
            if isinstance(node, syntax.Binding) and isinstance(node.value, syntax.Allocation)
        }
        qubits = []
        for register in covering(main.routine.registers, main.routine.width):
            at = sizes.get(register.name)
            source = self._constants.sized("qreg", at, register.size) if at else None
            name = self._namer.claim(register.name)
            qubits.append(form.QubitRegister(name, register.name, register.size, source))
        return form.Listing(
            module=self._program.module.name,
            qubits=tuple(qubits),
            bit_count=main.routine.bit_count,
            bit_registers=tuple(
                form.BitRegister(r.name, r.start, r.size) for r in main.bit_registers
            ),
            angle_constants=tuple(self._angle_constants),
            statements=tuple(self._with_measurement_sources()),
            shots=self._shots(),
            result=None if main.result is None else stored(main.result),
        )

    def _with_measurement_sources(self) -> list[form.Statement]:
        statements = self.expansion.statements
        bindings = {n.value.start: n for n in self._own if isinstance(n, syntax.Binding)}
        for i, step in enumerate(statements if self._file else ()):
            routine, at = self.expansion.places[i]
            if type(step) is form.Measurement and routine is self._main.routine and at:
                site, binding = self._tracer.site(at), bindings.get(at.start)
                sizes = binding.type.sizes if binding and binding.type else ()
                width = self._source("BitVec", sizes[0], len(step.bits)) if sizes else None
                operands = (
                    site.node.arguments if site and isinstance(site.node, syntax.Call) else ()
                )
                statements[i] = replace(
                    step, width_source=width, slice_source=self._slice(operands)
                )
        return statements

    def _source(
        self, position: str, node: syntax.Node, value: int | None = None
    ) -> ComptimeSource | None:
        return self._constants.sized(position, self._span(node), value)

    def _slice(self, operands: tuple[syntax.Expression, ...]) -> form.SliceSource | None:
        if len(operands) != 1 or not isinstance(operands[0], syntax.Slice):
            return None
        bounds = operands[0].range
        start, end = self._source("slice-start", bounds.low), self._source("slice-end", bounds.high)
        return form.SliceSource(start, end, bounds.inclusive) if start and end else None

    def _shots(self) -> form.Shots | None:
        collect, shots = self._main.collect, self._main.shots
        count = collect.count if collect else shots
        if count is None:
            return None
        blocks = (node.value if isinstance(node, syntax.Binding) else node for node in self._own)
        block = next((b for b in blocks if isinstance(b, syntax.Sample | syntax.Collect)), None)
        source = self._source("collect" if collect else "sample", block.count) if block else None
        if block and source and source.folded_value > count:
            line = self._span(block.count).line
            self._caps.append(CapDiagnostic("NM-COMPTIME-009", line, source.folded_value, count))
        checks = tuple(stored(check) for check, _ in self._main.checks)
        return form.Shots(count, source, stored(collect.row) if collect else None, checks)

    def _describe_loops(self) -> None:
        """Every loop of `main` must be described. One in a routine is, where it happens to fit."""
        loops = filter(is_loop, ir.walk(self._main.routine.body)) if self._file else ()
        for at in dict.fromkeys(loop.span for loop in loops):
            if at and (site := self._tracer.site(at)):
                is_range = isinstance(site.node, syntax.For)
                self._note_structure("for-range" if is_range else "repeat", at)
        describer = LoopDescriber(self.listing, self._constants, self._tracer, self._namer.taken)
        for node in filter(None, map(describer.describe, self.expansion.loops)):
            self._nodes.append(node)
            self._caps += filter(None, [cap_diagnostic(node)])
