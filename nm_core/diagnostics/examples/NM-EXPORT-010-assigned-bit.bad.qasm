// nm export --to qasm3
OPENQASM 3.0;
qubit q;
bit[2] c = "10";
c[0] = measure q;
