"""Top-k."""

from __future__ import annotations

from typing import Any

from ._algorithm import algorithm
from ._call import Call, Operand
from ._layouts import viewed, zipped
from ._lines import require_shape
from ._members import converted
from ._plan import Plan
from ._ranked import Ranked, launch_sort, position_dtype, ranked, require_numbering
from ._sizes import surely
from ._specification import Iterator, Members
from ._types import ArrayT, Composite, Items, Segments

# The library finds this many items in about one read. For more, a sort is quicker.
_MOST_SELECTED = 2048
_LONGEST_WITH_NARROW_POSITIONS = 2**32 - 2**16 - 1


def _by_sorting(call: Call, lines: Ranked, keys: Iterator, k: int, largest: bool, outputs: list[Iterator]) -> None:
    count = lines.lines * lines.longest
    items, indices = (call.temporary(dtype, count).items for dtype in (keys.dtype, position_dtype(lines.longest)))
    launch_sort(call, lines, {"keys": keys, "keys_out": items, "values_out": indices}, largest)
    # One launch writes both outputs, so that the library sees it if they overlap.
    axes, wanted = [(lines.lines, lines.longest), (k, 1)], zipped(item=outputs[0], index=outputs[1])
    found = zipped(item=viewed(items, axes), index=viewed(indices, axes))
    call.copy(converted(call, Operand("values", found, None), wanted.dtype), wanted, lines.lines * k)


@algorithm
def top_k(
    call: Call,
    values: ArrayT | Composite,
    k: int,
    *,
    segments: Segments | None = None,
    axis: int | None = -1,
    largest: bool = True,
    out: Items | None = None,
    indices_out: Items | None = None,
    plan: Plan | None = None,
) -> tuple[ArrayT | Any, ArrayT | Any]:
    """The `k` largest or smallest items along `axis`, best first, and their indices. Of equal items the first wins.

    NaN is larger than infinity. With `segments`, which are as in `segmented_reduce`, both results are [S, k], and an
    index counts from the start of its segment. The places that a short segment cannot fill get the index -1 and the
    worst value: the type's lowest, or its highest if not `largest`. For floats that is an infinity.
    """
    source, k = call.take("values", values), call.integer("k", k)
    source.require_reals()
    lines, largest = ranked(call, source, segments, axis), bool(call.number("largest", largest))
    if surely(k < 0) or (segments is None and not call.is_compiling and surely(k > lines.longest)):
        raise ValueError(f"k is {k}, and must be from 0 to the length of the axis" if k > 0 else f"k cannot be {k}")
    shape = lines.shape_with(k)
    best, indices = call.output("out", out, source.dtype, shape), call.index_output("indices_out", indices_out, shape)
    for output in (best, indices):
        require_shape(output, shape)
        if output.items.counted is not None:
            raise ValueError(f"{output.name} cannot have a count on the device")
    # An unsigned index gets its highest value in place of -1.
    require_numbering(indices, lines.longest + int(segments is not None and indices.dtype.kind == "u"))
    keys, outputs = lines.lined_up(source.items), [lines.lined_up(each.items, shape) for each in (best, indices)]
    has_one_length = "segments.begins" not in lines.segments and keys.counted is None
    # A plan has the kernels for either selecting or sorting, and those then serve every k.
    sorts = surely(k > _MOST_SELECTED) if call.plan is None else "top_k" not in call.plan._outline.facts
    if has_one_length and sorts and surely(k <= lines.longest):
        _by_sorting(call, lines, keys, k, largest, outputs)
    else:
        members: Members = {"keys": keys, "count": call.count(source), "k": k, "smallest": not largest}
        members["whole"] = not lines.segments
        members["wide_positions"] = surely(lines.longest > _LONGEST_WITH_NARROW_POSITIONS)
        call.launch("top_k", members | lines.segments | {"keys_out": outputs[0], "index_out": outputs[1]})
    return best.result, indices.result
