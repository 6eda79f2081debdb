"""Spreads a statement, or the head of a block, over as many lines as it needs."""

from collections.abc import Iterator
from itertools import pairwise

from nm_passes.formatting.page import WIDTH, Page
from nm_passes.formatting.words import CLAUSE, CLOSE_ANGLE, OPEN_ANGLE, Words

_OPENERS = ("(", "[", OPEN_ANGLE)
_CLOSERS = (")", "]", CLOSE_ANGLE)
_OPEN_ENDS = frozenset({(",", ")"), (",", "]")})
_LOOSEST_FIRST = ("@", "||", "&&", "== != < <= > >=", "|", "^", "&", "<< >>", "+ -", "* / %")
_RANK = {sign: rank for rank, signs in enumerate(_LOOSEST_FIRST) for sign in signs.split()}


class Wrapper:
    def __init__(self, words: Words, page: Page) -> None:
        self._words = words
        self._roles = words.roles
        self._page = page
        self._last = 0
        """The last token of what is being written. The comments after it are not ours."""
        self._closers: dict[int, int] = {}

    def write(self, start: int, stop: int, depth: int) -> None:
        self._last, self._closers, opened = stop - 1, {}, []
        if CLAUSE not in self._roles[start:stop] and self._fits(start, stop):
            self._flat(start, stop, depth)
            return
        for index in range(start, stop):
            if self._roles[index] in _OPENERS:
                opened.append(index)
            elif self._roles[index] in _CLOSERS:
                self._closers[opened.pop()] = index
        clauses = [index for index in range(start, stop) if self._roles[index] == CLAUSE]
        if clauses:
            self._declaration(start, clauses, stop, depth)
        else:
            self._expression(start, stop, depth)

    def has_open_list(self, start: int, stop: int) -> bool:
        """Whether a list ends in a comma, which asks for one item to a line."""
        return not _OPEN_ENDS.isdisjoint(pairwise(self._roles[start:stop]))

    def has_spread_clause(self, start: int, stop: int) -> bool:
        """Whether the author gave a clause, such as `implements`, a line of its own."""
        clauses = (index for index in range(start, stop) if self._roles[index] == CLAUSE)
        return any(map(self._words.breaks_before, clauses))

    def _declaration(self, start: int, clauses: list[int], stop: int, depth: int) -> None:
        self._expression(start, clauses[0], depth)
        is_spread = self._page.is_closed or self.has_spread_clause(start, stop)
        if not is_spread and self._fits(clauses[0], stop):
            self._flat(clauses[0], stop, depth)
            return
        has_body = self._roles[stop - 1] == "{"
        for first, following in pairwise([*clauses, stop - has_body]):
            self._page.new_line(depth + 1)
            self._expression(first, following, depth + 1)
        if has_body:
            self._page.new_line(depth, "{")

    def _expression(self, start: int, stop: int, depth: int) -> None:
        if self._fits(start, stop):
            self._flat(start, stop, depth)
            return
        outer = list(self._outer(start, stop))
        signs = [i for i in outer[1:] if self._roles[i] in _RANK and self._is_spaced(i)]
        loosest = min((_RANK[self._roles[index]] for index in signs), default=None)
        cuts = [index for index in signs if _RANK[self._roles[index]] == loosest]
        if not cuts:
            self._brackets(outer, stop, depth)
            return
        self._expression(start, cuts[0], depth)
        for first, following in pairwise([*cuts, stop]):
            if self._page.is_closed or not self._fits(first, following):
                self._page.new_line(depth + 1)
            self._operand(first, following, depth + 1)

    def _operand(self, sign: int, stop: int, depth: int) -> None:
        self._flat(sign, sign + 1, depth)
        self._expression(sign + 1, stop, depth)

    def _brackets(self, outer: list[int], stop: int, depth: int) -> None:
        """Opens each bracket that, with what follows it up to the next, is too long."""
        lists = [index for index in outer if self._is_list(index)]
        self._flat(outer[0], lists[0] if lists else stop, depth)
        for opener, following in pairwise([*lists, stop]):
            closer = self._closers[opener]
            if self._fits(opener, min(following + 1, stop)):
                self._flat(opener, following, depth)
                continue
            self._flat(opener, opener + 1, depth + 1)
            self._items(opener, closer, depth + 1)
            self._page.new_line(depth)
            self._flat(closer, following, depth)

    def _items(self, opener: int, closer: int, depth: int) -> None:
        commas = [i + 1 for i in self._outer(opener + 1, closer) if self._roles[i] == ","]
        # The elements of an array are short and many, so they share lines.
        fills = self._roles[opener] == "[" and closer not in commas
        for first, following in pairwise(dict.fromkeys([opener + 1, *commas, closer])):
            is_new = first == opener + 1 or not fills or self._page.is_closed
            if is_new or not self._fits(first, following):
                self._page.new_line(depth)
            self._expression(first, following, depth)

    def _is_list(self, index: int) -> bool:
        """Whether a bracket is worth opening: a subscript is only if it is long."""
        if self._roles[index] == "[" and not self._is_spaced(index):
            return self._closers[index] - index > WIDTH // 4
        return self._roles[index] in ("(", "[") and self._closers[index] > index + 1

    def _is_spaced(self, index: int) -> bool:
        return self._words.spaced[index].startswith(" ")

    def _outer(self, start: int, stop: int) -> Iterator[int]:
        """The tokens that are in no bracket. A bracket's opener stands for all of it."""
        while start < stop:
            yield start
            start = self._closers.get(start, start) + 1

    def _fits(self, start: int, stop: int) -> bool:
        if stop - start > WIDTH or self.has_open_list(start, stop):
            return False
        text = "".join(self._words.spaced[start:stop])
        length = len(text if self._page.lines[-1].strip() else text.lstrip())
        for index in range(start, stop - 1) if self._words.has_remarks(start, stop - 1) else ():
            for remark in self._words.remarks.get(index, ()):
                length += WIDTH if remark.ends_line else len(remark.text) + 1
        return length <= self._page.room

    def _flat(self, start: int, stop: int, depth: int) -> None:
        """Writes tokens and their comments, starting a line only where a comment needs one."""
        page = self._page
        if not (page.is_closed or self._words.has_remarks(start, stop)):
            page.write("".join(self._words.spaced[start:stop]))
            return
        for index in range(start, stop):
            if page.is_closed:
                page.new_line(depth + (self._roles[index - 1] != "}" and self._roles[index] != "{"))
            page.write(self._words.spaced[index])
            for remark in self._words.remarks.get(index, ()) if index != self._last else ():
                if not (remark.ends_line or page.is_closed):
                    page.write(" " + remark.text)
                    continue
                if remark.breaks:
                    page.new_line(depth)
                page.comment(remark.text)
