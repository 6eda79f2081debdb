"""Programs within every limit that take many seconds, for the servers to stop."""

SLOW_TO_CHECK = "fn main() { let q = qreg[1]; for i in 0..<9000000 { if i > 0 { X(q); } } }"
SLOW_TO_RUN = """fn main() {
  let q = qreg[16];
  repeat 20000 { Ry(q, 0.1); CNOT(q[0..<8], q[8..<16]); CZ(q[0], q[1]); CZ(q[7], q[9]); }
  for i in 0..<15 { CNOT(q[i], q[i + 1]); }
  H(q);
  let bits = measure_all(q);
}"""
