"""Elements and slices of registers, angle arrays, bit vectors and rows."""

from nm_core import ir
from nm_passes.monomorphize.expressions.classical import apply, lift
from nm_passes.monomorphize.state.frame import Frame
from nm_passes.monomorphize.state.values import BIT, Angles, Classical, Qubits, Type, Value, type_of
from nm_passes.parse.nm import syntax


def element(frame: Frame, node: syntax.Index, base: Value, index: int) -> Value:
    if isinstance(base, Classical) and base.type.name == "Rows" and index >= 0:
        # Only a run knows how many rows a nullspace has.
        if isinstance(base.expr, ir.Rows) and index >= (count := frame.build.collected):
            raise frame.error(
                "type.out-of-range", node, index=index, found=base.type, last=count - 1
            )
        operands = base, lift(frame, index, node)
        row = apply(frame, node, "index", operands, Type("BitVec", base.type.sizes))
        frame.build.row_reads.append((row.expr, frame.span(node)))
        return row
    _check_bounds(frame, node, base, index)
    return base[index] if isinstance(base, tuple) else _bit(frame, node, base, index)


def portion(frame: Frame, node: syntax.Slice, base: Value, low: int, stop: int) -> Value:
    if stop <= low:
        raise frame.error("comptime.empty-slice", node.range, low=low, last=stop - 1)
    _check_bounds(frame, node, base, low)
    _check_bounds(frame, node, base, stop - 1)
    if isinstance(base, Qubits):
        return Qubits(base.start + low, stop - low, base.kind, base.serial)
    frame.spend(stop - low, node)
    if isinstance(base, tuple):
        return Angles(base[low:stop])
    return bit_vector(frame, node, [_bit(frame, node, base, i) for i in range(low, stop)])


def bit_vector(frame: Frame, node: syntax.Node, bits: list[Classical]) -> Classical:
    vector = Type("BitVec", (len(bits),))
    if all(isinstance(bit.expr, ir.Bit) for bit in bits):
        return Classical(vector, ir.Apply("bits", tuple(bit.expr for bit in bits)))
    return apply(frame, node, "bits", bits, vector)


def _bit(frame: Frame, node: syntax.Node, base: Value, index: int) -> Classical:
    bits = lift(frame, base, node)
    match bits.expr:
        case ir.Apply("bits", operands) if isinstance(bit := operands[index], ir.Bit):
            return Classical(BIT, bit)
    return apply(frame, node, "index", (bits, lift(frame, index, node)), BIT)


def _check_bounds(frame: Frame, node: syntax.Index | syntax.Slice, base: Value, index: int) -> None:
    found = lift(frame, base, node).type if isinstance(base, str) else type_of(base)
    if found.name == "MinusAncilla":
        raise frame.error("adapter.carrier-misused", node)
    if len(found.sizes) != 1 or (found.name == "Rows" and isinstance(node, syntax.Slice)):
        raise frame.error("type.not-indexable", node.base, found=found)
    if not 0 <= index < found.sizes[0]:
        key = "comptime.negative-index" if index < 0 else "type.out-of-range"
        raise frame.error(key, node, index=index, found=found, last=found.sizes[0] - 1)
