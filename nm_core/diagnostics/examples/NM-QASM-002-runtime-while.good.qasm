// nm check
OPENQASM 3.0;
include "stdgates.inc";
qubit[2] q;
bit c = measure q[0];
for int i in [1:8] if (c) { h q[0]; c = measure q[0]; }
