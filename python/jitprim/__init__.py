"""GPU parallel primitives for PyTorch, CuPy and JAX arrays, compiled at run time for your own types and operators.

    sums = jitprim.segmented_reduce(values, offsets, "sum")
    peak = jitprim.reduce(x, lambda a, b: np.where(abs(a) >= abs(b), a, b))

A call borrows its arrays without a copy, and runs in the current stream of the first array's library. It returns that
library's kind of array, or fills `out=`. With no `axis=` and no offsets, an array counts as its items in row-major
order. The exceptions are `sort`, `argsort`, `top_k` and the softmaxes, which take the last axis. Every call also works
under torch.compile, in CUDA graphs and under jax.jit.
"""

import sys

from . import _toolkit  # noqa: F401

# isort: split
from . import _core, _item_rules, _rank_rules, _reduce_rules  # noqa: F401
from ._accelerate import accelerate_cuda_compute
from ._algorithm import compile
from ._arguments import Lazy
from ._compact import reduce_by_key, select, three_way_partition, unique_by_key
from ._core import Error
from ._counts import first
from ._dtypes import DType, dtype, struct
from ._eager import check
from ._group import Groups, group_by, unique
from ._histogram import histogram
from ._lazy import constant, counting, discard, gather, map, placeholder, records, zip
from ._operators import Operator, ltoir, op, source
from ._plan import Plan
from ._reduce import argmax, argmin, nanargmax, nanargmin, reduce, segmented_reduce, transform_reduce, warp_reduce
from ._scan import recurrence, scan, segmented_scan
from ._scatter import scatter_reduce
from ._search import binary_search
from ._segmented import log_softmax, repeat, segment_ids, segmented_transform, softmax
from ._segmented_select import segmented_select
from ._sort import argsort, merge_sort, radix_sort, segmented_sort, sort
from ._top_k import top_k
from ._transform import for_each, transform

# A saved graph names jitprim's operator, which must exist before PyTorch loads it.
if sys.modules.get("torch") is not None:
    from . import _torch  # noqa: F401

__version__ = f"{_core.VERSION // 10000}.{_core.VERSION // 100 % 100}.{_core.VERSION % 100}"

Error.__doc__ = "The library or the driver refused a call. `code` is the CUresult, and the message says why."

__all__ = [
    "DType",
    "Error",
    "Groups",
    "Lazy",
    "Operator",
    "Plan",
    "accelerate_cuda_compute",
    "argmax",
    "argmin",
    "argsort",
    "binary_search",
    "check",
    "compile",
    "constant",
    "counting",
    "discard",
    "dtype",
    "first",
    "for_each",
    "gather",
    "group_by",
    "histogram",
    "log_softmax",
    "ltoir",
    "map",
    "merge_sort",
    "nanargmax",
    "nanargmin",
    "op",
    "placeholder",
    "radix_sort",
    "records",
    "recurrence",
    "reduce",
    "reduce_by_key",
    "repeat",
    "scan",
    "scatter_reduce",
    "segment_ids",
    "segmented_reduce",
    "segmented_scan",
    "segmented_select",
    "segmented_sort",
    "segmented_transform",
    "select",
    "softmax",
    "sort",
    "source",
    "struct",
    "three_way_partition",
    "top_k",
    "transform",
    "transform_reduce",
    "unique",
    "unique_by_key",
    "warp_reduce",
    "zip",
]
