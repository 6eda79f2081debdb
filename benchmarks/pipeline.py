"""What the pass framework itself costs: planning, passes that change nothing, unused plugins."""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path
from random import Random

from harness import best_time, print_machine, print_table

import nm_core as nm
from nm_core import ir
from nm_core.pipeline.plan import PROVED, plan, select_passes
from nm_core.plugins.passes import PassEdits

PASSES = 200
GATES = 100_000
PLUGINS = 20


def idle_passes(constraints: int) -> list[nm.Pass]:
    """Each follows some others, in an order that their names do not give."""
    random = Random(0)
    names = [f"p{number:03}" for number in random.sample(range(PASSES), PASSES)]
    return [
        nm.Pass(
            name=name,
            run=lambda module: module,
            requires=("module",),
            rewrites="module",
            after=tuple(random.sample(names[:index], min(index, constraints))),
        )
        for index, name in enumerate(names)
    ]


def planning() -> list[tuple[str, str]]:
    registry = nm.Compiler().registry
    select_passes(registry, PassEdits())

    def seconds(constraints: int, repeats: int) -> float:
        edits = PassEdits(add=tuple(idle_passes(constraints)))
        return best_time(lambda: plan(select_passes(registry, edits), PROVED, ["source"]), repeats)

    return [
        (f"Plan {PASSES} passes that are ordered by name", milliseconds(seconds(0, 1))),
        (
            "With three constraints each, in a new process, which imports networkx",
            milliseconds(seconds(3, 1)),
        ),
        ("The same again", milliseconds(seconds(3, 5))),
    ]


def idling() -> list[tuple[str, str]]:
    body = tuple(ir.Gate("X", (i % 50,), ((i + 1) % 50,)) for i in range(GATES))
    module = ir.Module(main=ir.Entry("main", ir.Routine("main", 50, body)))
    passes = idle_passes(0)
    runs: list[nm.PassRun] = []
    nm.compile(module, add_passes=passes, verify_each=True, on_pass=runs.append)
    names = {step.name for step in passes}
    idle = sum(run.seconds + run.check_seconds for run in runs if run.name in names)
    visit = best_time(lambda: ir.map_operations(module, lambda op: None))
    tracemalloc.start()
    result = ir.map_operations(module, lambda op: None)
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert result is module
    return [
        (
            f"Run {PASSES} idle passes on {GATES:,} gates, with `verify_each`",
            milliseconds(idle),
        ),
        (f"Visit {GATES:,} gates with `map_operations`, and change none", milliseconds(visit)),
        ("Memory kept by that visit, and its peak", f"{kept:,} B, {peak:,} B"),
    ]


def start_up() -> list[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        site, program = Path(folder, "site"), Path(folder, "main.nm")
        program.write_text("fn main() { let q = qreg[1]; H(q); return measure(q); }")
        for number in range(PLUGINS):
            info = site / f"heavy{number}-1.0.dist-info"
            info.mkdir(parents=True)
            (info / "METADATA").write_text(f"Name: heavy{number}\nVersion: 1.0\n")
            (info / "entry_points.txt").write_text(f"[nm]\nheavy = heavy{number}\n")
            (site / f"heavy{number}.py").write_text("import scipy.stats\nNM_API = 1\n")
        command = [sys.executable, "-m", "nm_tools", "check", program]
        times: dict[str, list[float]] = {"": [], str(site): []}
        for path in [*times] * 9:
            start = time.perf_counter()
            environment = {**os.environ, "PYTHONPATH": path}
            subprocess.run(command, env=environment, check=True, capture_output=True)
            times[path].append(time.perf_counter() - start)
    without, with_plugins = (milliseconds(min(runs)) for runs in times.values())
    return [
        ("`nm check` of a small file", without),
        (f"The same, beside {PLUGINS} unused plugins that import SciPy", with_plugins),
    ]


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms"


if __name__ == "__main__":
    print_machine()
    print_table(("work of the pass framework", "cost"), [*planning(), *idling(), *start_up()])
