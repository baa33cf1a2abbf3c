// The numbers that binaries built against cccl.c.parallel have compiled in.
#include <catch2/catch_test_macros.hpp>
#include <cccl/c/reduce.h>
#include <cccl/c/scan.h>
#include <cccl/c/segmented_reduce.h>
#include <cccl/c/serialization.h>
#include <cccl/c/serialization_diagnostics.h>

#include <type_traits>
#include <vector>

namespace {

// Each enum counts up from `first`, in the order given.
template <class Enum>
void check_enum(int first, const std::vector<Enum>& enumerators) {
    STATIC_CHECK(sizeof(Enum) == 4);
    for (const Enum enumerator : enumerators)
        CHECK(enumerator == first++);
}

using It = cccl_iterator_t;
using Op = cccl_op_t;
using Value = cccl_value_t;
using Text = const char*;

} // namespace

#define MEMBER(name, offset, size) STATIC_CHECK((offsetof(Struct, name) == (offset) && sizeof(Struct::name) == (size)))
#define FUNCTION(name, ...) STATIC_CHECK(std::is_same_v<decltype(name), __VA_ARGS__>)

TEST_CASE("enums have the ABI's values", "[abi]") {
    check_enum<cccl_type_enum>(0, {CCCL_INT8, CCCL_INT16, CCCL_INT32, CCCL_INT64, CCCL_UINT8, CCCL_UINT16, CCCL_UINT32,
                                   CCCL_UINT64, CCCL_FLOAT16, CCCL_FLOAT32, CCCL_FLOAT64, CCCL_STORAGE, CCCL_BOOLEAN,
                                   CCCL_BFLOAT16});
    check_enum<cccl_op_kind_t>(
        0, {CCCL_STATELESS,  CCCL_STATEFUL,    CCCL_PLUS,         CCCL_MINUS,       CCCL_MULTIPLIES, CCCL_DIVIDES,
            CCCL_MODULUS,    CCCL_EQUAL_TO,    CCCL_NOT_EQUAL_TO, CCCL_GREATER,     CCCL_LESS,       CCCL_GREATER_EQUAL,
            CCCL_LESS_EQUAL, CCCL_LOGICAL_AND, CCCL_LOGICAL_OR,   CCCL_LOGICAL_NOT, CCCL_BIT_AND,    CCCL_BIT_OR,
            CCCL_BIT_XOR,    CCCL_BIT_NOT,     CCCL_IDENTITY,     CCCL_NEGATE,      CCCL_MINIMUM,    CCCL_MAXIMUM});
    check_enum<cccl_op_code_type>(0, {CCCL_OP_LTOIR, CCCL_OP_CPP_SOURCE});
    check_enum<cccl_iterator_kind_t>(0, {CCCL_POINTER, CCCL_ITERATOR});
    check_enum<cccl_sort_order_t>(0, {CCCL_ASCENDING, CCCL_DESCENDING});
    check_enum<cccl_init_kind_t>(0, {CCCL_VALUE_INIT, CCCL_FUTURE_VALUE_INIT, CCCL_NO_INIT});
    check_enum<cccl_determinism_t>(0, {CCCL_NOT_GUARANTEED, CCCL_RUN_TO_RUN, CCCL_GPU_TO_GPU});
    check_enum<cccl_binary_search_mode_t>(0, {CCCL_BINARY_SEARCH_LOWER_BOUND, CCCL_BINARY_SEARCH_UPPER_BOUND});
    check_enum<cccl_payload_kind_t>(0, {CCCL_PAYLOAD_LTOIR, CCCL_PAYLOAD_CUBIN});
    check_enum<cccl_serialization_algo_t>(
        1, {CCCL_SERIALIZATION_ALGO_REDUCE, CCCL_SERIALIZATION_ALGO_SCAN, CCCL_SERIALIZATION_ALGO_SEGMENTED_REDUCE,
            CCCL_SERIALIZATION_ALGO_TRANSFORM, CCCL_SERIALIZATION_ALGO_BINARY_SEARCH,
            CCCL_SERIALIZATION_ALGO_MERGE_SORT, CCCL_SERIALIZATION_ALGO_RADIX_SORT,
            CCCL_SERIALIZATION_ALGO_SEGMENTED_SORT, CCCL_SERIALIZATION_ALGO_THREE_WAY_PARTITION,
            CCCL_SERIALIZATION_ALGO_UNIQUE_BY_KEY, CCCL_SERIALIZATION_ALGO_HISTOGRAM, CCCL_SERIALIZATION_ALGO_FOR});
}

TEST_CASE("cccl_type_info has the ABI's layout", "[abi]") {
    using Struct = struct cccl_type_info;
    STATIC_CHECK((sizeof(cccl_type_info) == 24 && alignof(Struct) == 8));
    MEMBER(size, 0, 8);
    MEMBER(alignment, 8, 8);
    MEMBER(type, 16, 4);
}

TEST_CASE("cccl_op_t has the ABI's layout", "[abi]") {
    using Struct = struct cccl_op_t;
    STATIC_CHECK((sizeof(cccl_op_t) == 96 && alignof(Struct) == 8));
    MEMBER(type, 0, 4);
    MEMBER(name, 8, 8);
    MEMBER(code, 16, 8);
    MEMBER(code_size, 24, 8);
    MEMBER(code_type, 32, 4);
    MEMBER(size, 40, 8);
    MEMBER(alignment, 48, 8);
    MEMBER(state, 56, 8);
    MEMBER(extra_ltoirs, 64, 8);
    MEMBER(extra_ltoir_sizes, 72, 8);
    MEMBER(num_extra_ltoirs, 80, 8);
    MEMBER(extra_code_types, 88, 8);
}

TEST_CASE("cccl_build_config has the ABI's layout", "[abi]") {
    using Struct = struct cccl_build_config;
    STATIC_CHECK((sizeof(cccl_build_config) == 32 && alignof(Struct) == 8));
    MEMBER(extra_compile_flags, 0, 8);
    MEMBER(num_extra_compile_flags, 8, 8);
    MEMBER(extra_include_dirs, 16, 8);
    MEMBER(num_extra_include_dirs, 24, 8);
}

TEST_CASE("cccl_value_t has the ABI's layout", "[abi]") {
    using Struct = struct cccl_value_t;
    STATIC_CHECK((sizeof(cccl_value_t) == 32 && alignof(Struct) == 8));
    MEMBER(type, 0, 24);
    MEMBER(state, 24, 8);
}

TEST_CASE("cccl_increment_t has the ABI's layout", "[abi]") {
    using Struct = cccl_increment_t;
    STATIC_CHECK((sizeof(cccl_increment_t) == 8 && alignof(Struct) == 8));
    MEMBER(signed_offset, 0, 8);
    MEMBER(unsigned_offset, 0, 8);
}

TEST_CASE("cccl_iterator_t has the ABI's layout", "[abi]") {
    using Struct = struct cccl_iterator_t;
    STATIC_CHECK((sizeof(cccl_iterator_t) == 256 && alignof(Struct) == 8));
    MEMBER(size, 0, 8);
    MEMBER(alignment, 8, 8);
    MEMBER(type, 16, 4);
    MEMBER(advance, 24, 96);
    MEMBER(dereference, 120, 96);
    MEMBER(value_type, 216, 24);
    MEMBER(state, 240, 8);
    MEMBER(host_advance, 248, 8);
}

TEST_CASE("cccl_device_reduce_build_result_t has the ABI's layout", "[abi]") {
    using Struct = struct cccl_device_reduce_build_result_t;
    STATIC_CHECK((sizeof(cccl_device_reduce_build_result_t) == 120 && alignof(Struct) == 8));
    MEMBER(cc, 0, 4);
    MEMBER(payload, 8, 8);
    MEMBER(payload_size, 16, 8);
    MEMBER(payload_kind, 24, 4);
    MEMBER(library, 32, 8);
    MEMBER(accumulator_size, 40, 8);
    MEMBER(single_tile_kernel, 48, 8);
    MEMBER(single_tile_second_kernel, 56, 8);
    MEMBER(reduction_kernel, 64, 8);
    MEMBER(determinism, 72, 4);
    MEMBER(runtime_policy, 80, 8);
    MEMBER(runtime_policy_size, 88, 8);
    MEMBER(single_tile_kernel_lowered_name, 96, 8);
    MEMBER(single_tile_second_kernel_lowered_name, 104, 8);
    MEMBER(reduction_kernel_lowered_name, 112, 8);
}

TEST_CASE("cccl_device_segmented_reduce_build_result_t has the ABI's layout", "[abi]") {
    using Struct = struct cccl_device_segmented_reduce_build_result_t;
    STATIC_CHECK((sizeof(cccl_device_segmented_reduce_build_result_t) == 80 && alignof(Struct) == 8));
    MEMBER(cc, 0, 4);
    MEMBER(payload, 8, 8);
    MEMBER(payload_size, 16, 8);
    MEMBER(payload_kind, 24, 4);
    MEMBER(library, 32, 8);
    MEMBER(accumulator_size, 40, 8);
    MEMBER(segmented_reduce_kernel, 48, 8);
    MEMBER(runtime_policy, 56, 8);
    MEMBER(runtime_policy_size, 64, 8);
    MEMBER(segmented_reduce_kernel_lowered_name, 72, 8);
}

TEST_CASE("cccl_device_scan_build_result_t has the ABI's layout", "[abi]") {
    using Struct = struct cccl_device_scan_build_result_t;
    STATIC_CHECK((sizeof(cccl_device_scan_build_result_t) == 184 && alignof(Struct) == 8));
    MEMBER(cc, 0, 4);
    MEMBER(payload, 8, 8);
    MEMBER(payload_size, 16, 8);
    MEMBER(payload_kind, 24, 4);
    MEMBER(library, 32, 8);
    MEMBER(input_type, 40, 24);
    MEMBER(output_type, 64, 24);
    MEMBER(accumulator_type, 88, 24);
    MEMBER(init_kernel, 112, 8);
    MEMBER(scan_kernel, 120, 8);
    MEMBER(force_inclusive, 128, 1);
    MEMBER(init_kind, 132, 4);
    MEMBER(description_bytes_per_tile, 136, 8);
    MEMBER(payload_bytes_per_tile, 144, 8);
    MEMBER(runtime_policy, 152, 8);
    MEMBER(runtime_policy_size, 160, 8);
    MEMBER(init_kernel_lowered_name, 168, 8);
    MEMBER(scan_kernel_lowered_name, 176, 8);
}

TEST_CASE("the scan functions have the ABI's prototypes", "[abi]") {
    using Result = cccl_device_scan_build_result_t;
    using Type = cccl_type_info;
    using Kind = cccl_init_kind_t;
    FUNCTION(cccl_device_scan_build, CUresult(Result*, It, It, Op, Type, bool, Kind, int, int, Text, Text, Text, Text));
    FUNCTION(cccl_device_scan_build_ex,
             CUresult(Result*, It, It, Op, Type, bool, Kind, int, int, Text, Text, Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_scan_compile,
             CUresult(Result*, It, It, Op, Type, bool, Kind, int, int, Text, Text, Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_scan_load, CUresult(Result*));
    FUNCTION(cccl_device_exclusive_scan, CUresult(Result, void*, size_t*, It, It, uint64_t, Op, Value, CUstream));
    FUNCTION(cccl_device_inclusive_scan, CUresult(Result, void*, size_t*, It, It, uint64_t, Op, Value, CUstream));
    FUNCTION(cccl_device_exclusive_scan_future_value,
             CUresult(Result, void*, size_t*, It, It, uint64_t, Op, It, CUstream));
    FUNCTION(cccl_device_inclusive_scan_future_value,
             CUresult(Result, void*, size_t*, It, It, uint64_t, Op, It, CUstream));
    FUNCTION(cccl_device_inclusive_scan_no_init, CUresult(Result, void*, size_t*, It, It, uint64_t, Op, CUstream));
    FUNCTION(cccl_device_scan_link_ltoir, CUresult(Result*, const void**, const size_t*, size_t));
    FUNCTION(cccl_device_scan_serialize, CUresult(const Result*, void**, size_t*));
    FUNCTION(cccl_device_scan_deserialize, CUresult(Result*, const void*, size_t));
    FUNCTION(cccl_device_scan_cleanup, CUresult(Result*));
}

TEST_CASE("the serialization functions have the ABI's prototypes", "[abi]") {
    FUNCTION(cccl_serialization_buffer_free, void(void*));
    FUNCTION(cccl_serialization_last_error, Text());
    FUNCTION(cccl_serialization_validate_blob, CUresult(const void*, size_t));
}

TEST_CASE("the reduce functions have the ABI's prototypes", "[abi]") {
    using Result = cccl_device_reduce_build_result_t;
    FUNCTION(cccl_device_reduce_build,
             CUresult(Result*, It, It, Op, Value, cccl_determinism_t, int, int, Text, Text, Text, Text));
    FUNCTION(cccl_device_reduce_build_ex, CUresult(Result*, It, It, Op, Value, cccl_determinism_t, int, int, Text, Text,
                                                   Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_reduce_compile, CUresult(Result*, It, It, Op, Value, cccl_determinism_t, int, int, Text, Text,
                                                  Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_reduce_load, CUresult(Result*));
    FUNCTION(cccl_device_reduce, CUresult(Result, void*, size_t*, It, It, uint64_t, Op, Value, CUstream));
    FUNCTION(cccl_device_reduce_nondeterministic,
             CUresult(Result, void*, size_t*, It, It, uint64_t, Op, Value, CUstream));
    FUNCTION(cccl_device_reduce_link_ltoir, CUresult(Result*, const void**, const size_t*, size_t));
    FUNCTION(cccl_device_reduce_serialize, CUresult(const Result*, void**, size_t*));
    FUNCTION(cccl_device_reduce_deserialize, CUresult(Result*, const void*, size_t));
    FUNCTION(cccl_device_reduce_cleanup, CUresult(Result*));
}

TEST_CASE("the segmented_reduce functions have the ABI's prototypes", "[abi]") {
    using Result = cccl_device_segmented_reduce_build_result_t;
    FUNCTION(cccl_device_segmented_reduce_build,
             CUresult(Result*, It, It, It, It, Op, Value, int, int, Text, Text, Text, Text));
    FUNCTION(cccl_device_segmented_reduce_build_ex,
             CUresult(Result*, It, It, It, It, Op, Value, int, int, Text, Text, Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_segmented_reduce_compile,
             CUresult(Result*, It, It, It, It, Op, Value, int, int, Text, Text, Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_segmented_reduce_load, CUresult(Result*));
    FUNCTION(cccl_device_segmented_reduce,
             CUresult(Result, void*, size_t*, It, It, uint64_t, It, It, Op, Value, size_t, CUstream));
    FUNCTION(cccl_device_segmented_reduce_link_ltoir, CUresult(Result*, const void**, const size_t*, size_t));
    FUNCTION(cccl_device_segmented_reduce_serialize, CUresult(const Result*, void**, size_t*));
    FUNCTION(cccl_device_segmented_reduce_deserialize, CUresult(Result*, const void*, size_t));
    FUNCTION(cccl_device_segmented_reduce_cleanup, CUresult(Result*));
}
