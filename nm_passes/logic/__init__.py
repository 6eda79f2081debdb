"""Boolean functions as one shared graph, with word arithmetic, simulation and SAT on it.

Nothing here imports NumPy, and the SAT solver loads only when a question needs it.
"""

from nm_passes.logic.effort import Effort, OutOfSteps, OutOfTime
from nm_passes.logic.graph import AND, FALSE, INPUT, TRUE, XOR, Function, Graph
from nm_passes.logic.reasoner import Reasoner
from nm_passes.logic.sat import Solver
from nm_passes.logic.simulation import Assignment, simulate, truth_tables, values_at
from nm_passes.logic.words import truth_of, value_of

__all__ = [
    "AND",
    "FALSE",
    "INPUT",
    "TRUE",
    "XOR",
    "Assignment",
    "Effort",
    "Function",
    "Graph",
    "OutOfSteps",
    "OutOfTime",
    "Reasoner",
    "Solver",
    "simulate",
    "truth_of",
    "truth_tables",
    "value_of",
    "values_at",
]
