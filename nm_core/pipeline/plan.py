"""Which passes make up a pipeline, which of them a goal needs, and in what order they run."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from nm_core.diagnostics import CompileError, error, phrase, suggestion
from nm_core.plugins.first_party import is_first_party
from nm_core.plugins.passes import STAGES, Pass, PassEdits, Stage
from nm_core.plugins.registry import Registry

DEFAULT_PASSES = ("parse", "monomorphize", "verify", "precondition", "lower")
GIVEN: Mapping[str, Stage] = {"source": "parse", "target": "lower"}
"""The facts that come from the caller, each with the stage from which it is there."""
PROVED = ("module", "proofs", "promises")
"""The facts of a program that may be run."""


class Constraint(Struct, frozen=True):
    """One pass, by name, runs before another."""

    earlier: str
    later: str
    kind: Literal["requires", "after", "before"]
    fact: str = ""


def select_passes(registry: Registry, edits: PassEdits) -> list[Pass]:
    """The default pipeline with some edits. Nothing that is merely installed joins it."""
    chosen: dict[str, Pass] = {}
    for choice in (*DEFAULT_PASSES, *edits.add):
        new = _resolve(choice, registry, edits)
        if chosen.setdefault(new.name, new) != new:
            raise error("plugin.same-name", first=chosen[new.name].title, second=new.title)
    for name in (*edits.replace, *edits.drop):
        require_member(name, chosen, edits)
    for name, choice in edits.replace.items():
        # The replacement takes the name too, so that `before` and `after` still find it.
        new = _resolve(choice, registry, edits)
        new = new.with_options(**edits.options.get(new.name, {}))
        chosen[name] = replace(new, name=name, stage=chosen[name].stage)
    stand_ins = {new if isinstance(new, str) else new.name for new in edits.replace.values()}
    for name, options in edits.options.items():
        if name not in stand_ins:
            require_member(name, chosen, edits)
            chosen[name] = chosen[name].with_options(**options)
    for step in chosen.values():
        for name in (*step.before, *step.after):
            if name not in chosen and not registry.search(Pass, lambda p: p.name == name):  # noqa: B023
                close = suggestion(name, chosen)
                raise error("plugin.no-neighbour", step=step.title, name=name, suggestion=close)
    return _staged([step for name, step in chosen.items() if name not in edits.drop])


def require_member(name: str, known: Collection[str], edits: PassEdits) -> None:
    if name not in known:
        raise error(
            "plugin.not-in-pipeline",
            edits.places.get(name),
            name=name,
            suggestion=suggestion(name, known),
            known=", ".join(known),
        )


def _resolve(choice: Pass | str, registry: Registry, edits: PassEdits) -> Pass:
    if isinstance(choice, str):
        try:
            return registry.find(Pass, choice)
        except CompileError as refusal:
            span = edits.places.get(choice)
            raise CompileError(*(replace(d, span=span) for d in refusal.diagnostics)) from None
    if not isinstance(choice, Pass):
        raise TypeError(f"{choice!r} is not a pass: decorate it with `nm.compiler_pass`")
    # Our own passes are believed, and an altered copy of one is no longer ours.
    if is_first_party(choice.plugin):
        ours = registry.own(Pass, lambda offered: offered.name == choice.name)
        return choice if replace(choice, options={}) == ours else replace(choice, plugin="")
    return choice


def _staged(passes: list[Pass]) -> list[Pass]:
    """The same passes, none in an earlier stage than a pass that it must follow."""
    followers = defaultdict(list)
    for constraint in constraints(passes):
        if constraint.kind != "before":
            followers[constraint.earlier].append(constraint.later)
    stages: dict[str, Stage] = {}
    for stage in reversed(STAGES):
        given = {fact for fact, since in GIVEN.items() if since == stage}
        pending = [p.name for p in passes if p.stage == stage or not given.isdisjoint(p.requires)]
        while pending:
            if (name := pending.pop()) not in stages:
                stages[name] = stage
                pending += followers[name]
    return [replace(step, stage=stages[step.name]) for step in passes]


def providers_of(passes: Iterable[Pass]) -> dict[str, Pass]:
    providers: dict[str, Pass] = {}
    for step in sorted(passes, key=_priority):
        if step.provides and providers.setdefault(step.provides, step) is not step:
            first = providers[step.provides].title
            raise error("plugin.two-providers", fact=step.provides, first=first, second=step.title)
    return providers


def constraints(passes: Sequence[Pass]) -> Iterator[Constraint]:
    """All that the passes declare about their order among themselves."""
    providers, names = providers_of(passes), {step.name for step in passes}
    for step in passes:
        for fact in step.requires:
            if fact in providers:
                yield Constraint(providers[fact].name, step.name, "requires", fact)
        yield from (Constraint(name, step.name, "after") for name in step.after if name in names)
        yield from (Constraint(step.name, name, "before") for name in step.before if name in names)


def plan(passes: Sequence[Pass], goals: Iterable[str], given: Collection[str]) -> list[Pass]:
    """The passes that some goal facts need, in the order in which they run."""
    needed = sorted(_needed(passes, goals, given), key=_priority)
    position = {step.name: index for index, step in enumerate(needed)}
    edges = [(position[rule.earlier], position[rule.later]) for rule in constraints(needed)]
    if all(earlier < later for earlier, later in edges):
        # Already the order that the sort would give; importing networkx doubles start-up time.
        return needed
    return _sorted_topologically(needed, edges)


def plan_until(passes: Sequence[Pass], name: str, given: Collection[str]) -> list[Pass]:
    """The plan that ends with a pass or, if none has that name, with the last word on a fact."""
    by_name, providers = {step.name: step for step in passes}, providers_of(passes)
    if name not in by_name:
        if name not in providers:
            known = [*by_name, *providers]
            close = suggestion(name, known)
            raise error("plugin.no-goal", name=name, suggestion=close, known=", ".join(known))
        return plan(passes, [name], given)
    last = by_name[name]
    goals = [*PROVED, "circuit"] if is_late(last) else PROVED
    wanted = [fact for fact in (*goals, last.provides) if fact in providers]
    steps = plan(passes, wanted, given)
    if last not in steps:
        raise error("plugin.no-provider", fact="circuit", reader=last.title, suggestion="")
    return steps[: steps.index(last) + 1]


def is_late(step: Pass) -> bool:
    """Whether a pass runs only on the way to an export."""
    return step.stage in ("lower", "export")


def _priority(step: Pass) -> tuple[int, int, str]:
    """Among passes that are ready: by stage, by kind of work, then by name."""
    return STAGES.index(step.stage), rank(step), step.name


def rank(step: Pass) -> int:
    """Within a stage, the IR is built, then rewritten, then read."""
    if step.rewrites:
        return 0 if step.rewrites in ("source", "syntax") else 2
    return 1 if step.provides in ("module", "circuit") else 3


def _needed(passes: Sequence[Pass], goals: Iterable[str], given: Collection[str]) -> list[Pass]:
    providers = providers_of(passes)
    needed: dict[str, Pass] = {}
    facts = set(given)

    def want(wanted: Iterable[str], wanted_by: object) -> None:
        pending = [(fact, wanted_by) for fact in wanted]
        while pending:
            fact, reader = pending.pop()
            if fact not in facts:
                if fact not in providers:
                    raise _unprovided(fact, reader, [*providers, *given])
                facts.add(fact)
                provider = needed[providers[fact].name] = providers[fact]
                pending += [(required, provider.title) for required in provider.requires]

    want(goals, phrase("plugin.the-compiler"))
    # A pass that provides nothing joins every plan that reaches its stage.
    reached = max((STAGES.index(step.stage) for step in needed.values()), default=-1)
    exports = "lower" in (step.stage for step in needed.values())
    for step in sorted(passes, key=_priority):
        if not step.provides and (exports or STAGES.index(step.stage) <= reached):
            needed[step.name] = step
            want(step.requires, step.title)
    return list(needed.values())


def _unprovided(fact: str, reader: object, known: list[str]) -> CompileError:
    if fact in ("proofs", "promises"):
        return error("plugin.no-verifier", fact=fact)
    return error("plugin.no-provider", fact=fact, reader=reader, suggestion=suggestion(fact, known))


def _sorted_topologically(steps: list[Pass], edges: list[tuple[int, int]]) -> list[Pass]:
    import networkx

    graph: networkx.DiGraph[int] = networkx.DiGraph()
    graph.add_nodes_from(range(len(steps)))
    graph.add_edges_from(edges)
    try:
        return [steps[index] for index in networkx.lexicographical_topological_sort(graph)]
    except networkx.NetworkXUnfeasible:
        cycle = [steps[edge[0]].title for edge in networkx.find_cycle(graph)]
        raise error("plugin.cycle", cycle=" -> ".join([*cycle, cycle[0]])) from None
