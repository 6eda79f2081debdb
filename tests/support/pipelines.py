"""Small passes and programs for testing the pipeline."""

import pytest

import nm_core as nm
from nm_core import ir

BELL = "fn main() { let q = qreg[2]; H(q[0]); CNOT(q[0], q[1]); return measure_all(q); }"


def refusal(source, **settings):
    """The first error of a compilation that must fail."""
    with pytest.raises(nm.CompileError) as caught:
        nm.compile(source, **{"experimental": True, **settings})
    return first_error(caught.value)


def first_error(refused):
    return next(found for found in refused.diagnostics if found.severity == "error")


def rewrite(change, name="meddle", fact="module", **placement):
    """A pass that gives a fact the value that `change` makes of it."""

    def run(**facts):
        return change(facts[fact])

    return nm.Pass(name=name, run=run, requires=(fact,), rewrites=fact, **placement)


def in_routine(name, change):
    """A change of a module that gives one routine the body that `change` makes of its own."""
    return lambda module: ir.map_routines(
        module, lambda routine: change(routine.body) if routine.name == name else routine.body
    )


def appending(name, *operations):
    return in_routine(name, lambda body: (*body, *operations))


def in_text(old, new):
    """A change of a module by a replacement in its text form."""

    def change(module):
        text = nm.format_ir(module)
        assert old in text, text
        return nm.parse_ir(text.replace(old, new))

    return change
