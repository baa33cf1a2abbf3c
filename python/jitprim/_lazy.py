"""The lazy iterators. Each only notes its arguments, which the call that gets it checks."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ._arguments import Array, Lazy, Varying
from ._binding import bind_map, conversion
from ._call import Call, Operand
from ._dtypes import DTypeLike, Primitive, as_dtype, dtype_of_scalar, is_integer, limits_of, primitives_of
from ._layouts import Shape, bounded
from ._members import converted
from ._operators import OperatorLike
from ._outline import map_key
from ._rows import as_rows, flattened
from ._sizes import surely
from ._specification import Iterator
from ._types import DeviceArray, Items, Scalar

if TYPE_CHECKING:
    from ._group import Groups


def _takes(kind: str) -> Callable[[Callable[..., Operand]], Callable[..., Operand]]:
    return lambda function: Call.lazy_kinds.setdefault(kind, function)


def _computed(call: Call, name: str, written: bool, items: Iterator, length: Any) -> Operand:
    if written:
        raise TypeError(f"{name} is computed, and cannot be written")
    if length is None:
        return Operand(name, items, None)
    if surely((length := call.integer(f"{name}.length", length)) < 0):
        raise ValueError(f"{name}.length cannot be {length}")
    return Operand(name, bounded(items, length), (length,))


def counting(length: int | None = None, *, first: int = 0, step: int = 1, dtype: DTypeLike = "int64") -> Lazy:
    """Item i is `first + i * step`. With no `length`, it is as long as the input that it goes with."""
    return Lazy("counting", length, first, step, dtype)


def _require_fit(name: str, number: int, dtype: Primitive) -> None:
    lowest, highest = limits_of(dtype)
    # A stand-in for an int lies within int64, and can be compared only with numbers that do too.
    if type(number) is not int:
        highest = min(highest, 2**63 - 1)
    if surely(number < lowest) or surely(number > highest):
        raise ValueError(f"{name}: {number} is not a value of {dtype}")


@_takes("counting")
def _take_counting(call: Call, name: str, written: bool, length: Any, first: Any, step: Any, dtype: Any) -> Operand:
    if not isinstance(dtype := as_dtype(dtype, f"{name}.dtype"), Primitive):
        raise TypeError(f"{name}.dtype: {dtype} cannot count")
    numbers = call.integer(f"{name}.first", first), call.integer(f"{name}.step", step)
    if is_integer(dtype):
        _require_fit(f"{name}.first", numbers[0], dtype)
    # The library counts modulo 2^64.
    wrapped = tuple((number + 2**63) % 2**64 - 2**63 if type(number) is int else number for number in numbers)
    return _computed(call, name, written, Iterator("counting", dtype, numbers=wrapped), length)


def constant(value: Scalar, length: int | None = None, *, dtype: DTypeLike | None = None) -> Lazy:
    """Every item is `value`. With no `length`, it is as long as the input that it goes with.

    A Python number with no `dtype` has 64 bits. Beside floats in `transform`, it takes their type.
    """
    is_weak = dtype is None and type(value) in (int, float, complex)
    if dtype is None and type(value) in (bool, int, float, complex):
        # This runs in every call, and under Dynamo, so the specification is left to look the type up.
        dtype = "uint64" if isinstance(value, int) and value >= 2**63 else type(value)
    elif dtype is None:
        dtype = dtype_of_scalar(value, "value")
    return Lazy("constant", Varying(value), length, dtype, is_weak)


@_takes("constant")
def _take_constant(call: Call, name: str, written: bool, value: Any, length: Any, dtype: Any, is_weak: bool) -> Operand:
    dtype = as_dtype(dtype, f"{name}.dtype")
    items = Iterator("constant", dtype, value=call.value(f"{name}.value", value, dtype))
    return dataclasses.replace(_computed(call, name, written, items, length), is_weak=is_weak)


def map(base: Items, op: OperatorLike, dtype: DTypeLike | None = None) -> Lazy:
    """Item i is `op(base[i])`, of `dtype`: by default the type that `transform` would give.

    As an output it takes values of `dtype`, by default that of `base`, and writes `op` of them to `base`. `op` must
    have no side effects.
    """
    return Lazy("map", base, op, dtype)


def apply(call: Call, name: str, base: Operand, op: Any, dtype: Any) -> Iterator:
    """The items of `base` through the operator argument `name`."""
    code = call.code(name, op, 1)
    key = map_key(code, base.dtype)
    bound = bind_map(code, (base.dtype,), call.planned(key) if dtype is None else as_dtype(dtype), name, call.x64)
    assert bound.result is not None
    if dtype is None:
        call.outline.dtypes[key] = bound.result
    operand = converted(call, base, bound.operands[0])
    return Iterator("map_input", bound.result, (operand,), function=call.function(name, op, bound))


@_takes("map")
def _take_map(call: Call, name: str, written: bool, base: Any, op: Any, dtype: Any) -> Operand:
    inner = call.take(f"{name}.base", base, written)
    if not written:
        return Operand(name, apply(call, f"{name}.op", inner, op, dtype), inner.shape)
    taken = inner.dtype if dtype is None else as_dtype(dtype, f"{name}.dtype")
    bound = bind_map(call.code(f"{name}.op", op, 1), (taken,), inner.dtype, f"{name}.op")
    items = Iterator("map_output", bound.operands[0], (inner.items,), function=call.function(f"{name}.op", op, bound))
    if items.dtype is not taken:
        items = Iterator(
            "map_output", taken, (items,), function=call.function(name, None, conversion(taken, items.dtype))
        )
    return Operand(name, items, inner.shape)


def gather(base: Items, indices: Items, *, groups: Groups | None = None) -> Lazy:
    """Item i is `base[indices[i]]`, which is a row if `base` has several axes. As an output it scatters.

    A negative index counts from the end. One that is out of range touches nothing, and raises an IndexError later: see
    `check`.

    The gradient of `base` is a scatter, which sorts the indices. To sort them only once, keep
    `group_by(indices, len(base))`, and give it as `groups`.
    """
    return Lazy("gather", base, indices) if groups is None else Lazy("gather", base, indices, groups)


def _require_grouping(call: Call, name: str, groups: Any, indices: Operand, rows: int) -> None:
    if type(groups) is not tuple or len(groups) != 3 or groups[0] is not None:
        raise TypeError(f"{name} must be what group_by(indices, len(base)) gives")
    call.take_beside(f"{name}.offsets", groups[1], rows + 1)
    call.take_beside(f"{name}.order", groups[2], call.count(indices))


@_takes("gather")
def _take_gather(call: Call, name: str, written: bool, base: Any, indices: Any, groups: Any = None) -> Operand:
    table, places = call.take(f"{name}.base", base, written), call.take(f"{name}.indices", indices)
    places.require_integers()
    if table.items.counted is not None:
        raise ValueError(f"{name}.base cannot have a count on the device: give the count to the indices")
    count, *row = table.shape or (1,)
    if groups is not None:
        _require_grouping(call, f"{name}.groups", groups, places, count)
    shape = (*call.shape(places), *row) if row else places.shape
    if surely((width := math.prod(row)) == 1):
        if len(shape or ()) > 1:
            # The items may be taken as rows, and a count must stand outside those.
            items = Iterator("gather", table.dtype, (table.items, places.items.uncounted))
            return Operand(name, items.counted_like(places.items), shape)
        return Operand(name, Iterator("gather", table.dtype, (table.items, places.items)), shape)
    rows = Iterator("gather", table.dtype, (bounded(as_rows(table.items, count, width), count), places.items))
    return Operand(name, flattened(rows, width), shape)


def zip(**fields: Items) -> dict[str, Items]:
    """Item i is a struct of each field's item i, as an input or an output. Any dict does the same.

    The fields of an input broadcast as the operands of `transform` do.
    """
    return fields


def records(array: DeviceArray | Lazy, dtype: DTypeLike, shape: tuple[int, ...] | None = None) -> Lazy:
    """The bytes of a contiguous array as items of `dtype`, such as the rows of an (n, 3) matrix as points.

    They are flat, unless there is a `shape`.
    """
    return Lazy("records", array, dtype, shape)


def _given_shape(call: Call, name: str, shape: Any) -> Shape:
    if type(shape) not in (tuple, list):
        raise TypeError(f"{name}.shape must be a tuple, not {shape!r}")
    lengths = tuple(call.integer(f"{name}.shape", length) for length in shape)
    if any(surely(length < 0) for length in lengths):
        raise ValueError(f"{name}.shape cannot be {lengths}")
    return lengths


@_takes("records")
def _take_records(call: Call, name: str, written: bool, array: Any, dtype: Any, shape: Any = None) -> Operand:
    dtype = as_dtype(dtype, f"{name}.dtype")
    if isinstance(array, Lazy) and array._parts[0] == "placeholder":
        return _take_placeholder(call, name, written, dtype, shape)
    if type(array) is not Array:
        raise TypeError(f"{name}: only an array can be viewed as records")
    whole = call.take_array(name, array, written)
    parts = {getattr(number, "part", number) for number in primitives_of(dtype)}
    if whole.dtype.kind in "fc" and getattr(whole.dtype, "part", whole.dtype) not in parts:
        raise TypeError(f"{name} has dtype {whole.dtype}, which is no part of {dtype}. Raw bytes are uint8")
    if not whole.items.is_contiguous:
        raise ValueError(f"{name} must be contiguous to be viewed as records")
    size = math.prod(array.shape) * whole.dtype.size
    if surely(size % dtype.size != 0):
        raise ValueError(f"{name} has {size} bytes, which is no whole number of records of {dtype.size}")
    length = size // dtype.size
    shape = (length,) if shape is None else _given_shape(call, name, shape)
    if surely(math.prod(shape) != length):
        raise ValueError(f"{name} has {length} records, which cannot have the shape {shape}")
    return Operand(name, bounded(whole.items.parts[0]._replace(dtype=dtype), length), shape)


def discard(dtype: DTypeLike) -> Lazy:
    """An output that drops what it gets."""
    return Lazy("discard", dtype)


@_takes("discard")
def _take_discard(call: Call, name: str, written: bool, dtype: Any) -> Operand:
    if not written:
        raise TypeError(f"{name} discards, and cannot be read")
    return Operand(name, Iterator("discard", as_dtype(dtype, f"{name}.dtype")), None)


def placeholder(dtype: DTypeLike, shape: tuple[int, ...] | None = None) -> Lazy:
    """Stands for a contiguous array in `jitprim.compile`: a flat one of any length, unless there is a `shape`."""
    return Lazy("placeholder", dtype, shape)


@_takes("placeholder")
def _take_placeholder(call: Call, name: str, written: bool, dtype: Any, shape: Any = None) -> Operand:
    if not call.is_compiling:
        raise TypeError(f"{name} is a placeholder, which only jitprim.compile takes")
    items = Iterator("array", as_dtype(dtype, f"{name}.dtype"), place=0, name=name)
    shape = None if shape is None else _given_shape(call, name, shape)
    return Operand(name, bounded(items, 0 if shape is None else math.prod(shape)), shape)
