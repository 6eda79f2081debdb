"""Simon's algorithm from a plan, and its artifacts.

from nm_passes.simon import diagnostics_of, run_simon
run_simon("plan.json", experimental=True).mask
"""

from nm_passes.simon.artifacts import PromiseArtifact, Run, read_promise, read_run
from nm_passes.simon.experiment import diagnostics_of, run_simon
from nm_passes.simon.plan import Plan, read_plan

__all__ = [
    "Plan",
    "PromiseArtifact",
    "Run",
    "diagnostics_of",
    "read_plan",
    "read_promise",
    "read_run",
    "run_simon",
]
