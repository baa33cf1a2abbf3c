"""The data of the Python benchmarks, and the checks of their results."""

from typing import Any

import torch

DTYPES = (torch.float32, torch.bfloat16)
MIXES = ("length 1", "length 5", "length 16", "log-normal", "power law", "hubs")


def offsets_for(mix: str, rows: int) -> Any:
    if mix.startswith("length"):
        lengths = torch.full((rows // int(mix.split()[1]) + 1,), int(mix.split()[1]), device="cuda")
    elif mix == "log-normal":
        lengths = (2 + 1.25 * torch.randn(rows // 8, device="cuda")).exp().long()
    elif mix == "power law":
        lengths = (
            (1 - torch.rand(rows // 2, dtype=torch.float64, device="cuda")).pow(-1 / 1.1).clamp(max=rows // 16).long()
        )
    else:
        lengths = torch.randint(8, (rows // 7,), device="cuda")
        lengths[torch.arange(1, 5) * len(lengths) // 5] = rows // 8
    ends = lengths.cumsum(0)
    return torch.cat([ends.new_zeros(1), ends[ends < rows], ends.new_full((1,), rows)])


def small_integers(shape: tuple[int, ...], dtype: Any) -> Any:
    """Their sums are exact in float32, so that results can be compared closely."""
    return torch.empty(shape, dtype=dtype, device="cuda").random_(-4, 5)


def random_integers(count: int, dtype: Any) -> Any:
    return torch.empty(count, dtype=dtype, device="cuda").random_(torch.iinfo(dtype).min, torch.iinfo(dtype).max)


def zipf(count: int, size: int) -> Any:
    """Index i comes with a probability of about i^-1.25."""
    return (1 - torch.rand(count, device="cuda")).pow(-4).clamp(max=1e15).long() % size


def require_close(result: Any, expected: Any) -> None:
    tolerance = 2**-7 if result.dtype == torch.bfloat16 else 1e-5
    if not torch.allclose(result.float(), expected.float(), rtol=tolerance, atol=1e-6, equal_nan=True):
        raise AssertionError("a result is wrong")


def require_relatively_close(result: Any, expected: Any) -> None:
    """For results that may be tiny, such as those of a softmax."""
    tolerance = 2**-6 if result.dtype == torch.bfloat16 else 1e-4 * result.is_floating_point()
    if not torch.allclose(result, expected.to(result.dtype), rtol=tolerance, atol=1e-30):
        raise AssertionError("a result is wrong")


def require_equal(result: Any, expected: Any) -> None:
    if not torch.equal(result, expected):
        raise AssertionError("a result is wrong")
