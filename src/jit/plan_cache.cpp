#include "jit/plan_cache.hpp"

#include "jit/included_files.hpp"
#include "runtime/variables.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace jitprim {
namespace {

struct Key {
    const Algorithm* algorithm;
    Request request;
    // Set once the plan's headers have changed. No call finds the plan after that, and it is evicted like any other.
    u64 retired_at = 0;
    bool operator==(const Key&) const = default;
};

// Every call without a plan pays for this hash, so it reads only the parts in which requests commonly differ.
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
    std::shared_ptr<const HeaderSurvey> headers; // null if the source includes nothing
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

    void retire(decltype(entries)::iterator entry) {
        auto node = entries.extract(entry);
        node.key().retired_at = ++uses;
        entries.insert(std::move(node));
    }

    // Plans that ran during a graph capture are never evicted, and do not count towards `capacity`.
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

std::shared_ptr<const HeaderSurvey> survey(const Request& request) {
    HeaderSurvey headers = survey_own_headers(request);
    const bool includes_nothing = headers.paths.empty() && headers.has_settled;
    return includes_nothing ? nullptr : std::make_shared<const HeaderSurvey>(std::move(headers));
}

} // namespace

std::shared_ptr<const Plan> cached_plan(const Algorithm& algorithm, Request&& request, bool for_capture) {
    // Never destroyed, since unloading kernels at exit is not safe.
    static Cache& cache = *new Cache;
    Key key{&algorithm, std::move(request)};
    std::unique_lock lock(cache.mutex);
    const auto found = cache.entries.find(key);
    if (found != cache.entries.end() && found->second.headers == nullptr)
        return cache.use(found->second, for_capture);

    // Release the lock before waiting for the file system or a compiler.
    Entry wanted = found == cache.entries.end() ? Entry{} : found->second;
    lock.unlock();
    const u32 capacity = number_variable("JITPRIM_PLAN_CACHE_SIZE", 256);
    if (wanted.plan == nullptr || !wanted.headers->is_surely_current()) {
        // The survey comes first, so that a header which changes during the compile is noticed by the next call.
        const auto earlier = std::exchange(wanted.headers, survey(key.request));
        // Threads that miss together share one compile, and the first to return gives the plan.
        if (earlier == nullptr || earlier->digest != wanted.headers->digest)
            wanted = {std::make_shared<const Plan>(compile_image(algorithm, {key.request, {}, {}})), wanted.headers};
    }
    lock.lock();

    if (const auto entry = cache.entries.find(key); entry != cache.entries.end()) {
        if (wanted.headers == nullptr || wanted.headers->digest == entry->second.headers->digest) {
            entry->second.headers = wanted.headers;
            return cache.use(entry->second, for_capture);
        }
        cache.retire(entry);
    }
    auto plan = cache.use(cache.entries.emplace(std::move(key), std::move(wanted)).first->second, for_capture);
    // Unloading a plan waits for the GPU. So nothing is evicted during a capture, and the lock is released first.
    const auto evicted = cache.evict_beyond(for_capture ? cache.entries.size() : capacity);
    lock.unlock();
    return plan;
}

} // namespace jitprim
