// nm check
OPENQASM 3.0;
include "stdgates.inc";
qubit[2] q;
for int i in [1:50000000] { rz(1) q[0]; }
