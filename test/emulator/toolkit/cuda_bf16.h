// Stands in for the toolkit's header, which needs the whole CUDA runtime outside NVRTC.
#pragma once

struct __nv_bfloat16 {
    __nv_bfloat16() = default;
    __nv_bfloat16(float value) : bits(jitprim::float_to_bfloat16_bits(value)) {}
    operator float() const { return __builtin_bit_cast(float, unsigned{bits} << 16); }

    unsigned short bits;
};
