import pytest

from tests.support.programs import codes, counts, in_main

BITS_110 = "let q = qreg[3]; X(q[0..1]); let b = measure_all(q);"


@pytest.mark.parametrize(
    ("returned", "key"),
    [
        ("b", "110"),
        ("ok(bits_to_int(b))", "3"),
        ('b == "110"', "true"),
        ('b != "110"', "false"),
        ("b[1..2]", "10"),
        ("[b[2], b[0], 1]", "011"),
        ("b[0] ^ b[1] ^ 1", "1"),
        ("b[0] == 1 && !b[2]", "true"),
        ("(bits_to_int(b) - 10) % 4", "-3"),
        ("popcount(b) << 70", str(2 << 70)),
        ('err("no luck")', "err:no luck"),
    ],
)
def test_counts_are_keyed_by_the_returned_value(returned, key):
    assert counts(in_main(f"{BITS_110} return {returned};"), shots=3) == {key: 3}


def test_without_a_value_the_key_is_the_bits_in_program_order():
    body = "let q = qreg[2]; X(q[1]); measure(q[1]); repeat 2 { measure(q[0]); X(q[0]); }"
    assert counts(in_main(body), shots=3) == {"101": 3}


def test_a_function_takes_and_returns_run_time_values():
    functions = """
    fn copied(bit: Bit) -> Bit { let t = qreg[1]; if bit == 1 { X(t); } return measure(t); }
    fn both(a: Bit, b: BitVec<2>) -> Int { return 2 * copied(b[1]) + copied(a); }"""
    body = """let q = qreg[3]; H(q); let b = measure_all(q);
    return both(b[2], b[0..1]) == 2 * b[1] + b[2];"""
    assert counts(in_main(body, functions), shots=200) == {"true": 200}


def test_an_early_return_skips_the_rest():
    first_one = """fn first_one(q: QReg<3>) -> Result<Int, Error> {
      for i in 0..<3 { if measure(q[i]) == 1 { return ok(i); } }
      return err("none");
    }"""
    found = counts(in_main("let q = qreg[3]; H(q); return first_one(q);", first_one), shots=8000)
    expected = {"0": 4000, "1": 2000, "2": 1000, "err:none": 1000}
    assert found == pytest.approx(expected, abs=200)


def test_a_return_in_a_repeat_that_measures_nothing():
    flips = "fn flips(t: QReg<1>, stop: Bit) { repeat 2 { X(t); if stop { return; } } }"
    body = """let q = qreg[2]; H(q[0]); let m = measure(q[0]);
    flips(q[1], m); return [m, measure(q[1])];"""
    assert set(counts(in_main(body, flips))) == {"00", "11"}


def test_the_right_side_of_a_logical_operator_measures_only_when_needed():
    body = "let q = qreg[2]; H(q[0]); X(q[1]); let both = measure(q[0]) == 1 && measure(q[1]) == 1;"
    assert set(counts(in_main(body))) == {"0", "11"}


def test_else_if_reset_and_rebinding():
    body = """let q = qreg[2]; H(q); let n = bits_to_int(measure_all(q)); let n = n + 1;
    if n == 1 { X(q); } else if n == 2 { X(q[1]); } else { reset(q); X(q); }
    return measure_all(q);"""
    assert set(counts(in_main(body))) == {"11"}


def test_a_name_bound_in_a_block_ends_with_it():
    assert counts(in_main("let n = 1; if true { let n = 2; } return n;"), shots=1) == {"1": 1}
    assert codes(in_main("if true { let n = 2; } return n;")) == ["NM-NAME-001"]


ROWS = """let q = qreg[3]; H(q[0]); CNOT(q[0], q[1]); H(q[2]);
let rows = collect<64> { return measure_all(q); };"""


@pytest.mark.parametrize(
    ("ending", "key"),
    [
        ("return gf2_rank(rows);", "2"),
        ("return gf2_nullspace(rows)[0];", "110"),
        ("assert rows[5][0] == rows[5][1]; return len(rows);", "64"),
        ('if gf2_rank(rows) < 3 { return err("short"); } assert false; return ok(0);', "err:short"),
    ],
)
def test_collect_runs_once_whatever_the_shots(ending, key):
    assert counts(in_main(ROWS + ending), shots=50) == {key: 1}


@pytest.mark.parametrize(
    "body",
    [
        ROWS + "H(q);",
        ROWS + "let r = qreg[1];",
        ROWS + "sample 5 {}",
        "let p = qreg[1]; let m = measure(p);" + ROWS + "return m;",
        "let q = qreg[1]; let rows = collect<4> { H(q); };",
        "repeat 2 { sample 5 {} }",
    ],
)
def test_where_sampling_cannot_stand(body):
    assert codes(in_main(body)) == ["NM-TYPE-009"]


@pytest.mark.parametrize(
    "use", ["Rz(q[0], m);", "X(q[m]);", "repeat m {}", "H(q[0..m]);", "X(q[b[0]]);"]
)
def test_measured_values_stay_out_of_angles_indices_and_bounds(use):
    body = f"let q = qreg[2]; let m = measure(q[0]); let b = measure_all(q); {use}"
    assert codes(in_main(body)) == ["NM-COMPTIME-004"]


@pytest.mark.parametrize(
    "text",
    [
        "fn main() -> Result<BitVec<2>, Error> { let q = qreg[3]; return ok(measure_all(q)); }",
        "fn main() -> Result<Int, Error> { return 3; }",
        "fn main() -> Bit { return 2; }",
        "fn main() { let q = qreg[1]; return q; }",
        "fn main() { let q = qreg[1]; if measure(q) { return true; } return measure_all(q); }",
    ],
)
def test_results_are_typed(text):
    assert codes(text) == ["NM-TYPE-001"]


def test_a_long_chain_of_else_if_takes_its_first_true_arm():
    arms = " else ".join(f"if n <= {k} {{ X(t[{k % 2}]); return {k}; }}" for k in range(500))
    decode = f"fn decode(n: Int, t: QReg<2>) -> Int {{ {arms} else {{ return n; }} }}"
    body = """let q = qreg[9]; let t = qreg[2]; H(q); let n = bits_to_int(measure_all(q));
    return decode(n, t) == n && (n >= 500 || bits_to_int(measure_all(t)) == 1 + n % 2);"""
    assert counts(in_main(body, decode), shots=60) == {"true": 60}


def test_a_condition_in_a_chain_measures_only_if_it_is_reached():
    body = "let q = qreg[2]; H(q[0]); if measure(q[0]) {} else if measure(q[1]) {} else { X(q); }"
    assert set(counts(in_main(body))) == {"1", "00"}


def test_a_row_past_the_collected_ones_is_refused_while_compiling():
    assert codes(in_main(ROWS + "return rows[64];")) == ["NM-TYPE-004"]
