"""The sorts. All are stable, and give the sorted keys; or with `values`, those keys and their values."""

from __future__ import annotations

from typing import Any

from ._algorithm import algorithm
from ._call import Call, Operand, Zeroed
from ._counts import gaps_to_zero
from ._lines import require_shape
from ._members import add_segments, add_values, order
from ._operators import OperatorLike
from ._plan import Plan
from ._ranked import launch_sort, positions, ranked, require_numbering
from ._specification import Iterator, Members
from ._types import ArrayT, Composite, Items, Segments


def _pairs(
    call: Call, keys: Operand, values: Any, keys_out: Any, values_out: Any, descending: Any, zeroed: Zeroed = False
) -> tuple[Members, Any]:
    """The members that all sorts have, and what the sort returns."""
    count = call.count(keys)
    sorted_keys = call.output("keys_out", keys_out, keys.dtype, (count,), zeroed=zeroed)
    members: Members = {"keys": keys.items, "keys_out": sorted_keys.items, "count": count}
    members["descending"] = bool(call.number("descending", descending))
    sorted_values = add_values(call, members, values, values_out, keys, zeroed=zeroed)
    return members, sorted_keys.result if sorted_values is None else (sorted_keys.result, sorted_values.result)


def _real_keys(call: Call, keys: Any) -> Operand:
    source = call.take("keys", keys)
    source.require_reals(". merge_sort takes any")
    return source


@algorithm
def radix_sort(
    call: Call,
    keys: ArrayT | Composite,
    values: Items | None = None,
    *,
    descending: bool = False,
    bits: tuple[int, int] | None = None,
    keys_out: Items | None = None,
    values_out: Items | None = None,
    plan: Plan | None = None,
) -> ArrayT | Any:
    """A stable sort by numeric keys. Gives the keys; or with `values`, the keys and the values.

    A NaN of either sign is above infinity, and -0 ties with +0. With `bits`, only the keys' bits from `bits[0]`
    (included) to `bits[1]` (excluded) count. A negative NaN is then the lowest key, and a positive NaN the highest.
    """
    source = _real_keys(call, keys)
    members, results = _pairs(call, source, values, keys_out, values_out, descending)
    if bits is not None:
        if type(bits) not in (tuple, list) or len(bits) != 2:
            raise TypeError("bits must be a pair: the first bit, and the one after the last")
        begin, end = members["begin_bit"], members["end_bit"] = [call.integer("bits", bit) for bit in bits]
        if not 0 <= begin < end <= 8 * source.dtype.size:
            raise ValueError(f"bits: {bits} is not a range of the bits of {source.dtype}")
    call.launch("radix_sort", members)
    return results


@algorithm
def merge_sort(
    call: Call,
    keys: ArrayT | Composite,
    values: Items | None = None,
    *,
    op: OperatorLike = "less",
    descending: bool = False,
    keys_out: Items | None = None,
    values_out: Items | None = None,
    plan: Plan | None = None,
) -> ArrayT | Any:
    """A stable sort of any items. Gives the keys; or with `values`, the keys and the values.

    `op` says whether `a` goes strictly before `b`, and must be a strict weak order. The named orders and Python
    functions have NaNs above infinity. C++'s own `<` is not such an order once there are NaNs. An output may be its
    input itself.
    """
    source = call.take("keys", keys)
    members, results = _pairs(call, source, values, keys_out, values_out, descending)
    call.launch("merge_sort", members | {"op": order(call, op, source.dtype, is_strict=True)})
    return results


@algorithm
def segmented_sort(
    call: Call,
    keys: ArrayT | Composite,
    segments: Segments,
    values: Items | None = None,
    *,
    descending: bool = False,
    keys_out: Items | None = None,
    values_out: Items | None = None,
    plan: Plan | None = None,
) -> ArrayT | Any:
    """Sorts each segment as `radix_sort` does. `segments` is as in `segmented_reduce`, but they must not overlap.

    Items in no segment are not written, and are 0 in a new array.
    """
    source = _real_keys(call, keys)
    cuts: Members = {}
    add_segments(call, cuts, segments, source)
    members, results = _pairs(call, source, values, keys_out, values_out, descending, gaps_to_zero(cuts, source.items))
    call.launch("segmented_sort", members | cuts)
    return results


def _sort(
    call: Call,
    keys: Any,
    segments: Any,
    axis: Any,
    descending: Any,
    out: Any,
    gives_indices: bool,
    gives_both: bool = False,
) -> Any:
    source, descends = call.take("keys", keys), bool(call.number("descending", descending))
    lines = ranked(call, source, segments, axis)
    gaps = gaps_to_zero(lines.segments, source.items)
    if gives_indices:
        result = call.index_output("out", out, lines.shape, zeroed=gaps)
        require_numbering(result, lines.longest)
    else:
        result = call.output("out", out, source.dtype, lines.shape, zeroed=gaps)
    require_shape(result, lines.shape)
    members: Members = {"keys": lines.lined_up(source.items)}
    members["values_out" if gives_indices else "keys_out"] = lines.lined_up(result.items)
    if gives_both:
        indices = call.index_output("the indices", None, lines.shape, zeroed=gaps)
        members["values_out"] = lines.lined_up(indices.items)
    if source.dtype.kind == "c" and not lines.segments:
        if "values_out" in members:
            members = {"values": positions(lines.longest), "keys_out": Iterator("discard", source.dtype), **members}
        members |= {"count": lines.longest, "descending": descends}
        call.launch("merge_sort", members | {"op": order(call, "less", source.dtype, is_strict=True)})
    else:
        source.require_reals(". Only keys in one line can be complex, and merge_sort takes structs")
        launch_sort(call, lines, members, descends)
    return (result.result, indices.result) if gives_both else result.result


@algorithm
def sort(
    call: Call,
    keys: ArrayT | Composite,
    *,
    segments: Segments | None = None,
    axis: int | None = -1,
    descending: bool = False,
    return_index: bool = False,
    out: Items | None = None,
    plan: Plan | None = None,
) -> ArrayT | Any:
    """The keys in order along `axis`, or flat if that is None, or within each of `segments`. NaN is above infinity.

    `segments` is as in `segmented_sort`. With `return_index`, it also gives what `argsort` would.
    """
    return _sort(call, keys, segments, axis, descending, out, False, bool(call.number("return_index", return_index)))


@algorithm
def argsort(
    call: Call,
    keys: ArrayT | Composite,
    *,
    segments: Segments | None = None,
    axis: int | None = -1,
    descending: bool = False,
    out: Items | None = None,
    plan: Plan | None = None,
) -> ArrayT | Any:
    """The indices that put the keys in the order of `sort`. Equal keys keep their order, also when `descending`.

    With `segments`, an index counts from the start of its segment.
    """
    return _sort(call, keys, segments, axis, descending, out, True)
