import pytest

from tests.packages.projects import PROJECT, write

MAIN = """use package.acme.marks@1.2.3;
use package.algorithms.grover_primitives@0.2;
use workspace.lib.start;
param theta: Angle = 0.3;
fn main() -> BitVec<4> {
  let q = qreg[4];
  start(q[0..2], theta);
  diffusion<3>(q[0..2]);
  parity<3>(q[0..2], q[3]);
  return measure_all(q);
}
"""
START = "pub circuit start(q: QReg<3>, a: Angle) { Ry(q, a); }\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    root = tmp_path / "project"
    write({**PROJECT, "main.nm": MAIN, "lib/start.nm": START}, root)
    monkeypatch.chdir(root)
    return root
