#include "compat/reduce.hpp"

#include "algorithms/folding.hpp"

using namespace jitprim;

namespace {

using Result = cccl_device_reduce_build_result_t;

void show_members(Result& result, const Plan& plan) {
    result.accumulator_size = declared_accumulator(plan.request()).size;
    result.determinism = static_cast<cccl_determinism_t>(plan.request().determinism());
    result.init_kind = plan.request().has(role::init) ? CCCL_VALUE_INIT : CCCL_NO_INIT;
    show_kernel(result.single_tile_kernel, result.single_tile_kernel_lowered_name, plan, 0);
    show_kernel(result.reduction_kernel, result.reduction_kernel_lowered_name, plan, 0);
    show_kernel(result.single_tile_second_kernel, result.single_tile_second_kernel_lowered_name, plan, 0);
}

using Cycle = LifeCycle<Result, reduce_algorithm, show_members>;

CUresult reduce(const Result& build, void* temp, size_t* temp_bytes, jitprim_reduce_args&& args, CUstream stream,
                bool waives_determinism) {
    // With no init and no items, this ABI must leave the output as it is, whereas our own API would write a built-in's
    // identity. So turn the call into a size query, which makes the same checks and enqueues nothing.
    size_t unused_bytes = 0;
    if (build.init_kind == CCCL_NO_INIT && args.count == 0 && temp != nullptr && temp_bytes != nullptr) {
        temp = nullptr;
        temp_bytes = &unused_bytes;
    }
    return Cycle::run(build, temp, temp_bytes, stream, [&](const Request& request) -> const jitprim_reduce_args& {
        if (waives_determinism != (request.determinism() == CCCL_NOT_GUARANTEED))
            throw_invalid("this build's determinism needs cccl_device_reduce{}",
                          waives_determinism ? "" : "_nondeterministic");
        if (!request.has(role::init)) {
            args.init = {};
            args.accumulator = type_info_of(declared_accumulator(request));
        }
        return args;
    });
}

} // namespace

CUresult jitprim::build_reduce(Result* build, Stage stage, const ReduceBuildArguments& arguments,
                               const Toolchain& toolchain) {
    const auto make_args = [&] {
        jitprim_reduce_args args{.in = arguments.in, .out = arguments.out, .op = given_op(arguments.op)};
        const cccl_value_t init = required({arguments.init}, "init");
        if (arguments.init_kind == CCCL_VALUE_INIT)
            args.init = init;
        else if (arguments.init_kind == CCCL_NO_INIT)
            args.accumulator = init.type;
        else
            throw_invalid("init_kind {} is neither CCCL_VALUE_INIT nor CCCL_NO_INIT", arguments.init_kind);
        return args;
    };
    return Cycle::build(build, stage, toolchain, make_args, arguments.determinism);
}

CUresult cccl_device_reduce(Result build, void* temp, size_t* temp_bytes, cccl_iterator_t in, cccl_iterator_t out,
                            uint64_t num_items, cccl_op_t op, cccl_value_t init, CUstream stream) {
    return reduce(build, temp, temp_bytes, {in, num_items, out, given_op(op), init}, stream, false);
}

CUresult cccl_device_reduce_nondeterministic(Result build, void* temp, size_t* temp_bytes, cccl_iterator_t in,
                                             cccl_iterator_t out, uint64_t num_items, cccl_op_t op, cccl_value_t init,
                                             CUstream stream) {
    return reduce(build, temp, temp_bytes, {in, num_items, out, given_op(op), init}, stream, true);
}

CUresult jitprim_cccl_reduce_compile(Result* build, cccl_iterator_t in, cccl_iterator_t out, cccl_op_t op,
                                     cccl_type_info init, cccl_init_kind_t init_kind, cccl_determinism_t determinism,
                                     int cc_major, int cc_minor, const char* cub_path, const char* thrust_path,
                                     const char* libcudacxx_path, const char* ctk_path, cccl_build_config* config) {
    // A caller of 1.1 passes one argument fewer. Its cc_major then arrives as `determinism`, and its cc_minor as
    // `cc_major`. The paths are shifted too, and must not be read.
    if (number_in(determinism) > CCCL_GPU_TO_GPU) {
        return guarded(reduce_algorithm.name, [&] {
            throw_invalid("determinism {} is not a cccl_determinism_t. This library has the ABI of cuda-cccl 1.2: for "
                          "a caller that is built for 1.1, use jitprim's lib/libcccl.c.parallel.so",
                          number_in(determinism));
        });
    }
    return build_reduce(build, Stage::compiled, {in, out, op, init, number_in(init_kind), number_in(determinism)},
                        {cc_major, cc_minor, {cub_path, thrust_path, libcudacxx_path, ctk_path}, config});
}

CUresult cccl_device_reduce_load(Result* build) {
    return Cycle::load(build);
}

CUresult cccl_device_reduce_link_ltoir(Result* build, const void** modules, const size_t* sizes, size_t count) {
    return Cycle::link(build, modules, sizes, count);
}

CUresult cccl_device_reduce_serialize(const Result* build, void** blob, size_t* size) {
    return Cycle::serialize(build, blob, size);
}

CUresult cccl_device_reduce_deserialize(Result* build, const void* blob, size_t size) {
    return Cycle::deserialize(build, blob, size);
}

CUresult cccl_device_reduce_cleanup(Result* build) {
    return Cycle::cleanup(build);
}
