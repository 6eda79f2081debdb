"""The listing: `main` fully expanded, in N/M's own gates. It is the IR that a sidecar embeds."""

from typing import TYPE_CHECKING, Literal

from nm_core.artifacts import Count
from nm_core.gates import SPELLINGS
from nm_passes.sidecar.format.angles import Angle, ScalarReference
from nm_passes.sidecar.format.comptime import ComptimeSource, Constant
from nm_passes.sidecar.format.expressions import Expression
from nm_passes.sidecar.format.records import Positive, Record, Tagged

MOST_STATEMENTS = 10**6
_SPELLED = {meaning: name for name, meaning in SPELLINGS.items()}

if TYPE_CHECKING:
    GateName = str
else:
    GateName = Literal[tuple(SPELLINGS)]


class Parameter(Tagged, frozen=True, tag="param"):
    name: str
    value: float


class GateCall(Tagged, frozen=True, tag="gate", gc=False):
    gate: GateName
    qubits: tuple[Count, ...]
    angles: tuple[Angle, ...] = ()
    controls: Count = 0
    """How many of the first qubits control the gate, beyond the controls that its name implies."""
    inverse: bool = False


def gate_call(
    name: str, controls: tuple[int, ...], targets: tuple[int, ...], angles: tuple[Angle, ...]
) -> GateCall:
    """A base gate under some controls, by the name that implies them if there is one."""
    if spelled := _SPELLED.get((name, len(controls))):
        return GateCall(spelled, controls + targets, angles)
    is_inverse = name == "iSWAPdg"
    return GateCall(
        "iSWAP" if is_inverse else name, controls + targets, angles, len(controls), is_inverse
    )


class SliceSource(Record, frozen=True):
    start: ComptimeSource
    end: ComptimeSource
    inclusive: bool


class Measurement(Tagged, frozen=True, tag="measure"):
    qubits: tuple[Count, ...]
    bits: tuple[Count, ...]
    width_source: ComptimeSource | None = None
    slice_source: SliceSource | None = None


class Reset(Tagged, frozen=True, tag="reset"):
    qubits: tuple[Count, ...]


class Barrier(Tagged, frozen=True, tag="barrier"):
    qubits: tuple[Count, ...]


class Assertion(Tagged, frozen=True, tag="assert"):
    condition: Expression


class Branch(Tagged, frozen=True, tag="if"):
    condition: Expression
    body: "tuple[Statement, ...]"
    otherwise: "tuple[Statement, ...]" = ()


Statement = Parameter | GateCall | Measurement | Reset | Barrier | Assertion | Branch


class QubitRegister(Record, frozen=True):
    name: str
    """Distinct, and legal in N/M."""
    declared_as: str
    size: Positive
    size_source: ComptimeSource | None = None


class BitRegister(Record, frozen=True):
    name: str
    start: Count
    size: Count


class AngleConstant(Record, frozen=True):
    name: str
    value: float


class Shots(Record, frozen=True):
    """A `sample` block or, with a `row`, a `collect` block."""

    count: Positive
    count_source: ComptimeSource | None = None
    row: Expression | None = None
    checks: tuple[Expression, ...] = ()


class Listing(Record, frozen=True):
    module: str
    qubits: tuple[QubitRegister, ...]
    bit_count: Count
    bit_registers: tuple[BitRegister, ...]
    angle_constants: tuple[AngleConstant, ...]
    statements: tuple[Statement, ...]
    shots: Shots | None = None
    result: Expression | None = None
    fixed_parameters: bool = False
    """Whether some angle depends on a parameter in a way that no tree shows."""

    @property
    def width(self) -> int:
        return sum(register.size for register in self.qubits)

    def scalars(self, constants: tuple[Constant, ...]) -> dict[ScalarReference, float]:
        """The value of each name that an angle may refer to."""
        parameters = (step for step in self.statements if type(step) is Parameter)
        return {
            **integer_scalars(constants),
            **{ScalarReference("const", c.name): c.value for c in self.angle_constants},
            **{ScalarReference("param", p.name): p.value for p in parameters},
        }


def integer_scalars(constants: tuple[Constant, ...]) -> dict[ScalarReference, float]:
    values = {constant.name: constant.source.folded_value for constant in constants}
    return {ScalarReference("const", n): float(v) for n, v in values.items() if abs(v) <= 2**53}
