"""The algorithms that keep some items, in order.

How many they keep is known only on the device. So each waits for that number and cuts its results to it; or, given a
`count_out`, writes it there and returns whole outputs at once. An output needs room for all items.
"""

from __future__ import annotations

import itertools
import sys
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ._call import IN_PLACE, Call, Items, Operand
from ._dtypes import DTypeLike, bool_
from ._members import Members, add_values, folding
from ._operators import Operator, OperatorLike
from ._plan import Plan
from ._replay import replayable


def _require_cuttable(name: str, given: Any) -> None:
    if isinstance(given, dict):
        for part in given.values():
            _require_cuttable(name, part)
    elif getattr(given, "ndim", None) != 1:
        raise ValueError(
            f"{name} cannot be cut to its length, as an array of one dimension can: give an output for the count"
        )


def _cut(given: Any, length: int) -> Any:
    return {key: _cut(part, length) for key, part in given.items()} if isinstance(given, dict) else given[:length]


class _Counts(NamedTuple):
    """How an algorithm tells what it kept."""

    name: str
    shape: tuple[int, ...]
    lengths: Callable[[list[int], int], Iterable[int]]
    """Those of the outputs, from the counts and the number of items."""


_ONE_FOR_ALL = _Counts("count_out", (), lambda kept, total: itertools.repeat(kept[0]))
_ALL_BUT_LAST = _Counts("counts_out", (2,), lambda kept, total: [*kept, total - sum(kept)])


def _run(
    call: Call,
    algorithm: str,
    members: Members,
    outputs: list[Operand],
    count_out: Items | None,
    total: int,
    form: _Counts = _ONE_FOR_ALL,
) -> list[Any]:
    """Runs, and gives the outputs."""
    waits = count_out is None and not call.is_compiling
    for output in outputs if waits else ():
        _require_cuttable(output.name, output.given)
    counts = call.index_output(form.name, count_out, form.shape)
    call.run(algorithm, members | {"count": total, form.name: counts.native})
    if not waits:
        return [output.given for output in outputs]
    data, size = call.download(counts), counts.dtype.size
    kept = [int.from_bytes(data[start : start + size], sys.byteorder) for start in range(0, len(data), size)]
    return [_cut(output.given, length) for output, length in zip(outputs, form.lengths(kept, total), strict=False)]


@replayable
def select(
    values: Items,
    keep: OperatorLike | Items,
    *,
    out: Items | None = None,
    count_out: Items | None = None,
    plan: Plan | None = None,
) -> Any:
    """The items for which the operator `keep` holds, or whose flag in the array `keep` is not zero.

    It waits for their number, unless that is to go to `count_out`. `out` may be `values` itself, if that is
    contiguous.
    """
    call = Call(plan)
    source = call.take("values", values, IN_PLACE)
    members: Members = {"in": source.native}
    if isinstance(keep, (str, Operator)) or callable(keep):
        members["predicate"] = call.operator("keep", keep, (source.dtype,), bool_)
    else:
        members["flags"] = call.take_pair(source, "keep", keep).native
    count = call.count(source)
    result = call.output("out", out, source.dtype, (count,), access=IN_PLACE, at_least=True)
    return _run(call, "select", members | {"out": result.native}, [result], count_out, count)[0]


def three_way_partition(
    values: Items,
    first: OperatorLike,
    second: OperatorLike,
    *,
    out: tuple[Items, Items, Items] | None = None,
    counts_out: Items | None = None,
    plan: Plan | None = None,
) -> tuple[Any, Any, Any]:
    """The items for which `first` holds, those of the rest for which `second` does, and the others.

    It waits for their numbers, unless the first two are to go to `counts_out`.
    """
    if out is not None and (not isinstance(out, (tuple, list)) or len(out) != 3):
        raise TypeError("out must be a tuple of three outputs")
    call = Call(plan)
    source = call.take("values", values)
    count = call.count(source)
    parts = [
        call.output(f"out[{index}]", given, source.dtype, (count,), at_least=True)
        for index, given in enumerate(out or (None,) * 3)
    ]
    members: Members = {
        "in": source.native,
        "first_op": call.operator("first", first, (source.dtype,), bool_),
        "second_op": call.operator("second", second, (source.dtype,), bool_),
        "first_out": parts[0].native,
        "second_out": parts[1].native,
        "rest_out": parts[2].native,
    }
    firsts, seconds, others = _run(call, "three_way_partition", members, parts, counts_out, count, _ALL_BUT_LAST)
    return firsts, seconds, others


def _runs(call: Call, keys: Items, equal: OperatorLike, out: Items | None) -> tuple[Members, Operand, int]:
    """The members that find runs of equal keys, the output for their first keys, and the number of keys."""
    source = call.take("keys", keys)
    count = call.count(source)
    result = call.output("keys_out", out, source.dtype, (count,), at_least=True)
    test = call.operator("equal", equal, (source.dtype,) * 2, bool_)
    return {"keys": source.native, "keys_out": result.native, "equal": test}, result, count


@replayable
def unique_by_key(
    keys: Items,
    values: Items | None = None,
    *,
    equal: OperatorLike = "equal",
    keys_out: Items | None = None,
    values_out: Items | None = None,
    count_out: Items | None = None,
    plan: Plan | None = None,
) -> Any:
    """The first key of each run of equal keys; or with `values`, those keys and their values.

    It waits for the number of runs, unless that is to go to `count_out`.
    """
    call = Call(plan)
    members, kept_keys, count = _runs(call, keys, equal, keys_out)
    kept_values = add_values(call, members, values, values_out, count, at_least=True)
    results = _run(call, "unique_by_key", members, [kept_keys, *filter(None, [kept_values])], count_out, count)
    return results[0] if values is None else tuple(results)


@replayable
def reduce_by_key(
    keys: Items,
    values: Items,
    op: OperatorLike = "sum",
    *,
    equal: OperatorLike = "equal",
    dtype: DTypeLike | None = None,
    keys_out: Items | None = None,
    values_out: Items | None = None,
    count_out: Items | None = None,
    plan: Plan | None = None,
) -> tuple[Any, Any]:
    """For each run of equal keys, its first key and the reduction of its values, as in `reduce` but with no init.

    With `constant(1)` for values, that is run-length encoding. It waits for the number of runs, unless that is to go to
    `count_out`.
    """
    call = Call(plan)
    members, kept_keys, count = _runs(call, keys, equal, keys_out)
    reduction, total = folding(call, call.take_beside("values", values, count), op, dtype)
    totals = call.output("values_out", values_out, total, (count,), at_least=True)
    members |= reduction | {"out": totals.native}
    run_keys, run_totals = _run(call, "reduce_by_key", members, [kept_keys, totals], count_out, count)
    return run_keys, run_totals
