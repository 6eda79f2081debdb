"""What this distribution offers."""

from nm_core import Exporter, hookimpl
from nm_core.plugins.exporter import STRICT_OPENQASM

NM_API = 1

DEFINITIONS = {
    # Readers disagree on the phase of the built-in `U`, so even this one is spelled out.
    "U": "gate u(a, b, c) q { p(c) q; ry(a) q; p(b) q; }",
    "SXdg": "gate sxdg q { h q; sdg q; h q; }",
    "iSWAP": "gate iswap q, r { s q; s r; h q; cx q, r; cx r, q; h r; }",
    "RXX": "gate rxx(a) q, r { cx q, r; rx(a) q; cx q, r; }",
    "RYY": "gate ryy(a) q, r { cy q, r; ry(a) q; cy q, r; }",
    "RZZ": "gate rzz(a) q, r { cx q, r; rz(a) r; cx q, r; }",
}
"""The gates that `stdgates.inc` lacks."""


@hookimpl
def nm_export() -> list[Exporter]:
    write = "nm_exporter_qasm3.writer:write"
    return [
        Exporter(name="qasm3", target=STRICT_OPENQASM, write=write, defines=frozenset(DEFINITIONS))
    ]
