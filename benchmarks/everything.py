"""Reproduces every figure in the docs, one benchmark after another.

python benchmarks/everything.py [NAME...]
"""

import subprocess
import sys
from pathlib import Path

_OTHER_FAMILIES = {
    "double": "qft:8 layers:12 qaoa:14 toffolis:14 ising:15 ladder:16 volume:18",
    "single": "qft:8 layers:12 qaoa:16 toffolis:21 ising:21 ladder:21 volume:21",
}

RUNS = (
    "compiling",
    "commands",
    "qasm_parsing",
    "prover",
    "prover_scaling",
    "simon",
    "simulation_dense double",
    "simulation_dense single",
    *(f"simulation_dense {precision} {jobs}" for precision, jobs in _OTHER_FAMILIES.items()),
    "simulation_search",
    "simulation_search --alone 24:100",
    "simulation_clifford 2000 200",
    "export",
    "synthesis",
    "arithmetic",
    "pipeline",
    "language_server",
)


def main(names: list[str]) -> None:
    failed = []
    for run in RUNS:
        name, *arguments = run.split()
        if not names or name in names:
            print(f"## {run}\n", flush=True)
            script = Path(__file__).with_name(f"{name}.py")
            if subprocess.run([sys.executable, script, *arguments]).returncode:
                failed.append(run)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main(sys.argv[1:])
