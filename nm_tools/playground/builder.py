"""The Oracle Builder's operation: a synthesised oracle, and the same one behind an adapter."""

from typing import Annotated, Literal

from msgspec import Meta

from nm_passes.drawing import draw_svg
from nm_passes.synthesis import Synthesis, synthesise, synthesise_table
from nm_tools.playground.views import oracle_verdicts
from nm_tools.report import Report
from nm_tools.worker import Request, Session

_ADAPTER = """\
derive phase_oracle {name}_sign<const N: Int>
  from xor_oracle {name}
  using MinusAncilla<1>;

// Samples the Fourier spectrum of the signs.
fn main() -> BitVec<{inputs}> {{
  let {x} = qreg[{inputs}];
{scratch}  let {spare}: CleanAncilla<1> = qreg[1];
  let {minus} = prepare_minus({spare});
  H({x});
  {name}_sign<{inputs}>({x}, using: {minus}{clean});
  H({x});
  let {spare} = release_minus({minus});
  return measure_all({x});
}}
"""


class BuildRequest(Request, frozen=True, kw_only=True):
    name: str = "f"
    kind: Literal["xor", "phase"] = "xor"
    inputs: int
    outputs: int = 1
    expression: str | None = None
    table: list[int] | None = None
    width: Annotated[int, Meta(ge=1)] = 1200
    """Of the drawing, in pixels."""

    def __post_init__(self) -> None:
        if (self.expression is None) == (self.table is None):
            raise self.mistake("playground.expression-or-table")


def build(request: BuildRequest, session: Session) -> Report:
    built = _synthesis(request)
    program = built.program
    fields = {
        **built.to_json(),
        **oracle_verdicts(program, request.language, session),
        "source": built.source,
        "circuit": draw_svg(program.module.oracles[0], pixels=request.width),
        "adapter": _adapter(built, request, session) if built.outputs == 1 else None,
    }
    return Report(diagnostics=program.diagnostics, fields=fields)


def _synthesis(request: BuildRequest) -> Synthesis:
    name, inputs, is_phase = request.name, request.inputs, request.kind == "phase"
    outputs, settings = None if is_phase else request.outputs, request.settings()
    if request.table is not None:
        return synthesise_table(request.table, name, inputs, outputs, is_phase, **settings)
    return synthesise(request.expression or "", inputs, name, outputs, is_phase, **settings)


def _adapter(built: Synthesis, request: BuildRequest, session: Session) -> dict[str, object]:
    # No variable may hide the oracle.
    names = {name: name + "_" * (name == built.name) for name in ("x", "w", "spare", "minus")}
    scratch = f"  let {names['w']}: CleanAncilla<{built.scratch}> = qreg[{built.scratch}];\n"
    addition = _ADAPTER.format(
        name=built.name,
        inputs=built.inputs,
        scratch=scratch if built.scratch else "",
        clean=f", clean: {names['w']}" if built.scratch else "",
        **names,
    )
    source, options = f"{built.source}\n{addition}", built.program.options
    program = session.compiler.attempt(
        source, experimental=options.features, profile=options.profile.name
    )
    return {
        "ok": program.ok,
        "diagnostics": [d.in_language(request.language).to_json() for d in program.diagnostics],
        **program.to_json(),
        **oracle_verdicts(program, request.language, session),
        "source": source,
        "addition": addition,
    }
