"""What OpenQASM text, or a framework's circuit, is read as."""

import numpy as np
import pytest

import nm_core as nm
from nm_core.semantics.dense import unitary

TWO = 'OPENQASM 2.0;\ninclude "qelib1.inc";\n'
THREE = 'OPENQASM 3.0;\ninclude "stdgates.inc";\n'


def read(circuit, **settings):
    return nm.compile(circuit, **settings).main.routine


def matrix(circuit):
    routine = read(circuit)
    return unitary(routine.body, routine.width)


def assert_matrix(circuit, expected):
    """Entry by entry, global phase included. Bit i of an index is qubit i."""
    np.testing.assert_allclose(matrix(circuit), expected, rtol=0, atol=1e-11)


def counts(circuit, shots=64, **settings):
    return dict(nm.run(nm.compile(circuit, **settings), shots=shots, seed=1).counts)


def refusal(circuit, **settings):
    """The first diagnostic of what must not compile."""
    with pytest.raises(nm.CompileError) as raised:
        nm.compile(circuit, **settings)
    return raised.value.diagnostics[0]
