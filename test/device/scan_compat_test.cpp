// Scan through the compatible ABI.
#include "support/ltoir.hpp"
#include "support/operators.hpp"
#include "support/runs.hpp"
#include "support/scans.hpp"
#include "support/segments.hpp"

#include <catch2/generators/catch_generators.hpp>

using namespace support;
using std::vector;

TEST_CASE("each scan function runs its own build, and refuses the others", "[scan][sanitize]") {
    const bool inclusive = GENERATE(false, true);
    const cccl_init_kind_t kind = GENERATE(CCCL_VALUE_INIT, CCCL_FUTURE_VALUE_INIT, CCCL_NO_INIT);
    CAPTURE(inclusive, kind);
    std::mt19937_64 engine(1);
    const auto items = random_items<Affine>(10'001, engine);
    const Affine init = Affine::random(engine);
    const DeviceArray in(items);
    const DeviceArray future(vector{init});
    const DeviceArray<Affine> out(items.size());
    const cccl_op_t op = Affine::op();

    ScanBuild compiled;
    REQUIRE_OK(cccl_device_scan_build(&compiled, in.begin(), out.begin(), op, type_of<Affine>(), inclusive, kind,
                                      device_target() / 10, device_target() % 10, nullptr, nullptr, nullptr, nullptr));
    CHECK((compiled.library && compiled.init_kernel && compiled.scan_kernel && *compiled.init_kernel_lowered_name));
    const std::string blob = compiled.serialize();
    ScanBuild build;
    REQUIRE_OK(cccl_device_scan_deserialize(&build, blob.data(), blob.size()));
    REQUIRE_OK(cccl_device_scan_load(&build));
    CHECK((build.force_inclusive == inclusive && build.init_kind == kind && build.accumulator_type.size == 8));

    const auto try_function = [&](auto function, bool is_inclusive, cccl_init_kind_t its_kind, auto... its_init) {
        const auto run = [&](void* temp, size_t* bytes) {
            return function(build, temp, bytes, in.begin(), out.begin(), items.size(), op, its_init..., nullptr);
        };
        size_t bytes = 0;
        if (is_inclusive != inclusive || its_kind != kind) {
            CHECK_INVALID(run(nullptr, &bytes), "force_inclusive");
            return;
        }
        run_with_scratch(run);
        require_equal(out.read(), scan_on_host(items, kind == CCCL_NO_INIT ? std::nullopt : std::optional(init),
                                               !inclusive, Affine::combine));
    };
    try_function(cccl_device_exclusive_scan, false, CCCL_VALUE_INIT, value(init));
    try_function(cccl_device_inclusive_scan, true, CCCL_VALUE_INIT, value(init));
    try_function(cccl_device_exclusive_scan_future_value, false, CCCL_FUTURE_VALUE_INIT, future.begin());
    try_function(cccl_device_inclusive_scan_future_value, true, CCCL_FUTURE_VALUE_INIT, future.begin());
    try_function(cccl_device_inclusive_scan_no_init, true, CCCL_NO_INIT);
}

TEST_CASE("a scan takes a late link, any binary built-in and a wider accumulator", "[scan]") {
    const DeviceArray in(vector<int8_t>{100, 100, 0, 100});
    const DeviceArray<int64_t> out(4);
    const auto scan = [&](const cccl_op_t& op, const std::string& late_code) {
        ScanBuild build;
        REQUIRE_OK(cccl_device_scan_compile(&build, in.begin(), out.begin(), op, type_of<int32_t>(), true, CCCL_NO_INIT,
                                            device_target() / 10, device_target() % 10, nullptr, nullptr, nullptr,
                                            nullptr, nullptr));
        const void* module = late_code.data();
        const size_t size = late_code.size();
        if (size != 0)
            REQUIRE_OK(cccl_device_scan_link_ltoir(&build, &module, &size, 1));
        REQUIRE_OK(cccl_device_scan_load(&build));
        run_with_scratch([&](void* temp, size_t* bytes) {
            return cccl_device_inclusive_scan_no_init(build, temp, bytes, in.begin(), out.begin(), 4, op, nullptr);
        });
        return out.read();
    };
    CHECK(scan(function("add", "", CCCL_OP_LTOIR), make_ltoir(std::string(add_ints))) ==
          vector<int64_t>{100, 200, 200, 300});
    CHECK(scan(builtin(CCCL_LOGICAL_AND), "") == vector<int64_t>{100, 1, 0, 0});
}
