"""The Comptime Inspector's scenarios: each preset compiled at each base, under `frozen`."""

import textwrap
from collections.abc import Callable

import msgspec
from msgspec import Struct

import nm_core as nm
from nm_core.artifacts import canonical_json, text_digest
from nm_core.diagnostics import Language, Phrase
from nm_core.diagnostics.wording import family
from nm_core.features import COMPTIME_CONST
from nm_core.profiles import FROZEN
from nm_passes.sidecar.format.carrier import LoopNode, VectorParam
from nm_passes.sidecar.writing.projection import Projection
from nm_tools.report import Report
from nm_tools.worker import Request, Session

BASES = (1, 2, 3, 4, 5)
_OVER_BUDGET = "NM-COMPTIME-009"
_WORDS = "inspector-"


class Preset(Struct, frozen=True):
    name: str
    factor: int
    """`COUNT` is the base times this."""
    budget: str
    """The profile's field that limits it."""
    main: str
    effective: Callable[[Projection], int]
    has_angles: bool = False

    def source(self, base: int) -> str:
        head = f"const BASE: Int = {base};\nconst COUNT: Int = BASE * {self.factor};\n"
        if self.has_angles:
            angles = ", ".join(f"{k / 10}" for k in range(1, base * self.factor + 1))
            lines = textwrap.fill(angles, 50, initial_indent="  ", subsequent_indent="  ")
            head += f"param w: Angle[COUNT] = [\n{lines}\n];\n"
        return f"{head}\nfn main() {{\n{textwrap.indent(self.main, '  ')}\n}}\n"


def _iterations(projection: Projection) -> int:
    assert projection.carrier is not None
    (loop,) = projection.carrier.nodes
    assert isinstance(loop, LoopNode)
    return loop.effective_iterations


def _angles(projection: Projection) -> int:
    assert projection.carrier is not None
    (vector,) = projection.carrier.nodes
    assert isinstance(vector, VectorParam)
    return len(vector.elements)


def _shots(projection: Projection) -> int:
    assert projection.listing.shots is not None
    return projection.listing.shots.count


_QUBIT = "let q = qreg[1];\n"
PRESETS = (
    Preset(
        "register",
        25,
        "register_width",
        "let q: QReg<COUNT> = qreg[COUNT];\nH(q[0]);\nCNOT(q[0], q[COUNT - 1]);\n"
        "let bits = measure_all(q);",
        lambda projection: projection.listing.qubits[0].size,
    ),
    Preset(
        "vector",
        8,
        "angle_array",
        _QUBIT + "Ry(q[0], w[0]);\nRz(q[0], w[1]);",
        _angles,
        has_angles=True,
    ),
    Preset("repeat", 8, "loop_cap", _QUBIT + "repeat COUNT { Ry(q[0], PI / 40); }", _iterations),
    Preset(
        "for",
        7,
        "loop_cap",
        "let q = qreg[COUNT + 1];\nH(q[0]);\nfor i in 0..<COUNT { CNOT(q[i], q[i + 1]); }\n"
        "let bits = measure_all(q);",
        _iterations,
    ),
    Preset(
        "sample",
        1000,
        "sample_cap",
        _QUBIT + "H(q[0]);\nsample COUNT { let bit = measure(q[0]); }",
        _shots,
    ),
    Preset(
        "collect",
        1024,
        "collect_rows",
        _QUBIT + "H(q[0]);\nlet rows = collect<COUNT> { return measure_all(q); };",
        _shots,
    ),
)


def inspect(request: Request, session: Session) -> Report:
    """All the scenarios, and the Inspector's words. The request's features and profile are moot."""
    language = request.language
    words = {
        key.removeprefix(_WORDS): row["message"]
        for key, row in family("playground", language).items()
        if key.startswith(_WORDS)
    }
    scenarios = [_scenario(p, base, session.compiler, language) for p in PRESETS for base in BASES]
    state = {key: scenarios[0][key] for key in ("features", "profile")}
    return Report(fields={**state, "lang": language, "words": words, "scenarios": scenarios})


def _scenario(
    preset: Preset, base: int, compiler: nm.Compiler, language: Language
) -> dict[str, object]:
    source = preset.source(base)
    program = compiler.attempt(source, experimental=COMPTIME_CONST.name, profile=FROZEN.name)
    projection = Projection(program) if program.ok else None
    artifact = {
        "preset": preset.name,
        "base": base,
        "source": source,
        **program.options.to_json(),
        "requested": _requested(program),
        "effective": preset.effective(projection) if projection else None,
        "budget": getattr(program.options.profile, preset.budget),
        # Without their words, so that the fingerprint is the same in each language.
        "diagnostics": [_unworded(found) for found in program.diagnostics],
        "comptime": msgspec.to_builtins(projection and projection.record),
        "carrier": msgspec.to_builtins(projection and projection.carrier),
    }
    text = canonical_json(artifact)
    diagnostics = [found.in_language(language).to_json() for found in program.diagnostics]
    return {
        **artifact,
        "diagnostics": diagnostics,
        "artifact": text,
        "fingerprint": text_digest(text),
    }


def _requested(program: nm.Program) -> object:
    if program.ok:
        return next(folded.value for folded in program.module.folded if folded.name == "COUNT")
    # No module is left of a refused program, but the refusal has the value.
    words = next(found.words for found in program.diagnostics if found.code == _OVER_BUDGET)
    assert isinstance(words, Phrase)
    return words.arguments["value"]


def _unworded(found: nm.Diagnostic) -> dict[str, object]:
    full = found.to_json()
    return {key: full[key] for key in ("code", "severity", "line", "column")}
