"""Waits for the last offset, for the functions whose result has that length.

The length then reaches the specification as an argument, so one program serves all offsets.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from typing import Any

from . import _core
from ._arguments import KIND_OF, Keywords, Lazy, Positional
from ._dtypes import NUMBERS, is_integer
from ._libraries import Library
from ._reduce import reduce


def _last_number_in(array: Any) -> int | None:
    """None if the array has no integers, or if the call cannot wait."""
    library = KIND_OF[type(array)]
    assert isinstance(library, Library)
    seen = _core.Description(library, array)
    dtype = NUMBERS.get(seen.dtype)
    if dtype is None or not is_integer(dtype) or not seen.is_on_gpu or 0 in seen.shape:
        return None
    if _core.is_capturing(stream := library.stream(seen.device)()):
        return None
    # Read the last offset by its address. Under jax.jit, slicing even a real array would give a tracer.
    last = math.prod(seen.shape) - 1
    if seen.strides is not None:
        last = sum((length - 1) * stride for length, stride in zip(seen.shape, seen.strides, strict=True))
    data = _core.download(seen.device, stream, seen.address + last * dtype.size, dtype.size)
    return int.from_bytes(data, sys.byteorder, signed=dtype.kind == "i")


def last_offset(segments: Any) -> int | None:
    ends = segments[-1] if type(segments) is tuple and segments else segments
    library = KIND_OF[type(ends)]
    if isinstance(library, Library):
        if library.is_traced(ends) or len(ends.shape) == 0:
            return None
        if ends is segments:
            return _last_number_in(ends)
    elif not isinstance(ends, Lazy):
        return None
    try:
        last = reduce(ends, "max", init=0)
    except (TypeError, ValueError):
        return None  # The function's own error then names the right argument.
    library = KIND_OF[type(last)]
    return None if not isinstance(library, Library) or library.is_traced(last) else _last_number_in(last)


def with_length(segments_at: int) -> Callable[[Positional, Keywords], Keywords]:
    """For a function with `segments` at this position. If no length can be added, the function's body raises."""

    def complete(positional: Positional, keywords: Keywords) -> Keywords:
        if keywords.get("length") is not None or keywords.get("out") is not None:
            return keywords
        last = last_offset(positional[segments_at] if len(positional) > segments_at else keywords.get("segments"))
        if last is not None and last >= 2**63:
            raise ValueError(f"the last offset is {last}, which no length can be")
        return keywords if last is None else keywords | {"length": max(last, 0)}

    return complete
