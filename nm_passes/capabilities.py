"""The capability manifest: what each feature is ready for, and what has not been done."""

from msgspec.structs import asdict

import nm_core as nm
from nm_core.features import FEATURES
from nm_core.identity import CONTRACT_VERSION
from nm_core.profiles import EXHAUSTIVE_WIDTH, MOST_SHOTS, PROFILES, TOLERANCE

READY_RANGES: dict[str, dict[str, dict[str, tuple[int, int]]]] = {
    "genericOracles": {
        "Bernstein-Vazirani, Clifford oracle": {"frozen": (1, 99), "full": (1, 2000)},
        "Deutsch-Jozsa, nonlinear oracle": {"frozen": (3, 4), "full": (3, 20)},
        "Grover": {"frozen": (2, 5), "full": (2, 16)},
    },
    "comptimeConst": {"GHZ state": {"frozen": (1, 33), "full": (1, 2000)}},
    "oracleAdapters": {"parity adapter": {"frozen": (1, 4), "full": (1, 500)}},
    "genericSimon": {"Simon plan, affine oracle": {"frozen": (3, 5), "full": (3, 200)}},
}
"""The widths N at both ends of which the tests compile, prove and run each job.

Under `frozen` the profile ends there. Under `full` only memory and the proof's budget do.
"""

OPEN_GATES = (
    "No named reviewer has approved any of the four features.",
    "Nothing has been run on Windows or macOS.",
    "All evidence is from simulators, and none from hardware.",
    "No native speaker has reviewed the Turkish.",
)


def manifest() -> dict[str, object]:
    return {
        "version": nm.__version__,
        "contractVersion": CONTRACT_VERSION,
        "capabilities": [
            {
                "feature": feature.name,
                "status": "experimental",
                "flag": feature.flag,
                "needs": feature.needs,
                "readyRanges": READY_RANGES[feature.name],
            }
            for feature in FEATURES.values()
        ],
        "limits": limits(),
        "openGates": OPEN_GATES,
    }


def limits() -> dict[str, dict[str, object]]:
    """By profile. `None` is no limit other than the machine's memory."""
    shared = {"exhaustive_width": EXHAUSTIVE_WIDTH, "tolerance": TOLERANCE, "shots": MOST_SHOTS}
    return {
        name: {
            _camel_case(key): value
            for key, value in (asdict(profile) | shared).items()
            if key not in ("name", "to_the_letter")
        }
        for name, profile in PROFILES.items()
    }


def _camel_case(name: str) -> str:
    first, *others = name.split("_")
    return first + "".join(map(str.title, others))
