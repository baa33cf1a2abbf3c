"""What the package must know of the frameworks' tracers, without importing any of them."""

import sys
from collections.abc import Mapping


def is_in_dynamo() -> bool:
    return False


# Dynamo interprets this lambda instead of is_in_dynamo(). PyTorch's public test would need PyTorch to be imported.
# Looking into sys.modules for it fails under Dynamo, which imports more modules while it reads that dict.
vars(is_in_dynamo)["_torchdynamo_inline"] = lambda: True


def require_constant(value: object, name: str) -> None:
    """Refuses a value that is traced or needs a gradient. Reading it as a number would drop its derivative."""
    torch, jax = sys.modules.get("torch"), sys.modules.get("jax")
    if isinstance(value, (tuple, list, Mapping)):
        for field in value.values() if isinstance(value, Mapping) else value:
            if not isinstance(field, (int, float)):
                require_constant(field, name)
    elif jax and isinstance(value, jax.core.Tracer):
        raise TypeError(f"{name}: a number is needed, and JAX is tracing this one. Give it to the call as an array")
    elif torch and isinstance(value, torch.Tensor):
        has_tangent = torch.autograd.forward_ad.unpack_dual(value).tangent is not None
        if has_tangent or (value.requires_grad and torch.is_grad_enabled()):
            raise TypeError(f"{name}: no gradient flows to a tensor that is read as a number. Give it as x.item()")
