import io
import json
import subprocess
import sys

import pytest

from nm_tools.worker import Worker
from nm_tools.worker.stdio import serve
from tests.support.slow import SLOW_TO_CHECK

ORACLE = "phase_oracle z(q: QReg<1>) { Z(q); }"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "secret.nm").write_text("classified")
    (outside / "secret.toml").write_text("classified = 1")
    (outside / "shelf/a/1.0").mkdir(parents=True)
    root = outside / "workspace"
    for folder in "on", "linked-settings", "linked-shelf":
        (root / folder).mkdir(parents=True)
    (root / "on/nm.toml").write_text("[experimental]\ngenericOracles = true")
    (root / "on/main.nm").write_text(ORACLE)
    (root / "json.py").write_text("raise SystemExit")
    (root / "link.nm").symlink_to(outside / "secret.nm")
    (root / "linked-settings/nm.toml").symlink_to(outside / "secret.toml")
    (root / "linked-shelf/packages").symlink_to(outside / "shelf")
    return root


@pytest.fixture(scope="module")
def worker(root):
    with Worker(root=root) as worker:
        yield worker


def check(worker, **fields):
    return worker.call({"op": "check", **fields})["result"]


def switched_on(result):
    return {name for name, is_on in result["features"].items() if is_on}


def codes(result):
    return [found["code"] for found in result["diagnostics"]]


def test_each_request_has_its_own_features(worker):
    asked = check(worker, source=ORACLE, experimental={"genericSimon": True}, profile="frozen")
    assert switched_on(asked) == {"genericSimon", "genericOracles"}
    assert (asked["profile"], asked["oracles"][0]["tier"]) == ("frozen", "exhaustive")
    plain = check(worker, source=ORACLE)
    assert (switched_on(plain), codes(plain)) == (set(), ["NM-ORACLE-001"])
    assert switched_on(check(worker, path="on/main.nm")) == {"genericOracles"}
    assert codes(check(worker, source="", experimental={"generic": False})) == ["NM-CONFIG-002"]


def test_a_refusal_reports_the_effective_state_too(worker):
    result = worker.call({"op": "simon", "path": "on/plan.json", "source": "{}"})["result"]
    assert (switched_on(result), codes(result)) == ({"genericOracles"}, ["NM-SIMON-001"])


def test_unsaved_imports_and_parameters(worker):
    source = """use workspace.lib;
    param turn: Angle = 0;
    fn main() -> Bit { let q = qreg[1]; tilt(q, turn); return measure(q[0]); }"""
    overlay = {"lib.nm": "pub circuit tilt(q: QReg<1>, a: Angle) { Rx(q, a); }"}
    request = {"op": "run", "path": "new.nm", "source": source, "overlay": overlay, "shots": 5}
    assert worker.call({**request, "params": {"turn": "PI"}})["result"]["counts"] == {"1": 5}


@pytest.mark.parametrize(
    "fields",
    [
        {"path": "../secret.nm"},
        {"path": "link.nm"},
        {"path": "../new.nm", "source": "use workspace.secret;"},
        {"path": "linked-settings/main.nm", "source": ""},
        {"path": "linked-shelf/main.nm", "source": "use package.a@1.0;"},
        {
            "op": "verify",
            "source": "OPENQASM 3; qubit q;",
            "kind": "phase",
            "inputs": [0],
            "against": {"path": "../secret.nm"},
        },
    ],
)
def test_nothing_outside_the_root_is_read(worker, fields):
    result = check(worker, **fields)
    assert codes(result) == ["NM-SERVER-006"]


@pytest.mark.parametrize(
    "source", ["use workspace.link;", 'OPENQASM 3; include "../secret.nm";', "../secret.nm"]
)
def test_nor_is_it_imported(worker, source):
    result = check(worker, path="new", source=source)
    assert not result["ok"]
    assert "classified" not in json.dumps(result)


def test_settings_above_the_root_are_refused(root):
    (root / "on/inner").mkdir()
    with Worker(root=root / "on/inner") as inner:
        assert codes(check(inner, path="a.nm", source="use workspace.main;")) == ["NM-SERVER-006"]


def exchange(worker, *lines, limit=1 << 20):
    replies = io.BytesIO()
    encoded = (line if isinstance(line, bytes) else json.dumps(line).encode() for line in lines)
    serve(worker, io.BytesIO(b"\n".join(encoded)), replies, limit)
    return list(map(json.loads, replies.getvalue().splitlines()))


@pytest.mark.parametrize(
    ("line", "name", "kind"),
    [
        (b"{not json", None, "malformed"),
        (b'"\xff"', None, "malformed"),
        (b"[" * 100_000, None, "malformed"),
        ([1], None, "malformed"),
        ({"id": 1}, 1, "malformed"),
        ({"id": [], "op": "check", "source": ""}, None, "malformed"),
        ({"id": 1, "op": "chekc"}, 1, "unknown-op"),
        ({"id": 1, "op": "check"}, 1, "malformed"),
        ({"id": 1, "op": "check", "path": "a\0b"}, 1, "malformed"),
        ({"id": 1, "op": "check", "path": "\ud800"}, 1, "malformed"),
        ({"id": 1, "op": "check", "source": "", "shots": 1}, 1, "malformed"),
        ({"id": 1, "op": "run", "source": "", "shots": 0}, 1, "malformed"),
        ({"id": 1, "op": "run", "source": "", "timeLimit": -1}, 1, "malformed"),
        ({"id": 1, "op": "cancel"}, 1, "malformed"),
        ({"id": 1, "op": "check", "source": " " * (3 << 20)}, None, "too-large"),
    ],
    ids=range(15),
)
def test_a_malformed_line_gets_an_error_and_the_worker_goes_on(worker, line, name, kind):
    refusal, answer = exchange(worker, line, b"", {"id": 2, "op": "check", "source": ""})
    assert (refusal["id"], refusal["error"]["kind"]) == (name, kind)
    assert refusal["error"]["code"] == "NM-SERVER-001"
    assert (answer["id"], answer["result"]["ok"]) == (2, True)


def test_cancel(worker):
    cancel = {"id": 2, "op": "cancel", "target": "slow"}
    replies = exchange(
        worker, {"id": "slow", "op": "check", "source": SLOW_TO_CHECK}, cancel, cancel
    )
    assert (replies[0]["id"], replies[0]["error"]["kind"]) == ("slow", "cancelled")
    assert [reply["result"]["cancelled"] for reply in replies[1:]] == [True, False]


def test_the_command_answers_all_that_was_piped_to_it():
    requests = [{"id": n, "op": "check", "source": ORACLE} for n in range(3)]
    requests[1]["experimental"] = False
    done = subprocess.run(
        [sys.executable, "-m", "nm_tools", "worker", "--experimental"],
        input="\ufeff".encode() + "\r\n".join(map(json.dumps, requests)).encode(),
        capture_output=True,
        check=True,
    )
    assert [json.loads(line)["result"]["ok"] for line in done.stdout.splitlines()] == [
        True,
        False,
        True,
    ]
    assert not done.stderr


def test_messages_come_in_the_language_asked_for(worker):
    english, turkish = (check(worker, source=ORACLE, lang=lang) for lang in ("en-GB", "tr"))
    assert codes(english) == codes(turkish)
    assert english["diagnostics"][0]["message"] != turkish["diagnostics"][0]["message"]


@pytest.mark.parametrize("line", [b"{", [1], {"op": "chekc"}, {"op": "check"}, {"op": "cancel"}])
def test_so_do_the_workers_own_errors(worker, turkish_worker, line):
    english, turkish = (exchange(each, line)[0]["error"] for each in (worker, turkish_worker))
    assert english["code"] == turkish["code"]
    assert english["hint"] != turkish["hint"]


@pytest.fixture(scope="module")
def turkish_worker():
    with Worker(defaults={"lang": "tr"}) as worker:
        yield worker


def test_an_overlay_stands_in_for_the_imports_of_a_saved_file(worker, root):
    (root / "saved.nm").write_text("use workspace.lib;\nfn main() { let q = qreg[1]; flip(q); }")
    (root / "lib.nm").write_text("pub circuit flip(q: QReg<1>) { X(q); }")
    assert check(worker, path="saved.nm")["ok"]
    assert not check(worker, path="saved.nm", overlay={"lib.nm": ""})["ok"]


def test_a_test_that_is_not_there_is_no_pass_and_a_failure_is_translated(worker):
    def tested(*titles):
        request = {"op": "test", "source": source, "titles": titles, "lang": "tr"}
        return worker.call(request)["result"]

    body = "let q = qreg[1]; assert bits_to_int(measure_all(q))"
    source = f'test "zero" {{ {body} == 0; }} test "one" {{ {body} == 1; }}'
    assert tested("zero")["ok"]
    for titles in ["zero", "zerro"], []:
        assert (tested(*titles)["ok"], codes(tested(*titles))) == (False, ["NM-TOOL-007"])
    failed = tested("one")
    assert failed["tests"][0]["diagnostics"] == failed["diagnostics"] != []
