"""Test outcomes as JUnit XML, with a suite for each file."""

from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from nm_core.diagnostics.render import printable, render
from nm_passes.assertions.running import Outcome


def junit_xml(suites: Mapping[str, Sequence[Outcome]]) -> str:
    everything = [outcome for outcomes in suites.values() for outcome in outcomes]
    root = Element("testsuites", _totals("nm test", everything))
    for file, outcomes in suites.items():
        suite = SubElement(root, "testsuite", _totals(file, outcomes))
        for outcome in outcomes:
            _add_case(suite, printable(file), outcome)
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _totals(name: str, outcomes: Sequence[Outcome]) -> dict[str, str]:
    statuses = [outcome.status for outcome in outcomes]
    return {
        "name": printable(name),
        "tests": str(len(outcomes)),
        "failures": str(statuses.count("failed")),
        "errors": str(statuses.count("error")),
        "time": f"{sum(outcome.seconds for outcome in outcomes):.3f}",
    }


def _add_case(suite: Element, file: str, outcome: Outcome) -> None:
    name, time = printable(outcome.name), f"{outcome.seconds:.3f}"
    case = SubElement(suite, "testcase", name=name, classname=file, file=file, time=time)
    if outcome.span:
        case.set("line", str(outcome.span.line))
    if errors := [found for found in outcome.diagnostics if found.severity == "error"]:
        tag = "failure" if outcome.status == "failed" else "error"
        problem = SubElement(case, tag, type=errors[0].code, message=printable(errors[0].message))
        problem.text = "\n\n".join(map(render, errors))
