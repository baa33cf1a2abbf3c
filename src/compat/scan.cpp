#include "algorithms/scanning.hpp"
#include "compat/life_cycle.hpp"

#include <cccl/c/scan.h>

using namespace jitprim;

namespace {

using Result = cccl_device_scan_build_result_t;

void show_members(Result& result, const Plan& plan) {
    const Request& request = plan.request();
    result.input_type = type_info_of(request[role::in].value);
    result.output_type = type_info_of(request[role::out].value);
    result.accumulator_type = type_info_of(declared_accumulator(request));
    result.force_inclusive = !request.is_on(role::exclusive);
    result.init_kind = request.has(role::init)          ? CCCL_VALUE_INIT
                       : request.has(role::device_init) ? CCCL_FUTURE_VALUE_INIT
                                                        : CCCL_NO_INIT;
    show_kernel(result.init_kernel, result.init_kernel_lowered_name, plan, 0);
    show_kernel(result.scan_kernel, result.scan_kernel_lowered_name, plan, 0);
}

using Cycle = LifeCycle<Result, scan_algorithm, show_members>;

jitprim_scan_args args_of(const cccl_iterator_t& in, const cccl_iterator_t& out, const cccl_op_t& op, bool is_exclusive,
                          u64 count = 0) {
    return {.in = in, .count = count, .out = out, .op = given_op(op), .exclusive = is_exclusive};
}

CUresult create(Result* build, Stage stage, jitprim_scan_args args, const cccl_type_info& init, u32 init_kind,
                const Toolchain& toolchain) {
    return Cycle::build(build, stage, toolchain, [&] {
        const cccl_value_t value = required({init}, "init");
        if (init_kind == CCCL_VALUE_INIT)
            args.init = value;
        else if (init_kind == CCCL_FUTURE_VALUE_INIT)
            args.device_init = {.type = CCCL_POINTER, .value_type = init};
        else if (init_kind == CCCL_NO_INIT)
            args.accumulator = init;
        else
            throw_invalid("init_kind {} is not a cccl_init_kind_t", init_kind);
        return args;
    });
}

// The type of `init` tells which kind of init the entry point takes.
template <class Init>
CUresult scan(const Result& build, void* temp, size_t* temp_bytes, jitprim_scan_args&& args, const Init& init,
              CUstream stream) {
    cccl_init_kind_t init_kind = CCCL_NO_INIT;
    if constexpr (std::is_same_v<Init, cccl_value_t>) {
        init_kind = CCCL_VALUE_INIT;
        args.init = init;
    } else if constexpr (std::is_same_v<Init, cccl_iterator_t>) {
        init_kind = CCCL_FUTURE_VALUE_INIT;
        args.device_init = init;
    } else {
        args.accumulator = init;
    }
    return Cycle::run(build, temp, temp_bytes, stream, [&](const Request& /*request*/) -> const jitprim_scan_args& {
        if (build.init_kind != init_kind || build.force_inclusive == args.exclusive)
            throw_invalid("this function needs a build with force_inclusive {} and init_kind {}", !args.exclusive,
                          static_cast<int>(init_kind));
        return args;
    });
}

constexpr bool exclusive = true;
constexpr bool inclusive = false;

} // namespace

CUresult cccl_device_exclusive_scan(Result build, void* temp, size_t* temp_bytes, cccl_iterator_t in,
                                    cccl_iterator_t out, uint64_t num_items, cccl_op_t op, cccl_value_t init,
                                    CUstream stream) {
    return scan(build, temp, temp_bytes, args_of(in, out, op, exclusive, num_items), init, stream);
}

CUresult cccl_device_inclusive_scan(Result build, void* temp, size_t* temp_bytes, cccl_iterator_t in,
                                    cccl_iterator_t out, uint64_t num_items, cccl_op_t op, cccl_value_t init,
                                    CUstream stream) {
    return scan(build, temp, temp_bytes, args_of(in, out, op, inclusive, num_items), init, stream);
}

CUresult cccl_device_exclusive_scan_future_value(Result build, void* temp, size_t* temp_bytes, cccl_iterator_t in,
                                                 cccl_iterator_t out, uint64_t num_items, cccl_op_t op,
                                                 cccl_iterator_t init, CUstream stream) {
    return scan(build, temp, temp_bytes, args_of(in, out, op, exclusive, num_items), init, stream);
}

CUresult cccl_device_inclusive_scan_future_value(Result build, void* temp, size_t* temp_bytes, cccl_iterator_t in,
                                                 cccl_iterator_t out, uint64_t num_items, cccl_op_t op,
                                                 cccl_iterator_t init, CUstream stream) {
    return scan(build, temp, temp_bytes, args_of(in, out, op, inclusive, num_items), init, stream);
}

CUresult cccl_device_inclusive_scan_no_init(Result build, void* temp, size_t* temp_bytes, cccl_iterator_t in,
                                            cccl_iterator_t out, uint64_t num_items, cccl_op_t op, CUstream stream) {
    return scan(build, temp, temp_bytes, args_of(in, out, op, inclusive, num_items), build.accumulator_type, stream);
}

CUresult cccl_device_scan_compile(Result* build, cccl_iterator_t in, cccl_iterator_t out, cccl_op_t op,
                                  cccl_type_info init, bool force_inclusive, cccl_init_kind_t init_kind, int cc_major,
                                  int cc_minor, const char* cub_path, const char* thrust_path,
                                  const char* libcudacxx_path, const char* ctk_path, cccl_build_config* config) {
    return create(build, Stage::compiled, args_of(in, out, op, !force_inclusive), init, number_in(init_kind),
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_scan_build_ex(Result* build, cccl_iterator_t in, cccl_iterator_t out, cccl_op_t op,
                                   cccl_type_info init, bool force_inclusive, cccl_init_kind_t init_kind, int cc_major,
                                   int cc_minor, const char* cub_path, const char* thrust_path,
                                   const char* libcudacxx_path, const char* ctk_path, cccl_build_config* config) {
    return create(build, Stage::loaded, args_of(in, out, op, !force_inclusive), init, number_in(init_kind),
                  {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_scan_build(Result* build, cccl_iterator_t in, cccl_iterator_t out, cccl_op_t op,
                                cccl_type_info init, bool force_inclusive, cccl_init_kind_t init_kind, int cc_major,
                                int cc_minor, const char* cub_path, const char* thrust_path,
                                const char* libcudacxx_path, const char* ctk_path) {
    return create(build, Stage::loaded, args_of(in, out, op, !force_inclusive), init, number_in(init_kind),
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
