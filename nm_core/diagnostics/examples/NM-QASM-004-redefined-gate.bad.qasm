// nm check
OPENQASM 3.0;
include "stdgates.inc";
qubit[2] q;
gate h a { ry(pi / 2) a; x a; }
