"""Softmax over rows of any mix of lengths, in three passes and with no padding."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

import jitprim

# A row's peak, and its sum of exp(x - peak). Two of them merge by scaling the one with the lower peak.
Normalizer = jitprim.struct(peak="float32", total="float32")


def merge(a: Any, b: Any) -> tuple[Any, Any]:
    peak = np.maximum(a.peak, b.peak)
    # Two peaks of -inf have no difference.
    left, right = (np.where(part.peak == peak, part.total, part.total * np.exp(part.peak - peak)) for part in (a, b))
    return peak, left + right


def softmax(logits: Any, offsets: Any) -> Any:
    """`logits` is float32, and row r is its items from `offsets[r]` up to `offsets[r + 1]`."""
    singles = jitprim.map(logits, lambda logit: (logit, 1), Normalizer)
    rows = jitprim.segmented_reduce(singles, offsets, merge, init=(-np.inf, 0))
    row_of_item = jitprim.binary_search(offsets[1:], jitprim.counting(logits.shape[0], dtype=offsets.dtype), upper=True)
    own_rows = jitprim.gather(rows, row_of_item)
    return jitprim.transform(logits, lambda logit, row: np.exp(logit - row.peak) / row.total, own_rows)


def check(to_device: Callable[[Any], Any], to_host: Callable[[Any], Any]) -> None:
    rng = np.random.default_rng(0)
    offsets = np.cumsum([0, *rng.integers(0, 12, 300), 6000])
    logits = rng.normal(200, 5, offsets[-1]).astype(np.float32)
    rows = [np.exp(logits[begin:end].astype(np.float64)) for begin, end in itertools.pairwise(offsets)]
    expected = np.concatenate([row / row.sum() for row in rows])
    np.testing.assert_allclose(to_host(softmax(to_device(logits), to_device(offsets))), expected, rtol=1e-4)


if __name__ == "__main__":
    import cupy

    check(cupy.asarray, cupy.asnumpy)
    print("The softmax agrees with NumPy.")
