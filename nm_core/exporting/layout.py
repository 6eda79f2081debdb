"""Legal, distinct registers that cover all of a routine's qubits and bits."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from nm_core.diagnostics import error
from nm_core.exporting.text import Namer
from nm_core.ir import Apply, Bit, Call, Const, Entry, Expr, Measure, Register, bare_bits, walk
from nm_core.source import Span


class BitRegister(Struct, frozen=True):
    name: str
    bits: tuple[int, ...]


def qubit_registers(
    declared: Iterable[Register], width: int, namer: Namer, unnamed: str = "q"
) -> list[Register]:
    """Registers over every wire once, in order, with legal and distinct names."""
    parts = covering(declared, width, unnamed)
    return [Register(namer.claim(part.name), part.start, part.size) for part in parts]


def covering(declared: Iterable[Register], width: int, unnamed: str = "q") -> list[Register]:
    """The declared registers, less any that overlap, and one more for each gap."""
    parts: list[Register] = []
    covered = 0
    for register in sorted(declared, key=lambda register: register.start):
        if register.size and register.start >= covered:
            parts += Register(unnamed, covered, register.start - covered), register
            covered = register.start + register.size
    parts.append(Register(unnamed, covered, width - covered))
    return [part for part in parts if part.size]


def plain_bits(expr: Expr | None) -> tuple[int, ...]:
    """The bits that a value consists of, if it is nothing but distinct measured bits."""
    bits = tuple(bare_bits(expr) or ())
    return bits if len(set(bits)) == len(bits) else ()


def result_bits(entry: Entry) -> tuple[int, ...]:
    """The bits that each shot returns, if that is all it returns."""
    return plain_bits(entry.collect.row if entry.collect else entry.result)


def check_bits_are_measured(entry: Entry, assigned_at: Mapping[int, Span]) -> None:
    """Refuses a circuit from another language whose own bits were assigned, as no export assigns.

    What an N/M `main` computes from its bits is not among them, and becomes a comment.
    """
    routine = entry.routine
    if routine.origin or not isinstance(entry.result, Apply) or result_bits(entry):
        return
    touched = {
        bit for op in walk(routine.body) if isinstance(op, Measure | Call) for bit in op.bits
    }
    for index, bit in enumerate(entry.result.operands if entry.result.operator == "bits" else ()):
        if bit != Bit(index) and (bit != Const(0) or index in touched):
            raise error("export.assigned-bit", assigned_at.get(index), index=index)


def bit_registers(entry: Entry, namer: Namer) -> list[BitRegister]:
    """Registers over every bit once. Where `main` returns plain bits, the last holds just them.

    A program that names all its bits and returns them in order keeps its registers.
    """
    count = entry.routine.bit_count
    declared = qubit_registers(entry.bit_registers, count, Namer(), "c")
    groups = [(register.name, tuple(register.indices)) for register in declared]
    returned = result_bits(entry)
    all_named = sum(register.size for register in entry.bit_registers) == count
    if returned and not (all_named and returned == (*range(count),)):
        name = next((name for name, bits in groups if bits == returned and name != "c"), "result")
        moved = set(returned)
        groups = [(name, tuple(bit for bit in bits if bit not in moved)) for name, bits in groups]
        groups.append((name, returned))
    return [BitRegister(namer.claim(name), bits) for name, bits in groups if bits]


def element_names(registers: Sequence[Register]) -> list[str]:
    return [f"{register.name}[{i}]" for register in registers for i in range(register.size)]


def bit_names(registers: Sequence[BitRegister]) -> list[str]:
    """Each bit's place in its register, in the order of the bits."""
    names = {bit: f"{r.name}[{i}]" for r in registers for i, bit in enumerate(r.bits)}
    return [names[bit] for bit in range(len(names))]
