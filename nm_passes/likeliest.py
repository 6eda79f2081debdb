"""The outcomes of a run that a histogram shows, in the terminal or as a picture."""

import heapq
from collections.abc import Mapping
from typing import NamedTuple


class Likeliest(NamedTuple):
    shares: dict[str, float]
    """The largest first, and equal ones by key."""
    rest: str
    """What to say of the outcomes that are left out, if any are."""


def likeliest(
    weights: Mapping[str, float], most: int, whole: float = 1, truncated: bool = False
) -> Likeliest:
    """`truncated` says that there are more outcomes than `weights` lists."""
    # A sort key on each of a million outcomes would cost more than the run.
    least = min(heapq.nlargest(most, weights.values()), default=0)
    keys = [key for key, weight in weights.items() if weight > least]
    keys += heapq.nsmallest(most - len(keys), (k for k, w in weights.items() if w == least))
    shown = sorted(((key, weights[key]) for key in keys), key=lambda item: (-item[1], item[0]))
    others, left = len(weights) - len(shown), 1 - sum(weight for _, weight in shown) / whole
    rest = f"… and {'over ' * truncated}{others:,} more, with {percent(max(left, 0))} in all"
    return Likeliest({key: weight / whole for key, weight in shown}, rest * bool(others))


def percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.0005 else f"{share * 100:.1g}%"
