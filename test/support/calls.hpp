// Calling jitprim's own API on the device.
#pragma once

#include "support/operators.hpp"
#include "support/runs.hpp"

#include <jitprim/jitprim.h>

namespace support {

// One call with no plan, and the wait for its work.
template <class Args>
void call(CUresult (*entry)(const jitprim_plan*, const Args*, const jitprim_env*),
          const std::type_identity_t<Args>& args, const jitprim_env& env = {}) {
    REQUIRE_OK(entry(nullptr, &args, &env));
    REQUIRE(cuStreamSynchronize(env.stream) == CUDA_SUCCESS);
}

// The first `count` items of an input, as T. Groups of one item never meet the operator.
template <class T>
std::vector<T> items_of(const cccl_iterator_t& in, std::size_t count) {
    const DeviceArray<T> out(count);
    call(jitprim_warp_reduce,
         {.in = in, .count = count, .width = 1, .out = out.begin(), .op = AffineWords<uint8_t, sizeof(T)>::op()});
    return out.read();
}

} // namespace support
