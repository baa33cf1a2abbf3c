"""The one description of how a call's items fall into the lines that it folds: all in one, segments, or along axes.

Along an axis, an array is [outer, length, width]: `outer` segments of `length` rows. So the library needs only two
forms, segments of single items and segments of rows.
"""

from __future__ import annotations

import math
import operator
from dataclasses import dataclass, field
from typing import Any

from ._call import Call, Operand
from ._counts import real_count
from ._dtypes import int64
from ._layouts import Shape, differ_beyond_ones
from ._members import add_segments, is_one_integer
from ._rows import as_rows, permuted, strides_of
from ._sizes import surely
from ._specification import Iterator, Members


def require_shape(out: Operand | None, shape: Shape) -> None:
    """An output must be flat or have `shape`, apart from axes of length 1."""
    if out is not None and out.shape is not None and len(out.shape) > 1 and differ_beyond_ones(out.shape, shape):
        raise ValueError(f"{out.name} has the shape {out.shape}, and needs {shape}")


@dataclass
class Lines:
    members: Members
    """The members `segments.*` of a launch, or `count` if all items are one line."""
    shape: Shape
    """The shape of the values."""
    result_shape: Shape
    """The shape of a result that has an item for each line."""
    segments: int = 1
    width: int = 1
    """The lines in each segment, which are its columns."""
    length: int | None = None
    """The length of every line, if the host knows it."""
    axes: tuple[int, ...] = ()
    """The axes that the lines run along, if the call names any."""
    order: list[int] = field(default_factory=list)
    """The order in which the kernel takes the axes."""

    @property
    def has_rows(self) -> bool:
        return not surely(self.width == 1)

    @property
    def rows(self) -> int:
        return math.prod(self.shape) // max(self.width, 1) if self.length is None else self.segments * self.length

    def algorithm(self, name: str) -> str:
        """The C API's algorithm of the family "reduce" or "scan"."""
        return name if "count" in self.members else f"segmented_{name}"

    def require_fit(self, call: Call, out: Operand | None, shape: Shape) -> None:
        """With rows or an axis, an output or `device_init` must be flat or have `shape`. Others need only its length."""
        if (self.axes or len(self.result_shape) > 1) and not call.is_compiling:
            require_shape(out, shape)

    def items(self, items: Iterator) -> Iterator:
        """An input or an output that has the shape of the values, as the kernel takes it."""
        items = permuted(items, self.shape, self.order)
        return as_rows(items, self.rows, self.width) if self.has_rows else items

    def totals(self, totals: Iterator) -> Iterator:
        """The same for one that has an item for each line."""
        kept = [axis for axis in self.order if axis not in self.axes]
        totals = permuted(totals, tuple(self.shape[axis] for axis in sorted(kept)), [*map(sorted(kept).index, kept)])
        return as_rows(totals, self.segments, self.width) if self.has_rows else totals


def whole(call: Call, values: Operand, keepdims: bool = False) -> Lines:
    shape, count = call.shape(values), call.count(values)
    return Lines({"count": count}, shape, (1,) * len(shape) if keepdims else (), length=count)


def in_segments(call: Call, values: Operand, segments: Any, axis: Any = None) -> Lines:
    """Offsets count rows. One length for all segments counts single items, unless there is an `axis`."""
    shape = call.shape(values) if values.shape is not None else ()
    if axis is not None and axes_of(call, axis, call.shape(values)) != (0,):
        raise ValueError(f"axis is {axis}, and segments can lie only along axis 0")
    members: Members = {}
    counts_rows = len(shape) > 1 and (axis is not None or not is_one_integer(segments))
    count = add_segments(
        call, members, segments, Operand(values.name, values.items, shape[:1]) if counts_rows else values
    )
    row = shape[1:] if counts_rows else ()
    lines = Lines(members, shape, (count, *row), count, math.prod(row))
    if "segments.size" in members:
        lines.length = call.integer("segments", segments)
    return lines


def axes_of(call: Call, axis: Any, shape: Shape) -> tuple[int, ...]:
    """The axes in increasing order, with negative ones counted from the end."""
    given = [operator.index(call.integer("axis", each)) for each in (axis if type(axis) in (tuple, list) else (axis,))]
    for each in given:
        if not -len(shape) <= each < len(shape):
            raise ValueError(f"axis is {each}, and values has the shape {shape}")
    axes = sorted(each % len(shape) for each in given)
    if len(set(axes)) != len(axes):
        raise ValueError(f"axis is {tuple(given)}, which names an axis twice")
    return tuple(axes)


def _around(values: Operand, shape: Shape, axes: tuple[int, ...]) -> tuple[list[int], list[int]]:
    """The other axes that the kernel takes before `axes`, and those that it takes after, in their order in memory."""
    kept = [axis for axis in range(len(shape)) if axis not in axes]
    if 0 in axes and values.items.counted is not None:
        return [], kept  # A count on the device needs its axis to come first.
    inner = [axis for axis in kept if axes and axis > axes[-1]]
    is_plain = values.items.is_contiguous or values.items.counted is not None
    strides = None if is_plain else strides_of(values.items, shape)
    if axes and strides and not any(surely(stride == 0) for stride in strides):
        kept.sort(key=lambda axis: -abs(strides[axis]))
        inner = [axis for axis in kept if all(surely(abs(strides[axis]) < abs(strides[other])) for other in axes)]
    return [axis for axis in kept if axis not in inner], inner


def along(call: Call, values: Operand, axis: Any, keepdims: Any = False) -> Lines:
    """`axis` is one, a tuple of them, or None for all."""
    keeps = bool(call.number("keepdims", keepdims))
    if axis is None:
        return whole(call, values, keeps)
    shape = call.shape(values)
    axes = axes_of(call, axis, shape)
    outer, inner = _around(values, shape, axes)
    count, length, width = (math.prod(shape[axis] for axis in group) for group in (outer, axes, inner))
    result_shape = tuple(1 if axis in axes else size for axis, size in enumerate(shape) if keeps or axis not in axes)
    members: Members = {"segments.count": count, "segments.size": length}
    lines = Lines(members, shape, result_shape, count, width, length, axes, [*outer, *axes, *inner])
    if surely(count == 1) and not lines.has_rows:
        lines.members = {"count": length}
    elif 0 in axes and (counted := values.items.counted) is not None:
        ends = real_count(call, counted, length, divisor=max(width, 1))
        zero = Iterator("counting", int64, numbers=(0, 0))
        lines.members = {"segments.count": 1, "segments.begins": zero, "segments.ends": ends}
    return lines
