"""Proofs and promises."""

from measuring import Growth, Refusal

import nm_core as nm

TOFFOLI = (
    "h {t}; cx {b},{t}; tdg {t}; cx {a},{t}; t {t}; cx {b},{t}; tdg {t}; cx {a},{t}; t {t}; h {t};"
    "t {b}; cx {a},{b}; t {a}; tdg {b}; cx {a},{b};\n"
)


def compiling(source):
    return lambda: nm.compile(source, experimental=True)


def sum_oracle(bits, folder):
    a, b = f"x[0..<{bits}]", f"x[{bits}..<{2 * bits}]"
    return compiling(f"""use package.arithmetic@0.1;
    xor_oracle f(x: QReg<{2 * bits}>, out: QReg<{bits}>) implements {a} + {b} {{
      within {{ add({a}, {b}); }} apply {{ for i in 0..<{bits} {{ CNOT(x[{bits} + i], out[i]); }} }}
    }}""")


def decomposed_and(count, folder):
    chain = ["x[0]", *(f"w[{i}]" for i in range(count - 1))]
    steps = [TOFFOLI.format(t=chain[i], a=chain[i - 1], b=f"x[{i}]") for i in range(1, count)]
    head = f'OPENQASM 2.0; include "qelib1.inc"; qreg x[{count}]; qreg y[1]; qreg w[{count - 1}];'
    text = "".join([head, *steps, f"cx {chain[-1]},y[0];", *reversed(steps)])

    def work():
        assert nm.verify_oracle(text, "xor", "x", "y", "w").verdict == "proved"

    return work


def wrong_comparison(bits, folder):
    a, b = f"x[0..<{bits}]", f"x[{bits}..<{2 * bits}]"
    source = f"""use package.arithmetic@0.1;
    xor_oracle f(x: QReg<{2 * bits}>, out: QReg<1>) implements {a} <= {b} {{
      less_than({a}, {b}, out);
    }}"""

    def work():
        assert nm.check(source, experimental=True).diagnostics[-1].code == "NM-ORACLE-021"

    return work


def many_oracles(count, folder):
    oracle = """xor_oracle f{0}(x: QReg<12>, out: QReg<1>, w: CleanAncilla<1>)
      implements x == {0} {{ equals_const<12, {0}>(x, out, w); }}\n"""
    return compiling("use package.arithmetic@0.1;" + "".join(map(oracle.format, range(count))))


def balanced(bits, folder):
    return compiling(f"""use package.algorithms.textbook@0.1;
    xor_oracle f(x: QReg<{bits}>, out: QReg<1>) {{
      CNOT(x[0], out);
      for i in 2..<{bits} {{ CCNOT(x[i - 1], x[i], out); }}
    }}
    fn main() -> BitVec<{bits}> {{
      let x = qreg[{bits}];
      let out = qreg[1];
      return deutsch_jozsa(x, out, oracle: f);
    }}""")


def doubling():
    lines = ["circuit c0(x: QReg<8>) { T(x[0]); }"]
    lines += [f"circuit c{i + 1}(x: QReg<8>) {{ c{i}(x); c{i}(x); }}" for i in range(26)]
    return {"main.nm": "\n".join([*lines, "phase_oracle f(x: QReg<8>) { c26(x); }"])}


def power():
    return {"main.nm": "phase_oracle f(x: QReg<8>) { pow(40000000) @ T(x[0]); }"}


GROWTH = [
    Growth("Prove an adder against `a + b`: bits", 300, sum_oracle),
    Growth("Prove an AND in Clifford+T, from OpenQASM: inputs", 500, decomposed_and),
    Growth("Refute a comparator's clause: bits", 300, wrong_comparison),
    Growth("Prove many oracles: oracles", 100, many_oracles),
    Growth("Check `constant_or_balanced`: inputs", 1000, balanced),
]
REFUSALS = [
    Refusal(
        "An oracle of 26 doubled calls", "check --experimental main.nm", doubling, "NM-ORACLE-016"
    ),
    Refusal(
        "An oracle with `pow(40000000)`", "check --experimental main.nm", power, "NM-ORACLE-016"
    ),
]
