"""What differs between array libraries: how to borrow an array, which stream is current, and how to allocate."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from . import _core

Allocator = Callable[[tuple[int, ...]], Any]
_HOST_DEVICE_TYPE = 1


class NoGradient(ValueError):
    """An array needs a gradient that the call cannot give."""


class Seen(NamedTuple):
    """All that a specification may know of an array."""

    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...] | None = None
    device: object = None
    is_on_gpu: bool = True
    why_read_only: str | None = None


class Library(_core.Library):
    """Any library of the array API standard. It has no current stream, so a call on its arrays waits for the result."""

    has_streams = False
    knows_graphs = False
    """Whether memory that is freed while a CUDA graph is captured stays reserved for that graph."""
    tracer: str | None = None
    """The module of this package that records a call, if the library is tracing."""
    differentiator: str | None = None
    """The module of this package that gives the library a gradient rule."""

    def __init__(
        self,
        is_unusual: Callable[[Any], bool] | None = None,
        mode: Callable[[bool], object] | None = None,
        table: object = None,
    ) -> None:
        """The native module calls both functions in every call. Either can make it leave the call to Python.

        `is_unusual(array)` holds for an array that is more than its memory, such as one that needs a gradient.
        `mode(may_trace)` gives None while the library traces, and otherwise any setting that a specification depends
        on.
        """
        super().__init__(self.export, is_unusual, mode, table)

    def export(self, array: Any) -> object:
        """A DLPack capsule, whose contents are ready for work in `stream()`."""
        stream = None if array.__dlpack_device__()[0] == _HOST_DEVICE_TYPE else _core.LEGACY_STREAM
        try:
            # Only a versioned capsule can say that it is read-only.
            return array.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError:
            return array.__dlpack__(stream=stream)

    def describe(self, array: Any) -> Seen:
        """Raises a TypeError or a ValueError whose message can follow the argument's name."""
        try:
            seen = _core.Description(self, array)
        except (BufferError, RuntimeError) as error:
            raise TypeError(f"cannot be shared by DLPack: {error}") from None
        why = "is read-only" if seen.is_read_only else "is shared only as a copy" if seen.is_copy else None
        strides = None if seen.strides is None else tuple(seen.strides)
        return Seen(seen.dtype, tuple(seen.shape), strides, seen.device, seen.is_on_gpu, why)

    def describe_traced(self, array: Any) -> Seen:
        raise TypeError("is an array of another library than the one that is tracing the call")

    def is_traced(self, array: Any) -> bool:
        return False

    def may_need_gradient(self, array: Any) -> bool:
        return False

    def materialized(self, array: Any) -> Any:
        """`array`, or a copy if its memory does not hold its values, as with a lazily negated tensor."""
        return array

    def note_written(self, array: Any) -> None:
        """A kernel is about to write the array."""

    def stream(self, device: int) -> Callable[[], int]:
        """A function that gives the stream in which the library works at that moment."""
        return lambda: _core.LEGACY_STREAM

    def allocator(self, like: Any, dtype: str, zeroed: bool) -> Allocator:
        """A function that makes an array of a shape, on the device of the array `like`. It must not hold `like`."""
        namespace = like.__array_namespace__()
        make = namespace.zeros if zeroed else namespace.empty
        return functools.partial(make, dtype=getattr(namespace, dtype), device=like.device)

    def quick_allocator(self, like: Any, dtype: str) -> Callable[..., Any] | None:
        """A function that makes an array of a shape and strides on the current device, if that is quicker."""
        return None

    def has_64_bits(self) -> bool:
        return True


class Torch(Library):
    has_streams = knows_graphs = True
    tracer, differentiator = "_torch", "_torch_gradients"

    def __init__(self, is_real: bool) -> None:
        """A tensor that is not real, such as a fake one, has no memory and can only be traced."""
        torch = self.torch = sys.modules["torch"]
        self.is_real = is_real
        # These run in every call, so the lookups are done here, and the functions are those written in C.
        is_grad_enabled, forward_ad = torch.is_grad_enabled, torch.autograd.forward_ad
        dispatch_modes, has_function_mode = torch._C._len_torch_dispatch_stack, torch._C._is_torch_function_mode_enabled
        is_in_jit_trace, is_in_functorch = torch._C._is_tracing, torch._C._are_functorch_transforms_active

        before_dispatch = torch._C.DispatchKey.PreDispatch

        def is_unusual(tensor: Any) -> Any:
            return tensor.is_neg() or tensor.is_conj() or (tensor.requires_grad and is_grad_enabled())

        def mode(may_trace: bool) -> bool | None:
            is_watched = (
                dispatch_modes()
                or is_in_jit_trace()
                or is_in_functorch()
                or forward_ad._current_level >= 0
                or (has_function_mode() and torch._C._dispatch_tls_is_dispatch_key_included(before_dispatch))
            )
            return None if not is_real or (may_trace and is_watched) else True

        self.mode = mode
        # PyTorch has the table from 2.10 on.
        super().__init__(is_unusual, mode, getattr(torch.Tensor, "__dlpack_c_exchange_api__", None))

    def export(self, array: Any) -> object:
        return self.torch.utils.dlpack.to_dlpack(array.detach())

    def may_need_gradient(self, array: Any) -> bool:
        return bool(array.requires_grad and self.torch.is_grad_enabled())

    def _require_no_gradient(self, tensor: Any) -> None:
        """A rule detaches the tensors that it has a gradient for, before they get here."""
        if self.may_need_gradient(tensor):
            raise NoGradient("requires a gradient, which this call cannot give it: detach it, or use torch.no_grad()")

    def describe(self, array: Any) -> Seen:
        self._require_no_gradient(array)
        return super().describe(array)

    def describe_traced(self, array: Any) -> Seen:
        """Leaves out the strides and the kind of device. The call sees those when it runs."""
        self._require_no_gradient(array)
        if self.torch.autograd.forward_ad.unpack_dual(array).tangent is not None:
            raise ValueError("has a tangent of forward-mode AD, which jitprim does not compute: detach it first")
        return Seen(str(array.dtype).removeprefix("torch."), tuple(array.shape), device=array.device)

    def is_traced(self, array: Any) -> bool:
        return self.mode(True) is None or bool(array.is_meta)

    def materialized(self, array: Any) -> Any:
        return array.resolve_neg().resolve_conj()

    def note_written(self, array: Any) -> None:
        # Autograd may have saved the tensor for a backward pass. The version tells it that the tensor has changed.
        self.torch.autograd.graph.increment_version(array)

    def stream(self, device: int) -> Callable[[], int]:
        return functools.partial(self.torch._C._cuda_getCurrentRawStream, device)

    def allocator(self, like: Any, dtype: str, zeroed: bool) -> Allocator:
        # These methods take half as long as the functions, which must parse a dtype and a device.
        model = self.torch.empty(0, dtype=getattr(self.torch, dtype), device=like.device)
        make: Allocator = model.new_zeros if zeroed else model.new_empty
        return make

    def quick_allocator(self, like: Any, dtype: str) -> Callable[..., Any] | None:
        # Inductor's own code allocates with this. It skips the dispatcher, which would be a fifth of a small call.
        make, kind = self.torch._C._dynamo.guards._empty_strided_cuda, getattr(self.torch, dtype)
        return (lambda shape, strides: make(shape, strides, kind)) if like.is_cuda else None


class CuPy(Library):
    has_streams = True

    def __init__(self) -> None:
        self.cupy = sys.modules["cupy"]
        super().__init__()

    def export(self, array: Any) -> object:
        no_synchronization = -1
        return array.__dlpack__(stream=no_synchronization)

    def stream(self, device: int) -> Callable[[], int]:
        current = self.cupy.cuda.get_current_stream
        return lambda: current(device).ptr

    def allocator(self, like: Any, dtype: str, zeroed: bool) -> Allocator:
        make, kind, device = self.cupy.zeros if zeroed else self.cupy.empty, self.cupy.dtype(dtype), like.device

        def allocate(shape: tuple[int, ...]) -> Any:
            with device:
                return make(shape, kind)

        return allocate


class Jax(Library):
    """JAX's arrays are immutable. So a call writes only a `jax.Ref`, or a new result that nothing has seen yet."""

    tracer, differentiator = "_jax", "_jax_gradients"
    _IMMUTABLE = "is a JAX array, which cannot be written: leave it out and take the result, or give a jax.new_ref()"

    def __init__(self, is_real: bool) -> None:
        """Tracers and references are not real arrays: only XLA reaches their memory."""
        self.jax, self.is_real = sys.modules["jax"], is_real
        super().__init__(mode=lambda may_trace: self.has_64_bits() if is_real else None)

    def export(self, array: Any) -> object:
        return array.block_until_ready().__dlpack__()

    def describe(self, array: Any) -> Seen:
        return super().describe(array)._replace(why_read_only=self._IMMUTABLE)

    def describe_traced(self, array: Any) -> Seen:
        return Seen(str(array.dtype), tuple(array.shape), why_read_only=None if self.is_ref(array) else self._IMMUTABLE)

    def is_ref(self, array: Any) -> bool:
        return isinstance(array, getattr(self.jax, "Ref", ()))

    def is_traced(self, array: Any) -> bool:
        return not self.is_real

    def may_need_gradient(self, array: Any) -> bool:
        return not self.is_real and bool(self.jax.numpy.issubdtype(array.dtype, self.jax.numpy.inexact))

    def allocator(self, like: Any, dtype: str, zeroed: bool) -> Allocator:
        jax, device = self.jax, like.device

        def allocate(shape: tuple[int, ...]) -> Any:
            # Inside jax.jit, a call on constants gives a constant.
            with jax.ensure_compile_time_eval():
                return jax.numpy.zeros(shape, dtype, device=device)

        return allocate

    def has_64_bits(self) -> bool:
        return bool(self.jax.config.jax_enable_x64)


_torch, _cupy, _jax = functools.cache(Torch), functools.cache(CuPy), functools.cache(Jax)


def library_of(given: type) -> Library | None:
    """None if `given` is no class of arrays. It imports no library, since the owner of an array already has."""
    torch, cupy, jax = (sys.modules.get(name) for name in ("torch", "cupy", "jax"))
    if torch and issubclass(given, torch.Tensor):
        return _torch(getattr(given, "__torch_dispatch__") is torch.Tensor.__torch_dispatch__)  # noqa: B009
    if cupy and issubclass(given, cupy.ndarray):
        return _cupy()
    if jax and issubclass(given, (jax.core.Tracer, getattr(jax, "Ref", ()))):
        return _jax(False)
    if not hasattr(given, "__dlpack__"):
        return None
    return _jax(True) if given.__module__.partition(".")[0] in ("jax", "jaxlib") else Library()
