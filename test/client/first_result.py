"""Prints cuda.compute's time from its first call to its first result, for a sum and then for a Python operator."""

import time

import cuda.compute as cc
import cupy as cp
import numpy as np

items, out = cp.asarray(np.ones(1000, np.int32)), cp.empty(1, np.int32)
for title, op in (("built-in operator", cc.OpKind.PLUS), ("Python operator", lambda left, right: left + right)):
    start = time.perf_counter()
    cc.reduce_into(d_in=items, d_out=out, num_items=items.size, op=op, h_init=np.zeros(1, np.int32))
    assert out.get()[0] == items.size
    print(f"  {title}: {1000 * (time.perf_counter() - start):.0f} ms")
