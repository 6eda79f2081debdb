"""Text tests and the conformance suite for a pass."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import unified_diff
from pathlib import Path
from random import Random
from typing import Any, ClassVar

import pytest
from msgspec.structs import replace

from nm_core import ir
from nm_core.compiler import Compiler
from nm_core.ir_text.parsing import parse_ir
from nm_core.ir_text.printing import format_ir
from nm_core.options import Settings
from nm_core.pipeline.showing import fact_text
from nm_core.plugins.exporter import STRICT_OPENQASM
from nm_core.plugins.passes import Pass, PassRun
from nm_core.semantics.dense import unitary
from nm_core.source import Source
from nm_core.testing import circuits
from nm_core.testing.circuits import program_text

_EXPECT = re.compile(r"^// expect\s*$", re.M)
_OPTION = re.compile(r"^// option (\w+)\s*=\s*(.*?)\s*$", re.M)

_ORACLES = """
xor_oracle all_ones(x: QReg<3>, out: QReg<1>, w: CleanAncilla<1>) implements x == 7 {
  within { X(x[0]); X(x[0]); CCNOT(x[0], x[1], w[0]); } apply { CCNOT(w[0], x[2], out[0]); }
}
phase_oracle odd(x: QReg<3>) implements x[0] == 1 { T(x[0]); T(x[0]); S(x[0]); }
fn main() {
  let x = qreg[3];
  let out = qreg[1];
  let w: CleanAncilla<1> = qreg[1];
  H(x); all_ones(x, out, w); odd(x); H(x);
  return measure_all(x);
}
"""

# Gates that would cancel or merge, were it not for what stands between them.
_FENCED = {
    "measurement": "H 0; T 1; measure 0 bits(0); Tdg 1; H 0; X 1; measure 1 bits(1); X 1",
    "reset": "X 0; reset 0; X 0; T 1; reset 1; H 1; T 1; measure 0 1 bits(0 1)",
    "branch": "H 0; measure 0 bits(0); H 1; T 1; if b0 {; H 1; } else {; X 1; }; T 1; H 1",
    "control": "T 0; controlled 1 {; X 0; Rz(pi/2) 0; S 0; T 0; T 0; GPhase(0.3); }; T 0",
    "repeat": "T 0; repeat 3 {; X 0; T 0; CNOT 0 1; }; Tdg 0; adjoint {; T 0; S 1; }",
}
_COMMON_GATES = (
    *((name, 0) for name in ("H", "X", "Z", "S", "Sdg", "T", "Tdg", "T", "Rz", "P", "SWAP")),
    *(("X", 1), ("X", 1), ("X", 1), ("Z", 1), ("X", 2), ("P", 1), ("Rz", 1), ("GPhase", 0)),
)


def assert_rewrites(
    step: Pass | str, before: str | Source, after: str, /, **options: object
) -> None:
    """Fails unless a pass turns one IR text into another, and leaves each routine equal."""
    __tracebackhide__ = True
    _assert_rewrites(Compiler(), step, before, after, options)


def _assert_rewrites(
    compiler: Compiler,
    step: Pass | str,
    before: str | Source,
    after: str,
    options: Mapping[str, object],
) -> None:
    __tracebackhide__ = True
    found = fact_text(_run(compiler, step, parse_ir(before), options, verify_each=True).result)
    expected = format_ir(parse_ir(after))
    difference = unified_diff(
        expected.splitlines(True), found.splitlines(True), "expected", "found"
    )
    assert found == expected, "the pass gave other IR:\n" + "".join(difference)


def _run(
    compiler: Compiler,
    step: Pass | str,
    source: object,
    options: Mapping[str, object],
    verify_each: bool = False,
) -> PassRun:
    runs: list[PassRun] = []
    settings = _settings(step, options, verify_each)
    settings["on_pass"] = runs.append
    compiler.run_until(source, _name(step), **settings)
    return runs[-1]


def _settings(step: Pass | str, options: Mapping[str, object], verify_each: bool) -> Settings:
    tuned = {_name(step): options}
    return Settings(
        experimental=True, add_passes=[step], pass_options=tuned, verify_each=verify_each
    )


def _name(step: Pass | str) -> str:
    return step if isinstance(step, str) else step.name


def _random_gates(random: Random, width: int) -> Iterator[ir.Gate]:
    for _ in range(25):
        form = random.choice(_COMMON_GATES if random.random() < 0.85 else circuits.GATE_FORMS)
        gate = circuits.placed_gate(*form, random, clifford=random.random() < 0.3)
        # The second is the inverse, the same, or one that only looks like either.
        for twin in (gate, random.choice([gate.inverse(), gate]))[: random.randint(1, 2)]:
            if twin is gate or random.random() < 0.4:
                wires = random.sample(range(width), width)
            targets, controls = (
                [wires[w] for w in group] for group in (twin.targets, twin.controls)
            )
            kept = controls if random.random() < 0.9 else controls[1:]
            yield replace(twin, targets=tuple(targets), controls=tuple(kept))


class PassSuite:
    """Subclass it as `Test…`, and set `compiler_pass` to a pass that should preserve meaning.

    With `cases`, each `.nmir` file in that folder is a test too: some IR, the line `// expect`,
    and the IR that the pass makes of it. A line `// option NAME = VALUE` sets an option.
    """

    compiler_pass: ClassVar[Pass | str]
    plugins: ClassVar[Sequence[object]] = ()
    """Modules or objects with hooks, for a pass that is not installed or needs others."""
    options: ClassVar[Mapping[str, object]] = {}
    cases: ClassVar[Path]

    def __init_subclass__(cls) -> None:
        if "cases" in vars(cls):
            paths = sorted(Path(cls.cases).glob("*.nmir"))
            assert paths, f"{cls.cases} holds no .nmir file"

            @pytest.mark.parametrize("path", paths, ids=[path.stem for path in paths])
            def test_case(self: PassSuite, path: Path) -> None:
                self.check_case(path)

            cls.test_case = test_case  # type: ignore[attr-defined]

    def apply(self, source: object, verify_each: bool = False) -> Any:
        """What the pass gives for a source, once the compiler has accepted it."""
        return self._run(source, verify_each).result

    def _run(self, source: object, verify_each: bool = False) -> PassRun:
        return _run(Compiler(self.plugins), self.compiler_pass, source, self.options, verify_each)

    def check_case(self, path: Path) -> None:
        __tracebackhide__ = True
        before, *after = _EXPECT.split(path.read_text(encoding="utf-8-sig"))
        assert len(after) == 1, f"{path} needs exactly one line `// expect`"
        options = {**self.options, **dict(_OPTION.findall(before))}
        source = Source(before, str(path))
        _assert_rewrites(Compiler(self.plugins), self.compiler_pass, source, after[0], options)

    def check_unitary(self, module: ir.Module) -> None:
        """Compares dense matrices, so it does not rest on the prover."""
        __tracebackhide__ = True
        result = self.apply(module)
        assert module.main is not None
        assert isinstance(result, ir.Module), "this suite is for a pass that returns IR"
        assert result.main is not None, "the pass removed `main`"
        matrices = (unitary(r.body, r.width) for r in (result.main.routine, module.main.routine))
        circuits.assert_same_operator(next(matrices), next(matrices))

    @pytest.mark.parametrize("seed", range(12))
    def test_a_random_circuit_keeps_its_matrix(self, seed: int) -> None:
        self.check_unitary(circuits.module_of(tuple(_random_gates(Random(seed), 4)), 4))

    def test_calls_repeats_and_modifiers(self) -> None:
        self.check_unitary(program_text(3, 0, circuits.STRUCTURED, circuits.STRUCTURED_ROUTINES))

    @pytest.mark.parametrize("name", _FENCED)
    def test_nothing_moves_across(self, name: str) -> None:
        self._assert_proved_equal(program_text(2, 2, _FENCED[name]))

    def test_oracles_stay_proved(self) -> None:
        self._assert_proved_equal(_ORACLES)

    def test_the_same_input_gives_the_same_result(self) -> None:
        first, second = (fact_text(self.apply(_ORACLES)) for _ in range(2))
        assert first == second, "two runs of the pass differ"

    def test_changing_nothing_copies_nothing(self) -> None:
        module = program_text(1, 0, "H 0")
        run = self._run(module)
        is_copy = run.changed and fact_text(run.result) == fact_text(module)
        assert not is_copy, "return what the pass was given when there is nothing to change"

    def _assert_proved_equal(self, source: object) -> None:
        __tracebackhide__ = True
        settings = _settings(self.compiler_pass, self.options, verify_each=True)
        program = Compiler(self.plugins).compile(source, **settings)
        _, lowering = program.derive("circuit", target=STRICT_OPENQASM)
        for found in (*program.diagnostics, *lowering):
            assert found.code != "NM-PLUGIN-011", found.message
