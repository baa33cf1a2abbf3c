#include "algorithms/rows.hpp"

#include "algorithms/tuning.hpp"
#include "runtime/error.hpp"

#include <bit>

namespace jitprim {
namespace {

// A lane holds at most this many bytes of values for one row, and for all of its rows.
constexpr u64 most_row_bytes = 32;
constexpr u64 most_run_bytes = 256;
constexpr u32 most_rows_per_lane = 32;
constexpr u32 most_pieces_per_lane = 4;

// What the arrays of rows in a request allow and cost.
struct RowArrays {
    u64 piece_items = vector_bytes;
    u64 column_bytes = 0; // the bytes that the inputs have for one column
    u64 row_bytes = 0;    // the bytes of the inputs that have one item per row
    u64 widest_input = 1;
    RowsClass::Size size = RowsClass::narrow;

    void add(const Iterator& iterator, bool is_input) {
        const Type& item = iterator.value;
        if (iterator.kind == IteratorKind::rows) {
            // Outputs are added after the inputs. A much wider output stores each piece in two parts, which costs less
            // than narrowing the loads to 4 bytes.
            const u64 alignment = iterator.rows_class().alignment;
            const bool stores_twice = !is_input && alignment == vector_bytes && item.size >= 4 * widest_input;
            const u64 piece_bytes = stores_twice ? 2 * alignment : alignment;
            piece_items = smaller(piece_items, piece_bytes % item.size == 0 ? piece_bytes / item.size : 1);
            column_bytes += is_input ? item.size : 0;
            if (is_input && item.size >= widest_input)
                std::tie(widest_input, size) = std::pair(item.size, iterator.rows_class().size);
        } else if (iterator.has_rows()) {
            for (const auto& [label, part] : iterator.parts.entries)
                add(part, is_input);
        } else if (is_input) {
            row_bytes += item.size;
        }
    }
};

bool has_aligned_pieces(const Items& items, u64 piece_items) {
    if (items.kind != IteratorKind::rows)
        return std::ranges::all_of(
            items.parts, [&](const Items& part) { return !part.has_rows() || has_aligned_pieces(part, piece_items); });
    const Items& base = items.parts[0];
    const u32 alignment = dividing_power(static_cast<u32>(piece_items * base.value.size), vector_bytes);
    return base.kind != IteratorKind::pointer || (base.address() | items.step * base.value.size) % alignment == 0;
}

// Fewer strips keep more of a row in one warp. More are worth it only where they leave far fewer lanes idle.
u32 group_lanes_for(u64 lanes, u32 most) {
    const auto busy_lanes = [&](u64 group) { return lanes * (warp_lanes / group) / divide_up(lanes, group); };
    const u64 fewest_strips = divide_up(lanes, most);
    u64 best = divide_up(lanes, fewest_strips);
    for (u64 strips = fewest_strips + 1; strips <= 2 * fewest_strips && busy_lanes(best) < 3 * warp_lanes / 4;
         ++strips) {
        if (const u64 group = divide_up(lanes, strips); busy_lanes(group) > busy_lanes(best))
            best = group;
    }
    return static_cast<u32>(best);
}

} // namespace

bool has_rows(const Request& request) {
    return std::ranges::any_of(request.iterators.entries, [](const auto& entry) { return entry.value.has_rows(); });
}

RowPolicy choose_row_policy(SourceWriter& source, const RowNeeds& needs) {
    const Request& request = source.request();
    RowArrays arrays;
    for (const auto& [label, iterator] : request.iterators.entries) {
        const bool is_input = label == "in" || label == "in2";
        if (is_input || iterator.has_rows())
            arrays.add(iterator, is_input);
    }
    const u64 most_columns = std::bit_floor(larger<u64>(most_row_bytes / needs.value_bytes, 1));
    const u64 piece_items = smaller(arrays.piece_items, most_columns);
    // Rows that are not aligned get several small pieces in place of one vector.
    const u64 columns = std::clamp<u64>(vector_bytes / arrays.widest_input, piece_items, most_columns);
    const bool has_one_piece = needs.keeps_order || (arrays.size == RowsClass::narrow && piece_items > 1);
    const u64 pieces = has_one_piece ? 1 : smaller<u64>(std::bit_floor(columns / piece_items), most_pieces_per_lane);
    const u64 lane_bytes = pieces * piece_items * arrays.column_bytes;
    const u64 rows = smaller(needs.bytes_in_flight / larger(lane_bytes, arrays.row_bytes),
                             most_run_bytes / (pieces * piece_items * needs.value_bytes));
    const auto tuned_rows = static_cast<u32>(std::bit_floor(std::clamp<u64>(rows, 1, most_rows_per_lane)));
    return source.add_policy(RowPolicy{.pieces_per_lane = static_cast<u32>(pieces),
                                       .piece_items = static_cast<u32>(piece_items),
                                       .rows_per_lane = choose_items_per_lane(request, tuned_rows, most_rows_per_lane),
                                       .stages_rows = arrays.size == RowsClass::narrow});
}

RowLayout lay_out_rows(const Run& run, u32 most_group_lanes) {
    const auto& policy = run.policy<RowPolicy>();
    const std::span<const Member> members = run.call.algorithm().members;
    const char* first_name = nullptr;
    RowLayout layout{.is_aligned = 1};
    for (std::size_t row = 0; row < members.size(); ++row) {
        const Items* const items = members[row].takes_rows ? run.call.at<Items>(row) : nullptr;
        if (items == nullptr || !items->has_rows())
            continue;
        if (first_name == nullptr)
            std::tie(first_name, layout.width) = std::pair(members[row].info.name, items->width);
        if (items->width != layout.width)
            throw_invalid("{} has rows of {} items, and {} has rows of {}", members[row].info.name, items->width,
                          first_name, layout.width);
        layout.is_aligned &= layout.width % policy.piece_items == 0 && has_aligned_pieces(*items, policy.piece_items);
    }
    const u64 lanes = larger<u64>(divide_up(layout.width, lane_columns(policy)), 1);
    layout.group_lanes = group_lanes_for(lanes, most_group_lanes);
    layout.groups = warp_lanes / layout.group_lanes;
    layout.strips = blocks_for(lanes, layout.group_lanes);
    return layout;
}

} // namespace jitprim
