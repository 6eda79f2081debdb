"""Programs for timing the servers. Each `turn` gives another text, with another oracle."""

import json
import random
import shutil
from pathlib import Path

_PROGRAM = """\
xor_oracle equals(x: QReg<4>, out: QReg<1>, w: CleanAncilla<2>) implements x == {value} {{
  within {{ {flips} CCNOT(x[0], x[1], w[0]); CCNOT(x[2], x[3], w[1]); }}
  apply {{ CCNOT(w[0], w[1], out[0]); }}
}}

fn sampled() -> BitVec<{width}> {{
  let q = qreg[{width}];
  let w: CleanAncilla<2> = qreg[2];
  H(q[0..<4]);
  Ry(q[0], {turn} * PI / 1000);
  equals(q[0..<4], q[4], w);{calls}
  return measure_all(q);
}}

fn main() -> BitVec<{width}> {{ return sampled(); }}
test "it runs" {{ assert popcount(sampled()) <= {width}; }}
"""


def program(lines: int, turn: int = 0, width: int = 12) -> str:
    """Sixteen lines, and then layers of fifty, all of which `main` calls."""
    chance, count, value = random.Random(2), lines // 50, turn % 16
    layers = [
        f"circuit layer{n}(q: QReg<{width}>) {{\n{_layer(chance, width)}}}\n" for n in range(count)
    ]
    head = _PROGRAM.format(
        value=value,
        flips=" ".join(f"X(x[{bit}]);" for bit in range(4) if not value >> bit & 1),
        turn=turn,
        width=width,
        calls="".join(f"\n  layer{n}(q);" for n in range(count)),
    )
    return "\n".join([head, *layers])


def _layer(chance: random.Random, width: int) -> str:
    pairs = (chance.sample(range(width), 2) for _ in range(23))
    return "".join(
        f"  Ry(q[{a}], {chance.random():.3f});\n  CNOT(q[{a}], q[{b}]);\n" for a, b in pairs
    )


def spread(width: int, turn: int = 0) -> str:
    """Every one of 2^width outcomes is as likely as any other."""
    body = f"let q = qreg[{width}]; H(q); /* {turn} */ return measure_all(q);"
    return f"fn main() -> BitVec<{width}> {{ {body} }}\n"


def circuit(lines: int, turn: int = 0) -> str:
    """An OpenQASM oracle from qubits 0 to 39 onto 40. It mixes its inputs, and undoes that."""
    chance = random.Random(turn)
    gates = ["cx q[{}], q[{}];".format(*chance.sample(range(40), 2)) for _ in range(lines // 2 - 2)]
    head = ["OPENQASM 3.0;", 'include "stdgates.inc";', "qubit[41] q;"]
    return "\n".join([*head, *gates, "ccx q[0], q[1], q[40];", *reversed(gates), ""])


def plan(size: int, turn: int = 0) -> str:
    """A Simon plan, for a folder that `add_masks` has filled."""
    fields = {"oracle": "package.masks@1.0.0::folded", "size": size, "attempts": size + 20}
    head = {"format": "nm-simon-plan", "version": "0.1", "seed": turn, "backend": "auto"}
    return json.dumps(head | fields)


def add_masks(folder: Path) -> None:
    shutil.copytree(Path(__file__).parents[1] / "examples/simon/packages", folder / "packages")


def project(folder: Path, files: int, library: int = 2000) -> list[Path]:
    """Files of about 100 lines, which all import the first, of `library` lines."""
    (folder / "nm.toml").write_text("")
    layers = program(library)
    shared = layers[layers.index("circuit layer0") :].replace("circuit layer", "pub circuit shared")
    texts = {"library": shared}
    for n in range(files):
        own = program(100, n).replace("layer0(q);", "layer0(q);\n  shared0(q);")
        texts[f"user{n}"] = f"use workspace.library;\n{own}"
    paths = [folder / f"{name}.nm" for name in texts]
    for path, text in zip(paths, texts.values(), strict=True):
        path.write_text(text)
    return paths
