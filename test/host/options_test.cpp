// The caller's compile options mean what they mean to NVRTC.
#include "support/builds.hpp"

#include <vector>

using namespace support;

namespace {

std::string cubin_with(std::vector<const char*> options) {
    const cccl_op_t op = function("op", R"(
extern "C" __device__ void op(float* a, float* b, float* c) { *c = *a * *b + sqrtf(*a) / *b + *a * *a; })");
    cccl_build_config config{options.data(), options.size()};
    const ReduceRequest request{
        .in = pointer<float>(), .out = pointer<float>(), .op = op, .init = {type_of<float>()}, .config = &config};
    ReduceBuild build;
    REQUIRE_OK(request.compile(&build));
    return build.payload_bytes();
}

} // namespace

TEST_CASE("a float mode that is given wins over --use_fast_math, wherever it stands", "[options]") {
    const std::string fast = cubin_with({"--use_fast_math"});
    for (const char* mode : {"--fmad=false", "--prec-div=true", "--prec-sqrt=true", "--ftz=false"}) {
        CAPTURE(mode);
        const std::string before = cubin_with({mode, "--use_fast_math"});
        CHECK((before == cubin_with({"-use_fast_math", mode})));
        CHECK((before != fast));
    }
}

TEST_CASE("an option may come as two words, or with blanks around it", "[options]") {
    const std::string plain = cubin_with({});
    const std::string flushed = cubin_with({"--ftz=true"});
    CHECK((flushed != plain));
    CHECK((cubin_with({"--ftz", "true"}) == flushed));
    CHECK((cubin_with({" -ftz=true "}) == flushed));
    CHECK((cubin_with({"--ftz=false", "-ftz", " true "}) == flushed));
    CHECK((cubin_with({"-I", "--ftz=true"}) == plain));
    CHECK((cubin_with({"--prec-div", "true"}) == cubin_with({"--prec-div=true"})));
}
