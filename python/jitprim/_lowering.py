"""Gives the steps of a traced function their types, by NumPy's rules, and turns them into C++."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, NoReturn

from . import _constants
from ._dtypes import (
    NUMBERS,
    PYTHON_NUMBERS,
    Complex,
    DType,
    Number,
    Struct,
    bool_,
    float64,
    int8,
    is_integer,
    is_short_float,
    struct,
)
from ._promotion import RANKS, common_type, widened
from ._spelling import digest, spell_function, spell_load, spell_number, spell_rounded, spell_store, spell_type
from ._tracing import Step, Traced
from ._ufuncs import COMPARISONS, UFUNCS, result_type, working_type

# The compiler may turn any of these into a negation.
_MAY_NEGATE = ("negative", "absolute", "add", "subtract", "multiply", "floor_divide")


class Device(NamedTuple):
    """A number that the GPU computes."""

    text: str
    type: DType


class Host(NamedTuple):
    """A number that the host knows: a literal, or else the captured number at `place`."""

    type: DType | str
    """A key of PYTHON_NUMBERS for a weak number."""
    literal: Number = 0
    place: int | None = None


Scalar = Device | Host
Value = Scalar | dict[str, "Value"]
"""A dict has the fields of a struct. Those of a tuple are named f0, f1 and so on, as in NumPy."""


def _live_places(steps: Sequence[Step]) -> list[int]:
    live = {len(steps) - 1}
    for place in reversed(range(len(steps))):
        if place in live:
            live.update(steps[place][1])
    return sorted(live)


def _literal(detail: str) -> Host:
    type_name, *parts = detail.split()
    kind = (PYTHON_NUMBERS.get(type_name) or NUMBERS[type_name]).kind
    number: Number = complex(*map(float, parts)) if kind in "fc" else parts == ["True"] if kind == "b" else int(*parts)
    return Host(NUMBERS.get(type_name, type_name), number.real if kind == "f" else number)


def _loaded(dtype: DType, pointer: str, offset: int = 0) -> Value:
    if not isinstance(dtype, Struct):
        return Device(spell_load(dtype, pointer, offset), dtype)
    fields = zip(dtype.fields.items(), dtype.offsets, strict=True)
    return {name: _loaded(field, pointer, offset + at) for (name, field), at in fields}


def _is_tuple(fields: dict[str, Any]) -> bool:
    return list(fields) == [f"f{index}" for index in range(len(fields))]


def _describe(value: Value) -> str:
    if isinstance(value, dict):
        return f"a tuple of {len(value)}" if _is_tuple(value) else f"a struct of {', '.join(value)}"
    return f"a Python {value.type}" if isinstance(value.type, str) else value.type.name


class Lowering:
    """A traced function on operands of known types. Errors name the argument `name`."""

    def __init__(self, traced: Traced, operands: Sequence[DType], name: str) -> None:
        self._name, self._types = name, traced.types
        taken = sum(operation == "operand" for operation, _, _ in traced.steps)
        if taken != len(operands):
            self._refuse(f"the function must take {len(operands)} operand{'s' * (len(operands) > 1)}, not {taken}")
        self._pointers = list("ab"[: len(operands)])
        self._operands = list(map(_loaded, operands, self._pointers))
        self._lines: list[str] = []
        # Each use of a captured number has a field of the state, in the type that it has there.
        self._state: dict[str, DType] = {}
        self._state_size = 0
        self._conversions: list[tuple[int, _constants.Conversion]] = []
        values: dict[int, Value] = {}
        for place in _live_places(traced.steps):
            operation, arguments, detail = traced.steps[place]
            values[place] = self._step(operation, [values[argument] for argument in arguments], detail)
        self._result = values[len(traced.steps) - 1]

    def result_type(self, model: DType | None = None) -> DType:
        """The type that NumPy gives. With a `model`, field names and the types of Python's numbers come from that."""
        return self._type_of(self._result, model)

    def function(self, result: DType, in_place: bool = False) -> tuple[str, str]:
        """The name and the source of a function that gives `result`, or writes that over its operand."""
        stores = self._stores(self._result, result, "a" if in_place else "result", 0)
        pointers = ["state"] * bool(self._state) + self._pointers + ["result"] * (not in_place)
        name = f"traced_{digest((pointers, self._lines, stores))}"
        return name, spell_function(name, pointers, self._lines + stores)

    def state(self) -> tuple[Struct, Callable[[Sequence[Number]], bytes]] | None:
        """The state of `function`, and how to fill it from the captured numbers."""
        if not self._state:
            return None
        state, conversions = struct(**self._state), self._conversions
        return state, lambda numbers: state.pack_fields([convert(numbers[place]) for place, convert in conversions])

    def _refuse(self, reason: str) -> NoReturn:
        raise TypeError(f"{self._name}: {reason}")

    def _step(self, operation: str, arguments: list[Value], detail: str) -> Value:
        match operation, arguments:
            case "operand", []:
                return self._operands[int(detail)]
            case "literal", []:
                return _literal(detail)
            case "state", []:
                type_name = self._types[int(detail)]
                return Host(NUMBERS.get(type_name, type_name), place=int(detail))
            case "result", [value]:
                return value
            case "struct", _:
                return dict(zip(detail.split(), arguments, strict=True))
            case "field", [value]:
                return self._field(value, detail)
            case "field_at", [value] if isinstance(value, dict) and -len(value) <= int(detail) < len(value):
                return list(value.values())[int(detail)]
            case "unpack", [value] if isinstance(value, dict) and len(value) == int(detail):
                return value
            case "field_at", [value]:
                self._refuse(f"{_describe(value)} has no field number {detail}")
            case "unpack", [value]:
                self._refuse(f"{_describe(value)} cannot be unpacked into {detail} fields")
            case "where", [condition, chosen, other]:
                return self._where(self._convert(self._scalar(condition, "a condition"), bool_), chosen, other)
            case "cast_like", [value, model]:
                return self._convert(self._scalar(value, "astype"), self._type_of(self._scalar(model, "dtype")))
            case "cast", [value] if detail in NUMBERS:
                return self._convert(self._scalar(value, "astype"), NUMBERS[detail])
            case "cast", _:
                self._refuse(f"astype() cannot make {detail}. Return a tuple or a dict, and give the call dtype=")
        return self._on_numbers(operation, [self._scalar(argument, operation) for argument in arguments], detail)

    def _scalar(self, value: Value, use: str) -> Scalar:
        if isinstance(value, dict):
            self._refuse(f"{use} needs a number, and gets {_describe(value)}. Take its fields one by one")
        return value

    def _on_numbers(self, operation: str, operands: list[Scalar], detail: str) -> Device:
        first, last = operands[0], operands[-1]
        if operation == "round":
            return self._round(first, int(detail))
        if operation == "clip":
            if isinstance(last, Host) and last.type == "int" and is_integer(dtype := self._type_of(first)):
                last = self._constant(last, dtype, _constants.bound(dtype, detail == "maximum", self._name))
            return self._on_numbers(detail, [first, last], "")
        if operation.startswith("sorts_") and common_type([first.type, last.type]).kind != "f":
            operation = operation.removeprefix("sorts_")
        if operation in COMPARISONS and all(self._type_of(operand).kind in "biu" for operand in operands):
            return self._compare_integers(COMPARISONS[operation], first, last)

        working = working_type(operation, [operand.type for operand in operands])
        if working is None:
            self._refuse(f"{operation} is not defined for {' and '.join(map(_describe, operands))}")
        spelling = UFUNCS[operation].spellings[working.kind]
        if operation == "power" and isinstance(last, Host):
            if is_integer(working):
                operands = [first, self._constant(last, working, _constants.exponent(working, self._name))]
            elif working.kind == "f":
                spelling = "floats::power_of_constant({0}, {1})"
        types = [working, self._type_of(last) if operation == "ldexp" else working]
        texts = [self._convert(operand, dtype).text for operand, dtype in zip(operands, types, strict=False)]
        result = result_type(operation, working)
        text = spelling.format(*texts, U="unsigned long long" if working.size == 8 else "unsigned")
        if result.kind == "i" and result.size < 4 and operation in _MAY_NEGATE:
            text = f"integers::in_32_bits({text})"
        return self._define(spell_rounded(text, result), result)

    def _round(self, value: Scalar, decimals: int) -> Device:
        dtype = self._type_of(value)
        if is_integer(dtype) and decimals >= 0:
            return self._convert(value, dtype)
        if decimals == 0:
            return self._on_numbers("rint", [value], "")
        scale = Host("float", 10.0 ** abs(decimals))
        there, back = ("multiply", "divide") if decimals > 0 else ("divide", "multiply")
        whole = self._on_numbers("rint", [self._on_numbers(there, [value, scale], "")], "")
        return self._convert(self._on_numbers(back, [whole, scale], ""), dtype)

    def _compare_integers(self, sign: str, left: Scalar, right: Scalar) -> Device:
        """Compares by value. A Python integer may not fit the other's type, and no type holds int64 and uint64."""
        for side, (constant, other) in enumerate(((left, right), (right, left))):
            if isinstance(constant, Host) and constant.type == "int":
                dtype = int8 if other.type is bool_ else self._type_of(other)
                inside = [self._constant(constant, dtype, _constants.nearest(dtype)), self._convert(other, dtype)]
                outside = [self._constant(constant, int8, _constants.excess(dtype)).text, "0"]
                test = (
                    f"{outside[side]} {sign} {outside[1 - side]} : {inside[side].text} {sign} {inside[1 - side].text}"
                )
                return self._define(f"{outside[0]} != 0 ? {test}", bool_)
        common = common_type([left.type, right.type])
        if common is not float64:
            return self._define(f"{self._convert(left, common).text} {sign} {self._convert(right, common).text}", bool_)
        first, second = (self._convert(side, self._type_of(side)).text for side in (left, right))
        return self._define(f"integers::compare({first}, {second}) {sign} 0", bool_)

    def _field(self, value: Value, name: str) -> Value:
        if isinstance(value, dict) and name in value:
            return value[name]
        if isinstance(value, dict) or name not in ("real", "imag"):
            self._refuse(f"{_describe(value)} has no field {name!r}")
        dtype = self._type_of(value)
        if isinstance(dtype, Complex):
            return self._define(f"{self._convert(value, dtype).text}.{name}", dtype.part)
        return value if name == "real" else self._convert(Host(bool_, False), dtype)

    def _where(self, condition: Device, chosen: Value, other: Value) -> Value:
        if isinstance(chosen, dict) or isinstance(other, dict):
            # Prefer a struct as the model, since it has names to give to a tuple's fields.
            model = min((side for side in (chosen, other) if isinstance(side, dict)), key=_is_tuple)
            firsts, seconds = self._matched(chosen, model), self._matched(other, model)
            return {name: self._where(condition, firsts[name], seconds[name]) for name in model}
        dtype = common_type([chosen.type, other.type])
        first, second = self._convert(chosen, dtype), self._convert(other, dtype)
        return self._define(f"{condition.text} ? {first.text} : {second.text}", dtype)

    def _matched(self, value: Value, model: Any) -> dict[str, Value]:
        """The fields of `value` under the names of the dict `model`. A tuple's are matched by position."""
        if isinstance(value, dict) and value.keys() == model.keys():
            return {name: value[name] for name in model}
        if not isinstance(value, dict) or len(value) != len(model) or not (_is_tuple(value) or _is_tuple(model)):
            self._refuse(f"the function gives {_describe(value)} where {_describe(model)} is needed")
        return dict(zip(model, value.values(), strict=True))

    def _type_of(self, value: Value, model: DType | None = None) -> DType:
        if isinstance(model, Struct):
            fields = self._matched(value, model.fields)
            return struct(**{name: self._type_of(field, model.fields[name]) for name, field in fields.items()})
        if model is not None:
            value = self._scalar(value, f"a result of {model}")
        if isinstance(value, dict):
            return struct(**{name: self._type_of(field) for name, field in value.items()})
        return common_type([value.type, model or bool_]) if isinstance(value.type, str) else value.type

    def _define(self, text: str, dtype: DType) -> Device:
        variable = f"v{len(self._lines)}"
        self._lines.append(f"const {spell_type(dtype)} {variable} = {text};")
        return Device(variable, dtype)

    def _constant(self, number: Host, dtype: DType, convert: _constants.Conversion) -> Device:
        if number.place is None:
            return self._define(spell_number(convert(number.literal), dtype), dtype)
        field = self._state[f"f{len(self._state)}"] = widened(dtype)
        offset = self._state_size + -self._state_size % field.alignment
        self._state_size = offset + field.size
        self._conversions.append((number.place, convert))
        return self._define(spell_load(field, "state", offset), dtype)

    def _convert(self, value: Scalar, dtype: DType) -> Device:
        """As astype(), except that a Python integer must fit an integer type."""
        if isinstance(value, Host):
            own = self._type_of(value)
            fits = RANKS[own.kind] <= RANKS[dtype.kind] and (isinstance(value.type, str) or dtype.kind in "fc")
            direct = dtype if fits or dtype is bool_ else own
            if direct is bool_:
                value = self._constant(value, bool_, bool)
            else:
                convert = _constants.fitting(direct, self._name) if is_integer(direct) else _constants.rounding(direct)
                value = self._constant(value, direct, convert)
        if value.type is dtype:
            # Helpers and decltype() need a variable, not a reference into memory.
            return value if value.text.isidentifier() else self._define(value.text, dtype)
        if dtype is bool_:
            return self._define(f"{value.text} != 0", dtype)
        if isinstance(value.type, Complex) and not isinstance(dtype, Complex):
            self._refuse(f"{value.type} would lose its imaginary part in {dtype}. Take .real, or use a complex dtype")
        holder = float64 if is_short_float(dtype) and value.type is float64 else widened(dtype)
        return self._define(spell_rounded(f"static_cast<{spell_type(holder)}>({value.text})", dtype), dtype)

    def _stores(self, value: Value, dtype: DType, pointer: str, offset: int) -> list[str]:
        if not isinstance(dtype, Struct):
            number = self._convert(self._scalar(value, f"a result of {dtype}"), dtype)
            return [spell_store(dtype, pointer, number.text, offset)]
        fields = zip(self._matched(value, dtype.fields).values(), dtype.fields.values(), dtype.offsets, strict=True)
        return [line for part, field, at in fields for line in self._stores(part, field, pointer, offset + at)]
