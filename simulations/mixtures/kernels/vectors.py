"""Explicit SIMD for Numba: values of one or three vector registers, of the width that the target CPU has.

A *vector* is one register of doubles. A *strip* is three, so that a tile of four strips fills twelve of the sixteen
registers that the narrowest machines have. Arithmetic mixes strips, vectors and floats by repeating the smaller.
Loads and stores take a C-ordered 2-D array and check nothing.
"""

import math
from collections.abc import Callable
from typing import Any, NewType

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from simulations.arrays import Floats
from simulations.private import cgutils, target_features

Strip = NewType("Strip", object)
"""For annotations. A strip exists only in compiled code."""

_DOUBLES_PER_REGISTER = {"+avx512f": 8, "+avx": 4}
WIDTH = max(_DOUBLES_PER_REGISTER.get(feature, 2) for feature in target_features())
REGISTERS_PER_STRIP = 3
STRIP = REGISTERS_PER_STRIP * WIDTH
CACHE_LINE = 8
"""In doubles."""

_DOUBLES = ir.VectorType(ir.DoubleType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(64), WIDTH)
_INDEX = ir.IntType(32)


def aligned_zeros(shape: tuple[int, ...]) -> Floats:
    """They begin at a cache line, so that no vector straddles two. A last strip may overhang their end."""
    size = math.prod(shape)
    room = np.zeros(size + CACHE_LINE + STRIP)
    start = -room.ctypes.data // room.itemsize % CACHE_LINE
    return room[start : start + size].reshape(shape)


class Registers(types.Type):  # type: ignore[misc]
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(f"Registers({count})")


@register_model(Registers)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Registers) -> None:
        super().__init__(manager, kind, ir.ArrayType(_DOUBLES, kind.count))


def _shuffle(builder: ir.IRBuilder, a: ir.Value, b: ir.Value, lanes: list[int]) -> ir.Value:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_INDEX, WIDTH), lanes))


def _repeat(builder: ir.IRBuilder, scalar: ir.Value) -> ir.Value:
    first = builder.insert_element(_DOUBLES(ir.Undefined), scalar, _INDEX(0))
    return _shuffle(builder, first, first, [0] * WIDTH)


def _unpack(builder: ir.IRBuilder, value: ir.Value, kind: types.Type, count: int) -> list[ir.Value]:
    if not isinstance(kind, Registers):
        return [_repeat(builder, value)] * count
    return [builder.extract_value(value, i % kind.count) for i in range(count)]


def _address(
    context: Any, builder: ir.IRBuilder, signature: Any, args: list[ir.Value], down: int = 0, right: int = 0
) -> Any:
    """A pointer to a[i + down, j + right], where the arguments begin with a, i, j."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    i, j = (context.cast(builder, args[n], signature.args[n], types.intp) for n in (1, 2))
    row = builder.mul(builder.add(i, i.type(down)), builder.extract_value(array.shape, 1))
    return builder.gep(array.data, [builder.add(row, builder.add(j, j.type(right)))])


def _read(builder: ir.IRBuilder, address: ir.Value) -> Any:
    return builder.load(builder.bitcast(address, _DOUBLES.as_pointer()), align=8)


def _write(builder: ir.IRBuilder, address: ir.Value, vector: ir.Value) -> None:
    builder.store(vector, builder.bitcast(address, _DOUBLES.as_pointer()), align=8)


def _call(builder: ir.IRBuilder, name: str, result: Any, *args: ir.Value, **options: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f64"), args, **options
    )


def _loader(offsets: list[tuple[int, int]]) -> Any:
    def load(_: object, a: types.Array, i: types.Integer, j: types.Integer) -> Any:
        def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: list[ir.Value]) -> Any:
            addresses = [_address(context, builder, signature, args, *offset) for offset in offsets]
            return cgutils.pack_array(builder, [_read(builder, address) for address in addresses])

        return Registers(len(offsets))(a, i, j), emit

    return intrinsic(load)


load = _loader([(0, 0)])
"""load(a, i, j): the vector that starts at a[i, j]."""
load_strip = _loader([(0, n * WIDTH) for n in range(REGISTERS_PER_STRIP)])
"""The strip that starts at a[i, j]."""
load_rows = _loader([(n, 0) for n in range(REGISTERS_PER_STRIP)])
"""A strip of one vector from each of the rows i, i + 1 and i + 2."""


@intrinsic  # type: ignore[untyped-decorator]
def at(_: object, a: types.Array, i: types.Integer, j: types.Integer) -> Any:
    """a[i, j], without the test for a negative index."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: list[ir.Value]) -> Any:
        return builder.load(_address(context, builder, signature, args))

    return types.float64(a, i, j), emit


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: object, a: types.Array, i: types.Integer, j: types.Integer) -> Any:
    """Start to bring a[i, j] into the cache. It may lie outside the array."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: list[ir.Value]) -> None:
        address = builder.bitcast(_address(context, builder, signature, args), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INDEX, _INDEX, _INDEX])
        for_reading, keep, as_data = _INDEX(0), _INDEX(2), _INDEX(1)
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"),
            [address, for_reading, keep, as_data],
        )

    return types.void(a, i, j), emit


@intrinsic  # type: ignore[untyped-decorator]
def store(_: object, a: types.Array, i: types.Integer, j: types.Integer, value: Registers) -> Any:
    """Write a vector or a strip from a[i, j] on."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: list[ir.Value]) -> None:
        for n, vector in enumerate(_unpack(builder, args[3], value, value.count)):
            _write(builder, _address(context, builder, signature, args, 0, n * WIDTH), vector)

    return types.void(a, i, j, value), emit


@intrinsic  # type: ignore[untyped-decorator]
def add_sums(_: object, a: types.Array, i: types.Integer, j: types.Integer, value: Registers) -> Any:
    """Add the sum of the n-th register's lanes to a[i + n, j]."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: list[ir.Value]) -> None:
        for n, vector in enumerate(_unpack(builder, args[3], value, value.count)):
            address = _address(context, builder, signature, args, n)
            before = builder.load(address)
            builder.store(
                _call(builder, "vector.reduce.fadd", before.type, before, vector, fastmath=["reassoc"]), address
            )

    return types.void(a, i, j, value), emit


@intrinsic  # type: ignore[untyped-decorator]
def transpose_square(_: object, x: Any, i: Any, j: Any, offset: Any, scale: Any, out: Any, column: Any) -> Any:
    """out[j + b, column + a] = (x[i + a, j + b] − offset[b])·scale[b], for a and b below `WIDTH`."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: list[ir.Value]) -> None:
        shift, factor = (builder.extract_value(args[n], 0) for n in (3, 4))
        rows = [_read(builder, _address(context, builder, signature, args, n)) for n in range(WIDTH)]
        rows = [builder.fmul(builder.fsub(row, shift), factor) for row in rows]
        for step in (2**n for n in range(WIDTH.bit_length() - 1)):
            low = [lane + WIDTH - step if lane & step else lane for lane in range(WIDTH)]
            high = [lane + step for lane in low]
            for a in range(WIDTH):
                if not a & step:
                    pair = rows[a], rows[a + step]
                    rows[a], rows[a + step] = _shuffle(builder, *pair, low), _shuffle(builder, *pair, high)
        for n, row in enumerate(rows):
            _write(builder, _address(context, builder, types.void(out, j, column), [args[5], args[2], args[6]], n), row)

    return types.void(x, i, j, offset, scale, out, column), emit


def _lanewise(operation: Callable[..., Any], at_least: int = 1) -> Any:
    """An intrinsic that applies `operation(builder, *vectors)` to each register."""

    def typed(*kinds: Any) -> Any:
        count = max(at_least, *(kind.count if isinstance(kind, Registers) else 1 for kind in kinds))
        kinds = tuple(kind if isinstance(kind, Registers) else types.float64 for kind in kinds)

        def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: list[ir.Value]) -> Any:
            operands = [_unpack(builder, arg, kind, count) for arg, kind in zip(args, kinds, strict=True)]
            return cgutils.pack_array(builder, [operation(builder, *each) for each in zip(*operands, strict=True)])

        return Registers(count)(*kinds), emit

    # Numba reads the number of arguments from the signature.
    by_arity = [
        lambda _, a: typed(a),
        lambda _, a, b: typed(a, b),
        lambda _, a, b, c: typed(a, b, c),
        lambda _, a, b, c, d: typed(a, b, c, d),
    ]
    return intrinsic(by_arity[operation.__code__.co_argcount - 2])


def _on_bits(operation: Callable[[Any, Any], Any]) -> Any:
    return _lanewise(lambda builder, a: builder.bitcast(operation(builder, builder.bitcast(a, _INTEGERS)), _DOUBLES))


def _bits(value: int) -> Any:
    return _INTEGERS([value] * WIDTH)


vector = _lanewise(lambda builder, a: a)
strip = _lanewise(lambda builder, a: a, at_least=REGISTERS_PER_STRIP)
add = _lanewise(lambda builder, a, b: builder.fadd(a, b))
subtract = _lanewise(lambda builder, a, b: builder.fsub(a, b))
multiply = _lanewise(lambda builder, a, b: builder.fmul(a, b))
divide = _lanewise(lambda builder, a, b: builder.fdiv(a, b))
fma = _lanewise(lambda builder, a, b, c: _call(builder, "fmuladd", _DOUBLES, a, b, c))
"""a·b + c"""
maximum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
"""The larger, and b where a is NaN."""
if_less = _lanewise(lambda builder, a, b, c, d: builder.select(builder.fcmp_ordered("<", a, b), c, d))
"""c where a < b, else d."""
low_bits_as_exponent = _on_bits(lambda builder, a: builder.shl(a, _bits(52)))
exponent_as_low_bits = _on_bits(lambda builder, a: builder.or_(builder.lshr(a, _bits(52)), _bits(0x433 << 52)))
"""2⁵² + the biased exponent of a positive number."""
mantissa = _on_bits(lambda builder, a: builder.or_(builder.and_(a, _bits(2**52 - 1)), _bits(0x3FF << 52)))
"""In [1, 2)."""
