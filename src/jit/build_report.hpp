// What JITPRIM_LOG and JITPRIM_DUMP_DIR show of a build.
#pragma once

#include "jit/image.hpp"

#include <chrono>
#include <mutex>

namespace jitprim {

// How long each stage of a build took. Stages may run on several threads.
class StageTimes {
public:
    template <class Stage>
    auto time(const char* name, Stage stage) {
        const Clock::time_point begin = Clock::now();
        auto result = stage();
        add(name, begin);
        return result;
    }

    // The time since construction, and that of each stage.
    [[nodiscard]] std::string summary() const;

private:
    using Clock = std::chrono::steady_clock;

    void add(const char* name, Clock::time_point begin);

    Clock::time_point start_ = Clock::now();
    std::mutex mutex_;
    std::string stages_;
};

// `name` tells the build from others, and `outcome` says where it came from.
void report_build(const Image& image, std::string_view name, std::string_view outcome, const StageTimes& times);

} // namespace jitprim
