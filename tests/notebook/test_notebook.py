"""The example notebook, and then some cells of our own, in one real kernel."""

import base64
import re
import shutil
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import nbformat
import pytest
from nbclient import NotebookClient
from traitlets.config import Config

NOTEBOOK = Path(__file__).parents[2] / "examples" / "find_the_bug.ipynb"
WRONG = "xor_oracle f(x: QReg<1>, y: QReg<1>) { X(x); } // <script>alert(1)</script>"
CELLS = {
    "kept": "%%nm kept\nfn main() { let q = qreg[1]; H(q); }",
    "probabilities": "nm.run(kept)",
    "wrong": f"%%nm kept --experimental\n{WRONG}",
    "stale": "'kept' in globals()",
    "feature off": f"%%nm\n{WRONG}",
    "imports": "%%nm\nuse workspace.lib;\nfn main() { let q = qreg[1]; flip(q); }",
    "nothing to draw": "%%nm\nconst N: Int = 1;",
    "bad flag": "%%nm --nonsense\nfn main() {}",
    "bad routine": "%%nm --routine mian\nfn main() { let q = qreg[1]; }",
}


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebook")
    (folder / "lib.nm").write_text("pub circuit flip(q: QReg<1>) { X(q); }")
    notebook = nbformat.read(shutil.copy(NOTEBOOK, folder), as_version=4)
    labels = [cell.source.splitlines()[-1].partition("  #")[0] for cell in notebook.cells] + list(
        CELLS
    )
    notebook.cells += [
        nbformat.v4.new_code_cell(source, metadata={"tags": ["raises-exception"]})
        for source in CELLS.values()
    ]
    # The kernel listens on Unix sockets, whose paths must be short.
    with tempfile.TemporaryDirectory() as sockets, pytest.MonkeyPatch.context() as patch:
        patch.setenv("IPYTHONDIR", str(folder / "ipython"))
        patch.setenv("LC_ALL", "C.UTF-8")
        config = Config({"KernelManager": {"transport": "ipc", "ip": f"{sockets}/kernel"}})
        NotebookClient(notebook, timeout=120, config=config).execute(cwd=folder)
    return {label: cell.get("outputs") for label, cell in zip(labels, notebook.cells, strict=True)}


def shown(outputs, label, kind):
    (data,) = [output.data for output in outputs[label] if "data" in output]
    return data[kind]


def table(html):
    return dict(re.findall(r"<th[^>]*>(.*?)</th><td[^>]*>(.*?)</td>", html))


def drawn(html):
    picture = base64.b64decode(re.search(r'base64,(.*?)"', html)[1])
    return " ".join(ElementTree.fromstring(picture).itertext())


def complaint(outputs, label):
    return "".join(output.get("text", "") for output in outputs[label])


def test_the_oracle_is_drawn_before_the_extension_is_loaded(outputs):
    assert "w[1]" in drawn(shown(outputs, "nm.compile(oracle)", "text/html"))


def test_the_bug_is_found_and_the_fix_proved(outputs):
    wrong = table(shown(outputs, "check(oracle)", "text/html"))
    assert (wrong["verdict"], wrong["fault"], wrong["qubit"]) == (
        "refuted",
        "dirty-ancilla",
        "w[1]",
    )
    assert wrong["input"].startswith("x = 110")
    assert table(shown(outputs, "check(fixed)", "text/html"))["verdict"] == "proved"


@pytest.mark.parametrize(
    ("label", "hits"),
    [
        ("search(oracle)", range(200)),
        ("search(fixed)", range(935, 985)),
        ("nm.run(program, shots=1000, seed=7)", range(935, 985)),
    ],
)
def test_only_the_fixed_search_finds_eleven(outputs, label, hits):
    count = int(dict(map(str.split, shown(outputs, label, "text/plain").splitlines()))["1101"])
    assert count in hits
    words = " ".join(ElementTree.fromstring(shown(outputs, label, "image/svg+xml")).itertext())
    assert f"({count})" in words


def test_a_cell_is_compiled_drawn_and_kept(outputs):
    assert table(shown(outputs, "}", "text/html")) == {"eleven": "proved (symbolic)"}
    assert "H" in drawn(shown(outputs, "kept", "text/html"))
    assert "50.0%" in shown(outputs, "probabilities", "image/svg+xml")
    assert "flip" in drawn(shown(outputs, "imports", "text/html"))
    assert "ok=True" in shown(outputs, "nothing to draw", "text/plain")


def test_a_wrong_cell_fails_and_its_text_stays_text(outputs):
    html = shown(outputs, "wrong", "text/html")
    assert "NM-ORACLE-014" in html
    assert "&lt;cell&gt;:2:" in html
    assert "&lt;script&gt;" in html
    assert "<script>" not in html
    assert "did not compile" in complaint(outputs, "wrong")
    assert shown(outputs, "stale", "text/plain") == "False"
    assert "NM-ORACLE-001" in shown(outputs, "feature off", "text/plain")


def test_misuse_gets_a_message(outputs):
    assert "--nonsense" in complaint(outputs, "bad flag")
    assert "no routine or test `mian`" in complaint(outputs, "bad routine")
