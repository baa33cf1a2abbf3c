"""Finds the parts of the CUDA Toolkit, whether it is installed or came as NVIDIA's wheels."""

import functools
import importlib

from cuda import pathfinder

_ADVICE = "install the CUDA Toolkit, or pip install 'jitprim[cu13]' (or [cu12], for a build with CUDA 12)"


def load_native_module() -> None:
    """First loads the libraries that it links, which the loader alone would not find in wheels."""
    try:
        for library in ("nvrtc", "nvJitLink"):
            pathfinder.load_nvidia_dynamic_lib(library)
        importlib.import_module("._core", __package__)
    except (pathfinder.DynamicLibNotFoundError, ImportError) as error:
        needs = "NVRTC and nvJitLink of the CUDA version that it was built with"
        raise ImportError(f"jitprim needs {needs}: {_ADVICE} ({error})") from error


@functools.cache
def include_option() -> str:
    """The compiler option that makes <cuda_fp16.h> and its kin known."""
    folder = pathfinder.find_nvidia_header_directory("cudart")
    if folder is None:
        raise FileNotFoundError(f"an operator on 16-bit floats needs the CUDA headers: {_ADVICE}")
    return f"-I{folder}"


load_native_module()
