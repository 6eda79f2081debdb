"""Classical values and control flow. Each expected key is worked out from the specification."""

import math

import pytest

import nm_core as nm
from nm_core import ir
from tests.support.reading import THREE, TWO, counts, read

PROGRAMS = {
    "x q[0]; x q[-1];": "1001",
    "x q[1:2];": "0110",
    "x q[0:2:3]; x q[{1}];": "1110",
    "x q[2:]; x q[:0];": "1011",
    "let a = q[3:-1:2] ++ q[0]; x a[0]; x a[2];": "1001",
    "let a = q[0:1]; { x a[0]; let a = q[2:3]; x a[0]; } x a[1];": "1110",
    "const int n = 7 / 2; x q[n];": "0001",
    "const uint[2] n = 6; x q[n];": "0010",
    "int[3] n = 7; x q[-n];": "0100",
    "x q[-7 / 2 + 4]; x q[-7 % 4 + 3];": "1100",
    "x q[int(2.9)]; x q[int(floor(sqrt(2)))];": "0110",
    'bit[4] s = "0011"; for int i in [0:3] if (s[i]) x q[i];': "11001100",
    'const bit[4] s = "0011"; x q[popcount(s)]; x q[uint[4](rotl(s, 1)) - 6];': "1010",
    'const bit[4] s = ~"0011" >> 1; for uint i in [0:3] if (s[i] == 1) x q[i];': "0110",
    "uint[4] n = 0; n[1] = 1; n |= 1; n <<= 2; for int i in [0:3] if (bool(n[i])) x q[i];": "0011",
    "array[int[8], 2, 2] a = {{0, 1}, {2, 3}}; a[0, 1] = 3; x q[a[0][1]]; x q[sizeof(a)];": "0011",
    "array[uint[2], 4] a; a[1:2] = {5, 3}; a[0:1][0] = 2; a[3][0] = 1; a[3][1:1] = 0;"
    "for int i in [0:3] x q[a[i]];": "0011",
    "array[int, 3000] a; for int i in [0:2999] a[i] = i; x q[a[2999] - 2997];": "0010",
    "let a = q[0]; x a; x a; { x a; let a = q[1]; x a; x a; x a; } { let a = q[2]; x a; }": "1110",
    "for int i in [0:2] { let a = q[i]; x a; }": "1110",
    "for int i in [0:1] { x q[i]; i += 2; x q[i]; }": "1111",
    "c3x q[0], q[1], q[2], q[3]; gate c3x a, b, c, d { x d; } c3x q[0], q[1], q[2], q[3];": "0001",
    "x q[0]; // x q[1];\n x q[2]; /* x q[1]; */ x q[3];": "1011",
    "for int i in {0, 3} x q[i]; for int i in [3:2] x q[i];": "1001",
    "for int i in [0:3] { if (i == 1) continue; if (i == 3) break; x q[i]; }": "1010",
    "int k = 0; for int i in [0:2] { x q[k]; k += 1; }": "1110",
    "int k = 3; while (k > 1) { x q[k]; k -= 1; }": "0011",
    "for int i in [1:3] x q[0]; for int i in [1:4] x q[1];": "1000",
    "angle[4] a = pi / 2; rx(a + a) q[0]; rx(a * 4) q[1]; if (a[2]) x q[2];": "1010",
    "const float[64] τ2 = τ / 2; rx(τ2) q[0]; rx(π ** 1) q[1]; rx(arccos(-1)) q[2];": "1110",
    "switch (2) { case 0, 1 { x q[0]; } case 2 { x q[2]; } default { x q[3]; } }": "0010",
    "duration d = 2 * 10ns; delay[d] q; box [1us] { x q[0]; barrier; }": "1000",
    "@anything at all\nx q[0];\npragma x q[1];\n#pragma x q[2];": "1000",
    "def twice(int n) -> int { return 2 * n; } x q[twice(1)];": "0010",
    "def f(int n) -> int { if (n == 0) return 0; return n + f(n - 1); } x q[f(2)];": "0001",
    "def flip(qubit[2] a, int i) { x a[i]; } flip(q[0:1], 1); flip(q[2:3], 0);": "0110",
    "def flip(int i) { x q[i]; } def both(qubit a) { x a; flip(3); } both(q[1]);": "0101",
    "gate g(a) b { const float c = 2 * a; rx(c) b; } g(pi / 2) q[0]; g(pi) q[1];": "1000",
    "gate g(t0) a { for int i in [1:2] { rx(t0) a; } } g(pi / 2) q[1];": "0100",
}

# Each begins with c[0] = 1 and c[1] = 0, measured, and ends by measuring the qubits into m.
MEASURED = {
    "if (c[0]) x q[0]; else x q[1]; if (c[1]) x q[2]; else x q[3];": "10" + "1001",
    'if (c == 1) x q[0]; if (c == "10") x q[1]; if (c != 2 && !c[1]) x q[2];': "10" + "1010",
    "if (int[2](c) > 0 || false) x q[0]; if (int[1](c[0]) == -1) x q[1];": "10" + "1100",
    "switch (int(c)) { case 0 { x q[0]; } case 1, 2 { x q[1]; } default { x q[2]; } }": "100100",
    "bool old = c[0]; c[0] = measure q[0]; if (old) x q[1]; if (c[0]) x q[2];": "00" + "0100",
    "int n = 0; for bit b in c { if (b) n += 2; else n += 1; } if (n == 3) x q[3];": "10" + "0001",
    "c[1] = c[0]; c[0] = 0; if (c == 2) x q[0];": "01" + "1000",
    "if (c[1]) c[0] = 0; else c[1] = 1;": "11" + "0000",
    'c = c ^ "11"; let d = c[1]; if (d) x q[1];': "01" + "0100",
    "for int i in [1:3] { x q[0]; c[1] = measure q[0]; if (c[1]) x q[1]; }": "11" + "1000",
    "for int i in [1:2] { bit b; if (b) x q[1]; x q[0]; b = measure q[0]; }": "10" + "0000",
    "if (c[0]) { c[0] = measure q[0]; x q[1]; }": "00" + "0100",
    """def look(qubit a) -> bit { x a; return measure a; }
    c[1] = look(q[0]); c[0] = look(q[0]);""": "01" + "0000",
    """def pair(qubit[2] a) -> bit[2] { bit[2] b; x a[1]; measure a -> b; return b; }
    c = pair(q[0:1]); if (int(pair(q[2:3])) == 2) x q[0];""": "01" + "1101",
    """def pick(bit b) -> int { if (b) { return 2; } return 3; }
    if (pick(c[0]) == 2) x q[0]; if (pick(c[1]) == 2) x q[1];""": "10" + "1000",
    "def fix(bit[2] b, qubit a) { if (b == 1) x a; } fix(c, q[2]);": "10" + "0010",
}


@pytest.mark.parametrize("program", PROGRAMS)
def test_what_is_known_before_the_run(program):
    assert counts(f"{THREE}qubit[4] q;\n{program}\nbit[4] m = measure q;") == {
        PROGRAMS[program]: 64
    }


@pytest.mark.parametrize("program", MEASURED)
def test_what_depends_on_measurements(program):
    start = "qubit[4] q; bit[2] c; x q[0]; c = measure q[0:1]; reset q;"
    assert counts(f"{THREE}{start}\n{program}\nbit[4] m = measure q;") == {MEASURED[program]: 64}


def test_teleportation_corrects_every_outcome():
    text = """qreg q[3]; creg a[1]; creg b[1]; creg out[1];
    u3(0.7, 0.2, 0.1) q[0]; h q[1]; cx q[1], q[2]; cx q[0], q[1]; h q[0];
    measure q[0] -> a; measure q[1] -> b[0];
    if (b == 1) x q[2]; if (a == 1) z q[2];
    u3(-0.7, -0.1, -0.2) q[2]; measure q[2] -> out[0];"""
    assert set(counts(TWO + text)) == {"000", "010", "100", "110"}


def test_bits_that_are_never_written_are_zero_and_end_stops_the_program():
    assert counts(f"{THREE}qubit q; bit a; bit b; x q; b = measure q; end; a = 1;") == {"01": 64}


def test_inputs_come_from_params():
    text = f"{THREE}input float[64] theta; qubit q; rx(theta) q; bit c = measure q;"
    assert counts(text, params={"theta": "2 * pi / 2"}) == {"1": 64}
    assert counts(text, params={"theta": 2 * math.pi}) == {"0": 64}


def test_a_subroutine_is_one_routine_for_each_set_of_known_arguments():
    text = "def f(qubit a, int n) { rx(n) a; } qubit[2] q; f(q[0], 1); f(q[1], 1); f(q[0], 2);"
    calls = read(THREE + text).body
    assert [type(call) for call in calls] == [ir.Call] * 3
    assert [call.routine.name for call in calls] == ["f", "f", "f#2"]


@pytest.mark.parametrize(
    ("text", "warns"),
    [
        ("rz(1 / 2 * pi) q;", True),
        ("float a = 1 / 2;", True),
        ("rz(4 / 2) q; int n = 1 / 2;", False),
    ],
)
def test_a_lost_remainder_is_pointed_out_where_a_real_is_wanted(text, warns):
    found = nm.compile(f"{THREE}qubit q; {text}").diagnostics
    assert [d.code for d in found] == ["NM-QASM-014"] * warns


def test_an_assigned_register_is_not_passed_off_as_measured_bits():
    main = nm.compile(f'{THREE}qubit q; bit[2] set = "01"; bit seen = measure q;').main
    assert [register.name for register in main.bit_registers] == ["seen"]
