"""The command, its guards, and the examples that it ships."""

import json
import signal
import subprocess
import sys
from contextlib import closing

import pytest

import nm_core as nm
from nm_tools.cli.app import run_command
from nm_tools.playground.app import MOST_REQUEST_BYTES
from nm_tools.playground.contents import EXAMPLES, examples
from nm_tools.playground.server import listen
from tests.playground.serving import COMMAND, JSON, playground
from tests.support.slow import SLOW_TO_RUN

CHECK = json.dumps({"op": "check", "source": "fn main() {}"})


def codes(reply):
    return [found["code"] for found in reply["result"]["diagnostics"]]


def test_it_listens_on_loopback_alone():
    with listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


def test_a_port_in_use(served, capsys):
    assert run_command(["playground", "--no-browser", "--port", str(served.port)]) == 1
    assert "NM-SERVER-020" in capsys.readouterr().err


def test_a_missing_library_gives_the_install_command(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "django_ace", None)
    assert run_command(["playground", "--no-browser"]) == 1
    assert "[tools]" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("header", "value", "status"),
    [
        ("Host", "localhost:{port}", 200),
        ("Origin", "http://127.0.0.1:{port}", 200),
        ("Host", "site.invalid:{port}", 403),
        ("Host", "localhost.site.invalid", 403),
        ("Host", "", 403),
        ("Origin", "http://site.invalid", 403),
        ("Origin", "http://127.0.0.1:1", 403),
        ("Origin", "null", 403),
    ],
)
def test_foreign_headers_are_refused(served, header, value, status):
    headers = {**JSON, header: value.format(port=served.port)}
    for method, path, body in ("GET", "/", None), ("POST", "/api", CHECK):
        response, text = served.fetch(method, path, body, headers)
        assert response.status == status
        assert (b"NM-SERVER-021" in text) == (status == 403)
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("body", "headers", "status", "kind"),
    [
        (b"{", JSON, 400, "malformed"),
        (b"\xff", JSON, 400, "malformed"),
        (b"[" * 100_000, JSON, 400, "malformed"),
        (b"[]", JSON, 400, "malformed"),
        (b'{"op": "check", "sauce": ""}', JSON, 400, "malformed"),
        (b'{"op": "build", "inputs": 2}', JSON, 400, "malformed"),
        (b'{"op": "cook"}', JSON, 400, "unknown-op"),
        (CHECK, {"Content-Type": "text/plain"}, 400, "malformed"),
        (b" " * (MOST_REQUEST_BYTES + 1), JSON, 413, "too-large"),
        ([b" " * MOST_REQUEST_BYTES, b" "], JSON, 413, "too-large"),
    ],
    ids=range(10),
)
def test_a_bad_request_gets_an_error_and_the_server_goes_on(served, body, headers, status, kind):
    response, text = served.fetch("POST", "/api", body, headers)
    assert (response.status, json.loads(text)["error"]["kind"]) == (status, kind)
    assert served.ask(json.loads(CHECK))["result"]["ok"]


@pytest.mark.parametrize("op", ["open", "check", "verdicts", "chart", "simon"])
def test_nothing_outside_the_workspace_is_read(served, workspace, op):
    for path in "../private.nm", str(workspace.parent / "private.nm"), "linked.nm", "up/private.nm":
        assert codes(served.ask({"op": op, "path": path})) == ["NM-SERVER-006"]


@pytest.mark.parametrize("path", [None, "main"])
def test_no_import_leads_outside_the_workspace(served, workspace, path):
    names = "../private.nm", workspace.parent / "private.nm", "linked.nm"
    sources = [(f'OPENQASM 2.0;\ninclude "{name}";', ".qasm") for name in names]
    sources += [(f"use workspace.{name};", ".nm") for name in ("linked", "up.private")]
    for source, suffix in sources:
        reply = served.ask({"op": "check", "source": source, "path": path and path + suffix})
        # Had the file been read, its own syntax error would be reported.
        places = {found["file"] for found in reply["result"]["diagnostics"]}
        assert places == {path + suffix if path else "<source>"}


def test_only_programs_and_plans_are_offered(served):
    files = served.ask({"op": "contents"})["result"]["files"]
    assert files == ["simon/main.nm", "simon/packages/masks/1.0.0/main.nm", "simon/plan.json"]
    assert codes(served.ask({"op": "open", "path": "notes.txt"})) == ["NM-SERVER-022"]
    for path in "/notes.txt", "/../app.py", "/%2e%2e/app.py", "/ace/../../../widgets.py":
        assert served.fetch("GET", path)[0].status == 404


def test_flags_give_the_first_settings_and_ctrl_c_ends_a_run(tmp_path):
    flags = ("--experimental-comptime-const", "--profile", "frozen")
    with playground(tmp_path, *flags, stderr=subprocess.PIPE) as server:
        first = server.ask({"op": "contents"})["result"]
        assert (first["features"]["comptimeConst"], first["profile"]) == (True, "frozen")
        with closing(server.connect()) as waiting:
            asked = {"op": "run", "source": SLOW_TO_RUN, "profile": "full"}
            waiting.request("POST", "/api", json.dumps(asked), JSON)
            assert server.ask(json.loads(CHECK))["result"]["ok"]
            server.process.send_signal(signal.SIGINT)
            assert json.load(waiting.getresponse())["error"]["kind"] == "cancelled"
        assert server.process.communicate(timeout=30) == (b"", b"")
        assert server.process.returncode == 0


def test_it_opens_a_browser_at_its_address(tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER", "echo opened %s")
    options = {"cwd": tmp_path, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, "--port", "0"], **options) as process:
        printed, opened = process.stdout.readline(), process.stdout.readline()
        process.terminate()
    assert opened.startswith("opened http://127.0.0.1:")
    assert opened.split()[1] in printed.split()


@pytest.mark.parametrize("example", examples(), ids=lambda example: example["file"])
def test_an_example_asks_for_just_what_it_needs(example):
    def faults(features, profile="full"):
        found = nm.check(example["source"], experimental=features, profile=profile).diagnostics
        return [d.code for d in found if d.severity != "note" and d.code != "NM-ORACLE-013"]

    features, expected = example["features"], faults(True)
    assert faults(features) == expected
    assert bool(expected) == example.get("mistake", False)
    assert all(faults(set(features) - {name}) != expected for name in features)
    assert (faults(features, "frozen") != expected) == ("profile" in example)


def test_every_example_is_in_the_menu():
    assert {path.name for path in EXAMPLES.glob("*.nm")} == {e["file"] for e in examples()}


def test_each_instantiation_has_its_own_verdict(served):
    source = """
    xor_oracle f<const N: Int>(x: QReg<N>, out: QReg<1>) implements x[N - 1] { CNOT(x[1], out); }
    phase_oracle wide(x: QReg<6>) { Z(x); }
    fn main() { let x = qreg[3]; let o = qreg[1]; f<2>(x[0..<2], o); f<3>(x, o); }"""
    asked = {"op": "verdicts", "source": source, "experimental": True, "profile": "frozen"}
    verdicts = {v["routine"]: v["verdict"] for v in served.ask(asked)["result"]["verdicts"]}
    assert verdicts == {"f<2>": "proved", "f<3>": "refuted", "wide": "undecided"}


def test_the_servers_own_refusals_are_in_its_language(tmp_path):
    def message(body, headers=JSON):
        return json.loads(turkish.fetch("POST", "/api", body, headers)[1])["error"]["message"]

    with playground(tmp_path, "--lang", "tr") as turkish:
        assert "deneme alanına" in message("{}", {"Host": "example.invalid"})
        assert "değil" in message("{}", {"Content-Type": "text/plain"})
        assert "bayt" in message(" " * (MOST_REQUEST_BYTES + 1))
        assert "bekleniyordu" in message('{"op": "check"}')
        assert "yanıt" in turkish.ask({"op": "contents"})["result"]["unreachable"]["message"]


def test_the_circuit_is_never_that_of_another_text_or_setting(served):
    oracle = {"source": "phase_oracle z(q: QReg<1>) { Z(q); }", "experimental": True}
    assert served.ask({"op": "check", **oracle})["result"]["ok"]
    assert served.ask({"op": "circuit", **oracle})["result"]["routine"] == "z"
    other = {**oracle, "source": oracle["source"].replace(" z(", " y(")}
    assert served.ask({"op": "circuit", **other})["result"]["routine"] == "y"
    assert not served.ask({"op": "circuit", **other, "experimental": False})["result"]["ok"]


def test_a_function_is_described_in_the_names_that_it_has_now(served):
    for name in "ab":
        source = f"xor_oracle f({name}: QReg<1>, y: QReg<1>) {{ CNOT({name}, y); }}"
        result = served.ask({"op": "verdicts", "source": source, "experimental": True})["result"]
        assert result["verdicts"][0]["function"]["anf"] == {"y[0]": f"{name}[0]"}
