"""The experimental features, all off by default."""

from collections.abc import Iterable

from msgspec import Struct

from nm_core.diagnostics import Diagnostic, diagnostic, error, suggestion
from nm_core.source import Span


class Feature(Struct, frozen=True):
    name: str
    flag: str
    family: str
    """The catalogue family whose `feature-off` diagnostic gated syntax gets."""
    needs: tuple[str, ...] = ()

    def refusal(self, construct: object, span: Span | None) -> Diagnostic:
        key = f"{self.family}.feature-off"
        return diagnostic(key, span, construct=construct, feature=self.name, flag=self.flag)


GENERIC_ORACLES = Feature("genericOracles", "--experimental-generic-oracles", "oracle")
COMPTIME_CONST = Feature("comptimeConst", "--experimental-comptime-const", "comptime")
ORACLE_ADAPTERS = Feature(
    "oracleAdapters", "--experimental-oracle-adapters", "adapter", (GENERIC_ORACLES.name,)
)
GENERIC_SIMON = Feature(
    "genericSimon", "--experimental-generic-simon", "simon", (GENERIC_ORACLES.name,)
)

FEATURES = {f.name: f for f in (GENERIC_ORACLES, COMPTIME_CONST, ORACLE_ADAPTERS, GENERIC_SIMON)}


def enable(requested: bool | str | Iterable[str]) -> frozenset[str]:
    """Some features, or all of them for `True`, with those that they depend on."""
    if isinstance(requested, bool):
        return frozenset(FEATURES if requested else ())
    enabled: set[str] = set()
    for name in [requested] if isinstance(requested, str) else requested:
        if name not in FEATURES:
            close, known = suggestion(name, FEATURES), ", ".join(FEATURES)
            raise error("config.unknown-feature", name=name, suggestion=close, known=known)
        enabled.update((name, *FEATURES[name].needs))
    return frozenset(enabled)
