#include "jit/plan_cache.hpp"

#include "jit/wire.hpp"

#include <unordered_map>

namespace jitprim {
namespace {

struct Slot {
    std::mutex compiling;
    std::unique_ptr<const Plan> plan;
};

struct KeyHash {
    using is_transparent = void;
    std::size_t operator()(std::string_view key) const { return std::hash<std::string_view>{}(key); }
};

struct Cache {
    std::mutex mutex;
    // The key is the request's stored form, so it covers all that a blob does.
    std::unordered_map<std::string, Slot, KeyHash, std::equal_to<>> slots;
};

// Never destroyed, since unloading kernels at exit is not safe.
Cache& cache() {
    static auto* const plans = new Cache;
    return *plans;
}

Slot& slot_for(std::string_view key) {
    const std::lock_guard lock(cache().mutex);
    if (const auto found = cache().slots.find(key); found != cache().slots.end())
        return found->second;
    return cache().slots[std::string(key)];
}

} // namespace

const Plan& cached_plan(const Algorithm& algorithm, const Request& request) {
    WireWriter key;
    key(algorithm.tag, request);
    Slot& slot = slot_for(key.bytes());
    const std::lock_guard lock(slot.compiling);
    if (slot.plan == nullptr)
        slot.plan = std::make_unique<const Plan>(compile_image(algorithm, {request, {}, {}}));
    return *slot.plan;
}

} // namespace jitprim
