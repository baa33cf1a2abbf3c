"""Puts jitprim under NVIDIA's cuda.compute.

The extension module of cuda.compute asks the dynamic loader for libcccl.c.parallel.so. If a library with that SONAME is
loaded already, the loader takes it and looks for no file. So it is enough to load ours first.
"""

import ctypes
import functools
import importlib.metadata
import os
from pathlib import Path

_SONAME = "libcccl.c.parallel.so"

# The ABI has changed between releases with no change of name, so only releases that were checked are served.
_ABI_OF_RELEASE = {"1.1.0": "1.1", "1.1.1": "1.1", "1.2.0": "1.2", "1.2.1": "1.2"}


def _installed_version(package: str) -> str:
    try:
        return importlib.metadata.version(package).partition("+")[0]
    except importlib.metadata.PackageNotFoundError:
        advice = f"pip install 'cuda-cccl[cu13]=={max(_ABI_OF_RELEASE)}' (or [cu12], for a build with CUDA 12)"
        raise ModuleNotFoundError(f"cuda.compute needs {package}, which is not installed: {advice}") from None


def _find_library() -> Path:
    release = _installed_version("cuda-cccl")
    if release not in _ABI_OF_RELEASE:
        known = ", ".join(_ABI_OF_RELEASE)
        raise RuntimeError(f"jitprim does not know the ABI of cuda-cccl {release}: install one of {known}")
    # cuda.compute chooses its compilers by this version too, and LTO-IR does not link across major versions.
    major = _installed_version("cuda-bindings").partition(".")[0]
    library = Path(__file__).with_name(f"libcccl-{_ABI_OF_RELEASE[release]}-cu{major}.so")
    if not library.exists():
        raise RuntimeError(
            f"cuda.compute would use CUDA {major}, as cuda-bindings does, and jitprim was built with another major "
            f"version: build jitprim with CUDA {major}, or install the cuda-bindings of jitprim's version"
        )
    return library


def _is_loaded(soname: str) -> bool:
    try:
        ctypes.CDLL(soname, mode=os.RTLD_NOLOAD)
    except OSError:
        return False
    return True


@functools.cache
def accelerate_cuda_compute() -> None:
    """Makes NVIDIA's `cuda.compute` run on jitprim in this process. No file of that package is changed.

    Call it before anything imports `cuda.compute`. Further calls do nothing.

    Raises `ModuleNotFoundError` if cuda-cccl is not installed. Raises `RuntimeError` if it is a release other than
    1.1.0, 1.1.1, 1.2.0 and 1.2.1, uses another major version of CUDA than jitprim, or has loaded its own library.
    """
    library = _find_library()
    if _is_loaded(_SONAME):
        raise RuntimeError(
            f"it is too late, since {_SONAME} is loaded already: "
            "call jitprim.accelerate_cuda_compute() before anything imports cuda.compute"
        )
    ctypes.CDLL(str(library))
