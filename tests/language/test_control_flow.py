"""Random programs on basis states give what the same program gives in Python."""

import random

import pytest

from tests.support.programs import counts


class Twins:
    """Writes each construct twice: in N/M, and in Python with lists of bits for registers."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.functions = 0
        self.names = 0

    def fresh(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def qubit(self, loops):
        return f"q[({self.rng.choice(['0', *loops])} + {self.rng.randrange(3)}) % 3]"

    def value(self, names, loops, depth=2):
        kind = self.rng.randrange(6 if depth else 3)
        if kind == 0:
            return (qubit := self.qubit(loops)).join(("measure(", ")")), qubit
        if kind < 3:
            return (self.rng.choice([*names, *names, *loops, "0", "1", "2"]),) * 2
        (a, x), (b, y) = (self.value(names, loops, depth - 1) for _ in range(2))
        if kind == 3 and self.functions:
            callee = f"f{self.rng.randrange(self.functions)}"
            return f"{callee}(q, {a}, {b})", f"{callee}(q, {x}, {y})"
        operator = self.rng.choice("+-^&|")
        return f"({a} {operator} {b})", f"({x} {operator} {y})"

    def condition(self, names, loops):
        (a, x), (b, y) = (self.value(names, loops, 1) for _ in range(2))
        ours, theirs = self.rng.choice([("&&", "and"), ("||", "or")])
        if self.rng.random() < 0.5:
            return f"{a} < {b}", f"{x} < {y}"
        return f"{a} == 1 {ours} {b} != 0", f"{x} == 1 {theirs} {y} != 0"

    def block(self, names, loops, depth):
        names = list(names)
        pairs = [self.statement(names, loops, depth) for _ in range(self.rng.randint(1, 3))]
        lines = [f"    {line}" for _, text in pairs for line in text.split("\n")]
        return " ".join(text for text, _ in pairs), "\n".join(lines)

    def statement(self, names, loops, depth):
        kind = self.rng.randrange(9 if depth else 5)
        qubit = self.qubit(loops)
        if kind < 2:
            return f"X({qubit});", f"{qubit} ^= 1"
        if kind == 2:
            return f"reset({qubit});", f"{qubit} = 0"
        if kind == 3 or (kind == 4 and depth == 2):
            ours, theirs = self.value(names, loops)
            names.append(self.fresh("v"))
            return f"let {names[-1]} = {ours};", f"{names[-1]} = {theirs}"
        if kind == 4:
            ours, theirs = self.value(names, loops)
            return f"return {ours};", f"return {theirs}"
        if kind < 7:
            ours, theirs = self.condition(names, loops)
            (a, x), (b, y) = (self.block(names, loops, depth - 1) for _ in range(2))
            return f"if {ours} {{ {a} }} else {{ {b} }}", f"if {theirs}:\n{x}\nelse:\n{y}"
        variable, count = self.fresh("i"), self.rng.randrange(4)
        a, x = self.block(names, [*loops, variable] if kind == 7 else loops, depth - 1)
        head = f"for {variable} in 0..<{count}" if kind == 7 else f"repeat {count}"
        return f"{head} {{ {a} }}", f"for {variable} in range({count}):\n{x}"

    def function(self):
        ours, theirs = self.block(["a", "b"], [], 2)
        name = f"f{self.functions}"
        self.functions += 1
        return (
            f"fn {name}(q: QReg<3>, a: Int, b: Int) -> Int {{ {ours} return a - b; }}",
            f"def {name}(q, a, b):\n{theirs}\n    return a - b\n",
        )


@pytest.mark.parametrize("seed", range(60))
def test_branches_loops_calls_and_early_returns(seed):
    twins = Twins(seed)
    ours, theirs = zip(*(twins.function() for _ in range(2)), strict=True)
    main = """fn main() {
      let q = qreg[3]; H(q); let before = measure_all(q);
      let value = f1(q, before[0], before[1] + before[2]);
      return (value * 8 + bits_to_int(measure_all(q))) * 8 + bits_to_int(before);
    }"""
    scope = {}
    exec("\n".join(theirs), scope)
    expected = set()
    for before in range(8):
        q = [before >> i & 1 for i in range(3)]
        value = scope["f1"](q, q[0], q[1] + q[2])
        expected.add(str((value * 8 + q[0] + 2 * q[1] + 4 * q[2]) * 8 + before))
    assert set(counts("\n".join([*ours, main]), shots=400)) == expected
