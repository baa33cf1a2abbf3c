"""What is particular to PyTorch, CuPy and JAX."""

import contextlib

import libraries
import numpy as np
import pytest

import jitprim

COUNT = 1 << 20
SLOW_CYCLES = 200_000_000


def test_torch_tensors_that_cannot_be_borrowed():
    torch = pytest.importorskip("torch")
    for tensor, message in [
        (torch.ones(3), "values is not in GPU memory"),
        (torch.ones(3, requires_grad=True), "values requires a gradient"),
        (torch.ones(3, dtype=torch.complex64).conj().imag, "values is a negated view"),
        (torch.ones(3).to_sparse(), "values cannot be shared"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            jitprim.reduce(tensor)


def test_autograd_learns_that_a_tensor_was_handed_out_for_writing():
    torch = pytest.importorskip("torch")
    saved = torch.ones(3, device="cuda" if torch.cuda.is_available() else "cpu")
    loss = (torch.ones_like(saved, requires_grad=True) * saved).sum()
    # A host tensor is refused only after that.
    with contextlib.suppress(TypeError):
        jitprim.for_each(saved, jitprim.op("a = 2"))
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode(), contextlib.suppress(TypeError):
        jitprim.for_each(torch.ones_like(saved), jitprim.op("a = 2"))


def test_torch_runs_behind_its_current_stream_and_does_not_wait():
    torch = libraries.Torch().module
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        values = torch.zeros(COUNT, dtype=torch.int32, device="cuda")
        jitprim.reduce(values.fill_(0))
        torch.cuda._sleep(SLOW_CYCLES)
        total = jitprim.reduce(values.fill_(1))
        assert not stream.query()
        assert total.item() == COUNT


def test_torch_graphs_capture_a_call():
    torch = libraries.Torch().module
    values = torch.ones(COUNT, dtype=torch.bfloat16, device="cuda")
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        total = jitprim.reduce(values, dtype=torch.float32)
    values.fill_(2)
    graph.replay()
    assert total.item() == 2 * COUNT


def test_cupy_runs_behind_its_current_stream():
    cupy = libraries.CuPy().module
    fill_late = cupy.ElementwiseKernel(
        "", "int32 x", f"for (auto start = clock64(); i == 0 && clock64() - start < {SLOW_CYCLES};); x = 1"
    )
    with cupy.cuda.Stream(non_blocking=True):
        values = cupy.zeros(COUNT, "int32")
        jitprim.reduce(values)
        assert jitprim.reduce(fill_late(values)).item() == COUNT


def test_two_libraries_in_two_streams():
    torch, cupy = libraries.Torch().module, libraries.CuPy().module
    out = cupy.zeros(COUNT, "int32")
    with torch.cuda.stream(torch.cuda.Stream()), cupy.cuda.Stream(non_blocking=True):
        values = torch.zeros(COUNT, dtype=torch.int32, device="cuda")
        jitprim.scan(values, out=out)
        torch.cuda._sleep(SLOW_CYCLES)
        assert jitprim.scan(values.fill_(1), out=out)[-1].item() == COUNT


def test_jax_arrays_are_never_written():
    xp = libraries.Jax()
    values = xp.put(np.arange(4))
    with pytest.raises(ValueError, match="out is a JAX array"):
        jitprim.scan(values, out=values)
    with pytest.raises(TypeError, match="values is being traced"):
        xp.module.jit(jitprim.reduce)(values)
    first, second = jitprim.scan(values), jitprim.scan(values, "max")
    assert (xp.get(first).tolist(), xp.get(second).tolist()) == ([0, 1, 3, 6], [0, 1, 2, 3])


def test_jax_without_64_bits():
    xp = libraries.Jax()
    xp.module.config.update("jax_enable_x64", False)
    values = xp.put(np.float32([3, 1, 2]))
    assert xp.get(jitprim.argmin(values)) == 1
    with pytest.raises(TypeError, match="jax_enable_x64"):
        jitprim.reduce(values, dtype="float64")
