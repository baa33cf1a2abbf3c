// Checks a run's descriptors against what the plan was built for, and lays them out as kernel parameters.
#pragma once

#include "jit/request.hpp"
#include "runtime/launch.hpp"

namespace jitprim {

// Add arguments in the order of the members of the kernel's Parameters.
class Arguments : public KernelParameters {
public:
    explicit Arguments(const Request& request) : request_(request) {}

    // A pointer may be null unless `is_touched`.
    void add(std::string_view role, const cccl_iterator_t& iterator, bool is_touched);
    void add(std::string_view role, const cccl_op_t& op);
    void add(std::string_view role, const cccl_value_t& value);

private:
    void add_state(std::string_view role, const State& built, u64 size, const void* bytes);

    const Request& request_;
};

} // namespace jitprim
