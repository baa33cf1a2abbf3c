"""Reads a plan that version 0.1 pickled, which is one blob of the C library and nothing else.

Its kernels follow that version's rules for values, so they are not used. Its request tells which call it was made for,
and that call is compiled anew. The numbers and the layout here are those of version 0.1, and must not change.
"""

from __future__ import annotations

import re
import struct
import zlib
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from . import _core
from ._dtypes import NUMBERS, DType
from ._operators import Code, Written
from ._outline import DETERMINISM, RESULT, SWITCHES, Outline, input_fact, map_key

T = TypeVar("T")

_ALGORITHMS = dict(
    enumerate(
        "reduce scan segmented_reduce transform binary_search merge_sort radix_sort segmented_sort three_way_partition "
        "unique_by_key histogram for_each".split(),
        1,
    )
) | dict(enumerate("warp_reduce segmented_scan select reduce_by_key".split(), 101))
_TYPES = "int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 struct bool bfloat16".split()
_OPERATORS = (
    "stateless stateful sum subtract product divide remainder equal not_equal greater less greater_equal less_equal "
    "all any logical_not bit_and bit_or bit_xor bit_not identity negate min max"
).split()
_ITERATORS = "array user counting constant strided gather map_input map_output zip discard".split()
_REQUEST_OFFSET = 32
_EXPRESSION = re.compile(r'#line 1 "expression"\n(.*)\n;(?: \}\(\);)?\n\}\n\Z', re.DOTALL)


class _Operator(NamedTuple):
    role: str
    kind: str
    name: str


class _Iterator(NamedTuple):
    kind: str
    dtype: DType | int
    """The size of a struct."""
    operator: _Operator
    parts: dict[str, _Iterator]


class _Reader:
    def __init__(self, blob: bytes) -> None:
        self._blob, self._position = blob, _REQUEST_OFFSET

    def numbers(self, form: str) -> Any:
        numbers = struct.unpack_from(f"<{form}", self._blob, self._position)
        self._position += struct.calcsize(f"<{form}")
        return numbers if len(numbers) > 1 else numbers[0]

    def bytes(self) -> bytes:
        return bytes(self.numbers(f"{self.numbers('Q')}s"))

    def text(self) -> str:
        return self.bytes().decode()

    def by_role(self, read: Callable[[str], T]) -> dict[str, T]:
        return {(role := self.text()): read(role) for _ in range(self.numbers("Q"))}

    def dtype(self, role: str) -> DType | int:
        kind, size, _ = self.numbers("IQQ")
        return NUMBERS.get(_TYPES[kind]) or int(size)

    def operator(self, role: str) -> _Operator:
        return _Operator(role, _OPERATORS[self.numbers("IQQ")[0]], self.text())

    def iterator(self, role: str) -> _Iterator:
        kind, dtype = _ITERATORS[self.numbers("I")], self.dtype(role)
        # The state and the two functions of an iterator that is written in C, which Python never gave.
        self.numbers("QQ"), self.text(), self.text()
        return _Iterator(kind, dtype, self.operator(f"{role}.op"), self.by_role(self.iterator))

    def module(self, role: str) -> Any:
        return self.text() if self.numbers("?") else self.bytes()


def read(blob: bytes) -> tuple[Outline, dict[str, bytes]]:
    """The outline of the plan's call, and the LTO-IR of each function that it had as source."""
    if len(blob) < _REQUEST_OFFSET or zlib.crc32(blob[:-4]) != int.from_bytes(blob[-4:], "little"):
        _core.deserialize(blob)  # This raises an error that says what is wrong.
    reader = _Reader(blob)
    reader.numbers("I")
    iterators, operators = reader.by_role(reader.iterator), reader.by_role(reader.operator)
    reader.by_role(reader.dtype)
    modes = reader.by_role(lambda role: reader.numbers("I"))
    options = tuple(reader.text() for _ in range(reader.numbers("Q")))
    modules = reader.by_role(reader.module)
    reader.numbers("??")
    compiled = reader.by_role(reader.module)

    outline = Outline({_ALGORITHMS[int.from_bytes(blob[8:12], "little")], *(modes.keys() & SWITCHES)})
    outline.determinism = DETERMINISM[modes.get("determinism", 1)]
    compiled_sources = {}

    def add_operator(operator: _Operator) -> Code:
        code: Code = operator.kind
        if operator.name:
            # Operators that share their code have one module, under the role of the first.
            holders = (role for role, text in modules.items() if operator.name in str(text))
            role = operator.role if operator.role in modules else next(holders, next(iter(modules), ""))
            text = modules.get(role, "")
            expression = (
                isinstance(text, str) and re.fullmatch(r"op_\w{16}", operator.name) and _EXPRESSION.search(text)
            )
            code = Written(None, expression[1], (), ()) if expression else Written(operator.name, text, options, ())
            if not expression and role in compiled:
                compiled_sources[operator.name] = compiled[role]
        outline.add_operator(code)
        return code

    def add_iterator(iterator: _Iterator, is_input: bool) -> None:
        if iterator.kind.startswith("map"):
            (base,), code = iterator.parts.values(), add_operator(iterator.operator)
            if iterator.kind == "map_input" and isinstance(iterator.dtype, DType):
                outline.dtypes[map_key(code, base.dtype)] = iterator.dtype
        elif is_input:
            outline.facts.add(input_fact(iterator.kind, iterator.dtype))
        for part in iterator.parts.values():
            add_iterator(part, is_input)

    for operator in operators.values():
        add_operator(operator)
    for role, iterator in iterators.items():
        add_iterator(iterator, not role.endswith("out"))
    if "out" in iterators and isinstance(result := iterators["out"].dtype, DType):
        outline.dtypes[RESULT] = result
    return outline, compiled_sources
