#include "algorithms/even_bins.hpp"
#include "compat/life_cycle.hpp"

#include <cccl/c/histogram.h>

using namespace jitprim;

namespace {

using Result = cccl_device_histogram_build_result_t;

void show_members(Result& result, const Plan& plan) {
    const Request& request = plan.request();
    result.counter_type = type_info_of(request[role::out].value);
    result.level_type = type_info_of(request[role::lower]);
    result.sample_type = type_info_of(request[role::in].value);
    result.num_active_channels = 1;
    show_kernel(result.init_kernel, result.init_kernel_lowered_name, plan, 0);
    show_kernel(result.sweep_kernel, result.sweep_kernel_lowered_name, plan, 0);
}

using Cycle = LifeCycle<Result, histogram_algorithm, show_members>;

CUresult create(Result* build, Stage stage, const cccl_iterator_t& samples, const cccl_iterator_t& histogram,
                const cccl_type_info& level, bool is_supported, const Toolchain& toolchain) {
    return Cycle::build(build, stage, toolchain, [&] {
        if (!is_supported)
            throw_invalid("num_channels and num_active_channels must be 1, and is_evenly_segmented true");
        return jitprim_histogram_args{.in = samples, .out = histogram, .lower = {level}, .upper = {level}};
    });
}

u64 read_bins(const cccl_value_t& num_levels) {
    int levels = 0;
    if (num_levels.type.size < sizeof levels || num_levels.state == nullptr)
        throw_invalid("num_levels must hold an int");
    std::memcpy(&levels, num_levels.state, sizeof levels);
    if (levels < 1)
        throw_invalid("num_levels is {}, and must be at least 1", levels);
    return static_cast<u64>(levels - 1);
}

} // namespace

CUresult cccl_device_histogram_compile(Result* build, int num_channels, int num_active_channels,
                                       cccl_iterator_t samples, int /*num_levels*/, cccl_iterator_t histogram,
                                       cccl_type_info level_type, int64_t /*num_rows*/, int64_t /*row_stride*/,
                                       bool is_evenly_segmented, int cc_major, int cc_minor, const char* cub_path,
                                       const char* thrust_path, const char* libcudacxx_path, const char* ctk_path,
                                       cccl_build_config* config) {
    return create(build, Stage::compiled, samples, histogram, level_type,
                  num_channels == 1 && num_active_channels == 1 && is_evenly_segmented,
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_histogram_build_ex(Result* build, int num_channels, int num_active_channels,
                                        cccl_iterator_t samples, int /*num_levels*/, cccl_iterator_t histogram,
                                        cccl_type_info level_type, int64_t /*num_rows*/, int64_t /*row_stride*/,
                                        bool is_evenly_segmented, int cc_major, int cc_minor, const char* cub_path,
                                        const char* thrust_path, const char* libcudacxx_path, const char* ctk_path,
                                        cccl_build_config* config) {
    return create(build, Stage::loaded, samples, histogram, level_type,
                  num_channels == 1 && num_active_channels == 1 && is_evenly_segmented,
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_histogram_build(Result* build, int num_channels, int num_active_channels, cccl_iterator_t samples,
                                     int num_levels, cccl_iterator_t histogram, cccl_type_info level_type,
                                     int64_t num_rows, int64_t row_stride, bool is_evenly_segmented, int cc_major,
                                     int cc_minor, const char* cub_path, const char* thrust_path,
                                     const char* libcudacxx_path, const char* ctk_path) {
    return cccl_device_histogram_build_ex(build, num_channels, num_active_channels, samples, num_levels, histogram,
                                          level_type, num_rows, row_stride, is_evenly_segmented, cc_major, cc_minor,
                                          cub_path, thrust_path, libcudacxx_path, ctk_path, nullptr);
}

CUresult cccl_device_histogram_even(Result build, void* temp, size_t* temp_bytes, cccl_iterator_t samples,
                                    cccl_iterator_t histogram, cccl_value_t num_levels, cccl_value_t lower,
                                    cccl_value_t upper, int64_t row_length, int64_t num_rows, int64_t row_stride,
                                    CUstream stream) {
    return Cycle::run(build, temp, temp_bytes, stream, [&](const Request& /*request*/) {
        if (row_length < 0 || num_rows < 0 || row_stride < 0)
            throw_invalid("row_length {}, num_rows {} and row_stride {} must not be negative", row_length, num_rows,
                          row_stride);
        // In our own struct, `rows` of 0 means one row. So a call with no rows becomes a count of 0.
        return jitprim_histogram_args{.in = samples,
                                      .count = num_rows == 0 ? 0 : static_cast<u64>(row_length),
                                      .out = histogram,
                                      .bins = read_bins(num_levels),
                                      .lower = lower,
                                      .upper = upper,
                                      .rows = static_cast<u64>(num_rows),
                                      .row_stride = static_cast<u64>(row_stride)};
    });
}

CUresult cccl_device_histogram_load(Result* build) {
    return Cycle::load(build);
}

CUresult cccl_device_histogram_link_ltoir(Result* build, const void** modules, const size_t* sizes, size_t count) {
    return Cycle::link(build, modules, sizes, count);
}

CUresult cccl_device_histogram_serialize(const Result* build, void** blob, size_t* size) {
    return Cycle::serialize(build, blob, size);
}

CUresult cccl_device_histogram_deserialize(Result* build, const void* blob, size_t size) {
    return Cycle::deserialize(build, blob, size);
}

CUresult cccl_device_histogram_cleanup(Result* build) {
    return Cycle::cleanup(build);
}
