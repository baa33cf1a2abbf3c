#include "algorithms/binning.hpp"

#include "core/view_axis.cuh"
#include "jit/arguments.hpp"
#include "runtime/context.hpp"
#include "runtime/error.hpp"

#include <bit>

namespace jitprim {
namespace {

constexpr Computed<Partitions> partitions_parameter{Role<Partitions>{"partitions of the bins"}};
constexpr Computed<ViewAxis> sample_rows_parameter{Role<ViewAxis>{"rows of the samples"}};
constexpr Computed<ViewAxis> value_rows_parameter{Role<ViewAxis>{"rows of the values"}};
constexpr Computed<TallyLaunch> tally_parameter{Role<TallyLaunch>{"tally"}};
constexpr Computed<TurnsLaunch> turns_parameter{Role<TurnsLaunch>{"turns"}};

JITPRIM_POLICY(BinningPolicy, has_values, has_edges, edge_bytes, value_bytes, total_bytes, may_sort);
// With atomics, a lane loads `loads_per_lane` times `vector_items` samples at once.
JITPRIM_POLICY(TallyPolicy, loads_per_lane, vector_items, counts_bytes);
JITPRIM_POLICY(TurnsPolicy, rows_per_turn, starts_from_zero);
// The numbers of the kernels, or `absent`.
JITPRIM_POLICY(BinningKernels, find_partitions, fold_in_turns, join_tables, start_totals, tally, finish_totals);
constexpr u32 absent = ~0U;

// A block's counters have 32 bits. Where blocks divide the bins among them, each reads up to twelve times this many
// samples.
constexpr u64 most_samples_per_block = u64{1} << 28;

constexpr u64 most_frequent_bins = 8192;

// Whether atomics give the same bits in any order.
bool is_exact_by_atomics(u32 kind, const Type& total) {
    if (total.is_storage() || total.size < sizeof(u32))
        return false;
    if (kind == JITPRIM_MINIMUM_OR_NAN || kind == JITPRIM_MAXIMUM_OR_NAN)
        return true;
    return total.is_integer() && (kind == CCCL_PLUS || kind == CCCL_MINIMUM || kind == CCCL_MAXIMUM ||
                                  kind == CCCL_BIT_AND || kind == CCCL_BIT_OR || kind == CCCL_BIT_XOR);
}

void choose_tally(SourceWriter& source, const BinningParts& parts) {
    // One large block a multiprocessor has room for the most bins, and the fewest copies to add up.
    const Request& request = source.request();
    choose_block(source, {.warps_per_block = 32, .blocks_per_sm = 1});
    const Iterator& array = request[parts.samples].fetcher();
    const bool loads_vectors = !parts.values && array.is_array() && !array.value.is_storage();
    const auto vector_items = static_cast<u32>(loads_vectors ? vector_bytes / array.value.size : 1);
    const bool counts_bytes = vector_items == vector_bytes;
    const u32 tuned = counts_bytes ? 64 : loads_vectors ? smaller(4 * vector_items, 16U) : 8;
    source.add_policy(
        TallyPolicy{.loads_per_lane = larger(choose_items_per_lane(request, tuned, 64) / vector_items, 1U),
                    .vector_items = vector_items,
                    .counts_bytes = counts_bytes});
}

u32 slot_bytes(const Run& run) {
    return run.policy<BinningPolicy>().total_bytes + (run.policy<TurnsPolicy>().starts_from_zero != 0 ? 0 : 1);
}

// An operator may declare some shared memory too.
u32 shared_room(const Run& run) {
    return most_dynamic_shared_bytes(run.request) - 1024;
}

// A sort of n passes tells 256^n partitions apart. Larger tables mean fewer partitions, and so fewer passes.
Partitions cut_into_partitions(u32 bins, u32 most_slots) {
    u32 slots = larger(bins, 2U);
    while (slots > most_slots)
        slots = static_cast<u32>(divide_up(slots, radix));
    // Small partitions would have too few items for a block.
    slots = larger(slots, std::min({bins, most_slots / 2, 8191U}));
    const auto shift = static_cast<u32>(std::bit_width(slots - 1));
    return {.bins = bins,
            .count = larger(static_cast<u32>(divide_up(bins, slots)), 1U),
            .partition_bins = slots,
            .slot_bits = static_cast<u32>(std::bit_width(slots)),
            .reciprocal = static_cast<u32>((u64{1} << (31 + shift)) / slots + 1),
            .shift = shift};
}

Launch thread_for_each(u64 count, bool overlaps_previous = false) {
    constexpr u32 threads = join_warps * warp_lanes;
    return {.blocks = larger(blocks_for(count, threads), 1U),
            .threads_per_block = threads,
            .overlaps_previous = overlaps_previous};
}

// As many copies of a table as fit, up to one for each lane, if the block has enough samples to pay for clearing them.
u32 copies_within(u64 room, u64 entries, u64 entry_bytes, u64 samples) {
    const u64 fitting = room / (entries * entry_bytes);
    return static_cast<u32>(std::bit_floor(smaller(fitting, std::clamp<u64>(samples / (4 * entries), 1, warp_lanes))));
}

// Shares out shared memory among the edges and the table of bins. Returns the bytes of both.
u32 lay_out_tables(const Run& run, TallyLaunch& launch, u64 bins, u64 blocks) {
    const auto& policy = run.policy<BinningPolicy>();
    const u64 samples_per_block = launch.items / blocks;
    const u64 part_bytes = policy.has_values != 0 ? policy.total_bytes : sizeof(u32);
    const bool counts_bytes = run.policy<TallyPolicy>().counts_bytes != 0;
    u64 room = run.dynamic_shared_room(run.policy<BinningKernels>().tally);
    if (policy.has_edges != 0 && !counts_bytes)
        launch.edge_copies = copies_within(room / 2, bins, policy.edge_bytes, samples_per_block);
    const u64 edge_bytes = bins * launch.edge_copies * policy.edge_bytes;
    room -= edge_bytes + vector_bytes;

    // Reading many samples a few times is quicker than an atomic in global memory for each.
    const u64 entries = counts_bytes ? 256 : larger<u64>(bins, 1);
    const u64 slices = divide_up(entries, room / part_bytes - 1);
    const u64 most_slices = samples_per_block < entries ? 1 : smaller<u64>(policy.has_values != 0 ? 4 : 6, blocks);
    const bool is_float_sum = run.policy<BinningKernels>().fold_in_turns != absent;
    u64 table_bytes = 0;
    if (slices <= most_slices && !is_float_sum) {
        launch.slices = static_cast<u32>(slices);
        launch.slice_bins = static_cast<u32>(divide_up(entries, slices));
        // Shared memory is taken from the L1 cache, which the loads in flight need, so only one copy may fill it.
        launch.copies = larger(copies_within(room / 2, launch.slice_bins + 1, part_bytes, samples_per_block), 1U);
        table_bytes = u64{launch.slice_bins + 1} * launch.copies * part_bytes;
    } else {
        const u64 slots =
            std::clamp<u64>(smaller(samples_per_block, room / 2 / (part_bytes + sizeof(u32))), 2, most_frequent_bins);
        launch.cache_bits = static_cast<u32>(std::bit_width(slots) - 1);
        table_bytes = (part_bytes + sizeof(u32)) << launch.cache_bits;
    }
    launch.edges_offset = static_cast<u32>(round_up(table_bytes, vector_bytes));
    return static_cast<u32>(launch.edges_offset + edge_bytes);
}

} // namespace

void write_binning(SourceWriter& source, const BinningParts& parts) {
    const Request& request = source.request();
    const bool is_sum = parts.op_kind == CCCL_PLUS && !parts.needs_use;
    const bool is_exact = !parts.needs_use && is_exact_by_atomics(parts.op_kind, parts.total);
    const bool has_atomics = is_exact || (is_sum && parts.total.is_float() && parts.total.size >= sizeof(float) &&
                                          request.determinism() == CCCL_NOT_GUARANTEED);
    const Type value = parts.values ? request[*parts.values].fetcher().value : uint8_type;
    const auto fetched = [&](const Parameter& input, Computed<ViewAxis> rows) {
        return nest("Fetched<{0}, {2}>", input, rows.as("ViewAxis"), parts.may_have_gaps);
    };
    const Parameter keys = nest("BinKeys<{}, {}>", fetched(Parts(source).input(parts.samples), sample_rows_parameter),
                                parts.bins, partitions_parameter.as("Partitions"));
    const Parameter values = fetched(parts.value_source, value_rows_parameter);
    source.parameter("count", spell_count(source, {parts.samples, parts.values.value_or(parts.samples)}));
    source.parameter("op", parts.op);
    source.parameter("sink", parts.sink);
    source.add_policy(BinningPolicy{.has_values = parts.values.has_value(),
                                    .has_edges = parts.edge_bytes != 0,
                                    .edge_bytes = parts.edge_bytes,
                                    .value_bytes = static_cast<u32>(value.size),
                                    .total_bytes = static_cast<u32>(parts.total.size),
                                    .may_sort = !has_atomics});

    BinningKernels kernels{absent, absent, absent, absent, absent, absent};
    u32 next_kernel = 0;
    const auto add_kernel = [&](std::string_view name, std::string_view kernel_template) {
        source.kernel(name, kernel_template);
        return next_kernel++;
    };
    if (has_atomics) {
        source.include("kernels/tally.cuh");
        source.parameter("keys", keys);
        source.parameter("values", values);
        source.parameter("tally", tally_parameter.as("TallyLaunch"));
        choose_tally(source, parts);
        kernels.tally = add_kernel("jitprim_tally", "Tally");
        if (parts.op_kind != CCCL_PLUS)
            kernels.start_totals = add_kernel("jitprim_start_totals", "StartTotals");
        if (!parts.totals_are_results)
            kernels.finish_totals = add_kernel("jitprim_finish_totals", "FinishTotals");
    } else {
        write_radix_kernels(source, {.keys = keys,
                                     .values = values,
                                     .keys_out = spell_sorted_keys(uint32_type),
                                     .values_out = spell_sorted_values(value),
                                     .key = uint32_type,
                                     .value = value});
        next_kernel = after_radix_kernels;
        kernels.find_partitions = add_kernel("jitprim_find_partitions", "FindPartitions");
    }
    if (!is_exact) {
        source.include("kernels/fold_in_turns.cuh");
        source.parameter("turns", turns_parameter.as("TurnsLaunch"));
        const u64 widest = larger(value.size, parts.total.size);
        source.add_policy(TurnsPolicy{.rows_per_turn = static_cast<u32>(std::clamp<u64>(64 / widest, 1, 8)),
                                      .starts_from_zero = is_sum});
        kernels.fold_in_turns = add_kernel("jitprim_fold_in_turns", "FoldInTurns");
        kernels.join_tables = add_kernel("jitprim_join_tables", "JoinTables");
    }
    source.add_policy(kernels);
}

Binning::Binning(const Run& run, const Job& job, ScratchLayout& layout) : job_(job) {
    const auto& kernels = run.policy<BinningKernels>();
    partitions_.bins = static_cast<u32>(job.bins);
    if (kernels.fold_in_turns != absent) {
        partitions_ = cut_into_partitions(partitions_.bins, shared_room(run) / slot_bytes(run));
        // A plan that may use atomics folds in turns only if that needs no sort.
        takes_turns_ = kernels.tally == absent || partitions_.count == 1;
    }
    if (takes_turns_)
        lay_out_turns(run, layout);
    else
        totals_ = layout.add(kernels.finish_totals == absent ? 0 : job.bins * run.policy<BinningPolicy>().total_bytes);
}

void Binning::lay_out_turns(const Run& run, ScratchLayout& layout) {
    const auto& policy = run.policy<BinningPolicy>();
    if (partitions_.count > 1) {
        const u32 end_bit = partitions_.slot_bits + static_cast<u32>(std::bit_width(partitions_.count - 1));
        const RadixPasses passes(
            run, {.items = job_.items, .begin_bit = partitions_.slot_bits, .end_bit = end_bit, .moves_values = true},
            layout);
        sorting_ = {passes, SpareArrays(layout, passes, sizeof(u32)), SpareArrays(layout, passes, policy.value_bytes),
                    layout.add((partitions_.count + 1) * sizeof(u64))};
    }
    // A block should have about as many items as it has slots to clear and to store.
    const u32 slots = partitions_.partition_bins;
    const u32 blocks_per_sm = 2 * (slots * slot_bytes(run) + 1024) <= shared_room(run) ? 2 : 1;
    const u64 least_items = larger(run.policy<TurnsPolicy>().rows_per_turn * turn_warps * warp_lanes, slots / 8);
    const u64 worthwhile = larger(divide_up(job_.items, least_items), smaller<u64>(job_.items, partitions_.count));
    blocks_ = static_cast<u32>(smaller<u64>(worthwhile, blocks_per_sm * multiprocessor_count(current_device())));
    const u64 all_slots = u64{blocks_ + partitions_.count} * slots;
    totals_ = layout.add(all_slots * policy.total_bytes);
    used_ = layout.add(all_slots * (slot_bytes(run) - policy.total_bytes));
    blocks_of_ = layout.add(partitions_.count * sizeof(BlockRange));
}

void Binning::enqueue(Run& run, bool may_count) const {
    const ViewAxis rows = device_axis({job_.rows.length, static_cast<i64>(job_.rows.gap)});
    run.set(partitions_parameter, partitions_);
    run.set(sample_rows_parameter, rows);
    run.set(value_rows_parameter, rows);
    std::byte* const scratch = run.acquire_scratch();
    if (takes_turns_)
        enqueue_turns(run, scratch, may_count ? job_.items : 0);
    else
        enqueue_atomics(run, scratch, may_count ? job_.items : 0);
}

void Binning::enqueue_turns(Run& run, std::byte* scratch, u64 items) const {
    const auto& kernels = run.policy<BinningKernels>();
    // The lanes of a bin share its tables. Few bins need many lanes, to keep the GPU busy.
    const u64 tables_per_bin = divide_up(blocks_, partitions_.count);
    const u32 lanes_per_bin = static_cast<u32>(std::bit_floor(
        std::clamp<u64>(smaller<u64>(tables_per_bin / 4, (1 << 17) / (partitions_.bins + 1)), 1, warp_lanes)));
    TurnsLaunch& launch = run.set(turns_parameter, {.items = items,
                                                    .blocks_of = reinterpret_cast<BlockRange*>(scratch + blocks_of_),
                                                    .tables = scratch + totals_,
                                                    .used = reinterpret_cast<u8*>(scratch + used_),
                                                    .lanes_per_bin = lanes_per_bin});
    if (items != 0 && sorting_) {
        launch.sorted_keys = static_cast<const u32*>(sorting_->keys.side(1, scratch));
        launch.sorted_values = sorting_->values.side(1, scratch);
        launch.starts = reinterpret_cast<u64*>(scratch + sorting_->starts);
        sorting_->passes.enqueue(run, scratch, sorting_->keys, sorting_->values);
        run.launch(kernels.find_partitions, thread_for_each(partitions_.count + 1, true));
    }
    if (items != 0) {
        run.launch(kernels.fold_in_turns, {.blocks = blocks_,
                                           .threads_per_block = turn_warps * warp_lanes,
                                           .overlaps_previous = sorting_.has_value(),
                                           .shared_bytes = partitions_.partition_bins * slot_bytes(run)});
    }
    run.launch(kernels.join_tables, thread_for_each(u64{partitions_.bins} * lanes_per_bin, items != 0));
}

void Binning::enqueue_atomics(Run& run, std::byte* scratch, u64 items) const {
    const auto& kernels = run.policy<BinningKernels>();
    const auto& block = run.policy<BlockPolicy>();
    const u64 item_bytes = vector_bytes / run.policy<TallyPolicy>().vector_items;
    TallyLaunch& launch = run.set(
        tally_parameter,
        {.items = items,
         .totals = kernels.finish_totals == absent ? const_cast<void*>(run.call[role::out].data) : scratch + totals_,
         .head_items = static_cast<u32>((0 - job_.address) % vector_bytes / item_bytes),
         .reads_vectors = job_.rows.gap == 0,
         .slices = 1});
    if (kernels.start_totals == absent)
        enqueue_zeroing(launch.totals, job_.bins * run.policy<BinningPolicy>().total_bytes, run.stream);
    else
        run.launch(kernels.start_totals, thread_for_each(job_.bins));

    if (items != 0) {
        // The blocks also share the check of the edges, which may far outnumber the samples.
        const u64 edges = run.policy<BinningPolicy>().has_edges != 0 ? job_.bins : 0;
        const u64 worthwhile = divide_up(larger(items, 4 * edges), u64{16} * threads_in(block));
        const u64 resident = u64{multiprocessor_count(current_device())} * block.blocks_per_sm;
        const u64 blocks = larger(smaller(worthwhile, resident), divide_up(items, most_samples_per_block));
        const u32 shared_bytes = lay_out_tables(run, launch, job_.bins, blocks);
        run.launch(kernels.tally, {.blocks = static_cast<u32>(blocks - blocks % launch.slices),
                                   .threads_per_block = threads_in(block),
                                   .shared_bytes = shared_bytes});
    }
    if (kernels.finish_totals != absent)
        run.launch(kernels.finish_totals, thread_for_each(job_.bins));
}

} // namespace jitprim
