"""Times each command but the servers, in a new process, on 10 lines and on 100,000.

python benchmarks/commands.py [COMMAND...]
"""

import random
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import best_time, print_machine, print_table

LINES = 100_000
COMMANDS = {
    "init": "init new",
    "fmt": "fmt untidy.nm",
    "check": "check main.nm",
    "lint": "lint main.nm",
    "estimate": "estimate main.nm",
    "explain": "explain main.nm",
    "draw": "draw main.nm --depth 1 -o main.svg",
    "debug": "debug main.nm --json --seed 1",
    "test": "test main.nm --seed 1",
    "run": "run main.nm --seed 1",
    "export": "export main.nm -o out.qasm",
    "transpile": "transpile main.nm --basis rz,sx,cx -o out.qasm",
    "import": "import main.qasm -o out.nm --force",
    "verify": "verify main.qasm --xor --inputs 0..6 --outputs 7",
    "passes": "passes main.nm --run",
    "lock": "lock main.nm",
    "snapshot": "snapshot main.nm -o main.snapshot.json",
    "replay": "replay run.json",
    "adapter": "adapter write adapter.nm -o adapter.json",
    "package": "package check packages/big/1.0",
    "synth": "synth x[0..3]<x[4..7] --inputs 8 --name less",
    "simon": "simon simon/plan.json",
    "plugin": "plugin new mine --kind backend --folder new",
    "plugins": "plugins",
    "capabilities": "capabilities",
}
_READ_NO_PROGRAM = ("init", "synth", "simon", "plugin", "plugins", "capabilities")
_ADAPTER = "derive phase_oracle marked from xor_oracle all_ones using MinusAncilla<1>;\n"

_SMALL = """\
xor_oracle all_ones(x: QReg<3>, out: QReg<1>, w: CleanAncilla<1>) implements x == 7 {
  within { CCNOT(x[0], x[1], w[0]); } apply { CCNOT(w[0], x[2], out[0]); }
}
fn prepare() -> BitVec<8> {
  let q = qreg[8]; let w: CleanAncilla<1> = qreg[1];
  H(q[0..2]); all_ones(q[0..2], q[3], w);CALLS
  return measure_all(q);
}
fn main() -> BitVec<8> { return prepare(); }
test "it runs" { assert popcount(prepare()) <= 8; }
"""
_HUGE = """\
circuit ladder(q: QReg<101>) { for i in 0..<100 { CNOT(q[i], q[i + 1]); T(q[i]); } }
fn main() { let q = qreg[101]; repeat 250000 { ladder(q); inverse ladder(q); } }
"""


def nm_source(lines: int) -> str:
    """The ten lines, and then circuits of a hundred lines each, all of which `main` calls."""
    chance, count = random.Random(1), lines // 100
    circuits = [
        "\n".join([f"circuit part{n}(q: QReg<8>) {{", *_statements(chance), "}\n"])
        for n in range(count)
    ]
    calls = "".join(f"\n  part{n}(q);" for n in range(count))
    return "\n".join([_SMALL.replace("CALLS", calls), *circuits])


def _statements(chance: random.Random) -> Iterator[str]:
    for _ in range(96):
        a, b, c = (f"q[{wire}]" for wire in chance.sample(range(8), 3))
        yield "  " + chance.choice(
            [
                *(f"H({a});", f"T({a});", f"CNOT({a}, {b});", f"CCNOT({a}, {b}, {c});") * 2,
                f"Rz({a}, {chance.random():.4f} * PI); // a remark",
                f"for i in 0..<2 {{ CZ(q[i], q[i + {chance.randint(1, 6)}]); }}",
            ]
        )


def qasm_source(lines: int) -> str:
    """An oracle that mixes its inputs, reads one, and undoes the mixing."""
    chance = random.Random(1)
    gates = [
        "ccx q[{}], q[{}], q[{}];".format(*chance.sample(range(7), 3))
        for _ in range(lines // 2 - 2)
    ]
    head = ["OPENQASM 2.0;", 'include "qelib1.inc";', "qreg q[8];"]
    return "\n".join([*head, *gates, "cx q[0], q[7];", *reversed(gates), ""])


def lay_out(folder: Path, source: str, lines: int) -> None:
    (folder / "main.nm").write_text(source)
    (folder / "adapter.nm").write_text(_ADAPTER + source)
    (folder / "main.qasm").write_text(qasm_source(lines))
    (package := folder / "packages/big/1.0").mkdir(parents=True)
    (package / "package.toml").write_text('name = "big"\nversion = "1.0"\nlicense = "MIT"\n')
    (package / "main.nm").write_text(source)
    shutil.copytree(Path(__file__).parents[1] / "examples/simon", folder / "simon")


def nm(command: str, folder: Path) -> None:
    arguments = [sys.executable, "-m", "nm_tools", *command.split(), "--experimental"]
    subprocess.run(arguments, cwd=folder, check=True, capture_output=True)


def seconds(command: str, lines: int, repeats: int, source: str = "") -> float:
    source = source or nm_source(lines)
    with TemporaryDirectory() as name:
        folder = Path(name)
        lay_out(folder, source, lines)
        if command.startswith("replay"):
            nm("run main.nm --record run.json", folder)

        def run() -> None:
            shutil.rmtree(folder / "new", ignore_errors=True)
            (folder / "untidy.nm").write_text(source.replace(", ", ","))
            nm(command, folder)

        return best_time(run, repeats)


def row(name: str) -> tuple[str, str, str]:
    command = COMMANDS[name]
    large = "" if name in _READ_NO_PROGRAM else f"{seconds(command, LINES, 1):.1f} s"
    return f"`nm {command}`", f"{seconds(command, 10, 3):.2f} s", large


def rows(names: list[str]) -> Iterator[tuple[str, str, str]]:
    yield from map(row, names)
    if "estimate" in names:
        time = seconds(COMMANDS["estimate"], 10, 3, _HUGE)
        yield "`nm estimate`, where the lines make 10^8 gates", f"{time:.2f} s", ""


if __name__ == "__main__":
    print_machine()
    print_table(("command", "10 lines", f"{LINES:,} lines"), rows(sys.argv[1:] or list(COMMANDS)))
