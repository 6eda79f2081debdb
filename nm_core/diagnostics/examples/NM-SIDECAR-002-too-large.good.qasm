// nm import
OPENQASM 3.0;
include "stdgates.inc";
qubit q;
for int i in [1:20] x q;
