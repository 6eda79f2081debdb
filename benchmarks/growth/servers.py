"""Long sessions, many files and large results. The memory is that of the largest process."""

import sys
from pathlib import Path

import server_inputs as inputs
from measuring import Growth, Refusal, Work

from nm_tools.worker import Worker

sys.path.append(str(Path(__file__).resolve().parents[2]))
from tests.support.editor import Editor

_WIDE = """xor_oracle less(x: QReg<64>, out: QReg<1>, c: CleanAncilla<32>) {{
  within {{
    {flips}
    CCNOT(x[0..<32], x[32..<64], c);
    for i in 1..<32 {{ CCNOT(x[i], c[i - 1], c[i]); CCNOT(x[32 + i], c[i - 1], c[i]); }}
  }} apply {{ CNOT(c[31], out[0]); }}
}}"""


def _wide_oracle(turn: int) -> str:
    return _WIDE.format(flips=" ".join(f"X(x[{bit}]);" for bit in range(32) if turn >> bit & 1))


def _ask(*requests: dict) -> None:
    with Worker(defaults={"experimental": True}) as worker:
        assert all(worker.call(request)["result"]["ok"] for request in requests)


def requests(count: int, folder: Path) -> Work:
    return lambda: _ask(*({"op": "check", "source": _wide_oracle(n)} for n in range(count)))


def outcomes(shots: int, folder: Path) -> Work:
    return lambda: _ask({"op": "run", "source": inputs.spread(40), "shots": shots})


def _editing(folder: Path, session) -> Work:
    def work() -> None:
        with Editor("--experimental") as editor:
            editor.initialize(folder=folder)
            session(editor)

    return work


def edits(count: int, folder: Path) -> Work:
    def session(editor: Editor) -> None:
        for turn in range(count):
            editor.diagnostics(folder / "main.nm", _wide_oracle(turn))
            assert editor.ask("semanticTokens/full", folder / "main.nm")
            editor.notices.clear()

    return _editing(folder, session)


def open_files(count: int, folder: Path) -> Work:
    files = inputs.project(folder, count, library=100)

    def session(editor: Editor) -> None:
        for file in files:
            editor.type(file, file.read_text())
        assert all(editor.report(file)["ok"] for file in files)
        assert len(editor.ask("rename", files[0], "shared0", newName="first")["changes"]) > count

    return _editing(folder, session)


def mistakes(count: int, folder: Path) -> Work:
    text = "fn main() { /* ç */ let q = qreg[1]; " + "H(q); X(r); " * count + "}"

    def session(editor: Editor) -> None:
        assert editor.diagnostics(folder / "main.nm", text)
        assert editor.ask("semanticTokens/full", folder / "main.nm")

    return _editing(folder, session)


GROWTH = [
    Growth("worker: requests, each with a new oracle of 97 qubits", 200, requests),
    Growth("worker: shots, each with another outcome", 100_000, outcomes),
    Growth("language server: edits, each to a new oracle", 30, edits),
    Growth("language server: files opened at once, and a rename in all", 30, open_files),
    Growth("language server: mistakes on one line", 3000, mistakes),
]
REFUSALS: list[Refusal] = []
