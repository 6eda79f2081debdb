"""Prints the explanation of a program, or of a diagnostic code."""

import math
from collections.abc import Iterator
from textwrap import indent
from typing import Any

from nm_core.diagnostics.render import printable
from nm_passes.explaining.codes import CodeAccount
from nm_passes.explaining.programs import Explanation, OracleAccount
from nm_passes.notation import clipped
from nm_tools.cli.views.tables import print_table

_LONGEST_LINE = 400
_MOST_OUTPUTS = 16
_MARKED_SHOWN = 8


def print_code(account: CodeAccount) -> None:
    print(account.code)
    for meaning in account.meanings:
        print(f"\n{meaning.severity}: {meaning.message}\n  hint: {meaning.hint}")
    for example in account.examples:
        parts = {
            "Given:": example.given,
            "Wrong:": example.wrong,
            f"`{example.command}` says:" if example.is_one_program else "It says:": example.output,
            "Right:": example.right,
        }
        for title, text in parts.items():
            lines = "\n".join(map(printable, text.strip("\n").split("\n")))
            if lines:
                print(f"\n{title}\n\n{indent(lines, '    ')}")


def print_explanation(explanation: Explanation) -> None:
    report: dict[str, Any] = explanation.program.to_json()
    features = ", ".join(name for name, is_on in report["features"].items() if is_on)
    print(f"profile {report['profile']}; features: {features or 'none'}")
    if instantiations := report["instantiations"]:
        print("\nInstantiations")
        rows = [(row["routine"], row["kind"], row["width"], row["gates"]) for row in instantiations]
        print_table(("routine", "kind", "qubits", "gates"), rows, "  ")
    for account in explanation.oracles:
        print(f"\nOracle {printable(account.oracle.name)}")
        for label, text in _oracle_lines(account):
            print(f"  {label:<11}{clipped(printable(text), _LONGEST_LINE)}")
    if promises := report["preconditions"]:
        print("\nPromises")
        for record in promises:
            print(f"  {clipped(printable(_promise_line(record)), _LONGEST_LINE)}")
    if subject := explanation.subject:
        print(f"\nBackends for {printable(subject.name)}, on {subject.width:,} qubits")
        fits = [
            (
                fit.name,
                "chosen" if fit.chosen else "yes" if fit.runs else "no",
                f"{fit.max_qubits:,} {'Clifford' if fit.clifford_only else 'entangled'} qubits",
                fit.reason,
            )
            for fit in explanation.backends
        ]
        print_table(("backend", "runs it", "takes up to", "why"), fits, "  ")


def _oracle_lines(account: OracleAccount) -> Iterator[tuple[str, str]]:
    contract, function = account.oracle.contract, account.function
    assert contract is not None
    roles = {"input": contract.inputs, "output": contract.outputs, "scratch": contract.clean}
    qubits = ", ".join(f"{len(wires)} {role}" for role, wires in roles.items() if wires)
    yield "kind", f"{contract.kind} oracle; qubits: {qubits}"
    yield "tier", f"{account.tier}: {account.why}"
    if account.implements:
        yield "implements", account.implements
    outputs = list((function.anf or {}).items())
    for number, (output, terms) in enumerate(outputs[:_MOST_OUTPUTS]):
        yield "" if number else "ANF", f"{output} = {terms}"
    if len(outputs) > _MOST_OUTPUTS:
        yield "", f"… and {len(outputs) - _MOST_OUTPUTS} more outputs"
    if function.marked is not None:
        most = min(_MARKED_SHOWN, max(_LONGEST_LINE // len(contract.inputs), 1))
        count, shown = function.marked_count, function.marked[:most]
        total = f"{_count_text(count)} of 2^{len(contract.inputs)} inputs"
        yield "marked", total + ("" if count == len(shown) else ", among them") + ":" * bool(shown)
        yield from (("", bits) for bits in shown)
    elif function.table:
        rows = [f"{bits} -> {value}" for bits, value in function.table.items()]
        for at in range(0, len(rows), 4):
            yield "" if at else "table", "   ".join(rows[at : at + 4])
    elif not (outputs or account.implements):
        yield "function", "too large to list"


def _count_text(count: int | None) -> str:
    if count is None:
        return "some"
    return f"{count:,}" if count < 10**24 else f"about 2^{math.log2(count):.4g}"


def _promise_line(record: dict[str, object]) -> str:
    named = ("promise", "oracle", "algorithm")
    facts = ", ".join(f"{key} {value}" for key, value in record.items() if key not in named)
    return "{promise}({oracle}) for {algorithm}".format_map(record) + f": {facts}" * bool(facts)
