"""The language's own words, by what an editor does with them."""

from nm_core.gates import GATES, SPELLINGS
from nm_passes.monomorphize.interface import BUILTINS
from nm_passes.parse.nm import DEFINITION_KINDS, KEYWORDS, TYPE_SIZES

MODIFIERS = frozenset({"ctrl", "inv", "pow", "adjoint", "inverse"})
LABELS = frozenset({"oracle", "clean", "using"})
DECLARING = frozenset(
    {*DEFINITION_KINDS, "const", "derive", "module", "param", "pub", "test", "use"}
)
IN_HEADERS = frozenset({"from", "implements", "oracle", "requires", "using"})
IN_BODIES = KEYWORDS - DECLARING | {"const", "within", "apply", "collect", "clean", *MODIFIERS}
WORDS = DECLARING | IN_HEADERS | IN_BODIES
TYPES = frozenset({*TYPE_SIZES, "Error"})
FUNCTIONS = frozenset({*SPELLINGS, *BUILTINS})


def gate_signature(name: str) -> str:
    base, controls = SPELLINGS[name]
    counts = {"control": controls, "target": GATES[base].targets, "angle": GATES[base].angles}
    parameters = [
        f"{role}{number + 1 if count > 1 else ''}"
        for role, count in counts.items()
        for number in range(count)
    ]
    return f"{name}({', '.join(parameters)})"
