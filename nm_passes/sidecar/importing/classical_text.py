"""Prints classical expressions as N/M, over the names that measurements were bound to."""

import json
import re

from nm_core.diagnostics import error, phrase
from nm_passes.sidecar.format.expressions import Expression, Failure, MeasuredBit, Operator, Value
from nm_passes.sidecar.format.names import SourceNamer

_TRUTHS = ("==", "!=", "<", "<=", ">", ">=", "&&", "||", "!")
_FUNCTIONS = {
    "int": "bits_to_int",
    **{f: f for f in ("popcount", "len", "gf2_rank", "gf2_nullspace")},
}

_CHOICE = """\
fn {name}(taken: Bool, first: {type}, second: {type}) -> {type} {{
  if taken {{ return first; }}
  return second;
}}"""

_MEASURE_IF = """\
fn {name}(taken: Bool, qubit: QReg<1>, old: Bit) -> Bit {{
  if taken {{ return measure(qubit); }}
  return old;
}}"""


class OutOfScope(Exception):
    """A bit is read outside the branch that measured it."""


class ClassicalText:
    def __init__(self, namer: SourceNamer) -> None:
        self._namer = namer
        self._helpers: dict[tuple[str, str], str] = {}
        self.bits: dict[int, str | None] = {}
        """How to say each bit that has been measured, or `None` once its name has gone."""
        self.vectors: dict[tuple[str, ...], str] = {}
        self.rows = ("", 0)
        """The name and the width of what `collect` gathers."""

    @property
    def helpers(self) -> list[str]:
        """The functions that the expressions so far have needed."""
        return [text.format(name=name, type=kind) for (text, kind), name in self._helpers.items()]

    def measure_if(self) -> str:
        return self._helper(_MEASURE_IF, "", "measure_if")

    def _helper(self, text: str, kind: str, wanted: str) -> str:
        if (text, kind) not in self._helpers:
            self._helpers[text, kind] = self._namer.claim(wanted)
        return self._helpers[text, kind]

    def bit(self, index: int) -> str:
        if (name := self.bits.get(index, "0")) is None:
            raise OutOfScope
        return name

    def truth(self, expr: Expression) -> str:
        kind = self._type(expr)
        if kind == "Bool":
            return self.text(expr)
        return f"{self.operand(expr)} {'== 1' if kind == 'Bit' else '!= 0'}"

    def operand(self, expr: Expression) -> str:
        text = self.text(expr)
        is_infix = isinstance(expr, Operator) and not expr.operator.isidentifier()
        return f"({text})" if is_infix or text[0] == "-" else text

    def text(self, expr: Expression) -> str:
        match expr:
            case MeasuredBit(index):
                return self.bit(index)
            case Value(tuple()):
                raise error("sidecar.unprintable", reason=phrase("sidecar.constant-rows"))
            case Value(value):
                return json.dumps(value)
            case Failure(text):
                return f"err({json.dumps(text, ensure_ascii=not text.isprintable())})"
            case Operator(name, operands):
                return self._applied(name, operands)
        return self.rows[0]

    def _applied(self, name: str, operands: tuple[Expression, ...]) -> str:
        if name in _FUNCTIONS:
            return f"{_FUNCTIONS[name]}({self.text(operands[0])})"
        match name, operands:
            case "bits", _:
                parts = tuple(self.text(e) if self._is_bit(e) else self.truth(e) for e in operands)
                return self.vectors.get(parts) or f"[{', '.join(parts)}]"
            case "index", (whole, place):
                return f"{self.operand(whole)}[{self.text(place)}]"
            case "select", (test, *arms):
                kind = self._type(Operator(name, operands))
                texts = [self._as(kind, arm) for arm in arms]
                helper = self._helper(_CHOICE, kind, "choose")
                return f"{helper}({self.truth(test)}, {', '.join(texts)})"
            case "!" | "neg", (only,):
                return f"{'!' if name == '!' else '-'}{self.operand(only)}"
            case "&&" | "||", (only,):
                return self.truth(only)
        return f" {name} ".join(map(self.operand, operands))

    def _as(self, kind: str, expr: Expression) -> str:
        needs_number = kind != "Bool" and self._type(expr) == "Bool"
        return f"{self.operand(expr)} + 0" if needs_number else self.text(expr)

    def _is_bit(self, expr: Expression) -> bool:
        return self._type(expr) in ("Bit", "Bool") or expr in (Value(0), Value(1))

    def _type(self, expr: Expression) -> str:
        match expr:
            case MeasuredBit(index):
                return "Bit" if index in self.bits else "Int"
            case Value(bool()):
                return "Bool"
            case Value(str(text)):
                return f"BitVec<{len(text)}>"
            case Operator("bits", operands):
                return f"BitVec<{len(operands)}>"
            case Operator("index", (whole, _)):
                return f"BitVec<{self.rows[1]}>" if self._type(whole).startswith("Rows") else "Bit"
            case Operator("gf2_nullspace", (rows, _)):
                return self._type(rows)
            case Operator("select", (_, *parts)) | Operator("&" | "|" | "^", (*parts,)):
                kinds = {self._type(part) for part in parts}
                return kinds.pop() if len(kinds) == 1 and kinds != {"Bit"} else "Int"
            case Operator(name, _):
                return "Bool" if name in _TRUTHS else "Int"
            case Value() | Failure():
                return "Int"
        return f"Rows<{self.rows[1]}>"

    def width(self, expr: Expression) -> int:
        return int(re.sub(r"\D", "", self._type(expr)) or 0)

    def returning(self, expr: Expression, is_result: bool | None = None) -> list[str]:
        """Statements that return a value. A choice between values becomes a branch."""
        is_result = _may_fail(expr) if is_result is None else is_result
        lines = []
        while isinstance(expr, Operator) and expr.operator == "select":
            test, then, expr = expr.operands
            inner = (f"  {line}" for line in self.returning(then, is_result))
            lines += [f"if {self.truth(test)} {{", *inner, "}"]
        is_wrapped = is_result and not isinstance(expr, Failure)
        return [
            *lines,
            f"return ok({self.text(expr)});" if is_wrapped else f"return {self.text(expr)};",
        ]


def _may_fail(expr: Expression) -> bool:
    if isinstance(expr, Operator) and expr.operator == "select":
        return any(map(_may_fail, expr.operands[1:]))
    return isinstance(expr, Failure)
