// The library with the ABI of cuda-cccl 1.2, through that release's prototypes.
#include "support/device.hpp"
#include "support/expect.hpp"
#include "support/operators.hpp"

#include <catch2/generators/catch_generators.hpp>
#include <cccl/c/reduce.h>
#include <cccl/c/serialization.h>

#include <cstring>

using namespace support;
using std::vector;

namespace {

using Result = cccl_device_reduce_build_result_t;

struct Reduce {
    cccl_iterator_t in;
    cccl_type_info type; // of the init and of the result
    cccl_op_t op = builtin(CCCL_PLUS);
    cccl_init_kind_t init_kind = CCCL_NO_INIT;
    Result built{};

    ~Reduce() { cccl_device_reduce_cleanup(&built); }

    CUresult build(int target = device_target()) {
        return cccl_device_reduce_build(&built, in, jitprim_array_of(nullptr, type), op, type, init_kind,
                                        CCCL_RUN_TO_RUN, target / 10, target % 10, nullptr, nullptr, nullptr, nullptr);
    }

    void pass_through_blob() {
        void* blob = nullptr;
        size_t size = 0;
        REQUIRE_OK(cccl_device_reduce_serialize(&built, &blob, &size));
        REQUIRE_OK(cccl_device_reduce_cleanup(&built));
        REQUIRE_OK(cccl_device_reduce_deserialize(&built, blob, size));
        cccl_serialization_buffer_free(blob);
        REQUIRE_OK(cccl_device_reduce_load(&built));
    }

    // The output starts as all ones.
    template <class T>
    T run(uint64_t count, cccl_value_t init = {}) const {
        const DeviceArray<T> out(1);
        size_t bytes = 0;
        REQUIRE_OK(cccl_device_reduce(built, nullptr, &bytes, in, out.begin(), count, op, init, nullptr));
        REQUIRE(bytes >= 1);
        const DeviceArray<uint8_t> temp(bytes);
        REQUIRE_OK(cccl_device_reduce(built, temp.data(), &bytes, in, out.begin(), count, op, init, nullptr));
        return out.read()[0];
    }
};

} // namespace

TEST_CASE("1.2: the kind of init lies in what was padding") {
    STATIC_CHECK(offsetof(Result, init_kind) == 76);
    STATIC_CHECK(sizeof(Result) == 120);
}

TEST_CASE("1.2: a reduce from a value") {
    const DeviceArray<int8_t> in(vector<int8_t>{100, 100, 100});
    Reduce sum{.in = in.begin(), .type = type_of<int64_t>(), .init_kind = CCCL_VALUE_INIT};
    REQUIRE_OK(sum.build());
    sum.pass_through_blob();
    CHECK(sum.built.init_kind == CCCL_VALUE_INIT);
    CHECK(sum.run<int64_t>(3, value(int64_t{7})) == 307);
    CHECK(sum.run<int64_t>(0, value(int64_t{7})) == 7);
}

TEST_CASE("1.2: a built-in reduce with no init works in the named type, and writes nothing for no items") {
    const DeviceArray<int8_t> in(vector<int8_t>{100, 100, 100});
    Reduce sum{.in = in.begin(), .type = type_of<int64_t>()};
    REQUIRE_OK(sum.build());
    if (GENERATE(false, true))
        sum.pass_through_blob();
    CHECK(sum.built.init_kind == CCCL_NO_INIT);
    CHECK(sum.built.accumulator_size == 8);
    CHECK(sum.run<int64_t>(3) == 300);
    CHECK(sum.run<int64_t>(0) == -1);
}

TEST_CASE("1.2: halves with no init are summed in float") {
    const Half big{0x7B53}, minus_big{0xFB53}; // 60,000, of which two overflow
    const DeviceArray<Half> in(vector{big, big, minus_big});
    Reduce sum{.in = in.begin(), .type = type_of<Half>()};
    REQUIRE_OK(sum.build());
    CHECK(sum.built.accumulator_size == 2);
    CHECK(sum.run<Half>(3) == big);
}

TEST_CASE("1.2: an operator with no init meets only the items, in order") {
    SpanIterator spans{5, 100'005};
    Reduce join{.in = spans.descriptor(), .type = type_of<Span>(), .op = Span::op()};
    REQUIRE_OK(join.build());
    join.pass_through_blob();
    for (const uint32_t count : {1U, 2U, 33U, 100'000U})
        CHECK(join.run<Span>(count) == Span{5, 5 + count});
    CHECK(join.run<Span>(0) == Span{~0U, ~0U});
}

TEST_CASE("1.2: a failed build leaves its result as it was") {
    Reduce sum{.in = pointer<int32_t>(), .type = type_of<int32_t>()};
    CHECK_FAILS(sum.build(device_target() == 75 ? 80 : 75), CUDA_ERROR_NO_BINARY_FOR_GPU, "compile for sm_");
    sum.init_kind = CCCL_FUTURE_VALUE_INIT;
    CHECK_INVALID(sum.build(), "init_kind");
    CHECK(sum.built.payload == nullptr);
    CHECK_INVALID(cccl_device_reduce_build(nullptr, sum.in, sum.in, sum.op, sum.type, CCCL_NO_INIT, CCCL_RUN_TO_RUN, 9,
                                           0, nullptr, nullptr, nullptr, nullptr),
                  "build");
}

TEST_CASE("1.2: a caller of 1.1 is told which file it needs") {
    using Entry = CUresult (*)(Result*, cccl_iterator_t, cccl_iterator_t, cccl_op_t, cccl_value_t, int, int, int,
                               const char*, const char*, const char*, const char*, cccl_build_config*);
    const cccl_iterator_t items = pointer<int32_t>();
    for (void* entry :
         {reinterpret_cast<void*>(cccl_device_reduce_compile), reinterpret_cast<void*>(cccl_device_reduce_build_ex),
          reinterpret_cast<void*>(cccl_device_reduce_build)}) {
        for (const int target : {75, 90, 120}) {
            Result build{};
            CHECK_INVALID(reinterpret_cast<Entry>(entry)(&build, items, items, builtin(CCCL_PLUS), value(0), target % 3,
                                                         target / 10, target % 10, "-Ia", "-Ib", "-Ic", "-Id", nullptr),
                          "lib/libcccl.c.parallel.so");
        }
    }
}
