// Every CUDA intrinsic and every line of PTX. The rest of the device code is plain C++17 on top of this file, which is
// what lets the tests run it on a CPU.
#ifndef JITPRIM_CORE_INTRINSICS_CUH
#define JITPRIM_CORE_INTRINSICS_CUH

#include "../core/integers.cuh"

#define JITPRIM_DEVICE __device__ __forceinline__
#define JITPRIM_NOT_INLINED __device__ __noinline__

// Defines the entry point `name`, which calls Kernel::run on its one parameter.
#define JITPRIM_KERNEL(name, Kernel)                                                                                   \
    extern "C" __global__ void __launch_bounds__(Kernel::threads_per_block, Kernel::blocks_per_sm)                     \
        name(const __grid_constant__ Kernel::Parameters parameters) {                                                  \
        Kernel::run(parameters);                                                                                       \
    }

namespace jitprim {

JITPRIM_DEVICE u32 thread_index() {
    return threadIdx.x;
}

JITPRIM_DEVICE u32 block_index() {
    return blockIdx.x;
}

JITPRIM_DEVICE u32 block_count() {
    return gridDim.x;
}

// For one-dimensional blocks. The compiler knows the range of the result, so this compiles faster than
// lane_in_any_block().
JITPRIM_DEVICE u32 lane_index() {
    return thread_index() % warp_lanes;
}

JITPRIM_DEVICE u32 lane_in_any_block() {
    u32 lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

// The block's one, uninitialised instance of T.
template <class T>
JITPRIM_DEVICE T& block_shared() {
    __shared__ T storage;
    return storage;
}

// The shared memory whose size the launch gives.
template <class T>
JITPRIM_DEVICE T* dynamic_shared() {
    extern __shared__ __align__(128) u64 launch_words[];
    return reinterpret_cast<T*>(launch_words);
}

JITPRIM_DEVICE void sync_block() {
    __syncthreads();
}

// A sync_block() that also tells whether any thread has voted true.
JITPRIM_DEVICE bool any_in_block(bool vote) {
    // The second vote tells the compiler that a branch on the answer keeps the warp together.
    return __any_sync(~0U, __syncthreads_or(vote)) != 0;
}

JITPRIM_DEVICE void sync_warp() {
    __syncwarp();
}

// wait_for_turn() blocks a warp until another warp of its block calls give_turn_to() for it. The waiting warp then sees
// what the other wrote. Only warps 1 to 15 may wait, and whole warps call both functions.
JITPRIM_DEVICE void wait_for_turn(u32 own_warp) {
    asm volatile("bar.sync %0, 64;" : : "r"(own_warp) : "memory");
}

JITPRIM_DEVICE void give_turn_to(u32 warp) {
    asm volatile("bar.arrive %0, 64;" : : "r"(warp) : "memory");
}

// The whole warp calls these three, and every lane gets the result.
JITPRIM_DEVICE u32 largest_in_warp(u32 word) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(all_lanes, word);
#else
    for (int bit = 1; bit < warp_lanes; bit *= 2)
        word = larger(word, __shfl_xor_sync(all_lanes, word, bit));
    return word;
#endif
}

JITPRIM_DEVICE u32 sum_in_warp(u32 word) {
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(all_lanes, word);
#else
    for (int bit = 1; bit < warp_lanes; bit *= 2)
        word += __shfl_xor_sync(all_lanes, word, bit);
    return word;
#endif
}

JITPRIM_DEVICE u32 lanes_with_same(u32 word) {
    return __match_any_sync(all_lanes, word);
}

JITPRIM_DEVICE u32 ballot(bool vote, u32 members = all_lanes) {
    return __ballot_sync(members, vote);
}

JITPRIM_DEVICE u32 shuffle_word(u32 word, u32 source_lane, u32 members) {
    return __shfl_sync(members, word, static_cast<int>(source_lane));
}

JITPRIM_DEVICE u32 shuffle_word_up(u32 word, u32 distance, u32 members) {
    return __shfl_up_sync(members, word, distance);
}

JITPRIM_DEVICE u32 shuffle_word_down(u32 word, u32 distance, u32 members) {
    return __shfl_down_sync(members, word, distance);
}

JITPRIM_DEVICE u32 shuffle_word_xor(u32 word, u32 lane_bits, u32 members) {
    return __shfl_xor_sync(members, word, static_cast<int>(lane_bits));
}

// Adds the count of the lane `distance` before this one, if there is such a lane. The whole warp calls this. As one
// statement, it compiles faster than two shuffles and a test.
JITPRIM_DEVICE u64 add_from_lane_before(u64 count, u32 distance) {
    asm volatile("{ .reg .b32 low, high; .reg .b64 other; .reg .pred exists;\n"
                 "mov.b64 {low, high}, %0;\n"
                 "shfl.sync.up.b32 low|exists, low, %1, 0, -1;\n"
                 "shfl.sync.up.b32 high, high, %1, 0, -1;\n"
                 "mov.b64 other, {low, high};\n"
                 "@exists add.u64 %0, %0, other; }"
                 : "+l"(count)
                 : "r"(distance));
    return count;
}

JITPRIM_DEVICE u32 count_ones(u32 bits) {
    return __popc(bits);
}

JITPRIM_DEVICE u32 count_ones(u64 bits) {
    return __popcll(bits);
}

// Gives 32 if no bit is set.
JITPRIM_DEVICE u32 count_leading_zeros(u32 bits) {
    return __clz(static_cast<int>(bits));
}

// Gives 32 if no bit is set.
JITPRIM_DEVICE u32 count_trailing_zeros(u32 bits) {
    return __clz(static_cast<int>(__brev(bits)));
}

JITPRIM_DEVICE u32 multiply_high(u32 left, u32 right) {
    return __umulhi(left, right);
}

JITPRIM_DEVICE u64 multiply_high(u64 left, u64 right) {
    return __umul64hi(left, right);
}

// Each hex digit of `selector`, from the lowest on, picks a byte of the result: 0 to 3 from `low`, 4 to 7 from `high`.
JITPRIM_DEVICE u32 pick_bytes(u32 low, u32 high, u32 selector) {
    u32 picked;
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(picked) : "r"(low), "r"(high), "r"(selector));
    return picked;
}

// A mask of the bits from `first` up. It has all bits if `first` is negative, and none if `first` is 32 or more.
JITPRIM_DEVICE u32 bits_from(i32 first) {
    return __funnelshift_lc(0, ~0U, larger(first, 0));
}

// Turns -0 into 0, and every NaN into 0x7fffffff. It keeps all other numbers, whatever the compile options.
JITPRIM_DEVICE float canonical(float value) {
    asm("add.rn.f32 %0, %0, 0f00000000;" : "+f"(value));
    return value;
}

// Adds the four products of the bytes of two words to `sum`, whose type says whether the bytes are signed.
template <class Sum>
JITPRIM_DEVICE Sum add_byte_products(u32 left, u32 right, Sum sum) {
    return __dp4a(static_cast<Sum>(left), static_cast<Sum>(right), sum);
}

// These three are within a few units in the last place, and flush subnormal numbers to 0.
JITPRIM_DEVICE float exp2_roughly(float exponent) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(exponent));
    return exponent;
}

JITPRIM_DEVICE float log2_roughly(float value) {
    asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
}

JITPRIM_DEVICE float reciprocal_roughly(float value) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
}

// Within two units in the last place.
JITPRIM_DEVICE float divide_roughly(float dividend, float divisor) {
    return __fdividef(dividend, divisor);
}

// Rounds once.
JITPRIM_DEVICE float fused_multiply_add(float left, float right, float addend) {
    return __fmaf_rn(left, right, addend);
}

// Rounds twice, where the compiler would be free to fuse the two steps.
JITPRIM_DEVICE double multiply_then_add(double left, double right, double addend) {
    return __dadd_rn(__dmul_rn(left, right), addend);
}

template <class T>
JITPRIM_DEVICE T atomic_add(T* address, T amount) {
    return atomicAdd(address, amount);
}

template <class T>
JITPRIM_DEVICE void atomic_min(T* address, T operand) {
    atomicMin(address, operand);
}

template <class T>
JITPRIM_DEVICE void atomic_max(T* address, T operand) {
    atomicMax(address, operand);
}

template <class T>
JITPRIM_DEVICE void atomic_and(T* address, T operand) {
    atomicAnd(address, operand);
}

template <class T>
JITPRIM_DEVICE void atomic_or(T* address, T operand) {
    atomicOr(address, operand);
}

template <class T>
JITPRIM_DEVICE void atomic_xor(T* address, T operand) {
    atomicXor(address, operand);
}

// Stores `word` if the address holds `expected`. Returns what it held.
template <class T>
JITPRIM_DEVICE T compare_and_swap(T* address, T expected, T word) {
    return atomicCAS(address, expected, word);
}

// An atomic add with acquire and release. It publishes what the thread has written or seen, and shows the thread what
// earlier callers published at this address.
JITPRIM_DEVICE u32 atomic_add_ordered(u32* address, u32 amount) {
    u32 old;
    asm volatile("atom.acq_rel.gpu.add.u32 %0, [%1], %2;" : "=r"(old) : "l"(address), "r"(amount) : "memory");
    return old;
}

// All threads of the GPU see the caller's earlier accesses before its later ones.
JITPRIM_DEVICE void fence_device() {
    __threadfence();
}

// Atomic among all blocks. They order no other access.
JITPRIM_DEVICE u64 load_relaxed(const u64* address) {
    u64 word;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(address) : "memory");
    return word;
}

JITPRIM_DEVICE void store_relaxed(u64* address, u64 word) {
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" : : "l"(address), "l"(word) : "memory");
}

// A conditional store with no branch. A branch would keep the assembler from grouping the loads before and after it.
JITPRIM_DEVICE void store_if(bool condition, u64* address, u64 word) {
    asm volatile("{ .reg .pred wanted; setp.ne.u32 wanted, %0, 0; @wanted st.global.u64 [%1], %2; }"
                 :
                 : "r"(u32{condition}), "l"(address), "l"(word));
}

// For global memory that the kernel has not written.
template <class T>
JITPRIM_DEVICE T load_unchanging(const T* address) {
    return __ldg(address);
}

// For a number in global memory that nobody will read again. It is the first to leave the caches.
template <class T>
JITPRIM_DEVICE T load_last_use(const T* address) {
    return __ldcs(address);
}

// Between two polls of what another block will write.
JITPRIM_DEVICE void pause() {
    asm volatile("nanosleep.u32 100;");
}

// A kernel launched to overlap the one before it must call this before it touches memory.
JITPRIM_DEVICE void wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// Lets such a kernel start on the multiprocessors that this one leaves free. It makes no writes visible.
JITPRIM_DEVICE void admit_next_kernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

template <class To, class From>
JITPRIM_DEVICE void copy_bytes(To& to, const From& from) {
    memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
}

// One 16-byte load, from an address with that alignment.
template <class T>
JITPRIM_DEVICE T load_vector(const T* address) {
    const uint4 words = *reinterpret_cast<const uint4*>(address);
    T value;
    copy_bytes(value, words);
    return value;
}

template <class T>
JITPRIM_DEVICE void store_vector(T* address, const T& value) {
    *reinterpret_cast<uint4*>(address) = reinterpret_cast<const uint4&>(value);
}

// The same for global memory. The compiler may split store_vector() into words, to share a store with other code, but
// it cannot split this one.
template <class Item, class T>
JITPRIM_DEVICE void store_global_vector(Item* address, const T& value) {
    uint4 words;
    copy_bytes(words, value);
    asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};"
                 :
                 : "l"(address), "r"(words.x), "r"(words.y), "r"(words.z), "r"(words.w));
}

// Keeps the compiler from recomputing an address in global memory at each use.
template <class T>
JITPRIM_DEVICE T* computed_once(T* address) {
    u64 global = __cvta_generic_to_global(address);
    asm("" : "+l"(global));
    return static_cast<T*>(__cvta_global_to_generic(global));
}

// Asks for the cache line at `address` to be brought into the L2 cache.
JITPRIM_DEVICE void prefetch_line(u64 address) {
    // CUDA 12.9's assembler crashes on some kernels for sm_120 that have this hint.
#if __CUDACC_VER_MAJOR__ >= 13 || __CUDA_ARCH__ < 1200
    asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#endif
}

JITPRIM_DEVICE u32 shared_address(const void* address) {
    return static_cast<u32>(__cvta_generic_to_shared(address));
}

// Copies 4, 8 or 16 aligned bytes from global memory, bypassing registers if the GPU can.
template <class T>
JITPRIM_DEVICE void start_copy_to_shared(T* to, const T* from) {
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) == vector_bytes)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" : : "r"(shared_address(to)), "l"(from) : "memory");
    else
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2;"
                     :
                     : "r"(shared_address(to)), "l"(from), "n"(sizeof(T))
                     : "memory");
#else
    if constexpr (sizeof(T) == vector_bytes)
        store_vector(to, load_vector(from));
    else
        *to = *from;
#endif
}

// The same for 4, 8 or 16 bytes. It has no branch, so a series of these copies can share the arithmetic on their
// addresses.
template <class T>
JITPRIM_DEVICE void start_copy_to_shared_if(bool condition, T* to, const void* from) {
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) == vector_bytes) {
        asm volatile(
            "{ .reg .pred wanted; setp.ne.u32 wanted, %0, 0; @wanted cp.async.cg.shared.global [%1], [%2], 16; }"
            :
            : "r"(u32{condition}), "r"(shared_address(to)), "l"(from)
            : "memory");
    } else {
        asm volatile(
            "{ .reg .pred wanted; setp.ne.u32 wanted, %0, 0; @wanted cp.async.ca.shared.global [%1], [%2], %3; }"
            :
            : "r"(u32{condition}), "r"(shared_address(to)), "l"(from), "n"(sizeof(T))
            : "memory");
    }
#else
    if (condition)
        *to = *static_cast<const T*>(from);
#endif
}

// Waits for the thread's own copies.
JITPRIM_DEVICE void finish_copies_to_shared() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

#if __CUDA_ARCH__ >= 900
constexpr bool has_bulk_copy = true;
#else
constexpr bool has_bulk_copy = false;
#endif

// In shared memory, from sm_90 on. A phase ends when the agreed number of threads have arrived and all bulk copies that
// name the barrier have landed. The next phase then begins. Threads that wait see what the arriving ones wrote before.
struct Barrier {
    u64 word;
};

// A thread calls this after it has used shared memory, and before a bulk copy may overwrite that memory.
JITPRIM_DEVICE void release_to_bulk_copies() {
#if __CUDA_ARCH__ >= 900
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
}

// Other threads may use the barrier after a sync_block().
JITPRIM_DEVICE void init_barrier(Barrier& barrier, u32 arrivals) {
#if __CUDA_ARCH__ >= 900
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" : : "r"(shared_address(&barrier)), "r"(arrivals) : "memory");
    release_to_bulk_copies();
#endif
}

JITPRIM_DEVICE void arrive(Barrier& barrier) {
#if __CUDA_ARCH__ >= 900
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" : : "r"(shared_address(&barrier)) : "memory");
#endif
}

// Waits for the end of a phase. `parity` is the lowest bit of the phase's number, and phases count from 0.
JITPRIM_DEVICE void wait_for_phase(Barrier& barrier, u32 parity) {
#if __CUDA_ARCH__ >= 900
    for (u32 is_done = 0; is_done == 0;) {
        asm volatile("{ .reg .pred done; mbarrier.try_wait.parity.shared.b64 done, [%1], %2; selp.u32 %0, 1, 0, done; }"
                     : "=r"(is_done)
                     : "r"(shared_address(&barrier)), "r"(parity)
                     : "memory");
    }
#endif
}

// One thread copies whole, aligned vectors from global to shared memory. It must arrive at `barrier` afterwards.
JITPRIM_DEVICE void start_bulk_copy(void* to, u64 from, u32 bytes, Barrier& barrier) {
#if __CUDA_ARCH__ >= 900
    asm volatile("mbarrier.expect_tx.shared.b64 [%3], %2;\n"
                 "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                 :
                 : "r"(shared_address(to)), "l"(from), "r"(bytes), "r"(shared_address(&barrier))
                 : "memory");
#endif
}

// One thread asks for whole, aligned vectors to be brought into the L2 cache.
JITPRIM_DEVICE void start_bulk_prefetch(u64 from, u32 bytes) {
#if __CUDA_ARCH__ >= 900
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" : : "l"(from), "r"(bytes) : "memory");
#endif
}

// Sets a barrier up so that its first phase ends when the blocks of the cluster have sent it `words` words.
JITPRIM_DEVICE void init_barrier_for_words(Barrier& barrier, u32 words) {
#if __CUDA_ARCH__ >= 900
    asm volatile("mbarrier.init.shared.b64 [%0], 1;\n"
                 "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;\n"
                 "fence.mbarrier_init.release.cluster;"
                 :
                 : "r"(shared_address(&barrier)), "r"(words * 4)
                 : "memory");
#endif
}

// From sm_90 on, every thread of a cluster calls these two, in this order. They may then use the barriers that were set
// up before.
JITPRIM_DEVICE void arrive_at_cluster() {
#if __CUDA_ARCH__ >= 900
    asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
#endif
}

JITPRIM_DEVICE void wait_for_cluster() {
#if __CUDA_ARCH__ >= 900
    asm volatile("barrier.cluster.wait;" ::: "memory");
#endif
}

// Stores a word at the same place in the shared memory of a block of the cluster, and counts it at that block's
// barrier.
JITPRIM_DEVICE void send_to_block(u32 rank, u32* address, u32 word, Barrier& barrier) {
#if __CUDA_ARCH__ >= 900
    asm volatile("{ .reg .b32 to, counter;\n"
                 "mapa.shared::cluster.u32 to, %0, %3;\n"
                 "mapa.shared::cluster.u32 counter, %2, %3;\n"
                 "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b32 [to], %1, [counter]; }"
                 :
                 : "r"(shared_address(address)), "r"(word), "r"(shared_address(&barrier)), "r"(rank)
                 : "memory");
#endif
}

JITPRIM_DEVICE float half_bits_to_float(u16 bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}

// Written as a shift, this would take two instructions for the upper half of a word.
JITPRIM_DEVICE float bfloat16_bits_to_float(u16 bits) {
    float value;
    asm("mov.b32 %0, {0, %1};" : "=f"(value) : "h"(bits));
    return value;
}

JITPRIM_DEVICE u16 float_to_half_bits(float value) {
    u16 bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}

JITPRIM_DEVICE u16 float_to_bfloat16_bits(float value) {
#if __CUDA_ARCH__ >= 800
    u16 bits;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
#else
    const u32 bits = __float_as_uint(value);
    return value != value ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
#endif
}

// These two round two floats at once. The first gets the low bits.
JITPRIM_DEVICE u32 floats_to_half_pair(float low, float high) {
#if __CUDA_ARCH__ >= 800
    u32 bits;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(high), "f"(low));
    return bits;
#else
    return u32{float_to_half_bits(high)} << 16 | float_to_half_bits(low);
#endif
}

JITPRIM_DEVICE u32 floats_to_bfloat16_pair(float low, float high) {
#if __CUDA_ARCH__ >= 800
    u32 bits;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(high), "f"(low));
    return bits;
#else
    return u32{float_to_bfloat16_bits(high)} << 16 | float_to_bfloat16_bits(low);
#endif
}

// These four return the other operand where one is NaN.
JITPRIM_DEVICE float smaller_number(float left, float right) {
    return fminf(left, right);
}

JITPRIM_DEVICE double smaller_number(double left, double right) {
    return fmin(left, right);
}

JITPRIM_DEVICE float larger_number(float left, float right) {
    return fmaxf(left, right);
}

JITPRIM_DEVICE double larger_number(double left, double right) {
    return fmax(left, right);
}

// These give NaN where either operand is NaN.
template <class Float>
JITPRIM_DEVICE Float smaller_or_nan(Float left, Float right) {
    return left != left || left <= right ? left : right;
}

template <class Float>
JITPRIM_DEVICE Float larger_or_nan(Float left, Float right) {
    return left != left || left >= right ? left : right;
}

#if __CUDA_ARCH__ >= 800
JITPRIM_DEVICE float smaller_or_nan(float left, float right) {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(left) : "f"(right));
    return left;
}

JITPRIM_DEVICE float larger_or_nan(float left, float right) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(left) : "f"(right));
    return left;
}
#endif

// Keeps the compiler from narrowing the arithmetic that gave `word` to 16 bits.
JITPRIM_DEVICE u32 in_32_bits(u32 word) {
    asm("" : "+r"(word));
    return word;
}

// Makes the compiler recompute what depends on `word`, instead of keeping earlier results in registers.
JITPRIM_DEVICE u32 as_new(u32 word) {
    asm volatile("" : "+r"(word));
    return word;
}

} // namespace jitprim

#endif
