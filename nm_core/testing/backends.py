"""The conformance suite for a backend."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Any, ClassVar

import pytest

from nm_core import ir
from nm_core.compiler import Compiler
from nm_core.diagnostics import CompileError
from nm_core.plugins.backend import Backend
from nm_core.running.run import RunResult, run
from nm_core.testing import circuits
from nm_core.testing.circuits import Distribution, assert_counts, module_of, program_text

_CANNOT_RUN = "NM-EXEC-001"

# Each leaves wire 0 at 1 only if the phase that it kicks back is exactly -1.
_KICKS = {
    "global-phase": "controlled 0 {; GPhase(pi); }",
    "rz-is-not-p": "CRz(pi) 0 1; Sdg 0",
    "p-is-not-rz": "X 1; CP(pi) 0 1",
    "y-is-i-x-z": "CY 0 1; CNOT 0 1; S 0",
    "full-turn": "Rx(2*pi) 1 ctrl(0)",
    "s-is-not-sdg": "S 0; P(pi/2) 0",
}


class BackendSuite:
    """Subclass it as `Test…`, and set `backend`.

    A backend may refuse only what its suite rules out. Whatever it accepts, it must get right.
    """

    backend: ClassVar[str]
    plugins: ClassVar[Sequence[object]] = ()
    """Modules or objects with hooks, for a backend that is not installed."""
    options: ClassVar[Mapping[str, object]] = {}
    clifford_only: ClassVar[bool] = False
    mid_circuit: ClassVar[bool] = True
    """Whether it can go on after a measurement or a reset."""
    branches: ClassVar[bool] = True
    shots: ClassVar[int] = 8192

    @cached_property
    def compiler(self) -> Compiler:
        return Compiler(self.plugins)

    def simulate(self, module: ir.Module, shots: int, seed: int = 1, **extras: Any) -> RunResult:
        program = self.compiler.compile(module)
        return run(program, shots, seed, self.backend, backend_options=self.options, **extras)

    def check(
        self, module: ir.Module, expected: Distribution, may_refuse: bool = False, **extras: Any
    ) -> None:
        """Fails unless the backend gives a distribution or, where it may, refuses."""
        __tracebackhide__ = True
        try:
            result = self.simulate(module, self.shots, **extras)
        except CompileError as refusal:
            if may_refuse and refusal.diagnostics[0].code == _CANNOT_RUN:
                return
            raise
        if result.probabilities is None:
            assert_counts(result.counts, expected, self.shots)
            return
        for key in {*expected, *result.probabilities}:
            found, wanted = result.probabilities.get(key, 0), expected.get(key, 0)
            assert abs(found - wanted) < 1e-5, f"{key} has probability {found}, not {wanted}"

    def check_unitary(self, body: ir.Body, width: int, may_refuse: bool = False) -> None:
        """Measures what a body leaves, and reads it exactly too if the backend keeps a state."""
        __tracebackhide__ = True
        expected = circuits.probabilities(body, width)
        self.check(module_of(body, width, measured=True), expected, may_refuse)
        if self.compiler.registry.find(Backend, self.backend).start:
            self.check(module_of(body, width), expected, may_refuse)

    @pytest.mark.parametrize(("name", "controls"), circuits.GATE_FORMS)
    def test_gate(self, name: str, controls: int) -> None:
        random, clifford = Random(f"{name}{controls}"), self.clifford_only
        # Clifford frames are coarse, so it takes more of them to pin a gate down.
        for _ in range(6 if clifford else 2):
            gate = circuits.placed_gate(name, controls, random, clifford)
            width = max(len(gate.targets) + controls, 1)
            before, after = (circuits.turns(width, random, clifford) for _ in range(2))
            self.check_unitary((*before, gate, *after), width, clifford and not gate.is_clifford)

    @pytest.mark.parametrize("name", _KICKS)
    def test_phase_kicked_back(self, name: str) -> None:
        body = f"H 0; {_KICKS[name]}; H 0; measure 0 bits(0)"
        self.check(program_text(2, 1, body), {"1": 1})

    def test_calls_repeats_and_modifiers(self) -> None:
        main = program_text(3, 0, circuits.STRUCTURED, circuits.STRUCTURED_ROUTINES).main
        assert main is not None
        for seed in range(4):
            after = circuits.turns(3, Random(seed), self.clifford_only)
            self.check_unitary(main.routine.body + after, 3)

    def test_bit_order(self) -> None:
        flipped = (ir.Gate("X", (wire,)) for wire in (0, 1, 3, 9))
        self.check_unitary(tuple(flipped), 11)

    def test_bits_need_not_follow_wires(self) -> None:
        body = "X 0; H 2; CNOT 2 3; measure 3 0 1 bits(0 3 1)"
        self.check(program_text(4, 4, body), {"0001": 0.5, "1001": 0.5})

    @pytest.mark.parametrize("name", circuits.MEASURING)
    def test_mid_circuit_measurement(self, name: str) -> None:
        wires, bits, body, expected = circuits.MEASURING[name]
        self.check(program_text(wires, bits, body), expected, not self.mid_circuit)

    @pytest.mark.parametrize("name", circuits.BRANCHING)
    def test_branch(self, name: str) -> None:
        wires, bits, body, expected = circuits.BRANCHING[name]
        may_refuse = not (self.mid_circuit and self.branches)
        self.check(program_text(wires, bits, body), expected, may_refuse)

    def test_single_precision(self) -> None:
        bell = program_text(2, 2, "H 0; CNOT 0 1; measure 0 1 bits(0 1)")
        self.check(bell, {"00": 0.5, "11": 0.5}, may_refuse=True, precision="single")

    def test_a_seed_repeats(self) -> None:
        first, second = (self.simulate(self._coins(), 16, seed=7).counts for _ in range(2))
        assert first == second, "two runs with one seed gave different counts"

    def test_nearby_seeds_have_nothing_in_common(self) -> None:
        first, second = (self.simulate(self._coins(), 16, seed).counts for seed in (1, 2))
        shared = len(first.keys() & second.keys())
        assert shared < 6, f"seeds 1 and 2 share {shared} of 16 shots of 12 coins"

    def test_a_wide_job_is_refused_or_right(self) -> None:
        spread = "".join(f"CNOT {wire} {wire + 1};" for wire in range(199))
        gather = "".join(f"CNOT {wire} {wire + 1};" for wire in reversed(range(199)))
        body = f"H 0; {spread} T 0; T 50; T 100; T 199; {gather} H 0; measure 0 199 bits(0 1)"
        self.check(program_text(200, 2, body), {"10": 1}, may_refuse=True, memory=1 << 30)

    def _coins(self) -> ir.Module:
        if self.mid_circuit:
            return program_text(1, 12, "".join(f"H 0; measure 0 bits({i});" for i in range(12)))
        return module_of(tuple(ir.Gate("H", (wire,)) for wire in range(12)), 12, measured=True)
