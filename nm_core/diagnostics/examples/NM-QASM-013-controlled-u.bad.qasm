// nm check
OPENQASM 3.0;
include "stdgates.inc";
qubit[2] q;
ctrl @ U(pi, 0, pi) q[0], q[1];
