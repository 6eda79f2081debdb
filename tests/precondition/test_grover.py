"""The Grover round check, against simulation and against known figures."""

import json
import math

import pytest

import nm_core as nm
from nm_passes.precondition import grover


def search(width, marked, rounds):
    """Marks the states below `marked`, one aligned block for each of its bits."""
    blocks = []
    for place in (place for place in range(width) if marked >> place & 1):
        zeros = "".join(
            f"X(q[{i}]);" for i in range(place, width) if i == place or not marked >> i & 1
        )
        sign = f"ctrl(q[{place + 1}..<{width}]) @ " * (place + 1 < width) + f"Z(q[{place}]);"
        blocks.append(f"within {{ {zeros} }} apply {{ {sign} }}")
    body = "GPhase(PI);" if marked >> width else "\n".join(blocks)
    source = f"""use package.algorithms.textbook@0.1;
    phase_oracle below(q: QReg<{width}>) {{ {body} }}
    fn main() {{ let q = qreg[{width}]; grover<{width}, {rounds}>(q, oracle: below); }}"""
    return nm.compile(source, experimental=True)


def record(program):
    (found,) = program.to_json()["preconditions"]
    return found


def said(program):
    return [(found.code, found.severity) for found in program.diagnostics]


@pytest.mark.parametrize(
    ("width", "marked", "peak", "probability"),
    [
        (7, 19, 1, 0.8595),
        (4, 9, 0, 0.5625),
        (10, 1, 25, 0.9995),
        (2, 1, 1, 1),
        (3, 4, 0, 0.5),
        (3, 8, 0, 1),
    ],
)
def test_first_peaks(width, marked, peak, probability):
    program = search(width, marked, peak)
    assert (record(program)["marked"], record(program)["peakRounds"]) == (marked, peak)
    assert record(program)["successProbability"] == pytest.approx(probability, abs=5e-5)
    assert said(program) == [("NM-ORACLE-023", "note")]


@pytest.mark.parametrize(("width", "marked"), [(4, 3), (5, 1), (6, 11), (2, 3)])
def test_the_probability_is_that_of_a_run(width, marked):
    for rounds in range(7):
        program = search(width, marked, rounds)
        states = nm.run(program).probabilities
        simulated = sum(p for bits, p in states.items() if int(bits[::-1], 2) < marked)
        assert record(program)["successProbability"] == pytest.approx(simulated, abs=1e-9)
        poor = simulated < record(program)["peakProbability"] / 2
        assert (("NM-ORACLE-022", "warning") in said(program)) == poor


def test_the_warning_names_the_peak():
    (warning,) = search(10, 1, 3).diagnostics
    assert warning.hint == "Set R to 25."
    assert warning.to_json()["peakRounds"] == 25


def test_nothing_marked():
    program = search(3, 0, 2)
    assert said(program) == [("NM-ORACLE-022", "warning")]
    assert record(program)["successProbability"] == 0


def test_a_space_too_large_for_floats():
    program = search(3000, 1, 1)
    # 9 / 2^3000 and (π / 4) 2^1500, by their logarithms.
    success, peak = (
        math.log10(9) - 3000 * math.log10(2),
        math.log10(math.pi / 4) + 1500 * math.log10(2),
    )
    (warning,) = program.diagnostics
    assert f"{10 ** (success % 1):.2f}e{math.floor(success)}" in warning.message
    assert warning.hint == f"Set R to about {10 ** (peak % 1):.4f}e+{math.floor(peak)}."
    assert json.loads(json.dumps(record(program), allow_nan=False))["peakProbability"] == 1


def test_it_is_silent_where_it_cannot_count(monkeypatch):
    def give_up(function, effort):
        raise grover.OutOfSteps

    monkeypatch.setattr(grover, "count_ones", give_up)
    program = search(4, 3, 3)
    assert (said(program), record(program)["marked"]) == ([], None)
