// The ways in which a caller can supply operators and iterators.
#include "support/ltoir.hpp"
#include "support/operators.hpp"
#include "support/runs.hpp"

#include <cstring>
#include <filesystem>
#include <fstream>

using namespace support;
using std::vector;

namespace {

const vector<int32_t> one_to_four{1, 2, 3, 4};

struct Cursor {
    int32_t* address;
};

constexpr std::string_view advance_cursor = R"(
extern "C" __device__ void move(int** cursor, const unsigned long long* count) { *cursor += *count; })";

// Sums 1 to 4 through an iterator whose two functions come in separate pieces.
int32_t sum_through(std::string_view advance, std::string_view dereference, const cccl_op_t& op = builtin(CCCL_PLUS)) {
    const DeviceArray<int32_t> items(one_to_four);
    Cursor cursor{items.data()};
    cccl_iterator_t in = iterator<int32_t>(cursor, "move", "get", advance);
    in.dereference = function("get", dereference);
    const int32_t init = 0;
    return Reducer({.in = in, .op = op, .init = value(init)}).result<int32_t>(in, 4);
}

} // namespace

TEST_CASE("a stateful operator gets the state of each run", "[user_code][sanitize]") {
    const DeviceArray<uint32_t> calls(vector<uint32_t>{0});
    // 12 bytes at alignment 8, on the heap, so that reading a rounded-up size shows under a sanitizer.
    struct State {
        uint32_t* calls;
        uint32_t modulus;
    } state{calls.data(), 1000};
    vector<char> bytes(12);
    cccl_op_t op = with_state(function("add_modulo", R"(
struct State { unsigned* calls; unsigned modulus; };
extern "C" __device__ void add_modulo(State* state, unsigned* left, unsigned* right, unsigned* sum) {
    atomicAdd(state->calls, 1U);
    *sum = (*left + *right) % state->modulus;
})"),
                              state);
    op.size = bytes.size();
    op.state = bytes.data();
    const DeviceArray<uint32_t> in(vector<uint32_t>(1234, 1));
    const uint32_t init = 0;
    Reducer reducer({.in = in.begin(), .out = pointer<uint32_t>(), .op = op, .init = value(init)});
    for (const uint32_t modulus : {1000U, 7U}) {
        state.modulus = modulus;
        std::memcpy(bytes.data(), &state, bytes.size());
        CHECK(reducer.result<uint32_t>(in.begin(), 1234) == 1234 % modulus);
    }
    CHECK(calls.read()[0] >= 2 * 1234);
}

TEST_CASE("state of the largest size and alignment", "[user_code]") {
    struct alignas(128) Table {
        std::array<int32_t, 4096> entries;
    } table{};
    table.entries.back() = 10;
    const cccl_op_t op = with_state(function("add_with_toll", R"(
extern "C" __device__ void add_with_toll(const int* table, const int* left, const int* right, int* sum) {
    if (reinterpret_cast<size_t>(table) % 128 != 0)
        __trap();
    *sum = *left + *right + table[4095];
})"),
                                    table);
    CHECK(reduce<int32_t>(one_to_four, op, 0) == 50);
}

TEST_CASE("an output iterator gets its own value type, once", "[user_code][sanitize]") {
    const DeviceArray<double> out(vector{100.0, 100.0, 100.0});
    double* cursor = out.data();
    const cccl_iterator_t adding = iterator<double>(cursor, "forward", "add_to", R"(
extern "C" __device__ void forward(double** cursor, const unsigned long long* count) { *cursor += *count; }
extern "C" __device__ void add_to(double** cursor, const double* value) { **cursor += *value; })");
    const DeviceArray<int32_t> in(one_to_four);
    const DeviceArray<int64_t> offsets(vector<int64_t>{0, 1, 1, 4});
    const int32_t init = 0;
    Reducer({.in = in.begin(), .out = adding, .init = value(init)}).run(4);
    CHECK(out.read() == vector{110.0, 100.0, 100.0});
    SegmentedReducer(
        {.in = in.begin(), .out = adding, .begins = offsets.begin(), .ends = offsets.begin(1), .init = value(init)})
        .run(3);
    CHECK(out.read() == vector{111.0, 100.0, 109.0});
}

TEST_CASE("an iterator maps 16-byte items into an 8-byte accumulator", "[user_code]") {
    struct Wide {
        uint64_t scale, shift;
    };
    const DeviceArray<Wide> items(vector<Wide>{{3, 1}, {5, 2}, {7, 3}});
    const Wide* cursor = items.data();
    const cccl_iterator_t in = iterator<Affine>(cursor, "skip", "narrow", R"(
extern "C" __device__ void skip(unsigned long long** cursor, const long long* count) { *cursor += 2 * *count; }
extern "C" __device__ void narrow(unsigned long long** cursor, unsigned* map) {
    map[0] = (*cursor)[0];
    map[1] = (*cursor)[1];
})");
    const Affine identity{1, 0};
    CHECK(Reducer({.in = in, .out = pointer<Affine>(), .op = Affine::op(), .init = value(identity)})
              .result<Affine>(in, 3) == Affine{105, 52});
}

TEST_CASE("pieces of source may each have a helper of the same name", "[user_code]") {
    CHECK(sum_through(R"(
struct Helper { long long steps; };
__device__ static long long helper(long long count) { return Helper{count}.steps; }
extern "C" __device__ void move(int** cursor, const long long* count) { *cursor += helper(*count); })",
                      R"(
namespace { struct Helper { int value, factor; }; }
__device__ static long long helper(long long value) { return value * Helper{0, 10}.factor; }
extern "C" __device__ void get(int** cursor, int* value) { *value = helper(**cursor); })") == 100);
}

TEST_CASE("inline helpers and templates of the same name are not merged", "[user_code]") {
    const auto piece = [](const char* factor, const char* function) {
        return std::string("__device__ inline __noinline__ int factor() { return ") + factor + "; }\n" +
               "template <class T> __device__ __noinline__ T scaled(T value) { return value * factor(); }\n" + function;
    };
    CHECK(sum_through(piece("1", R"(
extern "C" __device__ void move(int** cursor, const long long* count) { *cursor += scaled(int(*count)); })"),
                      piece("10", R"(
extern "C" __device__ void get(int** cursor, int* value) { *value = scaled(**cursor); })")) == 100);
}

TEST_CASE("a piece of source may rely on the one before it", "[user_code]") {
    CHECK(sum_through(R"(
struct Cursor { int* address; };
extern "C" __device__ void move(Cursor* cursor, const long long* count) { cursor->address += *count; } // no line break)",
                      R"(extern "C" __device__ void get(Cursor* cursor, int* value) { *value = *cursor->address; })") ==
          10);
}

TEST_CASE("source as editors and C callers pass it", "[user_code]") {
    using namespace std::literals;
    CHECK(sum_through(advance_cursor,
                      "\xEF\xBB\xBF// caf\xC3\xA9\r\nextern \"C\" __device__ void get(int** cursor, int* value)\r\n"
                      "{ *value = **cursor; }\r\n\0"sv) == 10);
}

TEST_CASE("a new body under an old name runs, whatever the name means in the kernels", "[user_code]") {
    for (const char* name : {"op", "Op", "Policy", "ballot", "parameters"}) {
        const char* sign = name[0] == 'o' ? "+" : "*";
        const std::string source = std::string("extern \"C\" __device__ void ") + name +
                                   "(int* a, int* b, int* c) { *c = *a " + sign + " *b; }";
        CHECK(reduce<int32_t>(one_to_four, function(name, source), 1) == (name[0] == 'o' ? 11 : 24));
    }
    CHECK(reduce<int32_t>(one_to_four,
                          function("op", "extern \"C\" __device__ void op(int* a, int* b, int* c) { *c = *a | *b; }"),
                          8) == 15);
}

TEST_CASE("extra modules are linked once, as source or as LTO-IR", "[user_code]") {
    const std::string helper =
        make_ltoir(R"(extern "C" __device__ __noinline__ int sum_of(int a, int b) { return a + b; })");
    constexpr std::string_view toll = R"(extern "C" __device__ int toll() { return 100; })";
    const std::string code = make_ltoir(R"(
extern "C" __device__ int sum_of(int, int);
extern "C" __device__ int toll();
extern "C" __device__ void op(int* left, int* right, int* sum) { *sum = sum_of(*left, *right) + toll(); })");
    std::array<const char*, 5> extras{helper.data(), nullptr, helper.data(), toll.data(), code.data()};
    std::array<size_t, 5> sizes{helper.size(), 0, helper.size(), toll.size(), code.size()};
    std::array types{CCCL_OP_LTOIR, CCCL_OP_LTOIR, CCCL_OP_LTOIR, CCCL_OP_CPP_SOURCE, CCCL_OP_LTOIR};
    cccl_op_t op = function("op", code, CCCL_OP_LTOIR);
    op.extra_ltoirs = extras.data();
    op.extra_ltoir_sizes = sizes.data();
    op.num_extra_ltoirs = extras.size();
    op.extra_code_types = types.data();
    CHECK(reduce<int32_t>(one_to_four, op, 0) == 410);
}

TEST_CASE("flags and include directories reach the source, and a changed header counts", "[user_code]") {
    std::string pattern = std::filesystem::temp_directory_path() / "jitprim include XXXXXX";
    const char* folder = mkdtemp(pattern.data());
    const char* flag = "-DFACTOR=10";
    cccl_build_config config{&flag, 1, &folder, 1};
    const cccl_op_t op =
        function("op", "#include \"toll.h\"\n"
                       "extern \"C\" __device__ void op(int* a, int* b, int* c) { *c = *a + *b + TOLL * FACTOR; }");
    const DeviceArray<int32_t> in(one_to_four);
    const int32_t init = 0;
    for (const int toll : {1, 2}) {
        std::ofstream(pattern + "/toll.h") << "#define TOLL " << toll << "\n";
        CHECK(Reducer({.op = op, .init = value(init), .config = &config}).result<int32_t>(in.begin(), 4) ==
              10 + 40 * toll);
    }
    std::filesystem::remove_all(pattern);
}
