// Plans that clean up after themselves.
#pragma once

#include "support/expect.hpp"

#include <memory>
#include <string>

namespace support {

using OwnedPlan = std::unique_ptr<jitprim_plan, decltype(&jitprim_plan_destroy)>;

template <class Args>
OwnedPlan compile(CUresult (*entry)(jitprim_plan**, const Args*, const jitprim_env*),
                  const std::type_identity_t<Args>& args, const jitprim_env& env = {}) {
    jitprim_plan* plan = nullptr;
    REQUIRE_OK(entry(&plan, &args, &env));
    return {plan, jitprim_plan_destroy};
}

inline std::string serialize(const OwnedPlan& plan) {
    void* blob = nullptr;
    size_t size = 0;
    REQUIRE_OK(jitprim_plan_serialize(plan.get(), &blob, &size));
    std::string bytes(static_cast<const char*>(blob), size);
    jitprim_blob_free(blob);
    return bytes;
}

inline OwnedPlan deserialize(const std::string& blob) {
    jitprim_plan* plan = nullptr;
    REQUIRE_OK(jitprim_plan_deserialize(&plan, blob.data(), blob.size()));
    return {plan, jitprim_plan_destroy};
}

} // namespace support
