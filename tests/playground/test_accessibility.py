"""The page without a mouse, and under axe-core."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.playground.browsing import open_example, run, settle


def tab_to(page, selector, key="Tab"):
    for _ in range(40):
        page.keyboard.press(key)
        if page.evaluate("wanted => document.activeElement.matches(wanted)", selector):
            return
    pytest.fail(f"{key} never reaches {selector}")


def test_with_the_keyboard_alone(page):
    keyboard = page.keyboard
    tab_to(page, "#example")
    keyboard.press("ArrowDown")
    expect(page.locator("#verdicts .proved")).to_contain_text("opens")
    tab_to(page, "#features :not(:checked)")
    keyboard.press("Space")
    expect(page.locator("#effective")).to_contain_text("comptimeConst")

    tab_to(page, "#editor .ace_scroller")
    keyboard.press("Enter")
    keyboard.type("?")
    expect(page.locator("#summary")).to_have_text("1 error")
    keyboard.press("Escape")
    tab_to(page, "#problems button")
    keyboard.press("Enter")
    keyboard.press("Delete")
    expect(page.locator("#summary")).to_have_text("No errors")
    keyboard.press("Control+Enter")
    expect(page.get_by_alt_text("Histogram")).to_be_visible()

    keyboard.press("Escape")
    tab_to(page, "#outputs [role=tab]")
    keyboard.press("End")
    expect(page.locator("#export")).to_contain_text("OPENQASM 3")

    tab_to(page, "#views [role=tab]", "Shift+Tab")
    keyboard.press("ArrowRight")
    tab_to(page, "#truth button")
    settle(page)
    keyboard.press("Space")
    settle(page)
    expect(page.locator("#truth button").first).to_be_focused()
    expect(page.locator(".signs li").first).to_have_class("minus")

    tab_to(page, "#views [role=tab]", "Shift+Tab")
    keyboard.press("ArrowRight")
    settle(page)
    tab_to(page, "#matrix button")
    keyboard.press("Enter")
    expect(page.locator("#scenario-title")).to_have_text("Register width, BASE = 1")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1440), ("dark", 420)])
def test_axe_finds_nothing(page, scheme, width):
    def examine():
        settle(page)
        found = Axe().run(page)
        assert found.violations_count == 0, found.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 860})
    open_example(page, "Dirty scratch")
    examine()
    open_example(page, "Simon's algorithm")
    run(page)
    examine()
    for tab in "Histogram", "Export", "Oracle Builder", "Comptime Inspector":
        page.get_by_role("tab", name=tab).click()
        examine()
