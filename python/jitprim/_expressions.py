"""Makes a device function of the C++ expression in `jitprim.op`.

The text stays C++, with two changes that NumPy's rules ask for. Integers compare by value, whatever their signs. A
Python float takes the type of the float operands, and so does a float literal that is one side of a comparison.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence

from ._dtypes import (
    Complex,
    DType,
    Struct,
    complex64,
    complex128,
    float32,
    float64,
    is_integer,
    is_short_float,
    primitives_of,
    uint32,
    uint64,
)
from ._operators import Written
from ._promotion import promote, widened
from ._spelling import digest, spell_function, spell_load, spell_rounded, spell_store, spell_type

_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|\#[^\n]*|/\*.*?\*/)
      | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*'
      | \.?\d(?:[eEpP][+-]|[\w.'])* | \w+
      | <<=|>>=|<=>|->|<<|>>|[<>=!+\-*/%&|^]=|&&|\|\||\+\+|--|::|\S""",
    re.VERBOSE | re.DOTALL,
)
_DOUBLE_LITERAL = re.compile(r"(\d+\.\d*|\.\d+|\d+(?=[eE]))([eE][+-]?\d+)?")
_COMPARISONS = frozenset("< > <= >= == !=".split())
_CASTS = ("static_cast", "reinterpret_cast", "const_cast")
# These end one side of a comparison. The empty token is the start or the end of the text.
_BORDERS = frozenset(("", *", ; ? : && || & | ^".split()))
_LEFT_BORDERS, _RIGHT_BORDERS = _BORDERS | {"(", "[", "{", "=", "return"}, _BORDERS | {")", "]", "}"}

FLOAT_INTO_INTEGER = "the expression gives a float, which an integer result would cut off: give dtype="
"""The message of the assertion in device/expressions.cuh."""

# NVRTC has no <math.h>.
_MATH_CONSTANTS = """#ifndef INFINITY
#define INFINITY __builtin_bit_cast(float, 0x7f800000)
#define NAN __builtin_bit_cast(float, 0x7fc00000)
#endif
"""


class _Text:
    """An expression's tokens, as far as they are needed to find its comparisons."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._matches = [match for match in _TOKEN.finditer(text) if not match["comment"]]
        self.tokens = [match[0] for match in self._matches]
        self._comparisons = set(self._find_comparisons())

    def _at(self, place: int) -> str:
        return self.tokens[place] if 0 <= place < len(self.tokens) else ""

    def _find_comparisons(self) -> Iterator[int]:
        """The < and > that are not a template's brackets. With no headers, an expression can name few templates."""
        depth = 0
        for place, token in enumerate(self.tokens):
            before = self._at(place - 1)
            is_template = before in _CASTS or self._at(place - 2) == "::"
            if token == "<" and (depth or is_template or self._at(place + 1) in ("class", "typename")):
                depth += 1
            elif depth and token in (">", ">>"):
                depth = max(depth - len(token), 0)
            elif not depth and token in _COMPARISONS:
                yield place

    def _compared_at(self, place: int) -> set[int]:
        """The comparisons of which the token at `place`, with its sign, is one whole side."""
        before, after = place - (2 if self._at(place - 1) in ("-", "+") else 1), place + 1
        starts = before in self._comparisons or self._at(before) in _LEFT_BORDERS
        ends = after in self._comparisons or self._at(after) in _RIGHT_BORDERS
        return self._comparisons & {before, after} if starts and ends else set()

    def _declares(self, name: str) -> bool:
        """Whether the text may have a variable of its own by that name."""
        befores = {self._at(place - 1) for place, token in enumerate(self.tokens) if token == name}
        return any(before == "&" or before.isidentifier() for before in befores - {"return", "else"})

    def _type_beyond(self, comparison: int, step: int, operands: dict[str, DType]) -> DType | None:
        """The type of a comparison's left (-1) or right (1) side, if that side is just an operand or its field."""
        borders = _RIGHT_BORDERS if step > 0 else _LEFT_BORDERS
        beyond = map(self._at, itertools.count(comparison + step, step))
        side = list(itertools.takewhile(lambda token: token not in borders, beyond))[::step]
        operand, *fields = "".join(side).removeprefix("-").split(".")
        dtype = None if self._declares(operand) else operands.get(operand)
        for field in fields:
            dtype = dtype.fields.get(field) if isinstance(dtype, Struct) else None
        return dtype

    def rewritten(self, operands: dict[str, DType], weak: dict[str, str], has_unsigned: bool) -> str:
        """The text, with the comparisons that need it redirected. `weak` has the exact value of each Python number."""
        numbers = set().union(*(_numbers_used(dtype, self.tokens) for dtype in operands.values()))
        floats = _floats_among(numbers)
        changes: dict[int, str] = {}
        redirected = {place for place in self._comparisons if has_unsigned and self._at(place + 1) != "0"}
        for place, token in enumerate(self.tokens if floats - {float64} else ()):
            is_constant = token in weak and not self._declares(token)
            if (is_constant or _DOUBLE_LITERAL.fullmatch(token)) and (found := self._compared_at(place)):
                # C++ sees a float where NumPy has 16 bits. A Python number is rounded as NumPy would round it.
                other = self._type_beyond(min(found), 1 if min(found) > place else -1, operands)
                narrow = other or (next(iter(floats)) if is_constant and len(floats) == 1 else float32)
                exact = weak[token] if is_constant else token
                rounded = spell_rounded(f"double({exact})", narrow)
                arguments = f"{exact}, {rounded}" if is_short_float(narrow) else exact
                changes[place] = f"expressions::weak({arguments})"
                redirected |= found
        # x < y becomes x < ByValue() < y, which binds to its neighbours exactly as before.
        changes |= {place: f"{self.tokens[place]} expressions::ByValue() {self.tokens[place]}" for place in redirected}
        text = self._text
        for place in sorted(changes, reverse=True):
            start, end = self._matches[place].span()
            text = f"{text[:start]} {changes[place]} {text[end:]}"
        return text


def _numbers_used(dtype: DType, tokens: Sequence[str]) -> set[DType]:
    """The types of a number, or of those fields of a struct that the text names."""
    if not isinstance(dtype, Struct):
        return {dtype}
    return set().union(*(_numbers_used(field, tokens) for name, field in dtype.fields.items() if name in tokens))


def _floats_among(numbers: set[DType]) -> set[DType]:
    return {number.part if isinstance(number, Complex) else number for number in numbers if number.kind in "fc"}


def _weak_float(numbers: set[DType]) -> DType:
    """The type of a Python float among `numbers`. It is float64 beside wide integers, which float32 would round."""
    floats = _floats_among(numbers)
    if not floats or float64 in floats or any(is_integer(number) and number.size >= 4 for number in numbers):
        return float64
    return floats.pop() if len(floats) == 1 else float32


def _held_types(operands: Sequence[DType], result: DType, tokens: Sequence[str]) -> Sequence[DType]:
    """Widens two different operands to NumPy's common type, if the result has it. C++ would pick a narrower type."""
    if len(set(operands)) == 1 or any(isinstance(dtype, Struct) for dtype in operands):
        return operands
    common = promote(*operands)
    if common is not result:
        return operands
    if is_integer(common) and uint32 in operands:
        return common, common
    if all(map(is_integer, operands)):
        is_arithmetic = {*tokens} & {*"+-*/"} and not {*tokens} & {*"%&|^~", "<<", ">>"}
        return (common, common) if common is float64 and is_arithmetic else operands
    # An integer stays one, since the text may shift it or index with it.
    return [common if dtype.kind == common.kind else dtype for dtype in operands]


def _constants(code: Written, state: Struct, numbers: set[DType]) -> tuple[list[str], dict[str, str]]:
    """The lines that define the constants, and the exact values of the Python numbers among them."""
    weak_float = _weak_float(numbers)
    lines, weak = [], {}
    for (name, type_name), dtype, offset in zip(code.constants, state.fields.values(), state.offsets, strict=True):
        value = stored = spell_load(dtype, "jitprim_state", offset)
        if type_name == "float":
            dtype, value = weak_float, spell_rounded(stored, weak_float)
        elif type_name == "complex":
            dtype = complex128 if weak_float is float64 else complex64
        lines.append(f"const {spell_type(dtype)} {name} = {value};")
        # C++ itself converts an integer to the float beside it, unless that has 16 bits.
        if type_name == "float" or (type_name in ("int", "large int") and any(map(is_short_float, numbers))):
            weak[name] = stored
    return lines, weak


def _update(item: DType, text: str) -> list[str]:
    """The lines that run `text` on an item in memory."""
    if widened(item) is item:
        return [f"auto& a = memory::at<{spell_type(item)}>(jitprim_a, 0);", text]
    held = f"{spell_type(item)} a = {spell_load(item, 'jitprim_a')};"
    return [held, f"[&] {{{text} }}();", spell_store(item, "jitprim_a", "a")]


def _checking_type(result: DType, tokens: Sequence[str]) -> str | None:
    """Declares a type that converts to `result`, but refuses to make an integer out of a float."""

    def checking(dtype: DType) -> str:
        return f"expressions::Whole<{spell_type(dtype)}>" if dtype.kind in "biu" else spell_type(dtype)

    if not isinstance(result, Struct):
        return f"using jitprim_returned = {checking(result)};" if result.kind in "biu" else None
    if tokens[:1] != ["{"] or not any(field.kind in "biu" for field in result.fields.values()):
        return None
    members = " ".join(f"{checking(field)} {name};" for name, field in result.fields.items())
    converts = f"operator {spell_type(result)}() const {{ return {{{', '.join(result.fields)}}}; }}"
    return f"struct jitprim_returned {{ {members} {converts} }};"


def _evaluation(result: DType, text: str, checking: str | None, switch: str) -> list[str]:
    """The lines that store the value of `text`. With the macro `switch`, it goes through the `checking` type."""
    plain = "using jitprim_returned = result;"
    return [
        f"using result = {spell_type(result)};",
        f"#ifdef {switch}\n{checking}\n#else\n{plain}\n#endif" if checking else plain,
        f"const result jitprim_value = [&]() -> jitprim_returned {{ return{text} }}();",
        spell_store(result, "jitprim_result", "jitprim_value"),
    ]


def refusing_floats(name: str) -> str:
    """The macro that makes the function `name` fail to compile if it would cut a float down to an integer.

    The macro is defined by an option, and not in the text. So a plan fits a call whether or not the call names the
    plan's dtype.
    """
    return f"{name.upper()}_REFUSES_FLOATS"


def spell_expression(code: Written, operands: tuple[DType, ...], result: DType | None) -> tuple[str, str]:
    """The name and the source of a function that evaluates the expression. With no `result`, it changes its operand."""
    assert isinstance(code.code, str)
    text, state = _Text(code.code), code.state()
    numbers = set().union(*(_numbers_used(dtype, text.tokens) for dtype in operands))
    lines, weak = _constants(code, state, numbers) if state else ([], {})
    has_unsigned = bool({uint32, uint64} & (numbers | (primitives_of(state) if state else set())))
    rewritten = text.rewritten(dict(zip("ab", operands, strict=False)), weak, has_unsigned)
    # The text has lines of its own, so that a comment in it ends there and the compiler's messages point into it.
    quoted = f'\n#line 1 "expression"\n{rewritten}\n;'

    name = f"op_{digest((code, operands, result))}"
    pointers = ["jitprim_state"] * bool(state) + [f"jitprim_{operand}" for operand in "ab"[: len(operands)]]
    if result is None:
        lines += _update(operands[0], quoted)
    else:
        pointers.append("jitprim_result")
        for operand, dtype, held in zip("ab", operands, _held_types(operands, result, text.tokens), strict=False):
            lines.append(f"const {spell_type(held)} {operand} = {spell_load(dtype, f'jitprim_{operand}')};")
        lines += _evaluation(result, quoted, _checking_type(result, text.tokens), refusing_floats(name))
    function = spell_function(name, pointers, lines, [*operands, *filter(None, [result])])
    return name, _headers(text.tokens) + _MATH_CONSTANTS + function


def _headers(tokens: Sequence[str]) -> str:
    """The toolkit's headers for 16-bit floats, if the text names a type or a function of theirs."""
    names = [token for token in tokens if token.startswith("__") or token in ("half", "nv_bfloat16")]
    if any("bfloat16" in name for name in names):
        return "#include <cuda_bf16.h>\n"
    return "#include <cuda_fp16.h>\n" if any("half" in name or name.startswith("__h") for name in names) else ""
