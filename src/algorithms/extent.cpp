#include "algorithms/extent.hpp"

namespace jitprim {

bool is_array(const Request& request, std::string_view role) {
    const Iterator* iterator = request.iterators.find(role);
    return iterator != nullptr && iterator->kind == IteratorKind::pointer;
}

Extent extent_of(const Request& request, std::string_view role, const cccl_iterator_t* array, u64 count) {
    if (array == nullptr || !is_array(request, role))
        return {};
    return {reinterpret_cast<u64>(array->state), count * request.iterators[role].value.size};
}

} // namespace jitprim
