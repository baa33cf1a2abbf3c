"""SELECT shop, COUNT(*), SUM(price), MAX(price) FROM sales GROUP BY shop, and each shop's three largest sales."""

from collections.abc import Callable
from typing import Any

import numpy as np

import jitprim


def summarize(shops: Any, prices: Any) -> dict[str, Any]:
    """A column for each name, with the shops in order. The shops are sorted once, and the prices are never moved."""
    groups = jitprim.group_by(shops)
    return {
        "shop": groups.keys,
        "count": jitprim.scatter_reduce(jitprim.constant(1), groups),
        "total": jitprim.scatter_reduce(prices, groups, dtype="float64"),
        "highest": jitprim.scatter_reduce(prices, groups, op="max"),
        "largest": jitprim.top_k(jitprim.gather(prices, groups.order), 3, segments=groups.offsets)[0],
    }


def check(to_device: Callable[[Any], Any], to_host: Callable[[Any], Any]) -> None:
    rng = np.random.default_rng(0)
    shops, prices = rng.zipf(1.5, 20_000).clip(max=500), rng.uniform(1, 99, 20_000).astype(np.float32)
    columns = {name: to_host(column) for name, column in summarize(to_device(shops), to_device(prices)).items()}
    groups = [prices[shops == shop] for shop in np.unique(shops)]
    np.testing.assert_array_equal(columns["shop"], np.unique(shops))
    np.testing.assert_array_equal(columns["count"], [len(group) for group in groups])
    np.testing.assert_allclose(columns["total"], [group.sum(dtype=np.float64) for group in groups])
    np.testing.assert_array_equal(columns["highest"], [group.max() for group in groups])
    np.testing.assert_array_equal(columns["largest"], [np.sort([*group, -np.inf, -np.inf])[:-4:-1] for group in groups])


if __name__ == "__main__":
    import cupy

    check(cupy.asarray, cupy.asnumpy)
    print("The group-by agrees with NumPy.")
