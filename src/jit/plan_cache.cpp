#include "jit/plan_cache.hpp"

#include "runtime/variables.hpp"

#include <algorithm>
#include <unordered_map>

namespace jitprim {
namespace {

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

struct Entry {
    std::shared_ptr<const Plan> plan;
    u64 last_use = 0;
    bool was_captured = false;
};

struct Cache {
    std::mutex mutex;
    std::unordered_map<Key, Entry, KeyHash> entries;
    u64 uses = 0;

    std::shared_ptr<const Plan> use(Entry& entry, bool for_capture) {
        entry.last_use = ++uses;
        entry.was_captured |= for_capture;
        return entry.plan;
    }

    // Captured plans do not count.
    std::vector<std::shared_ptr<const Plan>> evict_beyond(std::size_t capacity) {
        std::vector<decltype(entries)::iterator> newest_first;
        for (auto entry = entries.begin(); entry != entries.end(); ++entry) {
            if (!entry->second.was_captured)
                newest_first.push_back(entry);
        }
        std::ranges::sort(newest_first, std::greater(), [](auto entry) { return entry->second.last_use; });
        std::vector<std::shared_ptr<const Plan>> evicted;
        for (std::size_t place = capacity; place < newest_first.size(); ++place) {
            if (auto& plan = newest_first[place]->second.plan; plan.use_count() == 1) {
                evicted.push_back(std::move(plan));
                entries.erase(newest_first[place]);
            }
        }
        return evicted;
    }
};

} // namespace

std::shared_ptr<const Plan> cached_plan(const Algorithm& algorithm, Request&& request, bool for_capture) {
    // Never destroyed, since unloading kernels at exit is not safe.
    static Cache& cache = *new Cache;
    Key key{&algorithm, std::move(request)};
    std::unique_lock lock(cache.mutex);
    if (const auto found = cache.entries.find(key); found != cache.entries.end())
        return cache.use(found->second, for_capture);

    // Threads that miss together share one compile, and the first to return gives the plan.
    lock.unlock();
    const auto compiled = std::make_shared<const Plan>(compile_image(algorithm, {key.request, {}, {}}));
    const u32 capacity = number_variable("JITPRIM_PLAN_CACHE_SIZE", 256);
    lock.lock();
    auto plan = cache.use(cache.entries.try_emplace(std::move(key), Entry{compiled}).first->second, for_capture);
    // Unloading waits for the GPU, which neither a capture nor other threads should.
    const auto evicted = cache.evict_beyond(for_capture ? cache.entries.size() : capacity);
    lock.unlock();
    return plan;
}

} // namespace jitprim
