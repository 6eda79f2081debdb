"""Random N/M programs that nest calls, repeats and modifiers."""

import math

WIDTH = 6
_GATES = [
    *((name, 1, 0) for name in ("H", "X", "T", "Tdg", "S", "Z")),
    *((name, 2, 0) for name in ("CNOT", "CZ", "CH", "SWAP", "iSWAP")),
    *(("Rz", 1, 1), ("P", 1, 1), ("U", 1, 3), ("CP", 2, 1), ("CRy", 2, 1), ("RXX", 2, 1)),
    *(("CCNOT", 3, 0), ("CSWAP", 3, 0), ("GPhase", 0, 1)),
]
_ANGLES = [0.3, math.pi / 4, math.pi / 2, math.pi, -math.pi / 8]


def nested_program(random, most_repeats=3):
    """A unitary `main` on `WIDTH` qubits, which calls circuits on three and four."""
    parts, callees = [], []
    for name, size in ("a", 3), ("b", 4), ("c", 4):
        qubits = [f"q{i}" for i in range(size)]
        head = ", ".join(f"{qubit}: QReg<1>" for qubit in qubits)
        parts.append(f"circuit {name}({head}) {_block(random, qubits, callees, 1, most_repeats)}")
        callees = [*callees, (name, size, 0)] * 2
    body = _block(random, [f"q[{i}]" for i in range(WIDTH)], callees, 2, most_repeats)
    return "\n".join([*parts, f"fn main() {{ let q = qreg[{WIDTH}];{body[1:]}"])


def _block(random, qubits, callees, depth, most_repeats):
    def inner():
        return _block(random, qubits, callees, depth - 1, most_repeats)

    statements = []
    for _ in range(random.randint(1, 4)):
        form = random.choice(["repeat", "within", "call", "call"]) if depth else "call"
        if form == "repeat":
            statements.append(f"repeat {random.randint(0, most_repeats)} {inner()}")
        elif form == "within":
            statements.append(f"within {inner()} apply {inner()}")
        else:
            statements.append(_call(random, qubits, callees))
    return "{\n" + "\n".join(statements) + "\n}"


def _call(random, qubits, callees):
    name, operands, angles = random.choice(_GATES + callees)
    chosen = random.sample(qubits, len(qubits))
    arguments = [*chosen[:operands], *(repr(random.choice(_ANGLES)) for _ in range(angles))]
    controls = chosen[operands:][: random.choice([0, 0, 0, 1, 2, 5])]
    modifiers = f"ctrl({', '.join(controls)}) @ " * bool(controls) + random.choice(["", "inv @ "])
    return f"{modifiers}{name}({', '.join(arguments)});"
