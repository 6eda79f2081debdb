"""What the front-end hooks offer."""

from msgspec import Struct

from nm_core.plugins.passes import Function


class Parser(Struct, frozen=True, kw_only=True):
    """Reads one format: `run(source, context)` gives a `Module`, or syntax for `monomorphize`."""

    name: str
    run: Function | str
    extensions: tuple[str, ...] = ()
    """The suffixes of the files that it reads, each as a `Source`."""
    packages: tuple[str, ...] = ()
    """The Python packages whose circuit objects it reads."""
    plugin: str = ""


class Prover(Struct, frozen=True, kw_only=True):
    """Decides an oracle on its own, outside any program."""

    name: str
    decide: Function | str
    """`decide(oracle, context, against, terms)` gives a `Verdict` on a routine's contract."""
    specify: Function | str
    """`specify(source, registers, context)` gives the `Expr` of an `implements` text."""
    equivalent: Function | str | None = None
    """`equivalent(first, second)` gives a `Verdict` on whether two unitary routines are equal."""
    plugin: str = ""


class Promise(Struct, frozen=True, kw_only=True):
    """Something that `requires` can ask of an oracle.

    `check(site, context)` gets a `CallSite`, reports what fails, and may return JSON fields that
    say what it found.
    """

    name: str
    check: Function | str
    plugin: str = ""
