"""The sorts. All are stable, and give the sorted keys; or with `values`, those keys and their values."""

from __future__ import annotations

from typing import Any

from . import _core
from ._call import IN_PLACE, Call, Items, Operand
from ._dtypes import bool_
from ._members import Members, Segments, add_segments, add_values, require_array
from ._operators import OperatorLike
from ._plan import Plan
from ._replay import replayable


def _pairs(
    call: Call,
    keys: Operand,
    values: Items | None,
    keys_out: Items | None,
    values_out: Items | None,
    descending: bool,
    *,
    access: int = 0,
    zeroed: bool = False,
) -> tuple[Members, Any]:
    """The members that all sorts have, and what the sort returns."""
    count = call.count(keys)
    sorted_keys = call.output("keys_out", keys_out, keys.dtype, (count,), access=access, zeroed=zeroed)
    members: Members = {"keys": keys.native, "keys_out": sorted_keys.native, "count": count}
    members["descending"] = bool(descending)
    sorted_values = add_values(call, members, values, values_out, count, access, zeroed=zeroed)
    return members, sorted_keys.given if sorted_values is None else (sorted_keys.given, sorted_values.given)


def _require_arrays(members: Members) -> None:
    for name, member in members.items():
        if isinstance(member, _core.Iterator):
            require_array(name, member)


@replayable
def radix_sort(
    keys: Items,
    values: Items | None = None,
    *,
    descending: bool = False,
    bits: tuple[int, int] | None = None,
    keys_out: Items | None = None,
    values_out: Items | None = None,
    plan: Plan | None = None,
) -> Any:
    """A stable sort of contiguous arrays by numeric keys. Gives the keys; or with `values`, the keys and the values.

    Only the keys' bits from `bits[0]` up to, but without, `bits[1]` count. A NaN goes to the end that its sign names.
    """
    call = Call(plan)
    members, results = _pairs(call, call.take("keys", keys), values, keys_out, values_out, descending)
    _require_arrays(members)
    if bits is not None:
        members["begin_bit"], members["end_bit"] = bits
        if not 0 <= bits[0] < bits[1]:
            raise ValueError(f"bits: {bits} is not a range of bits")
    call.run("radix_sort", members)
    return results


@replayable
def merge_sort(
    keys: Items,
    values: Items | None = None,
    *,
    op: OperatorLike = "less",
    descending: bool = False,
    keys_out: Items | None = None,
    values_out: Items | None = None,
    plan: Plan | None = None,
) -> Any:
    """A stable sort of any items. Gives the keys; or with `values`, the keys and the values.

    `op` says whether `a` goes strictly before `b`, and must be a strict weak order. Under the built-in orders, NaNs go
    last. An output may be its input itself, if that is a contiguous array.
    """
    call = Call(plan)
    source = call.take("keys", keys, IN_PLACE)
    members, results = _pairs(call, source, values, keys_out, values_out, descending, access=IN_PLACE)
    call.run("merge_sort", members | {"op": call.operator("op", op, (source.dtype,) * 2, bool_)})
    return results


@replayable
def segmented_sort(
    keys: Items,
    segments: Segments,
    values: Items | None = None,
    *,
    descending: bool = False,
    keys_out: Items | None = None,
    values_out: Items | None = None,
    plan: Plan | None = None,
) -> Any:
    """Sorts each segment as `radix_sort` does. `segments` is as in `segmented_reduce`, but they must not overlap.

    Items in no segment are not written, and are 0 in a new array.
    """
    call = Call(plan)
    source = call.take("keys", keys)
    cuts: Members = {}
    add_segments(call, cuts, segments, source)
    may_leave_gaps = "segments.size" not in cuts
    members, results = _pairs(call, source, values, keys_out, values_out, descending, zeroed=may_leave_gaps)
    _require_arrays(members)
    call.run("segmented_sort", members | cuts)
    return results
