"""Reproduces every figure in the docs, one benchmark after another.

python benchmarks/everything.py [--write] [NAME...]

With `--write`, each table that is printed replaces the one in docs/ with the same header.
"""

import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
_TABLE = re.compile(r"^(?:\|.*\n)+", re.M)

RUNS = (
    "compiling",
    "commands",
    "interfaces",
    "qasm_parsing",
    "prover",
    "prover_scaling",
    "simon",
    "simulation_dense double",
    "simulation_dense single",
    "simulation_dense other-double",
    "simulation_dense other-single",
    "simulation_dense small",
    "simulation_search",
    "simulation_search --alone 24:100",
    "simulation_clifford",
    "export",
    "synthesis",
    "arithmetic",
    "drawing",
    "pipeline",
    "language_server",
    "playground",
    "growth",
)


def measure(name: str, arguments: list[str]) -> str | None:
    """What a benchmark prints, shown as it comes, or `None` if it fails."""
    script = HERE / name if (HERE / name).is_dir() else HERE / f"{name}.py"
    lines = []
    with subprocess.Popen(
        [sys.executable, script, *arguments], stdout=subprocess.PIPE, encoding="utf-8"
    ) as child:
        for line in child.stdout:
            print(line, end="", flush=True)
            lines.append(line)
    return None if child.returncode else "".join(lines)


def publish(table: str) -> bool:
    """Replaces the table with the same header, if the docs have exactly one."""
    header = table.splitlines(keepends=True)[0]
    pages = {page: page.read_text(encoding="utf-8") for page in HERE.parent.glob("docs/*.md")}
    places = [
        (page, old)
        for page, text in pages.items()
        for old in _TABLE.findall(text)
        if old.startswith(header)
    ]
    if len(places) != 1:
        return False
    ((page, old),) = places
    page.write_text(pages[page].replace(old, table), encoding="utf-8")
    return True


def main(words: list[str]) -> None:
    names, failed = set(words) - {"--write"}, []
    if unknown := names - {run.split()[0] for run in RUNS}:
        sys.exit(f"no such benchmark: {', '.join(sorted(unknown))}")
    for run in RUNS:
        name, *arguments = run.split()
        if names and name not in names:
            continue
        print(f"## {run}\n", flush=True)
        printed = measure(name, arguments)
        if printed is None:
            failed.append(run)
        elif "--write" in words:
            unplaced = [table for table in _TABLE.findall(printed) if not publish(table)]
            failed += [f"{run}: no one place for {table.splitlines()[0]}" for table in unplaced]
    if failed:
        sys.exit("\n".join(["failed:", *failed]))


if __name__ == "__main__":
    main(sys.argv[1:])
