"""Records a call while PyTorch traces: under torch.compile, make_fx, export, fake tensors or any other mode.

The trace gets new tensors for the results, and one operator that fills them. That operator takes the whole call as
text, and runs it as an eager call. So one operator serves every algorithm, and has nothing to do for fake tensors.
"""

from __future__ import annotations

import base64
import dataclasses
import functools
import pickle
from typing import Any

import torch
from torch._subclasses.fake_tensor import DataDependentOutputException

from ._algorithm import ALGORITHMS, Algorithm
from ._arguments import FUNCTION, Keywords, Kind, Positional, Split, StandIns, Varying, replaced, split
from ._libraries import Library
from ._specification import assembled


@dataclasses.dataclass(frozen=True)
class _Blank:
    """Stands in the text of a call for one member of the operator's other arguments."""

    among: str
    index: int


def _numbers_replaced(leaf: Any, replace: Any) -> Any:
    """`leaf`, with `replace` applied to each number that it is or holds."""
    if type(leaf) is Split:
        return dataclasses.replace(leaf, numbers=tuple(map(replace, leaf.numbers))) if leaf.numbers else leaf
    if type(leaf) is Varying:
        return Varying(replaced((leaf.value,), {}, lambda part, kind: replace(part))[0][0])
    return replace(leaf)


def _with_blanks(
    algorithm: Algorithm, positional: Positional, keywords: Keywords, written: list[int]
) -> tuple[str, dict[str, list[Any]]]:
    """The text of a call, and what fills its blanks."""
    fillers: dict[str, list[Any]] = {"inputs": [], "outputs": [], "sizes": []}

    def blank(among: str, filler: Any) -> _Blank:
        fillers[among].append(filler)
        return _Blank(among, len(fillers[among]) - 1)

    def number(given: Any) -> Any:
        if isinstance(given, torch.Tensor):
            raise TypeError(f"{algorithm.name}: init and constants must be Python numbers in a call that is traced")
        # An operator takes no symbolic floats, so the trace holds for the present value alone.
        given = float(given) if type(given) is torch.SymFloat else given
        return blank("sizes", given) if type(given) is torch.SymInt else given

    def leaf(given: Any, kind: Kind) -> Any:
        if isinstance(kind, Library):
            place = len(fillers["inputs"]) + len(fillers["outputs"])
            return blank("outputs" if place in written else "inputs", given)
        return _numbers_replaced(split(given) if kind is FUNCTION else given, number)

    call = pickle.dumps(replaced(positional, keywords, leaf))
    return f"{algorithm.name} {base64.b64encode(call).decode()}", fillers


@functools.lru_cache(maxsize=1024)
def _parsed(text: str) -> tuple[Algorithm, Positional, Keywords]:
    name, _, call = text.partition(" ")
    positional, keywords = pickle.loads(base64.b64decode(call))
    return ALGORITHMS[name], positional, keywords


def _run(text: str, inputs: list[Any], outputs: list[Any], results: list[Any], sizes: list[int]) -> None:
    algorithm, positional, keywords = _parsed(text)
    fillers: dict[str, list[Any]] = {"inputs": inputs, "outputs": outputs, "sizes": sizes}

    def filled(given: Any) -> Any:
        return fillers[given.among][given.index] if type(given) is _Blank else given

    def leaf(given: Any, kind: Kind) -> Any:
        return _numbers_replaced(given, filled) if sizes else filled(given)

    algorithm.dispatcher.call(*replaced(positional, keywords, leaf), results)


_LIBRARY = torch.library.Library("jitprim", "DEF")
_LIBRARY.define("call(str text, Tensor[] inputs, Tensor(a!)[] outputs, Tensor(b!)[] results, SymInt[] sizes) -> ()")
_LIBRARY.impl("call", _run, "CompositeExplicitAutograd")
torch.library.register_fake("jitprim::call", lambda *arguments: None, lib=_LIBRARY)


def record(algorithm: Algorithm, positional: Positional, keywords: Keywords) -> Any:
    if torch.jit.is_tracing():
        raise RuntimeError(f"torch.jit.trace cannot record jitprim.{algorithm.name}: use torch.compile or torch.export")
    arguments = StandIns(positional, keywords, None)
    specification = algorithm.specify(arguments)
    for place in specification.used:
        if not isinstance(arguments.arrays[place], torch.Tensor):
            raise TypeError(f"{algorithm.name}: all arrays must be PyTorch's in a call that it traces")
    text, fillers = _with_blanks(algorithm, positional, keywords, specification.written)

    device, buffers = arguments.arrays[specification.used[0]].device, []
    for dtype, shape, is_zeroed, is_result in specification.buffers:
        make = torch.zeros if is_zeroed else torch.empty
        buffers.append(make(shape, dtype=getattr(torch, dtype.name), device=device) if is_result else None)
    results = [buffer for buffer in buffers if buffer is not None]
    torch.ops.jitprim.call.default(text, fillers["inputs"], fillers["outputs"], results, fillers["sizes"])

    arrays = [*arguments.arrays, *buffers]
    if (counts := specification.counts) is None:
        return assembled(specification.result, arrays, keywords)
    return assembled(specification.result, arrays, keywords, _waited_for(arrays[counts.place], counts.name), _narrowed)


def _narrowed(whole: Any, length: int) -> Any:
    """A slice would have the size min(length, ...), from which Dynamo cannot recover a length that it does not know."""
    return whole.narrow(0, 0, length)


def _waited_for(counts: Any, name: str) -> list[int]:
    """A tracer either takes the counts as sizes that only the run will know, or raises."""
    try:
        kept: list[int] = [count.item() for count in counts.reshape(-1)]
    except DataDependentOutputException:
        raise  # Dynamo catches this error, and breaks its graph.
    except RuntimeError as error:
        raise ValueError(f"{name} is needed, since this way of tracing cannot wait for the count") from error
    for count in kept:
        torch._check(count >= 0)
    return kept
