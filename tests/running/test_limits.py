"""Runs that could never finish are refused, and the others are left alone."""

from itertools import count, pairwise

import pytest
from msgspec.structs import replace

import nm_core as nm
from nm_core.ir import Bit, Collect, If, Measure, Repeat, Reset
from nm_core.running import pace
from nm_core.running.pace import Pace
from nm_core.running.selection import execution_warnings
from tests.support.running import gate, job_of, measuring, program_of


@pytest.fixture
def clock(monkeypatch):
    """Each look at the time finds it a tenth of a second later."""
    monkeypatch.setattr(pace, "monotonic", count(step=0.1).__next__)


def layer(width):
    turns = [gate("Ry", wire, angles=(0.7,)) for wire in range(width)]
    return (*turns, *(gate("X", *pair) for pair in pairwise(range(width))))


def coins(width):
    flip = (gate("H", 0), Measure((0,), (0,)), If(Bit(0), (gate("H", width - 1),)))
    return program_of(width, [Repeat(60, flip)], 1)


ENDLESS = {
    "gates": (measuring(12, [Repeat(10**6, layer(12))]), 1, "statevector"),
    "gates in NumPy": (measuring(6, [Repeat(5 * 10**6, layer(6))]), 1, "reference"),
    "histories together": (coins(2), 10**9, "reference"),
    "histories one by one": (coins(100), 10**9, "stabilizer"),
}


@pytest.mark.parametrize("case", ENDLESS)
def test_a_run_that_would_outlast_its_hours_is_refused(case, clock):
    program, shots, backend = ENDLESS[case]
    with pytest.raises(nm.CompileError, match=r"NM-EXEC-011.* the limit is 0.1 h"):
        nm.run(program, shots, 1, backend, backend_options={"hours": 0.1})


def follow(shares, hours=1):
    following = Pace(replace(job_of(1), hours=hours))
    return [following.check(done) for done in shares]


def test_the_hours_decide(clock):
    two_hours = [step / 72_000 for step in range(100)]
    assert len(follow(two_hours, hours=3)) == 100
    with pytest.raises(nm.CompileError, match="about 2 h"):
        follow(two_hours)


def test_a_short_stall_or_a_late_one_is_no_reason_to_refuse(clock):
    stall = [step * 1e-9 for step in range(100)]
    assert len(follow([*stall[:25], *(step / 100 for step in range(100))])) == 125
    assert len(follow([*(step / 8000 for step in range(4000)), *(0.5 + s for s in stall)])) == 4100


@pytest.mark.parametrize("backend", ["reference", "stabilizer", "statevector"])
def test_every_backend_takes_hours(backend):
    program = measuring(1, [gate("X", 0)])
    assert nm.run(program, 5, 1, backend, backend_options={"hours": 0.5}).counts == {"1": 5}
    for hours in (0, "long", True, float("nan")):
        with pytest.raises(nm.CompileError, match="NM-EXEC-012"):
            nm.run(program, 5, 1, backend, backend_options={"hours": hours})


def test_check_warns_of_too_many_resets():
    program = measuring(1, [Repeat(10**7, (gate("H", 0), Reset((0,))))])
    assert [(d.code, d.severity) for d in execution_warnings(program)] == [
        ("NM-EXEC-013", "warning")
    ]


def test_a_long_chain_of_resets_is_refused_before_its_chances_underflow():
    with pytest.raises(nm.CompileError, match="NM-EXEC-009"):
        nm.run(program_of(1, [Repeat(5000, (gate("Ry", 0, angles=(1.0,)), Reset((0,))))]))


def test_rows_that_outgrow_memory_are_refused_as_they_come():
    flips = [
        op for bit in range(40) for op in (gate("Ry", 0, angles=(1.5,)), Measure((0,), (bit,)))
    ]
    with pytest.raises(nm.CompileError, match="NM-EXEC-008"):
        nm.run(program_of(1, flips, 40), 10**9, memory=1 << 20)


def test_shots_that_collect_overrules_are_mentioned(capsys):
    program = program_of(1, (Measure((0,), (0,)),), 1, collect=Collect(3, Bit(0)))
    assert [nm.run(program, shots).shots for shots in (None, 3)] == [3, 3]
    assert capsys.readouterr().err == ""
    assert nm.run(program, 50).shots == 3
    assert "the 3 shots that its `collect` names, not the 50" in capsys.readouterr().err
