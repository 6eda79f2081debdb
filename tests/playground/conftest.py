import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.playground.browsing import OFFLINE, PATIENCE, settle
from tests.playground.serving import playground

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    """With a Simon project in it, and files beside it that nobody may see."""
    around = tmp_path_factory.mktemp("playground")
    folder = around / "workspace"
    shutil.copytree(EXAMPLES / "simon", folder / "simon")
    (around / "private.nm").write_text("the-private-text")
    (folder / "notes.txt").write_text("the-private-text")
    (folder / "linked.nm").symlink_to(around / "private.nm")
    (folder / "up").symlink_to(around)
    return folder


@pytest.fixture(scope="session")
def served(workspace):
    with playground(workspace, "--lang", "en") as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    chromium = os.environ.get("NM_CHROMIUM") or shutil.which("chromium")
    assert chromium, "These tests need Chromium: put `chromium` on PATH, or name it in NM_CHROMIUM."
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def page(browser, served):
    """The page as it opens. It may raise nothing, break no policy and ask no other server."""
    context = browser.new_context(viewport={"width": 1440, "height": 860})
    context.set_default_timeout(PATIENCE)
    faults = []
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
    own = (served.url, "data:", "blob:")
    context.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
    opened = context.new_page()
    opened.goto(served.url)
    settle(opened)
    yield opened
    context.close()
    assert faults == []
