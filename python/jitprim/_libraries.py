"""What differs between array libraries: how to borrow an array, which stream is current, and how to allocate."""

from __future__ import annotations

import sys
from collections.abc import Hashable
from typing import Any

_LEGACY_STREAM = 1
_HOST_DEVICE_TYPE = 1


class Library:
    """Any library of the array API standard. It has no current stream, so a call on its arrays waits for the result."""

    has_streams = False

    def export(self, name: str, array: Any, written: bool) -> object:
        """A DLPack capsule, whose contents are ready for work in `stream()`."""
        if not hasattr(array, "__dlpack__"):
            raise TypeError(f"{name} must be a GPU array or a lazy iterator, not {type(array).__name__}")
        if array.__dlpack_device__()[0] == _HOST_DEVICE_TYPE:
            raise TypeError(f"{name} is not in GPU memory: move it to a CUDA device first")
        return self.export_from_device(name, array, written)

    def export_from_device(self, name: str, array: Any, written: bool) -> object:
        # Only a versioned capsule can say that it is read-only.
        return array.__dlpack__(stream=_LEGACY_STREAM, max_version=(1, 0))

    def locate(self, array: Any) -> tuple[int, Hashable] | None:
        """The address of a contiguous array and all else that `export` depends on, if that is quick to tell."""
        return None

    def locator(self) -> object:
        """How `_core.fingerprint` locates the library's arrays."""
        return self.locate

    def note_written(self, array: Any) -> None:
        """For an array that is written without an `export`."""

    def stream(self, device: int) -> int:
        return _LEGACY_STREAM

    def allocate(self, like: Any, shape: tuple[int, ...], dtype: str, zeroed: bool) -> Any:
        """A new array on the device of the array `like`."""
        namespace = like.__array_namespace__()
        make = namespace.zeros if zeroed else namespace.empty
        return make(shape, dtype=getattr(namespace, dtype), device=like.device)

    def index_dtype(self) -> str:
        return "int64"


class Torch(Library):
    has_streams = True

    def __init__(self) -> None:
        self.torch = sys.modules["torch"]
        # Tensor.__dlpack__ and current_stream() are Python, and would take several microseconds each.
        self.to_dlpack = self.torch.utils.dlpack.to_dlpack

    def export(self, name: str, array: Any, written: bool) -> object:
        if array.requires_grad:
            raise ValueError(f"{name} requires a gradient, which jitprim does not record: detach it first")
        if array.is_neg():
            raise ValueError(f"{name} is a negated view, whose memory holds other values: call resolve_neg() first")
        if written:
            self.note_written(array)
        try:
            return self.to_dlpack(array)
        except (RuntimeError, BufferError) as error:
            raise TypeError(f"{name} cannot be shared by DLPack: {error}") from None

    def locator(self) -> object:
        # A tensor's attributes would take over a microsecond to read and compare. PyTorch has this from 2.10 on.
        return getattr(self.torch.Tensor, "__dlpack_c_exchange_api__", self.locate)

    def note_written(self, array: Any) -> None:
        # Autograd may have saved the tensor for a backward pass, and tells by this that it has changed.
        self.torch.autograd.graph.increment_version(array)

    def stream(self, device: int) -> int:
        stream: int = self.torch._C._cuda_getCurrentRawStream(device)
        return stream

    def allocate(self, like: Any, shape: tuple[int, ...], dtype: str, zeroed: bool) -> Any:
        make = self.torch.zeros if zeroed else self.torch.empty
        return make(shape, dtype=getattr(self.torch, dtype), device=like.device)


class CuPy(Library):
    has_streams = True

    def __init__(self) -> None:
        self.cupy = sys.modules["cupy"]

    def export(self, name: str, array: Any, written: bool) -> object:
        no_synchronization = -1
        return array.__dlpack__(stream=no_synchronization)

    def locate(self, array: Any) -> tuple[int, Hashable] | None:
        memory = array.data
        # `flags` would make an object.
        return (memory.ptr, (array.dtype, array.shape, memory.device_id)) if array._c_contiguous else None

    def stream(self, device: int) -> int:
        stream: int = self.cupy.cuda.get_current_stream(device).ptr
        return stream

    def allocate(self, like: Any, shape: tuple[int, ...], dtype: str, zeroed: bool) -> Any:
        with like.device:
            return (self.cupy.zeros if zeroed else self.cupy.empty)(shape, dtype)


class Jax(Library):
    """Its arrays are immutable, so only a result that nothing has seen yet is written."""

    def __init__(self) -> None:
        self.jax = sys.modules["jax"]

    def export(self, name: str, array: Any, written: bool) -> object:
        if isinstance(array, self.jax.core.Tracer):
            raise TypeError(f"{name} is being traced: call jitprim outside jax.jit")
        return super().export(name, array, written)

    def export_from_device(self, name: str, array: Any, written: bool) -> object:
        if written:
            raise ValueError(f"{name} is a JAX array, which cannot be written: leave it out and take the result")
        return array.block_until_ready().__dlpack__()

    def allocate(self, like: Any, shape: tuple[int, ...], dtype: str, zeroed: bool) -> Any:
        if self.jax.dtypes.canonicalize_dtype(dtype).name != dtype:
            raise TypeError(f"JAX has no {dtype} for the result unless jax_enable_x64 is set")
        return self.jax.numpy.zeros(shape, dtype, device=like.device)

    def index_dtype(self) -> str:
        name: str = self.jax.dtypes.canonicalize_dtype("int64").name
        return name


_KNOWN: dict[str, type[Library]] = {"torch": Torch, "cupy": CuPy, "jax": Jax, "jaxlib": Jax}


class _Libraries(dict[type, Library]):
    """The library of each class of arrays. It imports none: whoever has an array has done that."""

    def __init__(self) -> None:
        self.instances: dict[type[Library], Library] = {}

    def __missing__(self, array_class: type) -> Library:
        packages = (base.__module__.partition(".")[0] for base in array_class.__mro__)
        kind = next((_KNOWN[package] for package in packages if package in _KNOWN), Library)
        if kind is Torch and not issubclass(array_class, sys.modules["torch"].Tensor):
            kind = Library
        if kind is CuPy and not issubclass(array_class, sys.modules["cupy"].ndarray):
            kind = Library
        return self.setdefault(array_class, self.instances.setdefault(kind, kind()))


LIBRARY_OF = _Libraries()
