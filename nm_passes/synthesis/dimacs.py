"""Reads a DIMACS CNF file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nm_core import Source, Span
from nm_core.diagnostics import error

# A comment or the problem line, the `%` and `0` that close SATLIB's files, or a word.
_PIECE = re.compile(r"[cCpP].*|%\s*0?\s*\Z|\S+")
_PROBLEM = re.compile(r"p\s+cnf\s+([0-9]{1,9})\s+([0-9]{1,9})\s*", re.IGNORECASE)
_LITERAL = re.compile(r"[-+]?[0-9]{1,9}")


class Formula(NamedTuple):
    variables: int
    clauses: list[list[int]]

    def expression(self) -> str:
        """Variable v is `x[v - 1]`."""
        return " && ".join(map(_clause, self.clauses)) or "true"


def _clause(literals: list[int]) -> str:
    text = " || ".join(f"{'!' * (v < 0)}x[{abs(v) - 1}]" for v in literals)
    return f"({text})" if literals[1:] else text or "false"


def read_dimacs(source: Source) -> Formula:
    pieces = _pieces(source)
    text, header = next(pieces, ("", Span(source, 0, 0)))
    if not (problem := _PROBLEM.fullmatch(text)):
        raise error("synth.no-problem-line", header)
    variables, declared = map(int, problem.groups())
    clauses: list[list[int]] = []
    clause: list[int] = []
    for text, span in pieces:
        if not _LITERAL.fullmatch(text):
            raise error("synth.not-a-literal", span, text=text)
        if abs(literal := int(text)) > variables:
            raise error("synth.unknown-variable", span, variable=abs(literal), variables=variables)
        if literal:
            clause.append(literal)
        elif clause or len(clauses) < declared:
            clauses.append(clause)
            clause = []
    clauses += [clause] * bool(clause)
    if len(clauses) != declared:
        raise error("synth.clause-count", header, declared=declared, found=len(clauses))
    return Formula(variables, clauses)


def _pieces(source: Source) -> Iterator[tuple[str, Span]]:
    for piece in _PIECE.finditer(source.text):
        if piece[0][0] not in "cC" and not (piece[0][0] == "%" and piece.end() == len(source.text)):
            yield piece[0], Span(source, *piece.span())
