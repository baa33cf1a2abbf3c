"""Normalizes each feature within each graph of a batch, by its mean and variance there. That is one call, and one read."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

import jitprim

# `squares` sums the squared distances from the mean. Unlike a sum of plain squares, it loses nothing to a large mean.
Moments = jitprim.struct(count="float32", mean="float32", squares="float32")
EPSILON = 1e-5


def merge(a: Any, b: Any) -> tuple[Any, Any, Any]:
    count, distance = a.count + b.count, b.mean - a.mean
    shift = distance * (b.count / count)
    return count, a.mean + shift, a.squares + b.squares + distance * shift * a.count


def scale(item: Any, total: Any) -> Any:
    return (item.mean - total.mean) / np.sqrt(total.squares / total.count + EPSILON)


def normalize(features: Any, offsets: Any) -> Any:
    """`features` has a row for each node, and graph g has the nodes from `offsets[g]` up to `offsets[g + 1]`."""
    singles = jitprim.map(features, lambda feature: (1, feature, 0), Moments)
    return jitprim.segmented_transform(singles, offsets, merge, scale)


def check(to_device: Callable[[Any], Any], to_host: Callable[[Any], Any]) -> None:
    rng = np.random.default_rng(0)
    offsets = np.cumsum([0, *rng.integers(3, 40, 50), 2000])
    features = rng.normal(1000, 5, (offsets[-1], 8)).astype(np.float32)
    graphs = [features[begin:end].astype(np.float64) for begin, end in itertools.pairwise(offsets)]
    expected = np.concatenate([(graph - graph.mean(0)) / np.sqrt(graph.var(0) + EPSILON) for graph in graphs])
    np.testing.assert_allclose(to_host(normalize(to_device(features), to_device(offsets))), expected, atol=1e-3)


if __name__ == "__main__":
    import cupy

    check(cupy.asarray, cupy.asnumpy)
    print("The normalized features agree with NumPy.")
