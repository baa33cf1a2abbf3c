// The numbers that binaries built against cccl.c.parallel have compiled in.
#include <catch2/catch_test_macros.hpp>
#include <cccl/c/binary_search.h>
#include <cccl/c/for.h>
#include <cccl/c/histogram.h>
#include <cccl/c/merge_sort.h>
#include <cccl/c/radix_sort.h>
#include <cccl/c/reduce.h>
#include <cccl/c/scan.h>
#include <cccl/c/segmented_reduce.h>
#include <cccl/c/segmented_sort.h>
#include <cccl/c/serialization.h>
#include <cccl/c/serialization_diagnostics.h>
#include <cccl/c/three_way_partition.h>
#include <cccl/c/transform.h>
#include <cccl/c/unique_by_key.h>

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

TEST_CASE("transform.h has the ABI's layout and prototypes", "[abi]") {
    using Struct = struct cccl_device_transform_build_result_t;
    STATIC_CHECK((sizeof(cccl_device_transform_build_result_t) == 88 && alignof(Struct) == 8));
    MEMBER(cc, 0, 4);
    MEMBER(payload, 8, 8);
    MEMBER(payload_size, 16, 8);
    MEMBER(payload_kind, 24, 4);
    MEMBER(library, 32, 8);
    MEMBER(transform_kernel, 40, 8);
    MEMBER(loaded_bytes_per_iteration, 48, 4);
    MEMBER(runtime_policy, 56, 8);
    MEMBER(runtime_policy_size, 64, 8);
    MEMBER(cache, 72, 8);
    MEMBER(transform_kernel_lowered_name, 80, 8);
    FUNCTION(cccl_device_unary_transform_build, CUresult(Struct*, It, It, Op, int, int, Text, Text, Text, Text));
    FUNCTION(cccl_device_unary_transform_build_ex,
             CUresult(Struct*, It, It, Op, int, int, Text, Text, Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_unary_transform_compile,
             CUresult(Struct*, It, It, Op, int, int, Text, Text, Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_transform_load, CUresult(Struct*));
    FUNCTION(cccl_device_unary_transform, CUresult(Struct, It, It, uint64_t, Op, CUstream));
    FUNCTION(cccl_device_binary_transform_build, CUresult(Struct*, It, It, It, Op, int, int, Text, Text, Text, Text));
    FUNCTION(cccl_device_binary_transform_build_ex,
             CUresult(Struct*, It, It, It, Op, int, int, Text, Text, Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_binary_transform_compile,
             CUresult(Struct*, It, It, It, Op, int, int, Text, Text, Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_binary_transform, CUresult(Struct, It, It, It, uint64_t, Op, CUstream));
    FUNCTION(cccl_device_transform_link_ltoir, CUresult(Struct*, const void**, const size_t*, size_t));
    FUNCTION(cccl_device_transform_serialize, CUresult(const Struct*, void**, size_t*));
    FUNCTION(cccl_device_transform_deserialize, CUresult(Struct*, const void*, size_t));
    FUNCTION(cccl_device_transform_cleanup, CUresult(Struct*));
}

TEST_CASE("for.h has the ABI's layout and prototypes", "[abi]") {
    using Struct = struct cccl_device_for_build_result_t;
    STATIC_CHECK((sizeof(cccl_device_for_build_result_t) == 56 && alignof(Struct) == 8));
    MEMBER(cc, 0, 4);
    MEMBER(payload, 8, 8);
    MEMBER(payload_size, 16, 8);
    MEMBER(payload_kind, 24, 4);
    MEMBER(library, 32, 8);
    MEMBER(static_kernel, 40, 8);
    MEMBER(static_kernel_lowered_name, 48, 8);
    FUNCTION(cccl_device_for_build, CUresult(Struct*, It, Op, int, int, Text, Text, Text, Text));
    FUNCTION(cccl_device_for_build_ex, CUresult(Struct*, It, Op, int, int, Text, Text, Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_for_compile, CUresult(Struct*, It, Op, int, int, Text, Text, Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_for_load, CUresult(Struct*));
    FUNCTION(cccl_device_for_link_ltoir, CUresult(Struct*, const void**, const size_t*, size_t));
    FUNCTION(cccl_device_for, CUresult(Struct, It, uint64_t, Op, CUstream));
    FUNCTION(cccl_device_for_serialize, CUresult(const Struct*, void**, size_t*));
    FUNCTION(cccl_device_for_deserialize, CUresult(Struct*, const void*, size_t));
    FUNCTION(cccl_device_for_cleanup, CUresult(Struct*));
}

TEST_CASE("binary_search.h has the ABI's layout and prototypes", "[abi]") {
    using Struct = struct cccl_device_binary_search_build_result_t;
    STATIC_CHECK((sizeof(cccl_device_binary_search_build_result_t) == 104 && alignof(Struct) == 8));
    MEMBER(transform, 0, 88);
    MEMBER(op_state_size, 88, 8);
    MEMBER(op_state_alignment, 96, 8);
    FUNCTION(cccl_device_binary_search_build,
             CUresult(Struct*, cccl_binary_search_mode_t, It, It, It, Op, int, int, Text, Text, Text, Text));
    FUNCTION(cccl_device_binary_search_build_ex, CUresult(Struct*, cccl_binary_search_mode_t, It, It, It, Op, int, int,
                                                          Text, Text, Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_binary_search_compile, CUresult(Struct*, cccl_binary_search_mode_t, It, It, It, Op, int, int,
                                                         Text, Text, Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_binary_search_load, CUresult(Struct*));
    FUNCTION(cccl_device_binary_search, CUresult(Struct, It, uint64_t, It, uint64_t, It, Op, CUstream));
    FUNCTION(cccl_device_binary_search_link_ltoir,
             CUresult(Struct*, const void**, const size_t*, size_t, Text, size_t, size_t, size_t, size_t, int, int));
    FUNCTION(cccl_device_binary_search_serialize, CUresult(const Struct*, void**, size_t*));
    FUNCTION(cccl_device_binary_search_deserialize, CUresult(Struct*, const void*, size_t));
    FUNCTION(cccl_device_binary_search_cleanup, CUresult(Struct*));
}

TEST_CASE("histogram.h has the ABI's layout and prototypes", "[abi]") {
    using Struct = struct cccl_device_histogram_build_result_t;
    STATIC_CHECK((sizeof(cccl_device_histogram_build_result_t) == 168 && alignof(Struct) == 8));
    MEMBER(cc, 0, 4);
    MEMBER(payload, 8, 8);
    MEMBER(payload_size, 16, 8);
    MEMBER(payload_kind, 24, 4);
    MEMBER(library, 32, 8);
    MEMBER(counter_type, 40, 24);
    MEMBER(level_type, 64, 24);
    MEMBER(sample_type, 88, 24);
    MEMBER(num_active_channels, 112, 4);
    MEMBER(may_overflow, 116, 1);
    MEMBER(init_kernel, 120, 8);
    MEMBER(sweep_kernel, 128, 8);
    MEMBER(runtime_policy, 136, 8);
    MEMBER(runtime_policy_size, 144, 8);
    MEMBER(init_kernel_lowered_name, 152, 8);
    MEMBER(sweep_kernel_lowered_name, 160, 8);
    FUNCTION(cccl_device_histogram_build, CUresult(Struct*, int, int, It, int, It, cccl_type_info, int64_t, int64_t,
                                                   bool, int, int, Text, Text, Text, Text));
    FUNCTION(cccl_device_histogram_build_ex, CUresult(Struct*, int, int, It, int, It, cccl_type_info, int64_t, int64_t,
                                                      bool, int, int, Text, Text, Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_histogram_compile, CUresult(Struct*, int, int, It, int, It, cccl_type_info, int64_t, int64_t,
                                                     bool, int, int, Text, Text, Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_histogram_load, CUresult(Struct*));
    FUNCTION(cccl_device_histogram_even,
             CUresult(Struct, void*, size_t*, It, It, Value, Value, Value, int64_t, int64_t, int64_t, CUstream));
    FUNCTION(cccl_device_histogram_link_ltoir, CUresult(Struct*, const void**, const size_t*, size_t));
    FUNCTION(cccl_device_histogram_serialize, CUresult(const Struct*, void**, size_t*));
    FUNCTION(cccl_device_histogram_deserialize, CUresult(Struct*, const void*, size_t));
    FUNCTION(cccl_device_histogram_cleanup, CUresult(Struct*));
}

TEST_CASE("unique_by_key.h has the ABI's layout and prototypes", "[abi]") {
    using Struct = struct cccl_device_unique_by_key_build_result_t;
    STATIC_CHECK((sizeof(cccl_device_unique_by_key_build_result_t) == 104 && alignof(Struct) == 8));
    MEMBER(cc, 0, 4);
    MEMBER(payload, 8, 8);
    MEMBER(payload_size, 16, 8);
    MEMBER(payload_kind, 24, 4);
    MEMBER(library, 32, 8);
    MEMBER(compact_init_kernel, 40, 8);
    MEMBER(sweep_kernel, 48, 8);
    MEMBER(description_bytes_per_tile, 56, 8);
    MEMBER(payload_bytes_per_tile, 64, 8);
    MEMBER(runtime_policy, 72, 8);
    MEMBER(runtime_policy_size, 80, 8);
    MEMBER(compact_init_kernel_lowered_name, 88, 8);
    MEMBER(sweep_kernel_lowered_name, 96, 8);
    FUNCTION(cccl_device_unique_by_key_build,
             CUresult(Struct*, It, It, It, It, It, Op, int, int, Text, Text, Text, Text));
    FUNCTION(cccl_device_unique_by_key_build_ex,
             CUresult(Struct*, It, It, It, It, It, Op, int, int, Text, Text, Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_unique_by_key_compile,
             CUresult(Struct*, It, It, It, It, It, Op, int, int, Text, Text, Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_unique_by_key_load, CUresult(Struct*));
    FUNCTION(cccl_device_unique_by_key, CUresult(Struct, void*, size_t*, It, It, It, It, It, Op, uint64_t, CUstream));
    FUNCTION(cccl_device_unique_by_key_link_ltoir, CUresult(Struct*, const void**, const size_t*, size_t));
    FUNCTION(cccl_device_unique_by_key_serialize, CUresult(const Struct*, void**, size_t*));
    FUNCTION(cccl_device_unique_by_key_deserialize, CUresult(Struct*, const void*, size_t));
    FUNCTION(cccl_device_unique_by_key_cleanup, CUresult(Struct*));
}

TEST_CASE("three_way_partition.h has the ABI's layout and prototypes", "[abi]") {
    using Struct = struct cccl_device_three_way_partition_build_result_t;
    STATIC_CHECK((sizeof(cccl_device_three_way_partition_build_result_t) == 88 && alignof(Struct) == 8));
    MEMBER(cc, 0, 4);
    MEMBER(payload, 8, 8);
    MEMBER(payload_size, 16, 8);
    MEMBER(payload_kind, 24, 4);
    MEMBER(library, 32, 8);
    MEMBER(three_way_partition_init_kernel, 40, 8);
    MEMBER(three_way_partition_kernel, 48, 8);
    MEMBER(runtime_policy, 56, 8);
    MEMBER(runtime_policy_size, 64, 8);
    MEMBER(three_way_partition_init_kernel_lowered_name, 72, 8);
    MEMBER(three_way_partition_kernel_lowered_name, 80, 8);
    FUNCTION(cccl_device_three_way_partition_build,
             CUresult(Struct*, It, It, It, It, It, Op, Op, int, int, Text, Text, Text, Text));
    FUNCTION(cccl_device_three_way_partition_build_ex,
             CUresult(Struct*, It, It, It, It, It, Op, Op, int, int, Text, Text, Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_three_way_partition_compile,
             CUresult(Struct*, It, It, It, It, It, Op, Op, int, int, Text, Text, Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_three_way_partition_load, CUresult(Struct*));
    FUNCTION(cccl_device_three_way_partition,
             CUresult(Struct, void*, size_t*, It, It, It, It, It, Op, Op, uint64_t, CUstream));
    FUNCTION(cccl_device_three_way_partition_link_ltoir, CUresult(Struct*, const void**, const size_t*, size_t));
    FUNCTION(cccl_device_three_way_partition_serialize, CUresult(const Struct*, void**, size_t*));
    FUNCTION(cccl_device_three_way_partition_deserialize, CUresult(Struct*, const void*, size_t));
    FUNCTION(cccl_device_three_way_partition_cleanup, CUresult(Struct*));
}

TEST_CASE("merge_sort.h has the ABI's layout and prototypes", "[abi]") {
    using Struct = struct cccl_device_merge_sort_build_result_t;
    STATIC_CHECK((sizeof(cccl_device_merge_sort_build_result_t) == 152 && alignof(Struct) == 8));
    MEMBER(cc, 0, 4);
    MEMBER(payload, 8, 8);
    MEMBER(payload_size, 16, 8);
    MEMBER(payload_kind, 24, 4);
    MEMBER(library, 32, 8);
    MEMBER(key_type, 40, 24);
    MEMBER(item_type, 64, 24);
    MEMBER(block_sort_kernel, 88, 8);
    MEMBER(partition_kernel, 96, 8);
    MEMBER(merge_kernel, 104, 8);
    MEMBER(runtime_policy, 112, 8);
    MEMBER(runtime_policy_size, 120, 8);
    MEMBER(block_sort_kernel_lowered_name, 128, 8);
    MEMBER(partition_kernel_lowered_name, 136, 8);
    MEMBER(merge_kernel_lowered_name, 144, 8);
    FUNCTION(cccl_device_merge_sort_build, CUresult(Struct*, It, It, It, It, Op, int, int, Text, Text, Text, Text));
    FUNCTION(cccl_device_merge_sort_build_ex,
             CUresult(Struct*, It, It, It, It, Op, int, int, Text, Text, Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_merge_sort_compile,
             CUresult(Struct*, It, It, It, It, Op, int, int, Text, Text, Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_merge_sort_load, CUresult(Struct*));
    FUNCTION(cccl_device_merge_sort, CUresult(Struct, void*, size_t*, It, It, It, It, uint64_t, Op, CUstream));
    FUNCTION(cccl_device_merge_sort_link_ltoir, CUresult(Struct*, const void**, const size_t*, size_t));
    FUNCTION(cccl_device_merge_sort_serialize, CUresult(const Struct*, void**, size_t*));
    FUNCTION(cccl_device_merge_sort_deserialize, CUresult(Struct*, const void*, size_t));
    FUNCTION(cccl_device_merge_sort_cleanup, CUresult(Struct*));
}

TEST_CASE("radix_sort.h has the ABI's layout and prototypes", "[abi]") {
    using Struct = struct cccl_device_radix_sort_build_result_t;
    STATIC_CHECK((sizeof(cccl_device_radix_sort_build_result_t) == 288 && alignof(Struct) == 8));
    MEMBER(cc, 0, 4);
    MEMBER(payload, 8, 8);
    MEMBER(payload_size, 16, 8);
    MEMBER(payload_kind, 24, 4);
    MEMBER(library, 32, 8);
    MEMBER(key_type, 40, 24);
    MEMBER(value_type, 64, 24);
    MEMBER(single_tile_kernel, 88, 8);
    MEMBER(upsweep_kernel, 96, 8);
    MEMBER(alt_upsweep_kernel, 104, 8);
    MEMBER(scan_bins_kernel, 112, 8);
    MEMBER(downsweep_kernel, 120, 8);
    MEMBER(alt_downsweep_kernel, 128, 8);
    MEMBER(histogram_kernel, 136, 8);
    MEMBER(exclusive_sum_kernel, 144, 8);
    MEMBER(init_bins_and_counters_kernel, 152, 8);
    MEMBER(init_lookback_kernel, 160, 8);
    MEMBER(onesweep_kernel, 168, 8);
    MEMBER(order, 176, 4);
    MEMBER(runtime_policy, 184, 8);
    MEMBER(runtime_policy_size, 192, 8);
    MEMBER(single_tile_kernel_lowered_name, 200, 8);
    MEMBER(upsweep_kernel_lowered_name, 208, 8);
    MEMBER(alt_upsweep_kernel_lowered_name, 216, 8);
    MEMBER(scan_bins_kernel_lowered_name, 224, 8);
    MEMBER(downsweep_kernel_lowered_name, 232, 8);
    MEMBER(alt_downsweep_kernel_lowered_name, 240, 8);
    MEMBER(histogram_kernel_lowered_name, 248, 8);
    MEMBER(exclusive_sum_kernel_lowered_name, 256, 8);
    MEMBER(init_bins_and_counters_kernel_lowered_name, 264, 8);
    MEMBER(init_lookback_kernel_lowered_name, 272, 8);
    MEMBER(onesweep_kernel_lowered_name, 280, 8);
    FUNCTION(cccl_device_radix_sort_build,
             CUresult(Struct*, cccl_sort_order_t, It, It, Op, Text, int, int, Text, Text, Text, Text));
    FUNCTION(cccl_device_radix_sort_build_ex, CUresult(Struct*, cccl_sort_order_t, It, It, Op, Text, int, int, Text,
                                                       Text, Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_radix_sort_compile, CUresult(Struct*, cccl_sort_order_t, It, It, Op, Text, int, int, Text,
                                                      Text, Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_radix_sort_load, CUresult(Struct*));
    FUNCTION(cccl_device_radix_sort,
             CUresult(Struct, void*, size_t*, It, It, It, It, Op, uint64_t, int, int, bool, int*, CUstream));
    FUNCTION(cccl_device_radix_sort_link_ltoir, CUresult(Struct*, const void**, const size_t*, size_t));
    FUNCTION(cccl_device_radix_sort_serialize, CUresult(const Struct*, void**, size_t*));
    FUNCTION(cccl_device_radix_sort_deserialize, CUresult(Struct*, const void*, size_t));
    FUNCTION(cccl_device_radix_sort_cleanup, CUresult(Struct*));
    STATIC_CHECK((CCCL_ASCENDING == 0 && CCCL_DESCENDING == 1));
}

TEST_CASE("segmented_sort.h has the ABI's layout and prototypes", "[abi]") {
    using Struct = struct cccl_device_segmented_sort_build_result_t;
    STATIC_CHECK((sizeof(cccl_device_segmented_sort_build_result_t) == 400 && alignof(Struct) == 8));
    MEMBER(cc, 0, 4);
    MEMBER(payload, 8, 8);
    MEMBER(payload_size, 16, 8);
    MEMBER(payload_kind, 24, 4);
    MEMBER(library, 32, 8);
    MEMBER(key_type, 40, 24);
    MEMBER(offset_type, 64, 24);
    MEMBER(large_segments_selector_op, 88, 96);
    MEMBER(small_segments_selector_op, 184, 96);
    MEMBER(segmented_sort_fallback_kernel, 280, 8);
    MEMBER(segmented_sort_kernel_small, 288, 8);
    MEMBER(segmented_sort_kernel_large, 296, 8);
    MEMBER(three_way_partition_init_kernel, 304, 8);
    MEMBER(three_way_partition_kernel, 312, 8);
    MEMBER(runtime_policy, 320, 8);
    MEMBER(runtime_policy_size, 328, 8);
    MEMBER(partition_runtime_policy, 336, 8);
    MEMBER(partition_runtime_policy_size, 344, 8);
    MEMBER(order, 352, 4);
    MEMBER(segmented_sort_fallback_kernel_lowered_name, 360, 8);
    MEMBER(segmented_sort_kernel_small_lowered_name, 368, 8);
    MEMBER(segmented_sort_kernel_large_lowered_name, 376, 8);
    MEMBER(three_way_partition_init_kernel_lowered_name, 384, 8);
    MEMBER(three_way_partition_kernel_lowered_name, 392, 8);
    FUNCTION(cccl_device_segmented_sort_build,
             CUresult(Struct*, cccl_sort_order_t, It, It, It, It, int, int, Text, Text, Text, Text));
    FUNCTION(cccl_device_segmented_sort_build_ex, CUresult(Struct*, cccl_sort_order_t, It, It, It, It, int, int, Text,
                                                           Text, Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_segmented_sort_compile, CUresult(Struct*, cccl_sort_order_t, It, It, It, It, int, int, Text,
                                                          Text, Text, Text, cccl_build_config*));
    FUNCTION(cccl_device_segmented_sort_load, CUresult(Struct*));
    FUNCTION(cccl_device_segmented_sort,
             CUresult(Struct, void*, size_t*, It, It, It, It, uint64_t, uint64_t, It, It, bool, int*, CUstream));
    FUNCTION(cccl_device_segmented_sort_link_ltoir, CUresult(Struct*, const void**, const size_t*, size_t));
    FUNCTION(cccl_device_segmented_sort_serialize, CUresult(const Struct*, void**, size_t*));
    FUNCTION(cccl_device_segmented_sort_deserialize, CUresult(Struct*, const void*, size_t));
    FUNCTION(cccl_device_segmented_sort_cleanup, CUresult(Struct*));
}
