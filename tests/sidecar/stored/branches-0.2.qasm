OPENQASM 3.0;
// Exported by N/M 0.1.0 from <source>.
include "stdgates.inc";

qubit[3] q;
qubit[1] t_;
bit[3] result;

h q[0];
h q[1];
h q[2];
result[0] = measure q[0];
result[1] = measure q[1];
result[2] = measure q[2];
if (result == 5) {
  x t_[0];
} else {
  h t_[0];
}
if (result == 2) {
} else {
  s t_[0];
}
if (result == 6) {
  t t_[0];
}
if (result[2]) {
  if (result[1]) {
    if (!result[0]) {
      z t_[0];
    }
  }
} else {
  if (result[1]) {
    if (!result[0]) {
      reset t_[0];
    }
  } else {
    if (result == 1) {
      y t_[0];
    } else {
      reset t_[0];
    }
  }
}
