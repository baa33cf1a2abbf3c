"""Finds the parts of the CUDA Toolkit, whether it is installed or came as NVIDIA's wheels."""

import contextlib
import ctypes
import functools
import importlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from cuda import pathfinder

_ADVICE = "install the CUDA Toolkit, or pip install 'jitprim[cu13]' (or [cu12], for a build with CUDA 12)"


def _copies_of(file: str) -> Iterator[Path]:
    """Where wheels, conda and the toolkit's installer put a library."""
    for folder in sys.path:
        yield from Path(folder).glob(f"nvidia/*/lib/{file}")
    for root in filter(None, (sys.prefix, os.getenv("CUDA_PATH"), os.getenv("CUDA_HOME"))):
        yield from Path(root).glob(f"lib*/{file}")
    yield from Path("/usr/local").glob(f"cuda*/lib64/{file}")


def load_native_module() -> None:
    """Imports the native module, after loading the libraries that it links. The loader cannot find those in wheels."""
    for library in ("nvrtc", "nvJitLink"):
        with contextlib.suppress(pathfinder.DynamicLibNotFoundError):
            pathfinder.load_nvidia_dynamic_lib(library)
    loaded = set()
    while True:
        try:
            importlib.import_module("._core", __package__)
            return
        except ImportError as error:
            # pathfinder accepts any major version, such as one that another package has loaded. So look for the missing
            # one here.
            missing = re.match(r"libnv\w+\.so\.\d+(?=:)", str(error))
            path = next(_copies_of(missing[0]), None) if missing else None
            if path is None or path in loaded:
                needs = "NVRTC and nvJitLink of the CUDA version that it was built with"
                raise ImportError(f"jitprim needs {needs}: {_ADVICE} ({error})") from error
            # NVRTC opens its builtins library by name when it first compiles, so load that too.
            halves = path.resolve().parent.glob(f"{path.name.replace('.so', '-builtins.so')}.*")
            for part in (*halves, path):
                ctypes.CDLL(str(part))
            loaded.add(path)


@functools.cache
def include_option() -> str:
    """The compiler option that makes <cuda_fp16.h> and its kin known."""
    folder = pathfinder.find_nvidia_header_directory("cudart")
    if folder is None:
        raise FileNotFoundError(f"an operator on 16-bit floats needs the CUDA headers: {_ADVICE}")
    return f"-I{folder}"


load_native_module()
