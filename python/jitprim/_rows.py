"""Other arrangements of an operand's items: as rows, and with its axes in another order.

An operand's iterator always gives flat items. These functions rebuild it from the arrays up, so that a kernel sees
which items lie side by side. An iterator that they cannot rebuild still gives the right items, but is read item by
item.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from ._layouts import Axis, Shape, bounded, merged_axes, viewed
from ._sizes import surely
from ._specification import Iterator, Members

_ITEM_BY_ITEM = ("map_input", "map_output", "zip")
_KEEPING_PLACES = (*_ITEM_BY_ITEM, "first", "bounded")
_THE_SAME_EVERYWHERE = ("constant", "discard")


def _with_parts(items: Iterator, change: Callable[[Iterator], Iterator]) -> Iterator:
    return items._replace(parts=tuple(map(change, items.parts)))


def _as_view(items: Iterator) -> tuple[Iterator, list[Axis]] | None:
    """The base and the axes, if `items` is an array or a view."""
    if items.kind == "view":
        return items.parts[0], list(zip(items.numbers[::2], items.numbers[1::2], strict=True))
    inner = items.parts[0] if items.kind == "bounded" else items
    if inner is not items and inner.kind == "strided":
        return inner.parts[0], [(items.numbers[0], inner.numbers[0])]
    return (inner, [(items.numbers[0], 1)]) if inner is not items and inner.kind == "array" else None


def _strides(axes: list[Axis], shape: Shape) -> list[int] | None:
    """Undoes `merged_axes`: the strides with which `shape` gives the same items, if there are any."""
    (left, stride), outer, strides = axes[-1], axes[:-1], []
    for length in reversed(shape):
        if outer and surely(left == 1):
            left, stride = outer.pop()
        if outer and (surely(length == 0) or not surely(left % length == 0)):
            return None
        strides.append(stride)
        left, stride = left // length if outer else left, stride * length
    return strides[::-1]


def strides_of(items: Iterator, shape: Shape) -> list[int] | None:
    """The strides of the first array or view in `items`."""
    if items.kind in _ITEM_BY_ITEM:
        return next((strides for part in items.parts if (strides := strides_of(part, shape))), None)
    view = _as_view(items)
    return _strides(view[1], shape) if view else None


def permuted(items: Iterator, shape: Shape, order: Sequence[int]) -> Iterator:
    """As NumPy's `transpose(order)`."""
    if list(order) == sorted(order) or items.kind in _THE_SAME_EVERYWHERE:
        return items
    if items.counted is not None and order[0] == 0:
        return permuted(items.uncounted, shape, order).counted_like(items)
    if items.kind in _ITEM_BY_ITEM:
        return _with_parts(items, lambda part: permuted(part, shape, order))
    base, axes = _as_view(items) or (items, [(math.prod(shape), 1)])
    if (strides := _strides(axes, shape)) is None:
        base, strides = items, [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    return _stepping(base, merged_axes(tuple(shape[axis] for axis in order), [strides[axis] for axis in order]))


def _stepping(base: Iterator, axes: list[Axis]) -> Iterator:
    return bounded(base, axes[0][0]) if len(axes) == 1 and surely(axes[0][1] == 1) else viewed(base, axes)


def _rows(base: Iterator, count: int, width: int, pitch: int) -> Iterator:
    return Iterator("rows", base.dtype, (base,), (count, width, pitch))


def _rows_of_view(base: Iterator, axes: list[Axis], count: int, width: int) -> Iterator | None:
    *outer, (length, step) = axes
    if surely(width == 0) or (outer and not surely(length % width == 0)):
        return None
    row_axes = [(count, step * width)]
    if outer:
        lengths, strides = zip(*outer, (length // width, step * width), strict=True)
        row_axes = merged_axes(lengths, strides)
    if surely(step == 0):
        return _stepping(base, row_axes)
    if not surely(step == 1):
        return None
    if len(row_axes) == 1:
        return _rows(base, count, width, row_axes[0][1])
    # Rows that lie along several axes become a view over rows that lie one pitch apart.
    pitch = min(stride for _, stride in row_axes)
    if not surely(pitch > 0) or not all(surely(stride % pitch == 0) for _, stride in row_axes):
        return None
    row_axes = [(length, stride // pitch) for length, stride in row_axes]
    return viewed(_rows(base, 1 + sum((length - 1) * stride for length, stride in row_axes), width, pitch), row_axes)


def _by_row(items: Iterator, count: int, width: int) -> Iterator:
    """Rebuilds `items` as rows. A part that is the same in all columns comes back with one item per row."""
    if items.kind in _THE_SAME_EVERYWHERE:
        return items
    if items.kind in _ITEM_BY_ITEM:
        return _with_parts(items, lambda part: _by_row(part, count, width))
    if items.kind == "first":
        if not surely(items.numbers[0] % max(width, 1) == 0):
            raise ValueError("a count on the device must count whole rows of the call, and not parts of one")
        whole = _by_row(items.parts[0], count, width)
        return items._replace(parts=(whole, items.parts[1]), numbers=(max(items.numbers[0] // max(width, 1), 1),))
    if items.kind == "flattened" and surely(items.numbers[0] == width):
        return items.parts[0]
    if (view := _as_view(items)) and (rows := _rows_of_view(*view, count, width)):
        return rows
    if items.kind == "bounded":
        return bounded(_by_row(items.parts[0], count, width), count)
    return _rows(items, count, width, width)


def has_rows(items: Iterator) -> bool:
    return items.kind == "rows" or (items.kind != "flattened" and any(map(has_rows, items.parts)))


def as_rows(items: Iterator, count: int, width: int) -> Iterator:
    """The flat `items` as `count` rows of `width`."""
    rows = _by_row(items, count, width)
    if has_rows(rows):
        return rows
    return _rows(items.uncounted, count, width, width).counted_like(rows)


def flattened(rows: Iterator, width: int) -> Iterator:
    """Undoes `as_rows`. A count on the device stays outside, where it counts `width` items for each row."""
    items = Iterator("flattened", rows.dtype, (rows.uncounted,), (width,))
    if (counted := rows.counted) is None:
        return items
    return items.counted_like(counted)._replace(numbers=(counted.numbers[0] * width,))


def gathered_width(items: Iterator) -> int | None:
    """The width of the gathered rows in `items`, if it has any. Such items are far quicker to read as rows."""
    if items.kind == "flattened":
        return items.numbers[0]
    parts = items.parts if items.kind in _KEEPING_PLACES else ()
    return next((width for part in parts if (width := gathered_width(part)) is not None), None)


def is_quicker_as_rows(items: Iterator, count: int, width: int) -> bool:
    """Whether some part gathers rows of that width, or views rows that lie apart."""
    if items.kind == "flattened":
        return surely(items.numbers[0] == width)
    if items.kind == "view" and (view := _as_view(items)):
        return _rows_of_view(*view, count, width) is not None
    return items.kind in _KEEPING_PLACES and any(is_quicker_as_rows(part, count, width) for part in items.parts)


def over_gathered_rows(members: Members) -> Members:
    """The members of a transform, as rows if one of its iterators gathers any."""
    iterators = {name: content for name, content in members.items() if type(content) is Iterator}
    width = next((width for items in iterators.values() if (width := gathered_width(items)) is not None), None)
    count: Any = members["count"]
    if width is None or surely(width == 0) or not surely(count % width == 0):
        return members
    rows = count // width
    return members | {"count": rows} | {name: as_rows(items, rows, width) for name, items in iterators.items()}
