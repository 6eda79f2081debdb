// nm check
OPENQASM 3.0;
include "stdgates.inc";
qubit[2] q;
gate turn(n) a { p(pi / n) a; }
turn(2) q[0];
