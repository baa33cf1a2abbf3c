"""Reduce and scan over an array whose shards lie, in rank order, on the ranks of a `torch.distributed` group.

All ranks call together, with the same arguments except their shards, which may be empty. A rank that fails while
others still wait for it makes them all raise.
"""

from __future__ import annotations

import functools
import hashlib
import math
import pickle
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import torch.distributed as engine

import jitprim

from . import _core
from ._arguments import StandIns, split
from ._call import Call
from ._dtypes import DTypeLike
from ._launches import signature
from ._lines import along
from ._members import Folding
from ._operators import OperatorLike
from ._sizes import Formulas
from ._types import ArrayT, Axes, Composite, Items, Scalar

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


class _Announcement(NamedTuple):
    """What a rank tells the others before any work starts."""

    request: str
    length: int
    kernels: object
    """Ranks with equal ones can share their plans: it holds the GPU's architecture and the layouts of the arrays."""


class _Shard:
    """One rank's items, and its part in the exchanges."""

    def __init__(
        self, kind: str, values: Any, op: Any, init: Any, dtype: Any, out: Any, group: Any, axis: Any = None
    ) -> None:
        self.values, self.op, self.axis, self.group, self.rank = values, op, axis, group, engine.get_rank(group)
        ranks = _gather(group, lambda: self._announce(kind, init, dtype, out))
        if len(requests := {rank.request for rank in ranks}) > 1:
            raise ValueError(f"the ranks' calls differ: {'; '.join(sorted(requests))}")
        self.whole_length = sum(rank.length for rank in ranks)
        alike = [number for number, rank in enumerate(ranks) if rank.kernels == ranks[self.rank].kernels]
        self.compiler = max(alike, key=lambda number: ranks[number].length)

    def _announce(self, kind: str, init: Any, dtype: Any, out: Any) -> _Announcement:
        arguments = StandIns((self.values, self.op, out), {}, Formulas())
        call, (values, op, out) = Call(arguments, is_compiling=False), arguments.positional
        items, given = call.take("values", values), call.take_output("out", out)
        folding = Folding(call, items, op, call.wanted(dtype, given))
        lines = along(call, items, self.axis)
        if self.axis is not None and 0 not in lines.axes:
            raise ValueError(f"axis is {self.axis}, and must include axis 0, along which the shards lie")
        if folding.is_mean and (init is not None or kind != "reduce"):
            raise ValueError("a mean of all shards is a reduce with no init")
        self.length, self.fold, self.is_mean = int(lines.length or 0), folding.fold, folding.is_mean
        self.shape = tuple(map(int, lines.result_shape))
        if given is not None:
            lines.require_fit(call, given, lines.result_shape)
            folding.output("out", given, self.shape if kind == "reduce" else (self.length,))
        self.init = b"" if init is None else self.fold.accumulator.checked_pack("init", init)

        first = call.finish(None).used[0]
        self.library, like = arguments.libraries[first], arguments.arrays[first]
        self.allocate = self.library.allocator(like, "uint8", False)
        self.device = _core.Description(self.library, like).device
        self.target = _core.compute_capability(self.device)

        operator = split(self.op)
        code = hashlib.sha256(repr((operator.code, operator.numbers)).encode()).hexdigest()[:16]
        request = f"{kind} of {items.dtype} into {self.fold.result} by the op {code} with the init {self.init.hex()!r}"
        request += f" along the axes {lines.axes} into the shape {self.shape}" * (self.axis is not None)
        layouts = [lines.algorithm(kind), signature(lines.items(items.items)), given and signature(given.items)]
        return _Announcement(request, self.length, (self.target, layouts))

    def compile(self, function: Callable[..., Any], *args: Any, **keywords: Any) -> jitprim.Plan:
        return jitprim.compile(function, *args, target=self.target, **keywords)

    def exchange(self, compile_rest: Callable[[], list[jitprim.Plan]]) -> tuple[list[bytes], list[jitprim.Plan]]:
        """The total of each shard, which has no bytes for an empty one, and the plans that `compile_rest` gave."""
        accumulator = self.fold.accumulator
        size = accumulator.size * math.prod(self.shape)
        # The totals stay in the accumulator's type, so that a result of 16-bit floats is rounded only once. They leave
        # out the init, which must enter the whole result only once.
        reduce_shard = functools.partial(
            jitprim.reduce, self.values, "sum" if self.is_mean else self.op, axis=self.axis
        )

        def compile_all() -> bytes | None:
            if self.rank != self.compiler:
                return None
            return pickle.dumps([self.compile(reduce_shard, out=jitprim.placeholder(accumulator)), *compile_rest()])

        def total() -> bytes:
            if self.length == 0 or size == 0:
                return b""
            room = self.allocate((size,))
            reduce_shard(out=jitprim.records(room, accumulator), plan=_open_plans(message)[0])
            return _core.download(*self._whereabouts(room), size)

        message = _gather(self.group, compile_all)[self.compiler]
        assert message is not None
        return _gather(self.group, total), _open_plans(message)[1:]

    def _whereabouts(self, array: Any) -> tuple[int, int, int]:
        return self.device, self.library.stream(self.device)(), _core.Description(self.library, array).address

    def upload(self, totals: bytes, shape: tuple[int, ...] | None = None) -> jitprim.Lazy:
        room = self.allocate((len(totals),))
        if totals:
            _core.upload(*self._whereabouts(room), totals)
        return jitprim.records(room, self.fold.accumulator, shape)


def reduce(
    values: ArrayT | Composite,
    op: OperatorLike = "sum",
    *,
    axis: Axes | None = None,
    init: Scalar | None = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    group: Any = None,
) -> ArrayT | Any:
    """`jitprim.reduce` of all shards. Every rank gets the result.

    Shards of rows lie along axis 0, so `axis=0` reduces each column over all ranks.
    """
    shard = _Shard("reduce", values, op, init, dtype, out, group, axis)

    def combine(run: Callable[..., Any], totals: jitprim.Lazy, shards: int, **keywords: Any) -> Any:
        # For a mean, the shards give their sums. Dividing those by the mean length of a shard makes their mean equal to
        # the mean of all items.
        mean_length = shard.whole_length / max(shards, 1)
        parts = jitprim.map(totals, lambda total: total / mean_length) if shard.is_mean else totals
        return run(parts, op, axis=0, init=init, dtype=shard.fold.result, out=out, **keywords)

    model = jitprim.placeholder(shard.fold.accumulator, (2, *shard.shape))
    totals, (plan,) = shard.exchange(lambda: [combine(functools.partial(shard.compile, jitprim.reduce), model, 2)])
    shards = sum(map(bool, totals))
    return combine(jitprim.reduce, shard.upload(b"".join(totals), (shards, *shard.shape)), shards, plan=plan)


def scan(
    values: ArrayT | Composite,
    op: OperatorLike = "sum",
    *,
    exclusive: bool = False,
    init: Scalar | None = None,
    dtype: DTypeLike | None = None,
    out: Items | None = None,
    group: Any = None,
) -> ArrayT | Any:
    """`jitprim.scan` of all shards. Each rank gets its own part of the result."""
    shard = _Shard("exclusive scan" if exclusive else "scan", values, op, init, dtype, out, group)
    scan_shard = functools.partial(jitprim.scan, values, op, exclusive=exclusive, dtype=dtype, out=out)
    totals_so_far = jitprim.placeholder(shard.fold.accumulator)

    def compile_rest() -> list[jitprim.Plan]:
        plans = [shard.compile(jitprim.reduce, totals_so_far, op, out=totals_so_far)]
        plans += [shard.compile(scan_shard, device_init=totals_so_far)]
        return plans if shard.init else [*plans, shard.compile(scan_shard)]

    totals, plans = shard.exchange(compile_rest)
    before = shard.init + b"".join(totals[: shard.rank])
    if not before:
        return scan_shard(plan=plans[2])
    carry = shard.upload(bytes(shard.fold.accumulator.size))
    jitprim.reduce(shard.upload(before), op, out=carry, plan=plans[0])
    return scan_shard(device_init=carry, plan=plans[1])
