import json

import pytest

# `good` has the mask 110 and `curved` the mask 101. `folded` has all ones, at any width.
ORACLES = """
pub xor_oracle good(x: QReg<3>, out: QReg<3>) {
  CNOT(x[0], out[1]); CNOT(x[1], out[1]); CNOT(x[2], out[2]);
}
pub xor_oracle curved(x: QReg<3>, out: QReg<3>) {
  CNOT(x[0], out[0]); CNOT(x[2], out[0]); CNOT(x[1], out[1]);
  CCNOT(x[0], x[1], out[2]); CCNOT(x[2], x[1], out[2]);
}
pub xor_oracle one_to_one(x: QReg<3>, out: QReg<3>) { CNOT(x, out); }
pub xor_oracle four_to_one(x: QReg<3>, out: QReg<3>) { CNOT(x[0], out[0]); }
pub xor_oracle two_masks(x: QReg<3>, out: QReg<3>) {
  CNOT(x[2], out[2]); CNOT(x[0], out[0]); CCNOT(x[2], x[1], out[0]);
}
pub xor_oracle compressed(x: QReg<3>, out: QReg<1>) { CNOT(x[0], out[0]); }
pub phase_oracle signs(x: QReg<3>) { }
pub circuit plain(x: QReg<3>, out: QReg<3>) { }
xor_oracle hidden(x: QReg<3>, out: QReg<3>) { }
pub xor_oracle folded<const N: Int>(x: QReg<N>, out: QReg<N>) {
  for i in 1..<N { CNOT(x[0], out[i]); CNOT(x[i], out[i]); }
}
pub xor_oracle with_scratch<const N: Int>(x: QReg<N>, out: QReg<N>, w: CleanAncilla<N - 1>) {
  within {
    for i in 1..<N { CNOT(x[0], w[i - 1]); CNOT(x[i], w[i - 1]); }
  } apply {
    CNOT(w, out[1..<N]);
    CCNOT(w[0], w[1], out[0]);
  }
}
"""


@pytest.fixture
def package(tmp_path):
    """The source file of a package beside the plans."""
    folder = tmp_path / "packages" / "demo" / "1.0.0"
    folder.mkdir(parents=True)
    (folder / "package.toml").write_text('name = "demo"\nversion = "1.0.0"\nlicense = "MIT"\n')
    (folder / "main.nm").write_text(ORACLES)
    return folder / "main.nm"


@pytest.fixture
def plan(tmp_path, package):
    """Writes a plan, with any fields changed. `None` leaves a field out."""

    def write(export="good", **changes):
        fields = {
            "format": "nm-simon-plan",
            "version": "0.1",
            "oracle": f"package.demo@1.0.0::{export}",
            "size": 3,
            "attempts": 24,
            "seed": 23,
            "backend": "auto",
            **changes,
        }
        path = tmp_path / "plan.json"
        path.write_text(json.dumps({k: v for k, v in fields.items() if v is not None}, indent=2))
        return path

    return write
