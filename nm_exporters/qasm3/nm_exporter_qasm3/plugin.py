"""What this distribution offers."""

from nm_core import Exporter, hookimpl
from nm_core.plugins.exporter import STRICT_OPENQASM


@hookimpl
def nm_export() -> list[Exporter]:
    return [Exporter(name="qasm3", target=STRICT_OPENQASM, write="nm_exporter_qasm3.writer:write")]
