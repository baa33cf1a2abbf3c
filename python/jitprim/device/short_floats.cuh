// 16-bit floats, which generated code holds in floats and stores as their bits.
namespace short_floats {

// The emulator cannot run PTX, and brings its own conversions.
#ifdef JITPRIM_HAS_FLOAT16_CONVERSIONS
using ::from_float16;
using ::to_float16;
#else
inline float from_float16(unsigned short bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}

inline unsigned short to_float16(float value) {
    unsigned short bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}

inline unsigned short to_float16(double value) {
    unsigned short bits;
    asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(value));
    return bits;
}
#endif

// The GPU's conversion drops the sign of a NaN.
inline float load_float16(unsigned short bits) {
    return __builtin_bit_cast(float, __builtin_bit_cast(unsigned, from_float16(bits)) | (bits & 0x8000U) << 16);
}

template <class Float>
float round_to_float16(Float value) {
    return from_float16(to_float16(value));
}

inline float load_bfloat16(unsigned short bits) {
    return __builtin_bit_cast(float, static_cast<unsigned>(bits) << 16);
}

// To nearest, and ties to even. sm_75 has no instruction for it.
inline float round_to_bfloat16(float value) {
    unsigned bits = __builtin_bit_cast(unsigned, value);
#if __CUDA_ARCH__ >= 800
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(value), "f"(0.0F));
#else
    bits = value != value ? 0x7fc00000 : (bits + 0x7fff + (bits >> 16 & 1)) & 0xffff0000;
#endif
    return __builtin_bit_cast(float, bits);
}

inline unsigned short to_bfloat16(float value) {
    return __builtin_bit_cast(unsigned, round_to_bfloat16(value)) >> 16;
}

} // namespace short_floats
