// An NVTX range in the domain "jitprim". It costs a few nanoseconds unless a profiler is attached.
#pragma once

namespace jitprim {

class ProfilerRange {
public:
    explicit ProfilerRange(const char* name) noexcept;
    ~ProfilerRange();
    ProfilerRange(const ProfilerRange&) = delete;
    ProfilerRange& operator=(const ProfilerRange&) = delete;
};

} // namespace jitprim
