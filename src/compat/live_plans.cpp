#include "compat/live_plans.hpp"

#include <array>
#include <map>
#include <shared_mutex>

namespace jitprim {
namespace {

struct LivePlans {
    std::shared_mutex mutex;
    std::map<std::pair<const void*, void*>, std::shared_ptr<const Plan>> by_id;
    std::array<char, 1 << 16> stamps{};
    std::size_t plans_made = 0;
};

// Never destroyed, since clients clean up from their own static destructors.
LivePlans& live_plans() {
    static auto* const plans = new LivePlans;
    return *plans;
}

} // namespace

PlanId keep_alive(std::shared_ptr<const Plan> plan, bool with_stamp) {
    LivePlans& live = live_plans();
    const std::lock_guard lock(live.mutex);
    const PlanId id{plan->image().payload.data(),
                    with_stamp ? &live.stamps[live.plans_made++ % live.stamps.size()] : nullptr};
    live.by_id[{id.payload, id.stamp}] = std::move(plan);
    return id;
}

std::shared_ptr<const Plan> find_live_plan(const PlanId& id) {
    const std::shared_lock lock(live_plans().mutex);
    const auto found = live_plans().by_id.find({id.payload, id.stamp});
    return found == live_plans().by_id.end() ? nullptr : found->second;
}

bool release_live_plan(const PlanId& id) {
    std::unique_lock lock(live_plans().mutex);
    const auto released = live_plans().by_id.extract({id.payload, id.stamp});
    // Releasing the plan waits for the GPU, so unlock first to spare other threads that wait.
    lock.unlock();
    return !released.empty();
}

} // namespace jitprim
