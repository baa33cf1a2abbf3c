"""Softmax over rows of any mix of lengths, in one call and with no padding."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

import jitprim


def softmax(logits: Any, offsets: Any) -> Any:
    """Row r is the items of `logits` from `offsets[r]` up to `offsets[r + 1]`."""
    return jitprim.softmax(logits, offsets)


def softmax_by_hand(logits: Any, offsets: Any) -> Any:
    """The same from its two parts, either of which may be a function of your own."""
    return jitprim.segmented_transform(logits, offsets, "logsumexp", lambda logit, total: np.exp(logit - total))


def check(to_device: Callable[[Any], Any], to_host: Callable[[Any], Any]) -> None:
    rng = np.random.default_rng(0)
    offsets = np.cumsum([0, *rng.integers(0, 12, 300), 6000])
    logits = rng.normal(200, 5, offsets[-1]).astype(np.float32)
    rows = [np.exp(logits[begin:end].astype(np.float64)) for begin, end in itertools.pairwise(offsets)]
    expected = np.concatenate([row / row.sum() for row in rows])
    for function in (softmax, softmax_by_hand):
        np.testing.assert_allclose(to_host(function(to_device(logits), to_device(offsets))), expected, rtol=1e-4)


if __name__ == "__main__":
    import cupy

    check(cupy.asarray, cupy.asnumpy)
    print("The softmax agrees with NumPy.")
