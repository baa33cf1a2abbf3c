"""Segmented select. The library takes only single items in adjoining segments, and the other forms build on that."""

from __future__ import annotations

import math
from typing import Any

from ._algorithm import algorithm
from ._arguments import Array, Lazy
from ._binding import bind_fold, from_python
from ._call import Call, Operand
from ._compact import choice_of, launch_and_cut
from ._counts import real_count, stepping, with_real_count
from ._dtypes import int64
from ._layouts import bounded, differ, zipped
from ._members import add_segments, is_one_integer, mapped
from ._operators import OperatorLike
from ._plan import Plan
from ._rows import as_rows, flattened
from ._specification import Iterator, Members
from ._types import ArrayT, Composite, Items, Segments


def _gathered(base: Iterator, places: Iterator) -> Iterator:
    return Iterator("gather", base.dtype, (base.uncounted, places))


def _shift(segment: Any) -> Any:
    return segment.begin.astype(int64) * (segment.begin > 0) - segment.offset


def _lay_end_to_end(call: Call, members: Members, count: int, segments: int) -> Iterator:
    """Replaces begins and ends by the offsets that the segments have end to end. Gives the item at each such place."""
    pairs = {name: members.pop(f"segments.{name}") for name in ("begins", "ends")}
    begins, first = pairs["begins"], stepping(0, 0).counted_like(*pairs.values()).counted
    assert type(begins) is Iterator
    add = call.function("a sum", None, bind_fold("sum", int64, int64).op)
    offsets, shifts = call.temporary(int64, segments + 1).items, call.temporary(int64, count).items
    ones = bounded(stepping(1, 0), count).counted_like(members["in"], members.get("flags"))
    lengths: Members = {f"segments.{name}": part for name, part in pairs.items()} | {"in": ones, "out": offsets}
    call.serve("segmented_reduce", lengths | {"segments.count": segments, "op": add})
    if first is not None:
        offsets = with_real_count(call, offsets, first, segments + 1, less=-1)
    call.serve("scan", {"in": offsets, "out": offsets, "count": segments + 1, "op": add, "exclusive": True})

    members["segments.begins"] = offsets
    starts = zipped(begin=begins.uncounted, offset=offsets.uncounted)
    shift_of = mapped(call, starts, from_python(_shift, (starts.dtype,), int64, "segments"))
    cuts: Members = {"segments.begins": offsets, "segments.count": segments, "count": count}
    call.serve("repeat", cuts | {"in": shift_of, "out": shifts, "zeroes_gaps": True})
    moved = zipped(place=stepping(0, 1), shift=shifts)
    return mapped(call, moved, from_python(lambda item: item.place + item.shift, (moved.dtype,), int64, "segments"))


def _end_at_last_offset(call: Call, members: Members, segments: int) -> None:
    """With a count of the offsets on the device, the work follows the items that those segments have."""
    offsets, items = members.get("segments.begins"), members["in"]
    assert type(items) is Iterator
    if type(offsets) is not Iterator or offsets.counted is None or items.counted_like(members.get("flags")).counted:
        return
    last = call.temporary(int64, 1).items
    call.copy(_gathered(offsets, real_count(call, offsets.counted, segments, less=1)), last, 1)
    members["in"] = Iterator("first", items.dtype, (items, last.parts[0]), (1,))


@algorithm
def segmented_select(
    call: Call,
    values: ArrayT | Composite,
    segments: Segments,
    keep: OperatorLike | Items,
    *,
    out: Items | None = None,
    offsets_out: Items | None = None,
    count_out: Items | None = None,
    plan: Plan | None = None,
) -> tuple[ArrayT | Any, ArrayT | Any]:
    """The items of the segments that `select` would keep, and the CSR offsets of the segments among those.

    Segments must not overlap, and CSR offsets must never decrease. Where the segments count rows, `keep` is an array
    with a flag for each row. The call waits for the number of kept items, unless you give a `count_out` for it.
    """
    source = call.take("values", values)
    shape = source.shape or ()
    row = () if is_one_integer(segments) else shape[1:]
    if row and not isinstance(keep, (Array, Lazy)):
        raise TypeError(f"keep must be an array with a flag for each row, since values has the shape {shape}")
    # Rows are selected by their numbers, and then gathered.
    chosen = source
    if row:
        width = math.prod(row)
        rows = as_rows(source.items, shape[0], width)
        chosen = Operand("values", stepping(0, 1).counted_like(rows), shape[:1])
    members, count = choice_of(call, chosen, keep), call.count(chosen)
    segment_count = add_segments(call, members, segments, chosen)
    if "segments.ends" in members:
        places = _lay_end_to_end(call, members, count, segment_count)
        members |= {
            name: _gathered(items, places) for name in ("in", "flags") if type(items := members.get(name)) is Iterator
        }
    _end_at_last_offset(call, members, segment_count)

    result = call.output("out", out, source.dtype, (count, *row), at_least=True)
    # The result is cut along its first axis, which must therefore count rows.
    own = shape if result.shape is None or call.is_compiling else result.shape
    if row and (len(own) != len(shape) or differ(own[1:], row)):
        raise ValueError(f"out has the shape {own}, and needs room for {(count, *row)}")
    offsets = call.index_output("offsets_out", offsets_out, (segment_count + 1,))
    members["out"] = kept = call.temporary(int64, count).items if row else result.items
    members["offsets_out"] = offsets.items
    outputs = [(result, None if row and type(out) is Array else out)]
    (items,), kept_count = launch_and_cut(call, "segmented_select", members, outputs, count_out, count)
    if row:
        if not kept_count.is_contiguous:
            raise TypeError("count_out must be an array where rows are selected")
        if count_out is None:
            # Every block of the gather reads the count, so it needs a copy in the device's memory: see `Counts`.
            on_device = call.temporary(kept_count.dtype, 1).items
            call.copy(kept_count, on_device, 1)
            kept_count = on_device
        numbers = Iterator("first", int64, (kept, kept_count.parts[0]), (1,))
        call.copy(flattened(_gathered(bounded(rows.uncounted, count), numbers), width), result.items, count * width)
    return items, offsets.result
