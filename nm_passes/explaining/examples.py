"""Reads the wrong and right examples that ship with the catalogue.

An example that is one program has three files: `NAME.bad.EXT` and `NAME.good.EXT`, whose first line
is `// nm COMMAND FLAGS`, and `NAME.txt`, with the sections `en` and `tr`.

Any other is one file, `NAME.case`, with the sections `given` (if needed), `wrong`, `right`, `en`
and `tr`. The first three list steps: `$ COMMAND`, or `--- PATH` and then the lines of that file.

A section opens with `=== NAME`. Those of the languages hold what the wrong example says.
"""

import re

from msgspec import Struct

from nm_core.diagnostics.wording import CATALOGUE, Language

EXAMPLES = CATALOGUE.parent / "examples"


class Example(Struct, frozen=True):
    file: str
    command: str
    given: str
    """The steps that come before both the wrong ones and the right ones."""
    wrong: str
    output: str
    """What the command says of the wrong example."""
    right: str

    @property
    def is_one_program(self) -> bool:
        return not self.file.endswith(".case")

    @property
    def right_file(self) -> str:
        return self.file.replace(".bad.", ".good.")

    @property
    def output_file(self) -> str:
        return re.sub(r"\.bad\.\w+$", ".txt", self.file)


def examples_of(code: str, language: Language = "en") -> list[Example]:
    paths = [*EXAMPLES.glob(f"{code}-*.bad.*"), *EXAMPLES.glob(f"{code}-*.case")]
    return [read_example(path.name, language) for path in sorted(paths)]


def read_example(file: str, language: Language = "en") -> Example:
    if file.endswith(".case"):
        parts = sections(file)
        command = parts["wrong"].splitlines()[-1].removeprefix("$ ")
        given, output = parts.get("given", ""), parts.get(language, "")
        return Example(file, command, given, parts["wrong"], output, parts["right"])
    name, _, suffix = file.partition(".bad.")
    wrong, right = _text(file), _text(f"{name}.good.{suffix}")
    output = sections(f"{name}.txt").get(language, "")
    return Example(file, command_of(file), "", wrong, output, right)


def command_of(program: str) -> str:
    """The command on a program's first line, with the name of its file put in."""
    words = _text(program).partition("\n")[0].removeprefix("// ").split(" ", 2)
    return " ".join([*words[:2], program, *words[2:]])


def sections(file: str) -> dict[str, str]:
    _, *pieces = re.split(r"^=== (\w+)\n", _text(file), flags=re.MULTILINE)
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


def _text(file: str) -> str:
    path = EXAMPLES / file
    return path.read_text(encoding="utf-8") if path.exists() else ""
