"""Short ways to compile N/M text in a test."""

import nm_core as nm
from nm_core.semantics.dense import unitary


def in_main(body, declarations=""):
    return f"{declarations}\nfn main() {{\n{body}\n}}\n"


def codes(source, severity="error", **settings):
    """The codes that checking gives, with every feature on unless told otherwise."""
    program = nm.check(source, **{"experimental": True, **settings})
    return [found.code for found in program.diagnostics if found.severity == severity]


def counts(source, shots=None, seed=1, **settings):
    program = nm.compile(source, **{"experimental": True, **settings})
    return nm.run(program, shots=shots, seed=seed).counts


def matrix(source, **settings):
    """The unitary of `main`."""
    routine = nm.compile(source, **{"experimental": True, **settings}).main.routine
    return unitary(routine.body, routine.width)
