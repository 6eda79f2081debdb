"""Vectors of 64 bytes for numba.

They are LLVM's own vectors, so each is one register under AVX-512, two under AVX2 and four under
NEON. Nothing is left to the auto-vectoriser, and the layout of a state is the same everywhere.
"""

import operator
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic, models, overload, register_model

types: Any = numba.types  # Its stubs leave out half of it.

F = TypeVar("F", bound=Callable[..., Any])

VECTOR_BYTES = 64

# Without numba's runtime nothing counts references, and a kernel cannot allocate.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INT = ir.IntType(32)


class _Cache(FunctionCache):  # type: ignore[misc]
    """Loads a kernel without first importing all that numba can compile, which takes 0.2 s."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def kernel(function: F) -> F:
    """Compiles on first use, into a cache on disk if there is anywhere to write one."""
    compiled = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):
        compiled._cache = _Cache(function)
    return cast(F, compiled)


def inlined(function: F) -> F:
    """A part of a kernel."""
    return cast(F, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, real: Any) -> None:
        self.real = real
        self.count = VECTOR_BYTES * 8 // real.bitwidth
        super().__init__(f"Vector({real})")


class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Vector) -> None:
        element = manager.lookup(kind.real).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.count))


register_model(Vector)(_VectorModel)


def _primitive(typer: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(prefer_literal=True)(typer))


def _address(context: Any, builder: Any, array_type: Any, array: Any, at: Any) -> Any:
    is_pointer = isinstance(array_type, types.CPointer)
    data = array if is_pointer else context.make_array(array_type)(context, builder, array).data
    vector = context.get_value_type(Vector(array_type.dtype))
    return builder.gep(builder.bitcast(data, vector.as_pointer()), [at])


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(
        vector, vector, ir.Constant(ir.VectorType(_INT, len(order)), order)
    )


@_primitive
def lanes(_: Any, array: Any) -> Any:
    """How many of an array's numbers make a vector."""
    count = Vector(array.dtype).count
    return types.int64(array), lambda context, *_: context.get_constant(types.int64, count)


@_primitive
def onwards(_: Any, array: Any, at: Any) -> Any:
    """An array from vector number `at` on, as a bare pointer, which spares a loop an addition."""
    kind = types.CPointer(array.dtype)

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address = _address(context, builder, array, *values)
        return builder.bitcast(address, context.get_value_type(kind))

    return kind(array, types.int64), build


@_primitive
def load(_: Any, array: Any, at: Any) -> Any:
    """Vector number `at` of an array."""

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4)

    return Vector(array.dtype)(array, types.int64), build


@_primitive
def store(_: Any, array: Any, at: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=4)

    return types.void(array, types.int64, vector), build


@_primitive
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Asks for a vector to be brought as near as the second cache."""

    def build(context: Any, builder: Any, _: Any, values: Any) -> None:
        address = builder.bitcast(_address(context, builder, array, *values), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(2), _INT(1)])

    return types.void(array, types.int64), build


@_primitive
def splat(_: Any, array: Any, number: Any) -> Any:
    """A number in every lane of a vector of an array's kind."""
    kind = Vector(array.dtype)

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        empty = ir.Constant(context.get_value_type(kind), None)
        first = builder.insert_element(empty, values[1], _INT(0))
        return _shuffled(builder, first, [0] * kind.count)

    return kind(array, array.dtype), build


@_primitive
def select(_: Any, bits: Any, chosen: Any, other: Any) -> Any:
    """Lane i of `chosen` where bit i is set, and of `other` elsewhere."""

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        kind = ir.VectorType(ir.IntType(chosen.real.bitwidth), chosen.count)
        word = builder.trunc(values[0], kind.element)
        spread = builder.insert_element(ir.Constant(kind, None), word, _INT(0))
        own = ir.Constant(kind, [1 << lane for lane in range(chosen.count)])
        kept = builder.and_(_shuffled(builder, spread, [0] * chosen.count), own)
        return builder.select(builder.icmp_unsigned("==", kept, own), values[1], values[2])

    return chosen(types.int64, chosen, other), build


@_primitive
def exchange(_: Any, vector: Any, distance: Any) -> Any:
    """Lane i takes the value of lane i XOR `distance`, which is a constant."""
    if not isinstance(distance, types.IntegerLiteral):
        return None
    order = [(lane ^ distance.literal_value) % vector.count for lane in range(vector.count)]
    return vector(vector, distance), lambda _, builder, __, v: _shuffled(builder, v[0], order)


@_primitive
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        partial = values[0]
        for level in range(vector.count.bit_length() - 1):
            order = [lane ^ (1 << level) for lane in range(vector.count)]
            partial = builder.fadd(partial, _shuffled(builder, partial, order))
        first = builder.extract_element(partial, _INT(0))
        return context.cast(builder, first, vector.real, types.float64)

    return types.float64(vector), build


@_primitive
def parity(_: Any, bits: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.and_(builder.ctpop(values[0]), values[0].type(1))

    return types.int64(types.int64), build


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    @_primitive
    def compute(_: Any, left: Any, right: Any) -> Any:
        def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
            # `contract` lets a product and a sum become one fused instruction.
            return getattr(builder, instruction)(*values, flags=("contract",))

        return left(left, right), build

    def for_vectors(left: Any, right: Any) -> Any:
        if isinstance(left, Vector) and left == right:
            return cast(Any, implementation)
        return None

    def implementation(left: Any, right: Any) -> Any:
        return compute(left, right)

    overload(symbol, jit_options={"forceinline": True})(for_vectors)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


@inlined
def get(array: Any, at: int) -> Any:
    """Complex vector number `at`: a vector of real parts, then one of imaginary parts."""
    return load(array, 2 * at), load(array, 2 * at + 1)


@inlined
def put(array: Any, at: int, value: Any) -> None:
    store(array, 2 * at, value[0])
    store(array, 2 * at + 1, value[1])


@inlined
def times(a: Any, b: Any) -> Any:
    return a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]


@inlined
def constant(array: Any, number: complex) -> Any:
    return splat(array, number.real), splat(array, number.imag)


@inlined
def choose(bits: int, chosen: Any, other: Any) -> Any:
    return select(bits, chosen[0], other[0]), select(bits, chosen[1], other[1])


@inlined
def partner(value: Any, distance: int) -> Any:
    """A complex vector with the lanes that lie `distance` apart exchanged."""
    if distance == 1:
        return exchange(value[0], 1), exchange(value[1], 1)
    if distance == 2:
        return exchange(value[0], 2), exchange(value[1], 2)
    if distance == 4:
        return exchange(value[0], 4), exchange(value[1], 4)
    return exchange(value[0], 8), exchange(value[1], 8)


@inlined
def upper_lanes(distance: int) -> int:
    """A bit for each lane whose number has the bit `distance`."""
    return 0xFFFF // ((1 << distance) + 1) << distance
