"""Slips in calls of the public functions."""

import pytest

import nm_core as nm


@pytest.mark.parametrize(
    "call",
    [
        nm.run,
        lambda given: nm.export(given, "qasm3"),
        lambda given: nm.export_circuit(given, "qiskit"),
        lambda given: nm.transpile(given, "rz,sx,cx"),
    ],
)
def test_a_file_in_place_of_a_program_says_to_compile_it(call):
    with pytest.raises(TypeError, match=r"not str.*compile_file"):
        call("main.nm")


def test_a_file_name_in_place_of_text_says_so():
    with pytest.raises(nm.CompileError, match="compile_file"):
        nm.compile("examples/grover.nm")
    assert nm.compile("//main.nm").ok
