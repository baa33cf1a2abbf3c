// Inline helpers of one name in two pieces of code must both reach the cubin. Only the real linker would merge them.
#include "support/builds.hpp"
#include "support/ltoir.hpp"
#include "support/process.hpp"

#include <catch2/generators/catch_generators.hpp>

using namespace support;

namespace {

std::string helper(const std::string& factor) {
    return "__device__ inline int factor() { return " + factor + "; }\n";
}

const std::string advance =
    R"(extern "C" __device__ void move(int* at, const long long* by) { *at += factor() * *by; })";
const std::string dereference = R"(extern "C" __device__ void get(int* at, int* value) { *value = *at ^ factor(); })";

struct Pieces {
    TemporaryFolder folder;
    std::array<const char*, 2> folders{folder.path.c_str(), JITPRIM_CUDA_INCLUDE_DIR};
    cccl_build_config config{nullptr, 0, folders.data(), folders.size()};

    CUresult compile(ReduceBuild& build, const std::string& first, const std::string& second,
                     cccl_op_code_type first_type = CCCL_OP_CPP_SOURCE) {
        int32_t state = 0;
        cccl_iterator_t in = iterator<int32_t>(state, "move", "get", first, first_type);
        in.dereference = function("get", second);
        return ReduceRequest{.in = in, .config = &config}.compile(&build);
    }

    // Whether the cubin holds both factors, as the constants of its instructions.
    bool keeps_both(const std::string& first, const std::string& second,
                    cccl_op_code_type first_type = CCCL_OP_CPP_SOURCE) {
        ReduceBuild build;
        REQUIRE_OK(compile(build, first, second, first_type));
        return count_of("\x11\x22\x33\x44", build.payload_bytes()) != 0 &&
               count_of("\x55\x66\x77\x18", build.payload_bytes()) != 0;
    }
};

const std::string first_helper = helper("0x44332211");
const std::string second_helper = helper("0x18776655");

} // namespace

TEST_CASE("helpers stay apart whatever follows them", "[helpers_apart]") {
    const std::string ending = GENERATE("", " // needs no #include", "\n/*\n#include <x>\n*/",
                                        "\nconstexpr char text[] = R\"(\n#include <x>)\";", "\n# include <cuda_fp16.h>",
                                        "\n#if 0\n#include <cuda_fp16.h>\n#endif");
    CAPTURE(ending);
    CHECK(Pieces().keeps_both(first_helper + advance + ending, second_helper + dereference + ending));
}

TEST_CASE("helpers in the pieces' own headers stay apart", "[helpers_apart]") {
    Pieces pieces;
    write_file(pieces.folder.path / "first.h", first_helper);
    write_file(pieces.folder.path / "second.h", second_helper);
    CHECK(pieces.keeps_both("#include <first.h>\n" + advance, "#include \"second.h\"\n" + dereference));
}

TEST_CASE("a header that cannot stand in a namespace is left outside it", "[helpers_apart]") {
    Pieces pieces;
    write_file(pieces.folder.path / "global.h", "inline void* operator new(unsigned long, int* at) { return at; }\n");
    const std::string include = "#include <global.h>\n";
    CHECK(pieces.keeps_both(first_helper + include + advance, include + second_helper + dereference));
}

TEST_CASE("the helpers of source stay apart from those of LTO-IR, which it may still call", "[helpers_apart]") {
    const std::string ltoir = make_ltoir(first_helper + advance + "__device__ int shared() { return 0x18776655; }");
    CHECK(Pieces().keeps_both(ltoir, second_helper + dereference, CCCL_OP_LTOIR));
    const std::string caller = "__device__ int shared();\n#define factor shared\n" + dereference;
    CHECK(Pieces().keeps_both(ltoir, caller, CCCL_OP_LTOIR));
}

TEST_CASE("a header may declare what another piece defines", "[helpers_apart]") {
    Pieces pieces;
    write_file(pieces.folder.path / "shared.h", "__device__ int shared();\n");
    const std::string definition = "__device__ int shared() { return 0; }";
    write_file(pieces.folder.path / "defined.h", definition);
    CHECK(pieces.keeps_both("#include <defined.h>\n" + first_helper + advance,
                            "#include <shared.h>\n" + helper("0x18776655 + shared()") + dereference));
}

TEST_CASE("an error names its line in the piece, past any includes", "[helpers_apart]") {
    ReduceBuild build;
    const std::string faulty = "#if 0\n#include <cuda_fp16.h>\n#else\n#include \\\n<cuda_fp16.h>\n#endif\nnonsense;\n";
    CHECK_UNBUILDABLE(Pieces().compile(build, first_helper + advance, faulty), "in.dereference(7)");
}
