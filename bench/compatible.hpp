// Measures one request through the compatible ABI of each contender.
#pragma once

#include "measure.hpp"

#include "support/device.hpp"

#include <map>

namespace bench {

// The functions of one algorithm, by name. `Compile` and `Run` are the types of those two.
template <class Result, class Compile, class Run>
struct Functions {
    std::string compile;
    std::string run;
    std::string life_cycle; // what precedes _load and _cleanup
    std::string shared_name;

    // Measurements with the same name have the same request and share a build, since each of the peer's builds takes
    // seconds.
    Functions& sharing(std::string name) {
        shared_name = std::move(name);
        return *this;
    }

    template <class... Arguments>
    Result build(const Contender& contender, int target, Arguments... arguments) const {
        Result result{};
        support::check(contender.compile(contender.find<Compile>(compile.c_str()), target, &result, arguments...));
        return result;
    }

    void step(const Contender& contender, const char* suffix, Result& result) const {
        support::check(contender.find<CUresult(Result*)>((life_cycle + suffix).c_str())(&result));
    }

    // `call(run, build, temp, temp_bytes)` enqueues the work. `arguments` are those of `compile`.
    template <class Enqueue, class Verify, class... Arguments>
    std::vector<std::optional<Measurement>> measure(const Contenders& contenders, Enqueue call, Verify verify,
                                                    Arguments... arguments) const {
        static std::map<std::string, Result> kept;
        std::vector<std::optional<Measurement>> measurements;
        for (const Contender& contender : contenders) {
            const auto [entry, is_new] = kept.try_emplace(contender.name + ": " + shared_name);
            Result& result = entry->second;
            if (is_new) {
                result = build(contender, support::device_target(), arguments...);
                step(contender, "_load", result);
            }
            Run* const function = contender.find<Run>(run.c_str());
            measurements.emplace_back(
                time_on_device([&](void* temp, size_t* bytes) { return call(function, result, temp, bytes); }));
            verify();
            if (shared_name.empty()) {
                step(contender, "_cleanup", result);
                kept.erase(entry);
            }
        }
        return measurements;
    }
};

} // namespace bench

#define FUNCTIONS(algorithm, compile_prefix, run)                                                                      \
    bench::Functions<cccl_device_##algorithm##_build_result_t, decltype(cccl_device_##compile_prefix##_compile),       \
                     decltype(cccl_device_##run)> {                                                                    \
        "cccl_device_" #compile_prefix "_compile", "cccl_device_" #run, "cccl_device_" #algorithm                      \
    }
