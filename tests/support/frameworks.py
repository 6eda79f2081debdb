"""Loads an export in the real framework, and asks it for a matrix or for counts."""

import warnings
from collections import Counter

import numpy as np

import nm_core as nm

FORMATS = ["qasm3", "qiskit", "cirq", "pennylane"]


def load(text, format):
    with warnings.catch_warnings():
        if format == "qasm3":
            from qiskit import qasm3

            # The importer calls parts of Qiskit that Qiskit has since deprecated.
            warnings.simplefilter("ignore", DeprecationWarning)
            return qasm3.loads(text)
        warnings.simplefilter("error", DeprecationWarning)
        namespace = {}
        exec(text, namespace)
        return namespace["build_circuit"]()


def exported(program, format):
    return load(nm.export(program, format), format)


def matrix(circuit, format):
    """With qubit 0 as the least significant bit of an index, in the circuit's own qubit order."""
    if format in ("qasm3", "qiskit"):
        from qiskit.quantum_info import Operator

        return Operator(circuit).data
    if format == "cirq":
        return circuit.unitary(qubit_order=sorted(circuit.all_qubits(), reverse=True))
    import pennylane as qml

    return qml.matrix(circuit, wire_order=list(circuit.wires)[::-1])


def counts(circuit, format, register, shots):
    """Keyed by the bits of one register, bit 0 first. PennyLane's script has its own key."""
    if format in ("qasm3", "qiskit"):
        from qiskit_aer import AerSimulator

        result = AerSimulator(seed_simulator=5).run(circuit, shots=shots, memory=True).result()
        position = [r.name for r in circuit.cregs][::-1].index(register)
        return Counter(shot.split()[position][::-1] for shot in result.get_memory())
    if format == "cirq":
        import cirq

        records = cirq.Simulator(seed=5).run(circuit, repetitions=shots).records
        keys = sorted(key for key in records if key.partition("[")[0] == register)
        rows = np.hstack([records[key][:, -1, :] for key in keys])
        return Counter("".join(map(str, row)) for row in rows)
    import pennylane as qml

    device = qml.device("default.qubit", seed=5)
    (found,) = qml.execute([circuit.copy(shots=shots)], device, mcm_method="one-shot")
    return Counter({str(key): int(count) for key, count in found.items()})


def assert_distribution(found, expected):
    """Each count within five standard deviations, and nothing that is impossible."""
    shots = sum(found.values())
    assert set(found) <= {key for key, probability in expected.items() if probability > 1e-12}
    for key, p in expected.items():
        assert abs(found.get(key, 0) - shots * p) <= 5 * (shots * p * max(1 - p, 0)) ** 0.5 + 1e-6
