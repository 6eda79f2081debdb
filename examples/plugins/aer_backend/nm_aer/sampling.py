"""Builds a `QuantumCircuit`, and has Aer sample it."""

from functools import reduce
from itertools import product
from typing import Any

import numpy as np
from qiskit import QuantumCircuit, transpile
from qiskit.circuit.classical import expr
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit_aer import AerSimulator  # type: ignore[import-untyped]

import nm_core as nm
from nm_core import ir

STANDARD = get_standard_gate_name_mapping()
RENAMED = {"I": "id", "GPhase": "global_phase", "iSWAPdg": "iswap"}


def sample(job: nm.Job, random: np.random.Generator) -> nm.Outcomes:
    options: dict[str, Any] = {"precision": job.precision, **job.options}
    # Aer 0.18 takes these two and ignores them, so the shots are shared out here.
    executor, share = options.pop("executor", None), options.pop("max_shot_size", job.shots)
    for name in sorted(options.keys() - AerSimulator().options.keys()):
        hint = "See the options of `qiskit_aer.AerSimulator`."
        raise nm.CompileError(nm.Diagnostic("AER-001", "error", f"Aer has no `{name}`", hint))
    routine = job.entry.routine
    circuit = QuantumCircuit(routine.width, routine.bit_count)
    append(circuit, routine.body)
    shares = [min(share, job.shots - done) for done in range(0, job.shots, share)]
    tasks = [(circuit, shots, int(random.integers(2**62)), options) for shots in shares]
    if executor:
        parts = [future.result() for future in [executor.submit(simulate, *t) for t in tasks]]
    else:
        parts = [simulate(*task) for task in tasks]
    rows = [(int(key, 16), count) for part in parts for key, count in part.items()]
    bits = [[value >> bit & 1 for bit in range(routine.bit_count)] for value, _ in rows]
    return nm.Outcomes.from_bits(bits, [count for _, count in rows])


def simulate(circuit: QuantumCircuit, shots: int, seed: int, options: Any) -> dict[str, int]:
    simulator = AerSimulator(**options)
    native = [name for name in simulator.operation_names if name in STANDARD]
    circuit = transpile(circuit, basis_gates=[*native, "reset", "if_else"], optimization_level=0)
    result = simulator.run(circuit, shots=shots, seed_simulator=seed).result()
    if not result.success:
        raise RuntimeError(result.status)
    return dict(result.data().get("counts", {"0x0": shots}))


def append(circuit: QuantumCircuit, body: ir.Body) -> None:
    for op in nm.flatten(body):
        match op:
            case ir.Gate(name, targets, controls, angles):
                gate = STANDARD[RENAMED.get(name, name.lower())].base_class(*angles)
                gate = gate.inverse() if name == "iSWAPdg" else gate
                gate = gate.control(len(controls), annotated=False) if controls else gate
                circuit.append(gate, controls + targets)
            case ir.Measure(wires, bits):
                circuit.measure(wires, bits)
            case ir.Reset(wires):
                circuit.reset(wires)
            case ir.If(condition, then, otherwise):
                with circuit.if_test(holds(circuit, condition)) as else_branch:
                    append(circuit, then)
                with else_branch:
                    append(circuit, otherwise)


def holds(circuit: QuantumCircuit, condition: ir.Expr) -> expr.Expr:
    """Any condition, as the list of the values of its bits that satisfy it."""
    read = ir.bits_read(condition)
    local = ir.rename_bits(condition, {bit: place for place, bit in enumerate(read)})
    cases = [expr.lift(False)]
    for values in product((0, 1), repeat=len(read)):
        if nm.evaluate(local, values):
            tests = map(expr.equal, (circuit.clbits[bit] for bit in read), map(bool, values))
            cases.append(reduce(expr.logic_and, tests, expr.lift(True)))
    return reduce(expr.logic_or, cases)
