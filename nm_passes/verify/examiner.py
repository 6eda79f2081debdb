"""Judges what a routine does to single basis inputs. This can refute a contract, never prove it."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache

from msgspec import Struct

from nm_core.ir import Contract
from nm_core.verdicts import Fault, Terms
from nm_passes.logic import OutOfSteps
from nm_passes.verify.results import Finding


class Outcome(Struct, frozen=True):
    """The state that one basis input becomes."""

    state: int
    """Its likeliest basis state, in which bit i is wire i."""
    amplitude: complex | None
    """`None` if the run was cut short, and only the wires in `stray` are known."""
    stray: Mapping[int, float] = {}
    """For each wire in superposition, the norm of the part where it differs from `state`."""
    noise: float = 0.0
    """A bound on the rounding in all this."""


Run = Callable[[int], Outcome]


def mask_of(wires: Iterable[int]) -> int:
    """The integer with those bits set, built in linear time."""
    wires = list(wires)
    octets = bytearray(max(wires, default=0) // 8 + 1)
    for wire in wires:
        octets[wire >> 3] |= 1 << (wire & 7)
    return int.from_bytes(octets, "little")


def wires_of(mask: int) -> list[int]:
    return [wire for wire, bit in enumerate(reversed(f"{mask:b}")) if bit == "1"]


class Examiner:
    """A fault is a departure from the contract beyond the tolerance, and beyond rounding too."""

    def __init__(self, contract: Contract, run: Run, terms: Terms) -> None:
        self._threshold = terms.tolerance

        def watched(state: int) -> Outcome:
            outcome = run(state)
            self._threshold = max(self._threshold, terms.tolerance + 2 * outcome.noise)
            return outcome

        self._run = lru_cache(maxsize=64)(watched)
        self._free_phase = terms.up_to_global_phase
        self._is_xor = contract.kind == "xor"
        self._inputs = mask_of(contract.inputs)
        self._outputs = mask_of(contract.outputs)
        self._clean = mask_of(contract.clean)

    def first_fault(self, inputs: Iterable[int]) -> Finding | None:
        """The first fault on these inputs. It is a global phase only if they show nothing else."""
        is_unfinished = False
        for state in inputs:
            try:
                if finding := self.local_fault(state):
                    return finding
            except OutOfSteps:
                # One input can entangle far more than the next.
                is_unfinished = True
        if is_unfinished:
            raise OutOfSteps
        return self.local_fault(0) or self.global_fault()

    def local_fault(self, state: int) -> Finding | None:
        """Any fault but a global phase."""
        state &= ~self._clean
        # The function's value is read where the outputs and borrowed wires start at zero.
        plain = state & self._inputs
        return (
            self.stray_wire(state)
            or self.stray_wire(plain)
            or self._not_xored(state, plain)
            or self.stray_wire(0)
            or self._relative_phase(plain, 0, signed=not self._is_xor)
            or self._relative_phase(state, plain, signed=False)
        )

    def stray_wire(self, state: int) -> Finding | None:
        """A wire that ends in superposition, or changed though it is no output. Scratch first."""
        return self._moved(state, 0)

    def global_fault(self) -> Finding | None:
        amplitude = self._amplitude(0)
        expected = self._nearest_allowed(amplitude)
        if abs(amplitude - expected) > self._threshold:
            return Finding("global-phase", 0, None, expected, amplitude)
        return None

    def _amplitude(self, state: int) -> complex:
        amplitude = self._run(state).amplitude
        if amplitude is None:
            raise OutOfSteps
        return amplitude

    def _not_xored(self, state: int, plain: int) -> Finding | None:
        if None in (self._run(state).amplitude, self._run(plain).amplitude):
            raise OutOfSteps
        return self._moved(state, self._run(plain).state & self._outputs, self._outputs)

    def _moved(self, state: int, change: int, judged_outputs: int = 0) -> Finding | None:
        outcome = self._run(state)
        expected = state ^ change
        differing = (outcome.state ^ expected) & (~self._outputs | judged_outputs)
        spread = mask_of(wire for wire, norm in outcome.stray.items() if norm > self._threshold)
        kept: Fault = "input-modified" if self._is_xor else "not-diagonal"
        roles: tuple[tuple[int, Fault], ...] = (
            (self._clean, "dirty-ancilla"),
            (~self._outputs, kept),
            (self._outputs, "output-not-xor"),
        )
        for role, fault in roles:
            if wrong := differing & role or spread & role:
                wire = (wrong & -wrong).bit_length() - 1
                stray = outcome.stray.get(wire, 0.0) ** 2
                actual = outcome.state >> wire & 1
                if differing >> wire & 1:
                    return Finding(fault, state, wire, actual ^ 1, actual, 1 - stray)
                return Finding(fault, state, wire, actual, actual ^ 1, stray)
        return None

    def _relative_phase(self, state: int, reference: int, signed: bool) -> Finding | None:
        def apart(one: int, other: int) -> float:
            a, b = self._amplitude(one), self._amplitude(other)
            return min(abs(a - b), abs(a + b)) if signed else abs(a - b)

        if not apart(state, reference) > self._threshold:
            return None
        # Halving the wires on which the two inputs differ ends at one that moves the phase.
        wires, near, far = wires_of(state ^ reference), reference, state
        while len(wires) > 1:
            half, rest = wires[: len(wires) // 2], wires[len(wires) // 2 :]
            middle = near ^ mask_of(half)
            if apart(near, middle) >= apart(middle, far):
                wires, far = half, middle
            else:
                wires, near = rest, middle
        allowed = self._nearest_allowed(self._amplitude(reference))
        for shown in state, reference:
            actual = self._amplitude(shown)
            expected = self._nearest_allowed(actual) if signed else allowed
            if abs(actual - expected) > self._threshold:
                return Finding("relative-phase", shown, wires[0], expected, actual)
        return None

    def _nearest_allowed(self, amplitude: complex) -> complex:
        unit = self._amplitude(0) if self._free_phase else 1 + 0j
        return unit if self._is_xor or abs(amplitude - unit) <= abs(amplitude + unit) else -unit
