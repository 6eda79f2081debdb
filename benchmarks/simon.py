"""Simon plans beside Qiskit Aer, and the promises at width.

    python benchmarks/simon.py [plans|promises]

Aer only samples the same kernel, from a circuit that is already built: it proves nothing, and
solves nothing. Our time is the whole plan, from its file to the mask.
"""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import best_time, print_machine, print_table, run_capped

import nm_core as nm
from nm_passes.simon import run_simon

EXAMPLE = Path(__file__).parent.parent / "examples" / "simon"
PLANS = (("folded", 3), ("folded", 200), ("scrambled", 5), ("scrambled", 12))

MAIN = """use package.algorithms.textbook@0.1;
use package.masks@1.0.0;
xor_oracle f(x: QReg<{n}>, out: QReg<1>) {{ {body} }}
fn main() {{ let x = qreg[{n}]; let out = qreg[{m}]; let bits = {call}; }}"""
BALANCE = "deutsch_jozsa(x, out, oracle: f)"
PROMISES = (
    (
        "affine",
        "A parity",
        10_000,
        "for i in 0..<10000 { CNOT(x[i], out); }",
        "bernstein_vazirani(x, out, oracle: f)",
    ),
    (
        "constant_or_balanced",
        "A path of products",
        1001,
        "for i in 1..<1001 { CCNOT(x[i - 1], x[i], out); } CNOT(x[0], out);",
        BALANCE,
    ),
    (
        "constant_or_balanced",
        "x[0] XOR an AND of the rest",
        1000,
        "CNOT(x[0], out); ctrl(x[1..999]) @ X(out);",
        BALANCE,
    ),
    (
        "hidden_mask",
        "The example's nonlinear `scrambled`",
        1000,
        "",
        "simon(x, out, oracle: scrambled)",
    ),
)


def kernel_for_aer(oracle: str, size: int) -> object:
    from qiskit import QuantumCircuit

    circuit = QuantumCircuit(2 * size, size)
    x, out, evens = range(size), range(size, 2 * size), range(2, size, 2)
    circuit.h(x)
    if oracle == "folded":
        circuit.cx(x[1:], out[1:])
        circuit.cx(0, [out[i] for i in evens])
    else:
        circuit.cx(0, evens)
        circuit.cx(x[1:], out[1:])
        circuit.ccx(x[1:-2], x[2:-1], out[3:])
        circuit.cx(0, evens)
    circuit.h(x)
    circuit.measure(x, x)
    return circuit


def sample_on_aer(circuit: object, shots: int) -> None:
    from qiskit_aer import AerSimulator

    AerSimulator().run(circuit, shots=shots, memory=True, seed_simulator=1).result().get_memory()


def plan_rows(folder: Path) -> Iterator[list[str]]:
    for oracle, size in PLANS:
        path, attempts = folder / "plan.json", size + 40 if size > 5 else 8 * size
        fields = {"oracle": f"package.masks@1.0.0::{oracle}", "size": size, "attempts": attempts}
        path.write_text(json.dumps(json.loads(path.read_text()) | fields | {"backend": "auto"}))
        assert run_simon(path).mask == ("10" * size)[:size]
        ours = best_time(partial(run_simon, path))
        command = best_time(
            partial(run_capped, [sys.executable, "-m", "nm_tools", "simon", str(path)], 60), 2
        )
        printed = run_capped(
            [sys.executable, __file__, "aer", oracle, str(size), str(attempts)], 20
        )
        aer = (
            [f"{float(printed):.4f}", f"{float(printed) / ours:.1f}"]
            if printed
            else ["over 20", "-"]
        )
        yield [f"`{oracle}`", str(size), str(attempts), f"{command:.2f}", f"{ours:.4f}", *aer]


def promise_rows(folder: Path) -> Iterator[list[str]]:
    for promise, name, n, body, call in PROMISES:
        path = folder / "main.nm"
        path.write_text(MAIN.format(n=n, m=1 if body else n, body=body, call=call))
        yield [f"`{promise}`", name, f"{n:,}", f"{best_time(partial(nm.compile_file, path)):.3f}"]


def main(part: str = "", *arguments: str) -> None:
    if part == "aer":
        oracle, size, shots = arguments
        sample_on_aer(kernel_for_aer("folded", 3), 1)
        work = partial(sample_on_aer, kernel_for_aer(oracle, int(size)), int(shots))
        print(best_time(work, 3 if int(size) < 12 else 1))
        return
    print_machine()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(EXAMPLE, Path(scratch) / "simon"))
        if part != "promises":
            header = [
                "Simon oracle",
                "N",
                "attempts",
                "`nm simon`, s",
                "`run_simon`, s",
                "Aer, s",
                "ratio",
            ]
            print_table(header, plan_rows(folder))
        if part != "plans":
            print_table(["Promise", "Function", "N", "Seconds"], promise_rows(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
