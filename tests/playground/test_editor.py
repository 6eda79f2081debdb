"""The editor's view, in Chromium."""

import ast
import json
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

import nm_core as nm
from nm_passes.simon import run_simon
from tests.playground.browsing import (
    enter,
    features_on,
    fields_of,
    fragment,
    open_example,
    run,
    saved,
    settle,
    source_in,
    tiles,
)
from tests.support.slow import SLOW_TO_RUN

ORACLE = "xor_oracle f(x: QReg<1>, out: QReg<1>) { CNOT(x, out); }"
MARKUP = "<img src=x onerror=alert(1)></text></svg><script>alert(1)</script>"


def test_features_are_off_until_they_are_switched_on(page):
    assert features_on(page) == []
    enter(page, ORACLE)
    expect(page.locator("#problems")).to_contain_text("NM-ORACLE-001")
    expect(page.locator("#effective")).to_have_text("In effect: no features · full")
    page.get_by_label("genericSimon").check()
    expect(page.locator("#effective")).to_have_text(
        "In effect: genericOracles, genericSimon · full"
    )
    expect(page.locator(".card.proved")).to_contain_text("structural")
    page.get_by_label("genericOracles").uncheck()
    assert features_on(page) == []
    expect(page.locator("#verdicts .card")).to_have_count(0)
    page.get_by_role("button", name="Switch on genericOracles").click()
    expect(page.locator("#verdicts .proved")).to_be_visible()
    assert features_on(page) == ["genericOracles"]


def test_a_mistake_is_refuted_and_its_fix_proved(page):
    open_example(page, "Dirty scratch")
    assert features_on(page) == ["genericOracles"]
    expect(page.locator("#notice")).to_have_text("Switched on genericOracles.")
    shown = tiles(page.locator(".card.refuted"))
    # The scratch holds x[0] & x[1].
    assert shown["input x"].startswith("11")
    assert (shown["expected w[0]"], shown["actual w[0]"]) == ("0", "1")
    expect(page.get_by_alt_text("The circuit of all_three")).to_be_visible()
    expect(page.locator(".underline.error")).to_have_count(1)
    fixed = source_in(page).replace("// Fix: ", "")
    enter(page, fixed)
    (proof,) = nm.compile(fixed, experimental=True).proofs.values()
    expect(page.locator("#verdicts .proved [title]")).to_have_attribute(
        "title", proof.artifact_hash
    )
    expect(page.locator(".underline")).to_have_count(0)


def test_the_circuit_is_redrawn_to_fill_the_page(page):
    open_example(page, "Grover opens a safe")
    page.get_by_label("Routine").select_option("opens")
    drawing = page.get_by_alt_text("The circuit of opens")
    folded = drawing.get_attribute("src")
    page.get_by_role("button", name="Enlarge").click()
    expect(page.locator("#editor")).to_be_hidden()
    expect(drawing).not_to_have_attribute("src", folded)
    assert unquote(drawing.get_attribute("src")).endswith(saved(page, "Save SVG"))


def test_a_place_is_right_after_text_that_is_not_ascii(page):
    enter(page, "fn main() {\n  /* 𝜓𝜓 ığ */ H(missing);\n}")
    page.get_by_role("button", name="line 2").click()
    assert page.evaluate("ace.edit('editor').getSelectedText()") == "missing"


def test_a_run_shows_the_counts_of_the_python_api(page):
    page.get_by_label("Shots").fill("200")
    page.get_by_label("Seed").fill("7")
    run(page)
    expect(page.get_by_alt_text("Histogram")).to_be_visible()
    page.get_by_text("as a table").click()
    cells = page.locator("#histogram td").all_inner_texts()
    counts = nm.run(nm.compile(source_in(page)), 200, 7).counts
    assert dict(zip(cells[::2], map(int, cells[1::2]), strict=True)) == counts
    assert set(counts) == {"00", "11"}
    enter(page, "fn main() {}")
    expect(page.locator("#histogram")).to_contain_text("from before the last change")


def test_a_run_can_be_stopped_and_never_lands_on_newer_text(page):
    bell = source_in(page)
    enter(page, SLOW_TO_RUN)
    page.locator("#run").click()
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("#histogram")).to_have_text("The run was stopped.")
    page.locator("#run").click()
    expect(page.locator("#histogram")).to_have_text("Running…")
    enter(page, bell)
    expect(page.locator("#histogram")).to_have_text("The run was stopped.")
    run(page)
    expect(page.get_by_alt_text("Histogram")).to_be_visible()


def test_simons_rows_and_rank(page):
    open_example(page, "Simon's algorithm")
    page.get_by_label("Seed").fill("1")
    run(page)
    shown = tiles(page.locator("#simon"))
    assert (shown["rank"], shown["null vector"]) == ("4", "10110")
    span = {0}
    lines = [row.split() for row in page.locator("#simon tbody tr").all_inner_texts()]
    assert len(lines) == 10
    for _, bits, rank, *_ in lines:
        span |= {vector ^ int(bits, 2) for vector in span}
        assert len(span) == 2 ** int(rank)
        assert (int(bits, 2) & 0b10110).bit_count() % 2 == 0


def test_a_plan_in_the_workspace_gives_the_canonical_report(page, workspace):
    open_example(page, "simon/plan.json")
    expect(page.locator("#problems")).to_contain_text("Simon plan")
    assert "genericSimon" in features_on(page)
    run(page)
    assert tiles(page.locator("#simon"))["mask"] == "10101"
    assert (
        saved(page, "Save the run artifact") == run_simon(workspace / "simon/plan.json").to_text()
    )
    open_example(page, "simon/main.nm")
    expect(page.locator(".card.proved")).to_contain_text("scrambled<5>")


def test_exports_and_formatting(page):
    enter(page, "fn main(){let q=qreg[1];H(q);}")
    page.get_by_role("button", name="Format").click()
    expect(page.locator("#notice")).to_have_text("Formatted.")
    assert source_in(page) == "fn main() { let q = qreg[1]; H(q); }\n"
    page.get_by_role("tab", name="Export").click()
    for target in "qasm3", "cirq":
        page.get_by_label("Export to").select_option(target)
        settle(page)
        assert saved(page, "Save file") == nm.export(nm.compile(source_in(page)), target)
    ast.parse(page.locator("#export pre").inner_text())


def test_a_link_keeps_the_source_and_the_settings(page, served):
    source = f"// ğ 𝜓 & # % +\n{ORACLE}"
    enter(page, source)
    page.get_by_label("genericOracles").check()
    page.locator("#profile").select_option("frozen")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy link").click()
    expect(page.locator("#notice")).to_contain_text("Link copied")
    link = page.evaluate("navigator.clipboard.readText()")
    assert link.startswith(f"{served.url}#")
    assert fields_of(link) == {"features": "genericOracles", "profile": "frozen", "source": source}
    other = page.context.new_page()
    other.goto(link)
    expect(other.locator("#effective")).to_have_text("In effect: genericOracles · frozen")
    assert source_in(other) == source


def test_back_returns_to_text_that_an_example_replaced(page):
    enter(page, "// mine")
    open_example(page, "Grover opens a safe")
    page.wait_for_url(lambda url: "genericOracles" in url)
    page.go_back()
    expect(page.locator("#editor")).to_contain_text("// mine")
    assert features_on(page) == []


@pytest.mark.parametrize(
    "link", [fragment(ORACLE)[:-9], fragment(" " * (3 << 20))], ids=["cut short", "too large"]
)
def test_a_bad_link_is_named_as_such(page, served, link):
    other = page.context.new_page()
    other.goto(served.url + link)
    expect(other.locator("#notice")).to_contain_text("This link is damaged")
    assert "CNOT(q[0], q[1])" in source_in(other)


def test_source_text_stays_text(page, served):
    text = json.dumps(MARKUP)
    page.goto(served.url + fragment(f"fn main() -> Result<Bit, Error> {{ return err({text}); }}"))
    expect(page.locator("#editor")).to_contain_text("onerror")
    run(page)
    assert "&lt;script&gt;" in unquote(page.get_by_alt_text("Histogram").get_attribute("src"))
    expect(page.locator("#histogram td").first).to_have_text(f"err:{MARKUP}")
    page.goto(served.url + fragment(text, path=MARKUP))
    expect(page.locator("#path")).to_have_text(MARKUP)
    expect(page.locator("#problems")).to_contain_text("<img src=x")
    expect(page.locator("body script, img[src=x], [onerror]")).to_have_count(0)


def test_a_server_that_has_gone_is_named_as_such(page):
    page.route("**/api", lambda route: route.abort())
    enter(page, "fn main() {}")
    expect(page.locator("#problems")).to_contain_text("NM-SERVER-020")
    expect(page.locator("#problems")).to_contain_text("nm playground")
