"""What the fuzzer drives. Each target may only return or raise `CompileError`."""

import json
import random
import re
import tempfile
from contextlib import suppress
from pathlib import Path

import msgspec

import nm_core as nm
from nm_core.artifacts import read_artifact
from nm_core.diagnostics.render import render
from nm_passes import records, sidecar, simon
from nm_passes.adapters.artifact import read_adapter_artifact
from nm_passes.packages.lock import read_lock

ROOT = Path(__file__).parents[2]
_TOKEN = re.compile(r"\s+|\w+(?:\.\d+)?|\.\.[<=]?|.", re.DOTALL)
_EXTREMES = ["0", "1", "-1", "2", "0.5", "101", "65536", "1e308", "9" * 20, "9" * 400]
_JSON_EXTREMES = [
    None,
    True,
    -1,
    0,
    1,
    2**70,
    0.5,
    1e308,
    "",
    "\0",
    "../x",
    "é" * 300,
    [],
    {},
    [[]],
]


def _program(data, name):
    # The frozen profile's limits keep each legitimate program short.
    with suppress(nm.CompileError):
        source = nm.Source(data.decode(errors="replace"), name)
        program = nm.check(source, experimental=True, profile="frozen")
        json.dumps([program.to_json(), *(found.to_json() for found in program.diagnostics)])
        for found in program.diagnostics:
            render(found)
        routine = program.main.routine
        if routine.width <= 8 and routine.budget.operations <= 200:
            nm.run(program, shots=2, seed=0, backend="reference")
            nm.export(program, "qasm3")


def _artifact(data):
    readers = {
        b"nm-lock": read_lock,
        b"nm-experiment": records.read_record,
        b"nm-snapshot": records.read_snapshot,
        b"nm-oracle-adapter": read_adapter_artifact,
        b"nm-simon-plan": lambda path: simon.read_plan(nm.Source(path.read_text(errors="replace"))),
        b"nm-simon-promise": simon.read_promise,
        b"nm-simon-run": simon.read_run,
        b"nm-qasm3-sidecar": _sidecar,
    }
    with tempfile.NamedTemporaryFile(suffix=".json", buffering=0) as file:
        file.write(data)
        for read in [read for mark, read in readers.items() if mark in data] or [read_lock]:
            try:
                read(Path(file.name))
            except nm.CompileError as refusal:
                str(refusal).encode()


def _sidecar(path):
    # Sealed again, or no mutant would get past the digest to the checks behind it.
    schemas = {
        "nm-qasm3-sidecar@0.2": sidecar.Sidecar,
        "nm-qasm3-sidecar@0.1": sidecar.FirstSidecar,
    }
    document = read_artifact(path, schemas)
    sealed = msgspec.json.encode(msgspec.structs.replace(document, integrity=document.digest()))
    for circuit in sorted((ROOT / "tests/sidecar/stored").glob("*.qasm")):
        with suppress(nm.CompileError):
            sidecar.import_qasm(circuit, sealed.decode())


def mutate_tokens(data, rng, donors):
    """Swaps whole tokens, which gets past a parser far more often than swapping bytes."""
    tokens = _TOKEN.findall(data.decode(errors="replace"))
    donor = _TOKEN.findall(rng.choice(donors).decode(errors="replace"))
    place, start = rng.randrange(len(tokens) + 1), rng.randrange(len(donor))
    numbers = [i for i, token in enumerate(tokens) if token[0].isdigit()]
    ends = [[i + 1 for i, token in enumerate(t) if token in ";{}"] for t in (tokens, donor)]
    kind = rng.random()
    if kind < 0.2 and numbers:
        tokens[rng.choice(numbers)] = rng.choice(_EXTREMES)
    elif kind < 0.5 and ends[0] and len(ends[1]) > 1:
        place, first = rng.choice(ends[0]), rng.randrange(len(ends[1]) - 1)
        tokens[place:place] = donor[ends[1][first] : ends[1][first + 1]]
    elif kind < 0.75 and (words := [i for i, token in enumerate(tokens) if token.isalnum()]):
        tokens[rng.choice(words)] = tokens[rng.choice(words)]
    else:
        tokens[place : place + rng.randrange(3)] = donor[start : start + rng.randrange(4)]
    return "".join(tokens).encode()


def mutate_json(data, rng, donors):
    """Replaces one value, by another of the document's or by an extreme one."""
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        return rng.choice(donors)
    slots, pending = [], [document]
    while pending:
        if isinstance(holder := pending.pop(), dict | list):
            keys = list(holder) if isinstance(holder, dict) else range(len(holder))
            slots += [(holder, key) for key in keys]
            pending += [holder[key] for key in keys]
    if not slots:
        return rng.choice(donors)
    holder, key = rng.choice(slots)
    alike = [h[k] for h, k in slots if type(h[k]) is type(holder[key])]
    if rng.random() < 0.1:
        del holder[key]
    else:
        holder[key] = json.loads(json.dumps(rng.choice(rng.choice([alike, alike, _JSON_EXTREMES]))))
    return json.dumps(document).encode()


def _files(*patterns):
    paths = sorted(path for pattern in patterns for path in ROOT.glob(pattern))
    return [path.read_bytes() for path in paths if path.stat().st_size < 16_000]


# Each target's function, its mutation, and its first inputs.
TARGETS = {
    "nm": (
        lambda data: _program(data, "fuzz.nm"),
        mutate_tokens,
        _files("examples/**/*.nm", "nm_core/diagnostics/examples/*.nm", "tests/fuzzing/*.nm"),
    ),
    "qasm": (
        lambda data: _program(data, "fuzz.qasm"),
        mutate_tokens,
        _files("nm_core/diagnostics/examples/*.qasm", "tests/**/*.qasm"),
    ),
    "artifacts": (
        _artifact,
        mutate_json,
        _files("tests/*/stored/**/*.json", "tests/*/stored/**/nm.lock", "examples/simon/*.json"),
    ),
}


def mutant(name, seed):
    rng = random.Random(seed)
    _, mutate, seeds = TARGETS[name]
    data = rng.choice(seeds)
    for _ in range(rng.randint(1, 3)):
        data = mutate(data, rng, seeds)
    return data
