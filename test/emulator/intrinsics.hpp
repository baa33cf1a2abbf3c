// The host twin of jit_templates/core/intrinsics.cuh. It comes first in every emulated translation unit, and takes the
// real file's place by defining its include guard.
#ifndef JITPRIM_CORE_INTRINSICS_CUH
#define JITPRIM_CORE_INTRINSICS_CUH

#include "core/integers.cuh"
#include "device_api.hpp"
#include "math.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)
#define __device__
#define __host__
#define __forceinline__ inline
#define __noinline__

#define JITPRIM_DEVICE inline
#define JITPRIM_NOT_INLINED
#define JITPRIM_KERNEL(name, Kernel)                                                                                   \
    extern "C" __attribute__((visibility("default"))) const ::emulator::KernelEntry name{                              \
        [](const void* parameters) { Kernel::run(*static_cast<const Kernel::Parameters*>(parameters)); },              \
        Kernel::threads_per_block, sizeof(Kernel::Parameters)};

// The CUDA built-ins that the operators of the tests and examples use.
using size_t = decltype(sizeof 0);

struct dim3 {
    unsigned x;
};
#define blockDim (dim3{::emulator::place().threads_per_block})
#define gridDim (dim3{::emulator::place().blocks})

[[noreturn]] inline void __trap() {
    __builtin_trap();
}
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

template <class T>
T atomicAdd(T* address, T amount) {
    emulator::yield();
    const T old = *address;
    *address = old + amount;
    return old;
}

namespace jitprim {

using emulator::sync_block;

inline u32 thread_index() {
    return emulator::place().thread;
}

inline u32 block_index() {
    return emulator::place().block;
}

inline u32 block_count() {
    return emulator::place().blocks;
}

inline u32 lane_index() {
    return thread_index() % warp_lanes;
}

inline u32 lane_in_any_block() {
    return lane_index();
}

template <class T>
T& block_shared() {
    static char key;
    return *static_cast<T*>(emulator::shared_memory(&key, sizeof(T)));
}

inline bool any_in_block(bool vote) {
    struct Votes {
        bool has_any;
    };
    Votes& votes = block_shared<Votes>();
    sync_block();
    votes.has_any = false;
    sync_block();
    votes.has_any |= vote;
    sync_block();
    return votes.has_any;
}

template <class T>
T* dynamic_shared() {
    static char key;
    return static_cast<T*>(emulator::shared_memory(&key, emulator::place().shared_bytes));
}

inline void sync_warp() {
    emulator::meet_warp(emulator::Collective::sync_warp, all_lanes, 0, 0);
}

inline u32 ballot(bool vote, u32 members = all_lanes) {
    return emulator::meet_warp(emulator::Collective::ballot, members, vote, 0);
}

inline u32 shuffle_word(u32 word, u32 source_lane, u32 members) {
    return emulator::meet_warp(emulator::Collective::shuffle, members, word, source_lane % warp_lanes);
}

inline u32 shuffle_word_up(u32 word, u32 distance, u32 members) {
    const u32 lane = lane_index();
    return emulator::meet_warp(emulator::Collective::shuffle_up, members, word,
                               lane >= distance ? lane - distance : lane);
}

inline u32 shuffle_word_down(u32 word, u32 distance, u32 members) {
    const u32 lane = lane_index();
    return emulator::meet_warp(emulator::Collective::shuffle_down, members, word,
                               lane + distance < warp_lanes ? lane + distance : lane);
}

inline u32 shuffle_word_xor(u32 word, u32 lane_bits, u32 members) {
    return emulator::meet_warp(emulator::Collective::shuffle_xor, members, word, lane_index() ^ lane_bits);
}

// Counts a thread in at the meeting of two warps. Returns what to sleep on, or null for the last of their threads.
inline const void* arrive_at_turn(u32 warp) {
    // Shared memory starts dirty, with all its bytes alike, so each count is taken relative to the byte of the unused
    // barrier 0.
    struct Turns {
        u8 arrivals[16];
    };
    u8* const arrivals = block_shared<Turns>().arrivals;
    if (warp == 0 || warp >= sizeof(Turns))
        emulator::fail("no such barrier");
    if (static_cast<u8>(++arrivals[warp] - arrivals[0]) % (2 * warp_lanes) != 0)
        return arrivals + warp;
    emulator::wake(arrivals + warp);
    return nullptr;
}

inline void wait_for_turn(u32 own_warp) {
    if (const void* const meeting = arrive_at_turn(own_warp))
        emulator::sleep_on(meeting);
}

inline void give_turn_to(u32 warp) {
    arrive_at_turn(warp);
}

inline u32 largest_in_warp(u32 word) {
    for (u32 bit = 1; bit < warp_lanes; bit *= 2)
        word = larger(word, shuffle_word_xor(word, bit, all_lanes));
    return word;
}

inline u32 sum_in_warp(u32 word) {
    for (u32 bit = 1; bit < warp_lanes; bit *= 2)
        word += shuffle_word_xor(word, bit, all_lanes);
    return word;
}

inline u32 lanes_with_same(u32 word) {
    struct Board {
        u32 words[1024];
    };
    u32* const words = block_shared<Board>().words + thread_index() - lane_index();
    words[lane_index()] = word;
    sync_warp();
    u32 same = 0;
    for (u32 lane = 0; lane < warp_lanes; ++lane)
        same |= u32{words[lane] == word} << lane;
    sync_warp();
    return same;
}

inline u64 add_from_lane_before(u64 count, u32 distance) {
    const u64 low = shuffle_word_up(static_cast<u32>(count), distance, all_lanes);
    const u64 high = shuffle_word_up(static_cast<u32>(count >> 32), distance, all_lanes);
    return lane_index() >= distance ? count + (high << 32 | low) : count;
}

inline u32 count_ones(u32 bits) {
    return __builtin_popcount(bits);
}

inline u32 count_ones(u64 bits) {
    return __builtin_popcountll(bits);
}

inline u32 count_leading_zeros(u32 bits) {
    return bits == 0 ? 32 : __builtin_clz(bits);
}

inline u32 count_trailing_zeros(u32 bits) {
    return bits == 0 ? 32 : __builtin_ctz(bits);
}

inline u32 multiply_high(u32 left, u32 right) {
    return static_cast<u32>(u64{left} * right >> 32);
}

inline u64 multiply_high(u64 left, u64 right) {
    return static_cast<u64>(static_cast<unsigned __int128>(left) * right >> 64);
}

inline u32 bits_from(i32 first) {
    return first >= 32 ? 0 : ~0U << larger(first, 0);
}

inline u32 pick_bytes(u32 low, u32 high, u32 selector) {
    u32 picked = 0;
    for (u32 byte = 0; byte < 4; ++byte)
        picked |= u32{static_cast<u8>((u64{high} << 32 | low) >> 8 * (selector >> 4 * byte & 7))} << 8 * byte;
    return picked;
}

inline float canonical(float value) {
    return value != value ? __builtin_bit_cast(float, 0x7fffffff) : value == 0 ? 0 : value;
}

template <class Sum>
Sum add_byte_products(u32 left, u32 right, Sum sum) {
    for (u32 shift = 0; shift < 32; shift += 8)
        sum += (static_cast<Sum>(left << shift) >> 24) * (static_cast<Sum>(right << shift) >> 24);
    return sum;
}

inline float exp2_roughly(float exponent) {
    return exp2f(exponent);
}

inline float log2_roughly(float value) {
    return log2f(value);
}

inline float reciprocal_roughly(float value) {
    return 1 / value;
}

inline float divide_roughly(float dividend, float divisor) {
    return dividend / divisor;
}

inline float fused_multiply_add(float left, float right, float addend) {
    return __builtin_fmaf(left, right, addend);
}

inline double multiply_then_add(double left, double right, double addend) {
    return left * right + addend;
}

template <class T>
T atomic_add(T* address, T amount) {
    return atomicAdd(address, amount);
}

template <class T>
void atomic_min(T* address, T operand) {
    emulator::yield();
    *address = smaller(*address, operand);
}

template <class T>
void atomic_max(T* address, T operand) {
    emulator::yield();
    *address = larger(*address, operand);
}

template <class T>
void atomic_and(T* address, T operand) {
    emulator::yield();
    *address = *address & operand;
}

template <class T>
void atomic_or(T* address, T operand) {
    emulator::yield();
    *address = *address | operand;
}

template <class T>
void atomic_xor(T* address, T operand) {
    emulator::yield();
    *address = *address ^ operand;
}

template <class T>
T compare_and_swap(T* address, T expected, T word) {
    emulator::yield();
    const T old = *address;
    *address = old == expected ? word : old;
    return old;
}

inline void fence_device() {}

inline u32 atomic_add_ordered(u32* address, u32 amount) {
    return atomicAdd(address, amount);
}

inline u64 load_relaxed(const u64* address) {
    return *static_cast<const volatile u64*>(address);
}

// Other blocks may run between two words of one value.
inline void store_relaxed(u64* address, u64 word) {
    emulator::yield();
    *address = word;
}

inline void store_if(bool condition, u64* address, u64 word) {
    if (condition)
        *address = word;
}

template <class T>
T load_unchanging(const T* address) {
    return *address;
}

template <class T>
T load_last_use(const T* address) {
    return *address;
}

inline void pause() {
    emulator::yield();
}

// Launches never overlap here.
inline void wait_for_previous_kernel() {}
inline void admit_next_kernel() {}

template <class To, class From>
void copy_bytes(To& to, const From& from) {
    __builtin_memcpy(&to, &from, smaller(sizeof(To), sizeof(From)));
}

template <class T>
T load_vector(const T* address) {
    if (reinterpret_cast<u64>(address) % vector_bytes != 0)
        emulator::fail("misaligned vector load");
    return *address;
}

template <class T>
void store_vector(T* address, const T& value) {
    if (reinterpret_cast<u64>(address) % vector_bytes != 0)
        emulator::fail("misaligned vector store");
    *address = value;
}

template <class Item, class T>
void store_global_vector(Item* address, const T& value) {
    store_vector(reinterpret_cast<T*>(address), value);
}

template <class T>
void start_copy_to_shared(T* to, const T* from) {
    if ((reinterpret_cast<u64>(to) | reinterpret_cast<u64>(from)) % sizeof(T) != 0)
        emulator::fail("misaligned copy to shared memory");
    *to = *from;
}

template <class T>
void start_copy_to_shared_if(bool condition, T* to, const void* from) {
    if (condition)
        *to = *static_cast<const T*>(from);
}

inline void finish_copies_to_shared() {}

template <class T>
T* computed_once(T* address) {
    return address;
}

// A real read, so that it too must stay inside an allocation.
inline void prefetch_line(u64 address) {
    [[maybe_unused]] const u8 byte = *reinterpret_cast<const volatile u8*>(address);
}

constexpr bool has_bulk_copy = true;

struct alignas(8) Barrier {
    u16 arrivals;
    u16 missing;
    u32 phase;
};

inline void release_to_bulk_copies() {}

inline void init_barrier(Barrier& barrier, u32 arrivals) {
    barrier = {static_cast<u16>(arrivals), static_cast<u16>(arrivals), 0};
}

inline void arrive(Barrier& barrier) {
    emulator::yield();
    if (--barrier.missing != 0)
        return;
    barrier = {barrier.arrivals, barrier.arrivals, barrier.phase + 1};
    emulator::wake(&barrier);
}

inline void wait_for_phase(Barrier& barrier, u32 parity) {
    while (barrier.phase % 2 == parity)
        emulator::sleep_on(&barrier);
}

inline void start_bulk_copy(void* to, u64 from, u32 bytes, Barrier& /*barrier*/) {
    if ((reinterpret_cast<u64>(to) | from | bytes) % vector_bytes != 0)
        emulator::fail("misaligned bulk copy");
    for (u32 word = 0; word < bytes / sizeof(u64); ++word)
        static_cast<volatile u64*>(to)[word] = reinterpret_cast<const u64*>(from)[word];
}

inline void start_bulk_prefetch(u64 from, u32 bytes) {
    if ((from | bytes) % vector_bytes != 0 || bytes == 0)
        emulator::fail("misaligned bulk prefetch");
    prefetch_line(from);
    prefetch_line(from + bytes - 1);
}

using emulator::arrive_at_cluster;
using emulator::wait_for_cluster;

inline void init_barrier_for_words(Barrier& barrier, u32 words) {
    init_barrier(barrier, words);
}

inline void send_to_block(u32 rank, u32* address, u32 word, Barrier& barrier) {
    *static_cast<u32*>(emulator::shared_memory_of_rank(address, rank)) = word;
    arrive(*static_cast<Barrier*>(emulator::shared_memory_of_rank(&barrier, rank)));
}

inline float half_bits_to_float(u16 bits) {
    return static_cast<float>(__builtin_bit_cast(_Float16, bits));
}

inline u16 float_to_half_bits(float value) {
    return __builtin_bit_cast(u16, static_cast<_Float16>(value));
}

inline float bfloat16_bits_to_float(u16 bits) {
    return __builtin_bit_cast(float, u32{bits} << 16);
}

inline u16 float_to_bfloat16_bits(float value) {
    const u32 bits = __builtin_bit_cast(u32, value);
    return static_cast<u16>(value != value ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

inline u32 floats_to_half_pair(float low, float high) {
    return u32{float_to_half_bits(high)} << 16 | float_to_half_bits(low);
}

inline u32 floats_to_bfloat16_pair(float low, float high) {
    return u32{float_to_bfloat16_bits(high)} << 16 | float_to_bfloat16_bits(low);
}

template <class Float>
Float smaller_number(Float left, Float right) {
    return static_cast<Float>(__builtin_fmin(left, right));
}

template <class Float>
Float larger_number(Float left, Float right) {
    return static_cast<Float>(__builtin_fmax(left, right));
}

template <class Float>
Float smaller_or_nan(Float left, Float right) {
    return __builtin_isunordered(left, right) ? left + right : smaller(left, right);
}

template <class Float>
Float larger_or_nan(Float left, Float right) {
    return __builtin_isunordered(left, right) ? left + right : larger(left, right);
}

inline u32 in_32_bits(u32 word) {
    return word;
}

inline u32 as_new(u32 word) {
    return word;
}

} // namespace jitprim

#endif
