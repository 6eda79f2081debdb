"""The canonical printer: N/M source from a listing, and from a carrier that has been validated."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from enum import Enum, auto
from itertools import groupby

from nm_core.features import COMPTIME_CONST, FEATURES, GENERIC_ORACLES
from nm_core.options import Options
from nm_passes.sidecar.format import listing as form
from nm_passes.sidecar.format.carrier import Carrier, LoopNode, VectorParam
from nm_passes.sidecar.format.comptime import ComptimeRecord, literal
from nm_passes.sidecar.format.names import SourceNamer, listed_names
from nm_passes.sidecar.importing.angle_text import tree_text
from nm_passes.sidecar.importing.classical_text import ClassicalText, OutOfScope
from nm_passes.sidecar.importing.quantum_text import QuantumText, in_angle_brackets
from nm_passes.sidecar.reading.rebuilding import Rebuilder

_Item = form.Statement | LoopNode


class _Scoping(Enum):
    """How to read a bit that a branch measured, as its name ends with the branch."""

    NOT_NEEDED = auto()
    RETURN_INSIDE = auto()
    MEASURE_OUTSIDE = auto()


def print_source(
    listing: form.Listing, record: ComptimeRecord, carrier: Carrier | None, options: Options
) -> str:
    for scoping in (_Scoping.NOT_NEEDED, _Scoping.RETURN_INSIDE):
        with suppress(OutOfScope):
            return _Printer(listing, record, carrier, options, scoping).text()
    return _Printer(listing, record, carrier, options, _Scoping.MEASURE_OUTSIDE).text()


class _Printer:
    def __init__(
        self,
        listing: form.Listing,
        record: ComptimeRecord,
        carrier: Carrier | None,
        options: Options,
        scoping: _Scoping,
    ) -> None:
        self._listing, self._record, self._options = listing, record, options
        self._scoping = scoping
        self._nodes = carrier.nodes if carrier else ()
        vectors = carrier.vectors if carrier else {}
        self._aliases = {a: f"{v}[{i}]" for v in vectors for i, a in enumerate(vectors[v])}
        self._namer = SourceNamer(set(listed_names(listing, record)) | {*vectors})
        rebuilder = Rebuilder(listing, listing.scalars(record.constants))
        has_ctrl = options.has(GENERIC_ORACLES) and not options.profile.to_the_letter
        self._quantum = QuantumText(listing, rebuilder, self._aliases, has_ctrl)
        self._classical = ClassicalText(self._namer)

    def text(self) -> str:
        main = ["fn main() {", *_indented(self._main()), "}"]
        sections = [self._header(), self._constants(), list(self._parameters())]
        sections += [[helper] for helper in self._classical.helpers]
        return "\n\n".join("\n".join(lines) for lines in (*sections, main) if lines) + "\n"

    def _header(self) -> list[str]:
        options, module = self._options, self._listing.module
        flags = [feature.flag for feature in FEATURES.values() if options.has(feature)]
        flags = ["--experimental"] if len(flags) == len(FEATURES) else flags
        flags += ["--profile frozen"] * options.profile.to_the_letter
        lines = [f"// Compile with {' '.join(flags)}"] if flags else []
        return lines + [f"module {module};"] * all(map(str.isidentifier, module.split(".")))

    def _constants(self) -> list[str]:
        integers, angles = self._record.constants, self._listing.angle_constants
        return [
            *(f"const {c.name}: Int = {c.source.source_expression};" for c in integers),
            *(f"const {c.name}: Angle = {tree_text(c.value, {})};" for c in angles),
        ]

    def _parameters(self) -> Iterator[str]:
        vectors = {n.scalar_names[0]: n for n in self._nodes if isinstance(n, VectorParam)}
        keyword = "const" if self._listing.fixed_parameters else "param"
        for step in self._listing.statements:
            if type(step) is not form.Parameter:
                continue
            if node := vectors.get(step.name):
                elements = ", ".join(tree_text(tree, self._aliases) for tree in node.elements)
                yield f"{keyword} {node.name}: Angle[{node.size.source_expression}] = [{elements}];"
            elif step.name not in self._aliases:
                yield f"{keyword} {step.name}: Angle = {tree_text(step.value, {})};"

    def _items(self) -> list[_Item]:
        """The statements, with each loop in the place of those that it covers."""
        items: list[_Item] = []
        statements, cursor = self._listing.statements, 0
        for node in self._nodes:
            if not isinstance(node, VectorParam):
                items += *statements[cursor : node.span.statement_start], node
                cursor = node.span.indices.stop
        return [*items, *statements[cursor:]]

    def _main(self) -> list[str]:
        listing, classical, items = self._listing, self._classical, self._items()
        lines = []
        for register in listing.qubits:
            size = register.size_source or literal(register.size)
            annotation = f"QReg{in_angle_brackets(size)}"
            lines.append(f"let {register.name}: {annotation} = qreg[{size.source_expression}];")
        if self._scoping is _Scoping.RETURN_INSIDE and not listing.shots:
            return lines + self._block_then_return(items)
        last = len(items)
        while (
            listing.shots
            and last
            and isinstance(items[last - 1], form.Measurement | form.Assertion)
        ):
            last -= 1
        lines += self._block(items[:last])
        ending = self._block(items[last:])
        if listing.shots and listing.shots.row:
            ending = self._collect(listing.shots, ending)
        ending += classical.returning(listing.result) if listing.result else []
        if listing.shots and not listing.shots.row:
            count = listing.shots.count_source or literal(listing.shots.count)
            ending = [f"sample {count.source_expression} {{", *_indented(ending), "}"]
        return lines + ending

    def _collect(self, shots: form.Shots, body: list[str]) -> list[str]:
        assert shots.row is not None
        classical, count = self._classical, shots.count_source or literal(shots.count)
        body = body + classical.returning(shots.row)
        classical.rows = self._namer.claim("rows"), classical.width(shots.row)
        opening = f"let {classical.rows[0]} = collect{in_angle_brackets(count)} {{"
        checks = [f"assert {classical.truth(check)};" for check in shots.checks]
        return [opening, *_indented(body), "};", *checks]

    def _block(self, items: Iterable[_Item]) -> list[str]:
        return [line for item in items for line in self._statement(item)]

    def _block_then_return(self, items: Sequence[_Item]) -> list[str]:
        if items and isinstance(last := items[-1], form.Branch) and _measures(last):
            return self._block(items[:-1]) + self._branch(last, self._block_then_return)
        lines, result = self._block(items), self._listing.result
        return lines + self._classical.returning(result) if result else lines

    def _statement(self, item: _Item) -> list[str]:
        match item:
            case form.GateCall():
                return self._quantum.gate(item)
            case form.Measurement():
                return [self._measurement(item)] if item.qubits else []
            case form.Reset(qubits) | form.Barrier(qubits):
                name = "reset" if isinstance(item, form.Reset) else "barrier"
                views = self._quantum.views(tuple(dict.fromkeys(qubits)))
                return [f"{name}({views});"] if qubits else []
            case form.Assertion(condition):
                return [f"assert {self._classical.truth(condition)};"]
            case form.Branch():
                is_split = self._scoping is _Scoping.MEASURE_OUTSIDE and _measures(item)
                return self._split(item, "") if is_split else self._branch(item, self._block)
            case form.Parameter():
                return []
        return self._quantum.loop(item, self._options.has(COMPTIME_CONST))

    def _measurement(self, step: form.Measurement) -> str:
        classical, operand = self._classical, self._quantum.views(step.qubits)
        bounds = step.slice_source
        if bounds and (
            register := self._quantum.register_of(step.qubits, bounds.start.folded_value)
        ):
            dots = "..=" if bounds.inclusive else "..<"
            operand = (
                f"{register}[{bounds.start.source_expression}{dots}{bounds.end.source_expression}]"
            )
        if len(step.bits) == 1 and not step.width_source:
            name = classical.bits[step.bits[0]] = self._namer.claim(f"m{step.bits[0]}")
            return f"let {name} = measure({operand});"
        name = self._namer.claim("bits")
        elements = tuple(f"{name}[{i}]" for i in range(len(step.bits)))
        classical.bits.update(zip(step.bits, elements, strict=True))
        classical.vectors[elements] = name
        annotation = f": BitVec{in_angle_brackets(step.width_source)}" if step.width_source else ""
        return f"let {name}{annotation} = measure_all({operand});"

    def _branch(
        self, branch: form.Branch, arm: Callable[[Sequence[_Item]], list[str]]
    ) -> list[str]:
        bits, measured = self._classical.bits, _measured(branch)
        lines = [f"if {self._classical.truth(branch.condition)} {{"]
        before = {bit: bits[bit] for bit in measured if bit in bits}
        lines += _indented(arm(branch.body))
        for bit in measured:
            bits.pop(bit, None)
        bits.update(before)
        if otherwise := arm(branch.otherwise):
            lines += "} else {", *_indented(otherwise)
        bits.update(dict.fromkeys(measured))
        return [*lines, "}"]

    def _split(self, branch: form.Branch, guard: str) -> list[str]:
        name = self._namer.claim("taken")
        lines = [f"let {name} = {self._classical.truth(branch.condition)};"]
        for test, arm in ((name, branch.body), (f"!{name}", branch.otherwise)):
            test = f"{guard} && {test}" if guard else test
            for measures, run in groupby(arm, _measures):
                if measures:
                    lines += [line for step in run for line in self._guarded(step, test)]
                else:
                    lines += f"if {test} {{", *_indented(self._block(run)), "}"
        return lines

    def _guarded(self, step: form.Statement, guard: str) -> list[str]:
        if isinstance(step, form.Branch):
            return self._split(step, guard)
        assert isinstance(step, form.Measurement)
        classical, lines = self._classical, []
        for qubit, bit in zip(step.qubits, step.bits, strict=True):
            operands = f"{guard}, {self._quantum.qubits[qubit]}, {classical.bit(bit)}"
            name = classical.bits[bit] = self._namer.claim(f"m{bit}")
            lines.append(f"let {name} = {classical.measure_if()}({operands});")
        return lines


def _measured(step: form.Statement) -> set[int]:
    if isinstance(step, form.Branch):
        return {bit for inner in (*step.body, *step.otherwise) for bit in _measured(inner)}
    return set(step.bits) if isinstance(step, form.Measurement) else set()


def _measures(step: form.Statement) -> bool:
    return bool(_measured(step))


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]
