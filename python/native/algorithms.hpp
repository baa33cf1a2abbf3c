// The struct of arguments of any algorithm, from the algorithm's name and a dict of the struct's members.
#pragma once

#include "descriptors.hpp"

#include <string_view>
#include <vector>

namespace binding {

struct Algorithm;

// It points into the objects of `members`. Where those are None, it has zeros.
class Arguments {
public:
    Arguments(std::string_view algorithm, const nb::dict& members);

    // Both release the GIL while the library works.
    void run(const jitprim_plan* plan, const jitprim_env& env) const;
    [[nodiscard]] jitprim_plan* compile(const jitprim_env& env) const;

    // Where the member `name` lies, for `iterator_at`.
    [[nodiscard]] std::size_t offset_of(std::string_view name) const;
    cccl_iterator_t& iterator_at(std::size_t offset);

private:
    const Algorithm* algorithm_;
    std::vector<char> bytes_;
};

} // namespace binding
