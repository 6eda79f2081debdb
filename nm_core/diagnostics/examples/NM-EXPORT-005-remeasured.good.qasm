// nm export --to cirq
OPENQASM 3.0;
qubit[2] q;
bit[2] c;
c[0] = measure q[0];
if (c[0]) c[1] = measure q[1];
