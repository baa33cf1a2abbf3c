"""A call for each way in which a gradient flows, and the same function in plain PyTorch on the CPU.

Both take the floats of `shapes`, and then an object whose attributes are the integer arrays of `INTEGERS`.
"""

import itertools
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import torch

import jitprim
from jitprim import gather

ROWS, TABLE, WIDTH = 700, 23, 6
_rng = np.random.default_rng(3)
INTEGERS = {
    # Empty segments, a hub, and rows before the first segment and after the last.
    "offsets": np.array([2, 2, 3, 8, 8, 8, 21, 650, 657, 690, 690]),
    # Out of order, reversed, and with gaps. The windows also overlap.
    "begins": np.array([600, 5, 40, 30, 0]),
    "ends": np.array([690, 25, 500, 20, 3]),
    "window_ends": np.array([700, 45, 650, 20, 9]),
    # A hub, rows that no index names, and negative indices.
    "index": np.where(_rng.random(ROWS) < 0.6, 4, _rng.integers(-8, 12, ROWS)),
    "shuffle": _rng.permutation(ROWS),
}
SEGMENTS = len(INTEGERS["offsets"]) - 1


def integers(put):
    return SimpleNamespace(**{name: put(array) for name, array in INTEGERS.items()})


class Case(NamedTuple):
    shapes: list
    ours: object
    plain: object


def ranges(begins, ends):
    return [torch.arange(begin, max(begin, end)) for begin, end in zip(begins.tolist(), ends.tolist(), strict=True)]


def csr(given):
    return ranges(given.offsets[:-1], given.offsets[1:])


def pairs(given):
    return ranges(given.begins, given.ends)


def by_index(given):
    return [torch.nonzero(given.index % TABLE == group)[:, 0] for group in range(TABLE)]


REDUCTIONS = {"sum": torch.sum, "mean": torch.mean, "min": torch.amin, "max": torch.amax, "logsumexp": torch.logsumexp}


def totals(x, groups, op="sum"):
    return torch.stack([REDUCTIONS[op](x[rows], 0) if len(rows) else x.new_zeros(x.shape[1:]) for rows in groups])


def in_place(function, groups, *arrays):
    result = torch.zeros_like(arrays[-1])
    for rows in filter(len, groups):
        result = result.index_put((rows,), function(*(array[rows] for array in arrays)))
    return result


def recurred(a, b, reverse=False):
    a, b = (array.flip(0) if reverse else array for array in torch.broadcast_tensors(a, b))
    states = torch.stack(
        [*itertools.accumulate(zip(a[1:], b[1:], strict=True), lambda h, step: step[0] * h + step[1], initial=b[0])]
    )
    return states.flip(0) if reverse else states


def best(x, k, dim=-1, descending=True):
    return x.sort(dim=dim, descending=descending, stable=True).values.narrow(dim, 0, min(k, x.shape[dim]))


def best_of_each(x, groups, k):
    return torch.stack([torch.cat([best(x[rows], k), x.new_full((k,), -torch.inf)])[:k] for rows in groups])


def kept(given):
    return jitprim.group_by(given.index, TABLE)


FLAT, MATRIX, CUBE, SMALL = (ROWS,), (ROWS, WIDTH), (5, 7, WIDTH), (TABLE, WIDTH)


def reductions(op):
    fold = REDUCTIONS[op]
    yield "whole", Case([FLAT], lambda x, _: jitprim.reduce(x, op), lambda x, _: fold(x, 0))
    yield "axis", Case([CUBE], lambda x, _: jitprim.reduce(x, op, axis=1), lambda x, _: fold(x, 1))
    for name, shape in (("items", FLAT), ("rows", MATRIX)):
        yield (
            f"segments of {name}",
            Case(
                [shape],
                lambda x, i: jitprim.segmented_reduce(x, i.offsets, op, empty=0),
                lambda x, i: totals(x, csr(i), op),
            ),
        )
        yield (
            f"scattered {name}",
            Case(
                [shape],
                lambda x, i: jitprim.scatter_reduce(x, i.index, TABLE, op, empty=0),
                lambda x, i: totals(x, by_index(i), op),
            ),
        )
    yield (
        "weighted gather",
        Case(
            [SMALL, FLAT],
            lambda x, w, i: jitprim.segmented_reduce(gather(x, i.index), i.offsets, op, weights=w, empty=0),
            lambda x, w, i: totals(x[i.index] * w[:, None], csr(i), op),
        ),
    )


CASES = {f"{op}, {name}": case for op in REDUCTIONS for name, case in reductions(op)} | {
    "sum, kept groups": Case(
        [SMALL, FLAT],
        lambda x, w, i: jitprim.segmented_reduce(gather(x, i.index, groups=kept(i)), i.offsets, weights=w),
        lambda x, w, i: totals(x[i.index] * w[:, None], csr(i)),
    ),
    "sum, gathered weights": Case(
        [FLAT, FLAT],
        lambda x, w, i: jitprim.segmented_reduce(x, i.offsets, weights=gather(w, i.shuffle)),
        lambda x, w, i: totals(x * w[i.shuffle], csr(i)),
    ),
    "sum, one array twice": Case([FLAT], lambda x, _: jitprim.reduce(x, np.add, weights=x), lambda x, _: x @ x),
    "sum, weights of a map": Case(
        [FLAT],
        lambda w, i: jitprim.segmented_reduce(jitprim.map(i.index, lambda a: a * 0.5), i.offsets, weights=w),
        lambda w, i: totals(i.index * 0.5 * w, csr(i)),
    ),
    "sum, weights along an axis": Case(
        [CUBE, (7,)],
        lambda x, w, _: jitprim.reduce(x, axis=-2, weights=w, keepdims=True),
        lambda x, w, _: (x * w[:, None]).sum(1, keepdim=True),
    ),
    "sum, weights for each bag": Case(
        [CUBE, CUBE[:2]],
        lambda x, w, _: jitprim.reduce(x, axis=1, weights=w),
        lambda x, w, _: (x * w[..., None]).sum(1),
    ),
    "sum, gather of a gather": Case(
        [SMALL],
        lambda x, i: jitprim.segmented_reduce(gather(gather(x, i.index), i.shuffle), i.offsets),
        lambda x, i: totals(x[i.index][i.shuffle], csr(i)),
    ),
    "sum, begins and ends of a gather": Case(
        [SMALL],
        lambda x, i: jitprim.segmented_reduce(gather(x, i.index), (i.begins[None], i.ends[None])),
        lambda x, i: totals(x[i.index], pairs(i)),
    ),
    "mean, a row of offsets": Case(
        [FLAT],
        lambda x, i: jitprim.segmented_reduce(x, i.offsets[None], "mean", empty=0),
        lambda x, i: totals(x, csr(i), "mean"),
    ),
    "mean, bags of rows": Case(
        [SMALL],
        lambda x, i: jitprim.reduce(gather(x, i.index.reshape(-1, 7)), "mean", axis=1),
        lambda x, i: x[i.index.reshape(-1, 7)].mean(1),
    ),
    "max, two axes": Case([CUBE], lambda x, _: jitprim.reduce(x, "max", axis=(0, 2)), lambda x, _: x.amax((0, 2))),
    "max, init": Case(
        [FLAT],
        lambda x, i: jitprim.segmented_reduce(x, i.offsets, "max", init=0.5),
        lambda x, i: torch.stack([torch.cat([x[rows], x.new_full((1,), 0.5)]).amax() for rows in csr(i)]),
    ),
    "max, one length": Case(
        [MATRIX], lambda x, _: jitprim.segmented_reduce(x, 4, "max"), lambda x, _: x.view(-1, 4).amax(1)
    ),
    "mean, one length of rows": Case(
        [MATRIX],
        lambda x, _: jitprim.segmented_reduce(x, 7, "mean", axis=0),
        lambda x, _: x.view(-1, 7, WIDTH).mean(1),
    ),
    "mean, begins and ends": Case(
        [MATRIX, FLAT],
        lambda x, w, i: jitprim.segmented_reduce(x, (i.begins, i.ends), "mean", weights=w, empty=0),
        lambda x, w, i: totals(x * w[:, None], pairs(i), "mean"),
    ),
    "max, overlapping windows": Case(
        [FLAT],
        lambda x, i: jitprim.segmented_reduce(x, (i.begins, i.window_ends), "max", empty=0),
        lambda x, i: totals(x, ranges(i.begins, i.window_ends), "max"),
    ),
    "mean, scattered by kept groups": Case(
        [MATRIX, FLAT],
        lambda x, w, i: jitprim.scatter_reduce(x, kept(i), op="mean", weights=w, empty=0),
        lambda x, w, i: totals(x * w[:, None], by_index(i), "mean"),
    ),
    "sum, scattered by a matrix": Case(
        [(100, 7, WIDTH)],
        lambda x, i: jitprim.scatter_reduce(x, i.index.reshape(-1, 7), TABLE),
        lambda x, i: totals(x.view(MATRIX), by_index(i)),
    ),
    "copy of a gather": Case(
        [(TABLE,)], lambda x, i: jitprim.transform(gather(x, i.index), "identity"), lambda x, i: x[i.index]
    ),
    "scan": Case([CUBE], lambda x, _: jitprim.scan(x), lambda x, _: x.flatten().cumsum(0)),
    "scan, exclusive and reversed": Case(
        [CUBE],
        lambda x, _: jitprim.scan(x, axis=1, exclusive=True, reverse=True, init=2),
        lambda x, _: 2 + x.flip(1).cumsum(1).flip(1) - x,
    ),
    "scan, segments": Case(
        [MATRIX],
        lambda x, i: jitprim.segmented_scan(x, i.offsets),
        lambda x, i: in_place(lambda x: x.cumsum(0), csr(i), x),
    ),
    "recurrence": Case([(60,), (60,)], lambda a, b, _: jitprim.recurrence(a, b), lambda a, b, _: recurred(a, b)),
    "recurrence, segments": Case(
        [MATRIX, MATRIX],
        lambda a, b, i: jitprim.recurrence(a, b, segments=i.offsets, reverse=True),
        lambda a, b, i: in_place(lambda a, b: recurred(a, b, True), csr(i), a, b),
    ),
    "recurrence, a factor for each column": Case(
        [(WIDTH,), CUBE],
        lambda a, b, _: jitprim.recurrence(a, b, axis=1),
        lambda a, b, _: recurred(a, b.transpose(0, 1)).transpose(0, 1),
    ),
    "recurrence, a number": Case(
        [(60,)], lambda b, _: jitprim.recurrence(0.5, b), lambda b, _: recurred(b.new_tensor(0.5), b)
    ),
    "recurrence, an endless b": Case(
        [CUBE],
        lambda a, _: jitprim.recurrence(a, jitprim.constant(1.0), axis=0),
        lambda a, _: recurred(a, a.new_tensor(1.0)),
    ),
    "softmax": Case([CUBE], lambda x, _: jitprim.softmax(x), lambda x, _: x.softmax(-1)),
    "softmax, segments": Case(
        [FLAT], lambda x, i: jitprim.softmax(x, i.offsets), lambda x, i: in_place(lambda x: x.softmax(0), csr(i), x)
    ),
    "log_softmax": Case([CUBE], lambda x, _: jitprim.log_softmax(x, axis=1), lambda x, _: x.log_softmax(1)),
    "log_softmax, begins and ends": Case(
        [SMALL],
        lambda x, i: jitprim.log_softmax(gather(x, i.index), (i.begins, i.ends)),
        lambda x, i: in_place(lambda x: x.log_softmax(0), pairs(i), x[i.index]),
    ),
    "repeat": Case(
        [(SEGMENTS, WIDTH)],
        lambda x, i: jitprim.repeat(x, i.offsets, length=ROWS),
        lambda x, i: torch.nn.functional.pad(x.repeat_interleave(i.offsets.diff(), 0), (0, 0, 2, 10)),
    ),
    "repeat, one length": Case([SMALL], lambda x, _: jitprim.repeat(x, 3), lambda x, _: x.repeat_interleave(3, 0)),
    "repeat, an endless gather": Case(
        [(SEGMENTS,)],
        lambda x, i: jitprim.repeat(gather(x, jitprim.counting()), i.offsets, length=ROWS),
        lambda x, i: torch.nn.functional.pad(x.repeat_interleave(i.offsets.diff()), (2, 10)),
    ),
    "top_k": Case([(7, 100)], lambda x, _: jitprim.top_k(x, 5)[0], lambda x, _: best(x, 5)),
    "top_k, smallest along an axis": Case(
        [CUBE], lambda x, _: jitprim.top_k(x, 3, axis=1, largest=False)[0], lambda x, _: best(x, 3, 1, False)
    ),
    "top_k, segments": Case(
        [FLAT], lambda x, i: jitprim.top_k(x, 6, segments=i.offsets)[0], lambda x, i: best_of_each(x, csr(i), 6)
    ),
    "top_k, a row of offsets": Case(
        [FLAT], lambda x, i: jitprim.top_k(x, 6, segments=i.offsets[None])[0], lambda x, i: best_of_each(x, csr(i), 6)
    ),
    "sort": Case(
        [FLAT], lambda x, _: jitprim.sort(x, descending=True, return_index=True)[0], lambda x, _: best(x, ROWS)
    ),
    "sort, along an axis": Case([CUBE], lambda x, _: jitprim.sort(x, axis=0), lambda x, _: best(x, 5, 0, False)),
    "sort, segments": Case(
        [FLAT],
        lambda x, i: jitprim.sort(x, segments=i.offsets),
        lambda x, i: in_place(lambda x: best(x, ROWS, 0, False), csr(i), x),
    ),
}


def floats(case, has_ties=False):
    """Floats that bfloat16 holds exactly if they have ties. Otherwise no two are within a finite difference."""
    rng = np.random.default_rng(5)
    if has_ties:
        return [rng.integers(-4, 5, shape) / 4 for shape in case.shapes]
    sizes = [int(np.prod(shape)) for shape in case.shapes]
    return [
        (2 * (rng.permutation(size) + rng.uniform(0.1, 0.9, size)) / size - 1).reshape(shape)
        for size, shape in zip(sizes, case.shapes, strict=True)
    ]


def expected(case, arrays):
    """The result, a gradient for it that bfloat16 holds exactly, and the gradients of the arrays."""
    tensors = [torch.tensor(array, requires_grad=True) for array in arrays]
    result = case.plain(*tensors, integers(torch.tensor))
    gradient = torch.tensor(np.random.default_rng(6).integers(-8, 9, result.shape) / 8 + 1 / 16)
    gradients = torch.autograd.grad(result, tensors, gradient)
    return result.detach().numpy(), gradient.numpy(), [each.numpy() for each in gradients]
