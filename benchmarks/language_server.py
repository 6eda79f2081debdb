"""How soon `nm lsp` answers, as an editor sees it over the pipes.

python benchmarks/language_server.py [edits|requests]
"""

import statistics
import sys
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

import server_inputs as inputs
from harness import print_machine, print_table

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.support.editor import Editor

LINES = 2000
EDITS = 11

# Each marks one value of 12 bits through a ladder of Toffolis, so needs the symbolic tier.
ORACLE = """
// Marks the value {value}.
circuit ladder_{n}(x: QReg<12>, w: QReg<11>) {{
{flips}
  CCNOT(x[0], x[1], w[0]);
  for i in 2..<12 {{
    CCNOT(x[i], w[i - 2], w[i - 1]);
  }}
}}

phase_oracle mark_{n}(x: QReg<12>, w: CleanAncilla<11>)
  implements x == {value}
{{
  within {{
    ladder_{n}(x, w);
  }} apply {{
    Z(w[10]);
  }}
}}

test "mark_{n} changes no bit" {{
  let x = qreg[12];
  let w: CleanAncilla<11> = qreg[11];
  mark_{n}(x, w);
  assert bits_to_int(measure_all(x)) == 0;
}}
"""
MAIN = """
use package.algorithms.textbook@0.1;

fn main() -> BitVec<12> {
  let q = qreg[12];
  let w: CleanAncilla<11> = qreg[11];
  Rz(q[0], 0.1);
  grover<12, 50>(q, oracle: mark_1, clean: w);
  return measure_all(q);
}
"""


def oracle(number, value):
    flips = "\n".join(f"  X(x[{bit}]);" for bit in range(12) if not value >> bit & 1)
    return ORACLE.format(n=number, value=value, flips=flips)


def oracles():
    text, number = MAIN, 0
    while text.count("\n") < LINES:
        text += oracle(number, 61 * number)
        number += 1
    return text


def gates():
    rows = (
        f"  CNOT(q[{n % 12}], q[{(n + 5) % 12}]);"
        if n % 2
        else f"  Rz(q[{n % 12}], {n} * PI / 64);"
        for n in range(LINES)
    )
    return "\n".join(["fn main() {", "  let q = qreg[12];", "  Rz(q[0], 0.1);", *rows, "}"])


def edit(editor, file, text):
    """The seconds from an edit to the arrival of its diagnostics."""
    start = time.perf_counter()
    editor.type(file, text)
    wanted = {"uri": file.as_uri(), "version": editor.versions[file.as_uri()]}
    editor.until(lambda message: wanted.items() <= message.get("params", {}).items())
    return time.perf_counter() - start


def edit_rows(editor, file):
    text = oracles()

    def edits(name, versions):
        times = [edit(editor, file, version) for version in versions]
        median, worst = (f"{1000 * pick(times):.0f}" for pick in (statistics.median, max))
        proofs = editor.report(file)["proofs"]
        return name, median, worst, proofs["new"], proofs["reused"]

    def replacing(old, new, within=text):
        return [within.replace(old, new(n), 1) for n in range(1, EDITS + 1)]

    yield edits("open the file of oracles, and prove them all", [text])
    assert editor.report(file)["ok"]
    yield edits("edit `main`, moving every line", replacing("0.1);", lambda n: "0.2);" + "\n" * n))
    yield edits("change one oracle", replacing(oracle(0, 0), lambda n: oracle(0, n)))
    yield edits("break one oracle", replacing("Z(w[10])", lambda n: f"Z(w[{n % 10}])"))
    yield edits("a half-typed line", replacing("Rz(q[0], 0.1);", lambda n: "Rz(q[0], 0.1"[:n]))
    yield edits("edit a file of plain gates", replacing("0.1)", lambda n: f"0.{n}5)", gates()))


def requests(editor, file, name):
    """Each asks about a call of the routine `name`, or about the whole file or workspace."""
    at = partial(editor.ask, place=file, needle=f"{name}(q)")
    whole = partial(editor.ask, place=file)
    top = {"line": 0, "character": 0}
    return {
        "hover": partial(at, "hover"),
        "completion": partial(at, "completion"),
        "definition": partial(at, "definition"),
        "references": partial(at, "references", context={"includeDeclaration": True}),
        "rename": partial(at, "rename", newName="renamed"),
        "semantic tokens": partial(whole, "semanticTokens/full"),
        "document symbols": partial(whole, "documentSymbol"),
        "workspace symbols": partial(editor.request, "workspace/symbol", {"query": "layer"}),
        "formatting": partial(whole, "formatting", options={"tabSize": 2, "insertSpaces": True}),
        "quick fixes": partial(
            whole, "codeAction", range={"start": top, "end": top}, context={"diagnostics": []}
        ),
    }


def request_times(folder, files, name, repeats):
    """With all the files open, each request is the first after an edit of the last file."""
    file, text, times = files[-1], files[-1].read_text(), defaultdict(list)
    with Editor("--experimental") as editor:
        editor.initialize(folder=folder)
        start = time.perf_counter()
        for each in files:
            editor.type(each, each.read_text())
        assert all(editor.report(each)["ok"] for each in files)
        times["open, and check"].append(time.perf_counter() - start)
        for title, ask in [*requests(editor, file, name).items()] * repeats:
            text += "// more\n"
            times["diagnostics"].append(edit(editor, file, text))
            start = time.perf_counter()
            assert ask() is not None
            times[title].append(time.perf_counter() - start)
    return {title: f"{1000 * statistics.median(some):,.0f}" for title, some in times.items()}


def request_rows():
    columns = []
    for lines, repeats in (66, 5), (2000, 3), (20_000, 1):
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "main.nm")).write_text(inputs.program(lines))
            columns.append(request_times(Path(folder), [file], "layer0", repeats))
    with tempfile.TemporaryDirectory() as folder:
        files = inputs.project(Path(folder), 200)
        columns.append(request_times(Path(folder), files[-40:], "shared0", 1))
    return [(title, *(column[title] for column in columns)) for title in columns[0]]


if __name__ == "__main__":
    print_machine()
    if "requests" not in sys.argv:
        with tempfile.TemporaryDirectory() as folder, Editor("--experimental") as editor:
            editor.initialize()
            header = "edit", "median, ms", "worst, ms", "oracles proved", "proofs reused"
            print_table(header, edit_rows(editor, Path(folder, "main.nm")))
    if "edits" not in sys.argv:
        header = "request, in ms", "66 lines", "2,000 lines", "20,000 lines", "200 files, 40 open"
        print_table(header, request_rows())
