import asyncio
import json
import sys

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from tests.support.cli import nm_cli
from tests.support.editor import Editor, Refused, position_in
from tests.support.slow import SLOW_TO_CHECK, SLOW_TO_RUN

ORACLE = "phase_oracle mark(q: QReg<1>) implements q == 1 { Z(q); }"
WHOLE = {"start": {"line": 0, "character": 0}, "end": {"line": 9, "character": 0}}


def test_features_are_off_until_negotiated(tmp_path):
    file = tmp_path / "a.nm"
    with Editor() as editor:
        with pytest.raises(Refused) as early:
            editor.request("workspace/symbol", {"query": ""})
        assert early.value.code == -32002
        state = editor.initialize({"enableFeatureCommand": True})["capabilities"]["experimental"]
        assert not any(state["nm"]["features"].values())
        assert [found["code"] for found in editor.diagnostics(file, ORACLE)] == ["NM-ORACLE-001"]
        (fix,) = editor.ask("codeAction", file, range=WHOLE, context={"diagnostics": []})
        assert fix["command"]["arguments"] == ["genericOracles"]

        def configure(**features):
            settings = {"nm": {"experimental": features}}
            editor.notify("workspace/didChangeConfiguration", {"settings": settings})
            return {name for name, is_on in editor.report(file)["features"].items() if is_on}

        assert configure(genericOracle=True) == set()
        shown = [n["params"] for n in editor.notices if n.get("method") == "window/showMessage"]
        assert "Did you mean `genericOracles`?" in shown[0]["message"]
        assert configure(oracleAdapters=True) == {"oracleAdapters", "genericOracles"}
        assert editor.diagnostics(file) == []
        (tmp_path / "nm.toml").write_text("[experimental]\ncomptimeConst = true")
        assert configure(oracleAdapters=False) == {"comptimeConst"}
        editor.request("shutdown")
        editor.notify("exit", None)
        assert editor.process.wait(30) == 0


def call(**fields):
    return json.dumps({"jsonrpc": "2.0", "id": "bad", **fields}).encode()


@pytest.mark.parametrize(
    ("body", "name", "code"),
    [
        (b"{not json", None, -32700),
        (b'"\xff"', None, -32700),
        (b"[" * 100_000, None, -32700),
        (b"[1]", None, -32600),
        (b'{"id": "bad", "method": "shutdown"}', "bad", -32600),
        (call(method=7), "bad", -32600),
        (call(id=[], method="shutdown"), None, -32600),
        (call(method="no/such"), "bad", -32601),
        (call(method="textDocument/hover", params={"position": 3}), "bad", -32602),
        (call(method="textDocument/hover"), "bad", -32602),
        (call(method="nm/report", params=[]), "bad", -32602),
        (call(method="nm/tests", params={"uri": "untitled:none"}), "bad", -32803),
    ],
    ids=range(12),
)
def test_a_malformed_message_gets_an_error_and_the_server_goes_on(editor, body, name, code):
    editor.write(body)
    reply = editor.until(lambda message: "error" in message)
    assert (reply["id"], reply["error"]["code"]) == (name, code)
    assert editor.diagnostics("untitled:a", "fn main() {}") == []


def test_a_run_can_be_cancelled_and_holds_up_no_diagnostics(editor):
    editor.type("untitled:slow", SLOW_TO_RUN)
    running = editor.send("nm/work", {"uri": "untitled:slow", "op": "run"})
    assert editor.diagnostics("untitled:a", "fn main() { nope(); }")
    editor.notify("$/cancelRequest", {"id": running})
    with pytest.raises(Refused) as refusal:
        editor.result(running)
    assert refusal.value.code == -32800


def test_a_check_that_runs_out_of_time_is_an_error_on_the_file():
    with Editor("--time-limit", "0.05") as editor:
        editor.initialize()
        assert [d["code"] for d in editor.diagnostics("untitled:a", SLOW_TO_CHECK)] == [
            "NM-SERVER-003"
        ]


def test_pygls_own_client_reads_the_replies_in_another_encoding():
    text = f"/* 😀 ğ */ {ORACLE}"
    document = types.TextDocumentIdentifier("untitled:a")
    start = len(text[: text.index("mark")].encode())
    assert start != position_in(text, "mark")["character"]

    async def session():
        client = LanguageClient("test", "1")
        client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda _: None)
        await client.start_io(sys.executable, "-m", "nm_tools", "lsp", "--stdio", "--experimental")
        general = types.GeneralClientCapabilities(position_encodings=["utf-8"])
        await client.initialize_async(
            types.InitializeParams(types.ClientCapabilities(general=general))
        )
        item = types.TextDocumentItem(document.uri, "nm", 1, text)
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        found = await client.text_document_hover_async(
            types.HoverParams(document, types.Position(0, start + 1))
        )
        await client.shutdown_async(None)
        client.exit(None)
        await client.stop()
        return found

    hover = asyncio.run(session())
    assert (hover.range.start.character, hover.range.end.character) == (start, start + 4)
    assert "**exhaustive**" in hover.contents.value


@pytest.mark.parametrize(("command", "library"), [("lsp", "pygls"), ("mcp", "mcp")])
def test_a_missing_library_is_answered_with_the_install_command(monkeypatch, command, library):
    monkeypatch.setitem(sys.modules, library, None)
    outcome = nm_cli(command)
    assert outcome.status == 1
    assert "NM-SERVER-007" in outcome.stderr
    assert "pip install" in outcome.stderr
    assert "[tools]" in outcome.stderr
