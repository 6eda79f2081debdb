"""Each of these would take hours or all memory if its limit were checked after the work."""

import pytest

import nm_core as nm
from nm_passes.monomorphize import program
from nm_passes.monomorphize.state.frame import Build
from nm_passes.parse.nm import tokens
from tests.support.programs import codes, counts, in_main


def chain(depth, calls="c{next}(q);", kind="circuit", last="X(q);"):
    links = "".join(
        f"{kind} c{i}(q: QReg<1>) {{ {calls.format(next=i + 1)} }}\n" for i in range(depth)
    )
    return in_main(
        "let q = qreg[1]; c0(q); return measure(q);",
        f"{links} {kind} c{depth}(q: QReg<1>) {{ {last} }}",
    )


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (chain(100, "c{next}(q); c{next}(q);"), "ORACLE-009"),
        (chain(100, "c{next}(q); c{next}(q);", last="barrier(q);"), "ORACLE-009"),
        (in_main("let q = qreg[1];" + "repeat 1000 {" * 20 + "X(q);" + "}" * 20), "ORACLE-009"),
        (
            in_main("let q = qreg[1];" + "within {" * 100 + "X(q);" + "} apply {}" * 100),
            "ORACLE-009",
        ),
        (in_main("let q = qreg[1]; for i in 0..<10 ** 30 { Rz(q, i); }"), "ORACLE-009"),
        (
            in_main("let q = qreg[1]; for i in 0..<10 ** 5 { for j in 0..<i { Rz(q, j); } }"),
            "ORACLE-009",
        ),
        (in_main("let q = qreg[1]; repeat 10 ** 9 { let m = measure(q); }"), "ORACLE-009"),
        (in_main("let q = qreg[10 ** 6]; for i in 0..<1000 { Rx(q, i); }"), "ORACLE-009"),
        (in_main("let q = qreg[10 ** 6]; for i in 0..<10 ** 6 { H(q[0..=i]); }"), "ORACLE-009"),
        (
            in_main(
                "let q = qreg[1]; for i in 0..<10 ** 5 {"
                "if i > 0 { within { for j in 0..<10 ** 5 { Rz(q, j); } } apply {} } }"
            ),
            "ORACLE-009",
        ),
        (in_main("let q = qreg[1]; for i in 0..<10 ** 7 { Rz(q, 2 * i + 1); }"), "ORACLE-009"),
        (in_main("let q = qreg[1]; repeat 10 ** 9 { if measure(q) { return; } }"), "LIMIT-004"),
        (in_main(f"GPhase(0x{'f' * 20_000} * 0);"), "COMPTIME-007"),
        (in_main("sample 10 ** 9 + 1 {}"), "COMPTIME-009"),
        (chain(5000), "LIMIT-003"),
        (in_main("if true {" * 5000 + "}" * 5000), "LIMIT-002"),
        (in_main("if false {} else " * 5000 + "{}"), "LIMIT-002"),
        (in_main("let q = qreg[1];" + "inv @ " * 5000 + "X(q);"), "LIMIT-002"),
        (in_main("let q = qreg[1]; X(q" + "[0]" * 5000 + ");"), "LIMIT-002"),
        (in_main("let n = " + "-" * 5000 + "1;"), "LIMIT-002"),
        (in_main("let n = " + "1 ** " * 5000 + "1;"), "LIMIT-002"),
        (chain(190, "if true {{" * 190 + "c{next}(q);" + "}}" * 190), "LIMIT-002"),
    ],
    ids=range(22),
)
def test_past_a_limit(text, code):
    assert codes(text) == [f"NM-{code}"]


@pytest.mark.parametrize(
    "text",
    [
        chain(199, "for i in 0..<1 {{ if i == 0 {{ c{next}(q); }} }}"),
        chain(100, "c{next}(q); c{next}(q);", last="").replace("c0(q);", "c0(q); X(q);"),
        in_main(
            "let q = qreg[1];" + "repeat 1 {" * 199 + "X(q);" + "}" * 199 + "return measure(q);"
        ),
        in_main("let q = qreg[1]; repeat 10 ** 30 {} X(q); return measure(q);"),
        in_main("return " + "(" * 199 + "1" + ")" * 199 + ";"),
        in_main("return 1" + " + 1 - 1" * 20_000 + ";"),
    ],
    ids=range(6),
)
def test_up_to_a_limit(text):
    assert counts(text, shots=1) == {"1": 1}


def test_the_frozen_gate_and_instantiation_limits_are_exact():
    def gates(count):
        return in_main(f"let q = qreg[1]; pow({count}) @ X(q); let m = measure(q);")

    def instances(count):
        calls = "".join(f"c<{k}>(q);" for k in range(count))
        return in_main(f"let q = qreg[1]; {calls}", "circuit c<const K: Int>(q: QReg<1>) {}")

    for make, most in ((gates, 10**5), (instances, 256)):
        assert codes(make(most), profile="frozen") == []
        assert codes(make(most + 1), profile="frozen") == ["NM-ORACLE-009"]


def test_source_size(tmp_path):
    (tmp_path / "big.nm").write_text("//" + "x" * (1 << 20))
    assert nm.check(tmp_path / "big.nm").ok
    with pytest.raises(nm.CompileError, match="NM-LIMIT-001"):
        nm.check(tmp_path / "big.nm", profile="frozen")


def test_diagnostics_are_bounded_in_number_and_length():
    checked = nm.check(in_main("".join(f"X({'q' * 3000}{i});" for i in range(150))))
    assert len(checked.diagnostics) == 100
    assert checked.to_json()["omittedDiagnostics"] == 50
    assert max(len(found.message) for found in checked.diagnostics) == 2000


@pytest.mark.parametrize(
    "text",
    [
        in_main("let q = qreg[10 ** 6]; " + "barrier(q);" * 40),
        in_main(
            "let q = qreg[1]; for i in 0..<400 { for j in 0..<400 { c<i, j>(q); } }",
            "circuit c<const I: Int, const J: Int>(q: QReg<1>) {}",
        ),
        in_main(
            "let q = qreg[1]; c0(q, 1);",
            "".join(
                f"circuit c{i}(q: QReg<1>, a: Angle) {{ c{i + 1}(q, 2*a); c{i + 1}(q, 2*a+1); }}"
                for i in range(40)
            )
            + "circuit c40(q: QReg<1>, a: Angle) { Rz(q, a); }",
        ),
    ],
    ids=["wide statements", "instances", "new angles"],
)
def test_what_is_sure_to_pass_a_limit_is_refused_early(text, monkeypatch):
    builds = []
    monkeypatch.setattr(program, "Build", lambda *given: builds.append(Build(*given)) or builds[0])
    assert codes(text) == ["NM-ORACLE-009"]
    assert len(builds[0].instances) < 2000
    assert sum(len(op.wires) for op in builds[0].stack[0].ops) <= 10**6


@pytest.mark.parametrize(
    "body",
    [
        "for i in 0..<200 { barrier(q); } return 1;" + "barrier(q);" * 20_000,
        "for i in 0..<200 { barrier(q[0..=i % 99]); } let q = q[0];"
        + "barrier(q);" * 20_000
        + "return 1;",
        "for i in 0..<1000 { c<i % 200>(q[0]); } return 1;",
        "for i in 0..<2000 { if i < 9 { for j in 0..<1000 { Rz(q[0], j); } } } return 1;",
    ],
    ids=["a return", "a new meaning", "the same instances", "a branch"],
)
def test_a_forecast_refuses_nothing_that_fits(body):
    text = in_main(
        "let q = qreg[100]; return run(q);",
        f"circuit c<const K: Int>(q: QReg<1>) {{}} algorithm run(q: QReg<100>) -> Int {{ {body} }}",
    )
    assert nm.compile(text, experimental=True, profile="frozen").ok


def test_tokens_are_counted_across_the_pieces_of_a_file(monkeypatch):
    text = in_main("let q = qreg[2]; // two\n CNOT(q[0], q[1]); return ok(1.5e-3);")
    whole = tokens.tokenize(text)
    for at_once in (1, 2, 3, 7):
        monkeypatch.setattr(tokens, "_AT_ONCE", at_once)
        assert tokens.tokenize(text) == whole
    assert len(whole.texts) == 33 + 1
    monkeypatch.setattr(tokens, "MOST_TOKENS", 33)
    assert "NM-LIMIT-001" not in codes(text)
    monkeypatch.setattr(tokens, "MOST_TOKENS", 32)
    assert codes(text) == ["NM-LIMIT-001"]


def test_a_long_sum_of_measured_bits():
    terms = " + ".join(["m"] * 9000)
    assert counts(in_main(f"let q = qreg[1]; X(q); let m = measure(q); return {terms};"), 1) == {
        "9000": 1
    }
