// nm check
OPENQASM 3.0;
include "stdgates.inc";
qubit[2] q;
bit c = measure q[0];
if (c) rx(1) q[1];
