"""The conformance suite for an exporter."""

from collections.abc import Sequence
from functools import cached_property
from random import Random
from typing import ClassVar

import pytest

from nm_core import ir
from nm_core.compiler import Compiler
from nm_core.diagnostics import CompileError
from nm_core.exporting import export
from nm_core.plugins.exporter import Exporter
from nm_core.plugins.loading import load
from nm_core.program import Program
from nm_core.reading import circuit_of
from nm_core.running.run import run
from nm_core.semantics.dense import unitary
from nm_core.testing import circuits
from nm_core.testing.circuits import Distribution, module_of, program_text

_CRASHED = "NM-PLUGIN-004"
_SHOTS = 8192


class ExporterSuite:
    """Subclass it as `Test…`, set `exporter`, and override `read` if N/M cannot read the format."""

    exporter: ClassVar[str]
    plugins: ClassVar[Sequence[object]] = ()
    """Modules or objects with hooks, for an exporter that is not installed."""
    keeps_global_phase: ClassVar[bool] = True
    mid_circuit: ClassVar[bool] = True
    """Whether the format can go on after a measurement or a reset. If not, it must refuse."""
    branches: ClassVar[bool] = True

    @cached_property
    def compiler(self) -> Compiler:
        return Compiler(self.plugins)

    def read(self, text: str) -> object:
        """An export as anything that `nm.compile` takes, such as a circuit or an `ir.Module`."""
        build = self.compiler.registry.find(Exporter, self.exporter).build
        return load(build)(text) if build else text

    def write(self, module: ir.Module) -> str:
        text = export(self.compiler.compile(module), self.exporter)
        assert isinstance(text, str), f"`write` returned {type(text).__name__}, not text"
        return text

    def _read_back(self, text: str) -> Program:
        return self.compiler.compile(self.read(text))

    def check_unitary(self, module: ir.Module) -> None:
        __tracebackhide__ = True
        assert module.main is not None
        source, read = module.main.routine, self._read_back(self.write(module))
        exported = circuit_of(read.module, read.main.routine).routine
        circuits.assert_same_operator(
            unitary(exported.body, exported.width),
            unitary(source.body, source.width),
            up_to_phase=not self.keeps_global_phase,
        )

    def check_counts(self, module: ir.Module, expected: Distribution, may_refuse: bool) -> None:
        __tracebackhide__ = True
        try:
            text = self.write(module)
        except CompileError as refusal:
            if may_refuse and refusal.diagnostics[0].code != _CRASHED:
                return
            raise
        counts = run(self._read_back(text), _SHOTS, 1, "reference").counts
        circuits.assert_counts(counts, expected, _SHOTS)

    @pytest.mark.parametrize(("name", "controls"), circuits.GATE_FORMS)
    def test_gate(self, name: str, controls: int) -> None:
        gate = circuits.placed_gate(name, controls, Random(f"{name}{controls}"))
        # Lowering may borrow the last wire, and some formats drop a wire that nothing touches.
        spare = len(gate.targets) + controls
        self.check_unitary(module_of((gate, ir.Gate("H", (spare,))), spare + 1))

    def test_calls_repeats_and_modifiers(self) -> None:
        self.check_unitary(program_text(3, 0, circuits.STRUCTURED, circuits.STRUCTURED_ROUTINES))

    def test_qubits_keep_their_order(self) -> None:
        self.check_unitary(program_text(3, 0, "X 2; H 0; CNOT 2 1"))

    def test_angles_are_not_rounded(self) -> None:
        self.check_unitary(program_text(2, 0, "Rz(3e-9) 0; Ry(1.2345678901234) 1; P(-40.5) 0"))

    def test_names_stay_text(self) -> None:
        routines = 'routine "if\\"\\n(" wires(1) {; H 0; }'
        body = 'register "x\\"\\n) #" 0 1; register import 1 1; call "if\\"\\n(" 0; CNOT 0 1'
        self.check_unitary(program_text(2, 0, body, routines))

    def test_an_oracle(self) -> None:
        oracle = "routine f wires(3) {; contract xor inputs(0 1) outputs(2); CCNOT 0 1 2; }"
        self.check_unitary(program_text(4, 0, "H 0; call f 3 0 1; X 2", oracle))

    def test_the_same_program_gives_the_same_text(self) -> None:
        modules = (program_text(2, 2, "H 0; CNOT 0 1; measure 0 1 bits(0 1)") for _ in range(2))
        first, second = map(self.write, modules)
        assert first == second, "two exports of one program differ"

    def test_bit_order(self) -> None:
        module = program_text(3, 3, "X 0; H 1; Z 2; measure 2 0 1 bits(0 1 2)")
        self.check_counts(module, {"010": 0.5, "011": 0.5}, may_refuse=False)

    @pytest.mark.parametrize("name", circuits.MEASURING)
    def test_mid_circuit_measurement(self, name: str) -> None:
        wires, bits, body, expected = circuits.MEASURING[name]
        self.check_counts(program_text(wires, bits, body), expected, not self.mid_circuit)

    @pytest.mark.parametrize("name", circuits.BRANCHING)
    def test_branch(self, name: str) -> None:
        wires, bits, body, expected = circuits.BRANCHING[name]
        may_refuse = not (self.mid_circuit and self.branches)
        self.check_counts(program_text(wires, bits, body), expected, may_refuse)
