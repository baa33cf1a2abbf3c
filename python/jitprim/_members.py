"""Groups of arguments that several algorithms share."""

from __future__ import annotations

import operator
from typing import Any

from . import _core
from ._call import Call, Items, Operand
from ._dtypes import DType, DTypeLike, Primitive, as_dtype, is_float
from ._operators import BUILT_INS, GIVE_BOOL, OperatorLike

Segments = Any
"""CSR offsets, with one more entry than there are segments; a pair (begins, ends); or the length of every segment."""

Members = dict[str, object]


def add_segments(call: Call, members: Members, segments: Segments, items: Operand) -> int:
    """Gives the number of segments."""
    if isinstance(segments, tuple):
        if len(segments) != 2:
            raise ValueError("segments: a tuple must be (begins, ends)")
        begins = call.take("begins", segments[0])
        count = call.count(begins)
        ends = call.take_beside("ends", segments[1], count)
        begins.require_integers()
        ends.require_integers()
        members["segments.begins"], members["segments.ends"] = begins.native, ends.native
    elif isinstance(segments, int) or (hasattr(segments, "__index__") and getattr(segments, "ndim", 0) == 0):
        size, length = operator.index(segments), call.count(items)
        if size <= 0 or length % size != 0:
            raise ValueError(f"segments: {length} items cannot be cut into segments of {size}")
        members["segments.size"], count = size, length // size
    else:
        offsets = call.take("offsets", segments)
        offsets.require_integers()
        if offsets.length == 0:
            raise ValueError("offsets is empty, and needs one more entry than there are segments")
        members["segments.begins"], count = offsets.native, max(call.count(offsets) - 1, 0)
    members["segments.count"] = count
    # With few items, this saves the launches that balance long segments.
    members["segments.max_size"] = items.length if count <= (items.length or 0) else None
    return count


def folding(
    call: Call, values: Operand, op: OperatorLike, dtype: DTypeLike | None, init: Any = None
) -> tuple[Members, DType]:
    """The members of an algorithm that combines items, and the type that it combines them in."""
    total = values.dtype if dtype is None else as_dtype(dtype)
    members: Members = {"in": values.native, "op": call.operator("op", op, (total, total), total)}
    if total is not values.dtype:
        if not (isinstance(total, Primitive) and isinstance(values.dtype, Primitive)):
            raise TypeError(f"dtype: {values.dtype} does not convert to {total} by itself. Use jitprim.map()")
        members["accumulator"] = total.native
    if init is not None:
        members["init"] = total.value("init", init)
    return members, total


def widened(operand: Operand, op: OperatorLike, result: DType) -> _core.Iterator:
    """A built-in works in its operands' type, and would wrap or cut off what a wider result has room for."""
    narrow = operand.dtype
    is_wider = is_float(result) if is_float(result) != is_float(narrow) else result.size > narrow.size
    if not isinstance(op, str) or op in GIVE_BOOL or op == "identity" or not is_wider:
        return operand.native
    return _core.map(operand.native, BUILT_INS["identity"].native, result.native, False)


def require_array(name: str, iterator: _core.Iterator) -> None:
    if not iterator.is_array:
        raise ValueError(f"{name} must be a contiguous array here, not a strided view, a dict or a lazy iterator")


def shape_of(operand: Operand, length: int) -> tuple[int, ...]:
    return tuple(getattr(operand.given, "shape", (length,)))


def add_values(
    call: Call, members: Members, values: Items | None, out: Items | None, count: int, access: int = 0, **how: bool
) -> Operand | None:
    """The optional values that go where their keys do. Gives their output."""
    if values is None:
        if out is not None:
            raise ValueError("values_out is given without values")
        return None
    source = call.take_beside("values", values, count, access)
    result = call.output("values_out", out, source.dtype, (count,), access=access, **how)
    members["values"], members["values_out"] = source.native, result.native
    return result
