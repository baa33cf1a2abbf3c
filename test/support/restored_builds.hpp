// Builds of the compatible ABI that are compiled, stored, restored and replayed in a graph.
#pragma once

#include "support/runs.hpp"

namespace support {

template <class Build, class Compile, class... Arguments>
CUresult compile(Build& build, Compile entry, Arguments... arguments) {
    return entry(&build, arguments..., device_target() / 10, device_target() % 10, nullptr, nullptr, nullptr, nullptr,
                 nullptr);
}

#define BUILD_OF(algorithm)                                                                                            \
    Owned<cccl_device_##algorithm##_build_result_t, cccl_device_##algorithm##_cleanup,                                 \
          cccl_device_##algorithm##_serialize>

#define RESTORE_AND_LOAD(algorithm, build)                                                                             \
    do {                                                                                                               \
        const std::string blob = (build).serialize();                                                                  \
        REQUIRE_OK(cccl_device_##algorithm##_cleanup(&(build)));                                                       \
        REQUIRE_OK(cccl_device_##algorithm##_deserialize(&(build), blob.data(), blob.size()));                         \
        REQUIRE_OK(cccl_device_##algorithm##_load(&(build)));                                                          \
    } while (false)

// `run(temp, temp_bytes, stream)` is asked for its scratch, captured and replayed twice.
template <class Run>
void replay(Run run) {
    size_t bytes = 0;
    REQUIRE_OK(run(nullptr, &bytes, nullptr));
    const DeviceArray<uint8_t> scratch(bytes, 8);
    const Graph graph([&](CUstream stream) { return run(scratch.data(), &bytes, stream); });
    graph.replay();
    graph.replay();
}

} // namespace support
