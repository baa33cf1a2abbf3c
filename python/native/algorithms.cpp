#include "algorithms.hpp"

#include "error.hpp"

#include <fmt/format.h>

#include <cstddef>
#include <map>

namespace binding {
namespace {

template <class T>
void assign(void* member, nb::handle value) {
    if constexpr (std::is_same_v<T, cccl_iterator_t>)
        *static_cast<T*>(member) = nb::cast<const Iterator&>(value).descriptor;
    else
        *static_cast<T*>(member) = nb::cast<T>(value);
}

struct Member {
    std::size_t offset;
    void (*assign)(void*, nb::handle);
};

template <class Args, auto function, class Plan>
CUresult invoke(Plan plan, const void* args, const jitprim_env* env) {
    const nb::gil_scoped_release released;
    return function(plan, static_cast<const Args*>(args), env);
}

} // namespace

struct Algorithm {
    std::size_t size;
    CUresult (*run)(const jitprim_plan*, const void*, const jitprim_env*);
    CUresult (*compile)(jitprim_plan**, const void*, const jitprim_env*);
    std::map<std::string_view, Member> members;
};

namespace {

// clang-format off
#define M(member) {#member, {offsetof(Args, member), assign<decltype(Args{}.member)>}}
#define ALGORITHM(name, ...)                                                                                           \
    {#name, [] {                                                                                                       \
        using Args = jitprim_##name##_args;                                                                            \
        return Algorithm{sizeof(Args), invoke<Args, jitprim_##name>, invoke<Args, jitprim_##name##_compile>,           \
                         {__VA_ARGS__}};                                                                               \
    }()}
#define SEGMENTS M(segments.begins), M(segments.ends), M(segments.count), M(segments.size), M(segments.max_size)
#define FOLDING M(in), M(out), M(op), M(accumulator)
#define PAIRS M(keys), M(keys_out), M(values), M(values_out), M(count)

const Algorithm& algorithm_named(std::string_view wanted) {
    static const std::map<std::string_view, Algorithm> algorithms{
        ALGORITHM(reduce, FOLDING, M(count), M(init), M(index_out)),
        ALGORITHM(segmented_reduce, FOLDING, SEGMENTS, M(init), M(index_out)),
        ALGORITHM(warp_reduce, FOLDING, M(count), M(width), M(valid_lanes), M(head_flags), M(tail_flags)),
        ALGORITHM(scan, FOLDING, M(count), M(exclusive), M(init), M(device_init)),
        ALGORITHM(segmented_scan, FOLDING, SEGMENTS, M(exclusive), M(init), M(device_init)),
        ALGORITHM(transform, M(in), M(in2), M(count), M(out), M(op)),
        ALGORITHM(for_each, M(items), M(count), M(op)),
        ALGORITHM(binary_search, M(sorted), M(count), M(values), M(value_count), M(out), M(op), M(upper)),
        ALGORITHM(histogram, M(in), M(count), M(out), M(bins), M(lower), M(upper), M(edges), M(weights)),
        ALGORITHM(select, M(in), M(count), M(out), M(count_out), M(predicate), M(flags)),
        ALGORITHM(three_way_partition, M(in), M(count), M(first_out), M(second_out), M(rest_out), M(counts_out),
                  M(first_op), M(second_op)),
        ALGORITHM(unique_by_key, PAIRS, M(count_out), M(equal)),
        ALGORITHM(reduce_by_key, FOLDING, M(keys), M(keys_out), M(count), M(count_out), M(equal)),
        ALGORITHM(radix_sort, PAIRS, M(descending), M(begin_bit), M(end_bit)),
        ALGORITHM(merge_sort, PAIRS, M(descending), M(op)),
        ALGORITHM(segmented_sort, PAIRS, SEGMENTS, M(descending)),
    };
    return algorithms.at(wanted);
}
// clang-format on

} // namespace

Arguments::Arguments(std::string_view algorithm, const nb::dict& members)
    : algorithm_(&algorithm_named(algorithm)), bytes_(algorithm_->size) {
    for (const auto [name, value] : members) {
        if (value.is_none())
            continue;
        const Member& member = algorithm_->members.at(nb::borrow<nb::str>(name).c_str());
        try {
            member.assign(bytes_.data() + member.offset, value);
        } catch (const nb::cast_error&) {
            throw nb::value_error(
                fmt::format("{} cannot be {}", nb::str(name).c_str(), nb::repr(value).c_str()).c_str());
        }
    }
}

void Arguments::run(const jitprim_plan* plan, const jitprim_env& env) const {
    require_success(algorithm_->run(plan, bytes_.data(), &env));
}

jitprim_plan* Arguments::compile(const jitprim_env& env) const {
    jitprim_plan* plan = nullptr;
    require_success(algorithm_->compile(&plan, bytes_.data(), &env));
    return plan;
}

std::size_t Arguments::offset_of(std::string_view name) const {
    return algorithm_->members.at(name).offset;
}

cccl_iterator_t& Arguments::iterator_at(std::size_t offset) {
    return *reinterpret_cast<cccl_iterator_t*>(bytes_.data() + offset);
}

} // namespace binding
