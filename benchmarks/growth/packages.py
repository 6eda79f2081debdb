"""Packages and their locks, records, snapshots and Simon plans."""

import json
import shutil
from pathlib import Path

from measuring import Growth, Refusal

import nm_core as nm
from nm_core.options import resolve_options
from nm_passes import records
from nm_passes.packages.lock import lock_text
from nm_passes.packages.locking import project_packages
from nm_passes.simon import read_run, run_simon

SIMON = Path(__file__).parents[2] / "examples" / "simon"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder / "main.nm"


def package(name, imports=()):
    uses = "".join(f"use package.{other}@1.0;" for other in imports)
    return {
        f"packages/{name}/1.0/package.toml": f'name = "{name}"\nversion = "1.0"\nlicense = "MIT"',
        f"packages/{name}/1.0/main.nm": f"{uses} pub circuit {name}(q: QReg<1>) {{ T(q); }}",
    }


def main_calling(names, home="package.{}@1.0"):
    uses = "".join(f"use {home.format(name)};\n" for name in names)
    calls = "".join(f"{name}(q);\n" for name in names)
    return {"main.nm": f"{uses}fn main() {{ let q = qreg[1]; {calls} }}"}


def locked_packages(count, folder):
    names = [f"p{i}" for i in range(count)]
    for name in names:
        write(folder, package(name))
    entry = write(folder, main_calling(names))

    def work():
        found = project_packages(resolve_options(entry))
        write(folder, {"nm.lock": lock_text({p.identity: p.integrity for p in found})})
        nm.compile_file(entry)

    return work


def diamonds(layers):
    """Each package imports all five of the next layer, so there are 5^layers paths."""
    names = [[f"p{layer}_{i}" for i in range(5)] for layer in range(layers)]
    files = main_calling(names[0])
    for above, below in zip(names, [*names[1:], []], strict=True):
        for name in above:
            files |= package(name, below)
    return files


def diamond_imports(layers, folder):
    entry = write(folder, diamonds(layers))
    return lambda: nm.compile_file(entry)


def recorded_shots(shots, folder):
    text = "fn main() { let q = qreg[40]; H(q); return measure_all(q); }"
    program = nm.compile_file(write(folder, {"main.nm": text}))
    result = nm.run(program, shots, seed=1)

    def work():
        records.write_record(folder / "run.json", program, result)
        assert records.replay(folder / "run.json").same

    return work


def snapshot_of_files(count, folder):
    names = [f"f{i}" for i in range(count)]
    body = "H(q); T(q);\n" * 10
    write(folder, {f"lib/{n}.nm": f"pub circuit {n}(q: QReg<1>) {{ {body} }}" for n in names})
    program = nm.compile_file(write(folder, main_calling(names, "workspace.lib.{}")))
    records.write_record(folder / "run.json", program, nm.run(program, seed=1))

    def work():
        records.write_snapshot(folder / "all.json", program)
        assert records.replay(folder / "run.json", folder / "all.json").same

    return work


def plan_text(size, attempts):
    fields = {"oracle": "package.masks@1.0.0::folded", "size": size, "attempts": attempts}
    return json.dumps(json.loads((SIMON / "plan.json").read_text()) | fields | {"backend": "auto"})


def simon_plan(size, folder):
    shutil.copytree(SIMON, folder, dirs_exist_ok=True)
    write(folder, {"plan.json": plan_text(size, 8 * size)})
    return lambda: read_run(run_simon(folder / "plan.json").to_text())


def record_holding(value):
    return lambda: {"run.json": f'{{"format": "nm-experiment@0.1", "versions": {value()}}}'}


GROWTH = [
    Growth("Lock a project, then compile it: packages", 300, locked_packages),
    Growth("Packages that each import all five of the next layer: layers", 19, diamond_imports),
    Growth("Record a run, then replay it: distinct outcomes", 50_000, recorded_shots),
    Growth("Snapshot a workspace, then replay from that: files", 200, snapshot_of_files),
    Growth("Simon plan, run and read back: N, with 8N rows of N bits", 200, simon_plan),
]

REFUSALS = [
    Refusal("Imports 300 packages deep", "check main.nm", lambda: diamonds(300), "NM-LIMIT-002"),
    Refusal(
        "A record of 40 million empty lists",
        "replay run.json",
        record_holding(lambda: f"[{'[],' * 40_000_000}[]]"),
        "NM-ARTIFACT-001",
    ),
    Refusal(
        "A record nested a million deep",
        "replay run.json",
        record_holding(lambda: "[" * 10**6 + "]" * 10**6),
        "NM-ARTIFACT-001",
    ),
    Refusal(
        "A Simon plan with N = 10^6",
        "simon plan.json --experimental",
        lambda: {"plan.json": plan_text(10**6, 10**6)},
        "NM-SIMON-005",
    ),
]
