// nm verify --xor --inputs 0 --outputs 1
OPENQASM 3.0;
include "stdgates.inc";
qubit[2] q;
cx q[0], q[1];
bit c = measure q[1];
