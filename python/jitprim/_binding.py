"""Binds the code of an operator to the types of a call: picks the result's type, and a built-in or a device function.

Everything here is pure, and its caller caches it. Errors name the argument `name`. `x64` is false for JAX's default
mode, in which a result has at most 32 bits unless the caller chose its type.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from . import _toolkit
from ._dtypes import DType, Number, Primitive, Struct, bool_, float64, int64, is_integer, uint32, uint64
from ._expressions import refusing_floats, spell_expression
from ._lowering import Lowering
from ._names import FOLDS, STATISTICS, is_fold, look_up
from ._operators import Code, Written
from ._orders import NAMED_ORDERS, with_nans_on_top
from ._promotion import in_32_bits, loses_kind, promote, widened
from ._tracing import Traced, apply_ufunc, record
from ._ufuncs import COMPARISONS, UFUNCS, result_type, working_type


def _no_state(numbers: Sequence[Number]) -> bytes:
    return b""


class Bound(NamedTuple):
    """An operator for one signature, as the C API takes it."""

    operands: tuple[DType, ...]
    """What the operands must be converted to first. That differs from their own types only for a built-in."""
    result: DType | None
    """None for an operator that changes its operand."""
    builtin: str | None = None
    """The name of its enumerator. If there is none, the operator is the function `name` in `code`."""
    name: str = ""
    code: str | bytes = ""
    options: tuple[str, ...] = ()
    state: Struct | None = None
    pack: Callable[[Sequence[Number]], bytes] = _no_state
    """Packs the numbers that `split` gives into the state."""


class Fold(NamedTuple):
    """An operator that combines items, and the types around it."""

    op: Bound
    accumulator: DType
    result: DType
    enter: Bound | None
    """Converts an item to the accumulator, where the C API cannot by itself."""
    leave: Bound | None
    """Converts the accumulator to the result, likewise."""
    has_identity: bool
    identity: bytes | None
    """The total of an empty input, for a name that the C API has no built-in for."""


def _written(code: Written, operands: tuple[DType, ...], result: DType | None, is_asked: bool = True) -> Bound:
    name, text, options, state = code.name, code.code, code.options, code.state()
    if name is None:
        name, text = spell_expression(code, operands, result)
        if not is_asked and refusing_floats(name) in text:
            options += (f"-D{refusing_floats(name)}",)
    if isinstance(text, str) and re.search(r"#\s*include\s*.cuda_(fp|bf)16", text):
        options += (_toolkit.include_option(),)
    pack = state.pack_fields if state else _no_state
    return Bound(operands, result, None, name, text, options, state, pack)


def _lowered(lowering: Lowering, operands: tuple[DType, ...], result: DType | None) -> Bound:
    name, text = lowering.function(result or operands[0], in_place=result is None)
    state, pack = lowering.state() or (None, _no_state)
    return Bound(operands, result, None, name, text, (), state, pack)


def from_python(function: Callable[..., Any], operands: tuple[DType, ...], result: DType, name: str) -> Bound:
    """One of this package's own functions as an operator."""
    traced = Traced(tuple(record(function, len(operands), name, has_literals=True).steps))
    return _lowered(Lowering(traced, operands, name), operands, result)


def conversion(source: DType, target: DType, name: str = "dtype") -> Bound:
    """The operator that converts as astype() does. Structs convert field by field."""
    if isinstance(source, Primitive) and isinstance(target, Primitive):
        return Bound((source,), target, "CCCL_IDENTITY")
    if isinstance(source, Struct) != isinstance(target, Struct):
        raise TypeError(f"{name}: {source} does not convert to {target} by itself. Use jitprim.map()")
    return from_python(lambda item: item, (source,), target, name)


# The ufuncs for which the low bits of the result depend only on the low bits of the operands.
_WRAPPING = ("add", "subtract", "multiply", "bitwise_and", "bitwise_or", "bitwise_xor")


def _with_room_for(wanted: DType, ufunc: str, operands: tuple[DType, ...]) -> tuple[DType, ...]:
    """The types in which a named operator takes its operands, so that it cuts off nothing that `wanted` can hold."""
    common = functools.reduce(promote, operands)
    are_whole = all(dtype.kind in "biu" for dtype in operands)
    roomy = promote(common, wanted)
    if is_integer(wanted) and are_whole:
        if common is float64 and ufunc not in _WRAPPING:
            return operands
        if wanted.size <= common.size and is_integer(common):
            roomy = common
        return (int64 if roomy is float64 else roomy,) * len(operands)
    # A quotient or a remainder of integers is no larger than they are, and a float would lose their last digits.
    stays_whole = are_whole and ufunc in ("floor_divide", "remainder")
    if wanted is bool_ or stays_whole or roomy.kind not in UFUNCS[ufunc].spellings:
        return operands
    return (roomy,) * len(operands)


def _in_halves(sign: int, types: tuple[DType, ...]) -> Callable[..., Any]:
    """a + b or a - b of 64-bit integers, as a float64. It works on 32-bit halves, which a float64 holds exactly."""

    def combine(*operands: Any) -> Any:
        highs = [x.astype(int64 if dtype.size < 8 else dtype) >> 32 for x, dtype in zip(operands, types, strict=True)]
        high_a, high_b = (high.astype(float64) for high in highs)
        low_a, low_b = (operand.astype(uint32).astype(float64) for operand in operands)
        return (high_a + sign * high_b) * 2**32 + (low_a + sign * low_b)

    return combine


def _built_in(ufunc: str, builtin: str, working: DType) -> str:
    # C's ~ would turn a true bool into another true value.
    if ufunc == "invert" and working is bool_:
        return "CCCL_LOGICAL_NOT"
    # Integers have no NaNs, so both kinds of minimum and maximum can share their kernels.
    plain = {"minimum": "CCCL_MINIMUM", "maximum": "CCCL_MAXIMUM"}
    return builtin if working.kind == "f" else plain.get(ufunc, builtin)


def _named(operator: str, operands: tuple[DType, ...], wanted: DType | None, name: str, x64: bool) -> Bound:
    ufunc, builtin, _ = look_up(operator, len(operands), name)
    if ufunc == "identity":
        return conversion(operands[0], wanted or operands[0], name)
    for dtype in (*operands, wanted):
        if isinstance(dtype, Struct):
            raise TypeError(f"{name}: {operator!r} is not defined for {dtype}. Write a function of its fields")

    is_test = ufunc in COMPARISONS or ufunc.startswith("logical")
    taken = operands if wanted is None or is_test else _with_room_for(wanted, ufunc, operands)
    # True division, cut down to an integer, is C's division, which also keeps all 64 bits.
    is_whole_division = ufunc == "divide" and wanted is not None and is_integer(wanted) and is_integer(taken[0])
    working = taken[0] if is_whole_division and len(set(taken)) == 1 else working_type(ufunc, taken)
    if working is None:
        raise TypeError(f"{name}: {operator!r} is not defined for {' and '.join(map(str, dict.fromkeys(operands)))}")
    natural = result_type(ufunc, working)
    result = wanted or (natural if x64 else in_32_bits(natural))

    are_long = working is float64 and all(dtype.kind in "iu" for dtype in operands) and {int64, uint64} & {*operands}
    if are_long and wanted is not None and ufunc in ("add", "subtract"):
        return from_python(_in_halves(1 if ufunc == "add" else -1, operands), operands, result, name)
    if builtin and all(isinstance(dtype, Primitive) for dtype in (*operands, result)) and not (are_long and is_test):
        if ufunc.startswith("logical") and len(set(operands)) == 1:
            working = operands[0]
        return Bound((working,) * len(operands), result, _built_in(ufunc, builtin, working))

    def apply(*items: Any) -> Any:
        return apply_ufunc(ufunc, *(item.astype(dtype) for item, dtype in zip(items, taken, strict=True)))

    return from_python(apply, operands, result, name)


def bind_map(
    code: Code, operands: tuple[DType, ...], wanted: DType | None, name: str = "op", x64: bool = True
) -> Bound:
    """An operator that gives `wanted`, or else the type that NumPy would give."""
    if isinstance(code, str):
        return _named(code, operands, wanted, name, x64)
    if isinstance(code, Traced):
        lowering = Lowering(code, operands, name)
        result = wanted or lowering.result_type()
        return _lowered(lowering, operands, result if wanted or x64 else in_32_bits(result))
    if wanted is not None:
        return _written(code, operands, wanted)
    # Only the compiler knows the type of an expression, and only its author that of a whole function.
    if len(set(operands)) > 1 and (code.name is not None or any(isinstance(dtype, Struct) for dtype in operands)):
        raise TypeError(f"dtype is needed, since {name} has operands of {operands[0]} and {operands[1]}")
    common = functools.reduce(promote, operands)
    return _written(code, operands, common if x64 else in_32_bits(common), is_asked=False)


def bind_unconverted(code: Code, operands: tuple[DType, ...], wanted: DType | None, name: str, x64: bool) -> Bound:
    """As `bind_map`, for a member whose operands cannot be converted first. A function then replaces a built-in."""
    bound = bind_map(code, operands, wanted, name, x64)
    if bound.operands == operands:
        return bound
    assert isinstance(code, str) and bound.result is not None
    ufunc = look_up(code, len(operands), name).ufunc

    def apply(*items: Any) -> Any:
        return apply_ufunc(ufunc, *(item.astype(dtype) for item, dtype in zip(items, bound.operands, strict=True)))

    return from_python(apply, operands, bound.result, name)


def bind_test(code: Code, operands: tuple[DType, ...], name: str = "op") -> Bound:
    """A predicate or a test of equality, which gives a bool."""
    return bind_map(code, operands, bool_, name)


def bind_order(code: Code, keys: DType, is_strict: bool, name: str = "op") -> Bound:
    """The order of a sort or a search. With `is_strict`, "less_equal" means "less", which keeps a sort stable."""
    if isinstance(code, str) and look_up(code, 2, name).ufunc not in NAMED_ORDERS:
        raise ValueError(f"{name}: {code!r} is no order. {', '.join(NAMED_ORDERS)} are")
    if isinstance(code, str) and keys.kind == "c":
        return from_python(NAMED_ORDERS[code.removesuffix("_equal") if is_strict else code], (keys, keys), bool_, name)
    return bind_test(with_nans_on_top(code) if isinstance(code, Traced) else code, (keys, keys), name)


def bind_update(code: Code, item: DType, name: str = "op") -> Bound:
    """An operator that changes an item in memory. A Python function returns the new item."""
    if isinstance(code, str):
        raise TypeError(f'{name}: no name serves here. Give a function, or an expression such as jitprim.op("a *= 2")')
    if isinstance(code, Written):
        return _written(code, (item,), None)
    lowering = Lowering(code, (item,), name)
    if loses_kind(natural := lowering.result_type(item), item):
        raise TypeError(f"{name} gives {natural}, which items of {item} would cut off. Convert it with astype()")
    return _lowered(lowering, (item,), None)


def _default_total(code: Code, items: DType, name: str) -> DType:
    """The type of a fold's result, if the caller has not chosen one."""
    if isinstance(code, Written):
        return items
    if isinstance(code, str):
        ufunc = look_up(code, 2, name).ufunc
        if ufunc in ("add", "multiply") and items.kind in "biu":
            return uint64 if items.kind == "u" else int64
        return bool_ if ufunc.startswith("logical") else items
    # The function's result is its next operand, so the total widens until it holds that.
    total = items
    while True:
        accumulator = widened(total)
        natural = Lowering(code, (accumulator, accumulator), name).result_type(accumulator)
        if loses_kind(natural, accumulator):
            raise TypeError(f"{name} gives {natural}, which a total of {items} would cut off: give dtype=")
        if promote(accumulator, natural) is accumulator:
            return total
        total = promote(accumulator, natural)


def _accumulator(code: Code, result: DType, name: str) -> DType:
    if isinstance(code, str):
        ufunc = look_up(code, 2, name).ufunc
        if ufunc.startswith("logical"):
            return bool_
        if ufunc in ("minimum", "maximum", "fmin", "fmax"):
            return result
    # A function from `source` or `ltoir` has its types written into it, and cannot be widened.
    return result if isinstance(code, Written) and code.name is not None else widened(result)


_COMPLEX_IDENTITIES = {
    "add": 0,
    "multiply": 1,
    "minimum": complex("inf+infj"),
    "maximum": complex("-inf-infj"),
    "fmin": complex("nan"),
    "fmax": complex("nan"),
}


def _require_associative(operator: str, total: DType, name: str) -> None:
    """A kernel combines items as a tree, so any other operator would not give the result of NumPy's loop."""
    ufunc = look_up(operator, 2, name).ufunc
    if not is_fold(operator) and not (total is bool_ and ufunc in ("equal", "not_equal")):
        raise ValueError(f"{name}: {operator!r} is not associative, so it cannot fold items. {', '.join(FOLDS)} can")


def _bind_statistic(operator: str, items: DType, wanted: DType | None, name: str, x64: bool) -> Fold:
    result = wanted or (items if items.kind == "f" else float64)
    if not (wanted or x64):
        result = in_32_bits(result)
    if items.kind in "cV":
        raise TypeError(f"{name}: {operator!r} takes real numbers, not {items}")
    if result.kind != "f":
        raise TypeError(f"{name}: {operator!r} gives real floats, not {result}")
    number = widened(result)
    identity = number.pack(float("-inf")) if operator == "logsumexp" else None
    return Fold(Bound((number, number), number, STATISTICS[operator]), number, result, None, None, True, identity)


def bind_fold(code: Code, items: DType, wanted: DType | None, name: str = "op", x64: bool = True) -> Fold:
    """An operator that combines `items` into `wanted`, or else into the type that NumPy would give."""
    if isinstance(code, str) and code in STATISTICS:
        return _bind_statistic(code, items, wanted, name, x64)
    result = wanted or _default_total(code, items, name)
    if not (wanted or x64):
        result = in_32_bits(result)
    if isinstance(code, str):
        _require_associative(code, result, name)
    accumulator = _accumulator(code, result, name)
    operands = accumulator, accumulator
    if isinstance(code, Written):
        op = _written(code, operands, accumulator, is_asked=wanted is not None)
    else:
        op = bind_map(code, operands, accumulator, name)

    def lead(source: DType, target: DType) -> Bound | None:
        is_left_to_c = source is target or (isinstance(source, Primitive) and isinstance(target, Primitive))
        return None if is_left_to_c else conversion(source, target)

    identity = _COMPLEX_IDENTITIES.get(look_up(code, 2, name).ufunc) if isinstance(code, str) else None
    packed = None if identity is None or op.builtin else accumulator.pack(identity)
    has_identity = isinstance(code, str) and is_fold(code)
    return Fold(op, accumulator, result, lead(items, accumulator), lead(accumulator, result), has_identity, packed)
