"""Plans: kernels that are compiled ahead of the call."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from . import _core


class Plan:
    """The compiled kernels of one call, for its `plan=`. `jitprim.compile` makes one.

    A call with other types or operators is refused; but a function from `source` or `ltoir` is known by its name alone.
    It can be pickled, and opens in every later release. A pickle holds executable code: load only those you trust.
    """

    def __init__(self, blob: bytes | _core.Plan) -> None:
        self._native = blob if isinstance(blob, _core.Plan) else _core.deserialize(bytes(blob))

    def __reduce__(self) -> tuple[Any, ...]:
        return Plan, (self._native.serialize(),)

    @property
    def source(self) -> str:
        """The CUDA C++ that was generated for the kernels."""
        return self._native.source


# Pickles name the class by this, and must outlive any move of this file.
Plan.__module__ = "jitprim"


class Compiling:
    """Stands for the plan in a call that is to make one instead of running."""

    def __init__(self, target: int) -> None:
        self.target = target
        self.plan: Plan | None = None


def compile(function: Callable[..., Any], /, *args: Any, target: int | None = None, **kwargs: Any) -> Plan:
    """Compiles what `function(*args, **kwargs)` would run, and runs nothing.

    Only types, operators and kinds of iterators matter, so an array may be a `placeholder`. With a `target`, a compute
    capability such as 90, no GPU is needed. Other threads run meanwhile.
    """
    if not isinstance(target, int | None):
        raise TypeError(f"target is a compute capability as one number, such as 90, not {target!r}")
    compiling = Compiling(target or 0)
    function(*args, **kwargs, plan=compiling)
    if compiling.plan is None:
        raise TypeError(f"{function!r} is not one of jitprim's algorithms")
    return compiling.plan
