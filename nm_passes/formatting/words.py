"""The tokens of a file, each with the space before it and the comments after it."""

from bisect import bisect_left

from msgspec import Struct

from nm_passes.parse.nm import COMPARISONS, KEYWORDS, Tokens, syntax

# Roles, for the tokens whose text does not tell what they are.
OPEN_ANGLE, CLOSE_ANGLE, CLAUSE, SIGN = "<angle", "angle>", "<clause>", "<sign>"

_RANGES = ("..", "..<", "..=")
_NO_SPACE_BEFORE = frozenset(
    {",", ";", ")", "]", ".", ":", "::", *_RANGES, OPEN_ANGLE, CLOSE_ANGLE}
)
_NO_SPACE_AFTER = frozenset({"(", "[", ".", "::", "!", "~", *_RANGES, OPEN_ANGLE, SIGN})
_OPERATORS = ("+", "-", "*", "/", "%", "**", "<<", ">>", "&", "|", "^", "&&", "||", *COMPARISONS)
_PUNCTUATION = ("=", ",", ":", "@", "{", "}", ";")
_BEFORE_AN_OPERAND = frozenset(
    {*_OPERATORS, *_PUNCTUATION, *_NO_SPACE_AFTER, *KEYWORDS, CLAUSE} - {"true", "false", "qreg"}
)
_ANGLE_LIKE = ("<", ">", ">=")


class Remark(Struct, frozen=True):
    """A comment, and how many line ends part it from what comes before."""

    text: str
    breaks: int
    end: int

    @property
    def ends_line(self) -> bool:
        return self.text.startswith("//") or "\n" in self.text


class Words:
    def __init__(self, file: syntax.File, tokens: Tokens) -> None:
        self.text = file.source.text
        self.starts = tokens.starts
        self.tokens = tokens.texts
        self.roles = _roles(file, tokens)
        self.spaced = self._spaced()
        """Each token, after a space if it takes one."""
        self.remarks: dict[int, list[Remark]] = {}
        """By the index of the token before them, which is -1 at the start of the file."""
        for comment in tokens.comments:
            index = bisect_left(self.starts, comment.start) - 1
            breaks = self.text.count("\n", self._end(index), comment.start)
            remark = Remark(comment.text.rstrip(), breaks, comment.start + len(comment.text))
            self.remarks.setdefault(index, []).append(remark)
        self._remarked = [*self.remarks, len(self.tokens)]

    def has_remarks(self, start: int, stop: int) -> bool:
        """Whether a comment follows any of some tokens."""
        return self._remarked[bisect_left(self._remarked, start)] < stop

    def breaks_before(self, index: int) -> int:
        """The line ends between a token and the token or comment before it."""
        return self.text.count("\n", self._end(index - 1), self.starts[index])

    def on_one_line(self, first: int, last: int) -> bool:
        return self.text.find("\n", self.starts[first], self.starts[last]) < 0

    def _end(self, index: int) -> int:
        if index in self.remarks:
            return self.remarks[index][-1].end
        return self.starts[index] + len(self.tokens[index]) if index >= 0 else 0

    def _spaced(self) -> list[str]:
        spaced, roles, before = [], self.roles, ";"
        for index, token in enumerate(self.tokens):
            role = roles[index]
            if role in _NO_SPACE_BEFORE:
                spaced.append("> =" if token == ">=" else token)
            elif before in _NO_SPACE_AFTER or (
                role in ("(", "[") and before not in _BEFORE_AN_OPERAND
            ):
                spaced.append(token)
            elif role == "@" and self.tokens[index + 1][:1].isdigit():
                spaced.append(token)
                role = "."
            else:
                spaced.append(" " + token)
            if role in ("-", "+") and before in _BEFORE_AN_OPERAND:
                role = roles[index] = SIGN
            before = "=" if token == ">=" else role
        return spaced


def separated(tokens: list[str]) -> list[str]:
    """The tokens, with each `>=` in two: it may be the end of a type and the start of a value."""
    if ">=" not in tokens:
        return tokens
    return [part for token in tokens for part in ((">", "=") if token == ">=" else (token,))]


def _roles(file: syntax.File, tokens: Tokens) -> list[str]:
    """Each token's text, but for angle brackets and the words that open a declaration's clauses."""
    roles = tokens.texts.copy()

    def before(node: syntax.Node) -> int:
        return bisect_left(tokens.starts, node.start) - 1

    comparisons = set(file.comparisons)
    for index in [index for index, token in enumerate(roles) if token in _ANGLE_LIKE]:
        if tokens.starts[index] not in comparisons:
            roles[index] = OPEN_ANGLE if roles[index] == "<" else CLOSE_ANGLE
    for node in file.declarations:
        if isinstance(node, syntax.Derive):
            roles[before(node.source) - 1] = roles[before(node.carrier)] = CLAUSE
        elif isinstance(node, syntax.Definition):
            for clause in filter(None, (*node.requires, node.implements)):
                if roles[before(clause)] != ",":
                    roles[before(clause)] = CLAUSE
    return roles
