"""Tells whether Dynamo, the front end of torch.compile, is interpreting the caller. It imports no PyTorch."""

import sys


def is_in_dynamo() -> bool:
    return "torch" in sys.modules and sys.modules["torch"].compiler.is_dynamo_compiling()
