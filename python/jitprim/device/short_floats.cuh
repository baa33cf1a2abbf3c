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

inline float from_bfloat16(unsigned short bits) {
    return __builtin_bit_cast(float, static_cast<unsigned>(bits) << 16);
}

// Rounds to nearest, and ties to even. sm_75 has no instruction for it.
inline unsigned short to_bfloat16(float value) {
    const unsigned bits = __builtin_bit_cast(unsigned, value);
    return value != value ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

template <class Float>
float round_to_float16(Float value) {
    return from_float16(to_float16(value));
}

inline float round_to_bfloat16(float value) {
    return from_bfloat16(to_bfloat16(value));
}

} // namespace short_floats
