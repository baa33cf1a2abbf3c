"""SELECT shop, COUNT(*), SUM(price), MAX(price) FROM sales GROUP BY shop, as one sort and one reduction."""

from collections.abc import Callable
from typing import Any

import numpy as np

import jitprim

Summary = jitprim.struct(count="int64", total="float64", highest="float32")


def merge(a: Any, b: Any) -> tuple[Any, Any, Any]:
    return a.count + b.count, a.total + b.total, np.maximum(a.highest, b.highest)


def group_by(shops: Any, prices: Any) -> tuple[Any, dict[str, Any]]:
    """The shops in order, and a column for each field of `Summary`."""
    shops, prices = jitprim.radix_sort(shops, prices)
    return jitprim.reduce_by_key(shops, jitprim.map(prices, lambda price: (1, price, price), Summary), merge)


def check(to_device: Callable[[Any], Any], to_host: Callable[[Any], Any]) -> None:
    rng = np.random.default_rng(0)
    shops, prices = rng.zipf(1.5, 20_000).clip(max=500), rng.uniform(1, 99, 20_000).astype(np.float32)
    found, columns = group_by(to_device(shops), to_device(prices))
    groups = [prices[shops == shop] for shop in np.unique(shops)]
    np.testing.assert_array_equal(to_host(found), np.unique(shops))
    np.testing.assert_array_equal(to_host(columns["count"]), [len(group) for group in groups])
    np.testing.assert_allclose(to_host(columns["total"]), [group.sum(dtype=np.float64) for group in groups])
    np.testing.assert_array_equal(to_host(columns["highest"]), [group.max() for group in groups])


if __name__ == "__main__":
    import cupy

    check(cupy.asarray, cupy.asnumpy)
    print("The group-by agrees with NumPy.")
