// nm check
OPENQASM 3.0;
include "stdgates.inc";
qubit[2] q;
for int i in [1:50000000] { rz(i) q[0]; }
