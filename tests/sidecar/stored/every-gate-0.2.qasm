OPENQASM 3.0;
// Exported by N/M 0.1.0 from <source>.
// Modifier expanded: ctrl(1) @ I (line 5)
// Modifier expanded: ctrl(3) @ I (line 6)
// Modifier expanded: ctrl(1) @ X (line 8)
// Modifier expanded: ctrl(3) @ X (line 9)
// Modifier expanded: ctrl(1) @ Y (line 11)
// Modifier expanded: ctrl(3) @ Y (line 12)
// Modifier expanded: ctrl(1) @ Z (line 14)
// Modifier expanded: ctrl(3) @ Z (line 15)
// Modifier expanded: ctrl(1) @ H (line 17)
// Modifier expanded: ctrl(3) @ H (line 18)
// Modifier expanded: ctrl(1) @ S (line 20)
// Modifier expanded: ctrl(3) @ S (line 21)
// Modifier expanded: ctrl(1) @ Sdg (line 23)
// Modifier expanded: ctrl(3) @ Sdg (line 24)
// Modifier expanded: ctrl(1) @ T (line 26)
// Modifier expanded: ctrl(3) @ T (line 27)
// Modifier expanded: ctrl(1) @ Tdg (line 29)
// Modifier expanded: ctrl(3) @ Tdg (line 30)
// Modifier expanded: ctrl(1) @ SX (line 32)
// Modifier expanded: ctrl(3) @ SX (line 33)
// Modifier expanded: ctrl(1) @ SXdg (line 35)
// Modifier expanded: ctrl(3) @ SXdg (line 36)
// Modifier expanded: ctrl(1) @ SWAP (line 38)
// Modifier expanded: ctrl(3) @ SWAP (line 39)
// Modifier expanded: ctrl(1) @ iSWAP (line 41)
// Modifier expanded: ctrl(3) @ iSWAP (line 42)
// Modifier expanded: inv @ iSWAP (line 43)
// Modifier expanded: ctrl(1) @ inv @ iSWAP (line 44)
// Modifier expanded: ctrl(1) @ Rx (line 46)
// Modifier expanded: ctrl(3) @ Rx (line 47)
// Modifier expanded: ctrl(1) @ Ry (line 49)
// Modifier expanded: ctrl(3) @ Ry (line 50)
// Modifier expanded: ctrl(1) @ Rz (line 52)
// Modifier expanded: ctrl(3) @ Rz (line 53)
// Modifier expanded: ctrl(1) @ P (line 55)
// Modifier expanded: ctrl(3) @ P (line 56)
// Modifier expanded: ctrl(1) @ RXX (line 58)
// Modifier expanded: ctrl(3) @ RXX (line 59)
// Modifier expanded: ctrl(1) @ RYY (line 61)
// Modifier expanded: ctrl(3) @ RYY (line 62)
// Modifier expanded: ctrl(1) @ RZZ (line 64)
// Modifier expanded: ctrl(3) @ RZZ (line 65)
// Modifier expanded: ctrl(1) @ GPhase (line 67)
// Modifier expanded: ctrl(3) @ GPhase (line 68)
// Modifier expanded: ctrl(1) @ U (line 70)
// Modifier expanded: ctrl(3) @ U (line 71)
// Modifier expanded: ctrl(3) @ GPhase (line 72)
include "stdgates.inc";

qubit[2] q;
qubit[3] c;
bit[2] result;

id q[0];
x q[0];
cx c[0], q[0];
ctrl(3) @ x c[0], c[1], c[2], q[0];
y q[0];
cy c[0], q[0];
ctrl(3) @ y c[0], c[1], c[2], q[0];
z q[0];
cz c[0], q[0];
ctrl(3) @ z c[0], c[1], c[2], q[0];
h q[0];
ch c[0], q[0];
ctrl(3) @ h c[0], c[1], c[2], q[0];
s q[0];
cp(pi / 2) c[0], q[0];
ctrl(3) @ p(pi / 2) c[0], c[1], c[2], q[0];
sdg q[0];
cp(-pi / 2) c[0], q[0];
ctrl(3) @ p(-pi / 2) c[0], c[1], c[2], q[0];
t q[0];
cp(pi / 4) c[0], q[0];
ctrl(3) @ p(pi / 4) c[0], c[1], c[2], q[0];
tdg q[0];
cp(-pi / 4) c[0], q[0];
ctrl(3) @ p(-pi / 4) c[0], c[1], c[2], q[0];
sx q[0];
h q[0];
cp(pi / 2) c[0], q[0];
h q[0];
h q[0];
ctrl(3) @ p(pi / 2) c[0], c[1], c[2], q[0];
h q[0];
rx(-pi / 2) q[0];
gphase(-pi / 4);
h q[0];
cp(-pi / 2) c[0], q[0];
h q[0];
h q[0];
ctrl(3) @ p(-pi / 2) c[0], c[1], c[2], q[0];
h q[0];
swap q[0], q[1];
cswap c[0], q[0], q[1];
ctrl(3) @ swap c[0], c[1], c[2], q[0], q[1];
s q[0];
s q[1];
h q[0];
cx q[0], q[1];
cx q[1], q[0];
h q[1];
cx q[0], q[1];
cp(pi / 2) c[0], q[1];
ccx c[0], q[1], q[0];
cx q[0], q[1];
cx q[0], q[1];
ctrl(3) @ p(pi / 2) c[0], c[1], c[2], q[1];
ctrl(4) @ x c[0], c[1], c[2], q[1], q[0];
cx q[0], q[1];
h q[1];
cx q[1], q[0];
cx q[0], q[1];
h q[0];
sdg q[1];
sdg q[0];
cx q[0], q[1];
ccx c[0], q[1], q[0];
cp(-pi / 2) c[0], q[1];
cx q[0], q[1];
rx(0.7) q[0];
crx(0.7) c[0], q[0];
ctrl(3) @ rx(0.7) c[0], c[1], c[2], q[0];
ry(0.7) q[0];
cry(0.7) c[0], q[0];
ctrl(3) @ ry(0.7) c[0], c[1], c[2], q[0];
rz(0.7) q[0];
crz(0.7) c[0], q[0];
ctrl(3) @ rz(0.7) c[0], c[1], c[2], q[0];
p(0.7) q[0];
cp(0.7) c[0], q[0];
ctrl(3) @ p(0.7) c[0], c[1], c[2], q[0];
h q[0];
h q[1];
cx q[0], q[1];
rz(0.7) q[1];
cx q[0], q[1];
h q[1];
h q[0];
h q[0];
h q[1];
cx q[0], q[1];
crz(0.7) c[0], q[1];
cx q[0], q[1];
h q[1];
h q[0];
h q[0];
h q[1];
cx q[0], q[1];
ctrl(3) @ rz(0.7) c[0], c[1], c[2], q[1];
cx q[0], q[1];
h q[1];
h q[0];
rx(pi / 2) q[0];
rx(pi / 2) q[1];
cx q[0], q[1];
rz(0.7) q[1];
cx q[0], q[1];
rx(-pi / 2) q[1];
rx(-pi / 2) q[0];
rx(pi / 2) q[0];
rx(pi / 2) q[1];
cx q[0], q[1];
crz(0.7) c[0], q[1];
cx q[0], q[1];
rx(-pi / 2) q[1];
rx(-pi / 2) q[0];
rx(pi / 2) q[0];
rx(pi / 2) q[1];
cx q[0], q[1];
ctrl(3) @ rz(0.7) c[0], c[1], c[2], q[1];
cx q[0], q[1];
rx(-pi / 2) q[1];
rx(-pi / 2) q[0];
cx q[0], q[1];
rz(0.7) q[1];
cx q[0], q[1];
cx q[0], q[1];
crz(0.7) c[0], q[1];
cx q[0], q[1];
cx q[0], q[1];
ctrl(3) @ rz(0.7) c[0], c[1], c[2], q[1];
cx q[0], q[1];
gphase(0.7);
p(0.7) c[0];
ctrl(2) @ p(0.7) c[0], c[1], c[2];
p(2.3) q[0];
ry(0.7) q[0];
p(-1.9) q[0];
cp(2.3) c[0], q[0];
cry(0.7) c[0], q[0];
cp(-1.9) c[0], q[0];
ctrl(3) @ p(2.3) c[0], c[1], c[2], q[0];
ctrl(3) @ ry(0.7) c[0], c[1], c[2], q[0];
ctrl(3) @ p(-1.9) c[0], c[1], c[2], q[0];
ctrl(2) @ p(pi) c[0], c[1], c[2];
p(pi) q[0];
ry(pi / 2) q[0];
p(0.0) q[0];
p(-pi / 2) q[0];
ry(pi) q[0];
p(pi / 4) q[0];
result[0] = measure q[0];
result[1] = measure q[1];
