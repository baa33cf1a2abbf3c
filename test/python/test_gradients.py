"""Every gradient rule, against PyTorch's own gradients and against finite differences, in PyTorch and in JAX."""

import gc
import os
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import jitprim

torch = pytest.importorskip("torch")
from gradient_cases import CASES, ROWS, TABLE, WIDTH, expected, floats, integers

# Each case compiles several kernels. So the emulator runs the QUICK ones, and a GPU the USUAL ones, unless all are asked for.
QUICK = ["sum, weighted gather", "sum, kept groups", "max, segments of items", "softmax, segments", "repeat", "top_k"]
USUAL = [
    *QUICK,
    "logsumexp, segments of rows",
    "max, weighted gather",
    "min, axis",
    "mean, scattered rows",
    "mean, begins and ends",
    "scan, segments",
    "recurrence",
    "recurrence, an endless b",
    "log_softmax",
    "sort, segments",
]


def skip_unless(plain, emulator=False, gpu=True):
    if not (emulator if plain.is_emulated else gpu) and not os.getenv("JITPRIM_TEST_FULL"):
        pytest.skip("it needs JITPRIM_TEST_FULL")


@pytest.fixture
def xp(torch_arrays):
    return torch_arrays


def parameter(xp, values, dtype=torch.float64):
    return xp.put(values).to(dtype).requires_grad_()


def run(xp, function, arrays, gradient, dtype=torch.float64):
    tensors = [parameter(xp, array, dtype) for array in arrays]
    result = function(*tensors, integers(xp.put))
    gradients = torch.autograd.grad(result, tensors, xp.put(gradient).to(result.dtype))
    jitprim.check()
    return [xp.get(each.detach().double()) for each in (result, *gradients)]


def assert_close(got, wanted, tolerance=1e-10):
    for own, other in zip(got, wanted, strict=True):
        scale = np.abs(other[np.isfinite(other)]).max(initial=0)
        assert_allclose(own, other, rtol=tolerance, atol=tolerance * scale / 4, strict=True)


def assert_finite_differences_agree(xp, case, rng):
    arrays, given, step = floats(case), integers(xp.put), 1e-7
    result, gradient, _ = expected(case, arrays)
    for place, own in enumerate(run(xp, case.ours, arrays, gradient)[1:]):
        direction, sides = rng.normal(size=own.shape), []
        for sign in (1, -1):
            moved = [array + sign * step * direction if each == place else array for each, array in enumerate(arrays)]
            sides.append((xp.get(case.ours(*map(xp.put, moved), given)) * gradient)[np.isfinite(result)])
        assert_allclose((own * direction).sum(), (sides[0] - sides[1]).sum() / (2 * step), rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("name", CASES)
def test_against_pytorch_and_finite_differences(xp, plain, rng, name):
    skip_unless(plain, name in QUICK, name in USUAL)
    for has_ties in (False, True):
        arrays = floats(case := CASES[name], has_ties)
        result, gradient, gradients = expected(case, arrays)
        assert_close(run(xp, case.ours, arrays, gradient), [result, *gradients])
    assert_finite_differences_agree(xp, case, rng)


@pytest.mark.parametrize(
    ("name", "dtype"), [*((name, "bfloat16") for name in CASES), *((name, "float16") for name in QUICK)]
)
def test_16_bit_floats_lose_only_their_rounding(xp, plain, name, dtype):
    is_bfloat16 = dtype == "bfloat16"
    skip_unless(plain, is_bfloat16 and name == "max, segments of items", is_bfloat16 and name in USUAL[:8])
    arrays, dtype = floats(case := CASES[name], has_ties=True), getattr(torch, dtype)
    result, gradient, gradients = expected(case, arrays)
    # As in PyTorch, the backward pass of log_softmax takes exp of the rounded result, which magnifies that rounding.
    tolerance = (8 if name.startswith("log_softmax") else 2) * torch.finfo(dtype).eps
    assert_close(run(xp, case.ours, arrays, gradient, dtype), [result, *gradients], tolerance)


@pytest.mark.parametrize("name", CASES)
def test_torch_compile(xp, plain, name):
    skip_unless(plain, name in QUICK, name in QUICK[1:4])
    if name == "max, overlapping windows":
        pytest.skip("a traced call has no room for them")
    arrays = floats(case := CASES[name])
    result, gradient, gradients = expected(case, arrays)
    torch.compiler.reset()
    backend = "inductor" if name == "sum, kept groups" and not plain.is_emulated else "aot_eager"
    function = torch.compile(case.ours, fullgraph=True, backend=backend, dynamic=True)
    assert_close(run(xp, function, arrays, gradient), [result, *gradients])


@pytest.mark.parametrize("way", ["eager", "jit of grad", "grad of jit"])
@pytest.mark.parametrize("name", CASES)
def test_jax(jax_arrays, plain, name, way):
    skip_unless(plain, name in QUICK, name == "sum, kept groups" or (name in QUICK and way == "jit of grad"))
    if name == "max, overlapping windows" and way != "eager":
        pytest.skip("a traced call has no room for them")
    jax, arrays = jax_arrays.module, floats(case := CASES[name], has_ties=True)
    result, gradient, gradients = expected(case, arrays)

    def forward(arrays, given):
        return case.ours(*arrays, SimpleNamespace(**given))

    def both(arrays, given):
        result, pull_back = jax.vjp(lambda x: (jax.jit(forward) if way == "grad of jit" else forward)(x, given), arrays)
        return result, *pull_back(jax_arrays.put(gradient))[0]

    got = (jax.jit(both) if way == "jit of grad" else both)(
        [*map(jax_arrays.put, arrays)], vars(integers(jax_arrays.put))
    )
    assert_close(jax_arrays.get(got), [result, *gradients])
    jitprim.check()


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_every_rule_traces_in_32_bits_with_no_device(dtype):
    jax = pytest.importorskip("jax")
    jax.config.update("jax_enable_x64", False)
    given = vars(integers(lambda array: jax.ShapeDtypeStruct(array.shape, "int32")))
    for case in CASES.values():
        arrays = [jax.ShapeDtypeStruct(shape, dtype) for shape in case.shapes]
        gradients = jax.grad(lambda arrays, given, case=case: case.ours(*arrays, SimpleNamespace(**given)).sum())
        assert jax.eval_shape(gradients, arrays, given) == arrays


def test_jax_loops_and_checkpoints(jax_arrays):
    jax, x, offsets = jax_arrays.module, jax_arrays.put([1.0, 2.0, 4.0]), jax_arrays.put([0, 2, 3])

    def slope(softmax):
        step = jax.checkpoint(lambda x, _: (softmax(x * x), None))
        return jax_arrays.get(jax.jit(jax.grad(lambda x: jax.lax.scan(step, x, length=2)[0][0]))(x))

    plain = slope(lambda x: jax.numpy.append(jax.nn.softmax(x[:2]), 1))
    assert_allclose(slope(lambda x: jitprim.softmax(x, offsets)), plain, atol=1e-12)


def test_a_cuda_graph_replays_both_passes_on_new_data():
    if not torch.cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    given = integers(lambda array: torch.tensor(array, device="cuda"))
    for case in (CASES[name] for name in (USUAL if os.getenv("JITPRIM_TEST_FULL") else QUICK)):
        arrays = floats(case)
        _, gradient, gradients = expected(case, arrays)
        tensors = [torch.zeros(array.shape, dtype=torch.float64, device="cuda", requires_grad=True) for array in arrays]
        gradient, graph = torch.tensor(gradient, device="cuda"), torch.cuda.CUDAGraph()
        torch.autograd.grad(case.ours(*tensors, given), tensors, gradient)
        with torch.cuda.graph(graph):
            got = torch.autograd.grad(case.ours(*tensors, given), tensors, gradient)
        for tensor, array in zip(tensors, arrays, strict=True):
            tensor.data.copy_(torch.tensor(array))
        graph.replay()
        assert_close([each.cpu().numpy() for each in got], gradients)


@pytest.mark.parametrize("keeps_groups", [False, True])
def test_a_large_backward_pass_repeats_its_bits_and_stores_no_gathered_rows(keeps_groups):
    if not torch.cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    nodes, edges, width = 10_000, 1_000_000, 64
    x, w = (torch.randn(shape, device="cuda", requires_grad=True) for shape in ((nodes, width), edges))
    index = (nodes * torch.rand(edges, device="cuda") ** 4).long().clamp(max=nodes - 1)
    offsets, gradient = jitprim.group_by(index, nodes).offsets, torch.randn_like(x)
    neighbours = jitprim.gather(x, index, groups=jitprim.group_by(index, nodes) if keeps_groups else None)
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    runs = [
        torch.autograd.grad(jitprim.segmented_reduce(neighbours, offsets, weights=w), (x, w), gradient) for _ in "ab"
    ]
    assert torch.cuda.max_memory_allocated() - before < edges * width * x.itemsize / 3
    assert all(map(torch.equal, *runs))
    spread = gradient.double().repeat_interleave(offsets.diff(), 0)
    wanted = x.new_zeros(x.shape).double().index_add(0, index, spread * w[:, None]), (spread * x[index]).sum(1)
    assert_close(*([each.detach().double().cpu().numpy() for each in pair] for pair in (runs[0], wanted)), 1e-5)


# The gradients of the first item add up to 1 or 2 exactly, but a part of that sum does not fit in bfloat16.
ROUNDED_ONCE = {
    "repeat": (lambda x, i: jitprim.repeat(jitprim.gather(x, i([0, 0])), i([0, 2, 3])), [256, 1, -256], 1),
    "scan": (lambda x, i: jitprim.scan(jitprim.gather(x, i([0, 0, 1]))), [-512, 1, 256], 2),
    "begins and ends": (
        lambda x, i: jitprim.segmented_reduce(jitprim.gather(x, i([0, 0])), (i([0, 0, 1]), i([1, 1, 2]))),
        [256, 1, -256],
        1,
    ),
}


@pytest.mark.parametrize("name", ROUNDED_ONCE)
def test_the_gradient_of_gathered_16_bit_floats_is_rounded_once(xp, plain, name):
    skip_unless(plain, name == "repeat")
    function, gradient, wanted = ROUNDED_ONCE[name]
    x = parameter(xp, [1.0, 2.0], torch.bfloat16)
    assert torch.autograd.grad(function(x, xp.put), x, xp.put(gradient).bfloat16())[0][0].item() == wanted


def test_a_gradient_that_lacks_a_length_says_so(xp):
    x, offsets = parameter(xp, [1.0, 2.0, 3.0]), xp.put([0, 2, 3])
    with pytest.raises(ValueError, match="has no end"):
        jitprim.segmented_reduce(jitprim.gather(x, jitprim.counting()), offsets).sum().backward()


def test_what_lies_in_no_segment_gives_no_nan(xp):
    case = CASES["sum, weighted gather"]
    x, w = floats(case)
    _, gradient, gradients = expected(case, [x, w])
    w[:2] = w[690:] = gradient[0] = np.nan
    assert_close(run(xp, case.ours, [x, w], gradient)[1:], gradients)


def test_a_nan_spoils_the_gradient_of_its_own_maximum_as_in_pytorch(xp):
    x = parameter(xp, [1, np.nan, 2, 2, np.nan, -np.inf])
    (gradient,) = torch.autograd.grad(jitprim.segmented_reduce(x, xp.put([0, 2, 4, 5, 6]), "max").sum(), x)
    assert_array_equal(xp.get(gradient), [np.nan, np.nan, 0.5, 0.5, np.nan, 1])


def test_no_items_and_no_segments(xp, plain):
    skip_unless(plain, gpu=False)
    none, zero, zeros = xp.put(np.zeros(0, int)), xp.put([0]), xp.put([0, 0])
    for length, function in [
        (3, lambda x: jitprim.segmented_reduce(x, zero, "max")),
        (3, lambda x: jitprim.segmented_reduce(jitprim.gather(x, none), zeros)),
        (3, lambda x: jitprim.repeat(x, 0)),
        (3, lambda x: jitprim.top_k(x, 0)[0]),
        (0, lambda x: jitprim.top_k(x, 2, segments=zeros)[0]),
        (0, lambda x: jitprim.reduce(x, "mean")),
        (0, lambda x: jitprim.segmented_reduce(x, zeros, "max")),
        (0, lambda x: jitprim.scatter_reduce(x, none, 2, "logsumexp")),
        (0, lambda x: jitprim.softmax(x, zeros)),
        (0, lambda x: jitprim.recurrence(x, x)),
        (0, jitprim.sort),
        (0, jitprim.scan),
    ]:
        x = parameter(xp, np.ones(length))
        assert xp.get(torch.autograd.grad(function(x).sum(), x)[0]).tolist() == [0] * length
    jitprim.check()


@pytest.mark.parametrize("name", QUICK[:2])
def test_a_step_leaves_nothing_for_the_garbage_collector(xp, name):
    """What outlives a step takes memory, and keeps a later CUDA graph from being captured."""
    case = CASES[name]
    gc.disable()
    try:
        tensors = [parameter(xp, array) * 1 for array in floats(case)]
        tensors.append(case.ours(*tensors, integers(xp.put)))
        tensors[-1].sum().backward()
        references = [weakref.ref(tensors.pop()) for _ in range(len(tensors))]
        assert not any(reference() is not None for reference in references)
    finally:
        gc.enable()


def test_a_sum_keeps_neither_its_values_nor_its_result(xp):
    x, offsets = parameter(xp, [1.0, -2.0, 3.0]), xp.put([0, 2, 3])
    values = x * 1
    sums = jitprim.segmented_reduce(values, offsets)
    values.zero_()
    sums.relu_().sum().backward()
    assert xp.get(x.grad).tolist() == [0, 0, 1]

    sums = jitprim.segmented_reduce(x, offsets)
    offsets[1] = 1
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        sums.sum().backward()


def test_the_backward_pass_sees_what_an_operator_captured_at_the_time(xp):
    w, scale = parameter(xp, np.ones(ROWS)), 0.5
    given = integers(xp.put)
    total = jitprim.reduce(jitprim.map(given.index, lambda a: a * scale), weights=w)
    scale = 3.0
    assert_array_equal(xp.get(torch.autograd.grad(total, w)[0]), xp.get(given.index) / 2)


def test_second_derivatives_work_or_raise(xp):
    x, offsets = parameter(xp, [1.0, 2.0, 3.0]), xp.put([0, 2, 3])
    assert torch.autograd.gradgradcheck(lambda x: jitprim.segmented_reduce(x, offsets) ** 2, x)
    assert torch.autograd.gradgradcheck(lambda x: jitprim.segmented_reduce(x, offsets, "mean") ** 2, x)
    for function in (lambda: jitprim.softmax(x, offsets), lambda: jitprim.segmented_reduce(x, offsets, "max")):
        with pytest.raises(ValueError, match="no second derivative"):
            torch.autograd.grad(function()[0], x, create_graph=True)


def test_second_derivatives_work_or_raise_in_jax(jax_arrays):
    jax, x, offsets = jax_arrays.module, jax_arrays.put([1.0, 2.0, 3.0]), jax_arrays.put([0, 2, 3])

    def second(function):
        return jax.grad(lambda x: jax.grad(lambda x: (function(x, offsets) ** 2).sum())(x)[0])(x)

    assert jax_arrays.get(second(jitprim.segmented_reduce)).tolist() == [2, 2, 0]
    assert jax_arrays.get(second(lambda x, i: jitprim.segmented_reduce(x, i, "mean"))).tolist() == [0.5, 0.5, 0]
    with pytest.raises(ValueError, match="softmax has no second derivative"):
        second(jitprim.softmax)


REFUSED = {
    "another operator": lambda x, i: jitprim.segmented_reduce(x, i, lambda a, b: a + b, init=0),
    "a running maximum": lambda x, i: jitprim.scan(x, "max"),
    "a transform": lambda x, i: jitprim.transform(x, "negate"),
    "a map": lambda x, i: jitprim.reduce(jitprim.map(x, "negate")),
    "a map beside weights": lambda x, i: jitprim.reduce(jitprim.map(x, "negate"), weights=x),
    "a count on the device": lambda x, i: jitprim.reduce(jitprim.first(x, i[1])),
    "a count of segments": lambda x, i: jitprim.segmented_reduce(x, jitprim.first(i, i[1])),
    "a count of indices": lambda x, i: jitprim.reduce(jitprim.gather(x, jitprim.first(i[:2], i[1])), "mean"),
    "a device_init": lambda x, i: jitprim.scan(x, device_init=x[:1]),
    "a function with no rule": lambda x, i: jitprim.radix_sort(x),
    "complex numbers": lambda x, i: jitprim.reduce(x * 1j).imag,
}


@pytest.mark.parametrize("name", REFUSED)
def test_anything_else_raises(xp, jax_arrays, plain, name):
    skip_unless(plain, name in ("a transform", "a map", "a map beside weights", "a function with no rule"))
    with pytest.raises(ValueError, match="gradient"):
        REFUSED[name](parameter(xp, [1.0, 2.0, 3.0]), xp.put([0, 2, 3]))
    with pytest.raises(ValueError, match="gradient"):
        jax_arrays.module.grad(lambda x: REFUSED[name](x, jax_arrays.put([0, 2, 3])).sum())(jax_arrays.put([1.0, 2, 3]))


def test_an_output_is_refused_before_it_is_written(xp):
    x, out = parameter(xp, [1.0, 2.0]), xp.put([7.0, 7.0])
    with pytest.raises(ValueError, match="cannot flow through out="):
        jitprim.scan(x, out=out)
    with pytest.raises(TypeError, match="no gradient flows"):
        jitprim.reduce(x, init=x[0])
    with pytest.raises(ValueError, match="offsets requires a gradient"):
        jitprim.segmented_reduce(x, x)
    assert xp.get(out).tolist() == [7, 7]


def test_indices_need_no_gradient(xp, jax_arrays):
    assert xp.get(jitprim.argmax(parameter(xp, [1.0, 3.0, 2.0]))) == 1
    gradient = jax_arrays.module.grad(lambda x: x[jitprim.argmax(x)])(jax_arrays.put([1.0, 3.0, 2.0]))
    assert jax_arrays.get(gradient).tolist() == [0, 1, 0]


@pytest.mark.parametrize("op", ["sum", "max"])
def test_rows_in_no_kept_group_get_no_gradient(xp, plain, op):
    skip_unless(plain, op == "sum", op == "sum")
    x, groups = parameter(xp, np.arange(5.0)), jitprim.Groups(None, xp.put([0, 1, 3]), xp.put([4, 3, 2, 1, 10**9]))
    (gradient,) = torch.autograd.grad(jitprim.scatter_reduce(x, groups, op=op), x, xp.put([1.0, 2.0]))
    jitprim.check()
    assert gradient.tolist() == [0, 0, 2 * (op == "sum"), 2, 1]


def test_a_grouping_with_a_count_on_the_device_scatters_gathered_rows(xp):
    """The order of such a grouping is not written past the count."""
    table, index = xp.put(np.arange(3.0 * WIDTH).reshape(3, WIDTH)), xp.put([1, 0, 1, 0])
    groups = jitprim.group_by(jitprim.first(index, xp.put(3)), 2)
    groups.order[3] = 10**9
    sums = jitprim.scatter_reduce(jitprim.gather(table, xp.put([2, 1, 0, 0])), groups)
    jitprim.check()
    assert torch.equal(sums, torch.stack([table[1], table[2] + table[0]]))


def test_groups_must_fit_their_gather(xp):
    x, given = parameter(xp, np.ones((TABLE, WIDTH))), integers(xp.put)
    groups = jitprim.group_by(given.index, TABLE)
    for wrong, message in [
        (groups._replace(offsets=groups.offsets[1:]), "groups.offsets has 23 items, and needs 24"),
        (groups._replace(order=groups.order[1:]), "groups.order has 699 items, and needs 700"),
        (groups._replace(keys=groups.order), "must be what group_by"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            jitprim.reduce(jitprim.gather(x, given.index, groups=wrong))
