"""Which passes run, and in what order."""

from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from nm_core.diagnostics import error, suggestion
from nm_core.pipeline.passes import STAGES, Pass, PassEdits
from nm_core.plugins.registry import Registry

DEFAULT_PASSES = ("parse", "monomorphize", "verify", "precondition", "lower")


def select_passes(registry: Registry, edits: PassEdits) -> list[Pass]:
    """The default pipeline with some edits. Nothing that is merely installed joins it."""

    def resolve(choice: Pass | str) -> Pass:
        return registry.find(Pass, choice) if isinstance(choice, str) else choice

    chosen: dict[str, Pass] = {}
    for new in map(resolve, (*DEFAULT_PASSES, *edits.add)):
        if chosen.setdefault(new.name, new) != new:
            raise error("plugin.same-name", first=chosen[new.name].title, second=new.title)
    ordering = [name for step in chosen.values() for name in (*step.before, *step.after)]
    for name in (*edits.replace, *edits.drop):
        if name not in chosen:
            raise error("plugin.not-in-pipeline", name=name, suggestion=suggestion(name, chosen))
    for name in ordering:
        if name not in chosen:
            registry.find(Pass, name)
    for name, choice in edits.replace.items():
        # The replacement takes the name too, so that `before` and `after` still find it.
        chosen[name] = replace(resolve(choice), name=name, stage=chosen[name].stage)
    return [step for name, step in chosen.items() if name not in edits.drop]


def providers_of(passes: Iterable[Pass]) -> dict[str, Pass]:
    providers: dict[str, Pass] = {}
    for step in sorted(passes, key=_priority):
        if step.provides and providers.setdefault(step.provides, step) is not step:
            first = providers[step.provides].title
            raise error("plugin.two-providers", fact=step.provides, first=first, second=step.title)
    return providers


def plan(passes: Sequence[Pass], goals: Iterable[str], given: Collection[str]) -> list[Pass]:
    """The passes that some goal facts need, in the order in which they run."""
    providers = providers_of(passes)
    needed = sorted(_needed(passes, providers, goals, given), key=_priority)
    position = {step.name: index for index, step in enumerate(needed)}
    edges = []
    for index, step in enumerate(needed):
        sources = [providers[fact].name for fact in step.requires if fact not in given]
        edges += [(position[name], index) for name in (*sources, *step.after) if name in position]
        edges += [(index, position[name]) for name in step.before if name in position]
    if all(earlier < later for earlier, later in edges):
        # Already the order that the sort would give; importing networkx doubles start-up time.
        return needed
    return _sorted_topologically(needed, edges)


def _priority(step: Pass) -> tuple[int, bool, str]:
    """Among passes that are ready: by stage, rewrites before readers, then by name."""
    return STAGES.index(step.stage), not step.rewrites, step.name


def _needed(
    passes: Sequence[Pass], providers: dict[str, Pass], goals: Iterable[str], given: Collection[str]
) -> list[Pass]:
    needed: dict[str, Pass] = {}
    facts = set(given)

    def want(wanted: Iterable[str], wanted_by: str) -> None:
        pending = [(fact, wanted_by) for fact in wanted]
        while pending:
            fact, reader = pending.pop()
            if fact not in facts:
                if fact not in providers:
                    raise error("plugin.no-provider", fact=fact, reader=reader)
                facts.add(fact)
                provider = needed[providers[fact].name] = providers[fact]
                pending += [(required, provider.title) for required in provider.requires]

    want(goals, "the compiler")
    # A pass that provides nothing joins every plan that reaches the stage of its facts.
    reached = max((STAGES.index(step.stage) for step in needed.values()), default=-1)
    for step in passes:
        stages = [STAGES.index(providers[f].stage) for f in step.requires if f in providers]
        if not step.provides and max(stages, default=0) <= reached:
            needed[step.name] = step
            want(step.requires, step.title)
    return list(needed.values())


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
