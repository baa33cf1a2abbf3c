"""Plans: kernels that are compiled ahead of the call."""

from __future__ import annotations

import dataclasses
import uuid
import weakref
from collections.abc import Mapping
from typing import Any, ClassVar, NoReturn

from . import _core, _first_release
from ._operators import Written
from ._outline import DETERMINISM, RESULT, Outline

_FORMAT = 2


class Plan:
    """The compiled kernels of one call, for its `plan=`. `jitprim.compile` makes one.

    A call with other types or operators is refused, and one that names no result type gets the plan's. A plan can be
    pickled, and opens in every later release. A pickle holds executable code: load only those you trust.
    """

    # Dynamo passes a plan on by its name.
    _by_name: ClassVar[weakref.WeakValueDictionary[str, Plan]] = weakref.WeakValueDictionary()

    def __init__(self, stored: bytes | Mapping[str, Any]) -> None:
        """`stored` is what a pickle holds: the dict of `__reduce__`, or the one blob that version 0.1 wrote."""
        self._stored = stored
        self._name = uuid.uuid4().hex
        self._by_name[self._name] = self
        self._compiled_sources: dict[str, bytes] = {}
        self._kernels: dict[str, _core.Plan] = {}
        if not isinstance(stored, Mapping):
            self._version = None
            self._outline, self._compiled_sources = _first_release.read(bytes(stored))
            return
        if stored["format"] != _FORMAT:
            _refuse(f"it has format {stored['format']}, and this jitprim reads up to {_FORMAT}: upgrade it")
        self._version = stored["version"]
        self._outline = Outline(**stored["outline"])
        self._kernels = {digest: _core.deserialize(blob) for digest, blob in stored["blobs"].items()}

    @staticmethod
    def _of(outline: Outline, kernels: Mapping[str, _core.Plan]) -> Plan:
        fields = {field.name: getattr(outline, field.name) for field in dataclasses.fields(outline)}
        # Sorted, so that equal plans give equal pickles.
        fields |= {"facts": sorted(outline.facts), "traces": sorted(outline.traces)}
        blobs = {digest: plan.serialize() for digest, plan in kernels.items()}
        return Plan({"format": _FORMAT, "version": _core.VERSION, "outline": fields, "blobs": blobs})

    def __reduce__(self) -> tuple[Any, ...]:
        return Plan, (self._stored,)

    @property
    def source(self) -> str:
        """The CUDA C++ that was generated for the kernels."""
        kernels = self._kernels.values() if isinstance(self._stored, Mapping) else [_core.deserialize(self._stored)]
        return "\n".join(plan.source for plan in kernels)

    def _completed(self, code: Written) -> Written:
        """Fills in the code of a function that the call gives by its name alone, from the plan."""
        text, options = self._outline.functions.get(code.name or "", (code.code, code.options))
        return code._replace(code=text, options=options)

    def _require_fit(self, call: Outline) -> None:
        own = self._outline
        lacks, has_besides = sorted(set(own.facts) - call.facts), sorted(call.facts.difference(own.facts))
        if lacks or has_besides:
            planned, given = (", ".join(facts) or "nothing of the kind" for facts in (lacks, has_besides))
            _refuse(f"it was compiled for {planned}, where this call has {given}")
        if RESULT in own.dtypes and call.dtypes.get(RESULT, own.dtypes[RESULT]) is not own.dtypes[RESULT]:
            _refuse(f"it was compiled for a result of {own.dtypes[RESULT]}, not of {call.dtypes[RESULT]}")
        for name, (code, options) in call.functions.items():
            own_code, own_options = own.functions[name]
            # Version 0.1 kept only the options of all operators together.
            are_same = set(options) <= set(own_options) if self._version is None else options == own_options
            if code != own_code or not are_same:
                _refuse(f"it was compiled with other code or other options for the function {name}")
        if self._version == _core.VERSION and call.traces != set(own.traces):
            _refuse("it was compiled for another Python function")
        if DETERMINISM.index(call.determinism) > DETERMINISM.index(own.determinism):
            _refuse(f"it was compiled with determinism={own.determinism!r}, which promises less")


# Pickles find the class under the package's name, so this file is free to move.
Plan.__module__ = "jitprim"


def _refuse(reason: str) -> NoReturn:
    error = _core.Error(f"plan: {reason}")
    error.code = _core.ENUMERATORS["CUDA_ERROR_INVALID_VALUE"]
    raise error
