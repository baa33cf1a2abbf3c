// The host side of grid/one_pass.cuh: which frame an algorithm gets, and how that is tuned and launched.
#pragma once

#include "algorithms/roles.hpp"
#include "grid/one_pass_launch.cuh"

#include <vector>

namespace jitprim {

constexpr u32 longest_selected_run = 63;

struct OnePassInput {
    IteratorRole role;
    Type value; // what the steps make of each item
};

// The sizes of the types of an algorithm's steps. The kernels assert that they are right.
struct OnePassTypes {
    std::vector<OnePassInput> inputs;
    IteratorRole each_result; // the output that has one item for each input item, if there is one
    u64 total_bytes;
    u64 tile_total_bytes;
    u64 note_bytes;
    u32 longest_run = ~0U; // Steps that keep a bit for each item of a lane have a limit.
    // If not 0, the ring holds the items as they are fetched, and the steps give a result of this size for each.
    u64 result_bytes = 0;
};

template <class Size>
u64 sum_over_inputs(const OnePassTypes& types, Size size) {
    u64 sum = 0;
    for (const OnePassInput& input : types.inputs)
        sum += size(input);
    return sum;
}

// The size of an item before it is mapped: of one input, or of all together.
inline u64 fetched_bytes(const Request& request, const OnePassInput& input) {
    return request[input.role].fetcher().value.size;
}

inline u64 fetched_bytes(const Request& request, const OnePassTypes& types) {
    return sum_over_inputs(types, [&](const OnePassInput& input) { return fetched_bytes(request, input); });
}

// `total_bytes` is the size of what a tile publishes.
JITPRIM_POLICY(OnePassPolicy, uses_ring, warps_per_tile, total_bytes);

// Adds the parameters `launch` and `count`, and the policies of the frame.
void write_one_pass(SourceWriter& source, const OnePassTypes& types);

// One pass over the call's `count` items. An empty input still takes one tile.
class OnePass {
public:
    explicit OnePass(Run& run);

    [[nodiscard]] const ScratchLayout& layout() const { return layout_; }

    [[nodiscard]] bool has_one_block() const;

    // Runs kernel 0 of the plan. An algorithm that adds to the layout acquires the scratch itself.
    void enqueue() const { enqueue(run_.acquire_scratch()); }
    void enqueue(std::byte* scratch) const;

private:
    Run& run_;
    u32 tiles_;
    u64 words_;
    ScratchLayout layout_;
};

// The whole run of an algorithm that writes how many items it has kept to `counts`.
void enqueue_compaction(Run& run, IteratorRole counts);

} // namespace jitprim
