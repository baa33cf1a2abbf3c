"""The array libraries under one face. Each skips the test where it cannot reach a device."""

import ctypes as c
import functools
import os

import numpy as np
import plain_arrays
import pytest

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


class Plain:
    is_writable = True

    def __init__(self):
        try:
            plain_arrays.driver()
        except OSError as error:
            pytest.skip(f"neither a GPU nor the emulator: {error}")
        self.array_class, self.put = plain_arrays.Array, plain_arrays.asarray
        self.is_emulated = "/emulator" in os.getenv("LD_LIBRARY_PATH", "")

    def download(self, array):
        return array.get()

    def get(self, result):
        """A result, which must be of this library's kind, on the host."""
        if isinstance(result, dict):
            return {name: self.get(part) for name, part in result.items()}
        if isinstance(result, tuple):
            return tuple(self.get(part) for part in result)
        assert isinstance(result, self.array_class)
        return self.download(result)


class Torch(Plain):
    def __init__(self):
        torch = self.module = pytest.importorskip("torch")
        if not torch.cuda.is_available():
            pytest.skip("PyTorch has no GPU")
        self.array_class, self.put = torch.Tensor, lambda values: torch.from_numpy(np.array(values)).cuda()

    def download(self, array):
        return array.cpu().numpy()


class CuPy(Plain):
    def __init__(self):
        cupy = self.module = pytest.importorskip("cupy")
        if not cupy.is_available():
            pytest.skip("CuPy has no GPU")
        self.array_class, self.put = cupy.ndarray, lambda values: cupy.asarray(np.array(values))


class Jax(Plain):
    is_writable = False

    def __init__(self):
        jax = self.module = pytest.importorskip("jax")
        if jax.default_backend() != "gpu":
            pytest.skip("JAX has no GPU")
        jax.config.update("jax_enable_x64", True)
        self.array_class, self.put = jax.Array, lambda values: jax.numpy.asarray(np.array(values))

    def download(self, array):
        return np.asarray(array)


class HostTorch(Torch):
    """PyTorch's CPU tensors, on the emulator. It lets a machine with no GPU run traced programs."""

    def __init__(self, monkeypatch):
        torch = self.module = pytest.importorskip("torch")
        take_host_memory(monkeypatch)
        monkeypatch.setattr(torch._C, "_cuda_getCurrentRawStream", lambda device: 0, raising=False)
        self.array_class, self.put = torch.Tensor, lambda values: torch.from_numpy(np.array(values))


class HostJax(Jax):
    """JAX's CPU arrays, on the emulator."""

    def __init__(self, monkeypatch):
        jax = self.module = pytest.importorskip("jax")
        take_host_memory(monkeypatch)
        register_for_the_cpu(jax)
        jax.config.update("jax_enable_x64", True)
        self.array_class, self.put = jax.Array, lambda values: jax.numpy.asarray(np.array(values))


def take_host_memory(monkeypatch):
    from jitprim import _algorithm, _arguments, _core, _length, _libraries

    monkeypatch.setenv("JITPRIM_EMULATOR_HOST_MEMORY", "1")
    describe = _libraries.Library.describe
    monkeypatch.setattr(_libraries.Library, "describe", lambda *args: describe(*args)._replace(is_on_gpu=True))
    monkeypatch.setattr(_length, "_last_number_in", lambda array: np.asarray(array).flat[-1].item())
    # The programs for host memory must not serve later tests.
    for known in _algorithm.ALGORITHMS.values():
        monkeypatch.setattr(known, "dispatcher", _core.Dispatcher(_arguments.RULES, known._prepare, known._fall_back))


@functools.cache
def register_for_the_cpu(jax):
    """XLA has no streams on the CPU. So the real handler gets a copy of XLA's functions in which that one gives 0."""
    from jitprim import _core, _jax

    function = c.CFUNCTYPE(c.c_void_p, c.c_void_p)
    get_pointer = c.PYFUNCTYPE(c.c_void_p, c.py_object, c.c_char_p)(("PyCapsule_GetPointer", c.pythonapi))
    handler, no_stream = function(get_pointer(_core.XLA_HANDLER, None)), function(lambda query: None)
    api_word, get_stream_word = 2, 10

    @function
    def handle(frame):
        words = c.cast(frame, c.POINTER(c.c_void_p))
        if not (own_api := words[api_word]):
            return handler(frame)
        api = (c.c_void_p * (get_stream_word + 1)).from_buffer_copy(c.string_at(own_api, 8 * (get_stream_word + 1)))
        api[get_stream_word], words[api_word] = c.cast(no_stream, c.c_void_p), c.addressof(api)
        error, words[api_word] = handler(frame), own_api
        return error

    jax.ffi.register_ffi_target("jitprim", jax.ffi.pycapsule(handle), platform="cpu")
    _jax.mlir.register_lowering(_jax._primitive, _jax._lowering, platform="cpu")
    return handle, no_stream
