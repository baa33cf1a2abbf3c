#include "api/members.hpp"

namespace jitprim {

// A type with a kind and no size is given, so that it gets a message and is not passed over.
const cccl_type_info* if_given(const cccl_type_info& type) {
    return type.size != 0 || number_in(type.type) != 0 ? &type : nullptr;
}

const cccl_value_t* if_given(const cccl_value_t& value) {
    return if_given(value.type) != nullptr || value.state != nullptr ? &value : nullptr;
}

const cccl_op_t* if_given(const cccl_op_t& op) {
    return number_in(op.type) != 0 || op.name != nullptr || op.code != nullptr ? &op : nullptr;
}

const cccl_iterator_t* if_given(const cccl_iterator_t& iterator) {
    return if_given(iterator.value_type) != nullptr || number_in(iterator.type) != 0 || iterator.state != nullptr
               ? &iterator
               : nullptr;
}

Segments read_segments(const jitprim_segments& segments) {
    require_unreserved(segments, "segments");
    return {if_given(segments.begins), if_given(segments.ends), segments.count, segments.size, segments.max_size};
}

} // namespace jitprim
