"""A short, seeded run of the fuzzer's targets."""

import pytest

from tests.fuzzing.targets import TARGETS, mutant


@pytest.mark.parametrize("name", TARGETS)
def test_a_mutant_gets_a_result_or_a_diagnostic(name):
    target, _, seeds = TARGETS[name]
    mutants = {mutant(name, seed) for seed in range(200)} - set(seeds)
    assert len(mutants) > 100
    for data in sorted(mutants):
        target(data)
