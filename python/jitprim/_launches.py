"""Hands the launches of a specification to the native module, and finds the compiled kernels of each."""

from __future__ import annotations

import functools
import hashlib
import re
from collections.abc import Callable, Hashable, Mapping
from typing import Any

from . import _core
from ._core import ENUMERATORS
from ._dtypes import DType
from ._expressions import FLOAT_INTO_INTEGER
from ._plan import Plan
from ._sizes import Formulas, class_of_rows
from ._specification import Function, Iterator, Launch, Specification, Value

_FORM_OF_STATE = (
    "The state is a struct of the keywords, in which Python's numbers are bool, long long and double. "
    "For a float, give np.float32(x)."
)
_MOST_KERNELS = 1024
_kernels: dict[Hashable, _core.Plan] = {}


@functools.cache
def _native_type(dtype: DType) -> _core.Type:
    return _core.Type(dtype.size, dtype.alignment, ENUMERATORS[dtype.enumerator])


def signature(content: Any) -> Hashable:
    """Everything in a launch or a member that its kernels depend on. Its repr is the same in every process."""
    if type(content) is Launch:
        members = tuple((name, signature(part)) for name, part in content.members.items() if part is not None)
        return content.algorithm, content.determinism, members
    if type(content) is Iterator:
        parts = tuple(map(signature, content.parts))
        numbers = len(content.numbers)
        if content.kind == "rows":
            numbers = class_of_rows(*(number * content.dtype.size for number in content.numbers[1:]))
        return content.kind, content.dtype, numbers, parts, signature(content.function)
    if type(content) is Function:
        return content.bound.builtin or (content.bound.name, content.bound.code, content.bound.state)
    if type(content) is Value:
        return content.dtype
    return content if isinstance(content, (bool, DType)) else None


def digest(launch: Launch) -> str:
    """The key under which a plan stores the kernels of `launch`."""
    return hashlib.sha256(repr(signature(launch)).encode()).hexdigest()


def _remembered(key: Hashable, kernels: _core.Plan) -> _core.Plan:
    if len(_kernels) >= _MOST_KERNELS:
        _kernels.clear()
    _kernels[key] = kernels
    return kernels


class NativeLaunches:
    """The launches of a specification as native objects, which name sizes and values by their places."""

    def __init__(self, specification: Specification, formulas: Formulas) -> None:
        self._specification, self._formulas = specification, formulas
        self._replacements: Mapping[str, bytes] = {}
        self.values: list[tuple[int | None, Callable[[Any], bytes] | bytes]] = []
        """Where the bytes of each value come from."""
        self.launches = [self._launch(launch) for launch in specification.launches]

    def packed_values(self, given: list[Any]) -> list[bytes]:
        return [source if isinstance(source, bytes) else source(given[place or 0]) for place, source in self.values]

    def compile(self, target: int, plan: Plan | None) -> None:
        """Gives each launch its kernels: the plan's, or else this process's, or else new ones."""
        specification = self._specification
        if plan is not None:
            plan._require_fit(specification.outline)
        stored = None if plan is None or not plan._compiled_sources else plan
        missing: list[tuple[Hashable, _core.Launch]] = []
        for launch, native in zip(specification.launches, self.launches, strict=True):
            key: Hashable = signature(launch), specification.options, specification.identities, target, stored
            if kernels := (plan is not None and plan._kernels.get(digest(launch))) or _kernels.get(key):
                native.plan = kernels
            elif stored is not None and (kernels := self._linked(launch, target, stored)):
                native.plan = _remembered(key, kernels)
            else:
                missing.append((key, native))
        compiled = self._compiled([native for _, native in missing], target) if missing else []
        for (key, native), kernels in zip(missing, compiled, strict=True):
            native.plan = _remembered(key, kernels)

    def _linked(self, launch: Launch, target: int, stored: Plan) -> _core.Plan | None:
        """Tries the stored LTO-IR, since a source's headers may be gone. None if this toolkit cannot link it."""
        self._replacements = stored._compiled_sources
        try:
            return _core.compile([self._launch(launch)], self._formulas.values, self._specification.options, target)[0]
        except _core.Error:
            return None

    def _compiled(self, launches: list[_core.Launch], target: int) -> list[_core.Plan]:
        try:
            return _core.compile(launches, self._formulas.values, self._specification.options, target)
        except _core.Error as error:
            if FLOAT_INTO_INTEGER in str(error):
                raise TypeError(f"op: {FLOAT_INTO_INTEGER}") from error
            if re.search(r"must have the form: .*\* state,", str(error)):
                error.args = (f"{str(error).rstrip()}\n{_FORM_OF_STATE}",)
            raise

    def _launch(self, launch: Launch) -> _core.Launch:
        members = {name: self._native(content) for name, content in launch.members.items() if content is not None}
        return _core.Launch(launch.algorithm, members, ENUMERATORS[f"JITPRIM_{launch.determinism.upper()}"])

    def _native(self, content: Any) -> Any:
        if type(content) is Iterator:
            places = [*map(self._formulas.place_of, content.numbers)] if content.place is None else [content.place]
            return _core.Iterator(
                _core.IteratorKind[content.kind],
                _native_type(content.dtype),
                [self._native(part) for part in content.parts],
                places,
                self._native(content.value),
                self._native(content.function),
            )
        if type(content) is Function:
            bound = content.bound
            code = self._replacements.get(bound.name, bound.code)
            kind, is_source = ENUMERATORS[bound.builtin or "CCCL_STATELESS"], isinstance(code, str)
            raw = code.encode() if isinstance(code, str) else code
            return _core.Operator(kind, bound.name, raw, is_source, self._native(content.state))
        if type(content) is Value:
            self.values.append((content.place, content.source))
            return _core.Value(_native_type(content.dtype), len(self.values) - 1)
        if isinstance(content, DType):
            return _native_type(content)
        return content if content is None or type(content) is bool else self._formulas.place_of(content)
