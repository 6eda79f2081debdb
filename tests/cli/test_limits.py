"""The limits hold through every command, and not only in `nm check`."""

import pytest

from tests.support.cli import nm_cli

COMMANDS = ["run", "export", "export --to qiskit", "transpile", "draw", "estimate", "debug"]
OF_A_LANGUAGE = {"nm": ["test", "lint", "fmt"], "qasm": ["import"]}
USES = [(c, kind) for kind, own in OF_A_LANGUAGE.items() for c in COMMANDS + own]


def nested(kind, depth, count=1):
    if kind == "nm":
        body = "let q = qreg[1];" + f"repeat {count} {{" * depth + "X(q);" + "}" * depth
        return f'fn main() {{ {body} return measure(q); }} test "deep" {{ {body} }}'
    loops = "".join(f"for int i{level} in [1:{count}] {{" for level in range(depth))
    return f'include "stdgates.inc"; qubit q; {loops} x q; {"}" * depth} bit c = measure q;'


def outcome(folder, command, kind, text):
    (file := folder / f"main.{kind}").write_text(text)
    return nm_cli(*command.split(), file, "--json")


@pytest.mark.parametrize(("command", "kind"), USES)
def test_nesting_is_taken_near_the_limit_and_refused_past_it(tmp_path, command, kind):
    assert outcome(tmp_path, command, kind, nested(kind, 196)).status == 0
    refusal = {"nm": "NM-LIMIT-002", "qasm": "NM-QASM-012"}[kind]
    assert refusal in outcome(tmp_path, command, kind, nested(kind, 201)).codes


@pytest.mark.parametrize(("command", "kind"), [use for use in USES if use[0] != "fmt"])
def test_nested_repeats_are_refused_unexpanded(tmp_path, command, kind):
    refusal = {"nm": "NM-ORACLE-009", "qasm": "NM-QASM-012"}[kind]
    assert refusal in outcome(tmp_path, command, kind, nested(kind, 8, 1000)).codes


def test_the_debugger_lists_a_wide_product(tmp_path):
    text = "fn main() { let q = qreg[500]; Ry(q, 0.01); Ry(q[7], 3); Ry(q[9], 1); }"
    (factor,) = outcome(tmp_path, "debug", "nm", text).json["stops"][-1]["state"]
    likeliest = [term["bits"]["q"] for term in factor["amplitudes"][:2]]
    assert likeliest == [bits.ljust(500, "0") for bits in ("00000001", "0000000101")]
