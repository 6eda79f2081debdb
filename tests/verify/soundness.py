"""Checks every rung of the prover, alone and together, against the dense matrix.

python -m tests.verify.soundness FIRST_SEED COUNT
"""

import sys
from collections import Counter
from contextlib import suppress
from functools import partial
from random import Random

import numpy as np

from nm_core import Compiler, Context
from nm_core.options import resolve_options
from nm_core.semantics.dense import evolve
from nm_core.semantics.gf2 import to_int
from nm_core.verdicts import Terms
from nm_passes.logic import Effort, OutOfSteps, simulate
from nm_passes.logic.simulation import counting_patterns
from nm_passes.verify import decide, equivalent, function_of
from nm_passes.verify.results import Established, Finding
from nm_passes.verify.symbolic import Ladder
from nm_passes.verify.symbolic.independent import IndependentForms
from nm_passes.verify.symbolic.pathsum import Lengths
from tests.support.oracles import mutated, random_oracle, rewritten
from tests.verify.claims import check_claims, check_expression

WIDTHS = {3: 18, 4: 28, 5: 26, 6: 18, 7: 7, 8: 2, 9: 1}
STEPS = 300_000
TITLES = {
    "path sum": "path sum",
    "as written": "path sum, with no Hadamards cancelled",
    "named forms": "path sum, with every form of 3 or more atoms named",
    "gauge": "path sum after gauge fixing",
    "independent": "path sum on independent forms",
    "probes": "probes",
    "enumeration": "enumeration",
    "ladder": "the whole ladder",
    "tiers": "all tiers (a quarter of the circuits)",
    "against": "`--against` (valid mutants)",
    "equivalence": "`equivalent` (a sample)",
    "implements": "`implements` a table",
    "expression": "`implements` a random expression",
    "affine": "`affine`",
    "constant_or_balanced": "`constant_or_balanced`",
    "hidden_mask": "`hidden_mask`",
}


class Truth:
    """A routine's columns where its scratch is zero, and how far each is from the contract."""

    def __init__(self, routine, up_to_global_phase):
        contract, size = routine.contract, 1 << routine.width
        states = np.arange(size)
        self.states = states = states[states & mask(contract.clean) == 0]
        self.columns = evolve(np.eye(size, dtype=complex)[:, states].copy(), routine.body)
        if up_to_global_phase:
            self.columns *= np.exp(-1j * np.angle(max(self.columns[:, 0], key=abs)))
        plain = np.searchsorted(states, states & mask(contract.inputs))
        likeliest, each = abs(self.columns).argmax(axis=0), np.arange(len(states))
        ideal = np.zeros_like(self.columns)
        if contract.kind == "xor":
            changes = likeliest[plain] & mask(contract.outputs)
            ideal[states ^ changes, each] = 1
            values = [changes >> wire & 1 for wire in contract.outputs]
        else:
            values = [self.columns[states, each].real[plain] < 0]
            ideal[states, each] = 1 - 2 * values[0]
        self.distances = np.linalg.norm(self.columns - ideal, axis=0)
        # The matrix has its own rounding, from the entries of each gate.
        self.rounding = max(1e-13, routine.budget.gates * 2**-53)
        self.is_valid = self.distances.max() <= 1e-10
        rows = sum((states >> wire & 1) << i for i, wire in enumerate(contract.inputs))
        self.tables = [mask(set(rows[value == 1].tolist())) for value in values]

    def check_proof(self, function, error_bound):
        assert self.is_valid, "proved, but the matrix breaks the contract"
        assert self.distances.max() <= error_bound + self.rounding, "the error bound is too low"
        width = len(function.inputs)
        patterns = dict(zip(function.inputs, counting_patterns(width), strict=True))
        assert simulate(function.graph, function.outputs, patterns, 1 << width) == self.tables

    def check_refutation(self, state):
        assert state in self.states, "the counterexample starts with dirty scratch"
        assert self.distances[self.states == state][0] > 1e-11, "the counterexample shows nothing"


def mask(wires):
    return sum(1 << wire for wire in wires)


def rungs(routine, terms, effort):
    def ladder():
        return Ladder(routine, routine.contract, terms, effort)

    return {
        "path sum": partial(ladder().sum_paths, False),
        "named forms": partial(ladder().sum_paths, False, None, Lengths(named=2)),
        "as written": partial(ladder().sum_paths, False, as_written=True),
        "gauge": partial(ladder().sum_paths, True),
        "independent": partial(ladder().sum_paths, False, IndependentForms),
        "probes": partial(ladder().probe, 1),
        "enumeration": ladder().enumerate,
        "ladder": partial(ladder().climb, None),
    }


def check_circuit(seed, context, tally):
    """Even seeds give a valid oracle, and odd seeds a mutant of the one before."""
    rng = Random(seed // 2)
    [width] = rng.choices(list(WIDTHS), list(WIDTHS.values()))
    original = random_oracle(rng, width)
    terms = Terms(up_to_global_phase=rng.random() < 0.15)
    routine = mutated(rng, original) if seed % 2 else original
    truth = Truth(routine, terms.up_to_global_phase)
    assert truth.is_valid or seed % 2, "the generator is at fault"
    tally["circuits", "valid" if truth.is_valid else "invalid"] += 1

    effort = Effort()
    for name, rung in rungs(routine, terms, effort).items():
        found = None
        with suppress(OutOfSteps), effort.at_most(STEPS * (30 if name == "ladder" else 1)):
            found = rung()
        if isinstance(found, Established) and found.error_bound <= terms.tolerance:
            truth.check_proof(found.function(effort), found.error_bound)
            tally[name, "proved"] += 1
        elif isinstance(found, Finding):
            truth.check_refutation(found.input)
            tally[name, "refuted"] += 1
        else:
            tally[name, "undecided"] += 1
    if seed % 8 < 2:
        verdict = decide(routine, context, None, terms)
        tally["tiers", verdict.verdict] += 1
        if verdict.proof:
            truth.check_proof(function_of(routine, verdict.proof), verdict.proof.error_bound)
        elif verdict.counterexample:
            truth.check_refutation(to_int(verdict.counterexample.input))
    elif seed % 2 and truth.is_valid:
        theirs = Truth(original, terms.up_to_global_phase)
        verdict = decide(routine, context, original, terms).verdict
        tally["against", verdict] += 1
        assert verdict != ("refuted" if truth.tables == theirs.tables else "proved")
    if truth.is_valid and seed % 3 == 0:
        check_claims(rng, routine, truth.tables, terms, context, tally)
    if seed % 8 == 7:
        check_expression(rng, context, tally)
    if seed % 16 in (2, 3, 5) and width < 7:
        tally["equivalence", check_equivalence(routine, rewritten(rng, original))] += 1


def check_equivalence(first, second):
    a, b = (evolve(np.eye(1 << r.width, dtype=complex), r.body) for r in (first, second))
    verdict = equivalent(first, second)
    if verdict.counterexample:
        assert np.linalg.norm((a - b)[:, to_int(verdict.counterexample.input)]) > 1e-11
    assert verdict.verdict != "proved" or np.linalg.norm(a - b, 2) <= 1e-10
    return verdict.verdict


def check_seeds(seeds):
    context, tally = Context(resolve_options(), Compiler().registry), Counter()
    for seed in seeds:
        try:
            check_circuit(seed, context, tally)
        except Exception as failure:
            failure.add_note(f"seed {seed}")
            raise
    return tally


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    counts = check_seeds(range(first, first + count))
    print(f"{counts['circuits', 'valid']:,} valid, {counts['circuits', 'invalid']:,} not\n")
    print("| Method | Proved | Refuted | Left to another |\n|---|---|---|---|")
    for method, title in TITLES.items():
        cells = [f"{counts[method, verdict]:,}" for verdict in ("proved", "refuted", "undecided")]
        print(f"| {' | '.join([title, *cells])} |")
