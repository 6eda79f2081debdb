"""From a listing back to the IR, refusing whatever no compiler could have written."""

from itertools import accumulate

from nm_core import ir
from nm_core.gates import GATES, SPELLINGS
from nm_passes.sidecar.format import listing as form
from nm_passes.sidecar.format.angles import Scalars, Unresolved, value_of
from nm_passes.sidecar.format.expressions import Expression, restored
from nm_passes.sidecar.format.records import inconsistent


def rebuilt_entry(listing: form.Listing, scalars: Scalars) -> ir.Entry:
    rebuilder = Rebuilder(listing, scalars)
    starts = accumulate((register.size for register in listing.qubits), initial=0)
    registers = tuple(
        ir.Register(r.declared_as, start, r.size)
        for r, start in zip(listing.qubits, starts, strict=False)
    )
    if any(
        register.start + register.size > listing.bit_count for register in listing.bit_registers
    ):
        raise inconsistent("no-such-bit", index=listing.bit_count)
    steps = [step for step in listing.statements if type(step) is not form.Parameter]
    body, shots = tuple(map(rebuilder.operation, steps)), listing.shots
    for check in shots.checks if shots else ():
        rebuilder.expr(check)
    return ir.Entry(
        "main",
        ir.Routine("main", listing.width, body, registers, listing.bit_count),
        result=None if listing.result is None else rebuilder.expr(listing.result),
        collect=ir.Collect(shots.count, rebuilder.expr(shots.row)) if shots and shots.row else None,
        bit_registers=tuple(ir.Register(r.name, r.start, r.size) for r in listing.bit_registers),
    )


class Rebuilder:
    def __init__(self, listing: form.Listing, scalars: Scalars) -> None:
        self._width = listing.width
        self._bit_count = listing.bit_count
        self._scalars = scalars

    def expr(self, expression: Expression) -> ir.Expr:
        return restored(expression, self._bit_count)

    def operation(self, step: form.Statement) -> ir.Operation:
        match step:
            case form.GateCall():
                return self.gate(step)
            case form.Measurement(qubits, bits):
                if not len(qubits) == len(bits) == len(set(bits)):
                    raise inconsistent("bad-operands", name="measure")
                if max(bits, default=0) >= self._bit_count:
                    raise inconsistent("no-such-bit", index=max(bits, default=0))
                return ir.Measure(self._wires(qubits, "measure"), bits)
            case form.Reset(qubits):
                return ir.Reset(self._wires(qubits, "reset"))
            case form.Barrier(qubits):
                return ir.Barrier(self._wires(qubits, "barrier", distinct=False))
            case form.Assertion(condition):
                return ir.Assert(self.expr(condition))
            case form.Branch(condition, body, otherwise):
                arms = (tuple(map(self.operation, arm)) for arm in (body, otherwise))
                return ir.If(self.expr(condition), next(arms), next(arms))
        raise inconsistent("bad-operands", name="param")

    def gate(self, call: form.GateCall) -> ir.Gate:
        name, implied = SPELLINGS[call.gate]
        base, controls = GATES[name], implied + call.controls
        if len(call.qubits) != controls + base.targets or len(call.angles) != base.angles:
            raise inconsistent("bad-operands", name=call.gate)
        try:
            angles = tuple([value_of(angle, self._scalars) for angle in call.angles])
        except Unresolved as missing:
            raise inconsistent("bad-angle", text=str(missing)[:100]) from None
        wires = self._wires(call.qubits, call.gate)
        gate = ir.Gate(name, wires[controls:], wires[:controls], angles)
        return gate.inverse() if call.inverse else gate

    def _wires(self, qubits: ir.Wires, name: str, distinct: bool = True) -> ir.Wires:
        if qubits and (max(qubits) >= self._width or (distinct and len(set(qubits)) < len(qubits))):
            raise inconsistent("bad-operands", name=name)
        return qubits
