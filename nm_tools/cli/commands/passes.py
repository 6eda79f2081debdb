import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

import nm_core as nm
from nm_core.diagnostics.render import printable
from nm_core.options import Settings, resolve_options
from nm_core.pipeline.pass_options import parameters_of, typed_options
from nm_core.pipeline.plan import GIVEN, PROVED, is_late, plan, plan_until
from nm_core.pipeline.showing import fact_text
from nm_tools.cli.views import plans
from nm_tools.report import Report
from nm_tools.usage import Misuse


def passes(
    settings: Settings,
    file: Annotated[
        Path | None, typer.Argument(help="The file whose nm.toml counts. Default: this folder's.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="NAME", help="Stop after this pass, or at this fact.")
    ] = None,
    run: Annotated[
        bool, typer.Option("--run", help="Run the plan on FILE, and print the last result.")
    ] = False,
    to: Annotated[
        str | None, typer.Option(metavar="FORMAT", help="With --run, the exporter to lower for.")
    ] = None,
    draw: Annotated[
        Literal["dot", "mermaid"] | None, typer.Option(help="Print the plan as a graph.")
    ] = None,
) -> Report:
    """Show which passes run, and why in that order.

    Example: nm passes main.nm --add-pass fold-phases --run --until fold-phases
    """
    compiler = nm.Compiler()
    if run:
        if file is None or draw:
            raise Misuse("usage.run-needs-file")
        return _run(compiler, file, until or "circuit", to, settings)
    if file:
        pipeline = compiler.start(file, **settings).passes
    else:
        pipeline = compiler.pipeline(resolve_options(Path("main.nm"), **settings))
    if until:
        steps = plan_until(pipeline, until, GIVEN)
    else:
        # An export follows a finished compilation, so it is planned apart.
        steps = plan(pipeline, PROVED, GIVEN)
        if any(step.provides == "circuit" for step in pipeline):
            steps += [step for step in plan(pipeline, ["circuit"], GIVEN) if step not in steps]
    idle = sorted(step.name for step in pipeline if step not in steps)
    why = plans.reasons(steps)
    rows = [_described(step, list(map(str, why[step.name]))) for step in steps]
    fields: dict[str, object] = {"passes": rows, "notRun": idle}
    if draw:
        fields["text"] = text = plans.dot(steps) if draw == "dot" else plans.mermaid(steps)
        return Report(fields=fields, show=lambda: sys.stdout.write(text))
    lines = [line for n, step in enumerate(steps, 1) for line in _lines(n, step, why[step.name])]
    if idle and not until:
        lines.append(f"Not run, as no pass requires their facts: {', '.join(idle)}")
    return Report(fields=fields, show=lambda: print(*map(printable, lines), sep="\n"))


def _run(
    compiler: nm.Compiler, file: Path, until: str, to: str | None, settings: Settings
) -> Report:
    runner = compiler.start(file, **settings)
    compiler.advance(runner, until, to)
    last = next((step for step in runner.passes if step.name == until), None)
    fact = (last.provides or last.rewrites) if last else until
    text = fact_text(runner.facts[fact]) if fact else ""
    return Report(
        diagnostics=runner.context.log.shown,
        fields={"fact": fact, "text": text},
        show=lambda: sys.stdout.write(text),
    )


def _described(step: nm.Pass, why: list[str]) -> dict[str, object]:
    return {
        "name": step.name,
        "plugin": step.plugin,
        "stage": step.stage,
        "requires": step.requires,
        "provides": step.provides,
        "rewrites": step.rewrites,
        "keeps": step.keeps,
        "options": _options(step),
        "why": why,
    }


def _lines(number: int, step: nm.Pass, why: Sequence[object]) -> list[str]:
    does = f"provides `{step.provides}`" if step.provides else "only reports"
    if step.rewrites:
        does = f"rewrites `{step.rewrites}`" + "".join(f", keeps `{f}`" for f in step.keeps)
    when = ", on export only" * is_late(step)
    details = [*map(str, why), *(f"option {option}" for option in _options(step))]
    head = f"{number:>2}. {step.name} {does} ({step.plugin}; stage {step.stage}{when})"
    return [head, *(f"      {detail}" for detail in details)]


def _options(step: nm.Pass) -> list[str]:
    """Each as `name: type = value`."""
    given = typed_options(step, {}) if step.options else {}
    return [
        str(p.replace(default=given.get(p.name, p.default))) for p in parameters_of(step).values()
    ]
