"""The native module. python/native/ has the meaning of each name."""

import enum
from collections.abc import Callable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import Any

VERSION: int
EMPTY_SEGMENT_MARK: int
ENUMERATORS: dict[str, int]
LARGEST_SIZE: int
LEGACY_STREAM: int
XLA_HANDLER: object

class Error(RuntimeError):
    code: int

def compute_capability(device: int | None) -> int: ...
def is_capturing(stream: int, /) -> bool: ...
def wait(device: int, stream: int | None) -> None: ...
def download(device: int, stream: int, address: int, size: int, /) -> bytes: ...
def upload(device: int, stream: int, address: int, data: bytes, /) -> None: ...

class Library:
    def __init__(
        self,
        export: Callable[[Any], object],
        is_unusual: Callable[[Any], bool] | None,
        mode: Callable[[bool], object] | None,
        table: object,
    ) -> None: ...

class Description:
    def __init__(self, library: Library, array: object, /) -> None: ...
    dtype: str
    shape: list[int]
    strides: list[int] | None
    address: int
    device: int
    is_on_gpu: bool
    is_read_only: bool
    is_copy: bool

class Operation(enum.Enum):
    CONSTANT = ...
    ADD = ...
    SUBTRACT = ...
    MULTIPLY = ...
    FLOOR_DIVIDE = ...
    ROWS_CLASS = ...
    LESS = ...
    NOT_LESS = ...
    EQUAL = ...
    NOT_EQUAL = ...

class Kind(enum.Enum):
    _value_: int
    FIXED = ...

class IteratorKind(enum.Enum):
    array = ...

class Rules:
    def __init__(
        self, kinds: Mapping[type, object], varying_keywords: AbstractSet[str], split: Callable[[Any], object], /
    ) -> None: ...

class Type:
    def __init__(self, size: int, alignment: int, kind: int, /) -> None: ...

class Value:
    def __init__(self, type: Type, place: int, /) -> None: ...

class Operator:
    def __init__(self, kind: int, name: str, code: bytes, is_source: bool, state: Value | None) -> None: ...

class Iterator:
    def __init__(
        self,
        kind: IteratorKind,
        type: Type,
        parts: Sequence[Iterator],
        places: Sequence[int],
        value: Value | None,
        op: Operator | None,
    ) -> None: ...

class Plan:
    @property
    def source(self) -> str: ...
    def serialize(self) -> bytes: ...

def rows_class(width_bytes: int, pitch_bytes: int, /) -> int: ...
def deserialize(blob: bytes, /) -> Plan: ...

class Launch:
    def __init__(self, algorithm: str, members: dict[str, object], determinism: int, /) -> None: ...
    plan: Plan

def compile(launches: Sequence[Launch], sizes: Sequence[int], options: Sequence[str], target: int, /) -> list[Plan]: ...

class Packing:
    def __init__(self, place: int | None, source: Callable[[Any], bytes] | bytes, /) -> None: ...

class Buffer:
    def __init__(
        self,
        shape: Sequence[int],
        is_result: bool,
        allocate: Callable[[tuple[int, ...]], Any],
        allocate_quickly: Callable[..., Any] | None,
        /,
    ) -> None: ...

class Program:
    steps: Sequence[tuple[Operation, int, int]]
    values: Sequence[Packing]
    buffers: Sequence[Buffer]
    launches: Sequence[Launch]
    written: Sequence[tuple[int, Callable[[Any], None]]]
    result: int | None
    counts: int | None
    counts_name: str
    library: Library
    stream: Callable[[], int]
    allocate_scratch: Callable[[tuple[int, ...]], Any]
    explain: Callable[[int, str], None]
    finish: Callable[..., Any]
    knows_graphs: bool
    is_reusable: bool

class Dispatcher:
    def __init__(self, rules: Rules, prepare: Callable[..., Program], fall_back: Callable[..., Any], /) -> None: ...
    def call(self, positional: tuple[Any, ...], keywords: dict[str, Any], results: list[Any] | None, /) -> Any: ...

def register_xla_call(
    number: int,
    launches: Sequence[Launch],
    sizes: Sequence[int],
    values: Sequence[bytes],
    places: Sequence[int],
    device: int,
    /,
) -> int: ...
