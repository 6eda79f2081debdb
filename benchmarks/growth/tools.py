"""Drawing, counting, debugging, testing and synthesis."""

import random
from collections.abc import Callable
from pathlib import Path

from measuring import Growth, Refusal, Work

import nm_core as nm
from nm_passes.assertions import run_test, tests_of
from nm_passes.debugging import Session, trace_input
from nm_passes.drawing import draw_svg
from nm_passes.estimating import estimate
from nm_passes.explaining.programs import explain
from nm_passes.synthesis import synthesise, synthesise_cnf


def on_program(source: str, work: Callable[[nm.Program], object]) -> Work:
    program = nm.check(source, experimental=True)
    return lambda: work(program)


def ladder(width: int, rounds: int = 1) -> str:
    steps = f"for i in 1..<{width} {{ CNOT(q[i - 1], q[i]); }}"
    return f"fn main() {{ let q = qreg[{width}]; H(q[0]); repeat {rounds} {{ {steps} }} }}"


def drawing(gates: int, _: Path) -> Work:
    return on_program(ladder(gates), lambda program: draw_svg(program.main.routine, limit=gates))


def counting(width: int, _: Path) -> Work:
    return on_program(ladder(width, 1000), estimate)


def explaining(width: int, _: Path) -> Work:
    body = f"for i in 1..<{width} {{ CCNOT(x[i - 1], x[i], out[0]); }}"
    return on_program(f"xor_oracle f(x: QReg<{width}>, out: QReg<1>) {{ {body} }}", explain)


def stepping(width: int, _: Path) -> Work:
    source = f"fn main() {{ let q = qreg[{width}]; H(q); T(q); return measure_all(q); }}"
    return on_program(source, lambda p: list(Session(p, p.main.routine).remaining_stops()))


def tracing(width: int, _: Path) -> Work:
    layers = (f"for i in 0..<{count} {{ H(x[i]); }}" for count in (width, width - 1))
    source = f"xor_oracle f(x: QReg<{width}>, out: QReg<1>) {{ {' '.join(layers)} }}"
    return on_program(source, lambda program: trace_input(program.facts["module"].oracles[0], 0))


def testing(count: int, _: Path) -> Work:
    body = "let q = qreg[2]; H(q); let b = measure_all(q); assert b[0] == b[1];"
    source = "\n".join(f'test "{number}" {{ {body} }}' for number in range(count))
    return on_program(source, lambda p: [run_test(p, test, seed=1) for test in tests_of(p)])


def summing(n: int, _: Path) -> Work:
    expression = f"x[0..<{n}] + x[{n}..<{2 * n}] < x[{2 * n}..<{3 * n}]"
    return lambda: synthesise(expression, 3 * n, "f")


def formula(clauses: int) -> str:
    draw, variables = random.Random(0), range(1, clauses // 4 + 1)
    rows = ([draw.choice((-v, v)) for v in draw.sample(variables, 3)] for _ in range(clauses))
    return f"p cnf {len(variables)} {clauses}\n" + "".join(f"{a} {b} {c} 0\n" for a, b, c in rows)


def satisfying(clauses: int, _: Path) -> Work:
    text = formula(clauses)
    return lambda: synthesise_cnf(text, "f")


GROWTH = [
    Growth("`draw` a ladder as SVG: gates", 2000, drawing),
    Growth("`estimate` 1,000 rounds of a ladder: qubits", 10_000, counting),
    Growth("`explain` an oracle: inputs", 1000, explaining),
    Growth("`debug` a superposition: qubits", 10_000, stepping),
    Growth("`debug --input` through a superposition: qubits", 2000, tracing),
    Growth("`test`: failing tests", 200, testing),
    Growth("`synth` a + b < c: bits of each", 100, summing),
    Growth("`synth --cnf`: clauses", 400, satisfying),
]

_LONG = "xor_oracle f(x: QReg<1>, y: QReg<1>) { repeat 50000000 { CNOT(x, y); } }"
_TANGLED = """fn main() {
  let q = qreg[40]; H(q);
  for i in 1..<40 { CZ(q[i - 1], q[i]); }
}"""
REFUSALS = [
    Refusal(
        "`synth` of a 2,048-bit product",
        "synth x[0..<2048]*x[2048..<4096] --inputs 4096 --outputs 4096 --name f",
        dict,
        "NM-SYNTH-003",
    ),
    Refusal(
        "`synth` of 40,000 clauses",
        "synth --cnf f.cnf --name f",
        lambda: {"f.cnf": formula(40_000)},
        "NM-SYNTH-003",
    ),
    Refusal(
        "a trace of 5·10^7 gates",
        "debug f.nm --input x=1 --experimental",
        lambda: {"f.nm": _LONG},
        "NM-DEBUG-004",
    ),
    Refusal(
        "`debug` of 40 entangled qubits", "debug f.nm", lambda: {"f.nm": _TANGLED}, "NM-DEBUG-004"
    ),
]
