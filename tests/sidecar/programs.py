"""Programs with every kind of structure, and a sidecar's way out and back."""

import json

import msgspec

import nm_core as nm
from nm_core.semantics.flatten import flatten
from nm_passes.sidecar import FirstSidecar, Sidecar, write_sidecar

STRUCTURED = """\
module ladder;

const N: Int = 4;
const LAST: Int = N - 1;
const HALF: Angle = PI / 2;

param theta: Angle = 0.3;
param w: Angle[N / 2] = [0.1, PI / 4];

fn main() {
  let q: QReg<N> = qreg[N];
  Ry(q[0], w[1]);
  for i in 0..<LAST {
    CNOT(q[i], q[i + 1]);
    Rx(q[i + 1], theta * (i + 1) - w[0]);
  }
  repeat LAST * 2 {
    RZZ(q[0], q[3], HALF / N);
    H(q[2]);
  }
  sample 2 * 256 {
    let bits: BitVec<LAST> = measure_all(q[1..=LAST]);
    return bits;
  }
}
"""

SEARCH = """\
use package.algorithms.textbook@0.1;
use package.algorithms.grover_primitives@0.2;

xor_oracle parity<const N: Int>(x: QReg<N>, out: QReg<1>) {
  for i in 0..<N { CNOT(x[i], out[0]); }
}

phase_oracle both(q: QReg<2>) { CZ(q[0], q[1]); }

xor_oracle all_ones(x: QReg<5>, out: QReg<1>) { ctrl(x) @ X(out); }

fn main() {
  let x = qreg[5];
  let out = qreg[1];
  all_ones(x, out);
  both(x[0..1]);
  diffusion<2>(x[0..1]);
  return bernstein_vazirani<5>(x, out, oracle: parity<5>);
}
"""


def compiled(source, **settings):
    return nm.compile(source, **{"experimental": True, **settings})


def exported(source, **settings):
    program = compiled(source, **settings)
    qasm = nm.export(program, "qasm3")
    return qasm, write_sidecar(program, qasm)


def resealed(document):
    """The text of an edited sidecar whose editor took care to make its digest right."""
    schema = FirstSidecar if document["format"].endswith("0.1") else Sidecar
    try:
        return json.dumps({**document, "integrity": msgspec.convert(document, schema).digest()})
    except msgspec.ValidationError:
        return json.dumps(document)


def edited(text, edits):
    """A document with values put at dotted paths. A function makes the new value of the old."""
    document = json.loads(text)
    for path, value in edits.items():
        *parents, last = [int(key) if key.lstrip("-").isdigit() else key for key in path.split(".")]
        holder = document
        for key in parents:
            holder = holder[key]
        holder[last] = value(holder[last]) if callable(value) else value
    return document


def operations(program):
    return [msgspec.structs.replace(op, span=None) for op in flatten(program.main.routine.body)]
