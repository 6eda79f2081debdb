"""The lines being written, with the comments at their ends kept apart until they are aligned."""

from itertools import groupby

WIDTH = 100
INDENT = "  "


class Page:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._comments: dict[int, str] = {}

    @property
    def room(self) -> int:
        return WIDTH - len(self.lines[-1])

    @property
    def is_closed(self) -> bool:
        """Whether a comment has ended the last line."""
        return len(self.lines) - 1 in self._comments

    def new_line(self, depth: int, text: str = "") -> None:
        self.lines.append(INDENT * depth + text)

    def write(self, text: str) -> None:
        line = self.lines[-1]
        self.lines[-1] = line + (text if line.strip() else text.lstrip())

    def blank_line(self) -> None:
        if self.lines and (self.lines[-1] or self.is_closed):
            self.lines.append("")

    def comment(self, text: str) -> None:
        last = len(self.lines) - 1
        self._comments[last] = f"{self._comments[last]} {text}" if self.is_closed else text

    def finish(self) -> str:
        lines, comments = self.lines, self._comments
        after_code = [number for number in comments if lines[number].strip()]
        for _, pairs in groupby(enumerate(after_code), lambda pair: pair[1] - pair[0]):
            run = [number for _, number in pairs]
            column = max(len(lines[number]) for number in run)
            if column + 1 + max(len(comments[number]) for number in run) > WIDTH:
                column = 0
            for number in run:
                lines[number] = lines[number].ljust(column) + " "
        for number, comment in comments.items():
            lines[number] += comment
        text = "\n".join(lines).rstrip("\n")
        return text and text + "\n"
