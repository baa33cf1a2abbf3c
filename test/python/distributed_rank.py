"""One of three ranks, which all use one device. Usage: distributed_rank.py LIBRARY RANK STORE_FILE"""

import sys

import libraries
import numpy as np
import pytest
import torch.distributed as engine
from numpy.testing import assert_allclose, assert_equal

import jitprim
from jitprim import _core, distributed

xp, rank = getattr(libraries, sys.argv[1])(), int(sys.argv[2])
engine.init_process_group("gloo", init_method=f"file://{sys.argv[3]}", rank=rank, world_size=3)

rng = np.random.default_rng(3)
numbers = rng.integers(0, 1000, 9000, dtype=np.int32)
slopes = numbers.astype(np.int64) * 2 + 1
# Composing maps x -> m * x + c is associative, and does not commute.
compose = jitprim.op("{(long long)(1ull * a.m * b.m), (long long)(1ull * a.c * b.m + b.c)}")
CASES = [
    (lambda part: xp.put(numbers[part]), {"op": "sum"}),
    (lambda part: xp.put(numbers[part]), {"op": "min", "init": 500}),
    (lambda part: {"m": xp.put(slopes[part]), "c": xp.put(slopes[part] // 3)}, {"op": compose, "init": (3, 4)}),
]
FUNCTIONS = [("reduce", {}), ("scan", {}), ("scan", {"exclusive": True})]

compiled_here = []
compile_plan = jitprim.compile
jitprim.compile = lambda *args, **keywords: compiled_here.append(keywords["target"]) or compile_plan(*args, **keywords)

for cuts in ([0, 5000, 5000, 9000], [0, 0, 8999, 9000], [0, 0, 0, 0]):
    part, lengths = slice(cuts[rank], cuts[rank + 1]), list(np.diff(cuts))
    for items, arguments in CASES:
        for name, more in FUNCTIONS:
            whole = xp.get(getattr(jitprim, name)(items(slice(cuts[-1])), **arguments, **more))
            if name == "scan":
                whole = {key: field[part] for key, field in whole.items()} if isinstance(whole, dict) else whole[part]
            compiled_here.clear()
            assert_equal(xp.get(getattr(distributed, name)(items(part), **arguments, **more)), whole)
            assert bool(compiled_here) == (rank == lengths.index(max(lengths)))

table = rng.integers(-9, 9, (70, 2, 6)).astype(np.float32)
for cuts in ([0, 50, 50, 70], [0, 1, 69, 70]):
    rows = xp.put(table[cuts[rank] : cuts[rank + 1]])
    assert_equal(xp.get(distributed.reduce(rows, axis=0, init=1)), table.sum(0) + 1, strict=True)
    assert_allclose(xp.get(distributed.reduce(rows, "mean", axis=0)), table.mean(0), atol=1e-6)
with pytest.raises(ValueError, match=r"calls differ.*\(2, 5\).*\(2, 6\)"):
    distributed.reduce(xp.put(table[..., : 5 + (rank == 0)]), axis=0)

mine, out = xp.put([rank + 1] * (rank + 1)), xp.put([0] * (rank + 1))
assert distributed.scan(mine, jitprim.op("a + b"), out=out) is out
assert xp.get(out).tolist() == [[1], [3, 5], [8, 11, 14]][rank]

column = xp.put(np.ones((rank + 1, 2), np.int64))[:, 1]
assert xp.get(distributed.reduce(column)) == 6
assert xp.get(distributed.scan(column)).tolist() == [[1], [2, 3], [4, 5, 6]][rank]

# Each rank's own total would overflow, or be rounded, as a float16.
halves = xp.put(np.float16([[60000, 60000], [-60000, -60000, 2048, 1], [1]][rank]))
assert_equal(xp.get(distributed.reduce(halves)), np.float16(2050), strict=True)
running = xp.get(distributed.scan(halves))
assert rank != 2 or running.tolist() == [2050]

# Rank 2 pretends that its GPU is of another architecture, and so must compile for itself.
capability = _core.compute_capability
_core.compute_capability = lambda device: capability(device) + (rank == 2)
compiled_here.clear()
own_compile, jitprim.compile = (
    jitprim.compile,
    lambda *args, target, **keywords: (
        compiled_here.append(target) or compile_plan(*args, target=capability(0), **keywords)
    ),
)
assert xp.get(distributed.reduce(mine)) == 14
assert set(compiled_here) == [set(), {capability(0)}, {capability(0) + 1}][rank]
_core.compute_capability, jitprim.compile = capability, own_compile

pair = engine.new_group([1, 2])
if rank != 0:
    assert xp.get(distributed.reduce(mine, group=pair)) == 13

with pytest.raises((TypeError, jitprim.Error), match="values is not in GPU memory"):
    distributed.reduce(np.arange(3) if rank == 1 else mine)
with pytest.raises(ValueError, match="calls differ"):
    distributed.reduce(mine, init=rank)
with pytest.raises(ValueError, match="calls differ"):
    distributed.scan(mine, jitprim.op("(a + b) % m", m=5 + rank))
with pytest.raises((TypeError, jitprim.Error), match="out has dtype"):
    distributed.reduce(mine, dtype=int, out=xp.put([0.0] if rank == 0 else [0]))
with pytest.raises(jitprim.Error, match="undeclared_name"):
    distributed.scan(mine, jitprim.op("undeclared_name"))
engine.destroy_process_group()
