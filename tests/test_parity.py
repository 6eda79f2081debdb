"""The same programs give the same answers through every surface."""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

import nm_core as nm
from nm_core.features import FEATURES
from nm_passes.simon import run_simon
from tests.playground.serving import playground
from tests.support.agent import agent
from tests.support.cli import nm_cli
from tests.support.editor import Editor

EXAMPLES = Path(__file__).parents[1] / "examples"
QASM = 'OPENQASM 3;\ninclude "stdgates.inc";\nqubit[2] x;\nqubit y;\n'
FILES = {
    "tiers.nm": """xor_oracle both(x: QReg<2>, y: QReg<1>) { CCNOT(x[0], x[1], y[0]); }
phase_oracle last<const N: Int>(q: QReg<N>) implements q[N - 1] { Z(q[N - 1]); }
fn main() -> BitVec<8> { let q = qreg[8]; H(q); last(q[0..1]); last(q); return measure_all(q); }""",
    "dirty.nm": """// Ölçüm 😀
xor_oracle kirli(x: QReg<2>, y: QReg<1>, çöp: CleanAncilla<1>) {
  /* 😀 */ CCNOT(x[0], x[1], çöp[0]); CNOT(çöp[0], y[0]);
}""",
    "capped.nm": "const N: Int = 5 * 8;\nfn main() { let q = qreg[1]; repeat N { X(q); } }",
    "half-typed.nm": "fn main() {\n  let q = qreg[2]\n  H(q[0];\n",
    "lib.nm": "pub circuit far<const N: Int>(q: QReg<N>) { X(q[N]); }",
    "importer.nm": "use workspace.lib;\nfn main() { let q = qreg[2]; far(q); }",
    "wide_adapter.nm": """xor_oracle f(x: QReg<5>, y: QReg<1>) { CNOT(x[0], y); }
derive phase_oracle mark from xor_oracle f using MinusAncilla<1>;""",
    "wrong.qasm": f"{QASM}cx x[0], z;",
    "and.qasm": f"{QASM}ccx x[0], x[1], y;",
}
ALL = list(FEATURES)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parity")
    for name, text in FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
    for name in "grover.nm", "adapter_search.nm":
        shutil.copy(EXAMPLES / name, folder)
    shutil.copytree(EXAMPLES / "simon/packages", folder / "packages")
    return folder


@pytest.fixture(scope="module")
def editor():
    with Editor() as editor:
        editor.initialize({"lint": False})
        yield editor


@pytest.fixture(scope="module")
def servers(folder, editor):
    """For each server, a function from a request to its result."""
    with ExitStack() as stack:
        command = [sys.executable, "-m", "nm_tools", "worker"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        worker = stack.enter_context(subprocess.Popen(command, **pipes))
        page, client = stack.enter_context(playground(folder)), stack.enter_context(agent(folder))

        def through_worker(**request):
            print(json.dumps(request), file=worker.stdin, flush=True)
            return json.loads(worker.stdout.readline())["result"]

        def through_editor(op, path, experimental, profile, **fields):
            settings = {"nm": {"experimental": experimental, "profile": profile}}
            editor.notify("workspace/didChangeConfiguration", {"settings": settings})
            if op != "check":
                work = {"uri": Path(path).as_uri(), "op": op, **fields}
                return editor.request("nm/work", work)["result"]
            editor.type(Path(path), Path(path).read_text(encoding="utf-8"))
            return editor.report(Path(path))

        yield {
            "worker": through_worker,
            "language server": through_editor,
            "MCP": lambda op, **fields: client.use(op, **fields),
            "playground": lambda **request: page.ask(request)["result"],
        }


def everywhere(servers, op, file, features, profile, *flags, **fields):
    """The result of each surface but the Python API."""
    switches = [FEATURES[name].flag for name in features]
    results = {
        "command line": nm_cli(op, file, "--json", "--profile", profile, *switches, *flags).json
    }
    settings = {"experimental": dict.fromkeys(features, True), "profile": profile}
    for name, ask in servers.items():
        results[name] = ask(op=op, path=str(file), **settings, **fields)
    return results


def assert_agree(results, expected):
    expected = json.loads(json.dumps(expected))
    for name, result in results.items():
        # The language server adds its fixes to a diagnostic.
        for found in result["diagnostics"]:
            found.pop("fixes", None)
            found.pop("feature", None)
        assert {key: result[key] for key in expected} == expected, name


@pytest.mark.parametrize(
    ("name", "features", "profile", "signs"),
    [
        ("tiers.nm", ALL, "full", {"structural", "exhaustive", "symbolic"}),
        ("tiers.nm", ALL, "frozen", {"structural", "NM-ORACLE-016"}),
        ("tiers.nm", [], "full", {"NM-ORACLE-001"}),
        ("grover.nm", ["genericOracles"], "full", {"symbolic"}),
        ("adapter_search.nm", ["oracleAdapters"], "full", {"structural"}),
        ("adapter_search.nm", ["genericOracles"], "full", {"NM-ADAPTER-001"}),
        ("wide_adapter.nm", ["oracleAdapters"], "frozen", {"NM-ADAPTER-007"}),
        ("wide_adapter.nm", ["oracleAdapters"], "full", {"symbolic"}),
        ("dirty.nm", ALL, "full", {"NM-ORACLE-007"}),
        ("capped.nm", ["comptimeConst"], "frozen", {"NM-COMPTIME-009"}),
        ("capped.nm", ["genericSimon"], "full", {"NM-COMPTIME-001"}),
        ("half-typed.nm", [], "full", {"NM-SYNTAX-001"}),
        ("importer.nm", ALL, "full", {"lib.nm"}),
        ("wrong.qasm", [], "full", {"wrong.qasm"}),
    ],
)
def test_check(servers, editor, folder, name, features, profile, signs):
    program = nm.check(folder / name, experimental=features, profile=profile)
    spans = [found.span for found in program.diagnostics]
    seen = {found.code for found in program.diagnostics} | {s.source.path.name for s in spans}
    assert signs <= seen | {proof.tier for proof in program.proofs.values()}
    diagnostics = [found.to_json() for found in program.diagnostics]
    results = everywhere(servers, "check", folder / name, features, profile)
    assert_agree(results, {"ok": program.ok, "diagnostics": diagnostics, **program.to_json()})

    for found, span in zip(program.diagnostics, spans, strict=True):
        before = span.source.line(span.line)[: span.column - 1]
        start = {"line": span.line - 1, "character": len(before.encode("utf-16-le")) // 2}
        published = editor.published[span.source.path.as_uri()]
        assert (found.code, start) in [(d["code"], d["range"]["start"]) for d in published]
    editor.close(folder / name)


@pytest.mark.parametrize(("profile", "errors"), [("frozen", ["NM-ADAPTER-007"]), ("full", [])])
def test_the_package_tools_keep_to_an_adapters_range(tmp_path, profile, errors):
    (tmp_path / "package.toml").write_text('name = "wide"\nversion = "1.0"\nlicense = "MIT"')
    (file := tmp_path / "main.nm").write_text(FILES["wide_adapter.nm"])
    written = "adapter", "write", file, "-o", tmp_path / "mark.json"
    for command in ("check", file), ("package", "check", tmp_path), written:
        assert nm_cli(*command, "--experimental", "--profile", profile, "--json").codes == errors


def test_run_and_export(servers, folder):
    file = folder / "tiers.nm"
    program = nm.compile_file(file, experimental=True)
    counts = nm.run(program, shots=50, seed=7).counts
    assert len(counts) > 20
    runs = everywhere(servers, "run", file, ALL, "full", "--shots=50", "--seed=7", shots=50, seed=7)
    assert_agree(runs, {"counts": counts, **program.to_json()})
    assert_agree(
        everywhere(servers, "export", file, ALL, "full"), {"text": nm.export(program, "qasm3")}
    )


@pytest.mark.parametrize(("claim", "verdict"), [("x == 3", "proved"), ("x > 1", "refuted")])
def test_verify(servers, folder, claim, verdict):
    roles = {"kind": "xor", "inputs": "x", "outputs": "y", "implements": claim}
    expected = nm.verify_oracle(folder / "and.qasm", **roles)
    assert expected.verdict == verdict
    flags = "--xor", "--inputs=x", "--outputs=y", f"--implements={claim}"
    results = everywhere(servers, "verify", folder / "and.qasm", [], "full", *flags, **roles)
    assert_agree(results, expected.to_json())


@pytest.mark.parametrize(("attempts", "outcome"), [(16, "recovered"), (5, "inconclusive")])
def test_simon_reports_are_the_same_bytes(servers, folder, tmp_path, attempts, outcome):
    plan, written = folder / "plan.json", tmp_path / "run.json"
    fields = json.loads((EXAMPLES / "simon/plan.json").read_text()) | {"attempts": attempts}
    # Five rows fall short of the rank for some seeds only.
    for seed in range(50):
        plan.write_text(json.dumps(fields | {"seed": seed}))
        if (run := run_simon(plan, experimental=True)).outcome == outcome:
            break
    assert run.outcome == outcome
    results = everywhere(servers, "simon", plan, ALL, "full", "-o", written)
    assert_agree(results, run.to_json())
    reports = {results[name]["report"].encode() for name in servers}
    assert reports == {written.read_bytes()} == {run.to_text().encode()}
