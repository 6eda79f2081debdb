"""The seconds that a job takes in plain NumPy, by formulas that are the same on every machine."""

import math

from nm_core.plugins.backend import Job
from nm_core.running.survey import expected_branches

LOADING_KERNELS = 0.006
"""What `auto` charges for loading numba. It takes far longer, but only once in a process."""
A_FORK = 6e-5
"""For the driver to measure or reset a wire in one history."""

_A_GATE = 3e-6
_AN_AMPLITUDE = 1e-9
_GATES_A_READING = 16
_A_BATCHED_FORK = 5e-5
_A_BATCHED_AMPLITUDE = 6e-9
_WIDEST_BATCH = 14
_FEWEST_BATCHED = 3


def one_by_one(job: Job) -> float:
    """With the driver taking one history of measurements at a time."""
    budget, histories = job.entry.routine.budget, expected_branches(job)
    forks = budget.measurements + budget.resets if histories > 1 else 1
    amplitudes = (budget.gates + forks * _GATES_A_READING) * _AN_AMPLITUDE * (1 << job.width)
    return budget.gates * _A_GATE + histories * (amplitudes + forks * A_FORK)


def batched(job: Job) -> float:
    """With all the histories going through each step together."""
    if job.width > _WIDEST_BATCH or (histories := expected_branches(job)) < _FEWEST_BATCHED:
        return math.inf
    budget = job.entry.routine.budget
    forks = budget.operations - budget.gates
    amplitude = budget.gates * _AN_AMPLITUDE + forks * _A_BATCHED_AMPLITUDE
    return budget.gates * _A_GATE + forks * _A_BATCHED_FORK + amplitude * (histories << job.width)
