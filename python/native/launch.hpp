// One call of the C API with blanks in it, for any algorithm that <jitprim/reflection.h> lists.
#pragma once

#include "descriptors.hpp"

#include <jitprim/reflection.h>

#include <atomic>
#include <memory>
#include <variant>

namespace binding {

class Plan {
public:
    explicit Plan(jitprim_plan* owned) : handle(owned) {}
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;
    // Nothing tells us when the last graph that captured a plan is gone, so a captured plan is never destroyed.
    ~Plan() { jitprim_plan_destroy(is_captured ? nullptr : handle); }

    jitprim_plan* const handle;
    std::atomic<bool> is_captured = false;
};

class Launch {
public:
    // A numeric member is given as an index into the sizes.
    using Content = std::variant<bool, std::size_t, Iterator, Operator, Value, cccl_type_info>;

    // Throws unless the algorithm has each of `members`, and its content is of the right kind.
    Launch(std::string_view algorithm, const nanobind::dict& members, int determinism);

    [[nodiscard]] std::shared_ptr<Plan> compile(const Sizes& sizes, const std::vector<std::string>& options,
                                                int target) const;
    // `env` gives the stream and the scratch.
    void run(const Bindings& bindings, jitprim_env env) const;

    std::shared_ptr<Plan> plan;

private:
    // The algorithm's struct of arguments.
    const void* fill(const Bindings& bindings, Arena& arena) const;

    const jitprim_algorithm* algorithm_;
    std::vector<std::pair<const jitprim_member*, Content>> members_;
    jitprim_determinism determinism_;
};

void bind_launches(nanobind::module_& module);

} // namespace binding
