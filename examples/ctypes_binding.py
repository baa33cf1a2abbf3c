"""A binding of one algorithm by plain ctypes, as a model for any language that can call C.

Usage: ctypes_binding.py [PATH_OF_LIBJITPRIM]

It needs only the sizes of the descriptors, since the library's helpers fill them in.
"""

import ctypes as c
import sys

import numpy as np

INT64, FLOAT32, PLUS = 3, 9, 2


def opaque(size: int) -> type[c.Structure]:
    return type("Opaque", (c.Structure,), {"_fields_": [("words", c.c_uint64 * (size // 8))]})


Iterator, Operator, Segments = opaque(256), opaque(96), opaque(568)


class SegmentedReduceArgs(c.Structure):
    # Zero leaves each optional member out, in this release and in later ones.
    _fields_ = [
        ("values", Iterator),
        ("segments", Segments),
        ("out", Iterator),
        ("op", Operator),
        ("rest", opaque(816)),
    ]


jitprim = c.CDLL(sys.argv[1] if len(sys.argv) > 1 else "libjitprim.so.0")
jitprim.jitprim_array.restype = Iterator
jitprim.jitprim_offsets.restype = Segments
jitprim.jitprim_builtin.restype = Operator
jitprim.jitprim_last_error.restype = c.c_char_p


def sum_rows(values: c.c_void_p, offsets: c.c_void_p, rows: int, sums: c.c_void_p) -> None:
    args = SegmentedReduceArgs(
        values=jitprim.jitprim_array(values, FLOAT32),
        segments=jitprim.jitprim_offsets(offsets, INT64, c.c_uint64(rows)),
        out=jitprim.jitprim_array(sums, FLOAT32),
        op=jitprim.jitprim_builtin(PLUS),
    )
    if jitprim.jitprim_segmented_reduce(None, c.byref(args), None) != 0:
        raise RuntimeError(jitprim.jitprim_last_error().decode())


# The rest is what an array library would do.
driver = c.CDLL("libcuda.so.1")


def cuda(function: str, *arguments: object) -> None:
    if (result := getattr(driver, function)(*arguments)) != 0:
        raise RuntimeError(f"{function} gave CUresult {result}")


def to_device(array: np.ndarray) -> c.c_void_p:
    address = c.c_void_p()
    cuda("cuMemAlloc_v2", c.byref(address), c.c_size_t(array.nbytes))
    cuda("cuMemcpyHtoD_v2", address, array.ctypes, c.c_size_t(array.nbytes))
    return address


def main() -> None:
    context = c.c_void_p()
    cuda("cuInit", 0)
    cuda("cuDevicePrimaryCtxRetain", c.byref(context), 0)
    cuda("cuCtxSetCurrent", context)

    values, offsets = np.arange(1, 9, dtype=np.float32), np.array([0, 3, 3, 5, 8], np.int64)
    sums = np.zeros(len(offsets) - 1, np.float32)
    device_sums = to_device(sums)
    sum_rows(to_device(values), to_device(offsets), len(sums), device_sums)
    cuda("cuMemcpyDtoH_v2", sums.ctypes, device_sums, c.c_size_t(sums.nbytes))
    np.testing.assert_array_equal(sums, [row.sum() for row in np.split(values, offsets[1:-1])])
    print(*(f"{total:g}" for total in sums))


if __name__ == "__main__":
    main()
