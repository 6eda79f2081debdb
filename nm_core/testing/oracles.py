"""Fails a test unless a circuit is proved to be an oracle."""

import warnings
from typing import Any

from nm_core.diagnostics.render import render
from nm_core.verdicts import Verdict
from nm_core.verifying import verify_oracle


def assert_oracle(circuit: object, *arguments: Any, **keywords: Any) -> Verdict:
    """Takes what `verify_oracle` takes. Raises `AssertionError` unless the verdict is "proved".

    The message has the counterexample. "Undecided" fails too.
    """
    __tracebackhide__ = True
    verdict = verify_oracle(circuit, *arguments, **keywords)
    shown = [render(d) for d in verdict.diagnostics if d.severity != "note"]
    if verdict.verdict == "proved":
        for warning in shown:
            warnings.warn(warning, stacklevel=2)
        return verdict
    headline = f"the oracle is {verdict.verdict}"
    if verdict.counterexample:
        headline += f" ({verdict.fault}) by the input {verdict.counterexample.input}"
    raise AssertionError("\n\n".join([headline, *shown]))
