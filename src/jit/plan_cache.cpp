#include "jit/plan_cache.hpp"

#include <atomic>
#include <unordered_map>

namespace jitprim {
namespace {

struct Slot {
    std::mutex compiling;
    std::atomic<const Plan*> plan;
};

struct Key {
    const Algorithm* algorithm;
    Request request;
    bool operator==(const Key&) const = default;
};

// Every one-call run pays for this, so it reads only the parts in which requests commonly differ.
struct KeyHash {
    std::size_t operator()(const Key& key) const {
        std::size_t hash = key.algorithm->tag;
        const auto mix = [&](u64 part) { hash = 31 * hash + part; };
        for (const auto& [role, iterator] : key.request.iterators.entries) {
            mix(static_cast<u32>(iterator.kind));
            mix(iterator.value.kind + iterator.value.size * 16);
        }
        for (const auto& [role, op] : key.request.operators.entries)
            mix(op.kind);
        for (const Module& module : key.request.modules)
            mix(std::hash<std::string>{}(module.code));
        for (const std::string& option : key.request.options)
            mix(std::hash<std::string>{}(option));
        return hash;
    }
};

struct Cache {
    std::mutex mutex;
    std::unordered_map<Key, Slot, KeyHash> slots;
};

std::pair<const Key, Slot>& entry_for(Key&& key) {
    // Never destroyed, since unloading kernels at exit is not safe.
    static auto* const cache = new Cache;
    const std::lock_guard lock(cache->mutex);
    return *cache->slots.try_emplace(std::move(key)).first;
}

} // namespace

const Plan& cached_plan(const Algorithm& algorithm, Request&& request) {
    auto& [key, slot] = entry_for({&algorithm, std::move(request)});
    if (slot.plan == nullptr) {
        const std::lock_guard lock(slot.compiling);
        if (slot.plan == nullptr)
            slot.plan = new Plan(compile_image(algorithm, {key.request, {}, {}}));
    }
    return *slot.plan;
}

} // namespace jitprim
