"""Oracles that are short to write and far too long to expand."""

import time

import pytest

import nm_core as nm
from nm_core.ir import Apply, Bit, Call, Contract, Repeat, Routine
from tests.support.oracles import flip, one
from tests.support.proving import judge, wires


def doubled(width, body, times):
    for level in range(times):
        call = Call(Routine(f"level{level}", width, tuple(body)), wires(0, width))
        body = call, call
    return body


@pytest.mark.parametrize(
    "body",
    [
        doubled(8, [flip(7, 0, 1)], 26),
        [Repeat(9000, (Repeat(9000, (one("T", 0),)),))],
    ],
)
def test_a_wide_one_is_refused_with_its_size(body):
    verdict = judge(8, body, Contract("xor", wires(0, 7), (7,)))
    assert verdict.verdict == "undecided"
    assert "the limit is 5,000,000" in verdict.diagnostics[-1].message


def test_a_narrow_one_is_judged_on_its_tree():
    body = [*doubled(3, [flip(2, 0, 1)], 26), flip(2, 0)]
    assert judge(3, body, Contract("xor", (0, 1), (2,), (), Bit(0))).tier == "exhaustive"
    wrong = judge(3, body, Contract("xor", (0, 1), (2,), (), Apply("^", (Bit(0), Bit(1)))))
    assert (wrong.fault, wrong.counterexample.input[1]) == ("wrong-function", "1")


def test_reading_counts_towards_the_timeout(monkeypatch):
    readings = iter([0.0])
    monkeypatch.setattr(time, "monotonic", lambda now=time.monotonic: next(readings, now()))
    text = 'include "stdgates.inc"; qubit[2] q; cx q[0], q[1];'
    assert nm.verify_oracle(text, "xor", [0], [1], timeout=1e-3).verdict == "undecided"
