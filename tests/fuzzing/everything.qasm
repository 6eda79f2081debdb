OPENQASM 3.0;
include "stdgates.inc";
const int n = 2;
const float third = pi / 3;
gate turn(a, b) x, y { rz(a / 2) x; ctrl @ U(a, b, -sin(a)) x, y; gphase(b); }
def parity(qubit[2] r, int k) -> bit { pow(k) @ h r[0]; cx r[0], r[1]; return measure r[1]; }
qubit[n + 1] q;
qubit extra;
bit[3] c;
bit flag;
uint[4] mask = 5;
let pair = q[0:1];
reset q;
for uint i in [0:n] { if (bool(mask[i])) x q[i]; }
for int j in {1, 2} { inv @ negctrl(1) @ turn(third * j, 1e-3) extra, q[0], q[j]; }
flag = parity(pair, 3);
barrier q, extra;
c[0] = measure q[0];
if (c[0] == 1 && !flag) { swap q[1], q[2]; } else { sx q[{0, 2}]; }
switch (int(c)) { case 0, 1 { z extra; } default { y extra; } }
measure q[1:2] -> c[1:2];
