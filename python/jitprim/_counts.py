"""Counts that stay on the device: `first`, and the numbers that other launches of a call derive from its count."""

from __future__ import annotations

import math
from numbers import Integral
from typing import Any

from ._arguments import Lazy
from ._binding import bind_fold, from_python
from ._call import Call, Operand, Zeroed
from ._dtypes import DType, int64
from ._layouts import bounded, viewed, zipped
from ._sizes import is_size, surely
from ._specification import Iterator, Members
from ._tracing import apply_ufunc
from ._types import DeviceArray, Items


def first(items: Items, count: DeviceArray | int) -> Lazy:
    """`items[:count]`, for a `count` that is an integer on the device, such as the `count_out` of an earlier call.

    The kernels read it when they run, so nothing waits, and a CUDA graph sees a new count at each replay. Results have
    the shape that all of `items` would give, and their items past the count are not written. A count that is negative
    or passes the length of `items` is clamped, and raises an IndexError later: see `check`.
    """
    return Lazy("first", items, count)


def _without_bounds(items: Iterator) -> Iterator:
    return items.parts[0] if items.kind == "bounded" else items


def _take_first(call: Call, name: str, written: bool, items: Any, count: Any) -> Operand:
    whole = call.take(f"{name}.items", items, written)
    length, *row = call.shape(whole) or (1,)
    if whole.items.counted is not None:
        raise ValueError(f"{name}.items has a count on the device already, and can have only one")
    if is_size(count) or isinstance(count, Integral):
        count = call.integer(f"{name}.count", count)
        if not call.is_compiling and (surely(count < 0) or surely(count > length)):
            raise ValueError(f"{name}.count is {count}, and {name}.items has a length of {length}")
        return Operand(name, bounded(whole.items, count * math.prod(row)), (count, *row))
    number = call.take(f"{name}.count", count)
    number.require_integers()
    call.require_length(number, 1)
    array = _without_bounds(number.items)
    if array.kind != "array":
        raise TypeError(f"{name}.count must be an array of one integer, not a lazy iterator")
    counted = Iterator("first", whole.dtype, (whole.items, array), (math.prod(row),))
    if not call.is_compiling and surely(length == 0):
        # Most algorithms launch nothing for a bound of 0. A reduction does, and so reports a count above it.
        add = call.function("a count", None, bind_fold("sum", int64, int64).op)
        zeros = stepping(0).counted_like(counted)
        call.serve("reduce", {"in": zeros, "out": Iterator("discard", int64), "count": 0, "op": add})
    return Operand(name, counted, whole.shape)


Call.lazy_kinds["first"] = _take_first


def stepping(start: int, step: int = 0) -> Iterator:
    return Iterator("counting", int64, numbers=(start, step))


def _derive(numbers: Any) -> Any:
    # More rows than this give the bound anyway, and could overflow.
    most = (numbers.bound + 1) * numbers.divisor
    rows = numbers.rows.astype(int64) * (numbers.rows <= most) + most * (numbers.rows > most)
    count = rows * (rows > 0) * numbers.row_items // numbers.divisor - numbers.less
    return apply_ufunc("minimum", count * (count > 0), numbers.bound) * (rows >= 0) + numbers.if_negative * (rows < 0)


def real_count(
    call: Call,
    counted: Iterator,
    bound: int,
    divisor: int = 1,
    less: int = 0,
    as_offsets: bool = False,
    if_negative: int = 0,
) -> Iterator:
    """One item: the count of the "first" iterator `counted`, divided by `divisor`, minus `less`.

    `as_offsets` puts a 0 before it. A negative count gives `if_negative`.
    """
    row_items = counted.numbers[0]
    numbers = zipped(
        rows=viewed(counted.parts[1], [(2, 0)]),
        row_items=stepping(0, row_items) if as_offsets else stepping(row_items),
        divisor=stepping(divisor),
        less=stepping(less),
        bound=stepping(bound),
        if_negative=stepping(if_negative),
    )
    derive = call.function("a count", None, from_python(_derive, (numbers.dtype,), int64, "count"))
    return Iterator("map_input", int64, (numbers,), function=derive)


def count_past(call: Call, counted: Iterator, bound: int, dtype: DType) -> Iterator:
    """One item: how many of `bound` items lie past the count of the "first" iterator `counted`."""
    pair = zipped(bound=stepping(bound), count=real_count(call, counted, bound))
    subtract = from_python(lambda numbers: numbers.bound - numbers.count, (pair.dtype,), dtype, "count")
    return Iterator("map_input", dtype, (pair,), function=call.function("a count", None, subtract))


def with_real_count(
    call: Call, items: Iterator, counted: Iterator, bound: int, divisor: int = 1, less: int = 0, if_negative: int = 0
) -> Iterator:
    """`items`, with a count on the device: the one that `real_count` gives for the other arguments."""
    count = call.temporary(int64, 1).items
    call.copy(real_count(call, counted, bound, divisor, less, if_negative=if_negative), count, 1)
    return Iterator("first", items.dtype, (items, count.parts[0]), (1,))


def gaps_to_zero(members: Members, items: Iterator, width: int = 1) -> Zeroed:
    """What to zero in a new array with a result for each of `items` in the segments. Nothing past a count is zeroed."""
    begins = members.get("segments.begins")
    if type(begins) is not Iterator:
        return False
    if items.counted is not None:
        return items.counted
    if begins.counted is None or "segments.ends" in members or not begins.is_contiguous:
        return True
    # The only gap ends at the first offset, so that offset serves as the count of items to zero.
    return begins.counted._replace(parts=(items, _without_bounds(begins.uncounted)), numbers=(width,))


def for_each_segment(call: Call, members: Members, items: Iterator) -> Iterator:
    """`items` has one item per segment. If the segments' number is on the device, this gives `items` that count."""
    begins, ends, size = (members.get(f"segments.{name}") for name in ("begins", "ends", "size"))
    if ends is not None:
        return items.counted_like(begins, ends)
    counted = items.counted_like(members["in"] if begins is None else begins)
    if counted is items:
        return items
    bound: Any = members["segments.count"]
    divisor: Any = 1 if size is None else size
    return with_real_count(call, items, counted, bound, divisor, less=int(size is None))
