// A histogram's edges in shared memory, where a thread searches for several samples at once.
#ifndef JITPRIM_BLOCK_STAGED_EDGES_CUH
#define JITPRIM_BLOCK_STAGED_EDGES_CUH

#include "../core/bins.cuh"

namespace jitprim {

// `Bins` is a BinsWithEdges. As in AllBins, the edges have several copies, to avoid bank conflicts.
template <class Bins, class Sample>
class StagedEdges {
    using Common = decltype(Bins{}.edge(0));
    // For float samples, each edge is rounded up to a float. That changes the result of no comparison.
    using Edge = Choose<is_same<Arithmetic<Sample>, float>, float, Common>;

public:
    // The block synchronises between this and the first search.
    JITPRIM_DEVICE StagedEdges(const Bins& edges, u32 bins, void* shared, u32 copies, u32 threads)
        : lower_(edges.edge(0)), upper_(edges.edge(bins)), staged_(static_cast<Edge*>(shared)), bins_(bins),
          copies_(copies) {
#pragma unroll 2
        for (u32 index = thread_index(); index < bins * copies; index += threads)
            staged_[index] = rounded_up(edges.edge(index >> count_trailing_zeros(copies)));
    }

    template <u32 count>
    JITPRIM_DEVICE void find(const Sample (&samples)[count], u32 (&bins)[count]) const {
        const u32 stride = copies_ * sizeof(Edge);
        const u8* const first = reinterpret_cast<const u8*>(staged_);
        u32 bytes[count];
#pragma unroll
        for (u32 one = 0; one < count; ++one)
            bytes[one] = (lane_index() & (copies_ - 1)) * sizeof(Edge);
#pragma unroll 1
        for (u32 length = bins_; length > 1; length -= length / 2) {
            const u32 step = length / 2 * stride;
#pragma unroll
            for (u32 one = 0; one < count; ++one) {
                if (*reinterpret_cast<const Edge*>(first + step + bytes[one]) <= convert<Edge>(samples[one]))
                    bytes[one] += step;
            }
        }
#pragma unroll
        for (u32 one = 0; one < count; ++one) {
            const bool is_inside = Bins::lies_between(lower_, convert<Common>(samples[one]), upper_);
            bins[one] = is_inside ? bytes[one] >> count_trailing_zeros(stride) : bins_;
        }
    }

private:
    static JITPRIM_DEVICE Edge rounded_up(const Common& edge) {
        if constexpr (is_same<Edge, Common>) {
            return edge;
        } else {
            const auto nearest = static_cast<float>(edge);
            return nearest < edge ? from_bytes<float>(from_bytes<i32>(nearest) + (nearest < 0 ? -1 : 1)) : nearest;
        }
    }

    Common lower_;
    Common upper_;
    Edge* staged_;
    u32 bins_;
    u32 copies_;
};

// Replaces StagedEdges for bins that have no edges.
struct NoEdges {
    template <class... Unused>
    JITPRIM_DEVICE explicit NoEdges(const Unused&... /*unused*/) {}
};

} // namespace jitprim

#endif
