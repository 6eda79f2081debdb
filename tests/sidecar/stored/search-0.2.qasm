OPENQASM 3.0;
// Exported by N/M 0.1.0 from <source>.
// Oracle all_ones: xor oracle, width 6, tier symbolic,
// artifact sha256:782fc6633800dc34902d550c858caa0f5cc87532c80dd1d9fe35d7615ca0a8f5.
// Oracle both: phase oracle, width 2, tier exhaustive,
// artifact sha256:34ca103b4e1f698385b7cf5cb39d9711fb151f8d4de90c3e82cc84e51afd806a.
// Oracle parity<5>: xor oracle, width 6, tier structural,
// artifact sha256:d5613fdf65c5109c438f9d530a3932078dec04581ff05e42ac9118a0dce1661f.
// N/M proved the source. OpenQASM keeps neither types nor proofs.
// Modifier expanded: ctrl(5) @ X (line 10)
include "stdgates.inc";

qubit[5] x_;
qubit[1] out;
bit[5] result;

ctrl(5) @ x x_[0], x_[1], x_[2], x_[3], x_[4], out[0];
cz x_[0], x_[1];
h x_[0];
h x_[1];
x x_[0];
x x_[1];
cp(pi) x_[0], x_[1];
x x_[0];
x x_[1];
h x_[0];
h x_[1];
gphase(pi);
x out[0];
h out[0];
h x_[0];
h x_[1];
h x_[2];
h x_[3];
h x_[4];
cx x_[0], out[0];
cx x_[1], out[0];
cx x_[2], out[0];
cx x_[3], out[0];
cx x_[4], out[0];
h x_[0];
h x_[1];
h x_[2];
h x_[3];
h x_[4];
result[0] = measure x_[0];
result[1] = measure x_[1];
result[2] = measure x_[2];
result[3] = measure x_[3];
result[4] = measure x_[4];
