OPENQASM 3.0;
// Exported by N/M 0.1.0 from <source>.
// Modifier expanded: ctrl(1) @ RYY (line 8)
// Modifier expanded: ctrl(1) @ SXdg (line 9)
include "stdgates.inc";

qubit[3] q;
bit[2] c;
bit[2] result;

h q[0];
p(0.3) q[1];
ry(0.1) q[1];
p(0.2) q[1];
s q[0];
s q[1];
h q[0];
cx q[0], q[1];
cx q[1], q[0];
h q[1];
h q[0];
h q[2];
cx q[0], q[2];
rz(0.4) q[2];
cx q[0], q[2];
h q[2];
h q[0];
rx(pi / 2) q[0];
rx(pi / 2) q[2];
cx q[0], q[2];
crz(0.5) q[1], q[2];
cx q[0], q[2];
rx(-pi / 2) q[2];
rx(-pi / 2) q[0];
h q[2];
cp(-pi / 2) q[0], q[2];
h q[2];
rx(-pi / 2) q[1];
gphase(-pi / 4);
c[0] = measure q[0];
c[1] = measure q[1];
if (c == 1) {
  x q[2];
} else {
  reset q[0];
}
if (c[0]) {
  if (!c[1]) {
    h q[1];
  }
} else {
  if (c[1]) {
    h q[1];
  }
}
result[0] = measure q[1];
result[1] = measure q[2];
