"""What the exhaustive tier stores is discrete, so that no platform's rounding can reach it."""

import hashlib
import math

import numpy as np
import pytest

import nm_core as nm
from tests.support.programs import codes, in_main, matrix

PROFILES = ["full", "frozen"]
# With a = PI / 2 and b = PI, the first is a CZ and the second a CNOT.
PHASE = """param a: Angle = PI / 2; param b: Angle = PI;
phase_oracle f(q: QReg<2>) { Ry(q[1], a); CNOT(q[0], q[1]); Ry(q[1], -PI / 2); }"""
XOR = """param a: Angle = PI / 2; param b: Angle = PI;
xor_oracle f(x: QReg<1>, y: QReg<1>) { Ry(y, -a); CP(x, y, b); Ry(y, PI / 2); }"""


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize(
    ("text", "stored"),
    [
        (PHASE, '{"form":"signs","inputs":2,"signs":[1,1,1,-1]}'),
        (XOR, '{"form":"table","inputs":1,"outputs":1,"table":[0,1]}'),
    ],
    ids=["signs", "table"],
)
def test_errors_far_past_any_rounding_leave_the_hash_as_it_is(text, stored, profile):
    expected = "sha256:" + hashlib.sha256(stored.encode()).hexdigest()
    for error in 0, 1e-15, -1e-15, 1e-12:
        params = {"a": math.pi / 2 + error, "b": math.pi - error}
        proof = nm.compile(text, experimental=True, profile=profile, params=params).proofs["f"]
        assert (proof.tier, proof.artifact_hash) == ("exhaustive", expected)


@pytest.mark.parametrize("profile", PROFILES)
def test_the_tolerance_is_one_in_ten_to_the_ten(profile):
    text = "phase_oracle f(q: QReg<1>) {{ P(q, PI + {}); }}"
    assert codes(text.format(0.9e-10), profile=profile) == []
    assert codes(text.format(1.1e-10), profile=profile) == ["NM-ORACLE-015"]


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("sign", ["GPhase(PI);", "X(y); Z(y); X(y); Z(y);"])
def test_the_right_permutation_with_the_wrong_sign_is_no_xor_oracle(sign, profile):
    cnot = matrix(in_main("let x = qreg[1]; let y = qreg[1]; CNOT(x, y);"))
    signed = matrix(in_main(f"let x = qreg[1]; let y = qreg[1]; CNOT(x, y); {sign}"))
    np.testing.assert_allclose(signed, -cnot, atol=1e-12)
    oracle = f"xor_oracle f(x: QReg<1>, y: QReg<1>) {{ CNOT(x, y); {sign} }}"
    assert codes(oracle, profile=profile) == ["NM-ORACLE-014"]


def test_an_adapter_with_scratch_at_the_frozen_ceiling_restores_both():
    declarations = """xor_oracle f(x: QReg<3>, out: QReg<1>, w: CleanAncilla<1>) {
      within { CCNOT(x[0], x[1], w); } apply { CCNOT(w, x[2], out); } CNOT(x[0], out); }
    derive phase_oracle mark from xor_oracle f using MinusAncilla<1>;"""
    body = """let q = qreg[3]; let s: CleanAncilla<1> = qreg[1]; let w: CleanAncilla<1> = qreg[1];
    let m = prepare_minus(s); mark(q, using: m, clean: w); let s = release_minus(m);"""
    expected = np.eye(32, 8) * [(-1) ** ((x == 7) ^ (x & 1)) for x in range(8)]
    found = matrix(in_main(body, declarations), profile="frozen")
    np.testing.assert_allclose(found[:, :8], expected, atol=1e-12)
