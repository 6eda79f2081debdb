// nm check
OPENQASM 3.0;
include "stdgates.inc";
qubit[2] q;
bit c = measure q[0];
rx(c) q[1];
