"""Each fixed teaching circuit against its textbook distribution, with no feature switched on."""

from functools import reduce
from itertools import product

import numpy as np
import pytest
from scipy.linalg import expm

import nm_core as nm
from nm_core.options import resolve_options
from nm_passes.packages.resolve import Resolver
from tests.support.running import assert_distributed

STATES = ["".join(bits) for bits in product("01", repeat=3)]
PAULI_X, PAULI_Z = np.array([[0, 1], [1, 0]]), np.diag([1, -1])


def assert_gives(package, width, body, expected):
    """`expected` is the distribution of the first qubits: exactly, and in measured shots."""
    read = len(next(iter(expected)))
    opening = f"use package.algorithms.{package};\nfn main() {{ let q = qreg[{width}]; {body}"
    exact = nm.run(nm.compile(opening + "}", profile="frozen"))
    assert not exact.truncated
    for key in {*expected, *(state[:read] for state in exact.probabilities)}:
        found = sum(p for state, p in exact.probabilities.items() if state.startswith(key))
        assert found == pytest.approx(expected.get(key, 0), abs=1e-9), key
    measured = nm.compile(f"{opening} measure_all(q[0..<{read}]); }}")
    assert not measured.diagnostics
    assert_distributed(nm.run(measured, shots=4096, seed=5).counts, expected)


def coin(zero):
    return {"0": zero, "1": 1 - zero}


def test_deutsch_jozsa_finds_its_function_balanced():
    assert_gives("deutsch_jozsa@0.2", 4, "deutsch_jozsa3(q[0..2], q[3]);", {"111": 1})


def test_bernstein_vazirani_reads_its_secret():
    assert_gives("bernstein_vazirani@0.2", 4, "bernstein_vazirani3(q[0..2], q[3]);", {"101": 1})


def test_grover_amplifies_its_marked_state():
    found = np.sin(5 * np.arcsin(8**-0.5)) ** 2
    expected = dict.fromkeys(STATES, (1 - found) / 7) | {"101": found}
    assert_gives("grover@0.2", 3, "grover3(q);", expected)


@pytest.mark.parametrize(("a", "b"), [(0.4, 0.4), (0, np.pi), (0.3, 1.9)])
def test_the_swap_test_measures_the_overlap(a, b):
    body = f"Ry(q[1], {a}); Ry(q[2], {b}); swap_test(q[0], q[1], q[2]);"
    assert_gives("swap_test@0.2", 3, body, coin((1 + np.cos((a - b) / 2) ** 2) / 2))


@pytest.mark.parametrize(
    ("circuit", "part"), [("hadamard_test", np.real), ("hadamard_test_imaginary", np.imag)]
)
def test_the_hadamard_test_measures_the_expectation(circuit, part):
    expectation = np.cos(1) ** 2 + np.exp(0.9j) * np.sin(1) ** 2
    body = f"Ry(q[1], 2); {circuit}(q[0], q[1], 0.9);"
    assert_gives("hadamard_test@0.2", 2, body, coin((1 + part(expectation)) / 2))


@pytest.mark.parametrize("turns", [0, 0.25, 0.5, 0.75, 0.3])
def test_phase_estimation_follows_the_fejer_kernel(turns):
    expected = {
        f"{k:02b}"[::-1]: abs(np.exp(2j * np.pi * np.arange(4) * (turns - k / 4)).mean()) ** 2
        for k in range(4)
    }
    body = f"phase_estimation2(q[0..1], q[2], 2 * PI * {turns});"
    assert_gives("phase_estimation@0.2", 3, body, expected)


def protected(code, noise):
    """Leaves q[0] at zero only if a state with no symmetry survives the noise."""
    prepare = "U(q[0], 1.1, 0.7, 0);"
    return f"{prepare} {code}_encode(q); {noise} {code}_correct(q); U(q[0], -1.1, 0, -0.7);"


@pytest.mark.parametrize(
    ("noise", "syndrome"), [("", "00"), ("Z(q[0]);", "11"), ("Z(q[1]);", "10"), ("Z(q[2]);", "01")]
)
def test_the_phase_flip_code_corrects_and_locates_one_z(noise, syndrome):
    assert_gives("phase_flip_code@0.2", 3, protected("phase_flip", noise), {"0" + syndrome: 1})


@pytest.mark.parametrize("qubit", range(9))
@pytest.mark.parametrize("error", ["X({})", "Y({})", "Z({})", "U({}, 0.8, 2.1, 0.5)"])
def test_the_shor_code_corrects_any_error_on_one_qubit(qubit, error):
    noise = error.format(f"q[{qubit}]") + ";"
    assert_gives("shor_code@0.2", 9, protected("shor", noise), {"0": 1})


@pytest.mark.parametrize(
    ("code", "width", "noise"),
    [("phase_flip", 3, "Z(q[0]); Z(q[1]);"), ("shor", 9, "Z(q[0]); Z(q[3]);")],
)
def test_two_errors_are_a_logical_flip(code, width, noise):
    survives = (np.sin(1.1) * np.cos(0.7)) ** 2
    assert_gives(f"{code}_code@0.2", width, protected(code, noise), coin(survives))


def test_the_ising_layer_is_the_product_of_its_two_exponentials():
    def on(pauli, *spins):
        return reduce(np.kron, [pauli if spin in spins else np.eye(2) for spin in range(3)])

    couplings = -(on(PAULI_Z, 0, 1) + on(PAULI_Z, 1, 2))
    field = -sum(on(PAULI_X, spin) for spin in range(3))
    start = reduce(np.kron, [[np.cos(a / 2), np.exp(0.4j) * np.sin(a / 2)] for a in (0.5, 1, 2)])
    state = expm(-0.45j * field) @ expm(-0.3j * couplings) @ start
    body = "Ry(q[0], 0.5); Ry(q[1], 1); Ry(q[2], 2); P(q, 0.4); ising_layer3(q, 0.3, 0.45);"
    assert_gives("ising_trotter@0.2", 3, body, dict(zip(STATES, abs(state) ** 2, strict=True)))


def test_simon2_gives_the_rows_orthogonal_to_11():
    assert_gives("simon2@0.3", 3, "simon2(q[0..1], q[2]);", {"00": 0.5, "11": 0.5})


def test_simon2_is_labelled_as_not_generic_and_takes_no_width():
    package = Resolver(resolve_options()).find("algorithms.simon2", "0.3")
    assert all("not generic" in source.text for source in (package.manifest, *package.sources))
    source = "use package.algorithms.simon2@0.3; fn main() { let q = qreg[3]; %s(q[0..1], q[2]); }"
    assert nm.check(source % "simon2", experimental=True).ok
    assert not nm.check(source % "simon2<2>", experimental=True).ok
