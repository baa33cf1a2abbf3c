"""jitprim.torch_scatter, against a loop over the items that follows that package's rules."""

import functools
import itertools
import os

import numpy as np
import pytest

import jitprim

torch = pytest.importorskip("torch")
from jitprim import torch_scatter

REDUCTIONS = ["sum", "mean", "min", "max"]
_rng = np.random.default_rng(1)
# The shape of src, the index, and dim. Group 1 is empty.
LAYOUTS = {
    "flat": ((40,), _rng.choice([0, 2, 3, 5], 40), -1),
    "rows": ((40, 6), _rng.choice([0, 2, 3, 5], 40), 0),
    "a middle axis": ((3, 20, 2), _rng.choice([0, 2, 3, 5], 20), 1),
    "an index for each line": ((3, 20, 6), _rng.choice([0, 2, 3, 5], (3, 20)), 1),
    "an index for each item": ((20, 3), _rng.choice([0, 2, 3, 5], (20, 3)), 0),
}


@pytest.fixture
def xp(torch_arrays):
    return torch_arrays


@pytest.fixture
def slow():
    if not os.getenv("JITPRIM_TEST_FULL"):
        pytest.skip("it needs JITPRIM_TEST_FULL")


def values_of(shape):
    """They have ties."""
    return np.random.default_rng(2).integers(-5, 6, shape).astype(np.float64)


def broadcast(index, shape, dim):
    index = index.reshape((1,) * (dim % len(shape)) + index.shape) if index.ndim == 1 else index
    return np.broadcast_to(index.reshape(index.shape + (1,) * (len(shape) - index.ndim)), shape)


def by_loop(src, index, dim, size, reduce):
    """The totals, as a function of `src` that PyTorch can differentiate, and the positions of the extremes."""
    lines, index = src.movedim(dim, -1), np.moveaxis(broadcast(index, src.shape, dim), dim, -1)
    totals, positions = src.new_zeros(*lines.shape[:-1], size), torch.full((*lines.shape[:-1], size), src.shape[dim])
    for line, group in itertools.product(np.ndindex(lines.shape[:-1]), range(size)):
        if len(members := np.flatnonzero(index[line] == group)):
            items = lines[line][members]
            if reduce in ("min", "max"):
                positions[(*line, group)] = first = int(members[getattr(np, f"arg{reduce}")(items.detach().numpy())])
                totals[(*line, group)] = lines[line][first]
            else:
                totals[(*line, group)] = getattr(items, reduce)(0)
    return totals.movedim(-1, dim), positions.movedim(-1, dim)


def assert_same_with_gradients(xp, values, ours, plain):
    own, other = xp.put(values).requires_grad_(), torch.tensor(values, requires_grad=True)
    got, wanted = ours(own), plain(other)
    torch.testing.assert_close(got.cpu(), wanted)
    assert got.is_contiguous()
    gradient = torch.tensor(values_of(wanted.shape) + 0.5)
    got.backward(gradient.to(got.device))
    wanted.backward(gradient)
    torch.testing.assert_close(own.grad.cpu(), other.grad)
    jitprim.check()


@pytest.mark.parametrize("reduce", [*REDUCTIONS, "logsumexp"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_scatter(xp, request, layout, reduce):
    if reduce not in ("sum", "max") or layout not in ("rows", "an index for each line"):
        request.getfixturevalue("slow")
    shape, index, dim = LAYOUTS[layout]
    function = getattr(torch_scatter, f"scatter_{reduce}")

    def ours(src):
        result = function(src, xp.put(index), dim)
        if reduce not in ("min", "max"):
            return result
        assert torch.equal(result[1].cpu(), by_loop(src.detach().cpu(), index, dim, 6, reduce)[1])
        assert torch.equal(result[0], torch_scatter.scatter(src, xp.put(index), dim, reduce=reduce))
        return result[0]

    assert_same_with_gradients(xp, values_of(shape), ours, lambda src: by_loop(src, index, dim, 6, reduce)[0])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_scatter_softmax(xp, request, layout):
    if layout != "rows":
        request.getfixturevalue("slow")
    shape, index, dim = LAYOUTS[layout]

    def plain(src):
        totals = by_loop(src, index, dim, 6, "logsumexp")[0]
        return (src - totals.gather(dim, torch.tensor(broadcast(index, shape, dim).copy()))).exp()

    values = values_of(shape) + 1000
    assert_same_with_gradients(xp, values, lambda src: torch_scatter.scatter_softmax(src, xp.put(index), dim), plain)


@pytest.mark.parametrize("reduce", REDUCTIONS)
@pytest.mark.parametrize("layout", ["flat", "rows", "an index for each line"])
def test_sorted_indices_and_offsets(xp, request, layout, reduce):
    if (layout, reduce) != ("rows", "mean"):
        request.getfixturevalue("slow")
    shape, index, dim = LAYOUTS[layout]
    index = np.sort(index)
    indptr = np.apply_along_axis(np.searchsorted, -1, index, np.arange(8))
    for ours in (
        lambda src: torch_scatter.segment_coo(src, xp.put(index), dim_size=7, reduce=reduce),
        lambda src: torch_scatter.segment_csr(src, xp.put(indptr), reduce=reduce),
    ):
        assert_same_with_gradients(xp, values_of(shape), ours, lambda src: by_loop(src, index, dim, 7, reduce)[0])


@pytest.mark.parametrize("layout", ["flat", "rows", "an index for each line"])
def test_gather_csr(xp, request, layout):
    if layout != "rows":
        request.getfixturevalue("slow")
    shape, index, dim = LAYOUTS[layout]
    index, totals = (
        np.sort(index),
        values_of([7 if axis == dim % len(shape) else each for axis, each in enumerate(shape)]),
    )
    indptr, places = np.apply_along_axis(np.searchsorted, -1, index, np.arange(8)), broadcast(index, shape, dim).copy()
    ours, plain = (
        lambda src: torch_scatter.gather_csr(src, xp.put(indptr)),
        lambda src: src.gather(dim, torch.tensor(places)),
    )
    assert_same_with_gradients(xp, totals, ours, plain)


def test_out_takes_part_except_with_offsets(xp, slow):
    src, index, indptr = xp.put([1.0, 5.0, 3.0]), xp.put([0, 0, 2]), xp.put([0, 2, 2, 3])
    for function, wanted in [
        (lambda out: torch_scatter.scatter_add(src, index, out=out), [10, 4, 7]),
        (lambda out: torch_scatter.scatter_mean(src, index, out=out), [5, 4, 7]),
        (lambda out: torch_scatter.scatter(src, index, out=out, reduce="mul"), [20, 4, 12]),
        (lambda out: torch_scatter.segment_coo(src, index, out, reduce="min"), [1, 4, 3]),
        (lambda out: torch_scatter.segment_csr(src, indptr, out), [6, 0, 3]),
        (lambda out: torch_scatter.gather_csr(src[:2], indptr[[0, 1, 1]], out), [1, 1, 4]),
    ]:
        assert function(out := xp.put([4.0, 4.0, 4.0])) is out
        assert out.tolist() == wanted
    best, positions = torch_scatter.scatter_max(src, index, out=xp.put([4.0, 4.0, 4.0]))
    assert (best.tolist(), positions.tolist()) == ([5, 4, 4], [1, 3, 3])
    totals = torch_scatter.scatter_logsumexp(src, index, out=xp.put([4.0, 4.0, -np.inf]))
    np.testing.assert_allclose(totals.tolist(), [np.log(np.exp([1, 5, 4]).sum()), 4, 3])


def test_an_out_of_another_shape_is_refused(xp):
    src, index, indptr = xp.put(np.ones((2, 1))), xp.put([0, 0]), xp.put([0, 2])
    for function in (
        lambda out: torch_scatter.scatter_sum(src, index, 0, out),
        lambda out: torch_scatter.segment_csr(src, indptr, out),
        lambda out: torch_scatter.gather_csr(src[:1], indptr, out),
    ):
        with pytest.raises(ValueError, match=r"out has the shape \(2, 3\)"):
            function(xp.put(np.zeros((2, 3))))


@pytest.mark.parametrize("has_out", [False, True])
def test_masks_leave_the_gradient_of_logsumexp_right(xp, has_out):
    src = xp.put(np.float32([-1e9, -1e9, -np.inf, -np.inf, 1])).requires_grad_()
    out = xp.put(np.full(3, -np.inf, np.float32)) if has_out else None
    totals = torch_scatter.scatter_logsumexp(src, xp.put([0, 0, 1, 1, 2]), out=out)
    assert totals.tolist() == [-1e9, 0, 1]
    np.testing.assert_allclose(torch.autograd.grad(totals.sum(), src)[0].tolist(), [0.5, 0.5, 0, 0, 1], rtol=1e-6)


@pytest.mark.parametrize("name", ["scatter_sum", "scatter_mean", "scatter_softmax"])
def test_second_derivatives(xp, name):
    """Models of forces train on the gradient of an energy."""
    src, index = xp.put([1.0, 5.0, 3.0]).requires_grad_(), xp.put([0, 2, 0])
    assert torch.autograd.gradgradcheck(lambda src: getattr(torch_scatter, name)(src, index) ** 2, src)


def test_integers_keep_their_type(xp, slow):
    src, index = xp.put(np.int32([-1, -2, 7])), xp.put([0, 0, 2])
    for result, wanted in [
        (torch_scatter.scatter_sum(src, index), [-3, 0, 7]),
        (torch_scatter.scatter_mean(src, index), [-2, 0, 7]),
        (torch_scatter.segment_csr(src, xp.put([0, 2, 2, 3]), reduce="mean"), [-1, 0, 7]),
        (torch_scatter.scatter_max(src, index, dim_size=4)[0], [-1, 0, 7, 0]),
    ]:
        assert (result.dtype, result.tolist()) == (torch.int32, wanted)


@pytest.mark.parametrize("reduce", REDUCTIONS)
def test_no_items(xp, slow, reduce):
    none = xp.put(np.zeros(0, int))
    for shape, size in (((0, 6), 2), ((0, 0, 6), 0)):
        src = xp.put(np.zeros(shape)).requires_grad_()
        for result in (
            torch_scatter.scatter(src, none, 0, dim_size=size, reduce=reduce),
            torch_scatter.segment_coo(src, none, dim_size=size, reduce=reduce),
            torch_scatter.segment_csr(src, xp.put([0, 0, 0]) if size else none, reduce=reduce),
        ):
            assert result.shape == (size, *shape[1:]) and not result.any()
            assert torch.autograd.grad(result.sum(), src)[0].shape == shape


def test_an_index_out_of_range_does_not_reach_the_next_line(xp):
    src, index = xp.put(np.ones((2, 2, 6))), xp.put([[0, 2], [1, 1]])
    with pytest.raises(IndexError):
        torch_scatter.scatter(src, index, 1, dim_size=2)
        jitprim.check()
    with pytest.raises(ValueError, match="reduce is 'median'"):
        torch_scatter.scatter(src, index, 1, reduce="median")


@pytest.mark.parametrize("index", [[-1, 0, 1], [0, 1, 2]])
@pytest.mark.parametrize("shape", [(3,), (3, 6)])
def test_an_index_out_of_range_is_reported(xp, shape, index):
    for function in (functools.partial(torch_scatter.scatter, dim=0), torch_scatter.segment_coo):
        with pytest.raises(IndexError):
            function(xp.put(np.ones(shape)), xp.put(index), dim_size=2)
            jitprim.check()


def test_rows_of_no_width_keep_their_groups(xp):
    assert torch_scatter.scatter_sum(xp.put(np.ones((2, 0))), xp.put([0, 3]), 0).shape == (4, 0)


def test_under_torch_compile(xp):
    shape, index, dim = LAYOUTS["rows"]
    ours = torch.compile(
        lambda src, index: (
            torch_scatter.scatter_max(src, index, dim, dim_size=6)[0]
            + torch_scatter.scatter(src, index, dim, dim_size=6)
        ),
        fullgraph=True,
        backend="aot_eager",
    )

    def plain(src):
        return by_loop(src, index, dim, 6, "max")[0] + by_loop(src, index, dim, 6, "sum")[0]

    assert_same_with_gradients(xp, values_of(shape), lambda src: ours(src, xp.put(index)), plain)
