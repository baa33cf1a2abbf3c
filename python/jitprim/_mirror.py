"""Turns the members of a scan around, so that it takes each line from its end.

All items are taken last first, and so are all segments.
"""

from __future__ import annotations

from typing import Any

from ._binding import from_python
from ._call import Call
from ._counts import for_each_segment, real_count, stepping
from ._dtypes import int64
from ._layouts import bounded, viewed, zipped
from ._members import mapped
from ._specification import Iterator, Members


def _difference(pair: Any) -> Any:
    """A place that is out of range must stay out of range. A plain difference could wrap for one that is far out."""
    is_before, is_past = pair.place < 0, pair.place > pair.count
    return (pair.count - pair.place.astype(int64)) * ~(is_before | is_past) + (pair.count + 1) * is_before - is_past


def _from_the_end(call: Call, items: Iterator, bound: int, places: Iterator, length: int) -> Iterator:
    """The number of `items` minus each of `length` places. That is `bound`, unless they have a count on the device."""
    counts = stepping(bound, 0)
    if items.counted is not None:
        count = call.temporary(int64, 1).items
        call.copy(real_count(call, items.counted, bound), count, 1)
        counts = viewed(count, [(length, 0)])
    pairs = zipped(count=counts, place=places)
    return mapped(call, pairs, from_python(_difference, (pairs.dtype,), int64, "reverse"))


def _backwards(call: Call, items: Iterator, bound: int) -> Iterator:
    """The items or rows up to their count, last first."""
    if items.counted is None:
        return bounded(Iterator("strided", items.dtype, (items,), (-1, bound - 1)), bound)
    places = _from_the_end(call, items, bound, stepping(1, 1), bound)
    return Iterator("gather", items.dtype, (items.uncounted, places)).counted_like(items)


def mirrored(call: Call, members: Members, rows: int, segments: int) -> Members:
    given = {name: content for name, content in members.items() if type(content) is Iterator}
    both = given["in"], given["out"]
    source, results = (items if items.counted else items.counted_like(*both) for items in both)
    changed: Members = {"in": _backwards(call, source, rows), "out": _backwards(call, results, rows)}
    if "device_init" in given and "segments.count" in members:
        inits = for_each_segment(call, members | {"in": source}, given["device_init"])
        changed["device_init"] = _backwards(call, inits, segments).uncounted

    def turned(offsets: Iterator, count: int) -> Iterator:
        return _from_the_end(call, source, rows, _backwards(call, offsets, count), count)

    if "segments.ends" in given:
        for name, other in (("begins", "ends"), ("ends", "begins")):
            changed[f"segments.{name}"] = turned(
                for_each_segment(call, members, given[f"segments.{other}"].uncounted), segments
            )
    elif "segments.begins" in given:
        changed["segments.begins"] = turned(given["segments.begins"], segments + 1)
    return members | changed
