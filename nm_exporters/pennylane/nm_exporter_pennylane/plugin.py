"""What this distribution offers. Nothing here imports PennyLane."""

from nm_core import Exporter, Parser, Target, hookimpl

NM_API = 1

TARGET = Target(
    name="pennylane",
    gates={
        **dict.fromkeys(("X", "Y", "Z", "H", "P", "Rx", "Ry", "Rz", "SWAP")),
        **dict.fromkeys(
            ("I", "S", "Sdg", "T", "Tdg", "SX", "SXdg", "iSWAP", "RXX", "RYY", "RZZ", "U"), 0
        ),
    },
)


@hookimpl
def nm_parse() -> list[Parser]:
    return [
        Parser(name="pennylane", run="nm_exporter_pennylane.reader:read", packages=("pennylane",))
    ]


@hookimpl
def nm_export() -> list[Exporter]:
    write, build = "nm_exporter_pennylane.writer:write", "nm_core.exporting.python:build_circuit"
    return [Exporter(name="pennylane", target=TARGET, write=write, build=build)]
