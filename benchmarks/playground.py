"""What a visitor of the playground waits for, in Chromium.

python benchmarks/playground.py
"""

import os
import shutil
import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import server_inputs as inputs
from harness import print_machine, print_table
from playwright.sync_api import Page, sync_playwright

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.playground.browsing import OFFLINE
from tests.playground.serving import playground

# Runs in the page, so the driver's own round trips are not counted.
_WAITING = """
window.until = async (isDone, start) => {
  do await new Promise(requestAnimationFrame);
  while (!isDone());
  return performance.now() - start;
};
window.isAnswered = (id) => document.querySelector(`#${id}:not([aria-busy]) > *`);
window.hasPicture = (id) => document.querySelector(`#${id}:not([aria-busy]) img`)?.complete;
"""
_LOADED = "until(() => hasPicture('circuit'), 0)"
_TYPE = """async (text) => {
  const start = performance.now();
  ace.edit("editor").insert(text);
  const checked = await until(() => isAnswered("problems"), start);
  return [checked, await until(() => hasPicture("circuit"), start)];
}"""
_RUN = """async () => {
  const start = performance.now();
  document.getElementById("run").click();
  return until(() => hasPicture("histogram"), start);
}"""
PROGRAMS = (
    ("16 lines", inputs.program(16), ""),
    ("2,000 lines", inputs.program(2000), ""),
    ("20,000 lines", inputs.program(20_000), ""),
    ("500,000 shots, 220,000 outcomes", inputs.spread(18), "500000"),
)


def row(page: Page, title: str, source: str, shots: str) -> list[str]:
    page.locator("#shots").fill(shots)
    page.evaluate("ace.edit('editor').selectAll()")
    page.evaluate(_TYPE, source)
    typing = [page.evaluate(_TYPE, " ") for _ in range(3)]
    first, *later = (page.evaluate(_RUN) for _ in range(3))
    page.get_by_role("tab", name="Circuit").click()
    medians = map(statistics.median, zip(*typing, strict=True))
    return [title, *(f"{time:,.0f}" for time in medians), f"{first:,.0f} → {min(later):,.0f}"]


if __name__ == "__main__":
    print_machine()
    chromium = os.environ.get("NM_CHROMIUM") or shutil.which("chromium")
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=OFFLINE).new_page()
        page.add_init_script(_WAITING)
        with playground(folder, "--experimental") as served:
            page.goto(served.url)
            loading = "loading the page", "", f"{page.evaluate(_LOADED):,.0f}", ""
            header = "in the browser, ms", "key to diagnostics", "to circuit", "Run to histogram"
            print_table(header, [loading, *(row(page, *program) for program in PROGRAMS)])
