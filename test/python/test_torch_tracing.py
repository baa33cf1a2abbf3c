"""Calls under torch.compile and PyTorch's other tracers. On the emulator they run on PyTorch's CPU tensors."""

import functools
import os

import numpy as np
import pytest
from numpy.testing import assert_equal
from traced_calls import CALLS, inputs

import jitprim
from jitprim import _algorithm

torch = pytest.importorskip("torch")
from torch._dynamo.testing import CompileCounterWithBackend
from torch._subclasses import FakeTensorMode
from torch.fx.experimental.proxy_tensor import make_fx


@pytest.fixture
def xp(torch_arrays):
    torch.compiler.reset()
    return torch_arrays


def compiled(function, backend="aot_eager", **keywords):
    return torch.compile(function, fullgraph=True, backend=backend, **keywords)


def call_named(name):
    return lambda x, offsets: CALLS[name](x, offsets, lambda tensor: tensor)


def test_every_function_is_tried():
    assert CALLS.keys() == _algorithm.ALGORITHMS.keys()


@pytest.mark.parametrize("name", CALLS)
def test_one_graph_serves_every_length(xp, name):
    # Inductor needs seconds for each graph.
    uses_inductor = torch.cuda.is_available() or os.getenv("JITPRIM_TEST_FULL")
    function = compiled(call_named(name), "inductor" if uses_inductor else "aot_eager", dynamic=True)
    for length, stance in ((20, "default"), (33, "fail_on_recompile")):
        arrays = [*map(xp.put, inputs(length))]
        with torch.compiler.set_stance(stance):
            assert_equal(xp.get(function(*arrays)), xp.get(call_named(name)(*arrays)), strict=True)


@pytest.mark.parametrize("mode", ["real", "fake", "symbolic"])
@pytest.mark.parametrize("name", ["segmented_reduce", "scan", "select", "radix_sort"])
def test_make_fx(xp, name, mode):
    graph = make_fx(call_named(name), tracing_mode=mode)(*map(xp.put, inputs(20)))
    x, offsets = inputs(31 if mode == "symbolic" else 20)
    arrays = xp.put(x[::-1]), xp.put(offsets)
    assert_equal(xp.get(graph(*arrays)), xp.get(call_named(name)(*arrays)), strict=True)


def test_export_and_the_tracer_before_dispatch(xp, tmp_path):
    class Model(torch.nn.Module):
        def forward(self, x):
            return jitprim.scan(x, lambda a, b: a + b)

    x = xp.put(np.float32([1, 2, 3]))
    torch.export.save(torch.export.export(Model(), (x,)), tmp_path / "model.pt2")
    for graph in (torch.export.load(tmp_path / "model.pt2").module(), make_fx(Model(), pre_dispatch=True)(x)):
        assert xp.get(graph(2 * x)).tolist() == [2, 6, 12]


@pytest.mark.parametrize("name", ["segmented_reduce", "scan", "select", "for_each"])
def test_opcheck(xp, name):
    recorded = []

    class Recorder(torch.utils._python_dispatch.TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), keywords=None):
            if function is torch.ops.jitprim.call.default:
                recorded.append((*args[:3], [torch.zeros_like(result) for result in args[3]], args[4]))
            return function(*args, **keywords or {})

    jitprim.reduce(torch.ones(1, device="meta"))
    with Recorder():
        call_named(name)(*map(xp.put, inputs(20)))
    torch.library.opcheck(torch.ops.jitprim.call.default, *recorded)


def test_fake_and_meta_tensors_give_shapes_with_no_device():
    with FakeTensorMode():
        fake = torch.empty(6, 4, dtype=torch.int8, device="cuda")
        for matrix in (fake, torch.empty(6, 4, dtype=torch.int8, device="meta")):
            results = jitprim.segmented_reduce(matrix, 8), jitprim.transform(matrix, "divide", matrix)
            described = [(result.shape, result.dtype, result.device) for result in results]
            assert described == [((3,), torch.int64, matrix.device), ((6, 4), torch.float64, matrix.device)]


class Settings:
    shift = 0


SETTINGS, FACTOR = Settings(), 1


def scaling_by(k):
    return lambda a: a * k * FACTOR + SETTINGS.shift


@pytest.mark.parametrize("dynamic", [None, True])
@pytest.mark.parametrize("is_made_inside", [False, True])
def test_what_an_operator_captures_is_never_stale(xp, monkeypatch, dynamic, is_made_inside):
    x = xp.put(np.float32([1, 2]))
    function = compiled(lambda x, k: jitprim.transform(x, scaling_by(k) if is_made_inside else k), dynamic=dynamic)
    for k, factor, shift in [(2, 1, 0), (3, 1, 0), (4, 1, 0), (0.5, 1, 0), (1.5, 1, 0), (1.5, 4, 0), (1.5, 4, 7)]:
        monkeypatch.setitem(globals(), "FACTOR", factor)
        monkeypatch.setattr(SETTINGS, "shift", shift)
        result = function(x, k if is_made_inside else scaling_by(k))
        assert xp.get(result).tolist() == [k * factor + shift, 2 * k * factor + shift]


def test_a_length_stays_symbolic_in_operators_and_inits(xp):
    def function(x):
        length = x.shape[0]
        means = jitprim.map(x, lambda a: a / length)
        return jitprim.transform_reduce(means, jitprim.op("a * k", k=length), init=length)

    backend = CompileCounterWithBackend("aot_eager")
    traced = compiled(function, backend, dynamic=True)
    assert [xp.get(traced(xp.put(np.ones(length)))) for length in (4, 8, 16)] == [8, 16, 32]
    assert backend.frame_count == 1


def test_types_operators_and_plans_that_are_made_inside_or_outside(xp):
    def shifted(a, by, *, times=1):
        return (a + by) * times

    def function(x, dtype, plan):
        first, second = jitprim.struct(p=torch.float32, q="int8"), jitprim.struct(r=jitprim.dtype(np.int16))
        return (
            jitprim.transform(x, lambda a, k=2: (a, k), dtype=first),
            jitprim.transform(x, lambda a: {"r": a}, dtype=second),
            jitprim.transform(x, functools.partial(shifted, by=1, times=2), dtype=dtype),
            jitprim.reduce(x, np.add, plan=plan),
            jitprim.transform(x, lambda a: abs(a - 5) * max(2, 3)),
        )

    x, traced = xp.put(np.int32([1, 2])), compiled(function)
    for name in ("int16", "float64"):
        arguments = x, jitprim.dtype(name), jitprim.compile(jitprim.reduce, x, dtype=name)
        assert_equal(xp.get(traced(*arguments)), xp.get(function(*arguments)), strict=True)


@pytest.mark.parametrize("backend", ["eager", "aot_eager", "inductor"])
def test_outputs_that_are_given_are_written(xp, backend):
    def function(x, matrix):
        jitprim.scan(x, out=x)
        return jitprim.transform(x, "negate", out=matrix[:, 1]) + 1

    x, matrix = xp.put([1, 2, 3]), xp.put(np.zeros((3, 2), int))
    assert xp.get(compiled(function, backend)(x, matrix)).tolist() == [0, -2, -5]
    assert (xp.get(x).tolist(), xp.get(matrix).tolist()) == ([1, 3, 6], [[0, -1], [0, -3], [0, -6]])


def test_a_count_that_is_waited_for(xp):
    def function(x):
        return jitprim.reduce(jitprim.select(x + 1, lambda a: a > 2)) * 2

    x = xp.put([1, 2, 3])
    for traced in (torch.compile(function, backend="aot_eager"), make_fx(function, tracing_mode="symbolic")(x)):
        assert (xp.get(traced(x)), xp.get(traced(x - 1))) == (14, 6)
    with pytest.raises(ValueError, match="count_out is needed"):
        make_fx(function)(x)


def test_results_that_are_cut_to_a_count_leave_the_graph(xp):
    def function(x):
        firsts, seconds, others = jitprim.three_way_partition(x, lambda a: a < 2, lambda a: a < 4)
        return jitprim.select(x, lambda a: a > 2), *jitprim.reduce_by_key(x // 2, x), firsts, seconds, others

    traced = compiled(function)
    for x in (xp.put([1, 2, 3]), xp.put([5, 4, 3, 2, 1])):
        assert_equal(xp.get(traced(x)), xp.get(function(x)))


def test_a_default_device_is_no_reason_to_trace(xp, monkeypatch):
    monkeypatch.setattr("jitprim._torch.record", None)
    x = xp.put([1, 2, 3])
    with torch.device(x.device):
        assert xp.get(jitprim.reduce(x)) == 6


def test_an_operator_that_dynamo_cannot_guard_breaks_the_graph(xp):
    def function(x):
        return jitprim.transform(x + 1, lambda a: a * getattr(SETTINGS, "shift")) + 1  # noqa: B009

    x, traced = xp.put([1, 2]), torch.compile(function, backend="aot_eager")
    try:
        for SETTINGS.shift in (2, 3):
            assert xp.get(traced(x)).tolist() == [2 * SETTINGS.shift + 1, 3 * SETTINGS.shift + 1]
    finally:
        SETTINGS.shift = 0


def test_numpy_scalars(xp):
    def with_literals(x):
        scaled = jitprim.transform(x, jitprim.op("a * t + b", t=np.float32(0.1)), jitprim.constant(np.float32(2)))
        return jitprim.reduce(scaled, init=np.float32(1))

    def capturing(x, k):
        return jitprim.transform_reduce(x, lambda a: a * k), jitprim.transform_reduce(x, jitprim.op("a * k", k=k))

    x, traced = xp.put(np.float32([1, 2])), torch.compile(capturing, backend="aot_eager")
    assert_equal(xp.get(compiled(with_literals)(x)), xp.get(with_literals(x)), strict=True)
    for k in (np.float32(2), np.float32(3), np.int8(4), np.int8(5)):
        assert xp.get(traced(x, k)) == (3 * k, 3 * k)


def test_a_bad_argument_is_named_in_a_trace(xp):
    x = xp.put([1.0, 2.0])
    for trace in (compiled, make_fx):
        with pytest.raises(Exception, match="offsets has dtype float64"):
            trace(lambda x: jitprim.segmented_reduce(x, x))(x)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
def test_what_cannot_be_recorded_raises(xp):
    x = xp.put([1.0, 2.0])
    with pytest.raises(RuntimeError, match="torch.jit.trace cannot record"):
        torch.jit.trace(lambda x: jitprim.reduce(x), x)
    with torch.autograd.forward_ad.dual_level():
        assert xp.get(jitprim.reduce(x)) == 3
        with pytest.raises(ValueError, match="values has a tangent"):
            jitprim.reduce(torch.autograd.forward_ad.make_dual(x, x))
    with pytest.raises(ValueError, match="values has a tangent"):
        torch.func.jvp(jitprim.reduce, (x,), (x,))
    with pytest.raises(ValueError, match="values requires a gradient"):
        torch.func.grad(jitprim.reduce)(x)
    with pytest.raises(RuntimeError, match="atching rule"):
        torch.func.vmap(jitprim.reduce)(x.expand(2, 2))


@pytest.mark.parametrize(
    "function",
    [
        lambda x, k: jitprim.reduce(x, init=k),
        lambda x, k: jitprim.reduce({"x": x}, lambda a, b: (a.x + b.x,), init=(k,))["x"],
        lambda x, k: jitprim.transform_reduce(x, lambda a: a * k),
        lambda x, k: jitprim.transform_reduce(x, jitprim.op("a * k", k=k)),
        lambda x, k: jitprim.reduce(jitprim.transform(x, "product", jitprim.constant(k))),
        lambda x, k: jitprim.histogram(x, 1, (0, k)) * 3,
    ],
)
def test_a_tensor_that_is_read_as_a_number_drops_no_derivative(xp, function):
    x, k = xp.put([1.0, 2.0]), torch.nn.Parameter(xp.put(2.0))
    with torch.no_grad():
        assert xp.get(function(x, k)) in (5, 6)
    with pytest.raises(TypeError, match="no gradient flows"):
        function(x, k)
    with pytest.raises((TypeError, ValueError), match="no gradient flows|Python number"):
        torch.func.jvp(lambda k: function(x, k), (k.detach(),), (k.detach(),))


def test_a_parameter_is_an_array_under_no_grad(xp):
    weight = torch.nn.Parameter(xp.put([1.0, 2.0]))
    for function in (functools.partial(jitprim.reduce, op="product"), compiled(lambda x: jitprim.reduce(x, "product"))):
        with torch.no_grad():
            assert xp.get(function(weight)) == 2
        with pytest.raises(Exception, match="values requires a gradient"):
            function(weight)


def test_negated_and_conjugated_views(xp):
    numbers, out = xp.put(np.complex64([1 + 2j, 3 - 1j])), xp.put(np.complex64([0, 0]))
    assert xp.get(jitprim.reduce(numbers.conj())) == 4 - 1j
    view = out.conj().imag
    assert jitprim.scan(numbers.conj().imag, out=view) is view
    assert xp.get(out).tolist() == [2j, 1j]


def test_autograd_learns_of_each_write(xp):
    saved = xp.put([1.0, 2.0])
    for _ in range(2):
        loss = (torch.ones_like(saved, requires_grad=True) * saved).sum()
        jitprim.for_each(saved, jitprim.op("a = 2"))
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            loss.backward()
    with torch.inference_mode():
        jitprim.for_each(torch.ones_like(saved), jitprim.op("a = 2"))
