"""The types in the public signatures."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, Protocol, SupportsIndex, TypeVar

from ._arguments import Lazy


class DeviceArray(Protocol):
    """An array of PyTorch, CuPy, JAX or another library of the array API standard, in GPU memory."""

    @property
    def shape(self) -> Any: ...

    @property
    def dtype(self) -> Any: ...


ArrayT = TypeVar("ArrayT", bound=DeviceArray)
"""A result is an array of the first argument's class. It is typed `ArrayT | Any`, since a struct gives a dict."""

Composite = Lazy | Mapping[str, Any]
"""A lazy iterator, or a dict, which is a `zip`."""

Items = DeviceArray | Composite

Axes = int | tuple[int, ...]
Segments = Items | tuple[Items, Items] | SupportsIndex
"""CSR offsets, with one more entry than there are segments; a pair (begins, ends); or the length of every segment."""

Scalar = complex | tuple["Scalar", ...] | Mapping[str, "Scalar"] | DeviceArray
"""A number, or the fields of a struct. A NumPy scalar is a number, and so is an array of one item."""

Determinism = Literal["run_to_run", "not_guaranteed", "gpu_to_gpu"]
