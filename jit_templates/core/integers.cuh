// Fixed-width integers and their arithmetic. Host code includes this too.
#ifndef JITPRIM_CORE_INTEGERS_CUH
#define JITPRIM_CORE_INTEGERS_CUH

#ifdef __CUDACC__
#define JITPRIM_PORTABLE __host__ __device__ constexpr
#else
#define JITPRIM_PORTABLE constexpr
#endif

namespace jitprim {

using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;

constexpr u32 warp_lanes = 32;
constexpr u32 all_lanes = 0xffffffff;

// The widest load that one thread can issue.
constexpr u32 vector_bytes = 16;

constexpr u32 cache_line_bytes = 128;

template <class T>
JITPRIM_PORTABLE T smaller(T left, T right) {
    return right < left ? right : left;
}

template <class T>
JITPRIM_PORTABLE T larger(T left, T right) {
    return left < right ? right : left;
}

// The largest power of two that divides `number`, up to `most`.
JITPRIM_PORTABLE u32 dividing_power(u32 number, u32 most) {
    return smaller(number & (0 - number), most);
}

// How many consecutive items a lane reads from shared memory at once: enough to fill a vector, or else whole words.
JITPRIM_PORTABLE u32 items_per_step(u32 item_bytes) {
    const u32 unit = vector_bytes % item_bytes == 0 ? vector_bytes : item_bytes < vector_bytes ? 4 : 1;
    return unit / dividing_power(item_bytes, unit);
}

// Cannot overflow, unlike (count + step - 1) / step.
JITPRIM_PORTABLE u64 divide_up(u64 count, u64 step) {
    return count == 0 ? 0 : (count - 1) / step + 1;
}

JITPRIM_PORTABLE u64 round_up(u64 count, u64 step) {
    return divide_up(count, step) * step;
}

} // namespace jitprim

#endif
