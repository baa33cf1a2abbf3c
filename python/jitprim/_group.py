"""The functions on keys or indices that are not sorted."""

from __future__ import annotations

from typing import Any, NamedTuple

from ._algorithm import algorithm, gives
from ._call import Call, Operand
from ._counts import real_count
from ._dtypes import int64
from ._plan import Plan
from ._sizes import surely
from ._specification import Counts, Cut, Iterator, Members
from ._types import ArrayT, Composite, Items


class Groups(NamedTuple):
    """What `group_by` gives. Group g has the items at `order[offsets[g] : offsets[g + 1]]`, in their original order."""

    keys: Any
    """The key of each group, in rising order. None for groups by index, where group g has the key g."""
    offsets: Any
    order: Any


def launch_group_by(call: Call, keys: Operand, outputs: Members, size: int | None = None) -> None:
    count = call.count(keys)
    members: Members = {"keys": keys.items, "count": count, "wide_positions": surely(count > 2**32)}
    call.launch("group_by", members | outputs | ({} if size is None else {"by_index": True, "size": size}))


def take_size(call: Call, size: Any) -> int:
    groups: int = call.integer("size", size)
    if surely(groups < 0):
        raise ValueError(f"size cannot be {groups}")
    return groups


def _launch_counting(call: Call, keys: Operand, outputs: dict[str, Operand], count_out: Any) -> dict[str, Any]:
    """Gives the results. Those with an item for each group are cut to their number, unless that goes to `count_out`."""
    count = call.index_output("count_out", count_out, ())
    launch_group_by(call, keys, {name: output.items for name, output in (outputs | {"count_out": count}).items()})
    results = {name: output.result for name, output in outputs.items()}
    if count_out is not None or call.is_compiling:
        return results
    call.counts = Counts("count_out", count.result.index_, count.dtype, 1)
    extras = {"keys_out": 0, "counts_out": 0, "offsets_out": 1}
    return {name: Cut(whole, 0, 0, extras[name]) if name in extras else whole for name, whole in results.items()}


@algorithm
def unique(
    call: Call,
    keys: ArrayT | Composite,
    *,
    return_inverse: bool = False,
    return_counts: bool = False,
    count_out: Items | None = None,
    plan: Plan | None = None,
) -> ArrayT | Any:
    """The distinct keys in rising order, as `numpy.unique` gives them. All NaNs are one key, and so are -0 and +0.

    `return_inverse` adds the index of each of `keys` among the distinct keys, and `return_counts` adds how often each
    distinct key occurs. The call waits for the number of distinct keys, unless you give a `count_out` for it. The
    results then have room for all keys.
    """
    source = call.take("keys", keys)
    source.require_reals()
    count = call.count(source)
    outputs = {"keys_out": call.output("the keys", None, source.dtype, (count,))}
    if call.number("return_inverse", return_inverse):
        outputs["inverse_out"] = call.index_output("the inverse", None, call.shape(source))
    if call.number("return_counts", return_counts):
        outputs["counts_out"] = call.index_output("the counts", None, (count,))
    results = tuple(_launch_counting(call, source, outputs, count_out).values())
    return results if len(results) > 1 else results[0]


@algorithm
@gives(Groups)
def group_by(
    call: Call,
    keys: ArrayT | Composite,
    size: int | None = None,
    *,
    count_out: Items | None = None,
    plan: Plan | None = None,
) -> Groups:
    """Finds the groups of equal keys, to keep and use again: `segmented_reduce(gather(x, g.order), g.offsets)`.

    The call waits for the number of groups, unless you give a `count_out` for it. The results then have room for as
    many groups as there are keys, and the groups past the count are empty.

    With `size`, the keys are indices as in `scatter_reduce`, and each of the `size` indices has a group, which may be
    empty. The call then does not wait, and sorts only the bits that `size` needs.
    """
    source = call.take("keys", keys)
    source.require_reals()
    count = call.count(source)
    groups = count if size is None else take_size(call, size)
    offsets, order = (
        call.index_output("the offsets", None, (groups + 1,)),
        call.index_output("the order", None, (count,)),
    )
    if size is not None:
        source.require_integers()
        if count_out is not None:
            raise ValueError("count_out is given with size, which is the number of groups")
        launch_group_by(call, source, {"offsets_out": offsets.items, "order_out": order.items}, groups)
        return Groups(None, offsets.result, order.result)
    if count_out is not None:
        end = Iterator("counting", int64, numbers=(count, 0))
        if (counted := source.items.counted) is not None:
            end = Iterator(
                "gather", int64, (real_count(call, counted, count), Iterator("counting", int64, numbers=(0, 0)))
            )
        call.copy(end, offsets.items, count + 1)
    distinct = call.output("the keys", None, source.dtype, (count,))
    outputs = {"keys_out": distinct, "offsets_out": offsets, "order_out": order}
    return Groups(*_launch_counting(call, source, outputs, count_out).values())
