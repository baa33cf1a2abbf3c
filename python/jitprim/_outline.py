"""Describes a call in terms that outlive releases, so that a stored plan can tell whether the call is its own.

The strings here are in users' pickles. Never change how one is spelled.
"""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field

from ._dtypes import DType
from ._names import NAMES
from ._operators import Code, Written

DETERMINISM = ("not_guaranteed", "run_to_run", "gpu_to_gpu")
"""From the weakest promise to the strongest."""

RESULT = "result"
SWITCHES = ("exclusive", "descending", "upper", "logarithm", "smallest", "by_index")


@dataclass
class Outline:
    facts: set[str] = field(default_factory=set)
    """The algorithm, its switches, the kinds and types of its inputs, and its operators."""
    dtypes: dict[str, DType] = field(default_factory=dict)
    """The result types that a call with this plan defaults to: its own, under `RESULT`, and that of each map."""
    functions: dict[str, tuple[str | bytes, tuple[str, ...]]] = field(default_factory=dict)
    """The code and the options of each operator from `source` or `ltoir`, by its name."""
    traces: set[str] = field(default_factory=set)
    """A digest of each Python function. Only one version of jitprim traces a function the same way each time."""
    determinism: str = "run_to_run"

    def add_operator(self, code: Code) -> None:
        if code != "identity":
            self.facts.add(operator_fact(code))
        if isinstance(code, Written) and code.name is not None:
            self.functions[code.name] = code.code, code.options
        elif not isinstance(code, (str, Written)):
            self.traces.add(hashlib.sha256(repr(code.steps).encode()).hexdigest())


def input_fact(kind: str, dtype: DType | int) -> str:
    """A struct is known by its size alone, as it is in a blob."""
    size = dtype if isinstance(dtype, int) else dtype.size if dtype.kind == "V" else None
    return f"{kind} of {dtype}" if size is None else f"{kind} of structs of {size} bytes"


def operator_fact(code: Code) -> str:
    if isinstance(code, str):
        return f"the operator {NAMES[code].ufunc if code in NAMES else code}"
    if not isinstance(code, Written):
        return "a Python function"
    return f"the expression {code.code!r}" if code.name is None else f"the function {code.name}"


def map_key(code: Code, operand: DType | int) -> str:
    """The key under which an outline stores the result type of a map."""
    return input_fact(operator_fact(code), operand)
