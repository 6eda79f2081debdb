"""Each routine is proved against its specification, and checked apart from the prover."""

from itertools import product

import numpy as np
import pytest

import nm_core as nm
from benchmarks.arithmetic import comparisons
from nm_core.semantics.flatten import gates
from tests.support.programs import codes, in_main, matrix

USE = "use package.arithmetic@0.1;\n"
WIDTHS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 64]


def wrapped(inputs, scratch, call, copied, implements, guard=""):
    """Compute, copy, uncompute. Copying the operands and scratch too shows that they are kept."""
    copies, start = [], 0
    for register, width in copied:
        copies += [f"CNOT({register}[{i}], out[{start + i}]);" for i in range(width)]
        start += width
    body = "\n".join(guard + copy for copy in copies)
    clean = f", w: CleanAncilla<{scratch}>" * bool(scratch)
    return f"""{USE}
    xor_oracle f(x: QReg<{inputs}>, out: QReg<{start}>{clean}) implements {implements} {{
      within {{ {call} }} apply {{ {body} }}
    }}"""


def prove(source):
    assert "f" in nm.compile(source, experimental=True).proofs


def halves(n):
    return f"x[0..<{n}]", f"x[{n}..<{2 * n}]"


def constants(n):
    return {0, 1, 2**n // 3, 2**n - 2, 2**n - 1, 2**n, 2**n + 1, 2 ** (n - 1)}


@pytest.mark.parametrize("n", WIDTHS)
def test_comparisons_with_a_constant(n):
    for c, (name, operator, scratch) in product(
        constants(n), [("equals_const", "==", 1), ("less_than_const", "<", n - 1)]
    ):
        if scratch:
            prove(f"""{USE} xor_oracle f(x: QReg<{n}>, out: QReg<1>, w: CleanAncilla<{scratch}>)
                implements x {operator} {c} {{ {name}<{n}, {c}>(x, out, w); }}""")


@pytest.mark.parametrize("n", WIDTHS)
def test_comparisons_of_registers(n):
    a, b = halves(n)
    head = f"{USE} xor_oracle f(x: QReg<{2 * n}>, out: QReg<1>"
    prove(f"{head}, w: CleanAncilla<1>) implements {a} == {b} {{ equal({a}, {b}, out, w); }}")
    prove(f"{head}) implements {a} < {b} {{ less_than({a}, {b}, out); }}")


@pytest.mark.parametrize("n", WIDTHS)
@pytest.mark.parametrize("adder", ["add", "fourier_add"])
def test_adders(adder, n):
    a, b = halves(n)
    prove(wrapped(2 * n, 0, f"{adder}({a}, {b});", [("x", 2 * n)], f"{a} | ({a} + {b}) << {n}"))


@pytest.mark.parametrize("n", WIDTHS)
def test_the_carry_flips_its_qubit(n):
    (a, b), carry = halves(n), f"x[{2 * n}]"
    claim = f"{a} | (({a} + {b}) ^ {carry} << {n}) << {n}"
    prove(wrapped(2 * n + 1, 0, f"add_with_carry({a}, {b}, {carry});", [("x", 2 * n + 1)], claim))


@pytest.mark.parametrize("n", WIDTHS[1:])
def test_increment(n):
    prove(wrapped(n, n - 1, "increment(x, w);", [("x", n), ("w", n - 1)], f"(x + 1) % {2**n}"))


@pytest.mark.parametrize(("n", "m"), [*((n, n.bit_length()) for n in WIDTHS), (9, 2), (3, 4)])
def test_count_ones(n, m):
    call = f"count_ones(x, w[0..<{m}], w[{m}..<{2 * m}]);"
    claim = f"x | popcount(x) % {2**m} << {n}"
    prove(wrapped(n, 2 * m, call, [("x", n), ("w", 2 * m)], claim))


@pytest.mark.parametrize(
    ("n", "m"), [(1, 1), (1, 2), *((3, m) for m in range(1, 9)), (8, 251), (64, 2**64 - 59)]
)
def test_modular_addition_of_operands_in_range(n, m):
    a, b = halves(n)
    # The last two scratch qubits say whether the operands are in range.
    low, high = f"w[{n + 1}]", f"w[{n + 2}]"
    in_range = f"""
      within {{ for i in 0..<{n} {{ if ({m - 1} >> i) & 1 == 1 {{ X(w[i]); }} }} }} apply {{
        less_than(w[0..<{n}], {a}, {low});
        less_than(w[0..<{n}], {b}, {high});
      }}
      X({low}); X({high}); CCNOT({low}, {high}, w[{n + 3}]);"""
    call = f"{in_range} add_mod<{n}, {m}>({a}, {b}, w[0..={n}]);"
    claim = f"({a} < {m} && {b} < {m}) * ({a} | ({a} + {b}) % {m} << {n})"
    prove(wrapped(2 * n, n + 4, call, [("x", 2 * n), ("w", n + 1)], claim, f"ctrl(w[{n + 3}]) @ "))


@pytest.mark.parametrize("m", [0, 9])
def test_a_modulus_out_of_range_is_refused(m):
    body = f"let a = qreg[3]; let b = qreg[3]; let w = qreg[4]; add_mod<3, {m}>(a, b, w);"
    assert codes(in_main(body, USE)) == ["NM-COMPTIME-010"]


def test_a_wrong_specification_is_refuted():
    a, b = halves(64)
    source = wrapped(128, 0, f"add({a}, {b});", [("x", 128)], f"{a} | ({a} ^ {b}) << 64")
    assert codes(source) == ["NM-ORACLE-021"]


@pytest.mark.parametrize("n", range(1, 8))
def test_qft_is_the_fourier_matrix(n):
    k = np.arange(2**n)
    fourier = np.exp(2j * np.pi * np.outer(k, k) / 2**n) / np.sqrt(2**n)
    assert np.allclose(matrix(in_main(f"let q = qreg[{n}]; qft(q);", USE)), fourier, atol=1e-12)


@pytest.mark.parametrize("adder", ["add", "fourier_add"])
def test_an_adder_is_a_permutation_with_no_phase(adder):
    """Compute, copy, uncompute would cancel a stray phase, so the matrix is compared too."""
    expected = np.zeros((64, 64))
    for a, b in product(range(8), repeat=2):
        expected[a + 8 * ((a + b) % 8), a + 8 * b] = 1
    found = matrix(in_main(f"let a = qreg[3]; let b = qreg[3]; {adder}(a, b);", USE))
    assert np.allclose(found, expected, atol=1e-12)


def test_the_two_adders_are_equal_at_64_bits():
    a, b = halves(64)
    body = f"fourier_add({a}, {b}); inverse add({a}, {b});"
    prove(f"{USE} phase_oracle f(x: QReg<128>) implements false {{ {body} }}")


def test_modular_addition_gate_by_gate():
    m = 2**64 - 59
    body = f"let a = qreg[64]; let b = qreg[64]; let w = qreg[65]; add_mod<64, {m}>(a, b, w);"
    routine = nm.compile(in_main(body, USE), experimental=True).main.routine
    for a, b in product([0, 1, 58, m // 2, m // 2 + 1, m - 1], repeat=2):
        state = a | b << 64
        for gate in gates(routine.body):
            assert gate.name == "X"
            state ^= all(state >> c & 1 for c in gate.controls) << gate.targets[0]
        assert state == a | (a + b) % m << 64


@pytest.mark.parametrize("n", [8, 64])
def test_no_routine_costs_more_than_qiskits(n):
    for row in comparisons(n):
        assert row.ours.toffolis <= row.theirs.toffolis, row
        assert row.ours.scratch <= row.theirs.scratch, row
