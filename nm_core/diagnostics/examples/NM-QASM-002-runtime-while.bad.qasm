// nm check
OPENQASM 3.0;
include "stdgates.inc";
qubit[2] q;
bit c = measure q[0];
while (c) { h q[0]; c = measure q[0]; }
