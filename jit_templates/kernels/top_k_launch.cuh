// What the host tells the kernels of top-k. Host and device both include this.
#ifndef JITPRIM_KERNELS_TOP_K_LAUNCH_CUH
#define JITPRIM_KERNELS_TOP_K_LAUNCH_CUH

#include "../core/integers.cuh"

namespace jitprim {

// The largest k for which a few lanes, or a warp, take a segment.
constexpr u32 most_lane_k = 32;
constexpr u32 most_warp_k = 128;

// A block finds this many of the best items at once. For a larger k it reads the whole segment several times.
constexpr u32 most_block_k = 2048;

// Lanes find this many items in one round. The first round takes about half as long as each later one.
constexpr u32 network_words = 8;

JITPRIM_PORTABLE u32 lane_effort(u32 k) {
    return (k + network_words - 1) / network_words * 2 - 1;
}

// The most items that one lane takes of a segment of one size. With offsets, a lane takes up to twice as many.
constexpr u32 most_lane_items = 128;

// A long segment gets a tree of maxima. Each is that of a group of items, or of a group of maxima of the level below.
constexpr u32 group_items = 128;
constexpr u32 maxima_tile_items = group_items * group_items;
constexpr u32 maxima_warps = 16;

// Up to this many items or maxima, reading them all is quicker than going through another level.
constexpr u32 longest_without_maxima = 8192;

// The levels that a segment gets above its items. A level helps only if it has more than k maxima.
JITPRIM_PORTABLE u32 maxima_levels(u64 length, u32 k) {
    u32 levels = 0;
    for (; levels < 2 && k <= most_block_k && length > longest_without_maxima && length / group_items > k;
         length /= group_items)
        ++levels;
    return levels;
}

constexpr u64 no_maxima = ~u64{0};

struct LongSegment {
    u64 segment;
    u64 first_tile; // the first tile of its maxima, or `no_maxima`
};

struct MaximaTile {
    u64 segment;
    u64 number; // in its segment
};

// What the first kernel finds out about segments with offsets. It starts as zeros.
struct TopKCensus {
    u64 long_segments;
    u64 tiles;
};

struct TopKLaunch {
    u64 items;
    u64 segments;
    u64 longest_for_warp;
    // The first level has `group_items` ranks for each tile. The second has one rank for each tile, but room for four,
    // so that each segment's ranks can be aligned.
    void* maxima[2];

    // With offsets, the long segments are listed here. Segments of one size need no list, since each has
    // `tiles_per_segment` tiles.
    TopKCensus* census;
    LongSegment* long_segments;
    u64 most_long_segments;
    MaximaTile* tiles;
    u64 most_tiles;
    u32 tiles_per_segment;

    u32 k;
    u32 is_whole; // All items are one segment.
    u32 segments_per_warp;
    u32 lanes_per_segment; // 0 unless lanes take the short segments
    u32 warp_bytes;        // of shared memory
    u32 segments_ahead;    // how far a warp prefetches
    u32 items_ahead;
    u32 most_finalists;  // a power of two, at least k
    u32 most_candidates; // in a block's list
};

// ---- Shared memory ----

// The lanes' results come first, and then their segments.
JITPRIM_PORTABLE u32 lane_results_bytes(u32 k) {
    return (k + network_words - 1) / network_words * network_words * (warp_lanes + 1) * u32{sizeof(u32)} + vector_bytes;
}

// The room that a segment of `vectors` vectors gets. It holds whole quads, which are two vectors of 8-byte keys. An odd
// number of vectors for each lane avoids bank conflicts.
JITPRIM_PORTABLE u32 staged_vectors(u32 vectors, u32 key_bytes, u32 lanes) {
    const u32 of_quads = key_bytes == 8 ? larger(vectors + vectors % 2, 2U) : vectors;
    return ((of_quads + lanes - 1) & (0 - lanes)) | lanes;
}

constexpr u32 warp_chunk_items = 4096;
constexpr u32 warp_queue_words = warp_lanes + group_items;

// A warp's shared memory holds the list of the best, the queue, and a rank for each quad of a chunk.
JITPRIM_PORTABLE u32 top_of_warp_bytes(u32 k, u64 longest, u32 rank_bytes, u32 word_bytes) {
    const u64 quads = round_up(smaller<u64>(longest, warp_chunk_items), 8 * group_items) / 4;
    return static_cast<u32>((round_up(k, warp_lanes) + warp_queue_words) * word_bytes + quads * rank_bytes);
}

// A block's tables come first, then its candidates, a word for each of its rounds, and the numbers of k groups.
constexpr u32 top_of_block_table_bytes = 2688;

JITPRIM_PORTABLE u32 top_of_block_bytes(u32 k, u32 candidates, u32 round_groups, u32 word_bytes) {
    return top_of_block_table_bytes + (candidates + k / round_groups + 1) * word_bytes + k * u32{sizeof(u32)};
}

} // namespace jitprim

#endif
