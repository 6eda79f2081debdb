"""Small projects on disk."""

from pathlib import Path

from tests.support.cli import nm_cli

FOLDER = "packages/acme.marks/1.2.3"
MANIFEST = 'name = "acme.marks"\nversion = "1.2.3"\nlicense = "MIT"\n'
ORACLES = """pub xor_oracle parity<const N: Int>(x: QReg<N>, out: QReg<1>) {
  for i in 0..<N { add(x[i], out); }
}
pub phase_oracle both(q: QReg<2>) { CZ(q[0], q[1]); }
"""
MAIN = """use package.acme.marks@1.2.3;
use package.algorithms.textbook@0.1;
fn main() -> BitVec<3> {
  let x = qreg[3];
  let out = qreg[1];
  return bernstein_vazirani<3>(x, out, oracle: parity<3>);
}
"""
PROJECT = {
    "nm.toml": "[experimental]\ngenericOracles = true\n",
    "main.nm": MAIN,
    f"{FOLDER}/package.toml": MANIFEST,
    f"{FOLDER}/main.nm": ORACLES,
    f"{FOLDER}/steps.nm": "circuit add(a: QReg<1>, b: QReg<1>) { CNOT(a, b); }\n",
}


def write(files, root=Path()):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def edit(name, old, new):
    text = Path(name).read_text(encoding="utf-8")
    assert old in text
    write({name: text.replace(old, new)})


def succeeds(*arguments):
    outcome = nm_cli(*arguments, "--json")
    assert outcome.status == 0, outcome.json["diagnostics"]
    return outcome.json


def refusal(*arguments):
    """The code and the message of a command's one error."""
    outcome = nm_cli(*arguments, "--json")
    assert outcome.status == 1
    (found,) = (d for d in outcome.json["diagnostics"] if d["severity"] == "error")
    assert found["hint"]
    return f"{found['code']}: {found['message']}"
