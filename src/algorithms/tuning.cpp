#include "algorithms/tuning.hpp"

#include "runtime/context.hpp"
#include "runtime/error.hpp"

#include <bit>

namespace jitprim {
namespace {

u32 most_resident_blocks(u32 target, u32 warps_per_block) {
    const bool is_data_centre = target == 80 || has_large_shared_memory(target);
    const bool has_few_warps = target == 75 || target == 107;
    const u32 resident_warps = has_few_warps ? 32 : is_data_centre ? 64 : 48;
    return smaller(resident_warps / warps_per_block, is_data_centre && !has_few_warps ? 32U : 16U);
}

void require_within(u64 shared_bytes, u64 limit) {
    if (shared_bytes > limit)
        throw_invalid("env.tuning needs {} bytes of shared memory a block, past the limit of {}: lower {} or {}",
                      shared_bytes, limit, overrides::threads.name, overrides::items.name);
}

} // namespace

bool has_overrides(const Request& request) {
    return request.has(overrides::threads) || request.has(overrides::items) || request.has(overrides::blocks);
}

BlockPolicy choose_block(SourceWriter& source, const BlockPolicy& tuned, u32 fixed_warps) {
    const Request& request = source.request();
    const u32 threads =
        request.value_or(overrides::threads, (fixed_warps != 0 ? fixed_warps : tuned.warps_per_block) * warp_lanes);
    if (threads % warp_lanes != 0 || threads == 0 || threads > 1024)
        throw_invalid("env.tuning.{} is {}, and must be a multiple of 32, up to 1024", overrides::threads.name,
                      threads);
    const u32 warps = threads / warp_lanes;
    const u32 most = most_resident_blocks(request.target, warps);
    // If the block's size is overridden, keep the registers per thread that the table implies.
    const u32 blocks =
        request.value_or(overrides::blocks, std::clamp(tuned.blocks_per_sm * tuned.warps_per_block / warps, 1U, most));
    if (blocks == 0 || blocks > most)
        throw_invalid("env.tuning.{} is {}, and sm_{} holds {} blocks of {} threads", overrides::blocks.name, blocks,
                      request.target, most, threads);
    return source.add_policy(BlockPolicy{.warps_per_block = warps, .blocks_per_sm = blocks});
}

u32 blocks_with_extra(const SourceWriter& source, u32 extra) {
    const Request& request = source.request();
    const auto block = source.policy<BlockPolicy>();
    if (!has_large_shared_memory(request.target) || has_overrides(request))
        return block.blocks_per_sm;
    return smaller(block.blocks_per_sm + extra, most_resident_blocks(request.target, block.warps_per_block));
}

u32 blocks_for(u64 count, u32 items_per_block) {
    constexpr u64 most_blocks = (u64{1} << 31) - 1;
    if (count > most_blocks * items_per_block)
        throw_invalid("the count passes the {} items that one call can take, of these types",
                      most_blocks * items_per_block);
    return static_cast<u32>(divide_up(count, items_per_block));
}

u32 choose_items_per_lane(const Request& request, u32 tuned, u32 most) {
    const u32 items = request.value_or(overrides::items, tuned);
    if (!std::has_single_bit(items) || items > most)
        throw_invalid("env.tuning.{} is {}, and must be a power of two, up to {} for this call", overrides::items.name,
                      items, most);
    return items;
}

void require_tile_kept_for_determinism(const Request& request) {
    for (const Mode mode : {overrides::threads, overrides::items}) {
        if (request.determinism() == CCCL_GPU_TO_GPU && request.has(mode))
            throw_invalid("env.tuning.{} would change the bits that JITPRIM_GPU_TO_GPU fixes", mode.name);
    }
}

u64 tile_bytes(u64 item_bytes, u32 items_per_lane) {
    const u64 items = item_bytes * warp_lanes * items_per_lane;
    return items + smaller<u64>(items / 8, u64{warp_lanes} * vector_bytes);
}

void require_shared_memory(const BlockPolicy& block, u64 bytes_per_warp, u64 further_bytes) {
    require_within(block.warps_per_block * bytes_per_warp + further_bytes, most_static_shared_bytes);
}

u32 most_dynamic_shared_bytes(const Request& request) {
    return (request.target == 75 ? 63U : has_large_shared_memory(request.target) ? 227U : 99U) << 10;
}

void require_dynamic_shared_memory(const Request& request, u64 bytes) {
    require_within(bytes, most_dynamic_shared_bytes(request));
}

u32 prefetch_distance(u64 bytes_each) {
    // Far enough to hide the slowest loads, and near enough to stay in the L2 cache.
    constexpr u64 bytes_per_multiprocessor = 16 << 10;
    return static_cast<u32>(bytes_per_multiprocessor * multiprocessor_count(current_device()) / bytes_each);
}

} // namespace jitprim
