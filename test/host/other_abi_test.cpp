// This library has the ABI of cuda-cccl 1.1. test/cccl_1_2 tests the one for 1.2.
#include "support/builds.hpp"

using namespace support;

TEST_CASE("a caller of cuda-cccl 1.2 is told which file it needs", "[abi]") {
    using Result = cccl_device_reduce_build_result_t;
    using Entry = CUresult (*)(Result*, cccl_iterator_t, cccl_iterator_t, cccl_op_t, cccl_type_info, int, int, int, int,
                               const char*, const char*, const char*, const char*, cccl_build_config*);
    const cccl_iterator_t items = pointer<int32_t>();
    for (void* entry :
         {reinterpret_cast<void*>(cccl_device_reduce_compile), reinterpret_cast<void*>(cccl_device_reduce_build_ex),
          reinterpret_cast<void*>(cccl_device_reduce_build)}) {
        for (const int target : {75, 86, 90, 121}) {
            for (const int init_kind : {CCCL_VALUE_INIT, CCCL_NO_INIT}) {
                Result build{};
                CHECK_INVALID(reinterpret_cast<Entry>(entry)(&build, items, items, builtin(CCCL_PLUS),
                                                             type_of<int32_t>(), init_kind, target % 3, target / 10,
                                                             target % 10, "-Ia", "-Ib", "-Ic", "-Id", nullptr),
                              "lib/cccl-1.2/libcccl.c.parallel.so");
            }
        }
    }
}
