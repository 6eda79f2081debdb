"""Lays out statements and blocks. In a file that parses, `{`, `}` and `;` say where they are."""

from bisect import bisect_left

from nm_passes.formatting.page import INDENT, WIDTH, Page
from nm_passes.formatting.words import Words
from nm_passes.formatting.wrapping import Wrapper


def lay_out(words: Words) -> str:
    layout = _Layout(words)
    layout.statements(0, len(words.tokens) - 1, 0)
    return layout.page.finish()


class _Layout:
    def __init__(self, words: Words) -> None:
        self.page = Page()
        self._words = words
        self._tokens = words.tokens
        self._wrapper = Wrapper(words, self.page)
        self._stops = [i for i, token in enumerate(words.tokens) if token in ("{", "}", ";")]
        self._closers: dict[int, int] = {}
        opened = []
        for index in self._stops:
            if words.tokens[index] == "{":
                opened.append(index)
            elif words.tokens[index] == "}":
                self._closers[opened.pop()] = index

    def statements(self, start: int, stop: int, depth: int) -> None:
        """The statements between two tokens, with the comments before, among and after them."""
        page, words, at = self.page, self._words, start
        may_part = must_part = False
        while True:
            for remark in words.remarks.get(at - 1, ()):
                if remark.breaks or not page.lines:
                    if must_part or (may_part and remark.breaks > 1):
                        page.blank_line()
                    page.new_line(depth)
                    may_part, must_part = True, False
                page.comment(remark.text)
            if at == stop:
                return
            if must_part or (may_part and words.breaks_before(at) > 1):
                page.blank_line()
            lines = len(page.lines)
            at = self._statement(at, depth)
            may_part = True
            must_part = not depth and self._tokens[at - 1] == "}" and len(page.lines) > lines + 1

    def _statement(self, start: int, depth: int) -> int:
        blocks, stop = self._extent(start)
        if (line := self._one_line(start, stop, blocks, depth)) is not None:
            self.page.new_line(depth, line)
            return stop
        self.page.new_line(depth)
        for opener in blocks:
            closer = self._closers[opener]
            self._wrapper.write(start, opener + 1, depth)
            if closer > opener + 1 or opener in self._words.remarks:
                self.statements(opener + 1, closer, depth + 1)
                self.page.new_line(depth)
            self._words.spaced[closer], start = "}", closer
        self._wrapper.write(start, stop, depth)
        return stop

    def _extent(self, start: int) -> tuple[list[int], int]:
        """Where each block of a statement opens, and where the next statement starts."""
        tokens, blocks = self._tokens, []
        while tokens[at := self._stops[bisect_left(self._stops, start)]] == "{":
            blocks.append(at)
            start = self._closers[at] + 1
            if tokens[start] not in ("else", ";") and tokens[start : start + 2] != ["apply", "{"]:
                return blocks, start
        return blocks, at + 1

    def _one_line(self, start: int, stop: int, blocks: list[int], depth: int) -> str | None:
        """A statement that fits a line, unless its author spread out a block, list or clause."""
        words, room = self._words, WIDTH - len(INDENT) * depth
        if stop - start > room or words.has_remarks(start, stop - 1):
            return None
        if not depth and self._wrapper.has_spread_clause(start, stop):
            return None
        for opener in blocks:
            closer = self._closers[opener]
            if closer > opener + 1 and not words.on_one_line(opener, closer):
                return None
        if blocks:
            for index in range(start, stop):
                if self._tokens[index : index + 2] == ["{", "}"]:
                    words.spaced[index + 1] = "}"
        line = "".join(words.spaced[start:stop]).lstrip()
        has_open_list = (",)" in line or ",]" in line) and self._wrapper.has_open_list(start, stop)
        return None if len(line) > room or has_open_list else line
