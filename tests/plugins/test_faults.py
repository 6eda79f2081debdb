"""A plugin's faults stay its own."""

import pytest

import nm_core as nm
from nm_core.plugins import first_party
from tests.support.cli import nm_cli
from tests.support.installing import python

HEAD = "import nm_core as nm\nNM_API = 1\n"
CRASHING = f"""{HEAD}
@nm.compiler_pass(rewrites="module")
def divide(module):
    return 1 / 0

@nm.compiler_pass
def leave(module):
    raise SystemExit(0)

@nm.hookimpl
def nm_monomorphize():
    return [divide, leave, nm.Pass(name="absent", run="no_such_module:run")]
"""


def listed(distribution):
    report = nm_cli("plugins", "--json")
    assert report.status == 0
    return next(row for row in report.json["plugins"] if row["distribution"] == distribution)


def only_diagnostic(*arguments):
    outcome = nm_cli(*arguments, "--json")
    assert outcome.status == 1
    (found,) = outcome.json["diagnostics"]
    return found


def test_a_plugin_is_listed_with_its_version_and_offers(install):
    install("acme-tools", CRASHING, "tools")
    assert listed("acme-tools") == {
        "name": "tools",
        "distribution": "acme-tools",
        "version": "1.2",
        "offers": {"pass": ["divide", "leave", "absent"]},
        "error": None,
    }
    assert "acme-tools 1.2 (tools)\n  pass     divide, leave, absent\n" in nm_cli("plugins").stdout


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("import no_such_library", "No module named 'no_such_library'"),
        ("def (", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("import nm_core", "needs the line `NM_API = 1`"),
        ("NM_API = 2", "written for plugin API 2, and this compiler has API 1"),
        (HEAD + "@nm.hookimpl\ndef nm_backends(): return []", "`nm_backends` is not a hook"),
        (HEAD + "def nm_backend(): return []", "lacks the decorator `@nm.hookimpl`"),
        (HEAD + "@nm.hookimpl\ndef nm_backend(): return [len]", "`nm_backend` returned a"),
        (HEAD + "@nm.hookimpl\ndef nm_backend(): return {}['k']", "KeyError: 'k'"),
        (HEAD + "@nm.hookimpl\ndef nm_backend(job): return []", "PluginValidationError"),
    ],
)
def test_a_broken_plugin_is_listed_and_harms_nothing_else(install, source, words):
    install("acme-sim", source, "acme")
    install("zeta-tools", CRASHING)
    assert words in listed("acme-sim")["error"]
    assert listed("zeta-tools")["offers"]
    assert nm_cli("run", "main.nm").status == nm_cli("export", "main.nm").status == 0
    found = only_diagnostic("run", "main.nm", "--backend", "acme")
    assert found["code"] == "NM-PLUGIN-003"
    assert "acme-sim" in found["message"]
    assert words in found["message"]


def test_an_unknown_name_gets_a_suggestion_and_word_of_broken_plugins(install):
    install("acme-sim", "raise ImportError")
    found = only_diagnostic("run", "main.nm", "--backend", "statevecter")
    assert found["code"] == "NM-PLUGIN-001"
    assert found["hint"].startswith("Did you mean `statevector`?")
    assert "failed to load (acme-sim)" in found["hint"]


def test_a_known_plugin_that_is_missing_gets_its_install_command(install, monkeypatch):
    monkeypatch.setitem(first_party.FOLDERS, "nm-exporter-quil", "nm_exporters/quil")
    monkeypatch.setitem(first_party.OFFERED_BY, ("Exporter", "quil"), "nm-exporter-quil")
    found = only_diagnostic("export", "main.nm", "--to", "quil")
    assert found["code"] == "NM-PLUGIN-002"
    assert "pip install " in found["hint"]
    assert "nm_exporters/quil" in found["hint"]
    assert "nm-exporter-quil is not installed: pip install" in nm_cli("plugins").stdout


@pytest.mark.parametrize(
    ("name", "words"),
    [("divide", "ZeroDivisionError"), ("leave", "SystemExit"), ("absent", "no_such_module")],
)
def test_an_exception_in_a_pass_names_the_plugin(install, name, words):
    install("acme-tools", CRASHING)
    found = only_diagnostic("check", "main.nm", "--add-pass", name)
    assert found["code"] == "NM-PLUGIN-004"
    assert f"the pass `{name}` of acme-tools failed" in found["message"]
    assert words in found["message"]


def test_the_traceback_comes_on_request(install, monkeypatch):
    install("acme-tools", CRASHING)
    install("acme-sim", "import no_such_library", "acme")
    monkeypatch.setenv("NM_TRACEBACK", "1")
    with pytest.raises(ZeroDivisionError):
        nm_cli("check", "main.nm", "--add-pass", "divide")
    with pytest.raises(ModuleNotFoundError):
        nm_cli("run", "main.nm", "--backend", "acme")
    assert nm_cli("plugins").status == 0


def test_two_plugins_with_one_name_are_both_named(install):
    install("acme-tools", CRASHING)
    install("zeta-tools", CRASHING)
    found = only_diagnostic("check", "main.nm", "--add-pass", "divide")
    assert (
        found["message"] == "`divide` (acme-tools) and `divide` (zeta-tools) compete for one name"
    )


def test_strangers_can_be_left_out(install):
    install("acme-tools", CRASHING)
    with pytest.raises(nm.CompileError, match="NM-PLUGIN-001"):
        nm.Compiler(strangers=False).compile_file("main.nm", add_passes=["divide"])


def test_a_faulty_plugin_given_by_hand_is_refused_at_once():
    class Forgetful:
        def nm_backend(self):
            return []

    with pytest.raises(nm.CompileError, match="lacks the decorator"):
        nm.Compiler([Forgetful()])


def test_an_unused_plugin_is_not_even_imported(install, tmp_path):
    install("acme-heavy", "import numpy\nNM_API = 1")
    script = """import sys
from nm_tools.cli.app import run_command
assert run_command(["check", "main.nm"]) == 0
print(sorted({"acme_heavy", "numpy", "networkx", "nm_core.pipeline.guard"} & set(sys.modules)))
assert run_command(["run", "main.nm"]) == run_command(["export", "main.nm"]) == 0
print("acme_heavy" in sys.modules)
"""
    lines = python(tmp_path / "site", "-c", script).stdout.splitlines()
    assert (lines[1], lines[-1]) == ("[]", "False")
