#include "compat/live_plans.hpp"

#include <shared_mutex>
#include <unordered_map>

namespace jitprim {
namespace {

struct LivePlans {
    std::shared_mutex mutex;
    std::unordered_map<const void*, std::shared_ptr<const Plan>> by_payload;
};

// Never destroyed, since clients clean up from their own static destructors.
LivePlans& live_plans() {
    static auto* const plans = new LivePlans;
    return *plans;
}

} // namespace

void keep_alive(std::shared_ptr<const Plan> plan) {
    const void* payload = plan->image().payload.data();
    const std::lock_guard lock(live_plans().mutex);
    live_plans().by_payload.emplace(payload, std::move(plan));
}

std::shared_ptr<const Plan> find_live_plan(const void* payload) {
    const std::shared_lock lock(live_plans().mutex);
    const auto found = live_plans().by_payload.find(payload);
    return found == live_plans().by_payload.end() ? nullptr : found->second;
}

bool release_live_plan(const void* payload) {
    std::unique_lock lock(live_plans().mutex);
    const auto released = live_plans().by_payload.extract(payload);
    // Unloading waits for the GPU, which other threads need not do.
    lock.unlock();
    return !released.empty();
}

} // namespace jitprim
