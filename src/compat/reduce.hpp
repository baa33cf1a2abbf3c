// The build of a reduce, which the ABIs of cuda-cccl 1.1 and 1.2 ask for with different arguments.
#pragma once

#include "compat/life_cycle.hpp"

#include <cccl/c/reduce.h>

namespace jitprim {

struct ReduceBuildArguments {
    const cccl_iterator_t& in;
    const cccl_iterator_t& out;
    const cccl_op_t& op;
    const cccl_type_info& init;
    u32 init_kind;
    u32 determinism;
};

CUresult build_reduce(cccl_device_reduce_build_result_t* build, Stage stage, const ReduceBuildArguments& arguments,
                      const Toolchain& toolchain);

} // namespace jitprim
