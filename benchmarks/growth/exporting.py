"""Exports, transpiling, sidecars, import and framework circuits."""

from measuring import Growth, Refusal

import nm_core as nm
from nm_passes.sidecar import import_qasm, write_sidecar


def main(body, before=""):
    return f"{before}\nfn main() {{\n{body}\n}}\n"


def gates(count):
    turn = f"for i in 0..<{count // 3} {{ H(q[i % 9]); CP(q[i % 9], q[9], i); T(q[i % 7]); }}"
    return main(f"let q = qreg[10]; {turn}")


def routines(count):
    defined = (f"circuit r{i}(q: QReg<2>) {{ CRz(q[0], q[1], {i}); }}" for i in range(count))
    calls = (f"r{i}(q);" for i in range(count))
    return main("\n".join(["let q = qreg[2];", *calls]), "\n".join(defined))


def measuring_branches(count):
    step = "H(q[0]); let m = measure(q[0]); if m == 1 { let k = measure(q[1]); reset(q[1]); }"
    return main(f"let q = qreg[2]; for i in 0..<{count} {{ {step} }}")


def controls(count):
    return main(f"let q = qreg[{count}]; let t = qreg[1]; ctrl(q) @ X(t);")


def on_program(source, work):
    def prepare(size, _):
        program = nm.compile(source(size), experimental=True)
        return lambda: work(program)

    return prepare


def every_format(program):
    return [nm.export(program, format) for format in ("qasm3", "qiskit", "cirq", "pennylane")]


def transpiled(program):
    return nm.transpile(program, "rz,sx,cx").export()


def there_and_back(program):
    qasm = nm.export(program, "qasm3")
    return import_qasm(qasm, write_sidecar(program, qasm), flat=True)


def through_qiskit(program):
    return nm.compile(nm.export_circuit(program, "qiskit"))


def doubling(levels):
    leaf = "circuit r0(q: QReg<1>) { T(q[0]); }"
    twice = (f"circuit r{i + 1}(q: QReg<1>) {{ r{i}(q); r{i}(q); }}" for i in range(levels))
    return main(f"let q = qreg[1]; r{levels}(q);", "\n".join([leaf, *twice]))


def refusal(title, command, source, code):
    return Refusal(title, f"{command} main.nm --experimental", lambda: {"main.nm": source}, code)


GROWTH = [
    Growth("export to all four formats: gates", 30_000, on_program(gates, every_format)),
    Growth("export to all four formats: routines", 2000, on_program(routines, every_format)),
    Growth(
        "export to all four formats: branches that measure",
        1000,
        on_program(measuring_branches, every_format),
    ),
    Growth("transpile: gates", 15_000, on_program(gates, transpiled)),
    Growth("transpile: controls of one gate", 500, on_program(controls, transpiled)),
    Growth("write a sidecar and import with it: gates", 15_000, on_program(gates, there_and_back)),
    Growth("build a Qiskit circuit and read it: gates", 15_000, on_program(gates, through_qiskit)),
]

REFUSALS = [
    refusal("export of calls that double 25 times", "export", doubling(25), "NM-EXPORT-003"),
    refusal(
        "export of a gate with 10,000 controls, a million times",
        "export",
        main("let q = qreg[10000]; let t = qreg[1]; repeat 1000000 { ctrl(q) @ X(t); }"),
        "NM-EXPORT-003",
    ),
    refusal(
        "transpile of a million Toffolis",
        "transpile",
        main("let q = qreg[3]; repeat 1000000 { CCNOT(q[0], q[1], q[2]); H(q[2]); }"),
        "NM-EXPORT-003",
    ),
    refusal(
        "export of a branch on the parity of 1,000 bits",
        "export",
        main(
            "let q = qreg[1000]; let b = measure_all(q);"
            "if popcount(bits_to_int(b)) % 2 == 1 { X(q[0]); }"
        ),
        "NM-EXPORT-004",
    ),
    refusal(
        "a sidecar of two million statements",
        "export --sidecar main.json",
        doubling(21),
        "NM-SIDECAR-002",
    ),
]
