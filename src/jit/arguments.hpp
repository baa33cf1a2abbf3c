// Checks a run's descriptors against what the plan was built for, and lays them out as kernel parameters.
#pragma once

#include "jit/request.hpp"
#include "runtime/launch.hpp"

namespace jitprim {

// Add arguments in the order of the members of the kernel's Parameters. Null stands for a part that the call leaves
// out, which the plan must lack too.
class Arguments : public KernelParameters {
public:
    explicit Arguments(const Request& request) : request_(request) {}

    // A pointer may be null unless `is_touched`.
    void add(std::string_view role, const cccl_iterator_t* iterator, bool is_touched);
    void add(std::string_view role, const cccl_op_t* op);
    void add(std::string_view role, const cccl_value_t* value);

    // For a part whose parameter is there, as a Discard, even if the call leaves it out.
    template <class Part, class... Rest>
    void add_or_discard(std::string_view role, const Part* part, Rest... rest) {
        add(role, part, rest...);
        if (part == nullptr)
            add_discard();
    }

    // For a type that shapes the plan, and is no parameter.
    void check(std::string_view role, const cccl_type_info* type) const;

    // The parameter of a Discard.
    void add_discard() { append(u64{0}); }

private:
    void add_iterator(std::string_view role, const Iterator& built, const cccl_iterator_t& iterator, bool is_touched);
    void add_pointer(std::string_view role, const Type& built, void* address, bool is_touched);
    void add_operator(std::string_view role, const Operator& built, const cccl_op_t& op);
    void add_state(std::string_view role, const State& built, u64 size, const void* bytes);
    void check_name(std::string_view role, const std::string& built, const char* name) const;

    const Request& request_;
};

} // namespace jitprim
