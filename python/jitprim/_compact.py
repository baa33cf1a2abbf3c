"""The algorithms that keep some items, in order.

How many items they keep is known only on the device. So each function waits for that number, and cuts its results to
it. Given a `count_out`, it writes the number there instead, and returns whole outputs at once. An output needs room for
all items.
"""

from __future__ import annotations

from typing import Any

from ._algorithm import algorithm
from ._arguments import Array, Lazy
from ._call import Call, Operand
from ._counts import count_past
from ._dtypes import DTypeLike, int64
from ._members import Folding, add_values, as_flags, predicate
from ._operators import OperatorLike
from ._plan import Plan
from ._specification import Counts, Cut, Iterator, Members
from ._types import ArrayT, Composite, Items


def _require_cuttable(name: str, given: Any) -> None:
    if isinstance(given, dict):
        for part in given.values():
            _require_cuttable(name, part)
    elif given is not None and (type(given) is not Array or len(given.shape) != 1):
        raise ValueError(
            f"{name} cannot be cut to its length, as an array of one dimension can: give an output for the count"
        )


def launch_and_cut(
    call: Call, algorithm: str, members: Members, outputs: list[tuple[Operand, Any]], count_out: Any, total: int
) -> tuple[tuple[Any, ...], Iterator]:
    """Gives the results, and the output for the counts. Each output comes with the argument that was given for it."""
    is_partition = algorithm == "three_way_partition"
    name = "counts_out" if is_partition else "count_out"
    source = members.get("in")
    # The host works out the size of a partition's last part from the other two. With a count on the device, it also
    # needs a third number: how many items lie past that count.
    counted = source.counted if is_partition and count_out is None and type(source) is Iterator else None
    length = 1 + is_partition + (counted is not None)
    counts = call.index_output(name, count_out, (length,) if is_partition else ())
    call.launch(algorithm, members | {"count": total, name: counts.items})
    if counted is not None:
        third = Iterator("gather", counts.dtype, (counts.items, Iterator("counting", int64, numbers=(2, 0))))
        call.copy(count_past(call, counted, total, counts.dtype), third, 1)
    if count_out is not None or call.is_compiling:
        return tuple(output.result for output, _ in outputs), counts.items
    for output, given in outputs:
        _require_cuttable(output.name, given)
    call.counts = Counts(name, counts.result.index_, counts.dtype, length)
    counted_by = (0, 1, None) if is_partition else (0, 0)
    cuts = tuple(Cut(output.result, which, total) for (output, _), which in zip(outputs, counted_by, strict=False))
    return cuts, counts.items


def choice_of(call: Call, source: Operand, keep: Any) -> Members:
    if not isinstance(keep, (Array, Lazy, dict)):
        return {"in": source.items, "predicate": predicate(call, "keep", keep, source.dtype, 1)}
    flags = call.take("keep", keep)
    source.shape = flags.shape if source.shape is None else source.shape
    call.require_paired(flags, source)
    return {"in": source.items, "flags": as_flags(call, flags)}


@algorithm
def select(
    call: Call,
    values: ArrayT | Composite,
    keep: OperatorLike | Items,
    *,
    out: Items | None = None,
    count_out: Items | None = None,
    plan: Plan | None = None,
) -> ArrayT | Any:
    """The items for which the operator `keep` holds, or whose flag in the array `keep` is not zero.

    The call waits for their number, unless you give a `count_out` for it. `out` may be `values` itself.
    """
    source = call.take("values", values)
    members, count = choice_of(call, source, keep), call.count(source)
    result = call.output("out", out, source.dtype, (count,), at_least=True)
    (kept,), _ = launch_and_cut(call, "select", members | {"out": result.items}, [(result, out)], count_out, count)
    return kept


@algorithm
def three_way_partition(
    call: Call,
    values: ArrayT | Composite,
    first: OperatorLike,
    second: OperatorLike,
    *,
    out: tuple[Items, Items, Items] | None = None,
    counts_out: Items | None = None,
    plan: Plan | None = None,
) -> tuple[ArrayT | Any, ArrayT | Any, ArrayT | Any]:
    """The items for which `first` holds, those of the rest for which `second` does, and the others.

    The call waits for the sizes of the parts, unless you give a `counts_out` for the first two.
    """
    if out is not None and (type(out) not in (tuple, list) or len(out) != 3):
        raise TypeError("out must be a tuple of three outputs")
    source = call.take("values", values)
    count = call.count(source)
    parts = [
        (call.output(f"out[{index}]", given, source.dtype, (count,), at_least=True), given)
        for index, given in enumerate(out or (None,) * 3)
    ]
    members: Members = {
        "in": source.items,
        "first_op": predicate(call, "first", first, source.dtype, 1),
        "second_op": predicate(call, "second", second, source.dtype, 1),
    }
    members |= {
        name: part.items for name, (part, _) in zip(("first_out", "second_out", "rest_out"), parts, strict=True)
    }
    (firsts, seconds, others), _ = launch_and_cut(call, "three_way_partition", members, parts, counts_out, count)
    return firsts, seconds, others


def _runs(call: Call, keys: Operand, equal: Any, out: Any) -> tuple[Members, Operand, int]:
    """The members that find runs of equal keys, the output for their first keys, and the number of keys."""
    count = call.count(keys)
    result = call.output("keys_out", out, keys.dtype, (count,), at_least=True)
    are_equal = predicate(call, "equal", equal, keys.dtype, 2)
    return {"keys": keys.items, "keys_out": result.items, "equal": are_equal}, result, count


@algorithm
def unique_by_key(
    call: Call,
    keys: ArrayT | Composite,
    values: Items | None = None,
    *,
    equal: OperatorLike = "equal",
    keys_out: Items | None = None,
    values_out: Items | None = None,
    count_out: Items | None = None,
    plan: Plan | None = None,
) -> ArrayT | Any:
    """The first key of each run of equal keys; or with `values`, those keys and their values.

    The call waits for the number of runs, unless you give a `count_out` for it.
    """
    all_keys = call.take("keys", keys)
    members, kept_keys, count = _runs(call, all_keys, equal, keys_out)
    outputs = [(kept_keys, keys_out)]
    if kept_values := add_values(call, members, values, values_out, all_keys, at_least=True):
        outputs.append((kept_values, values_out))
    results, _ = launch_and_cut(call, "unique_by_key", members, outputs, count_out, count)
    return results[0] if values is None else results


@algorithm
def reduce_by_key(
    call: Call,
    keys: ArrayT | Composite,
    values: Items,
    op: OperatorLike = "sum",
    *,
    equal: OperatorLike = "equal",
    dtype: DTypeLike | None = None,
    keys_out: Items | None = None,
    values_out: Items | None = None,
    count_out: Items | None = None,
    plan: Plan | None = None,
) -> tuple[ArrayT | Any, ArrayT | Any]:
    """For each run of equal keys, its first key and the reduction of its values, as in `reduce` but with no init.

    With `constant(1)` for values, that is run-length encoding. The call waits for the number of runs, unless you give a
    `count_out` for it.
    """
    all_keys = call.take("keys", keys)
    members, kept_keys, count = _runs(call, all_keys, equal, keys_out)
    source, given = call.take_paired("values", values, all_keys), call.take_output("values_out", values_out)
    folding = Folding(call, source, op, call.wanted(dtype, given))
    outputs = [(kept_keys, keys_out), (folding.output("values_out", given, (count,), at_least=True), values_out)]
    (run_keys, run_totals), _ = launch_and_cut(
        call, "reduce_by_key", members | folding.members, outputs, count_out, count
    )
    return run_keys, run_totals
