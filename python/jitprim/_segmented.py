"""The algorithms that give a result for each item of a segment."""

from __future__ import annotations

import math
from typing import Any

from ._algorithm import algorithm, completed_by
from ._binding import Bound, Fold, bind_map, bind_unconverted
from ._call import Call, Operand
from ._counts import real_count, with_real_count
from ._dtypes import DType, DTypeLike, Primitive, float32, float64, is_float, is_integer, is_short_float
from ._length import with_length
from ._lines import Lines, along, in_segments, require_shape
from ._members import Folding, add_segments, is_one_integer
from ._operators import Code, OperatorLike, Written
from ._outline import RESULT
from ._plan import Plan
from ._promotion import in_32_bits
from ._ranked import require_numbering
from ._rows import as_rows
from ._sizes import surely
from ._specification import Iterator, Members
from ._types import ArrayT, Axes, Composite, Determinism, Items, Scalar, Segments


def _lines_of(call: Call, values: Operand, segments: Any, axis: Any, out: Operand | None) -> Lines:
    """The lines, always described as segments, even if there is only one line."""
    call.shape(values)  # which refuses values that have no end
    if segments is not None:
        return in_segments(call, values, segments, axis)
    lines = along(call, values, axis)
    if "segments.size" in lines.members:
        return lines
    if (counted := values.items.counted_like(out and out.items).counted) is None:
        lines.members = {"segments.count": 1, "segments.size": lines.rows}
    else:
        offsets = real_count(call, counted, lines.rows, max(lines.width, 1), as_offsets=True)
        lines.members = {"segments.count": 1, "segments.begins": offsets}
    return lines


def _launch(
    call: Call,
    name: str,
    lines: Lines,
    members: Members,
    out: Operand | None,
    dtype: DType,
    determinism: str = "run_to_run",
) -> Any:
    """For an algorithm whose result has the shape of its values. The kernels clear the gaps that CSR offsets leave."""
    lines.require_fit(call, out, lines.shape)
    call.outline.dtypes[RESULT] = dtype
    result = call.output("out", out, dtype, lines.shape, zeroed="segments.ends" in lines.members)
    placed: Members = {"out": lines.items(result.items), "count": lines.rows, "zeroes_gaps": out is None}
    call.launch(name, members | lines.members | placed, determinism)
    return result.result


def _is_whole_function(code: Code) -> bool:
    return isinstance(code, Written) and code.name is not None


def _fold_members(
    call: Call, source: Operand, op: Any, transform: Any, init: Any, wanted: DType | None
) -> tuple[Members, Fold]:
    """`then` needs the original items, so no iterator may wrap `in`. The launch's own members convert them instead."""
    operands, members = source, dict[str, Any]()
    if transform is not None:
        code = call.code("transform", transform, 1)
        bound = bind_unconverted(code, (source.dtype,), None, "transform", call.x64)
        shown = bound.result
        assert shown is not None
        if is_short_float(shown) and not _is_whole_function(code):
            bound = bind_unconverted(code, (source.dtype,), float32, "transform", call.x64)
        members = {"transform": call.function("transform", transform, bound), "transformed": bound.result}
        operands = Operand("values", Iterator("discard", bound.result or shown), None, shown_as=shown)
    is_widened = wanted is float64 and is_float(operands.dtype) and isinstance(op, str)
    folding = Folding(call, operands, op, float64 if is_widened else None, init)
    total = folding.fold.accumulator
    if not isinstance(total, Primitive):
        same = Bound((total,), total, "CCCL_IDENTITY")
        members["accumulator"] = total
        members["convert.from_item"] = call.function("a conversion", None, folding.fold.enter or same)
        members["convert.from_init"] = None if init is None else call.function("a conversion", None, same)
    return folding.members | members, folding.fold


def _bind_then(call: Call, then: Any, item: DType, fold: Fold, wanted: DType | None) -> Bound:
    """The result's type is that for a rounded total, although `then` gets the total unrounded."""
    code = call.code("then", then, 2)
    if wanted is None and fold.result is not fold.accumulator:
        wanted = bind_map(code, (item, fold.result), None, "then", call.x64).result
    return bind_unconverted(code, (item, fold.accumulator), wanted, "then", call.x64)


@algorithm
def segmented_transform(
    call: Call,
    values: ArrayT | Composite,
    segments: Segments | None,
    op: OperatorLike,
    then: OperatorLike,
    *,
    axis: Axes | None = None,
    transform: OperatorLike | None = None,
    init: Scalar | None = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    determinism: Determinism = "run_to_run",
    plan: Plan | None = None,
) -> ArrayT | Any:
    """Gives `then(values[i], total)` for each item, where `total` is the reduction of its segment by `op`.

    `segments` is as in `segmented_scan`, but CSR offsets must never decrease. With None, the items are reduced along
    `axis`, or else all together. A segment that fits on the chip is read once, and a longer one twice.

    The total is what `segmented_reduce` gives with `init`, except that one of 16-bit floats is not rounded. With
    `transform`, it is the total of `transform(values[i])`. A Python function rounds each step as NumPy does, so square
    float16 items as `a.astype("float32") ** 2`.

    The result has `dtype`: by default that of `out`, else that of the plan, else NumPy's. `out` may be `values` itself.
    Items in no segment are not written, and are 0 in a new array.
    """
    source, given = call.take("values", values), call.take_output("out", out)
    lines, wanted = _lines_of(call, source, segments, axis, given), call.wanted(dtype, given)
    members, fold = _fold_members(call, source, op, transform, init, wanted)
    bound = _bind_then(call, then, source.dtype, fold, wanted)
    assert bound.result is not None
    members |= {"in": lines.items(source.items), "then": call.function("then", then, bound)}
    return _launch(call, "segmented_transform", lines, members, given, bound.result, determinism)


def _softmax(call: Call, values: Any, segments: Any, axis: Any, dtype: Any, out: Any, is_logarithm: bool) -> Any:
    source, given = call.take("values", values), call.take_output("out", out)
    source.require_reals()
    if segments is None and axis is None and call.shape(source):
        axis = -1
    elif (
        axis is None
        and is_one_integer(segments)
        and surely(call.integer("segments", segments) < len(source.shape or ()))
    ):
        # Other libraries take the axis as this argument. Reading it as a segment length would silently give another
        # result.
        raise ValueError(f"segments is {segments}, which looks like an axis: give axis={segments}")
    lines = _lines_of(call, source, segments, axis, given)
    natural = source.dtype if is_float(source.dtype) else float64 if call.x64 else in_32_bits(float64)
    result = call.wanted(dtype, given) or natural
    if not is_float(result):
        raise TypeError(f"a softmax gives real floats, and not {result}")
    return _launch(call, "softmax", lines, {"in": lines.items(source.items), "logarithm": is_logarithm}, given, result)


@algorithm
def softmax(
    call: Call,
    values: ArrayT | Composite,
    segments: Segments | None = None,
    *,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    plan: Plan | None = None,
) -> ArrayT | Any:
    """`exp(values)` over its sum in each segment; or with no `segments`, along `axis`, which is by default the last.

    No finite values overflow, and -inf is a mask that gives 0. As in PyTorch, a segment gives NaNs if it has a NaN or
    +inf, or only -inf. 16-bit floats are computed in float32. The rest is as in `segmented_transform`.
    """
    return _softmax(call, values, segments, axis, dtype, out, False)


@algorithm
def log_softmax(
    call: Call,
    values: ArrayT | Composite,
    segments: Segments | None = None,
    *,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    plan: Plan | None = None,
) -> ArrayT | Any:
    """The logarithm of `softmax`, which keeps its digits where that would round to 0."""
    return _softmax(call, values, segments, axis, dtype, out, True)


def _count_segments(call: Call, members: Members, counted: Iterator, width: int) -> None:
    """A count of the values on the device also counts the segments."""
    given = {name: content for name, content in members.items() if type(content) is Iterator}
    if any(items.counted for items in given.values()):
        raise ValueError("values has a count on the device, so segments and out must have none: one count serves all")
    name = "segments.begins" if "segments.begins" in given else "out"
    is_csr = name != "out" and "segments.ends" not in given
    segments: Any = members["segments.count"]
    size: Any = members.get("segments.size", 1)
    # A count that is negative or too large stays so, and the kernel reports it.
    items = with_real_count(call, given[name], counted, segments + 2, width, less=-int(is_csr), if_negative=-1)
    members[name] = items._replace(numbers=(size,))


def _repeat(
    call: Call, values: Operand, segments: Any, length: Any, out: Operand | None, gives_numbers: bool = False
) -> Any:
    count, *row = (None,) if values.shape is None else values.shape or (1,)
    width = math.prod(row)
    size = call.integer("segments", segments) if is_one_integer(segments) else None
    if size is not None and surely(size < 0):
        raise ValueError(f"segments cannot have a length of {size}")
    if length is not None:
        if surely((length := call.integer("length", length)) < 0):
            raise ValueError(f"length cannot be {length}")
    elif size is not None and count is not None:
        length = count * size
    elif out is not None and out.length is not None:
        length = out.length // max(width, 1)
    elif not call.is_compiling:
        if size is not None:
            raise ValueError("length is needed, since nothing says how many segments there are")
        # This may raise a more precise error.
        add_segments(call, {}, segments, Operand("the result", values.items, (0,)))
        raise ValueError("length is needed, since this call cannot wait for the last offset")
    length = length or 0
    if row and not call.is_compiling:
        require_shape(out, (length, *row))
    call.outline.dtypes[RESULT] = values.dtype
    result = call.output("out", out, values.dtype, (length, *row), zeroed=type(segments) is tuple)
    members: Members = {"count": length, "zeroes_gaps": out is None, "out": result.items}
    if size is not None and surely(size == 0) and surely(length == 0):
        return result.result
    segment_count = add_segments(call, members, segments, Operand("the result", result.items, (length,)))
    if count is not None and not call.is_compiling and surely(count != segment_count):
        raise ValueError(f"values has a length of {count}, and there are {segment_count} segments")
    if gives_numbers:
        require_numbering(values, segment_count)
    members["in"] = values.items.uncounted
    if not surely(width == 1):
        members |= {
            "in": as_rows(values.items.uncounted, segment_count, width),
            "out": as_rows(result.items, length, width),
        }
    if values.items.counted is not None:
        _count_segments(call, members, values.items.counted, max(width, 1))
    call.launch("repeat", members)
    return result.result


@completed_by(with_length(segments_at=1))
@algorithm
def repeat(
    call: Call,
    values: ArrayT | Composite,
    segments: Segments,
    *,
    length: int | None = None,
    out: Items | None = None,
    plan: Plan | None = None,
) -> ArrayT | Any:
    """Gives `values[s]`, which may be a row, at each item of segment s. It is the reverse of `segmented_reduce`.

    The result has `length` items: by default those of `out`, or else the call waits for the last offset. Segments and
    gaps are as in `segmented_transform`.
    """
    return _repeat(call, call.take("values", values), segments, length, call.take_output("out", out))


@completed_by(with_length(segments_at=0))
@algorithm
def segment_ids(
    call: Call,
    segments: ArrayT | Segments,
    *,
    length: int | None = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    plan: Plan | None = None,
) -> ArrayT | Any:
    """The number of each item's segment, as `repeat` of 0, 1, 2 and so on. The default `dtype` is that of indices."""
    given = call.take_output("out", out)
    wanted = call.wanted(dtype, given) or call.index_dtype
    if not is_integer(wanted):
        raise TypeError(f"the numbers of segments are integers, and not {wanted}")
    numbers = Operand("the result", Iterator("counting", wanted, numbers=(0, 1)), None)
    return _repeat(call, numbers, segments, length, given, gives_numbers=True)
