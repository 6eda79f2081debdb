"""The wheel holds all that the page needs, with the links to `examples/` resolved."""

import os
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from tests.playground.serving import playground

ROOT = Path(__file__).parents[2]


def test_it_serves_from_the_wheel(tmp_path):
    site, home = tmp_path / "site", tmp_path / "home"
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    home.mkdir()
    # So that the answers can only be the wheel's.
    with (site / "nm_tools/playground/examples/grover.nm").open("a") as example:
        example.write("// installed")
    with playground(home, env={**os.environ, "PYTHONPATH": str(site)}) as served:
        sources = {
            e["file"]: e["source"] for e in served.ask({"op": "contents"})["result"]["examples"]
        }
        assert sources["grover.nm"] == (ROOT / "examples/grover.nm").read_text() + "// installed"
        for file in (ROOT / "nm_tools/playground/static").iterdir():
            assert served.fetch("GET", f"/{file.name}")[1] == file.read_bytes()
        assert served.fetch("GET", "/ace/ace.js")[0].status == 200
