#include "jit/plan_cache.hpp"

#include <condition_variable>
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

struct Cache {
    std::mutex mutex;
    std::condition_variable compile_ended;
    std::unordered_map<Key, std::unique_ptr<const Plan>, KeyHash> plans; // null while a thread compiles it
};

// Other requests go on meanwhile, and a failure leaves no entry behind.
const Plan& compile_entry(Cache& cache, std::unique_lock<std::mutex>& lock, const Key& key) {
    lock.unlock();
    std::unique_ptr<const Plan> plan;
    std::exception_ptr failure;
    try {
        plan = std::make_unique<const Plan>(compile_image(*key.algorithm, {key.request, {}, {}}));
    } catch (...) {
        failure = std::current_exception();
    }
    lock.lock();
    cache.compile_ended.notify_all();
    const auto entry = cache.plans.find(key);
    if (failure) {
        cache.plans.erase(entry);
        std::rethrow_exception(failure);
    }
    entry->second = std::move(plan);
    return *entry->second;
}

} // namespace

const Plan& cached_plan(const Algorithm& algorithm, Request&& request) {
    // Never destroyed, since unloading kernels at exit is not safe.
    static Cache& cache = *new Cache;
    Key key{&algorithm, std::move(request)};
    std::unique_lock lock(cache.mutex);
    for (auto found = cache.plans.find(key); found != cache.plans.end(); found = cache.plans.find(key)) {
        if (found->second != nullptr)
            return *found->second;
        cache.compile_ended.wait(lock);
    }
    return compile_entry(cache, lock, cache.plans.emplace(std::move(key), nullptr).first->first);
}

} // namespace jitprim
