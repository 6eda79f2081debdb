"""The two front ends: N/M and OpenQASM."""

from measuring import Growth, Refusal

import nm_core as nm

QASM = 'OPENQASM 3;\ninclude "stdgates.inc";\nqubit[2] q;\n'


def lines(form, count):
    """A form for each number `{n}` from 0, with `{m}` the next."""
    return "".join(form.format(n=n, m=n + 1) + "\n" for n in range(count))


def program(body, declarations="", width=2):
    return f"{declarations}\nfn main() {{\nlet q = qreg[{width}];\n{body}}}\n"


def checking(text_of, ok=True):
    def prepare(size, _):
        text = text_of(size)

        def work():
            assert nm.Compiler().attempt(text, experimental=True).ok == ok

        return work

    return prepare


def importing(size, folder):
    for n in range(size):
        (folder / f"part{n}.nm").write_text(f"pub circuit c{n}(q: QReg<2>) {{ H(q); }}")
    main = folder / "main.nm"
    main.write_text(program(lines("c{n}(q);", size), lines("use workspace.part{n};", size)))
    return lambda: nm.compile_file(main)


def routines(count):
    declarations = "const K{m}: Int = K{n} + 1; circuit c{n}(q: QReg<2>) {{ Rz(q, K{n}); }}"
    return program(lines("c{n}(q);", count), "const K0: Int = 0;" + lines(declarations, count))


def branches(count):
    return program(lines("let m{n} = measure(q[0]); if m{n} == 1 {{ X(q[1]); }} // {n}", count))


GROWTH = [
    Growth("compile N/M: gates", 50_000, checking(lambda n: program(lines("Rz(q[1], {n}.5);", n)))),
    Growth("compile N/M: routines and constants", 2000, checking(routines)),
    Growth("compile N/M: locals, measured bits, branches and comments", 3000, checking(branches)),
    Growth("compile N/M: imported files", 300, importing),
    Growth(
        "compile N/M: unknown names",
        3000,
        checking(lambda n: program(lines("let alpha{n} = 1; X(alpah{n});", n)), ok=False),
    ),
    Growth(
        "read OpenQASM: calls of a defined gate at new angles",
        15_000,
        checking(lambda n: QASM + "gate g(t) a { rz(t / 2) a; }" + lines("g({n}.5) q[0];", n)),
    ),
    Growth(
        "read OpenQASM: rounds of a loop",
        20_000,
        checking(lambda n: f"{QASM}for int i in [1:{n}] rz(pi / i) q[i % 2];"),
    ),
]


def refusal(title, code, text_of, name="main.nm"):
    return Refusal(title, f"check {name} --experimental", lambda: {name: text_of()}, f"NM-{code}")


DOUBLING = "circuit c{n}(q: QReg<2>, a: Angle) {{ c{m}(q, 2 * a); c{m}(q, 2 * a + 1); }}"
QASM_DOUBLING = "gate g{m}(t) a {{ g{n}(2 * t) a; g{n}(2 * t + 1) a; }}"

REFUSALS = [
    refusal("5,000 nested blocks", "LIMIT-002", lambda: program("if true {" * 5000 + "}" * 5000)),
    refusal("`9 ** 9 ** 9`", "COMPTIME-007", lambda: "const N: Int = 9 ** 9 ** 9;"),
    refusal("60 MB of gates", "LIMIT-001", lambda: program("H(q);" * 12_000_000)),
    refusal("40 layers on 10^6 qubits", "ORACLE-009", lambda: program("H(q);" * 40, width=10**6)),
    refusal(
        "nested loops of 10^5",
        "ORACLE-009",
        lambda: program("for i in 0..<10 ** 5 { for j in 0..<i { Rz(q, j); } }"),
    ),
    refusal(
        "100,002 instantiations",
        "ORACLE-009",
        lambda: program(
            "for i in 0..<100002 { c<i>(q); }", "circuit c<const N: Int>(q: QReg<2>) { H(q); }"
        ),
    ),
    refusal(
        "calls that double 60 times, at new angles",
        "ORACLE-009",
        lambda: program(
            "c0(q, 1);", lines(DOUBLING, 60) + "circuit c60(q: QReg<2>, a: Angle) { Rz(q, a); }"
        ),
    ),
    refusal(
        "the same in OpenQASM",
        "QASM-012",
        lambda: QASM + "gate g0(t) a { rz(t) a; }" + lines(QASM_DOUBLING, 60) + "g60(1) q[0];",
        "main.qasm",
    ),
]
