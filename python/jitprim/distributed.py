"""Reduce and scan over an array whose shards lie, in rank order, on the ranks of a `torch.distributed` group.

All ranks call together, with the same arguments but for their shards, which may be empty. A rank that fails while
others still wait for it makes them all raise.
"""

from __future__ import annotations

import functools
import hashlib
import pickle
from collections.abc import Callable
from typing import Any, TypeVar

import torch.distributed as engine

import jitprim

from ._call import Call, Items
from ._dtypes import DTypeLike, as_dtype, uint8
from ._operators import OperatorLike

__all__ = ["reduce", "scan"]

T = TypeVar("T")

# A plan's first run loads it onto the GPU, which later calls should not pay for again.
_open_plans = functools.lru_cache(maxsize=64)(pickle.loads)


def _gather(group: Any, work: Callable[[], T]) -> list[T]:
    """What `work` gives on each rank."""
    result, failure = None, None
    try:
        result = work()
    except Exception as error:  # noqa: BLE001 (it is raised below, once the others know)
        failure = error
    outcomes: list[Any] = [None] * engine.get_world_size(group)
    engine.all_gather_object(outcomes, (result, failure and f"{type(failure).__name__}: {failure}"), group)
    if failure is not None:
        raise failure
    for rank, (_, message) in enumerate(outcomes):
        if message is not None:
            raise jitprim.Error(f"rank {rank} failed: {message}")
    return [result for result, _ in outcomes]


class _Shard:
    """One rank's items, and its part in the exchanges."""

    def __init__(
        self,
        values: Items,
        op: OperatorLike,
        init: Any,
        dtype: DTypeLike | None,
        out: Items | None,
        kind: str,
        group: Any,
    ) -> None:
        self.values, self.op, self.group, self.call = values, op, group, Call(None)

        def describe() -> tuple[int, str, list[bool]]:
            items = self.call.take("values", values)
            self.length = self.call.count(items)
            self.dtype = items.dtype if dtype is None else as_dtype(dtype)
            self.init = b"" if init is None else self.dtype.checked_pack("init", init)
            if out is not None:
                self.call.output("out", out, self.dtype, () if kind == "reduce" else (self.length,))
            if not self.call.arrays:
                raise ValueError("no argument is an array, so nothing tells which GPU to run on")
            code = op if isinstance(op, str) else hashlib.sha256(repr(op).encode()).hexdigest()[:16]
            request = (
                f"{kind} of {items.dtype} in {self.dtype} by the op {code} with the init bytes {self.init.hex()!r}"
            )
            return self.length, request, [array.is_array for array in self.call.arrays]

        lengths, requests, layouts = zip(*_gather(group, describe), strict=True)
        if len(set(requests)) > 1:
            raise ValueError(f"the ranks' calls differ: {'; '.join(sorted(set(requests)))}")
        self.compiler = lengths.index(max(lengths))
        # A plan for strided views does not fit contiguous ones, and a view of one item is always contiguous.
        self.plans_fit = layouts[engine.get_rank(group)] == layouts[self.compiler]

    def exchange(self, compile_rest: Callable[[], list[jitprim.Plan]]) -> tuple[list[bytes], list[Any]]:
        """The total of each shard, which has no bytes for an empty one, and the plans that one rank compiled."""
        message = [b""]
        plans: list[jitprim.Plan | None] = []

        def compile_all() -> None:
            if engine.get_rank(self.group) == self.compiler:
                first = jitprim.compile(self._reduce_into, jitprim.placeholder(self.dtype))
                message[0] = pickle.dumps([first, *compile_rest()])

        def reduce_own() -> bytes:
            plans.extend(plan if self.plans_fit else None for plan in _open_plans(message[0]))
            return self._total(plans[0])

        _gather(self.group, compile_all)
        sender = self.compiler if self.group is None else engine.get_global_rank(self.group, self.compiler)
        engine.broadcast_object_list(message, sender, self.group)
        return _gather(self.group, reduce_own), plans[1:]

    def _reduce_into(self, out: Items, plan: Any) -> None:
        """With no init, which must enter the whole result only once."""
        if isinstance(self.op, str):
            jitprim.reduce(self.values, self.op, dtype=self.dtype, out=out, plan=plan)
            return
        # An operator of the caller's has no known identity, and one run of equal keys needs none.
        jitprim.reduce_by_key(
            jitprim.constant(0, self.length, dtype=uint8),
            self.values,
            self.op,
            dtype=self.dtype,
            keys_out=jitprim.discard(uint8),
            values_out=jitprim.gather(out, jitprim.constant(0)),
            count_out=jitprim.discard("int64"),
            plan=plan,
        )

    def _total(self, plan: jitprim.Plan | None) -> bytes:
        if self.length == 0:
            return b""
        room = self.call.output("values", None, uint8, (self.dtype.size,))
        self._reduce_into(jitprim.records(room.given, self.dtype), plan)
        return self.call.download(room)

    def upload(self, totals: bytes) -> Items:
        room = self.call.output("values", None, uint8, (len(totals),))
        self.call.upload(room, totals)
        return jitprim.records(room.given, self.dtype)


def reduce(
    values: Items,
    op: OperatorLike = "sum",
    *,
    init: Any = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    group: Any = None,
) -> Any:
    """`jitprim.reduce` of all shards. Every rank gets the result."""
    shard = _Shard(values, op, init, dtype, out, "reduce", group)
    combine = functools.partial(jitprim.reduce, op=op, init=init, out=out)
    totals, (plan,) = shard.exchange(lambda: [jitprim.compile(combine, jitprim.placeholder(shard.dtype))])
    return combine(shard.upload(b"".join(totals)), plan=plan)


def scan(
    values: Items,
    op: OperatorLike = "sum",
    *,
    exclusive: bool = False,
    init: Any = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    group: Any = None,
) -> Any:
    """`jitprim.scan` of all shards. Each rank gets its own part of the result."""
    shard = _Shard(values, op, init, dtype, out, "exclusive scan" if exclusive else "scan", group)
    scan_shard = functools.partial(jitprim.scan, values, op, exclusive=exclusive, dtype=dtype, out=out)

    def last_of(carries: Items, count: int) -> Items:
        return jitprim.gather(carries, jitprim.constant(count - 1, 1))

    def compile_rest() -> list[jitprim.Plan]:
        totals = jitprim.placeholder(shard.dtype)
        plans = [jitprim.compile(jitprim.scan, totals, op, out=totals)]
        plans += [jitprim.compile(scan_shard, device_init=last_of(totals, 1))]
        return plans if shard.init else [*plans, jitprim.compile(scan_shard)]

    totals, plans = shard.exchange(compile_rest)
    if shard.length == 0:
        return shard.call.output("out", out, shard.dtype, (0,)).given
    before = shard.init + b"".join(totals[: engine.get_rank(group)])
    if not before:
        return scan_shard(plan=plans[2])
    carries = jitprim.scan(shard.upload(before), op, out=shard.upload(before), plan=plans[0])
    return scan_shard(device_init=last_of(carries, len(before) // shard.dtype.size), plan=plans[1])
