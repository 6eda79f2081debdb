"""`affine` and `constant_or_balanced`, from source."""

import subprocess
import sys
from itertools import combinations
from random import Random

import pytest

import nm_core as nm
from nm_passes.logic import Effort
from nm_passes.precondition import affine, balance
from tests.support.functions import random_function, table_of
from tests.support.programs import codes, counts


def calling(algorithm, width, body, scratch=0):
    clean = f"w: CleanAncilla<{scratch}>"
    parameter, allocation, argument = (
        (f", {clean}", f"let {clean} = qreg[{scratch}];", ", clean: w") if scratch else ("", "", "")
    )
    return f"""use package.algorithms.textbook@0.1;
    xor_oracle f<const N: Int>(x: QReg<N>, out: QReg<1>{parameter}) {{ {body} }}
    fn main() -> BitVec<{width}> {{
      let x = qreg[{width}];
      let out = qreg[1];
      {allocation}
      return {algorithm}(x, out, oracle: f{argument});
    }}"""


def refusal(source, **settings):
    program = nm.check(source, experimental=True, **settings)
    (found,) = [d for d in program.diagnostics if d.severity == "error"]
    return found


def monomials_of(table):
    """By the definition: a coefficient is the parity of the values at its subsets."""
    points = range(len(table))
    return [m for m in points if sum(table[x] for x in points if x & m == x) % 2]


@pytest.mark.parametrize("method", [affine.by_expansion, affine.by_search])
def test_the_monomial_named_is_in_the_canonical_form(method):
    random, outcomes = Random(5), set()
    for _ in range(300):
        function = random_function(random, random.randint(1, 6), random.randint(1, 14))
        nonlinear = [m for m in monomials_of(table_of(function)) if m.bit_count() > 1]
        offender = method(function, Effort())
        outcomes.add(offender is None)
        assert (offender is None) == (not nonlinear)
        if offender:
            assert sum(1 << place for place in offender[1]) in nonlinear
    assert outcomes == {True, False}


@pytest.mark.parametrize("profile", ["full", "frozen"])
def test_equal_toffolis_cancel(profile):
    body = "CCNOT(x[0], x[8], out); CNOT(x[1], out); X(out); CCNOT(x[8], x[0], out);"
    assert counts(calling("bernstein_vazirani", 9, body), 8) == {"010000000": 8}
    assert codes(calling("bernstein_vazirani", 99, body), profile=profile) == []
    assert codes(calling("deutsch_jozsa", 99, body), profile=profile) == []


@pytest.mark.parametrize("profile", ["full", "frozen"])
def test_a_nonlinear_oracle_is_valid_but_refused_at_the_call(profile):
    source = calling("bernstein_vazirani", 40, "CCNOT(x[9], x[30], out); CCNOT(x[7], x[2], out);")
    found = refusal(source, profile=profile)
    assert (found.code, found.data["monomial"]) == ("NM-ORACLE-018", [2, 7])
    assert found.span.text == "bernstein_vazirani(x, out, oracle: f)"
    for words in "bernstein_vazirani<40>", "f<40>", "x[2]·x[7]", "oracle itself is valid":
        assert words in found.message
    assert nm.check(source, experimental=True).proofs["f<40>"].tier == "structural"


def test_products_that_cancel_only_as_functions_are_affine():
    body = """within { CNOT(x[0], x[1]); } apply { CCNOT(x[0], x[1], out); }
              CCNOT(x[0], x[1], out);"""
    for width in 2, 7:
        assert counts(calling("bernstein_vazirani", width, body), 8) == {"1".ljust(width, "0"): 8}


def test_a_monomial_that_shows_on_one_input_in_very_many_is_found():
    found = refusal(calling("bernstein_vazirani", 300, "CNOT(x[4], out); ctrl(x) @ X(out);"))
    assert found.data["monomial"] == list(range(300))
    assert "x[14]·…·x[299], of degree 300" in found.message


def test_a_function_too_large_to_expand_still_has_a_monomial_named():
    found = refusal(
        calling("bernstein_vazirani", 70, "within { X(x); } apply { ctrl(x) @ X(out); }")
    )
    assert found.code == "NM-ORACLE-018"
    assert len(found.data["monomial"]) == 2


@pytest.mark.parametrize("profile", ["full", "frozen"])
def test_every_quadratic_function_of_three_bits(profile):
    terms = [*combinations(range(3), 1), *combinations(range(3), 2)]
    for choice in range(2 ** len(terms)):
        chosen = [term for place, term in enumerate(terms) if choice >> place & 1]
        ones = sum(sum(all(x >> i & 1 for i in term) for term in chosen) % 2 for x in range(8))
        body = "".join(f"{'C' * len(t)}NOT({''.join(f'x[{i}], ' for i in t)}out);" for t in chosen)
        expected = [] if ones in (0, 4) else ["NM-ORACLE-019"]
        assert codes(calling("deutsch_jozsa", 3, body), profile=profile) == expected


def test_frozen_counts_up_to_five_qubits_in_all():
    body = "CNOT(x[0], out); CCNOT(x[1], x[2], out);"
    narrow = nm.compile(calling("deutsch_jozsa", 4, body), experimental=True, profile="frozen")
    assert narrow.proofs["f<4>"].tier == "structural"
    found = refusal(calling("deutsch_jozsa", 5, body), profile="frozen")
    assert found.code == "NM-ORACLE-020"
    assert "oracle itself is valid" in found.message
    assert codes(calling("deutsch_jozsa", 5, body)) == []


def test_a_wide_function_that_misses_balance_by_one_input():
    balanced = "CNOT(x[0], out); ctrl(x[1..<N]) @ X(out);"
    assert codes(calling("deutsch_jozsa", 200, balanced)) == []
    found = refusal(calling("deutsch_jozsa", 200, "CNOT(x[0], out); ctrl(x) @ X(out);"))
    assert found.code == "NM-ORACLE-019"
    assert "of its 2^200 inputs" in found.message
    assert found.hint.endswith("misses by 1.")


def test_a_constant_function_with_scratch():
    body = "within { CCNOT(x[0], x[1], w[0]); X(x[0]); } apply { CCNOT(w[0], x[0], out); } X(out);"
    assert counts(calling("deutsch_jozsa", 6, body, scratch=1), 8) == {"000000": 8}


def test_balance_needs_one_output_bit():
    source = """xor_oracle f(x: QReg<2>, out: QReg<2>) { CNOT(x, out); }
    algorithm a(x: QReg<2>, y: QReg<2>, oracle g: XorOracle<2, 2>)
      requires constant_or_balanced(g) { g(x, y); }
    fn main() { let x = qreg[2]; let y = qreg[2]; a(x, y, oracle: f); }"""
    assert codes(source) == ["NM-ORACLE-019"]
    assert codes(source.replace("constant_or_balanced", "affine")) == []


@pytest.mark.parametrize(
    ("module", "algorithm"), [(affine, "bernstein_vazirani"), (balance, "deutsch_jozsa")]
)
def test_undecided_is_an_error(module, algorithm, monkeypatch):
    source = calling(algorithm, 8, "within { CNOT(x[0], x[1]); } apply { CNOT(x[1], out); }")
    assert codes(source) == []
    real = module.proved
    monkeypatch.setattr(module, "proved", lambda site: (real(site)[0], Effort(1)))
    assert codes(source) == ["NM-ORACLE-020"]


def test_structural_oracles_need_no_heavy_library():
    sources = [
        calling("bernstein_vazirani", 50, "CNOT(x[0], out);"),
        calling(
            "deutsch_jozsa", 50, "CNOT(x[0], out); for i in 2..<N { CCNOT(x[i - 1], x[i], out); }"
        ),
    ]
    script = f"""import sys, nm_core
for source in {sources!r}:
    nm_core.compile(source, experimental=True)
print([name for name in ("numpy", "pysat") if name in sys.modules])"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout == "[]\n"
