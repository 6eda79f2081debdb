LIBRARY = """pub const WIDTH: Int = 3;

// Gathers the parity.
circuit fold<const N: Int>(x: QReg<N>, out: QReg<1>) {
  for i in 0..<N { CNOT(x[i], out[0]); }
}

pub xor_oracle parity<const N: Int>(x: QReg<N>, out: QReg<1>)
  implements popcount(x) % 2
{
  fold<N>(x, out);
}

pub algorithm query<const N: Int>(x: QReg<N>, y: QReg<1>, oracle probe: XorOracle<N, 1>) {
  probe(x, y);
}
"""

MAIN = """use workspace.lib.parity;
use package.algorithms.textbook@0.1;

const TOTAL: Int = WIDTH * 2 + 1;

circuit fold(q: QReg<1>) { H(q); }

fn main() -> BitVec<TOTAL> {
  let x = qreg[TOTAL];
  let small = qreg[TOTAL - 5];
  let out = qreg[1];
  fold(out);
  parity(small, out);
  query(small, out, probe: parity);
  ctrl(small[0]) @ X(out[0]);
  return bernstein_vazirani(x, out, oracle: parity);
}

test "it runs" { let q = qreg[1]; X(q); assert measure(q[0]) == 1; }
"""


def project(folder, **more):
    """Writes a project, and gives the paths of its entry file and its library."""
    files = {"nm.toml": "", "main.nm": MAIN, "lib/parity.nm": LIBRARY, **more}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder / "main.nm", folder / "lib/parity.nm"
