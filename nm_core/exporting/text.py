"""Names, comments and angles in generated code. No text of the user's is ever written as it is."""

import math
import re
import unicodedata
from collections.abc import Collection

_LONGEST_NAME = 60
_LONGEST_COMMENT = 400
_FINEST_FRACTION = 1024


class Namer:
    """Hands out distinct ASCII identifiers, each as close to the wanted name as is free."""

    def __init__(self, reserved: Collection[str] = ()) -> None:
        self._reserved = reserved
        self.taken: set[str] = set()
        self._tried: dict[str, int] = {}

    def claim(self, wanted: str) -> str:
        base = wanted if wanted.isascii() else "".join(map(_in_ascii, wanted))
        base = re.sub(r"[^A-Za-z0-9]+", "_", base).strip("_")[:_LONGEST_NAME]
        name = base = base if base[:1].isalpha() else f"r{base}"
        while name in self.taken or name in self._reserved:
            count = self._tried[base] = self._tried.get(base, 0) + 1
            name = f"{base}_{count}" if count > 1 else f"{base}_"
        self.taken.add(name)
        return name


def _in_ascii(character: str) -> str:
    plain = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    if plain or unicodedata.combining(character):
        return plain
    # A letter's Unicode name ends in its own: DOTLESS I, THETA.
    title = unicodedata.name(character, "").partition(" WITH ")[0]
    if " LETTER " not in title:
        return f"u{ord(character):x}"
    letter = title.rpartition(" ")[2]
    return letter.title() if character.isupper() else letter.lower()


def comment_text(text: str) -> str:
    """One line, with nothing that any reader takes for a line end or a change of direction."""
    line = " ".join(text[: 4 * _LONGEST_COMMENT].split())
    line = "".join(c if c.isprintable() else "?" for c in line)
    # Python reads the rest of a file in the encoding that an opening comment names.
    line = re.sub(r"coding(?=[:=])", "coding ", line)
    return line if len(line) <= _LONGEST_COMMENT else line[: _LONGEST_COMMENT - 3] + "..."


def angle_text(angle: float, pi: str = "pi") -> str:
    """Text that evaluates to the very same double: a fraction of π only where that is exact."""
    if 0 < abs(angle) < 64 and (steps := angle / math.pi * _FINEST_FRACTION):
        above, below = (round(abs(steps)) / _FINEST_FRACTION).as_integer_ratio()
        if above * math.pi / below == abs(angle):
            sign, factor = "-" * (angle < 0), f"{above} * " * (above > 1)
            return f"{sign}{factor}{pi}" + f" / {below}" * (below > 1)
    return repr(float(angle))
