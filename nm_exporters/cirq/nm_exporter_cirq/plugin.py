"""What this distribution offers. Nothing here imports Cirq."""

from nm_core import Exporter, Parser, Target, hookimpl

NM_API = 1

TARGET = Target(
    name="cirq",
    gates={
        **dict.fromkeys(("X", "Y", "Z", "H", "P", "Rx", "Ry", "Rz", "SWAP")),
        **dict.fromkeys(
            ("I", "S", "Sdg", "T", "Tdg", "SX", "SXdg", "iSWAP", "RXX", "RYY", "RZZ"), 0
        ),
    },
)


@hookimpl
def nm_parse() -> list[Parser]:
    return [Parser(name="cirq", run="nm_exporter_cirq.reader:read", packages=("cirq",))]


@hookimpl
def nm_export() -> list[Exporter]:
    write, build = "nm_exporter_cirq.writer:write", "nm_core.exporting.python:build_circuit"
    return [Exporter(name="cirq", target=TARGET, write=write, build=build)]
