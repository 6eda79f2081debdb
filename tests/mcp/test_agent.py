import json
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import MCPError

from tests.support.agent import agent
from tests.support.slow import SLOW_TO_RUN

WRONG = "xor_oracle both(x: QReg<2>, out: QReg<1>) implements x == 3 { CNOT(x[0], out[0]); }"
RIGHT = WRONG.replace("CNOT(x[0],", "CCNOT(x[0], x[1],")
MAIN = """fn main() -> Bit {
  let x = qreg[2]; let out = qreg[1];
  X(x); both(x, out);
  return measure(out[0]);
}"""


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with agent(tmp_path_factory.mktemp("workspace")) as client:
        yield client


def test_the_tools_describe_themselves(client):
    tools = {tool.name: tool for tool in client.send("list_tools").tools}
    assert set(tools) == {"check", "run", "verify", "export", "estimate", "explain", "simon"}
    for tool in tools.values():
        assert tool.description
        assert tool.input_schema["type"] == "object"
        assert {"source", "path", "experimental"} <= tool.input_schema["properties"].keys()
    assert tools["verify"].input_schema["required"] == ["kind", "inputs"]


def test_the_reference_is_the_manuals_page(client):
    (resource,) = client.send("list_resources").resources
    (page,) = client.send("read_resource", resource.uri).contents
    assert page.text == (Path(__file__).parents[2] / "docs/language.md").read_text(encoding="utf-8")
    with pytest.raises(MCPError):
        client.send("read_resource", "nm://docs/other.md")


def test_an_agent_can_read_a_counterexample_and_mend_its_oracle(client):
    off = client.use("check", source=WRONG)
    assert off["diagnostics"][0]["code"] == "NM-ORACLE-001"
    assert not any(off["features"].values())
    (found,) = client.use("check", source=WRONG, experimental=True)["diagnostics"]
    example = found["counterexample"]
    assert (example["registers"]["x"], example["expected"], example["actual"]) == ("10", "0", "1")
    assert client.use("explain", code=found["code"])["examples"]
    program = {"source": RIGHT + MAIN, "experimental": {"genericOracles": True}}
    assert client.use("check", **program)["oracles"][0]["tier"] == "structural"
    assert client.use("run", **program, shots=9)["counts"] == {"1": 9}
    assert client.use("explain", **program)["oracles"][0]["implements"] == "x == 3"
    assert client.use("estimate", **program)["routines"][0]["toffoliCount"] == 1
    assert "ccx" in client.use("export", **program)["text"]


def test_verify_against_another_circuit(client):
    head = 'OPENQASM 3; include "stdgates.inc"; qubit[2] x; qubit y;'
    roles = {"source": f"{head} ccx x[0], x[1], y;", "kind": "xor", "inputs": "x", "outputs": [2]}
    assert client.use("verify", **roles, implements="x == 3")["verdict"] == "proved"
    other = client.use("verify", **roles, against={"source": f"{head} cx x[0], y;"})
    assert (other["verdict"], other["counterexample"]["input"][:2]) == ("refuted", "10")


def test_bad_calls_are_errors_that_say_why(client):
    result = client.send("call_tool", "run", {"source": "", "shots": "many"})
    assert result.is_error
    assert "$.shots" in result.content[0].text
    with pytest.raises(MCPError, match="Unknown tool"):
        client.send("call_tool", "draw", {"source": ""})
    assert client.use("check", path="../a.nm")["diagnostics"][0]["code"] == "NM-SERVER-006"


def test_giving_up_on_a_call_frees_the_server(client):
    with pytest.raises(MCPError):
        client.send("call_tool", "run", {"source": SLOW_TO_RUN}, 0.3)
    assert client.send("call_tool", "check", {"source": ""}, 30).structured_content["ok"]


def test_a_malformed_line_gets_an_error_and_the_server_goes_on():
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    call = {"jsonrpc": "2.0", "id": 1}
    exchanges = [
        (b"{not json", -32700),
        (b"\xff", -32700),
        (b"[1]", -32600),
        (b'{"id": 1}', -32600),
        ({**call, "method": 7}, -32600),
        ({**call, "method": "initialize", "params": hello}, None),
        ({**call, "method": "no/such"}, -32601),
        ({**call, "method": "tools/call", "params": {"name": 7}}, -32602),
        (
            {
                **call,
                "method": "tools/call",
                "params": {"name": "check", "arguments": {"source": ""}},
            },
            None,
        ),
    ]
    command = [sys.executable, "-m", "nm_tools", "mcp"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        for line, code in exchanges:
            server.stdin.write(
                (line if isinstance(line, bytes) else json.dumps(line).encode()) + b"\n"
            )
            server.stdin.flush()
            assert json.loads(server.stdout.readline()).get("error", {}).get("code") == code
    assert server.returncode == 0
