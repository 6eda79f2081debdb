"""Export and transpilation, and what all exporters share."""

from nm_core.exporting.driver import Lowered, export, export_circuit
from nm_core.exporting.transpiling import Transpiled, transpile

__all__ = ["Lowered", "Transpiled", "export", "export_circuit", "transpile"]
