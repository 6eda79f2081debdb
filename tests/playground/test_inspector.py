"""The Comptime Inspector's thirty scenarios."""

import hashlib
import json

import pytest
from playwright.sync_api import expect

from tests.playground.browsing import settle, source_in, tiles

# The factor of the base, the budget, and what is left of a value over it.
PRESETS = {
    "register": (25, 100, None),
    "vector": (8, 32, None),
    "repeat": (8, 32, 32),
    "for": (7, 32, 32),
    "sample": (1000, 4096, 4096),
    "collect": (1024, 4096, None),
}
NODES = {"vector": ["vector-param"], "repeat": ["repeat"], "for": ["for-range"]}


@pytest.fixture(scope="module")
def results(served):
    return {lang: served.ask({"op": "inspect", "lang": lang})["result"] for lang in ("en", "tr")}


def test_each_scenario_follows_its_budget(results):
    scenarios = results["en"]["scenarios"]
    assert [(s["preset"], s["base"]) for s in scenarios] == [
        (preset, base) for preset in PRESETS for base in range(1, 6)
    ]
    for scenario in scenarios:
        factor, budget, left = PRESETS[scenario["preset"]]
        requested = factor * scenario["base"]
        effective = left if requested > budget else requested
        figures = [scenario[key] for key in ("requested", "effective", "budget", "profile")]
        assert figures == [requested, effective, budget, "frozen"]
        over = [("NM-COMPTIME-009", "warning" if left else "error")] * (requested > budget)
        assert [(d["code"], d["severity"]) for d in scenario["diagnostics"]] == over
        nodes = scenario["carrier"]["nodes"] if scenario["carrier"] else []
        assert [n["kind"] for n in nodes] == (
            NODES.get(scenario["preset"], []) if effective else []
        )


def test_a_fingerprint_is_of_the_artifact_in_either_language(results):
    english, turkish = (results[lang]["scenarios"] for lang in ("en", "tr"))
    for one, other in zip(english, turkish, strict=True):
        digest = hashlib.sha256(one["artifact"].encode()).hexdigest()
        assert one["fingerprint"] == other["fingerprint"] == f"sha256:{digest}"
        assert json.loads(one["artifact"])["carrier"] == one["carrier"]
        for said, translated in zip(one["diagnostics"], other["diagnostics"], strict=True):
            assert said["message"] != translated["message"]
    assert len({scenario["fingerprint"] for scenario in english}) == 30
    assert results["en"]["words"].keys() == results["tr"]["words"].keys()


def test_the_page_in_both_languages_and_its_deep_link(page, results):
    page.get_by_role("tab", name="Comptime Inspector").click()
    expect(page.locator("#matrix button")).to_have_count(30)
    expect(page.locator("#scenario-title")).to_have_text("repeat count, BASE = 5")
    shown = tiles(page.locator("#scenario"))
    assert shown == {"Requested": "40", "Effective": "32", "Budget": "32"}
    page.get_by_role("button", name="5000 → 4096").click()
    page.get_by_label("Language").select_option("tr")
    page.wait_for_url(lambda url: url.endswith("#view=inspector&scenario=sample-5&lang=tr"))
    page.reload()
    expect(page.locator("#scenario-title")).to_have_text("sample atış sayısı, BASE = 5")
    shown = tiles(page.locator("#scenario"))
    assert shown == {"İstenen": "5000", "Etkin": "4096", "Bütçe": "4096"}
    scenario = results["tr"]["scenarios"][24]
    expect(page.locator("#fingerprint")).to_have_text(scenario["fingerprint"])
    expect(page.locator("#scenario")).to_contain_text("uyarı NM-COMPTIME-009")
    page.get_by_role("link", name="Düzenleyicide aç").click()
    expect(page.locator("#effective")).to_have_text("In effect: comptimeConst · frozen")
    settle(page)
    assert source_in(page) == scenario["source"]
    expect(page.locator("#problems")).to_contain_text("warning NM-COMPTIME-009")
