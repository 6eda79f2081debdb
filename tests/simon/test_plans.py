"""What a plan may say, and what is refused before anything runs."""

import pytest

from nm_passes.simon import run_simon
from tests.support.cli import nm_cli

DENSE = "browser-statevector"


def simon(path, *flags):
    return nm_cli("simon", path, "--json", "--experimental-generic-simon", *flags)


def refusal(path, *flags):
    outcome = simon(path, *flags)
    assert (outcome.status, outcome.json["ok"], outcome.json.get("mask")) == (1, False, None)
    (found,) = [d for d in outcome.json["diagnostics"] if d["severity"] == "error"]
    return found


def test_the_feature_is_off_until_asked_for(plan, tmp_path):
    assert nm_cli("simon", plan(), "--json", "--experimental-generic-oracles").codes == [
        "NM-SIMON-001"
    ]
    (tmp_path / "nm.toml").write_text("[experimental]\ngenericSimon = true\n")
    assert nm_cli("simon", plan(), "--json").json["mask"] == "110"


@pytest.mark.parametrize(
    ("field", "value", "code"),
    [
        ("format", "nm-simon-run", 2),
        ("version", "0.2", 2),
        ("version", 0.1, 2),
        ("seed", None, 2),
        ("seed", True, 2),
        ("seed", "23", 2),
        ("size", 0, 2),
        ("size", 3.5, 2),
        ("attempts", 2, 2),
        ("attempts", 25, 2),
        ("callback", "print(1)", 2),
        ("oracle", "good", 2),
        ("oracle", "package.demo@latest::good", 2),
        ("oracle", "package.../demo@1.0.0::good", 2),
        ("oracle", "package.demo@1.0.0::good\n", 2),
        ("oracle", "package.demo@1.0.0::good); X(x); //", 2),
        ("size", 4, 3),
        ("noise", {"depolarizing": 0.01}, 7),
        ("mitigation", "zne", 7),
        ("backend", "some-qpu", 7),
    ],
)
def test_a_refusal_names_the_field(plan, field, value, code):
    found = refusal(plan(**{field: value}))
    assert found["code"] == f"NM-SIMON-00{code}"
    assert field in found["message"]


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"[]",
        b'{"version": "0.1",}',
        b'{"size": 3, "size": 4}',
        b"\xff\xfe{\x00",
        b"[" * 60_000,
        b" " * 70_000,
    ],
    ids=["empty", "list", "comma", "twice", "utf-16", "deep", "large"],
)
def test_a_damaged_plan(tmp_path, content):
    (tmp_path / "plan.json").write_bytes(content)
    assert refusal(tmp_path / "plan.json")["code"] == "NM-SIMON-002"


def test_a_byte_order_mark_and_crlf_change_nothing(plan, package):
    path = plan()
    clean = run_simon(path, experimental=True)
    for file in path, package:
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert run_simon(path, experimental=True).to_text() == clean.to_text()


@pytest.mark.parametrize("export", ["compressed", "signs", "plain", "absent"])
def test_only_a_square_xor_oracle_will_do(plan, export):
    found = refusal(plan(export))
    assert (found["code"], found["line"]) == ("NM-SIMON-003", 4)
    assert found["file"].endswith("plan.json")


def test_a_private_oracle_and_another_version_are_not_found(plan):
    assert refusal(plan("hidden"))["code"].startswith("NM-NAME-")
    assert refusal(plan(oracle="package.demo@1.0.1::good"))["code"].startswith("NM-PACKAGE-")


@pytest.mark.parametrize(
    ("export", "breach"),
    [("one_to_one", "alone"), ("four_to_one", "together"), ("two_masks", "apart")],
)
def test_a_broken_promise(plan, export, breach):
    found = refusal(plan(export))
    assert (found["code"], found["breach"]) == ("NM-SIMON-004", breach)


@pytest.mark.parametrize("size", [2, 6])
def test_the_frozen_ready_range(plan, size):
    path = plan("folded", size=size, attempts=8 * size, backend=DENSE)
    assert refusal(path, "--profile", "frozen")["code"] == "NM-SIMON-005"
    assert simon(path).json["mask"] == "1" * size


def test_frozen_takes_the_statevector_alone(plan):
    assert refusal(plan(backend="auto"), "--profile", "frozen")["code"] == "NM-SIMON-007"


def test_a_backend_is_never_swapped_for_another(plan):
    assert refusal(plan("curved", backend="stabilizer"))["code"] == "NM-SIMON-007"
    assert refusal(plan("folded", size=90, attempts=90, backend=DENSE))["code"] == "NM-SIMON-005"


def test_an_enormous_plan_is_refused_at_once(plan):
    assert refusal(plan("folded", size=10**12, attempts=10**12))["code"] == "NM-SIMON-005"


def test_nothing_runs_without_the_promise(plan):
    assert refusal(plan("one_to_one"), "--drop-pass", "precondition")["severity"] == "error"
