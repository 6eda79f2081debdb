"""Bad and unsupported input: a located diagnostic, never a crash and never a guess."""

import random
import re

import pytest

import nm_core as nm
from tests.qasm.test_programs import MEASURED, PROGRAMS
from tests.support.reading import THREE, TWO, counts, refusal

START = THREE + "qubit[2] q; bit[2] c; c = measure q;\n"

# The code, and the text that the diagnostic must point at.
REFUSED = {
    "h q[0]\nx q[1];": ("001", "]"),
    "h q[0] @;": ("001", "@"),
    "rx(\u22121) q;": ("001", "\u2212"),
    "/* h q;": ("001", "/*"),
    "qubit input;": ("001", "input"),
    "OPENQASM 4;": ("001", "4"),
    "break;": ("001", "break;"),
    "if (true) { qubit r; }": ("001", "qubit r;"),
    "rx(" + "9" * 5000 + ") q;": ("001", "9" * 5000),
    "extern f(int) -> int;": ("002", "extern"),
    "defcal x $0 { play(a); }": ("002", "defcal"),
    "complex z = 1;": ("002", "complex"),
    "while (c[0]) { c[0] = measure q[0]; }": ("002", "while (c[0])"),
    "for int i in [0:3] { if (c[0]) break; x q; }": ("002", "break;"),
    "float a = 0; if (c[0]) a = 1;": ("002", "if (c[0])"),
    "int n; if (c[0]) { c[0] = measure q[1]; n = 1; }": ("002", "if (c[0])"),
    "if (c[0] && measure q[1]) x q;": ("002", "measure q[1]"),
    "pow(0.5) @ rz(3 * pi) q;": ("002", "pow(0.5) @ rz(3 * pi) q;"),
    "x $0;": ("002", "$0"),
    "opaque g a; g q;": ("002", "g q;"),
    "hh q;": ("003", "hh"),
    "x r[0];": ("003", "r"),
    "gate g a { g a; }": ("003", "g"),
    "gate g a { x q[0]; }": ("003", "q"),
    "int n; def f() { n = 1; } f();": ("003", "n"),
    "gate h a { }": ("004", "h"),
    "bit q;": ("004", "q"),
    "gate g a, a { }": ("004", "a"),
    "rx q[0];": ("005", "rx q[0];"),
    "ctrl @ x q[0];": ("005", "ctrl @ x q[0];"),
    "x c[0];": ("006", "c[0]"),
    "c[0] = measure q;": ("006", "c[0] = measure q;"),
    "c = 4;": ("006", "4"),
    'c = "101";': ("006", '"101"'),
    "const int n = 1; n = 2;": ("006", "n"),
    "gate g a { reset a; }": ("006", "reset a;"),
    "x q[0.5];": ("006", "0.5"),
    "x q[2];": ("007", "2"),
    "x q[1:0];": ("007", "1:0"),
    "qubit[0] r;": ("007", "0"),
    "cx q[0], q[0];": ("008", "q[0]"),
    "qubit[3] r; cx q, r;": ("008", "cx q, r;"),
    "rx(1 / 0) q;": ("009", "1 / 0"),
    "rx(1e999) q[0];": ("009", "1e999"),
    "rx(sqrt(-1)) q;": ("009", "sqrt(-1)"),
    "rx(9 ** 9 ** 9) q;": ("009", "9 ** 9 ** 9"),
    'include "other.inc";': ("010", 'include "other.inc";'),
    "x q[int(c)];": ("011", "int(c)"),
    "input float a;": ("011", "input float a;"),
    "qubit[10 ** 12] r;": ("012", "10 ** 12"),
    "pow(10 ** 30) @ x q[0];": ("012", "pow(10 ** 30) @ x q[0];"),
    "for int i in [0:10 ** 30] x q;": ("012", "for int i in [0:10 ** 30]"),
    "for int i in [0:10 ** 9] rx(i) q;": ("012", "for int i in [0:10 ** 9]"),
    "for int i in [0:9999] for int j in [0:9999] rx(i + j) q;": ("012", "for int j in [0:9999]"),
}


@pytest.mark.parametrize("text", REFUSED, ids=lambda text: text[:40])
def test_each_refusal_points_at_its_cause(text):
    found = refusal(START + text)
    assert (found.code.removeprefix("NM-QASM-"), found.span.text) == REFUSED[text]
    assert found.message
    assert found.hint


@pytest.mark.parametrize(
    "text",
    [
        "rx(" + "(" * 5000 + "1" + ")" * 5000 + ") q;",
        "rx(" + "-" * 5000 + "1) q;",
        "{" * 5000 + "}" * 5000,
        "if (c[0]) " * 5000 + "x q;",
        "x q" + "[0]" * 5000 + ";",
        "inv @ " * 5000 + "x q;",
        "def f() { f(); } f();",
        "while (true) { }",
        "gate g0 a { x a; }" + "".join(f"gate g{i + 1} a {{ g{i} a; g{i} a; }}" for i in range(60)),
        "def f0(qubit a) { x a; }"
        + "".join(f"def f{i + 1}(qubit a) {{ f{i}(a); f{i}(a); }}" for i in range(60))
        + "f60(q[0]);",
        "int n = int(c);" + "n = n * n;" * 60,
    ],
    ids=lambda text: text[:20],
)
def test_what_would_never_end_meets_a_limit(text):
    found = refusal(START + text, profile="frozen")
    assert found.code == "NM-QASM-012"
    assert found.span


@pytest.mark.parametrize(
    "text",
    [
        "rx(" + "(" * 195 + "pi" + ")" * 195 + ") q;",
        "rx(pi" + " + 0" * 200_000 + ") q;",
        "if (true) {" * 195 + "x q;" + "}" * 195,
        "gate g0(t) a { rx(t) a; }"
        + "".join(f"gate g{i + 1}(t) a {{ g{i}(t) a; }}" for i in range(195))
        + "g195(pi) q;",
    ],
    ids=lambda text: text[:20],
)
def test_nesting_within_the_limit_is_read(text):
    assert counts(START + text + "c = measure q;") == {"11": 64}


def test_several_mistakes_are_reported_once_each():
    lines = ["qreg q[2];", "qreg r[2;", "h r[0];", "cx q[0];", "gate g a { h a b; foo a; }", "g q;"]
    program = nm.check(TWO + "\n".join(lines))
    found = [(d.code[-3:], d.span.line) for d in program.diagnostics]
    assert found == [("001", 4), ("005", 6), ("001", 7), ("003", 7)]


def test_a_missing_library_is_named_once():
    (only,) = nm.check("OPENQASM 3; qubit[2] q; h q[0]; cx q[0], q[1];").diagnostics
    assert 'include "stdgates.inc";' in only.hint


def test_no_damage_to_a_program_crashes_the_parser():
    rng = random.Random(1)
    programs = [re.findall(r'"[01]*"|\w+|\S', text) for text in (*PROGRAMS, *MEASURED)]
    words = sorted({word for program in programs for word in program})
    refused = 0
    for _ in range(1500):
        tokens = list(rng.choice(programs))
        place = rng.randrange(len(tokens))
        tokens[place : place + rng.randrange(2)] = rng.sample(words, rng.randrange(2))
        text = re.sub(r"(?<=[-+*<>=!&|]) (?=[=*+<>&|])", "", " ".join(tokens))
        program = nm.Compiler().attempt(
            START.replace("[2] q", "[4] q").replace("q;\n", "q[0:1];") + text, profile="frozen"
        )
        assert program.ok or all(d.span for d in program.diagnostics)
        refused += not program.ok
    assert 500 < refused < 1400
