"""The functions of the package torch_scatter, with its arguments and results, for tensors on a GPU.

from jitprim.torch_scatter import scatter_max    # in place of: from torch_scatter import scatter_max

An empty group gives 0, and the length of `src` along `dim` as the position of its extreme. The gradient of an extreme
goes to that position alone. Results and gradients have the same bits in every run. A call that has neither `dim_size`
nor `out` waits for the largest index.
"""

from __future__ import annotations

import math

import torch
from torch import Tensor

import jitprim

__all__ = [
    "gather_csr",
    "scatter",
    "scatter_add",
    "scatter_logsumexp",
    "scatter_max",
    "scatter_mean",
    "scatter_min",
    "scatter_softmax",
    "scatter_sum",
    "segment_coo",
    "segment_csr",
]

_OPERATORS = {"sum": "sum", "add": "sum", "mul": "product", "mean": "mean", "min": "min", "max": "max"}


class _Rows:
    """Turns a tensor into rows that have one index each, and back. The lines along `dim` lie one after another."""

    def __init__(self, src: Tensor, index: Tensor, dim: int, index_length: int) -> None:
        """The axes along which `index` is broadcast become those of a row."""
        if index.is_floating_point():
            raise TypeError(f"the index has dtype {index.dtype}, and needs an integer one")
        if not -src.ndim <= dim < src.ndim or index.ndim > src.ndim:
            raise ValueError(f"src has {src.ndim} axes, which do not fit dim={dim} and an index of {index.ndim}")
        self.dim = dim = dim % src.ndim
        index = index[(None,) * dim] if index.ndim == 1 else index
        index = index[(..., *[None] * (src.ndim - index.ndim))]
        index = index.expand([index_length if axis == dim else length for axis, length in enumerate(src.shape)])
        others = [axis for axis in range(src.ndim) if axis != dim]
        inner = [axis for axis in others if src.shape[axis] == 1 or (src.shape[axis] and index.stride(axis) == 0)]
        outer = [axis for axis in others if axis not in inner]
        self.order = [*outer, dim, *inner]
        self.outer, self.row = [src.shape[axis] for axis in outer], [src.shape[axis] for axis in inner]
        self.lines = math.prod(self.outer)
        self.index = index.permute(self.order)[(..., *[0] * len(inner))].reshape(self.lines, index_length)
        self.values = src.permute(self.order).reshape(self.lines * src.shape[dim], *self.row)

    def undone(self, rows: Tensor, length: int) -> Tensor:
        """`length` is that of the result along `dim`."""
        back = [self.order.index(axis) for axis in range(len(self.order))]
        return rows.reshape(*self.outer, length, *self.row).permute(back).contiguous()

    def _moved(self, step: int, highest: int) -> Tensor:
        """Shifts each line's numbers by `step` from the line before. A number out of range stays out of range."""
        moved = self.index + step * torch.arange(self.lines, device=self.index.device).unsqueeze(1)
        return torch.where((self.index < 0) | (self.index > highest), self.lines * step + 1, moved)

    def indices(self, size: int) -> jitprim.Lazy:
        """The indices as unsigned integers, so that a negative one is out of range and does not count from the end."""
        signed = self.index[0] if self.lines == 1 else self._moved(size, size - 1).reshape(-1)
        return jitprim.records(signed.contiguous(), f"uint{8 * signed.element_size()}")

    def segments(self, length: int) -> Tensor | tuple[Tensor, Tensor]:
        if self.lines == 1:
            return self.index[0]
        offsets = self._moved(length, length)
        return offsets[:, :-1].reshape(-1), offsets[:, 1:].reshape(-1)


class _Groups:
    """The rows, in `size` groups per line: by `segments` if there are any, and else by their indices."""

    def __init__(self, rows: _Rows, length: int, size: int, segments: Tensor | tuple[Tensor, Tensor] | None) -> None:
        self.rows, self.length, self.size, self.segments = rows, length, size, segments
        self.indices = rows.indices(size) if segments is None else None

    def reduce_rows(self, values: Tensor, op: str, empty: int | None = None) -> Tensor:
        if self.indices is not None:
            size = self.rows.lines * self.size
            return jitprim.scatter_reduce(values, self.indices, size, op, empty=empty, dtype=values.dtype)
        assert self.segments is not None
        return jitprim.segmented_reduce(values, self.segments, op, empty=empty, dtype=values.dtype)

    def totals(self, op: str, empty: int | None = None) -> Tensor:
        return self.rows.undone(self.reduce_rows(self.rows.values, op, empty), self.size)

    def of_own_group(self, totals: Tensor) -> Tensor:
        """Gives each row the total of its group."""
        assert self.indices is not None
        return jitprim.transform(jitprim.gather(totals, self.indices), "identity")

    def _per_row(self, numbers: Tensor) -> Tensor:
        return numbers.reshape(numbers.shape[0], *[1] * len(self.rows.row))

    def means(self, out: Tensor | None, rounding: str) -> Tensor:
        """Integers are divided with that `rounding`. `out` is added to the sums first."""
        values = self.rows.values
        if out is None and values.is_floating_point():
            return self.totals("mean", empty=0)
        counts = self.reduce_rows(values.new_ones(values.shape[0], dtype=torch.int64), "sum").clamp(min=1)
        counts = self.rows.undone(self._per_row(counts).expand(-1, *self.rows.row), self.size)
        sums = self.totals("sum") if out is None else out.add_(self.totals("sum"))
        return sums.div_(counts, rounding_mode=None if sums.is_floating_point() else rounding)

    def extremes(self, op: str, out: Tensor | None) -> tuple[Tensor, Tensor]:
        """The minima or maxima, which skip NaNs, and their positions. An item of `out` competes, but has none."""
        rows, values = self.rows, self.rows.values
        if self.indices is not None:
            found = jitprim.scatter_reduce(values.detach(), self.indices, rows.lines * self.size, f"nanarg{op}")
        else:
            found = (jitprim.nanargmax if op == "max" else jitprim.nanargmin)(values, segments=self.segments)
            assert self.segments is not None
            begins = self.segments[0] if isinstance(self.segments, tuple) else self.segments[:-1]
            found = torch.where(found < 0, found, found + self._per_row(begins))
        best = rows.undone(values.gather(0, found.clamp(min=0)), self.size) if len(values) else self.totals("sum")
        found = rows.undone(found, self.size)
        wins = found >= 0
        if out is not None:
            wins &= best >= out if op == "max" else best <= out
        best = torch.where(wins, best, best.new_zeros(()) if out is None else out)
        return best if out is None else out.copy_(best), torch.where(wins, found % max(self.length, 1), self.length)

    def reduced(self, reduce: str, out: Tensor | None, rounding: str = "floor") -> Tensor:
        if reduce not in _OPERATORS:
            raise ValueError(f"reduce is {reduce!r}, and must be one of {', '.join(_OPERATORS)}")
        if (op := _OPERATORS[reduce]) == "mean":
            return self.means(out, rounding)
        if op in ("min", "max"):
            return self.extremes(op, out)[0]
        totals = self.totals(op)
        return totals if out is None else out.add_(totals) if op == "sum" else out.mul_(totals)


def _require_shape(out: Tensor, like: Tensor, free_axis: int | None = None) -> None:
    """PyTorch would silently broadcast a result into a larger `out`."""
    axes = [axis for axis in range(like.ndim) if free_axis is None or axis != free_axis % like.ndim]
    if out.ndim != like.ndim or any(out.shape[axis] != like.shape[axis] for axis in axes):
        raise ValueError(f"out has the shape {tuple(out.shape)}, which does not fit {tuple(like.shape)}")


def _by_index(
    src: Tensor, index: Tensor, dim: int, out: Tensor | None, dim_size: int | None, is_sorted: bool = False
) -> _Groups:
    rows = _Rows(src, index, dim, src.size(dim))
    if out is not None:
        _require_shape(out, src, dim)
        dim_size = out.shape[dim]
    elif dim_size is None:
        dim_size = int(index.max()) + 1 if index.numel() else 0
    offsets = None
    if is_sorted and rows.lines == 1:
        found = jitprim.binary_search(rows.index[0], jitprim.counting(dim_size + 1))
        # An index out of range lies in no segment. It is reported all the same, since the last offset then passes the end.
        parts = {"offset": found, "first": found[:1], "last": found[-1:]}
        moved = jitprim.op("a.offset + 2 * (a.first + length - a.last)", length=src.shape[dim])
        offsets = jitprim.transform(parts, moved, dtype=found.dtype)
    return _Groups(rows, src.shape[dim], dim_size, offsets)


def scatter(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    reduce: str = "sum",
) -> Tensor:
    """Reduces the items of `src` that have the same `index` along `dim`, into `out` if there is one.

    `reduce` is "sum", "add", "mul", "mean", "min" or "max". A product has no gradient.
    """
    return _by_index(src, index, dim, out, dim_size).reduced(reduce, out)


def scatter_sum(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    return scatter(src, index, dim, out, dim_size, "sum")


scatter_add = scatter_sum


def scatter_mean(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    return scatter(src, index, dim, out, dim_size, "mean")


def scatter_min(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """Gives the minima, and the position of the first of each."""
    return _by_index(src, index, dim, out, dim_size).extremes("min", out)


def scatter_max(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """Gives the maxima, and the position of the first of each."""
    return _by_index(src, index, dim, out, dim_size).extremes("max", out)


def _working_floats(values: Tensor) -> Tensor:
    if not values.is_floating_point():
        raise ValueError(f"src has dtype {values.dtype}, and needs floats")
    return values.to(torch.promote_types(values.dtype, torch.float32))


def scatter_logsumexp(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    eps: float = 1e-12,
) -> Tensor:
    """A group with no items, or only -inf, gives 0. `eps` is not used, since no logarithm of 0 is taken."""
    groups = _by_index(src, index, dim, out, dim_size)
    values = _working_floats(groups.rows.values)
    # Beside a mask such as -1e9, the logarithm of the count is lost in rounding, and the gradients would not add up to 1.
    peaks = groups.reduce_rows(values.detach(), "max").nan_to_num(0, 0, 0)
    totals = groups.reduce_rows(values - groups.of_own_group(peaks), "logsumexp") + peaks
    totals = groups.rows.undone(totals, groups.size)
    if out is not None:
        # The gradient of logaddexp is NaN where both operands are -inf.
        has_none, start = totals == -math.inf, out.to(totals.dtype, copy=True)
        totals = torch.where(has_none, start, torch.logaddexp(totals.masked_fill(has_none, 0), start))
    totals = totals.masked_fill(totals == -math.inf, 0).to(src.dtype)
    return totals if out is None else out.copy_(totals)


def scatter_softmax(src: Tensor, index: Tensor, dim: int = -1, dim_size: int | None = None) -> Tensor:
    """The softmax of each group, in the places of its items."""
    groups = _by_index(src, index, dim, None, dim_size)
    values = _working_floats(groups.rows.values)
    powers = (values - groups.of_own_group(groups.reduce_rows(values.detach(), "max"))).exp()
    shares = powers / groups.of_own_group(groups.reduce_rows(powers, "sum"))
    return groups.rows.undone(shares.to(src.dtype), src.shape[dim])


def segment_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None, reduce: str = "sum"
) -> Tensor:
    """`scatter` along the last axis of an `index` that is sorted along it."""
    return _by_index(src, index, index.ndim - 1, out, dim_size, is_sorted=True).reduced(reduce, out)


def _by_offsets(src: Tensor, indptr: Tensor) -> _Rows:
    if indptr.shape[-1] == 0:
        indptr = indptr.new_zeros(*indptr.shape[:-1], 1)
    return _Rows(src, indptr, indptr.ndim - 1, indptr.shape[-1])


def segment_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None, reduce: str = "sum") -> Tensor:
    """Reduces the segments that the offsets along the last axis of `indptr` mark. What `out` holds takes no part."""
    rows = _by_offsets(src, indptr)
    length = src.shape[rows.dim]
    totals = _Groups(rows, length, rows.index.shape[1] - 1, rows.segments(length)).reduced(reduce, None, "trunc")
    if out is None:
        return totals
    _require_shape(out, totals)
    return out.copy_(totals)


def gather_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    """Repeats each item of `src` over its segment. With no `out`, it waits for the last offset."""
    rows = _by_offsets(src, indptr)
    if out is not None:
        _require_shape(out, src, rows.dim)
    length = out.shape[rows.dim] if out is not None else int(rows.index[-1, -1]) if src.numel() else 0

    def repeated(values: Tensor) -> Tensor:
        return rows.undone(jitprim.repeat(values, rows.segments(length), length=rows.lines * length), length)

    if out is None:
        return repeated(rows.values)
    is_in_segment = repeated(torch.ones_like(rows.values, dtype=torch.bool))
    return out.copy_(torch.where(is_in_segment, repeated(rows.values), out))
