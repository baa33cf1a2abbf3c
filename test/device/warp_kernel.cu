// A user's kernel over <jitprim/warp_reduce.cuh>, for warp_reduce_test.cpp.
#include <jitprim/warp_reduce.cuh>

// Trivially copyable, with no default constructor.
struct Affine {
    unsigned scale;
    unsigned shift;

    __device__ Affine(unsigned its_scale, unsigned its_shift) : scale(its_scale), shift(its_shift) {}
};

// The emulator's blocks have one dimension.
static __device__ unsigned thread_in_block() {
#ifdef __CUDA_ARCH__
    return threadIdx.y * blockDim.x + threadIdx.x;
#else
    return jitprim::thread_index();
#endif
}

struct Kernel {
    static constexpr unsigned threads_per_block = 64;
    static constexpr unsigned blocks_per_sm = 1;

    struct Parameters {
        const Affine* items;
        const unsigned char* flags;
        Affine* results; // by width, form and thread
    };

    template <unsigned width = 1>
    static __device__ void run(const Parameters& parameters) {
        using Warp = jitprim::WarpReduce<width>;
        const auto compose = [](Affine first, Affine then) {
            return Affine(first.scale * then.scale, first.shift * then.scale + then.shift);
        };
        const unsigned thread = thread_in_block();
        const Affine item = parameters.items[thread];
        const bool flag = parameters.flags[thread] != 0;
        Affine* const results = parameters.results + (width - 1) * 4 * threads_per_block + thread;

        results[0] = Warp::reduce(item, compose);
        if (Warp::index_in_warp() < Warp::per_warp)
            results[threads_per_block] = Warp::reduce(item, compose, (width + 1) / 2);
            // Neighbouring logical warps take the two forms in opposite orders.
#pragma unroll 1
        for (unsigned turn = 0; turn < 2; ++turn) {
            if (turn == Warp::index_in_warp() % 2)
                results[2 * threads_per_block] = Warp::head_segmented(item, flag, compose);
            else
                results[3 * threads_per_block] = Warp::tail_segmented(item, flag, compose);
        }
        if constexpr (width < 32)
            run<width + 1>(parameters);
    }
};

JITPRIM_KERNEL(reduce_every_width, Kernel)
