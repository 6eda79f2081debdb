OPENQASM 3.0;
// Exported by N/M 0.1.0 from <source>.
// Comment only: sample asks for 512 shots
include "stdgates.inc";

qubit[4] q;
bit[3] result;

ry(pi / 4) q[0];
cx q[0], q[1];
rx(0.19999999999999998) q[1];
cx q[1], q[2];
rx(0.5) q[2];
cx q[2], q[3];
rx(0.7999999999999999) q[3];
cx q[0], q[3];
rz(pi / 8) q[3];
cx q[0], q[3];
h q[2];
cx q[0], q[3];
rz(pi / 8) q[3];
cx q[0], q[3];
h q[2];
cx q[0], q[3];
rz(pi / 8) q[3];
cx q[0], q[3];
h q[2];
cx q[0], q[3];
rz(pi / 8) q[3];
cx q[0], q[3];
h q[2];
cx q[0], q[3];
rz(pi / 8) q[3];
cx q[0], q[3];
h q[2];
cx q[0], q[3];
rz(pi / 8) q[3];
cx q[0], q[3];
h q[2];
result[0] = measure q[1];
result[1] = measure q[2];
result[2] = measure q[3];
