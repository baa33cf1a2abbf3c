#include "algorithms/scan.hpp"
#include "compat/life_cycle.hpp"

#include <cccl/c/scan.h>

using namespace jitprim;

namespace {

using Result = cccl_device_scan_build_result_t;

void show_members(Result& result, const Plan& plan) {
    const Request& request = plan.request();
    result.input_type = type_info_of(request.iterators["in"].value);
    result.output_type = type_info_of(request.iterators["out"].value);
    result.accumulator_type = type_info_of(accumulator_of(request));
    result.force_inclusive = plan.policy()["is_exclusive"] == 0;
    result.init_kind = request.types.find("init") != nullptr              ? CCCL_VALUE_INIT
                       : request.iterators.find("device_init") != nullptr ? CCCL_FUTURE_VALUE_INIT
                                                                          : CCCL_NO_INIT;
    show_kernel(result.init_kernel, result.init_kernel_lowered_name, plan, 0);
    show_kernel(result.scan_kernel, result.scan_kernel_lowered_name, plan, 0);
}

using Cycle = LifeCycle<Result, scan_algorithm, show_members>;

CUresult create(Result* build, Stage stage, Scanning scanning, const cccl_type_info& init, u32 init_kind,
                const Toolchain& toolchain) {
    return Cycle::build(build, stage, toolchain, [&](RequestBuilder& builder) {
        const cccl_value_t value{init};
        const cccl_iterator_t future{.type = CCCL_POINTER, .value_type = init};
        if (init_kind == CCCL_VALUE_INIT)
            scanning.operands.init = &value;
        else if (init_kind == CCCL_FUTURE_VALUE_INIT)
            scanning.operands.device_init = &future;
        else if (init_kind == CCCL_NO_INIT)
            scanning.operands.accumulator = &init;
        else
            throw_invalid("init_kind {} is not a cccl_init_kind_t", init_kind);
        describe(builder, scanning);
    });
}

CUresult scan(const Result& build, void* temp, size_t* temp_bytes, const ScanCall& call, cccl_init_kind_t init_kind,
              CUstream stream) {
    return guarded(scan_algorithm.name, [&] {
        if (build.payload != nullptr &&
            (build.init_kind != init_kind || build.force_inclusive == call.scanning.is_exclusive))
            throw_invalid("this function needs a build with force_inclusive {} and init_kind {}",
                          !call.scanning.is_exclusive, static_cast<int>(init_kind));
        Cycle::enqueue(build, temp, temp_bytes, call, stream);
    });
}

constexpr bool exclusive = true;
constexpr bool inclusive = false;

} // namespace

CUresult cccl_device_exclusive_scan(Result build, void* temp, size_t* temp_bytes, cccl_iterator_t in,
                                    cccl_iterator_t out, uint64_t num_items, cccl_op_t op, cccl_value_t init,
                                    CUstream stream) {
    return scan(build, temp, temp_bytes, {{{&in, &out, &op, &init}, exclusive}, num_items}, CCCL_VALUE_INIT, stream);
}

CUresult cccl_device_inclusive_scan(Result build, void* temp, size_t* temp_bytes, cccl_iterator_t in,
                                    cccl_iterator_t out, uint64_t num_items, cccl_op_t op, cccl_value_t init,
                                    CUstream stream) {
    return scan(build, temp, temp_bytes, {{{&in, &out, &op, &init}, inclusive}, num_items}, CCCL_VALUE_INIT, stream);
}

CUresult cccl_device_exclusive_scan_future_value(Result build, void* temp, size_t* temp_bytes, cccl_iterator_t in,
                                                 cccl_iterator_t out, uint64_t num_items, cccl_op_t op,
                                                 cccl_iterator_t init, CUstream stream) {
    const Operands operands{.in = &in, .out = &out, .op = &op, .device_init = &init};
    return scan(build, temp, temp_bytes, {{operands, exclusive}, num_items}, CCCL_FUTURE_VALUE_INIT, stream);
}

CUresult cccl_device_inclusive_scan_future_value(Result build, void* temp, size_t* temp_bytes, cccl_iterator_t in,
                                                 cccl_iterator_t out, uint64_t num_items, cccl_op_t op,
                                                 cccl_iterator_t init, CUstream stream) {
    const Operands operands{.in = &in, .out = &out, .op = &op, .device_init = &init};
    return scan(build, temp, temp_bytes, {{operands, inclusive}, num_items}, CCCL_FUTURE_VALUE_INIT, stream);
}

CUresult cccl_device_inclusive_scan_no_init(Result build, void* temp, size_t* temp_bytes, cccl_iterator_t in,
                                            cccl_iterator_t out, uint64_t num_items, cccl_op_t op, CUstream stream) {
    const Operands operands{.in = &in, .out = &out, .op = &op, .accumulator = &build.accumulator_type};
    return scan(build, temp, temp_bytes, {{operands, inclusive}, num_items}, CCCL_NO_INIT, stream);
}

CUresult cccl_device_scan_compile(Result* build, cccl_iterator_t in, cccl_iterator_t out, cccl_op_t op,
                                  cccl_type_info init, bool force_inclusive, cccl_init_kind_t init_kind, int cc_major,
                                  int cc_minor, const char* cub_path, const char* thrust_path,
                                  const char* libcudacxx_path, const char* ctk_path, cccl_build_config* config) {
    return create(build, Stage::compiled, {{&in, &out, &op}, !force_inclusive}, init, number_in(init_kind),
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_scan_build_ex(Result* build, cccl_iterator_t in, cccl_iterator_t out, cccl_op_t op,
                                   cccl_type_info init, bool force_inclusive, cccl_init_kind_t init_kind, int cc_major,
                                   int cc_minor, const char* cub_path, const char* thrust_path,
                                   const char* libcudacxx_path, const char* ctk_path, cccl_build_config* config) {
    return create(build, Stage::loaded, {{&in, &out, &op}, !force_inclusive}, init, number_in(init_kind),
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_scan_build(Result* build, cccl_iterator_t in, cccl_iterator_t out, cccl_op_t op,
                                cccl_type_info init, bool force_inclusive, cccl_init_kind_t init_kind, int cc_major,
                                int cc_minor, const char* cub_path, const char* thrust_path,
                                const char* libcudacxx_path, const char* ctk_path) {
    return create(build, Stage::loaded, {{&in, &out, &op}, !force_inclusive}, init, number_in(init_kind),
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, nullptr});
}

CUresult cccl_device_scan_load(Result* build) {
    return Cycle::load(build);
}

CUresult cccl_device_scan_link_ltoir(Result* build, const void** modules, const size_t* sizes, size_t count) {
    return Cycle::link(build, modules, sizes, count);
}

CUresult cccl_device_scan_serialize(const Result* build, void** blob, size_t* size) {
    return Cycle::serialize(build, blob, size);
}

CUresult cccl_device_scan_deserialize(Result* build, const void* blob, size_t size) {
    return Cycle::deserialize(build, blob, size);
}

CUresult cccl_device_scan_cleanup(Result* build) {
    return Cycle::cleanup(build);
}
