"""A plan of passes: the reasons for its order, and its graph."""

import json
from collections.abc import Sequence
from itertools import pairwise

from nm_core import Pass
from nm_core.diagnostics import Phrase, phrase
from nm_core.pipeline.plan import Constraint, constraints, rank


def reasons(steps: Sequence[Pass]) -> dict[str, list[Phrase]]:
    """Why each pass of a plan stands where it does, by name."""
    found: dict[str, list[Phrase]] = {step.name: [] for step in steps}
    bound = set()
    for rule in constraints(steps):
        bound.add((rule.earlier, rule.later))
        owner, other = (rule.earlier, rule.later)[:: 1 if rule.kind == "before" else -1]
        found[owner].append(phrase(f"plugin.why-{rule.kind}", name=other, fact=rule.fact))
    found[steps[0].name].insert(0, phrase("plugin.why-first"))
    for earlier, step in pairwise(steps):
        if (earlier.name, step.name) not in bound:
            found[step.name].append(phrase(f"plugin.why-{_tie(earlier, step)}", name=earlier.name))
    return found


def _tie(earlier: Pass, step: Pass) -> str:
    if earlier.stage != step.stage:
        return "stage"
    return "name" if rank(earlier) == rank(step) else "rank"


def dot(steps: Sequence[Pass]) -> str:
    def quoted(text: str) -> str:
        return json.dumps(text, ensure_ascii=False)

    lines = ["digraph plan {", "  node [shape=box];"]
    for number, step in enumerate(steps, 1):
        lines.append(f"  {quoted(step.name)} [label={quoted(_label(number, step))}];")
    for rule in constraints(steps):
        style = "" if rule.fact else ", style=dashed"
        arrow = f"{quoted(rule.earlier)} -> {quoted(rule.later)}"
        lines.append(f"  {arrow} [label={quoted(_edge_label(rule))}{style}];")
    return "\n".join([*lines, "}", ""])


def mermaid(steps: Sequence[Pass]) -> str:
    def quoted(text: str) -> str:
        return (
            '"' + "".join(c if c.isalnum() or c in " .-_()" else f"#{ord(c)};" for c in text) + '"'
        )

    numbers = {step.name: number for number, step in enumerate(steps, 1)}
    lines = ["flowchart TD"]
    lines += [f"  p{n}[{quoted(_label(n, step))}]" for n, step in enumerate(steps, 1)]
    for rule in constraints(steps):
        arrow = f"{'-->' if rule.fact else '-.->'}|{quoted(_edge_label(rule))}|"
        lines.append(f"  p{numbers[rule.earlier]} {arrow} p{numbers[rule.later]}")
    return "\n".join([*lines, ""])


def _label(number: int, step: Pass) -> str:
    return f"{step.name} ({number})"


def _edge_label(rule: Constraint) -> str:
    return rule.fact or rule.kind
