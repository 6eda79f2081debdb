"""Each of these would take hours or all memory if its limit were checked after the work."""

import pytest

import nm_core as nm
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
    ids=range(18),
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
    program = nm.check(in_main("".join(f"X({'q' * 3000}{i});" for i in range(150))))
    assert len(program.diagnostics) == 100
    assert program.to_json()["omittedDiagnostics"] == 50
    assert max(len(found.message) for found in program.diagnostics) == 2000
