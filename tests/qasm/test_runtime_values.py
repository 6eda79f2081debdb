"""A program gives the same bits whether its values are measured or written as constants."""

import random

import nm_core as nm
from tests.support.reading import THREE, counts

START = """qubit[2] known; x known[1];
bit[3] c ZERO; bit[3] d ZERO; uint[3] u = 0; int[3] n = 0; bool f = false;
def probe(qubit[2] known, bit b) -> bit { bit r = READ1; if (b) return r; r = READ0; return r; }
"""
END = "bit[3] last_u = bit[3](u); bit[3] last_n = bit[3](n); bit last_f = f;"


def statement(rng, depth):
    def bit():
        return f"{rng.choice('cd')}[{rng.randrange(3)}]"

    def test():
        tests = [bit(), f"!{bit()}", "f", "c == d", "u > 2", "n < 0", f"{bit()} && u != 1", "n[2]"]
        return rng.choice(tests)

    def block():
        return "{ " + " ".join(statement(rng, depth - 1) for _ in range(rng.randint(1, 3))) + " }"

    match rng.randrange(14 if depth else 10):
        case 0 | 1 | 2:
            return f"{bit()} = READ{rng.randrange(2)};"
        case 3:
            return f"{bit()} = {rng.choice([bit(), '1', f'{bit()} ^ {bit()}', 'f'])};"
        case 4:
            return rng.choice(
                ["c = d;", "d = ~c;", "c <<= 1;", "d = rotr(d, 1);", "c = bit[3](u);"]
            )
        case 5:
            return rng.choice(["u += 3;", "u = uint[3](c);", "u[1] = f;", "u = ~u;", "u -= n % 3;"])
        case 6:
            return rng.choice(["n -= 3;", "n = int[3](d);", "n = n * u;", "n = popcount(c) - 2;"])
        case 7:
            return f"f = {test()};"
        case 8:
            return f"{bit()} = probe(known, {bit()});"
        case 9:
            return f"{{ bit local NOUGHT; f = local; local = READ1; {bit()} = local; }}"
        case 10:
            return f"if ({test()}) {block()}"
        case 11:
            return f"if ({test()}) {block()} else {block()}"
        case 12:
            return f"for int i in [1:3] {block()}"
    return f"switch (u) {{ case 0, 3 {block()} case 6 {block()} default {block()} }}"


def filled(text, **words):
    for word, meaning in words.items():
        text = text.replace(word, meaning)
    return THREE + text


def test_measured_values_behave_as_constants_do():
    rng, compared = random.Random(1), 0
    for _ in range(200):
        text = START + "\n".join(statement(rng, 2) for _ in range(6)) + END
        constant = filled(text, READ0="0", READ1="1", ZERO="= 0", NOUGHT="= 0")
        measured = filled(
            text, READ0="measure known[0]", READ1="measure known[1]", ZERO="", NOUGHT=""
        )
        attempt = nm.Compiler().attempt(measured)
        if attempt.ok:
            assert counts(measured, shots=1) == counts(constant, shots=1), measured
            compared += 1
        else:
            assert attempt.diagnostics[0].code in ("NM-QASM-002", "NM-QASM-012")
    assert compared > 100
