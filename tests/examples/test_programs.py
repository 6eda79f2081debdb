"""Each example gives the answer that brute force gives, as often as Grover's formula says."""

import math
import re
from pathlib import Path

import pytest

import nm_core as nm
from nm_passes.formatting import check_file
from tests.support.cli import nm_cli

EXAMPLES = Path(__file__).parents[2] / "examples"
SHOTS = 4000
EDGES = [(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (1, 4), (3, 4)]


def satisfies(x):
    calls = re.findall(
        r"clause<(\d), (\d), (\d)>\(x\[(\d)\], x\[(\d)\], x\[(\d)\]",
        (EXAMPLES / "three_sat.nm").read_text(encoding="utf-8"),
    )
    assert len(calls) == 10
    return all(any(x[int(call[3 + k])] != int(call[k]) for k in range(3)) for call in calls)


def is_colouring(x):
    colours = [x[2 * v] + 2 * x[2 * v + 1] for v in range(5)]
    return max(colours) < 3 and all(colours[u] != colours[v] for u, v in EDGES)


def opens(s):
    return s[0] != s[1] and s[1] and s[4] and s[2] == s[4] and not (s[2] and s[3]) and s[3] != s[5]


# The width, the rounds, the number of answers, and what an answer is.
SEARCHES = {
    "three_sat.nm": (5, 4, 1, satisfies),
    "graph_colouring.nm": (10, 10, 6, is_colouring),
    "grover.nm": (6, 6, 1, opens),
    "adapter_search.nm": (4, 1, 6, lambda x: (x[0] & x[1]) ^ (x[2] & x[3])),
}


@pytest.mark.parametrize("name", SEARCHES)
def test_a_search_finds_its_answers(name):
    width, rounds, count, is_answer = SEARCHES[name]
    keys = (f"{value:0{width}b}" for value in range(2**width))
    answers = [key for key in keys if is_answer(list(map(int, key)))]
    assert len(answers) == count
    counts = nm.run(nm.compile_file(EXAMPLES / name), shots=SHOTS, seed=1).counts
    chance = math.sin((2 * rounds + 1) * math.asin(math.sqrt(count / 2**width))) ** 2
    found = sum(counts[answer] for answer in answers)
    assert abs(found - SHOTS * chance) <= 4 * math.sqrt(SHOTS * chance * (1 - chance)) + 1


def test_the_comparator_is_proved_and_runs():
    report = nm_cli("run", EXAMPLES / "comparator64.nm", "--shots", 8, "--json").json
    assert [(oracle["routine"], oracle["tier"]) for oracle in report["oracles"]] == [
        ("less<64>", "symbolic")
    ]
    assert report["counts"] == {"1": 8}
    assert nm_cli("test", EXAMPLES / "comparator64.nm").status == 0


@pytest.mark.parametrize("name", [*SEARCHES, "comparator64.nm"])
def test_the_ready_range_is_true(name):
    path = EXAMPLES / name
    stated = path.read_text(encoding="utf-8").partition("// Ready range:")[2].partition("module")[0]
    assert stated
    assert nm.check(path, profile="frozen").ok == ("both profiles" in stated)
    assert check_file(path) is None
    assert all(found.severity == "note" for found in nm.check(path).diagnostics)
