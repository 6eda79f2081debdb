"""What can be told of a program without running it: its cost, its functions, its backends."""

from nm_passes.inspection.estimate import Cost, Estimation, estimate
from nm_passes.inspection.subject import built_module, find_routine

__all__ = ["Cost", "Estimation", "built_module", "estimate", "find_routine"]
