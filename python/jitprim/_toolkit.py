"""Finds the parts of the CUDA Toolkit, whether it is installed or came as NVIDIA's wheels."""

import functools

from cuda import pathfinder

_ADVICE = "install the CUDA Toolkit, or pip install 'jitprim[cu13]' (or [cu12], for a build with CUDA 12)"


def load_compilers() -> None:
    """Loads the libraries that the native module links, which the loader alone would not find in wheels."""
    for library in ("nvrtc", "nvJitLink"):
        try:
            pathfinder.load_nvidia_dynamic_lib(library)
        except pathfinder.DynamicLibNotFoundError as error:
            raise ImportError(f"jitprim needs {library}: {_ADVICE}") from error


@functools.cache
def include_option() -> str:
    """The compiler option that makes <cuda_fp16.h> and its kin known."""
    folder = pathfinder.find_nvidia_header_directory("cudart")
    if folder is None:
        raise FileNotFoundError(f"an operator on 16-bit floats needs the CUDA headers: {_ADVICE}")
    return f"-I{folder}"


load_compilers()
