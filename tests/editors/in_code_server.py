"""Tries the packaged extension in a real editor. It needs code-server, so is not in CI.

Run: python tests/editors/in_code_server.py EXTENSION.vsix FOLDER_FOR_SCREENSHOTS
"""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
TESTS = """test "a flip <b>flips</b>" { let q = qreg[1]; X(q); assert measure(q[0]) == 1; }
test "a wrong claim" { let q = qreg[1]; assert measure(q[0]) == 1; }
"""
SETTINGS = {
    "nm.path": str(Path(sys.executable).with_name("nm")),
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "files.autoSave": "off",
    "git.enabled": False,
    "remote.autoForwardPorts": False,
    "telemetry.telemetryLevel": "off",
}


@contextmanager
def code_server(extension, home):
    """The address and the password of an editor on a workspace of examples."""
    (home / "data/User").mkdir(parents=True)
    (home / "data/User/settings.json").write_text(json.dumps(SETTINGS))
    shutil.copytree(EXAMPLES / "simon", home / "work/simon")
    shutil.copy(EXAMPLES / "grover.nm", home / "work")
    (home / "work/checks.nm").write_text(TESTS)
    password = secrets.token_hex()
    (home / "config.yaml").write_text(f"bind-addr: 127.0.0.1:0\npassword: p{password}\n")
    command = ["code-server", f"--config={home}/config.yaml", f"--user-data-dir={home}/data"]
    command += [f"--extensions-dir={home}/extensions"]
    offline = {**os.environ, "EXTENSIONS_GALLERY": "{}"}
    subprocess.run([*command, "--install-extension", extension], check=True, env=offline)
    command += ["--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=offline) as server:
        try:
            lines = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stdout)
            yield f"{next(filter(None, lines))[0]}/?folder={home}/work", f"p{password}"
        finally:
            server.terminate()


def palette(page, text, shown):
    page.keyboard.press("F1")
    page.locator(".quick-input-box input").fill(text)
    expect(page.locator(".quick-input-list .monaco-list-row.focused")).to_contain_text(shown)
    page.keyboard.press("Enter")
    expect(page.locator(".quick-input-widget")).to_be_hidden()


def command(page, title):
    palette(page, f">{title}", title)


def go_to(page, line, column):
    palette(page, f":{line}:{column}", f"line {line}")


def tour(page, pictures):
    status = page.locator(".statusbar")
    result = page.frame_locator("iframe.webview").frame_locator("#active-frame")
    page.get_by_role("treeitem", name="grover.nm").dblclick()
    expect(status).to_contain_text("0 of 4 features")
    page.keyboard.press("F8")
    expect(page.locator(".marker-widget")).to_contain_text("NM-ORACLE-001")
    page.keyboard.press("Escape")
    page.keyboard.press("Control+.")
    expect(page.get_by_text("Turn on genericOracles")).to_be_visible()
    page.keyboard.press("Enter")
    expect(status).to_contain_text("1 of 4 features, 1 proved")

    command(page, "N/M: Run")
    expect(result.locator("tr").first).to_contain_text("011011")
    go_to(page, 29, 16)
    command(page, "Show or Focus Hover")
    expect(page.locator(".monaco-hover:visible")).to_contain_text("in tier symbolic")
    page.screenshot(path=pictures / "hover.png")
    page.keyboard.press("Escape")

    go_to(page, 18, 1)
    page.keyboard.press("Control+Shift+K")
    expect(status).to_contain_text("0 proved")
    command(page, "N/M: Draw Circuit")
    expect(result.get_by_alt_text("The circuit")).to_be_visible()
    page.keyboard.press("F8")
    expect(page.locator(".marker-widget")).to_contain_text("expected: 1")
    page.screenshot(path=pictures / "counterexample.png")
    page.keyboard.press("Escape")

    command(page, "Testing: Focus on Test Explorer View")
    explorer = page.locator(".test-explorer")
    expect(explorer).to_contain_text("plan.json")
    command(page, "Test: Run All Tests")
    explorer.locator(".monaco-tl-twistie.collapsed").click()
    outcomes = {"plan.json": "passed", "<b>flips</b>": "passed", "a wrong claim": "failed"}
    for name, outcome in outcomes.items():
        row = explorer.locator(".monaco-list-row", has_text=name)
        expect(row.locator(f".codicon-testing-{outcome}-icon")).to_be_visible()


def main(extension, pictures):
    expect.set_options(timeout=30_000)
    with (
        tempfile.TemporaryDirectory() as home,
        code_server(extension, Path(home)) as (address, password),
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        page = browser.new_page(viewport={"width": 1600, "height": 950}, locale="en-GB")
        page.goto(address)
        page.locator("input[type=password]").fill(password)
        page.keyboard.press("Enter")
        try:
            tour(page, pictures)
        finally:
            page.screenshot(path=pictures / "last.png")
            shutil.copytree(Path(home, "data/logs"), pictures / "logs", dirs_exist_ok=True)
    print("The extension works.")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
