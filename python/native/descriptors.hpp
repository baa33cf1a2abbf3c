// The descriptors of the C API with blanks in them. One run fills in its addresses, sizes and values.
// Nothing here touches a Python object, so it all runs without the GIL.
#pragma once

#include "sizes.hpp"

#include <jitprim/jitprim.h>

#include <array>
#include <memory_resource>
#include <optional>
#include <string>

namespace binding {

// What fills the blanks. Compiling needs only the sizes, so `addresses` and `values` are then empty.
struct Bindings {
    std::vector<void*> addresses;
    Sizes sizes;
    std::vector<std::string> values;
};

// Memory for the descriptors that others point at. Most launches fit into the part on the stack.
class Arena {
public:
    template <class T>
    T* make(std::size_t count) {
        return static_cast<T*>(memory_.allocate(count * sizeof(T), alignof(T)));
    }

private:
    std::array<std::byte, 8192> first_block_;
    std::pmr::monotonic_buffer_resource memory_{first_block_.data(), first_block_.size()};
};

struct Value {
    cccl_type_info type;
    std::size_t place; // an index into Bindings::values

    [[nodiscard]] cccl_value_t fill(const Bindings& bindings) const;
};

struct Operator {
    cccl_op_kind_t kind; // CCCL_STATELESS for a user's function, even one with state
    std::string name;
    std::string code;
    bool is_source;
    std::optional<Value> state;

    [[nodiscard]] cccl_op_t fill(const Bindings& bindings) const;
};

// One for each helper of <jitprim/helpers.h>.
enum class IteratorKind {
    array,
    bounded,
    first,
    strided,
    view,
    rows,
    flattened,
    gather,
    zip,
    counting,
    constant,
    map_input,
    map_output,
    discard
};

struct Iterator {
    IteratorKind kind;
    cccl_type_info type;
    std::vector<Iterator> parts;
    // The helper's numeric arguments, as indices into Bindings::sizes. For an array, an index into Bindings::addresses.
    std::vector<std::size_t> places;
    std::optional<Value> value;
    std::optional<Operator> op;

    [[nodiscard]] cccl_iterator_t fill(const Bindings& bindings, Arena& arena) const;
};

void bind_descriptors(nanobind::module_& module);

} // namespace binding
