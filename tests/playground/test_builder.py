"""The Oracle Builder, with what it builds held against the dense matrix."""

import numpy as np
import pytest
from playwright.sync_api import expect

import nm_core as nm
from tests.playground.browsing import features_on, run, settle, source_in

FEATURES = {"genericOracles": True, "oracleAdapters": True}


def values_of(source, inputs):
    """What an XOR oracle with one output does to |x, 0>."""
    oracle = nm.compile(source, experimental=True).module.oracles[0]
    matrix = nm.unitary(oracle.body, oracle.width)
    return [round(matrix[x + (1 << inputs), x].real) for x in range(1 << inputs)]


def table_in(page):
    return [int(bit) for bit in page.locator("#truth button").all_inner_texts()]


@pytest.fixture
def builder(page):
    page.get_by_role("tab", name="Oracle Builder").click()
    settle(page)
    return page


def test_from_an_expression_to_the_editor(builder):
    builder.get_by_role("textbox", name="Expression").fill("x % 3 == 0")
    settle(builder)
    wanted = [int(x % 3 == 0) for x in range(8)]
    assert table_in(builder) == wanted
    signs = builder.locator(".signs li").all_inner_texts()
    assert [int(sign[0] != "+") for sign in signs] == wanted
    expect(builder.locator("#adapter")).to_contain_text("not runnable")
    builder.get_by_role("link", name="Open with the adapter").click()
    expect(builder.locator("#verdicts .proved")).to_have_count(2)
    assert "oracleAdapters" in features_on(builder)
    assert values_of(source_in(builder), 3) == wanted
    run(builder)
    expect(builder.get_by_alt_text("Histogram")).to_be_visible()


def test_from_clicks_on_the_table(builder):
    for x in 0, 7:
        builder.get_by_role("button", name=f"Bit 0 of f({x})").click()
    settle(builder)
    wanted = [1, 0, 0, 1, 0, 1, 1, 0]
    assert values_of(builder.locator("#built pre").inner_text(), 3) == wanted
    for inputs in "1", "3":
        builder.get_by_label("Inputs").fill(inputs)
    assert table_in(builder) == wanted
    builder.wait_for_url(lambda url: "table=1,0,0,1,0,1,1,0" in url)
    builder.reload()
    settle(builder)
    assert table_in(builder) == wanted
    expect(builder.locator("#built .proved")).to_be_visible()


def test_a_refusal_leaves_no_proof_on_show(builder):
    builder.get_by_role("textbox", name="Expression").fill("x[3] <b>")
    expect(builder.locator("#built .error")).to_be_visible()
    expect(builder.locator("#builder .proved")).to_have_count(0)
    builder.get_by_label("Inputs").fill("0")
    expect(builder.locator("#built")).to_contain_text("Inputs:")


@pytest.mark.parametrize("name", ["f", "x", "w", "minus", "spare"])
def test_the_preview_samples_the_spectrum_whatever_the_name(served, name):
    asked = {"op": "build", "name": name, "inputs": 4, "expression": "x == 11"}
    built = served.ask({**asked, "experimental": FEATURES})["result"]
    assert built["scratch"] > 0
    counts = nm.run(nm.compile(built["adapter"]["source"], experimental=True), 4000, 1).counts
    assert np.isclose(counts["0000"] / 4000, (14 / 16) ** 2, atol=0.03)


def test_the_preview_keeps_to_the_frozen_range(served):
    def adapter(inputs, **fields):
        asked = {"op": "build", "inputs": inputs, "expression": "x[0] ^ x[1]", "profile": "frozen"}
        return served.ask({**asked, "experimental": FEATURES, **fields})["result"]["adapter"]

    assert adapter(4)["ok"]
    assert "NM-ADAPTER-007" in [found["code"] for found in adapter(5)["diagnostics"]]
    assert "NM-ADAPTER-001" in [d["code"] for d in adapter(4, experimental=False)["diagnostics"]]
    assert adapter(4, kind="phase") is None
    assert adapter(2, outputs=2) is None
