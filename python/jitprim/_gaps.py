"""The output of a segmented scan, which is 0 in the gaps that no segment covers."""

from __future__ import annotations

import math
from typing import Any

from ._binding import from_python
from ._call import Call, Operand
from ._counts import gaps_to_zero
from ._dtypes import DType, int64
from ._layouts import Shape, zipped
from ._lines import Lines
from ._members import mapped
from ._specification import Iterator, Members, Value
from ._tracing import apply_ufunc

# For a smaller output, zeroing all of it is quicker than the launches that zero only its ends.
_LEAST_BYTES_TO_ZERO_IN_PARTS = 1 << 25


def output_by_item(
    call: Call, lines: Lines, values: Operand, given: Operand | None, dtype: DType, shape: Shape
) -> Operand:
    """An output with an item for each value. The launch writes only those in segments, so a new one is 0 elsewhere."""
    offsets = lines.members.get("segments.begins")
    if given is not None or lines.length is not None or type(offsets) is not Iterator:
        return call.output("out", given, dtype, shape)
    # If PyTorch has only a symbol for the length, the comparison gives no bool. Testing it would constrain the trace.
    is_large = (math.prod(shape) * dtype.size >= _LEAST_BYTES_TO_ZERO_IN_PARTS) is True
    zeroes_ends = is_large and "segments.ends" not in lines.members and values.items.counted is None
    gaps = not zeroes_ends and gaps_to_zero(lines.members, values.items, lines.width)
    result = call.output("out", None, dtype, shape, zeroed=gaps)
    if zeroes_ends:
        _zero_ends(call, lines, offsets, result.items)
    return result


def _ends_of_gaps(at: Any) -> Any:
    """The begin and end of a gap: the one before the first offset, or the one after the last."""
    offset = apply_ufunc("minimum", (at.offset * (at.offset > 0)).astype(int64), at.rows)
    return offset * at.is_last, offset + (at.rows - offset) * at.is_last


def _zero_ends(call: Call, lines: Lines, offsets: Iterator, out: Iterator) -> None:
    """Zeroes the items before the first CSR offset and after the last. Items past a count on the device stay."""
    places = zipped(
        offset=Iterator("strided", offsets.dtype, (offsets.uncounted,), (lines.segments,)),
        is_last=Iterator("counting", int64, numbers=(0, 1)),
        rows=Iterator("counting", int64, numbers=(lines.rows, 0)),
    )
    members: Members = {"segments.count": 1 if offsets.counted else 2, "out": lines.items(out)}
    for side, name in enumerate(("segments.begins", "segments.ends")):
        end = from_python(lambda at, side=side: _ends_of_gaps(at)[side], (places.dtype,), int64, "segments")
        members[name] = mapped(call, places, end)
    members["in"] = lines.items(Iterator("constant", out.dtype, value=Value(out.dtype, None, bytes(out.dtype.size))))
    members["op"] = call.function("zeros", None, from_python(lambda a, b: a, (out.dtype,) * 2, out.dtype, "out"))
    call.serve("segmented_scan", members)
