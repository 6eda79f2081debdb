"""Puts a finding into the terms of the source: registers, qubit names and lines."""

import cmath
import math
from fractions import Fraction
from itertools import islice

from msgspec.structs import replace

from nm_core.diagnostics import Diagnostic, Phrase, diagnostic, phrase
from nm_core.ir import (
    Adjoint,
    Body,
    Call,
    Gate,
    Module,
    Operation,
    Routine,
    map_operations,
    map_routines,
)
from nm_core.semantics.flatten import gates
from nm_core.semantics.gf2 import to_bits, to_int
from nm_core.source import Span
from nm_core.verdicts import Counterexample, Tier, Verdict
from nm_passes.verify.results import MOST_GATES, Finding

_MOST_BITS_SHOWN = 128
_MOST_INPUT_CHARACTERS = 1200
_MOST_DECIMAL_BITS = 512
_MOST_GATES_SEARCHED = 300_000


def about(key: str, routine: Routine, span: Span | None = None, **arguments: object) -> Diagnostic:
    """A diagnostic on a routine, at its declaration unless there is a better place."""
    place = span or routine.span
    found = diagnostic(f"verify.{key}", place, name=routine.label, **arguments)
    return found.inside(routine.origin)


def refutation(
    routine: Routine, finding: Finding, tier: Tier, key: str, **arguments: object
) -> Verdict:
    example = _counterexample(routine, finding)
    if isinstance(finding.actual, complex):
        arguments["correction"] = _angle_text(-cmath.phase(finding.actual / finding.expected))
    details = _details(finding, example)
    found = about(key, routine, example.span, qubit=example.qubit, details=details, **arguments)
    if key == "wrong-function" and routine.contract:
        found = found.also(phrase("verify.specified-here"), routine.contract.implements_span)
    found = found.with_data(counterexample=example.to_json(), fault=finding.fault)
    return Verdict(
        verdict="refuted",
        tier=tier,
        fault=finding.fault,
        counterexample=example,
        diagnostics=(found,),
    )


def _counterexample(routine: Routine, finding: Finding) -> Counterexample:
    bits = to_bits(finding.input, routine.width)
    return Counterexample(
        input=bits,
        registers=tuple((r.name, bits[r.start : r.start + r.size]) for r in routine.registers),
        expected=_value_text(finding.expected),
        actual=_value_text(finding.actual),
        probability=float(f"{finding.probability:.6g}"),
        qubit=None if finding.wire is None else routine.wire_name(finding.wire),
        span=None if finding.wire is None else _last_touch(routine, finding.wire),
        replayed=finding.replayed,
    )


def _last_touch(routine: Routine, wire: int) -> Span | None:
    """The last gate that targets a wire or, if none does, the last that it controls."""
    controlling = None
    for gate in islice(gates([Adjoint(_with_own_spans(routine).body)]), _MOST_GATES_SEARCHED):
        if wire in gate.targets and gate.span:
            return gate.span
        if controlling is None and wire in gate.controls:
            controlling = gate.span
    return controlling


def _with_own_spans(routine: Routine) -> Routine:
    """The gates of another package take the span of their call, which is what its user can mend."""

    def is_foreign(callee: Routine) -> bool:
        return _package(callee) not in ("", _package(routine))

    def at_call(op: Operation) -> list[Gate] | None:
        if isinstance(op, Call) and is_foreign(op.routine):
            return [replace(gate, span=op.span) for gate in gates([op])]
        return None

    def change(caller: Routine) -> Body:
        return caller.body if is_foreign(caller) else map_operations(caller.body, at_call)

    module = Module(roots=(routine,))
    if routine.budget.gates > MOST_GATES or not any(map(is_foreign, module.routines)):
        return routine
    return map_routines(module, change).roots[0]


def _package(routine: Routine) -> str:
    return routine.origin.package if routine.origin else ""


def _details(finding: Finding, example: Counterexample) -> Phrase:
    if isinstance(finding.actual, complex):
        kind = "phase"
    elif finding.fault == "wrong-function":
        kind = "output" if example.qubit else "value"
    else:
        kind = "qubit" if example.probability == 1 else "superposition"
    registers = [f"{name} = {_bits_text(bits)}" for name, bits in example.registers]
    return phrase(
        f"verify.{kind}-details",
        input=_clipped(", ".join(registers) or _bits_text(example.input), _MOST_INPUT_CHARACTERS),
        qubit=example.qubit,
        expected=_clipped(example.expected, 2 * _MOST_BITS_SHOWN),
        actual=_clipped(example.actual, 2 * _MOST_BITS_SHOWN),
        probability=example.probability,
    )


def _clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length // 2]}…{text[-length // 2 :]}"


def _bits_text(bits: str) -> str:
    if len(bits) > 1 and "1" not in bits:
        return "0"
    if len(bits) == 1 or len(bits) > _MOST_BITS_SHOWN:
        return _clipped(bits, _MOST_BITS_SHOWN)
    return f'"{bits}" ({to_int(bits)})'


def _value_text(value: int | complex) -> str:
    if isinstance(value, int):
        return str(value) if value.bit_length() <= _MOST_DECIMAL_BITS else hex(value)
    for name, unit in ("+1", 1), ("-1", -1), ("+i", 1j), ("-i", -1j):
        if abs(value - unit) < 1e-12:
            return name
    return f"exp(i * {_angle_text(cmath.phase(value))})"


def _angle_text(angle: float) -> str:
    share = Fraction(round(angle / math.pi * 4096), 4096)
    if not share or abs(angle - share * math.pi) > 1e-12:
        return f"{angle:.12g}"
    share = Fraction(1) if share == -1 else share
    factor = {1: "", -1: "-"}.get(share.numerator, f"{share.numerator} * ")
    return f"{factor}PI" + (f" / {share.denominator}" if share.denominator > 1 else "")
