"""Time and memory at ten times the usual size, and how soon each limit refuses.

python benchmarks/growth [AREA...]
"""

import json
import os
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.append(str(Path(__file__).parents[1]))

from harness import memory_cap, print_machine, print_table
from measuring import MEMORY

AREAS = (
    "compiling",
    "pipeline",
    "proving",
    "simulation",
    "exporting",
    "packages",
    "tools",
    "servers",
)


def capped(arguments, folder):
    """What Python prints, given these arguments, then its seconds and its peak memory in MB."""
    cap = memory_cap(MEMORY)
    start = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, preexec_fn=cap) as child:
        printed = child.stdout.read()
        usage = os.wait4(child.pid, 0)[2]
    return printed, time.perf_counter() - start, usage.ru_maxrss / 1024


def time_job(area, index, size):
    """In the child. A first run at a tenth of the usual size pays for imports and kernels."""
    job = import_module(area).GROWTH[int(index)]
    for each in max(job.size // 10, 1), int(size):
        with TemporaryDirectory() as folder:
            work = job.prepare(each, Path(folder))
            start = time.perf_counter()
            work()
            seconds = time.perf_counter() - start
    print(f"\n{seconds}")


def growth_rows(area):
    for index, job in enumerate(import_module(area).GROWTH):
        times, peaks = [], []
        for size in job.size, 10 * job.size:
            printed, _, peak = capped([Path(__file__).parent, "--job", area, index, size], None)
            times.append(float(printed.split()[-1]))
            peaks.append(peak)
        yield (
            job.title,
            f"{job.size:,}",
            "{:.2f} → {:.2f}".format(*times),
            f"{times[1] / times[0]:.1f}",
            "{:,.0f} → {:,.0f}".format(*peaks),
        )


def refusal_rows(area):
    for refusal in import_module(area).REFUSALS:
        with TemporaryDirectory() as folder:
            for name, text in refusal.files().items():
                (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text)
            arguments = ["-m", "nm_tools", *refusal.command.split(), "--json"]
            printed, seconds, peak = capped(arguments, folder)
        codes = [found["code"] for found in json.loads(printed)["diagnostics"]]
        assert refusal.code in codes, (refusal.title, codes)
        yield refusal.title, refusal.code, f"{seconds:.1f}", f"{peak:,.0f}"


if __name__ == "__main__":
    if sys.argv[1:2] == ["--job"]:
        time_job(*sys.argv[2:])
    else:
        areas = sys.argv[1:] or AREAS
        print_machine()
        print_table(
            ("input past a limit", "refusal", "seconds", "peak MB"),
            (row for area in areas for row in refusal_rows(area)),
        )
        print_table(
            ("job", "usual size", "seconds, then at 10 times", "time ratio", "peak MB"),
            (row for area in areas for row in growth_rows(area)),
        )
