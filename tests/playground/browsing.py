"""What a visitor does on the page."""

import base64
import zlib
from urllib.parse import parse_qsl, urlencode, urlsplit

from playwright.sync_api import expect

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE = 30_000


def settle(page):
    """Waits until the view in front has all its answers."""
    expect(page.locator("main > div:visible")).to_have_count(1)
    expect(page.locator("[aria-busy]:visible")).to_have_count(0)


def open_example(page, title):
    page.get_by_role("combobox", name="Open").select_option(label=title)
    settle(page)


def enter(page, source):
    page.locator("#editor").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(source)
    settle(page)


def source_in(page):
    return page.evaluate("ace.edit('editor').getValue()")


def features_on(page):
    return page.locator("#features label:has(:checked)").all_inner_texts()


def run(page):
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator("#run")).to_have_text("Run")


def tiles(scope):
    return dict(
        zip(*(scope.locator(f".tiles {t}").all_inner_texts() for t in ("dt", "dd")), strict=True)
    )


def saved(page, link):
    with page.expect_download() as download:
        page.get_by_role("link", name=link).click()
    return download.value.path().read_bytes().decode()


def fragment(source, **fields):
    """A link's fragment, made as the manual says."""
    packed = base64.urlsafe_b64encode(zlib.compress(source.encode())).decode().rstrip("=")
    return "#" + urlencode({**fields, "source": packed})


def fields_of(url):
    fields = dict(parse_qsl(urlsplit(url).fragment))
    source = zlib.decompress(base64.urlsafe_b64decode(fields["source"] + "==")).decode()
    return {**fields, "source": source}
