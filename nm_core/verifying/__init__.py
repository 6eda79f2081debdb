"""Proves or refutes someone else's circuit as an oracle."""

import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack, get_args

from msgspec.structs import replace

from nm_core import ir
from nm_core.compiler import Compiler
from nm_core.diagnostics import CompileError, Diagnostic, diagnostic, error, phrase
from nm_core.options import Settings
from nm_core.pipeline.runner import Context, Runner
from nm_core.plugins.descriptors import Prover
from nm_core.plugins.loading import blaming, load
from nm_core.profiles import TOLERANCE
from nm_core.reading import Circuit, circuit_of
from nm_core.reading.conventions import ShiftedModule, is_whole_turns
from nm_core.source import Source, Span
from nm_core.verdicts import Terms, Verdict
from nm_core.verifying.roles import Layout, Role

TIMEOUT = 30.0
_LOOSEST = 0.1


def verify_oracle(
    circuit: object,
    kind: ir.OracleKind,
    inputs: Role,
    outputs: Role = (),
    clean: Role = (),
    implements: str | None = None,
    against: object = None,
    timeout: float | None = TIMEOUT,
    tolerance: float = TOLERANCE,
    up_to_global_phase: bool = False,
    **settings: Unpack[Settings],
) -> Verdict:
    """Decides whether a circuit is an XOR or a phase oracle on the qubits named.

    `circuit` and `against` are each a path, OpenQASM text, or a Qiskit, Cirq or PennyLane circuit.
    A qubit in no role is borrowed: it must come back from any state, and affect nothing.
    `timeout` counts from this call, though reading a circuit is never cut short.
    What cannot be judged at all, such as a circuit that measures, raises `CompileError`.
    """
    terms = _terms(timeout, tolerance, up_to_global_phase)
    started, compiler = time.monotonic(), Compiler()
    runners = [
        _read(compiler, given, settings)
        for given in (circuit, against)[: 1 + (against is not None)]
    ]
    context = runners[0].context
    circuits = [_unitary(runner.originals["module"]) for runner in runners]
    layout = Layout(circuits, context.options.profile.register_width)
    roles = {"inputs": inputs, "outputs": outputs, "clean": clean}
    wires = layout.assign({name: () if role is None else role for name, role in roles.items()})
    contract = _contract(kind, **wires)
    oracle, *others = map(layout.placed, circuits)
    prover = context.registry.find(Prover, "tiers")

    def decide(routine: ir.Routine, other: ir.Routine | None) -> Verdict:
        left = timeout and max(started + timeout - time.monotonic(), 0.0)
        with blaming(prover):
            verdict: Verdict = load(prover.decide)(
                routine, context, other, replace(terms, timeout=left)
            )
        return verdict

    if implements is not None:
        contract = _specified(contract, implements, oracle, prover, context)
    oracle, other = replace(oracle, contract=contract), others[0] if others else None
    verdict = decide(oracle, other)
    warnings = [shown for runner in runners for shown in runner.context.log.shown]
    modules = [runner.originals["module"] for runner in runners]
    if not terms.up_to_global_phase and (shifted := _shifted(modules)):
        is_moved = verdict.verdict == "proved" and kind == "xor"
        # A shift of half a turn leaves a phase oracle one still, of the opposite function.
        if not is_moved and (verdict.proof or verdict.fault in ("global-phase", "wrong-function")):
            again = decide(
                _as_specified(oracle, modules[0]), other and _as_specified(other, modules[1])
            )
            is_moved = (again.verdict == "proved") != (verdict.verdict == "proved")
        if is_moved:
            warnings.append(_shift_warning(shifted[0], verdict))
    return replace(verdict, diagnostics=(*warnings, *verdict.diagnostics))


def _terms(timeout: float | None, tolerance: float, up_to_global_phase: bool) -> Terms:
    if timeout is not None and not 0 < timeout < math.inf:
        raise error("roles.timeout", value=timeout)
    if not 0 < tolerance <= _LOOSEST:
        raise error("roles.tolerance", value=tolerance, limit=_LOOSEST)
    return Terms(tolerance=tolerance, up_to_global_phase=up_to_global_phase, timeout=timeout)


def _read(compiler: Compiler, circuit: object, settings: Settings) -> Runner:
    if isinstance(circuit, str):
        # Every OpenQASM program has a semicolon, and hardly any path does.
        circuit = Source(circuit, "circuit.qasm") if ";" in circuit else Path(circuit)
    runner = compiler.start(circuit, **settings)
    # A file is judged as it is written, so only the module from before any rewrite is read.
    runner.reach("module")
    return runner


def _unitary(module: ir.Module) -> Circuit:
    if module.main is None:
        raise error("roles.not-a-circuit")
    circuit = circuit_of(module, module.main.routine)
    routine = circuit.routine
    while not routine.budget.is_unitary:
        culprit = next(op for op in ir.walk(routine.body) if not _is_unitary(op))
        if not isinstance(culprit, ir.Call):
            what = phrase(f"roles.a-{type(culprit).__name__.lower()}")
            raise error("roles.not-unitary", culprit.span, what=what)
        routine = culprit.routine
    name = module.name or routine.name
    return replace(circuit, routine=replace(routine, name=name, origin=None))


def _is_unitary(op: ir.Operation) -> bool:
    if isinstance(op, ir.Call):
        return op.routine.budget.is_unitary
    return not isinstance(op, ir.Measure | ir.Reset | ir.If | ir.Assert)


def _contract(
    kind: ir.OracleKind, inputs: ir.Wires, outputs: ir.Wires, clean: ir.Wires
) -> ir.Contract:
    if kind not in get_args(ir.OracleKind):
        raise error("roles.kind", value=repr(kind))
    if not inputs:
        raise error("roles.no-inputs")
    if bool(outputs) != (kind == "xor"):
        raise error("roles.phase-outputs" if outputs else "roles.no-outputs")
    return ir.Contract(kind, inputs, outputs, clean)


def _specified(
    contract: ir.Contract, text: object, oracle: ir.Routine, prover: Prover, context: Context
) -> ir.Contract:
    if not isinstance(text, str):
        raise error("roles.not-text", type=type(text).__name__)
    registers: dict[str, Sequence[int]] = {"x": contract.inputs}
    registers |= {register.name: register.indices for register in oracle.registers}
    source = Source(text, "--implements")
    span = Span(source, 0, len(source.text))
    with blaming(prover):
        function: ir.Expr = load(prover.specify)(source, registers, context)
    if context.log.has_errors:
        raise CompileError(*context.log.shown)
    if strays := set(ir.bits_read(function)).difference(contract.inputs):
        raise error("roles.not-an-input", span, name=oracle.wire_name(min(strays)))
    return replace(contract, implements=function, implements_span=span)


def _shifted(modules: Sequence[ir.Module]) -> list[ShiftedModule]:
    return [m for m in modules if isinstance(m, ShiftedModule) and not is_whole_turns(m.shift)]


def _as_specified(routine: ir.Routine, module: ir.Module) -> ir.Routine:
    phases = [ir.Gate("GPhase", (), (), (shifted.shift,)) for shifted in _shifted([module])]
    return replace(routine, body=(*routine.body, *phases))


def _shift_warning(module: ShiftedModule, verdict: Verdict) -> Diagnostic:
    key = "roles.shift-would-refute" if verdict.verdict == "proved" else "roles.shift-would-prove"
    return diagnostic(key, module.shifted_at, turns=module.shift / math.pi)
