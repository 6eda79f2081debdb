"""Each feature through each interface, beside the Python API.

    python benchmarks/interfaces.py [INTERFACE...]

Each interface is started anew, and is given the rows in order. No text is sent twice.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import server_inputs as inputs
from harness import print_machine, print_table
from jupyter_client.manager import run_kernel

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.playground.serving import playground
from tests.support.agent import agent

SMALL, LARGE = 16, 10_000
ROLES = {"kind": "xor", "inputs": "0..39", "outputs": "40"}
_EMPTY = "fn main() { let q = qreg[1]; H(q); }"
Ask = Callable[[dict], object]


def on_program(op: str, lines: int, **fields: object) -> Callable[[int], dict]:
    return lambda turn: {"op": op, "source": inputs.program(lines, turn), **fields}


def jobs(lines: int, size: int) -> dict[str, Callable[[int], dict]]:
    return {
        "check": on_program("check", lines),
        "verify": lambda turn: {"op": "verify", "source": inputs.circuit(lines, turn), **ROLES},
        "estimate": on_program("estimate", lines),
        "explain": on_program("explain", lines),
        "draw": on_program("draw", lines),
        "export": on_program("export", lines),
        "run": on_program("run", lines, shots=1000, seed=1),
        "test": on_program("test", lines, shots=1000, seed=1),
        "simon": lambda turn: {"op": "simon", "source": inputs.plan(size, turn), "path": "p.json"},
    }


def outcomes(turn: int) -> dict:
    return {"op": "run", "source": inputs.spread(18, turn), "shots": 500_000, "seed": 1}


ROWS = (
    *((f"{op}, small", job, 9) for op, job in jobs(SMALL, 4).items()),
    *((f"{op}, large", job, 3) for op, job in jobs(LARGE, 100).items()),
    ("run, 220,000 outcomes", outcomes, 3),
)


def in_python(request: dict, folder: Path) -> object:
    """What a user of the API would write. Nothing is turned into JSON."""
    import nm_core as nm

    op, source = request["op"], request["source"]
    if op == "verify":
        return nm.verify_oracle(
            source, **{role: request[role] for role in ("kind", "inputs", "outputs")}
        )
    if op == "simon":
        from nm_passes.simon import run_simon

        return run_simon(nm.Source(source, "p.json", folder / "p.json"), experimental=True)
    program = (nm.check if op in ("check", "explain") else nm.compile)(source, experimental=True)
    if op == "estimate":
        from nm_passes.estimating import estimate

        return estimate(program)
    if op == "explain":
        from nm_passes.explaining.programs import explain

        return explain(program, "en")
    if op == "draw":
        from nm_passes.drawing import draw_svg

        return draw_svg(program.main.routine)
    if op == "test":
        from nm_passes.assertions import run_test, tests_of

        return [
            run_test(program, entry, request["shots"], 1, "auto") for entry in tests_of(program)
        ]
    if op == "run":
        return nm.run(program, request["shots"], 1)
    return nm.export(program, "qasm3") if op == "export" else program


@contextmanager
def python(folder: Path) -> Iterator[Ask]:
    yield lambda request: in_python(request, folder)


@contextmanager
def worker(folder: Path) -> Iterator[Ask]:
    def ask(request: dict) -> object:
        child.stdin.write(json.dumps(request).encode() + b"\n")
        child.stdin.flush()
        return json.loads(child.stdout.readline())["result"]["ok"]

    command, pipe = [sys.executable, "-m", "nm_tools", "worker", "--experimental"], subprocess.PIPE
    with subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe) as child:
        yield ask


@contextmanager
def mcp(folder: Path) -> Iterator[Ask]:
    def ask(request: dict) -> object:
        fields = {"experimental": True, **request}
        return client.send("call_tool", fields.pop("op"), fields).structured_content["ok"]

    with agent(folder) as client:
        client.send("list_tools")
        yield ask


@contextmanager
def http(folder: Path) -> Iterator[Ask]:
    with playground(folder, "--experimental") as served:
        yield lambda request: served.ask(request)["result"]["ok"]


@contextmanager
def notebook(folder: Path) -> Iterator[Ask]:
    """Each cell ends in what it shows: a drawing, a table or a histogram."""

    def execute(cell: str) -> bool:
        return (
            kernel.execute_interactive(cell, output_hook=lambda _: None)["content"]["status"]
            == "ok"
        )

    def ask(request: dict) -> object:
        source = request["source"]
        if request["op"] == "draw":
            return execute(f"%%nm --experimental\n{source}")
        if request["op"] == "verify":
            return execute(f"nm.verify_oracle({source!r}, **{ROLES})")
        return execute(f"nm.run(nm.compile({source!r}, experimental=True), {request['shots']}, 1)")

    apart = {**os.environ, "IPYTHONDIR": str(folder)}
    with run_kernel(cwd=str(folder), env=apart, stderr=subprocess.DEVNULL) as kernel:
        execute("%load_ext nm_tools\nimport nm_core as nm")
        yield ask


INTERFACES = {
    "Python": (python, None),
    "worker": (worker, None),
    "MCP": (mcp, ("check", "verify", "estimate", "explain", "export", "run", "simon")),
    "HTTP": (http, None),
    "notebook": (notebook, ("verify", "draw", "run")),
}


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.{int(seconds < 0.01)}f}"


def column(name: str) -> Iterator[str]:
    interface, offered = INTERFACES[name]
    with TemporaryDirectory() as folder:
        inputs.add_masks(Path(folder))
        start = time.perf_counter()
        with interface(Path(folder)) as ask:
            assert ask({"op": "draw" if name == "notebook" else "check", "source": _EMPTY})
            yield milliseconds(time.perf_counter() - start)
            for row, (title, job, repeats) in enumerate(ROWS):
                if offered and title.partition(",")[0] not in offered:
                    yield ""
                    continue
                times = []
                for request in map(job, range(row * 10, row * 10 + repeats)):
                    start = time.perf_counter()
                    assert ask(request), (name, title)
                    times.append(time.perf_counter() - start)
                yield f"{milliseconds(times[0])} → {milliseconds(min(times[1:]))}"


if __name__ == "__main__":
    print_machine()
    names = sys.argv[1:] or INTERFACES
    titles = ["start, and a first answer", *(title for title, _, _ in ROWS)]
    columns = [list(column(name)) for name in names]
    print_table(("feature, in ms", *names), zip(titles, *columns, strict=True))
