"""How the sorts and top-k see their keys: as one line, as lines along an axis, or as segments."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from ._call import Call, Operand
from ._dtypes import DType, Primitive, limits_of, uint32, uint64
from ._layouts import Shape
from ._lines import axes_of
from ._members import add_segments
from ._rows import permuted
from ._sizes import surely
from ._specification import Iterator, Members


@dataclass
class Ranked:
    """The lines lie one after another in the order in which a kernel takes the items."""

    segments: Members
    """The members `segments.*` of a launch. There are none if all items are one line."""
    shape: Shape
    axis: int | None
    """The axis of `shape` along which the lines run, or None for segments."""
    lines: int
    longest: int

    def lined_up(self, items: Iterator, shape: Shape | None = None) -> Iterator:
        """An input or an output as a kernel takes it. Its `shape` differs from the keys' only along the axis."""
        if self.axis is None or self.axis == len(self.shape) - 1:
            return items
        order = [*(axis for axis in range(len(self.shape)) if axis != self.axis), self.axis]
        return permuted(items.uncounted, shape or self.shape, order).counted_like(items)

    def shape_with(self, length: int) -> Shape:
        """The shape of a result that has `length` items for each line."""
        if self.axis is None:
            return self.lines, length
        return *self.shape[: self.axis], length, *self.shape[self.axis + 1 :]


def ranked(call: Call, keys: Operand, segments: Any, axis: Any) -> Ranked:
    """An `axis` of None makes the keys flat."""
    shape, count = call.shape(keys), call.count(keys)
    members: Members = {}
    if segments is not None:
        if axis is not None and axes_of(call, axis, shape) != (len(shape) - 1,):
            raise ValueError(f"axis is {axis}, and cannot be given with segments")
        lines = add_segments(call, members, segments, keys)
        longest: Any = members.get("segments.size", count)
        return Ranked(members, shape, None, lines, longest)
    if axis is None:
        return Ranked(members, (count,), 0, 1, count)
    if type(axis) in (tuple, list):
        raise TypeError(f"axis must be one integer, not {axis}")
    (axis,) = axes_of(call, axis, shape)
    lines = math.prod(shape[:axis] + shape[axis + 1 :])
    has_count = keys.items.counted is not None
    # With a count of rows on the device, even a single line along another axis may turn out to be absent.
    if not surely(lines == 1) or (has_count and axis != 0):
        if has_count and axis == 0:
            raise ValueError(f"{keys.name} has a count of rows on the device, so its axis 0 cannot be ranked")
        members = {"segments.count": lines, "segments.size": shape[axis]}
    return Ranked(members, shape, axis, lines, shape[axis])


def require_numbering(indices: Operand, count: int) -> None:
    """A sort converts its values as C does, so it would wrap an index that is too large for the output."""
    assert isinstance(indices.dtype, Primitive)
    if indices.dtype.size < 8 and surely(count > limits_of(indices.dtype)[1] + 1):
        raise ValueError(f"{indices.name} has dtype {indices.dtype}, which cannot number {count} items")


def position_dtype(count: int) -> DType:
    """The narrowest dtype that can carry the positions of `count` items through a sort."""
    return uint64 if surely(count > 2**32) else uint32


def positions(longest: int) -> Iterator:
    return Iterator("counting", position_dtype(longest), numbers=(0, 1))


def launch_sort(call: Call, lines: Ranked, members: Members, descending: bool) -> None:
    """Sorts each line of `keys`. If there is `values_out`, it gets each key's index in its line."""
    members = members | {"count": math.prod(lines.shape), "descending": descending}
    if "values_out" in members:
        members["values"] = positions(lines.longest)
    if lines.segments:
        call.launch("segmented_sort", members | lines.segments | {"restarts_values": "values" in members})
    else:
        call.launch("radix_sort", members)
