"""What is particular to PyTorch, CuPy and JAX."""

import pathlib
import re
import subprocess
import sys

import libraries
import pytest
import traced_calls

import jitprim
from jitprim import _launches

COUNT = 1 << 20
SLOW_CYCLES = 200_000_000


def test_torch_tensors_that_cannot_be_borrowed():
    torch = pytest.importorskip("torch")
    for tensor, message in [
        (torch.ones(3), "values is not in GPU memory"),
        (torch.ones(3, requires_grad=True), "values is not in GPU memory"),
        (torch.ones(3).to_sparse(), "values cannot be shared"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            jitprim.reduce(tensor)


def test_torch_runs_behind_its_current_stream_and_does_not_wait():
    torch = libraries.Torch().module
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        values = torch.zeros(COUNT, dtype=torch.int32, device="cuda")
        jitprim.reduce(values.fill_(0))
        torch.cuda._sleep(SLOW_CYCLES)
        total = jitprim.reduce(values.fill_(1))
        assert not stream.query()
        assert total.item() == COUNT


def captured(graph):
    # Once other tests have started JAX, its threads poll the GPU, which would break a capture in the global mode.
    return libraries.Torch().module.cuda.graph(graph, capture_error_mode="thread_local")


def test_torch_graphs_capture_a_call():
    torch = libraries.Torch().module
    values = torch.ones(COUNT, dtype=torch.bfloat16, device="cuda")
    with captured(graph := torch.cuda.CUDAGraph()):
        total = jitprim.reduce(values, dtype=torch.float32)
    values.fill_(2)
    graph.replay()
    assert total.item() == 2 * COUNT


def test_the_first_call_of_a_process_may_be_captured_in_the_global_mode():
    libraries.Torch()
    program = """
import torch, jitprim
values, offsets = torch.ones(100_000, device="cuda"), torch.tensor([0, 10, 100_000], device="cuda")
with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
    totals = jitprim.segmented_reduce(jitprim.scan(values), offsets, "max")
graph.replay()
assert totals.tolist() == [10, 100_000]
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_cupy_runs_behind_its_current_stream():
    cupy = libraries.CuPy().module
    fill_late = cupy.ElementwiseKernel(
        "", "int32 x", f"for (auto start = clock64(); i == 0 && clock64() - start < {SLOW_CYCLES};); x = 1"
    )
    with cupy.cuda.Stream(non_blocking=True):
        values = cupy.zeros(COUNT, "int32")
        jitprim.reduce(values)
        assert jitprim.reduce(fill_late(values)).item() == COUNT


def test_a_cupy_graph_keeps_its_scratch_and_temporaries():
    cupy = libraries.CuPy().module
    with cupy.cuda.Stream(non_blocking=True) as stream:
        keys, out = cupy.arange(COUNT)[::-1], cupy.zeros(COUNT, int)
        jitprim.radix_sort(keys, keys_out=out)
        stream.begin_capture()
        jitprim.radix_sort(keys, keys_out=out)
        graph = stream.end_capture()
        others = [cupy.full(length, 7) for length in (COUNT, COUNT, COUNT // 2, 1000)]
        out.fill(0)
        graph.launch(stream)
        assert (out == cupy.arange(COUNT)).all() and all((other == 7).all() for other in others)


def test_two_libraries_in_two_streams():
    torch, cupy = libraries.Torch().module, libraries.CuPy().module
    out = cupy.zeros(COUNT, "int32")
    with torch.cuda.stream(torch.cuda.Stream()), cupy.cuda.Stream(non_blocking=True):
        values = torch.zeros(COUNT, dtype=torch.int32, device="cuda")
        jitprim.scan(values, out=out)
        torch.cuda._sleep(SLOW_CYCLES)
        assert jitprim.scan(values.fill_(1), out=out)[-1].item() == COUNT


def test_a_compaction_waits_only_for_its_own_stream():
    torch = libraries.Torch().module
    values, side = torch.arange(COUNT, device="cuda"), torch.cuda.Stream()
    with torch.cuda.stream(side):
        torch.cuda.synchronize()
        jitprim.select(values, lambda a: a < 5)
    torch.cuda._sleep(4 * SLOW_CYCLES)
    with torch.cuda.stream(side):
        assert len(jitprim.select(values, lambda a: a < 5)) == 5
    assert not torch.cuda.default_stream().query()


def test_a_graph_replays_every_function_on_new_data():
    torch = libraries.Torch().module
    x, offsets = (torch.from_numpy(array).cuda() for array in traced_calls.inputs(300_000))

    def run():
        return [call(x, offsets, lambda tensor: tensor) for call in traced_calls.CALLS.values()]

    run()
    with captured(graph := torch.cuda.CUDAGraph()):
        results = run()
    # The graph must not depend on what the package still remembers.
    _launches._kernels.clear()
    x.copy_(x.flip(0))
    graph.replay()
    torch.testing.assert_close(results, run(), rtol=0, atol=0)


@pytest.mark.filterwarnings("ignore:The CUDA Graph is empty")
def test_a_graph_cannot_wait_for_a_count():
    torch = libraries.Torch().module
    values = torch.ones(9, device="cuda")
    with captured(torch.cuda.CUDAGraph()), pytest.raises(ValueError, match="count_out is needed"):
        jitprim.select(values, "identity")


def test_compiled_graphs_with_less_overhead():
    torch = libraries.Torch().module
    function = torch.compile(lambda x: jitprim.scan(x + 1) * 2, fullgraph=True, mode="reduce-overhead")
    for start in range(4):
        values = torch.arange(start, start + COUNT, device="cuda")
        assert torch.equal(function(values), (values + 1).cumsum(0) * 2)


def test_a_green_context_keeps_its_order():
    torch = libraries.Torch().module
    green_contexts = pytest.importorskip("torch.cuda.green_contexts")
    values = torch.zeros(COUNT, dtype=torch.int32, device="cuda")
    jitprim.reduce(values)
    torch.cuda.synchronize()
    context = green_contexts.GreenContext.create(num_sms=16, device_id=0)
    context.set_context()
    try:
        jitprim.reduce(values.fill_(0))
        torch.cuda._sleep(SLOW_CYCLES)
        assert jitprim.reduce(values.fill_(1)).item() == COUNT
    finally:
        context.pop_context()


def test_scratch_comes_from_torchs_allocator():
    torch = libraries.Torch().module
    keys = torch.rand(64 * COUNT, device="cuda")
    out = torch.empty_like(keys)
    before = torch.cuda.memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    jitprim.radix_sort(keys, keys_out=out)
    assert torch.cuda.max_memory_allocated() >= before + keys.nbytes
    assert torch.cuda.memory_allocated() == before

    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction((torch.cuda.memory_reserved() + COUNT) / torch.cuda.mem_get_info()[1])
    try:
        with pytest.raises(torch.OutOfMemoryError):
            jitprim.radix_sort(keys, keys_out=out)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)


def test_scratch_comes_from_cupys_pool():
    cupy = libraries.CuPy().module
    keys, out, pool = cupy.zeros(COUNT), cupy.zeros(COUNT), cupy.cuda.MemoryPool()
    with cupy.cuda.using_allocator(pool.malloc):
        jitprim.radix_sort(keys, keys_out=out)
    assert pool.used_bytes() == 0 and pool.total_bytes() >= keys.nbytes


def test_the_package_imports_after_another_version_of_nvrtc(tmp_path):
    """pathfinder takes any NVRTC that is loaded. Here it loads none, and the right one is in a wheel's folder."""
    with open("/proc/self/maps") as maps:
        paths = {pathlib.Path(line.split()[-1]) for line in maps if re.search(r"/libnv(rtc|JitLink)\.so", line)}
    (folder := tmp_path / "nvidia/cu13/lib").mkdir(parents=True)
    names = [re.match(r"\w+\.so\.\d+", path.name)[0] for path in paths]
    for name, path in zip(names, paths, strict=True):
        (folder / name).symlink_to(path)
    script = f"""
import ctypes, importlib, sys
from cuda import pathfinder
pathfinder.load_nvidia_dynamic_lib = lambda name: None
sys.path.insert(0, {str(tmp_path)!r})
missing, import_module, load = {names}, importlib.import_module, ctypes.CDLL
def as_if_on_no_search_path(name, package=None):
    if name == "._core" and missing:
        raise ImportError(missing[0] + ": cannot open shared object file")
    return import_module(name, package)
importlib.import_module = as_if_on_no_search_path
ctypes.CDLL = lambda path: "builtins" in path or missing.remove(path.removeprefix({f"{folder}/"!r})) or load(path)
import jitprim
assert not missing
"""
    subprocess.run([sys.executable, "-c", script], check=True)
