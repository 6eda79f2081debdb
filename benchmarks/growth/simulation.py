"""How a run grows with its gates, width, shots and measurements, and what it refuses."""

from measuring import Growth, Refusal

import nm_core as nm


def main(body: str) -> str:
    return f"fn main() {{ {body} }}"


def layer(width: int) -> str:
    return f"Ry(q, 0.3); for i in 1..<{width} {{ CNOT(q[i - 1], q[i]); }}"


def running(title: str, size: int, body: str, shots: str = "1024") -> Growth:
    """`SIZE` stands for the size in the body and in the shots. Compiling is not timed."""

    def prepare(size, _):
        program = nm.compile(main(body.replace("SIZE", str(size))), experimental=True)
        return lambda: nm.run(program, int(shots.replace("SIZE", str(size))), seed=1)

    return Growth(title, size, prepare)


def refused(title: str, body: str, code: str, flags: str = "") -> Refusal:
    return Refusal(title, f"run main.nm {flags}", lambda: {"main.nm": main(body)}, code)


GROWTH = [
    running(
        "run: unrolled layers on 16 qubits",
        1000,
        f"let q = qreg[16]; for r in 0..<SIZE {{ Rz(q[0], r); {layer(16)} }} measure_all(q);",
    ),
    running(
        "run: rounds of a counter on 20 classical qubits",
        2000,
        """let q = qreg[20];
        repeat SIZE { for i in 1..<20 { ctrl(q[0..<20 - i]) @ X(q[20 - i]); } X(q[0]); }
        measure_all(q);""",
    ),
    running("run: unentangled qubits", 20_000, "let q = qreg[SIZE]; Ry(q, 1); measure_all(q);"),
    running(
        "run: mid-circuit measurements",
        2000,
        "let q = qreg[2]; repeat SIZE { Ry(q[0], 1); CNOT(q[0], q[1]); measure(q[0]); }",
    ),
    running(
        "run: shots of 18 qubits",
        10**8,
        f"let q = qreg[18]; H(q); {layer(18)} measure_all(q);",
        "SIZE",
    ),
    running(
        "run: qubits of a GHZ state, on a tableau of qubits² bits",
        1000,
        "let q = qreg[SIZE]; H(q[0]); for i in 1..<SIZE { CNOT(q[0], q[i]); } measure_all(q);",
    ),
]

REFUSALS = [
    refused("40 entangled qubits", f"let q = qreg[40]; {layer(40)} measure_all(q);", "NM-EXEC-001"),
    refused(
        "10^9 shots of 40 coins",
        "let q = qreg[40]; H(q); measure_all(q);",
        "NM-EXEC-008",
        "--shots 1000000000",
    ),
    refused(
        "90,000,000 gates on 24 qubits",
        f"let q = qreg[24]; repeat 1900000 {{ {layer(24)} }} measure_all(q);",
        "NM-EXEC-011",
    ),
    refused(
        "10^9 histories of measurements",
        "let q = qreg[2]; repeat 60 { Ry(q[0], 1); CNOT(q[0], q[1]); measure(q[0]); }",
        "NM-EXEC-011",
        "--shots 1000000000",
    ),
    refused(
        "10^7 resets in a shot",
        "let q = qreg[1]; repeat 10000000 { H(q); reset(q[0]); } measure_all(q);",
        "NM-EXEC-013",
    ),
]
