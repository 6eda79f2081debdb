"""Our own plugins, under the suites that we offer to others."""

from nm_core.testing import BackendSuite, ExporterSuite, PassSuite


class TestReference(BackendSuite):
    backend = "reference"


class TestStatevector(BackendSuite):
    backend = "statevector"


class TestStabilizer(BackendSuite):
    backend = "stabilizer"
    clifford_only = True


class TestQasm3(ExporterSuite):
    exporter = "qasm3"


class TestQiskit(ExporterSuite):
    exporter = "qiskit"


class TestCirq(ExporterSuite):
    exporter = "cirq"


class TestPennyLane(ExporterSuite):
    exporter = "pennylane"


class TestLower(PassSuite):
    compiler_pass = "lower"
