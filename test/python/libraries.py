"""The array libraries under one face. Each skips the test where it cannot reach a device."""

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
