"""Each function, called with default arguments, gives NumPy's values in NumPy's dtype.

The grid is every case on every dtype. A kernel costs the emulator seconds, so there each case takes one dtype, chosen
by a seed, unless JITPRIM_TEST_FULL=1.
"""

import itertools
import random
import zlib

import numpy as np
import pytest
from samples import BFLOAT16, IS_FULL, NUMPY_DTYPES, assert_same, awkward, is_inexact

import jitprim

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

SEED = 18
DTYPES = [*NUMPY_DTYPES, BFLOAT16]
# More than one tile of the kernels that take few items at a time.
COUNT = 700
OFFSETS = np.array([0, 1, 3, 40, 41, 300, COUNT])
PYTHON_NUMBERS = (0, 2, -1, 257, 2**31, 2**63, 2**64 - 1, 0.1, -2.5, 1e300)
# Less than one unit in the last place: equal, but for the signs of zeros, which NumPy leaves open.
EQUAL = 0.01

CASES = {}


def case(*variants, kinds="biufc"):
    """Adds a function of a Trial and of one of `variants` to the grid, for the dtypes of these kinds."""

    def add(function):
        for variant in variants or [None]:
            name = function.__name__ + ("" if variant is None else f" {variant}")
            CASES[name] = function, () if variant is None else (variant,), kinds

    return add


def kind_of(dtype):
    return "f" if dtype == BFLOAT16 else dtype.kind


def for_numpy(array):
    """NumPy has no rules for bfloat16. A float32 holds the same values, in the same order."""
    return array.astype(np.float32) if array.dtype == BFLOAT16 else array


class Trial:
    """The inputs for one dtype, and a way to run on them."""

    def __init__(self, xp, dtype, seed):
        self.xp, self.dtype, self.rng = xp, dtype, np.random.default_rng(seed)

    def run(self, function, *arguments, **keywords):
        def put(given):
            return self.xp.put(given) if isinstance(given, np.ndarray) else given

        return self.xp.get(function(*map(put, arguments), **{name: put(given) for name, given in keywords.items()}))

    def draw(self, dtype=None):
        return self.rng.choice(awkward(dtype or self.dtype), COUNT)

    def draws(self):
        """Extreme values; for floats, with NaNs, without any, and with nothing else."""
        items = self.draw()
        is_nan = np.isnan(items)
        return [items, np.where(is_nan, items[~is_nan][0], items), np.resize(items[is_nan], COUNT)][
            : 1 + 2 * is_nan.any()
        ]

    def terms(self, is_product):
        """Items whose totals do not depend on the order of the operations."""
        if not is_inexact(self.dtype):
            return [self.draw(), self.draw() | self.dtype.type(1)]
        choices = [1, -1, 1j, -1j] if self.dtype.kind == "c" else [1.0, -1.0] if is_product else [3, 0.5, -1, 7, -0.0]
        sets = [self.rng.choice(choices, COUNT) for _ in range(4)]
        sets[0][[5, 50, 500]] = 2, -0.5, 4
        if self.dtype.kind != "c":
            sets[1][[20, 400]] = np.inf, -np.inf
            sets[2][[35, 600]] = -np.nan, np.nan
            sets[3][[10, 11, 12]] = (256, 256, 2**-8) if is_product else (49152, 49152, -49152)
        return [items.astype(self.dtype) for items in sets]

    def another_dtype(self, kinds="biufc"):
        """One that NumPy has a rule for, beside this one."""
        others = [dtype for dtype in NUMPY_DTYPES if dtype.kind in kinds]
        return self.dtype if self.dtype == BFLOAT16 else others[self.rng.integers(len(others))]


FOLDS = {
    "sum": np.add,
    "product": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
    "nanmin": np.fmin,
    "nanmax": np.fmax,
    "all": np.logical_and,
    "any": np.logical_or,
}


def folded(method, items):
    """NumPy's fold, with 16-bit floats folded in float32 and rounded once."""
    is_short = kind_of(items.dtype) == "f" and items.dtype.itemsize == 2
    result = np.asarray(method(items.astype(np.float32) if is_short else items))
    return result.astype(items.dtype) if is_short and result.dtype.kind == "f" else result


def operands_of(trial, name):
    return trial.terms(name == "product") if name in ("sum", "product") else trial.draws()


def by_segment(function, items, offsets=OFFSETS):
    return [function(items[begin:end]) for begin, end in itertools.pairwise(offsets)]


def totals(name, items, offsets=OFFSETS):
    return np.stack(by_segment(lambda part: folded(FOLDS[name].reduce, part), items, offsets))


@case(*FOLDS)
def reduce(trial, name):
    for items in operands_of(trial, name):
        assert_same(trial.run(jitprim.reduce, items, name), folded(FOLDS[name].reduce, items), EQUAL)
    if FOLDS[name].identity is not None:
        assert_same(trial.run(jitprim.reduce, items[:0], name), folded(FOLDS[name].reduce, items[:0]))


@case("sum", "product", "max", "nanmin")
def segmented_reduce(trial, name):
    for items in operands_of(trial, name):
        assert_same(trial.run(jitprim.segmented_reduce, items, OFFSETS, name), totals(name, items), EQUAL)


@case("sum", "product", "min")
def scan(trial, name):
    for items in operands_of(trial, name):
        assert_same(trial.run(jitprim.scan, items, name), folded(FOLDS[name].accumulate, items), EQUAL)


@case("sum", "max")
def segmented_scan(trial, name):
    for items in operands_of(trial, name):
        expected = np.concatenate(by_segment(lambda part: folded(FOLDS[name].accumulate, part), items))
        assert_same(trial.run(jitprim.segmented_scan, items, OFFSETS, name), expected, EQUAL)


@case("sum", "min")
def warp_reduce(trial, name):
    for items in operands_of(trial, name):
        assert_same(trial.run(jitprim.warp_reduce, items, 20, name), totals(name, items, range(0, 701, 20)), EQUAL)


@case()
def transform_reduce(trial):
    for items in trial.draws():
        assert_same(trial.run(jitprim.transform_reduce, items, lambda a: a != 0), np.sum(for_numpy(items) != 0))


@case("sum", "max")
def reduce_by_key(trial, name):
    keys = np.repeat(np.arange(OFFSETS.size - 1), np.diff(OFFSETS))
    for items in operands_of(trial, name):
        assert_same(trial.run(jitprim.reduce_by_key, keys, items, name), (np.unique(keys), totals(name, items)), EQUAL)


@case("argmin", "argmax", "nanargmin", "nanargmax", kinds="biuf")
def locate(trial, name):
    # NumPy raises for nothing but NaNs. test_no_result.py has that case.
    for items in trial.draws()[: 2 if name.startswith("nan") else 3]:
        assert_same(trial.run(getattr(jitprim, name), items), getattr(np, name)(for_numpy(items)))


@case(kinds="biuf")
def locate_in_segments(trial):
    for items in trial.draws():
        expected = np.array(by_segment(np.argmax, for_numpy(items)))
        assert_same(trial.run(jitprim.argmax, items, segments=OFFSETS), expected)


UFUNCS = FOLDS | {"bit_and": np.bitwise_and, "bit_not": np.invert, "negate": np.negative}
UFUNCS |= {name: getattr(np, name) for name in "subtract divide floor_divide remainder less equal logical_not".split()}


@case(*UFUNCS)
def transform(trial, name):
    ufunc = UFUNCS[name]
    for other in dict.fromkeys((trial.dtype, trial.another_dtype()) if ufunc.nin == 2 else [None]):
        operands = [trial.draw(), trial.draw(other)][: ufunc.nin]
        if any(operand.dtype.kind == "c" for operand in operands):
            # Whether a complex product overflows to NaN or to infinity is up to the compiler.
            operands = [np.where(abs(x) < 1e4, x, 1).astype(x.dtype) if x.dtype.kind == "f" else x for x in operands]
            operands = [np.where(abs(x) > 1e-4, x, 2).astype(x.dtype) for x in operands]
        try:
            expected = ufunc(*map(for_numpy, operands))
        except TypeError:
            with pytest.raises(TypeError, match="op: .* is not defined"):
                trial.run(jitprim.transform, operands[0], name, *operands[1:])
            continue
        if trial.dtype == BFLOAT16 and expected.dtype.kind == "f":
            expected = expected.astype(BFLOAT16)
        actual = trial.run(jitprim.transform, operands[0], name, *operands[1:])
        assert_same(actual, expected, 4 if expected.dtype.kind == "c" else EQUAL, f"beside {other}")


def weak(number, dtype):
    """A Python number, as NumPy would take it if it had a rule for bfloat16."""
    return np.float32(BFLOAT16.type(float(number))) if dtype == BFLOAT16 else number


@case("function", "expression", kinds="iuf")
def select_by_a_python_number(trial, form):
    items = np.concatenate([trial.draw(), np.array([0.1, 255]).astype(trial.dtype)])
    for number in PYTHON_NUMBERS:
        keep = jitprim.op("a > k", k=number) if form == "expression" else lambda a, k=number: a > k
        expected = items[for_numpy(items) > weak(number, trial.dtype)]
        assert_same(trial.run(jitprim.select, items, keep), expected, note=f"above {number}")


@case()
def select_by_flags(trial):
    flags = trial.draw()
    assert_same(trial.run(jitprim.select, np.arange(COUNT), flags), np.flatnonzero(for_numpy(flags)))


@case(kinds="biuf")
def three_way_partition(trial):
    items, low, high = trial.draw(), -1, 2.5
    firsts = for_numpy(items) < low
    seconds = ~firsts & (for_numpy(items) <= high)
    parts = trial.run(jitprim.three_way_partition, items, lambda a: a < low, lambda a: a <= high)
    assert_same(parts, (items[firsts], items[seconds], items[~firsts & ~seconds]))


@case(kinds="iufc")
def for_each(trial):
    items = trial.draw()
    changed = trial.xp.put(items)
    jitprim.for_each(changed, lambda a: a * 3)
    assert_same(trial.xp.get(changed), (for_numpy(items) * 3).astype(trial.dtype), EQUAL)


@case()
def unique_by_key(trial):
    keys = np.repeat(trial.draw(), 2)
    starts = np.concatenate([[True], keys[1:] != keys[:-1]])
    assert_same(trial.run(jitprim.unique_by_key, keys), keys[starts])


def stable_order(keys):
    return np.argsort(for_numpy(keys), kind="stable")


@case(kinds="biuf")
def radix_sort(trial):
    keys = trial.draw()
    order = stable_order(keys)
    assert_same(trial.run(jitprim.radix_sort, keys, np.arange(COUNT)), (keys[order], order))


@case(kinds="biuf")
def argsort_and_top_k(trial):
    keys = trial.draw()
    order = stable_order(keys)
    assert_same(trial.run(jitprim.argsort, keys), order)
    assert_same(trial.run(jitprim.top_k, keys, 9, largest=False), (keys[order[:9]], order[:9]))


@case(kinds="biuf")
def unique(trial):
    keys = trial.draw()
    _, firsts, inverse = np.unique(for_numpy(keys), return_index=True, return_inverse=True)
    assert_same(trial.run(jitprim.unique, keys, return_inverse=True), (keys[firsts], inverse))


@case(kinds="biu")
def scatter_reduce(trial):
    index, items = trial.rng.integers(0, 4, COUNT), trial.draw()
    expected = np.stack([items[index == group].sum() for group in range(5)])
    assert_same(trial.run(jitprim.scatter_reduce, items, index, 5), expected)


@case()
def merge_sort(trial):
    keys = trial.draw()
    if trial.dtype.kind == "c":
        keys.real[::7], keys.imag[::5] = np.nan, np.nan
    order = stable_order(keys)
    assert_same(trial.run(jitprim.merge_sort, keys, np.arange(COUNT)), (keys[order], order))


@case(kinds="biuf")
def segmented_sort(trial):
    keys = trial.draw()
    expected = np.concatenate(by_segment(lambda part: part[stable_order(part)], keys))
    assert_same(trial.run(jitprim.segmented_sort, keys, OFFSETS), expected)


@case("left", "right")
def binary_search(trial, side):
    table = trial.draw()
    table = table[stable_order(table)]
    for other in dict.fromkeys((trial.dtype, trial.another_dtype())):
        keys = trial.draw(other)
        expected = np.searchsorted(for_numpy(table), for_numpy(keys), side)
        actual = trial.run(jitprim.binary_search, table, keys, upper=side == "right")
        assert_same(actual, expected, note=f"for keys of {other}")


@case(kinds="biuf")
def histogram(trial):
    for bins, bounds in ((7, (0, 7)), (10, (0, 1)), (100, (-100, 100)), (3, (-2.5, 2.5)), (100, (0, 4900))):
        edges = np.linspace(*bounds, bins + 1)
        on_edges = edges if is_inexact(trial.dtype) else np.clip(edges, 0, awkward(trial.dtype).max())
        items = np.concatenate([trial.draw(), on_edges.astype(trial.dtype)])
        # NumPy rounds the edges to the type of float items, and raises if two are then equal. jitprim keeps those.
        rounded = edges.astype(for_numpy(items).dtype).astype(float) if is_inexact(trial.dtype) else edges
        edges = rounded if np.unique(rounded).size == edges.size else edges
        expected = np.histogram(items.astype(float), edges)[0]
        assert_same(trial.run(jitprim.histogram, items, bins, bounds), expected, note=f"{bins} bins over {bounds}")


@case(kinds="iuf")
def histogram_by_edges(trial):
    items = trial.draw()
    for edges in (np.array([0, 1, 3, 100]).astype(trial.dtype), np.array([-7, 0.1, 2.5, 7])):
        expected = np.histogram(items.astype(np.float64), edges.astype(np.float64))[0]
        assert_same(trial.run(jitprim.histogram, items, edges), expected, note=f"between {edges}")


@case(kinds="iu")
def histogram_with_weights(trial):
    samples, weights = trial.rng.integers(0, 4, COUNT), trial.draw()
    expected = np.stack([weights[samples == sample].sum() for sample in range(4)])
    counted = trial.run(jitprim.histogram, samples, 4, (0, 4), weights=weights)
    # NumPy's own counters have the type of the weights, and wrap.
    assert_same(counted, expected.astype(np.uint64 if trial.dtype == np.uint64 else np.int64))


@case(kinds="iu")
def gather(trial):
    table = np.arange(100) ** 2
    indices = trial.rng.integers(-100 if trial.dtype.kind == "i" else 0, 100, COUNT).astype(trial.dtype)
    gathered = jitprim.gather(trial.xp.put(table), trial.xp.put(indices))
    assert_same(trial.run(jitprim.transform, gathered, "identity"), table[indices])


GRID = {name: [dtype for dtype in DTYPES if kind_of(dtype) in kinds] for name, (_, _, kinds) in CASES.items()}


@pytest.mark.parametrize("name", GRID)
def test_defaults_are_numpys(plain, name):
    function, arguments, _ = CASES[name]
    dtypes = GRID[name] if IS_FULL or not plain.is_emulated else [random.Random(f"{SEED} {name}").choice(GRID[name])]
    failures = []
    for dtype in dtypes:
        try:
            function(Trial(plain, dtype, [SEED, zlib.crc32(f"{name} {dtype}".encode())]), *arguments)
        except (AssertionError, TypeError, ValueError, jitprim.Error) as error:
            failures.append(f"{dtype}: {error!r}")
    assert not failures, "\n".join(failures)
