"""What can be told of a program without running it: its cost, its functions, its backends.

`explanation`, `functions`, `backends`, `codes` and `notation` are public too. They are imported by
name, so that counting and drawing do not wait for the prover.
"""

from nm_passes.inspection.estimate import Cost, Estimation, estimate
from nm_passes.inspection.subject import built_module, find_routine

__all__ = ["Cost", "Estimation", "built_module", "estimate", "find_routine"]
