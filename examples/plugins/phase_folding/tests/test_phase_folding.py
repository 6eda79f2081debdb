from pathlib import Path

import nm_core as nm
from nm_core.testing import PassSuite

ADDER = Path(__file__).parent.parent / "adder.nm"


class TestConformance(PassSuite):
    compiler_pass = "fold-phases"
    cases = Path(__file__).parent / "cases"


def t_count(program):
    counts = nm.transpile(program, "clifford+t").counts
    return counts["t"] + counts["tdg"]


def test_the_adder_needs_8_t_gates_a_bit_instead_of_14():
    folded = nm.compile_file(ADDER, add_passes=["fold-phases"], verify_each=True)
    assert folded.diagnostics == ()
    assert t_count(folded) == 8 * 32
    assert t_count(nm.compile_file(ADDER)) == 14 * 32


def test_the_folded_adder_still_adds():
    narrow = ADDER.read_text().replace("= 32;", "= 4;")
    program = nm.compile(narrow, experimental=True, add_passes=["fold-phases"])
    assert nm.run(program, shots=10).counts == {"11": 10}
