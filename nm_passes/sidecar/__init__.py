"""The sidecar of an OpenQASM 3 export, and the way back from OpenQASM to N/M source."""

from nm_passes.sidecar.format.schema import FirstSidecar, Sidecar, json_schema
from nm_passes.sidecar.importing.importer import Imported, import_qasm, reprint
from nm_passes.sidecar.reading.reader import migrate_sidecar, read_sidecar
from nm_passes.sidecar.writing.writer import sidecar_text, write_sidecar

__all__ = [
    "FirstSidecar",
    "Imported",
    "Sidecar",
    "import_qasm",
    "json_schema",
    "migrate_sidecar",
    "read_sidecar",
    "reprint",
    "sidecar_text",
    "write_sidecar",
]
