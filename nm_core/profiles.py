"""The two tables of limits. `None` means that the profile sets no limit of its own."""

from msgspec import Struct

EXHAUSTIVE_WIDTH = 5
"""The widest oracle, scratch included, that is verified by its whole matrix."""
TOLERANCE = 1e-10
MOST_SHOTS = 10**9


class Profile(Struct, frozen=True, kw_only=True):
    name: str
    to_the_letter: bool
    """No symbolic proofs, closed constant grammars, and `ctrl` on the named subset only."""
    statevector_qubits: int | None
    stabilizer_qubits: int | None
    controls: int | None
    loop_cap: int | None
    sample_cap: int | None
    angle_array: int
    collect_rows: int
    register_width: int
    integer_bits: int
    gates: int
    instantiations: int
    steps: int
    source_bytes: int
    depth: int
    """For nesting and for calls."""


FROZEN = Profile(
    name="frozen",
    to_the_letter=True,
    statevector_qubits=14,
    stabilizer_qubits=100,
    controls=2,
    loop_cap=32,
    sample_cap=4096,
    angle_array=32,
    collect_rows=4096,
    register_width=100,
    integer_bits=53,
    gates=10**5,
    instantiations=256,
    steps=10**6,
    source_bytes=1 << 20,
    depth=64,
)

FULL = Profile(
    name="full",
    to_the_letter=False,
    statevector_qubits=None,
    stabilizer_qubits=None,
    controls=None,
    loop_cap=None,
    sample_cap=None,
    angle_array=10**6,
    collect_rows=10**6,
    register_width=10**6,
    integer_bits=4096,
    gates=10**8,
    instantiations=10**5,
    steps=3 * 10**7,
    source_bytes=64 << 20,
    depth=200,
)

PROFILES = {"full": FULL, "frozen": FROZEN}
