"""Coverage-guided fuzzing. It needs `pip install atheris`.

Run: python -m tests.fuzzing.fuzz nm|qasm|artifacts CORPUS_FOLDER -max_total_time=900
"""

import os
import pkgutil
import random
import sys
from importlib import import_module
from pathlib import Path

import atheris


def main(name, corpus, *options):
    os.environ["NM_TRACEBACK"] = "1"
    with atheris.instrument_imports(include=["nm_core", "nm_passes"]):
        from tests.fuzzing.targets import TARGETS

        # The passes import on demand, which would be too late to be instrumented.
        for package in ("nm_passes.parse", "nm_passes.monomorphize", "nm_passes.sidecar"):
            for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
                import_module(module.name)
    target, mutate, seeds = TARGETS[name]
    Path(corpus).mkdir(exist_ok=True)
    for number, seed in enumerate(seeds):
        Path(corpus, f"seed-{number}").write_bytes(seed)

    def mutator(data, most, seed):
        rng = random.Random(seed)
        return atheris.Mutate(data, most) if rng.random() < 0.2 else mutate(data, rng, seeds)[:most]

    limits = ["-max_len=16000", "-timeout=60", "-rss_limit_mb=4096"]
    atheris.Setup([sys.argv[0], corpus, *limits, *options], target, custom_mutator=mutator)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
