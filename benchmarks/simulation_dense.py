"""Dense circuits against Qiskit Aer, Qulacs and PennyLane Lightning, or in single against qsim.

    python benchmarks/simulation_dense.py TABLE [qft:20 layers:22 ...]

TABLE is double, single, other-double, other-single or small. Each simulator runs in its own
process, on all cores. It is timed warm, from its own circuit object to 1,024 shots, and a peer's
time is that of its best setting. Past 21 qubits, that is the setting that was best at 21.
"""

import cmath
import math
import os
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import best_time, print_machine, print_table, run_capped
from simulation_circuits import Step, qasm_text, steps_of

SHOTS = 1024
THREADS = os.cpu_count() or 1
TUNED_AT = 21
MOST_RUNS = 12

LARGE = " ".join(f"{family}:{n}" for family in ("qft", "layers", "qaoa") for n in (20, 23, 26))
TABLES = {
    "double": ("circuit in double", LARGE),
    "single": ("circuit in single", LARGE),
    "other-double": ("other circuit in double", "toffolis:18 ising:17 ladder:19 volume:18"),
    "other-single": ("other circuit in single", "toffolis:21 ising:21 ladder:21 volume:21"),
    "small": ("small circuit", "layers:2 qft:5 layers:8 ladder:10 layers:12 qaoa:14 ladder:16"),
}

Runs = Iterator[Callable[[], object]]


def ours(n: int, steps: list[Step], precision: str) -> Runs:
    import nm_core as nm

    # Each run has new angles, so that none finds its matrices remembered.
    nudged = (
        [(name, qubits, tuple(a + run * 1e-9 for a in angles)) for name, qubits, angles in steps]
        for run in range(MOST_RUNS)
    )
    programs = cycle([nm.compile(qasm_text(n, each)) for each in nudged])
    yield lambda: nm.run(next(programs), SHOTS, 1, precision=precision)


def aer(n: int, steps: list[Step], precision: str) -> Runs:
    from qiskit import QuantumCircuit
    from qiskit_aer import AerSimulator

    circuit = QuantumCircuit.from_qasm_str(qasm_text(n, steps))
    for fused in (3, 5, 2, 0):
        settings = {"fusion_max_qubit": fused} if fused else {"fusion_enable": False}
        simulator = AerSimulator(method="statevector", precision=precision, **settings)
        yield lambda s=simulator: s.run(circuit, shots=SHOTS).result().get_counts()


def qulacs(n: int, steps: list[Step], precision: str) -> Runs:
    """Its optimiser runs beforehand, outside the time."""
    from qulacs import QuantumCircuit, QuantumState, gate
    from qulacs.circuit import QuantumCircuitOptimizer

    makers = {
        "h": gate.H,
        "t": gate.T,
        "cx": gate.CNOT,
        "cz": gate.CZ,
        "ccx": gate.TOFFOLI,
        "swap": gate.SWAP,
        "u3": gate.U3,
        "rx": gate.RotX,
        "ry": gate.RotY,
        "rz": gate.RotZ,
    }

    def make(name: str, qubits: tuple[int, ...], angles: tuple[float, ...]) -> object:
        if name != "cp":
            return makers[name](*qubits, *angles)
        phase = gate.DenseMatrix(qubits[1], [[1, 0], [0, cmath.exp(1j * angles[0])]])
        phase.add_control_qubit(qubits[0], 1)
        return phase

    def run(circuit: QuantumCircuit) -> object:
        state = QuantumState(n)
        circuit.update_quantum_state(state)
        return state.sampling(SHOTS)

    for block in (0, 2, 3):
        circuit = QuantumCircuit(n)
        for step in steps:
            circuit.add_gate(make(*step))
        if block:
            QuantumCircuitOptimizer().optimize(circuit, block)
        yield lambda c=circuit: run(c)


def lightning(n: int, steps: list[Step], precision: str) -> Runs:
    import pennylane as qml

    makers = {
        "h": qml.Hadamard,
        "t": qml.T,
        "cx": qml.CNOT,
        "cz": qml.CZ,
        "ccx": qml.Toffoli,
        "swap": qml.SWAP,
        "u3": lambda theta, phi, lam, wires: qml.Rot(lam, theta, phi, wires=wires),
        "cp": qml.ControlledPhaseShift,
        "rx": qml.RX,
        "ry": qml.RY,
        "rz": qml.RZ,
    }
    gates = [makers[name](*angles, wires=qubits) for name, qubits, angles in steps]
    script = qml.tape.QuantumScript(gates, [qml.sample(wires=range(n))], shots=SHOTS)
    device = qml.device("lightning.qubit", wires=n)
    yield lambda: device.execute(script)


def qsim(n: int, steps: list[Step], precision: str) -> Runs:
    import cirq
    import numpy as np
    import qsimcirq

    def u3(theta: float, phi: float, lam: float) -> cirq.Gate:
        turns = cirq.rz(phi), cirq.ry(theta), cirq.rz(lam)
        return cirq.PhasedXZGate.from_matrix(np.linalg.multi_dot([cirq.unitary(t) for t in turns]))

    fixed = {"h": cirq.H, "t": cirq.T, "cx": cirq.CX, "cz": cirq.CZ, "ccx": cirq.CCX}
    fixed["swap"] = cirq.SWAP
    makers = {"u3": u3, "rx": cirq.rx, "ry": cirq.ry, "rz": cirq.rz}
    makers["cp"] = lambda angle: cirq.CZ ** (angle / math.pi)
    line = cirq.LineQubit.range(n)
    circuit = cirq.Circuit(
        (makers[name](*angles) if angles else fixed[name])(*(line[q] for q in qubits))
        for name, qubits, angles in steps
    )
    circuit.append(cirq.Moment(cirq.measure(*line, key="c")))
    for fused in (4, 3, 2):
        options = qsimcirq.QSimOptions(max_fused_gate_size=fused, cpu_threads=THREADS)
        simulator = qsimcirq.QSimSimulator(options, circuit_memoization_size=1)
        yield lambda s=simulator: s.run(circuit, repetitions=SHOTS)


SIMULATORS = {"double": [ours, aer, qulacs, lightning], "single": [ours, qsim]}


def time_here(name: str, precision: str, case: str) -> float:
    family, n = case.split(":")
    (simulator,) = (each for each in SIMULATORS[precision] if each.__name__ == name)

    def runs(qubits: int) -> list[Callable[[], object]]:
        return list(simulator(qubits, steps_of(family, qubits), precision))

    for warm_up in runs(min(int(n) + 1, 17)):
        warm_up()
    settings = runs(int(n))
    if int(n) > TUNED_AT and len(settings) > 1:
        trials = [best_time(run, 1) for run in runs(TUNED_AT)]
        settings = [settings[trials.index(min(trials))]]
    return min(map(steady_time, settings))


def steady_time(run: Callable[[], object]) -> float:
    first = best_time(run, 1)
    again = MOST_RUNS - 1 if first < 0.05 else 3 if first < 0.3 else 1
    return min(first, best_time(run, again)) if first < 4 else first


def whole_process(case: str) -> float:
    family, n = case.split(":")
    with TemporaryDirectory() as folder:
        path = Path(folder, "circuit.qasm")
        path.write_text(qasm_text(int(n), steps_of(family, int(n))))
        command = [sys.executable, "-m", "nm_tools", "run", path]
        return best_time(lambda: subprocess.run(command, check=True, capture_output=True))


def rows(table: str, precision: str, cases: list[str]) -> Iterator[list[str]]:
    names = [simulator.__name__ for simulator in SIMULATORS[precision]]
    ratios = []
    for case in cases:
        commands = ([sys.executable, __file__, "--child", name, precision, case] for name in names)
        times = [float(run_capped(command, timeout=600) or math.inf) for command in commands]
        ratios.append(min(times[1:]) / times[0])
        cold = [cell(whole_process(case))] if table == "small" else []
        yield [case, *map(cell, times), f"{ratios[-1]:.1f}", *cold]
    if table in SIMULATORS:
        yield ["geometric mean", *[""] * len(names), f"{statistics.geometric_mean(ratios):.1f}"]


def cell(seconds: float) -> str:
    return f"{float(f'{seconds * 1000:.3g}'):,g}"


def compare(table: str = "double", *cases: str) -> None:
    title, usual = TABLES[table]
    precision = "single" if "single" in table else "double"
    peers = ["qsim"] if precision == "single" else ["Aer", "Qulacs", "Lightning"]
    cold = ["whole `nm run` (ms)"] if table == "small" else []
    header = [title, *(f"{name} (ms)" for name in ("ours", *peers)), "ratio", *cold]
    print_machine()
    print_table(header, rows(table, precision, [*cases] or usual.split()))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        print(time_here(*sys.argv[2:]))
    else:
        compare(*sys.argv[1:])
