"""Which oracle to trace, and on which basis state."""

import re

from nm_core import Context, Program
from nm_core.diagnostics import CompileError, error
from nm_core.diagnostics.wording import clipped
from nm_core.ir import Register, Routine
from nm_core.semantics.gf2 import to_int
from nm_passes.subject import built_module, find_routine
from nm_passes.verify import decide

_NUMBER = re.compile("0[xX][0-9a-fA-F]+|[0-9]+")
# As a diagnostic prints it, `x = "101" (5)`, or any shorter way.
_ASSIGNMENT = re.compile(
    rf"""\s*([^\s=,]+)\s*=\s*(["']?)({_NUMBER.pattern})\2\s*(?:\([0-9]+\))?\s*,?\s*"""
)
_LONGEST_DECIMAL = 4000


def oracle_to_trace(program: Program, name: str | None = None) -> Routine:
    """The routine of a name. The default is the first oracle not proved, or else the only one."""
    module = built_module(program)
    if name is not None or not module.oracles:
        return find_routine(module, name)
    unproved = [oracle for oracle in module.oracles if oracle.name not in program.proofs]
    if not unproved and len(module.oracles) > 1:
        known = ", ".join(f"`{oracle.name}`" for oracle in module.oracles[:8])
        raise error("tool.which-oracle", known=known)
    return (unproved or module.oracles)[0]


def counterexample_of(program: Program, oracle: Routine) -> int:
    """The basis state on which the compiler refutes an oracle. Bit i is wire i."""
    if oracle.contract and oracle.name not in program.proofs:
        verdict = decide(oracle, Context(program.options, program.registry))
        if verdict.counterexample:
            return to_int(verdict.counterexample.input)
    raise error("debug.no-counterexample", oracle.span, name=oracle.name)


def read_input(text: str, routine: Routine) -> int:
    """From bits for all the qubits or the first register, its value, or `x=5, out=1`."""
    bits = text.strip().strip('"')
    sizes = (routine.width, *(register.size for register in routine.registers[:1]))
    if len(bits) in sizes and not bits.strip("01"):
        return to_int(bits)
    # Bits of the wrong number are a slip, and not a decimal.
    if routine.registers and _NUMBER.fullmatch(bits) and (len(bits) == 1 or bits.strip("01")):
        return _value(bits, routine.registers[0]) << routine.registers[0].start
    registers = {register.name: register for register in routine.registers}
    state = end = 0
    while end < len(text) or not end:
        given = _ASSIGNMENT.match(text, end)
        if not given or given[1] not in registers:
            raise _not_an_input(text, routine)
        register, end = registers.pop(given[1]), given.end()
        state |= _value(given[3], register) << register.start
    return state


def _value(text: str, register: Register) -> int:
    # Read as a decimal, so many digits could never fit.
    if len(text) == register.size and not text.strip("01"):
        return to_int(text)
    is_hex = text[:2].lower() == "0x"
    if is_hex or (len(text) <= _LONGEST_DECIMAL and (text == "0" or text[0] != "0")):
        value = int(text, 0)
        if not value >> register.size:
            return value
    details = {"value": clipped(text, 60), "size": register.size, "register": register.name}
    raise error("debug.input-too-large", **details)


def _not_an_input(text: str, routine: Routine) -> CompileError:
    names = [register.name for register in routine.registers[:8]] or ["q"]
    return error(
        "debug.bad-input",
        routine.span,
        text=clipped(text, 60),
        name=routine.name,
        width=routine.width,
        register=names[0],
        registers=", ".join(f"`{name}`" for name in names),
    )
