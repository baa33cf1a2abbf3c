// Builds of the compatible ABI that clean up after themselves.
#pragma once

#include "support/descriptors.hpp"
#include "support/expect.hpp"

#include <cccl/c/reduce.h>
#include <cccl/c/scan.h>
#include <cccl/c/segmented_reduce.h>
#include <cccl/c/serialization.h>

#include <string>

namespace support {

template <class Result, auto cleanup, auto serialize_result>
struct Owned : Result {
    Owned() : Result{} {}
    Owned(const Owned&) = delete;
    Owned& operator=(const Owned&) = delete;
    ~Owned() { cleanup(this); }

    [[nodiscard]] std::string payload_bytes() const {
        return {static_cast<const char*>(this->payload), this->payload_size};
    }

    [[nodiscard]] std::string serialize() const {
        void* blob = nullptr;
        size_t size = 0;
        REQUIRE_OK(serialize_result(this, &blob, &size));
        std::string bytes(static_cast<const char*>(blob), size);
        cccl_serialization_buffer_free(blob);
        return bytes;
    }
};

using ReduceBuild = Owned<cccl_device_reduce_build_result_t, cccl_device_reduce_cleanup, cccl_device_reduce_serialize>;
using SegmentedReduceBuild = Owned<cccl_device_segmented_reduce_build_result_t, cccl_device_segmented_reduce_cleanup,
                                   cccl_device_segmented_reduce_serialize>;

using ScanBuild = Owned<cccl_device_scan_build_result_t, cccl_device_scan_cleanup, cccl_device_scan_serialize>;

// A sum of INT32, for a test to change.
struct ReduceRequest {
    cccl_iterator_t in = pointer<int32_t>();
    cccl_iterator_t out = pointer<int32_t>();
    cccl_op_t op = builtin(CCCL_PLUS);
    cccl_value_t init{type_of<int32_t>(), nullptr};
    cccl_determinism_t determinism = CCCL_RUN_TO_RUN;
    int target = 90;
    const char* include_option = nullptr;
    cccl_build_config* config = nullptr;

    CUresult compile(cccl_device_reduce_build_result_t* build) const {
        return cccl_device_reduce_compile(build, in, out, op, init, determinism, target / 10, target % 10, nullptr, "",
                                          nullptr, include_option, config);
    }
};

struct SegmentedReduceRequest {
    cccl_iterator_t in = pointer<int32_t>();
    cccl_iterator_t out = pointer<int32_t>();
    cccl_iterator_t begins = pointer<int64_t>();
    cccl_iterator_t ends = pointer<int64_t>();
    cccl_op_t op = builtin(CCCL_PLUS);
    cccl_value_t init{type_of<int32_t>(), nullptr};
    int target = 90;

    CUresult compile(cccl_device_segmented_reduce_build_result_t* build) const {
        return cccl_device_segmented_reduce_compile(build, in, out, begins, ends, op, init, target / 10, target % 10,
                                                    nullptr, nullptr, nullptr, nullptr, nullptr);
    }
};

} // namespace support
