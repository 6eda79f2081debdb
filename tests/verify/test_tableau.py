"""Tier A's normal form, against the linear map that Stim's tableau gives for the same gates."""

import random

import pytest
import stim

import nm_core as nm
from tests.support.programs import in_main


@pytest.mark.parametrize("width", [3, 99, 600])
def test_a_linear_oracle_at_small_and_large_widths(width):
    rng = random.Random(width)
    pairs = [(rng.randrange(width), rng.randrange(2)) for _ in range(3 * width)]
    gates = "".join(f"CNOT(x[{i}], y[{j}]);" for i, j in pairs)
    oracle = f"xor_oracle f(x: QReg<{width}>, y: QReg<2>) {{ {gates} }}"
    proof = nm.compile(in_main("", oracle), experimental=True).proofs["f"]
    tableau = stim.Circuit("\n".join(f"CX {i} {width + j}" for i, j in pairs)).to_tableau()
    # An input is in an output's sum exactly where flipping it flips that output.
    expected = [[[i] for i in range(width) if tableau.x_output(i)[width + j]] for j in range(2)]
    assert proof.tier == "structural"
    assert proof.artifact["outputs"] == expected
