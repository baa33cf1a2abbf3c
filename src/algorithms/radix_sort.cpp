#include "algorithms/list.hpp"
#include "algorithms/radix_passes.hpp"
#include "runtime/error.hpp"

namespace jitprim {
namespace role {

constexpr Role<int> begin_bit{"begin_bit"};
constexpr Role<int> end_bit{"end_bit"};
constexpr Role<int*> selector{"selector"};

} // namespace role
namespace {

using Args = jitprim_radix_sort_args;
constexpr auto members =
    table_of<Args>(JITPRIM_MEMBER(keys).required().reads(each_item), sort_members<Args, each_item>(InPlace::never),
                   JITPRIM_MEMBER(begin_bit), JITPRIM_MEMBER(end_bit), JITPRIM_MEMBER(selector));

void design(SourceWriter& source, const Request& request) {
    require_sortable_numbers(request);
    Parts parts(source);
    source.parameter("count", spell_sort_count(source));
    write_radix_kernels(source,
                        {.keys = parts.input(role::keys),
                         .values = parts.input(role::values),
                         .keys_out = parts.output(role::keys_out, role::keys),
                         .values_out = parts.output(role::values_out, role::values),
                         .key = parts.type(role::keys),
                         .value = request.has(role::values) ? std::optional(stored_value(request)) : std::nullopt,
                         .is_descending = request.is_on(role::descending)});
}

RadixPasses::Job read_job(const Run& run) {
    const Call& call = run.call;
    const Type& key = call[role::keys].value;
    const auto key_bits = static_cast<int>(8 * key.size);
    const int begin = call[role::begin_bit];
    const int end = call[role::end_bit] != 0 ? call[role::end_bit] : key_bits;
    if (begin < 0 || begin > end || end > key_bits)
        throw_invalid("begin_bit {} and end_bit {} are no range within the {} bits of a key", begin, end, key_bits);
    const bool by_bits = run.request.conventions.sorts_by_bits || begin != 0 || call[role::end_bit] != 0;
    return {.items = call[role::count],
            .begin_bit = static_cast<u32>(begin),
            .end_bit = static_cast<u32>(end),
            .nans = by_bits ? NanPlacement{} : nans_on_top(key),
            .moves_values = moves_values(run),
            .has_both_sides = call[role::selector] != nullptr};
}

// The keys go back and forth between the inputs and the outputs.
void enqueue_with_selector(Run& run, const RadixPasses& sort, const ScratchLayout& layout) {
    require_inputs_as_side(run.request, role::selector.name);
    if (!run.prepare(layout))
        return;
    require_inputs_apart(run);
    std::byte* const scratch = run.acquire_scratch();
    const bool ends_in_input = sort.passes() % 2 == 0;
    if (ends_in_input) {
        run.redirect(role::keys_out, input_side(run).keys);
        if (moves_values(run))
            run.redirect(role::values_out, input_side(run).values);
        sort.enqueue(run, scratch, output_side(run), input_side(run));
    } else {
        sort.enqueue(run, scratch, input_side(run), output_side(run));
    }
    *run.call[role::selector] = ends_in_input ? 0 : 1;
}

void enqueue(Run& run) {
    const RadixPasses::Job job = read_job(run);
    ScratchLayout layout;
    const RadixPasses sort(run, job, layout);
    if (job.has_both_sides)
        return enqueue_with_selector(run, sort, layout);

    const u64 value_bytes = job.moves_values ? run.request[role::values].value.size : 0;
    const SpareArrays keys(layout, sort, run.request[role::keys].value.size, run.call.find(role::keys_out));
    const SpareArrays values(layout, sort, value_bytes, run.call.find(role::values_out));
    if (run.prepare(layout))
        sort.enqueue(run, run.acquire_scratch(), keys, values);
}

} // namespace

JITPRIM_DEFINE_ALGORITHM(radix_sort);

} // namespace jitprim
