"""Prints the explanation of a program, or of a diagnostic code."""

import math
from collections.abc import Iterator
from textwrap import indent
from typing import Any

from nm_core.diagnostics.render import printable
from nm_core.diagnostics.wording import clipped
from nm_passes.explaining.backends import BackendFit
from nm_passes.explaining.codes import CodeAccount
from nm_passes.explaining.programs import Explanation, OracleAccount
from nm_tools.cli.views.tables import print_table
from nm_tools.cli.views.voice import Voice

_LONGEST_LINE = 400
_MOST_OUTPUTS = 16
_MARKED_SHOWN = 8


def print_code(account: CodeAccount, say: Voice) -> None:
    print(account.code)
    for meaning in account.meanings:
        severity = say(f"common.{meaning.severity}")
        print(f"\n{severity}: {meaning.message}\n  {say('common.hint')}: {meaning.hint}")
    for example in account.examples:
        says = "explain.command-says" if example.is_one_program else "explain.it-says"
        parts = {
            say("explain.given"): example.given,
            say("explain.wrong"): example.wrong,
            say(says, command=example.command): example.output,
            say("explain.right"): example.right,
        }
        for title, text in parts.items():
            lines = "\n".join(map(printable, text.strip("\n").split("\n")))
            if lines:
                print(f"\n{title}\n\n{indent(lines, '    ')}")


def print_explanation(explanation: Explanation, say: Voice) -> None:
    def heading(key: str, **arguments: object) -> None:
        print(f"\n{printable(say(key, **arguments))}")

    report: dict[str, Any] = explanation.program.to_json()
    features = ", ".join(name for name, is_on in report["features"].items() if is_on)
    features = features or say("explain.none")
    print(say("explain.settings", profile=report["profile"], features=features))
    if instantiations := report["instantiations"]:
        heading("explain.instantiations")
        rows = [(row["routine"], row["kind"], row["width"], row["gates"]) for row in instantiations]
        print_table(say.columns("explain.instantiation-columns"), rows, "  ", say.number)
    for account in explanation.oracles:
        heading("explain.oracle", name=account.oracle.name)
        for label, text in _oracle_lines(account, say):
            print(f"  {label:<11}{printable(clipped(text, _LONGEST_LINE))}")
    if promises := report["preconditions"]:
        heading("explain.promises")
        for record in promises:
            print(f"  {printable(clipped(_promise_line(record, say), _LONGEST_LINE))}")
    if subject := explanation.subject:
        heading("explain.backends", name=subject.name, width=subject.width)
        fits = [_backend_row(fit, say) for fit in explanation.backends]
        print_table(say.columns("explain.backend-columns"), fits, "  ")


def _backend_row(fit: BackendFit, say: Voice) -> tuple[str, ...]:
    runs = "explain.chosen" if fit.chosen else "explain.yes" if fit.runs else "explain.no"
    qubits = "explain.clifford-qubits" if fit.clifford_only else "explain.entangled-qubits"
    return fit.name, say(runs), say(qubits, count=fit.max_qubits), fit.reason


def _oracle_lines(account: OracleAccount, say: Voice) -> Iterator[tuple[str, str]]:
    contract, function = account.oracle.contract, account.function
    assert contract is not None
    roles = {"input": contract.inputs, "output": contract.outputs, "scratch": contract.clean}
    qubits = [say(f"explain.{role}", count=len(wires)) for role, wires in roles.items() if wires]
    kind = say(f"explain.{contract.kind}")
    yield say("explain.kind"), say("explain.kind-is", kind=kind, qubits=", ".join(qubits))
    yield say("explain.tier"), f"{account.tier}: {account.why}"
    if account.implements:
        yield "implements", account.implements
    outputs = list((function.anf or {}).items())
    for number, (output, terms) in enumerate(outputs[:_MOST_OUTPUTS]):
        yield "" if number else "ANF", f"{output} = {terms}"
    if len(outputs) > _MOST_OUTPUTS:
        yield "", say("explain.more-outputs", count=len(outputs) - _MOST_OUTPUTS)
    if function.marked is not None:
        width = len(contract.inputs)
        shown = function.marked[: min(_MARKED_SHOWN, max(_LONGEST_LINE // width, 1))]
        key = "explain.all-marked" if function.marked_count == len(shown) else "explain.some-marked"
        total = say(key, count=_count_text(function.marked_count, say), width=width)
        yield say("explain.marked"), total + ":" * bool(shown)
        yield from (("", bits) for bits in shown)
    elif function.table:
        rows = [f"{bits} -> {value}" for bits, value in function.table.items()]
        for at in range(0, len(rows), 4):
            yield "" if at else say("explain.table"), "   ".join(rows[at : at + 4])
    elif not (outputs or account.implements):
        yield say("explain.function"), say("explain.too-large")


def _count_text(count: int | None, say: Voice) -> str:
    if count is None:
        return say("explain.some")
    if count < 10**24:
        return say.number(count)
    return say("explain.about", exponent=f"{round(math.log2(count), 2):g}")


def _promise_line(record: dict[str, object], say: Voice) -> str:
    """Its facts go by their keys in the JSON form."""
    named = ("promise", "oracle", "algorithm")
    facts = ", ".join(f"{key} {value}" for key, value in record.items() if key not in named)
    return say("explain.promise", **record) + f": {facts}" * bool(facts)
