// A function in source whose form contradicts the call is refused, where it would otherwise link and give garbage.
#include "support/builds.hpp"
#include "support/operators.hpp"
#include "support/plans.hpp"

using namespace support;

namespace {

const cccl_iterator_t floats = pointer<float>();
constexpr std::string_view form =
    R"(op must have the form: extern "C" __device__ void f(float* left, float* right, float* result))";

template <class Args>
CUresult try_compile(CUresult (*entry)(jitprim_plan**, const Args*, const jitprim_env*),
                     const std::type_identity_t<Args>& args, const cccl_build_config* config = nullptr) {
    const jitprim_env env{.target = 90, .build_config = config};
    jitprim_plan* plan = nullptr;
    const CUresult result = entry(&plan, &args, &env);
    jitprim_plan_destroy(plan);
    return result;
}

CUresult reduce_with(const std::string& source, const cccl_iterator_t& items = floats) {
    return try_compile(jitprim_reduce_compile, {.in = items, .out = items, .op = jitprim_source("f", source.c_str())});
}

std::string device_function(const std::string& parameters) {
    return "extern \"C\" __device__ void f(" + parameters + ") {}";
}

} // namespace

TEST_CASE("an operator of another form gets the expected one", "[signature]") {
    for (const std::string& source :
         {std::string("extern \"C\" __device__ float f(float a, float b) { return a + b; }"),
          std::string("float f(float a, float b) { return a + b; }"),
          std::string("extern \"C\" __device__ float f(void*, void*, void*) { return 0; }"),
          std::string("extern \"C\" __global__ void f(float* a, float* b, float* c) { *c = *a + *b; }"),
          device_function("const int*, const int*, int*"), device_function("const float*, const float*, double*"),
          device_function("float, float, float*"), device_function("float*, float*"),
          device_function("void*, float*, float*, float*"),
          "struct Two { float x, y; };" + device_function("Two*, Two*, Two*")}) {
        CAPTURE(source);
        CHECK_UNBUILDABLE(reduce_with(source), std::string(form));
    }
    CHECK_UNBUILDABLE(reduce_with(device_function("int*, int*, int*"), pointer<uint32_t>()), "unsigned* left");
    CHECK_UNBUILDABLE(reduce_with("struct __half { short bits; };" + device_function("__half*, __half*, __half*"),
                                  pointer<BFloat16>()),
                      "__nv_bfloat16* left");
}

TEST_CASE("every form that works is accepted", "[signature]") {
    for (const std::string& source :
         {device_function("const void*, void*, void*"), device_function("const float&, const float&, float&"),
          device_function("const unsigned char*, const char*, float* __restrict__"),
          "struct Unknown; struct One { float x; };" + device_function("Unknown*, One*, One*"),
          "__device__ int f(int x) { return x; }" + device_function("float*, float*, float*") + " // no line break"}) {
        CAPTURE(source);
        REQUIRE_OK(reduce_with(source));
    }
    REQUIRE_OK(reduce_with(device_function("const unsigned*, const unsigned*, unsigned*"), pointer<Affine>()));
    const char* dialect = "-std=c++11";
    const cccl_build_config config{&dialect, 1};
    const cccl_iterator_t ints = pointer<int32_t>();
    REQUIRE_OK(
        try_compile(jitprim_reduce_compile, {.in = ints, .out = ints, .op = function("add", add_ints)}, &config));

    const std::string by_value = device_function("float, float");
    ReduceBuild build;
    REQUIRE_OK(ReduceRequest{.op = function("f", by_value)}.compile(&build));
}

TEST_CASE("an operator on two structs of one layout needs an accumulator", "[signature]") {
    const cccl_iterator_t pairs = pointer<Affine>();
    const char* source = "struct Point { float x, y; }; struct Total { int count; float sum; };\n"
                         "extern \"C\" __device__ void f(const Total* total, const Point* point, Total* result) {}";
    CHECK_UNBUILDABLE(
        try_compile(jitprim_reduce_compile,
                    {.in = pairs, .out = pairs, .op = jitprim_source("f", source), .init = {pairs.value_type}}),
        "give accumulator and convert.from_item");
}

TEST_CASE("predicates, procedures, transforms and iterators are checked too", "[signature]") {
    const cccl_iterator_t ints = pointer<int32_t>();
    const std::string two_floats = device_function("float*, float*");
    const cccl_op_t unary = function("f", two_floats);
    CHECK_UNBUILDABLE(try_compile(jitprim_select_compile, {floats, 0, floats, ints, unary}),
                      "predicate must have the form: extern \"C\" __device__ void f(float* operand, bool* result)");
    CHECK_UNBUILDABLE(try_compile(jitprim_for_each_compile, {floats, 0, unary}), "f(float* item)");
    CHECK_UNBUILDABLE(try_compile(jitprim_scan_compile, {jitprim_transform_input(&ints, unary, floats.value_type), 0,
                                                         floats, function("add", add_ints)}),
                      "in.op must have the form");
    StepIterator steps{};
    cccl_iterator_t mistyped = steps.descriptor();
    mistyped.value_type = type_of<double>();
    CHECK_UNBUILDABLE(try_compile(jitprim_reduce_compile, {mistyped, 0, floats, builtin(CCCL_PLUS)}),
                      "in.dereference must have the form");
}

TEST_CASE("a state of one number is not read as a smaller float or struct", "[signature]") {
    const auto with_pointee = [](const std::string& pointee, cccl_type_info state) {
        const std::string source =
            "struct Small { float k; }; struct Whole { double k; }; struct __half { short bits; };" +
            device_function(pointee + "* k, float* item");
        const cccl_op_t op = jitprim_with_state(jitprim_source("f", source.c_str()), nullptr, state);
        return try_compile(jitprim_for_each_compile, {floats, 0, op});
    };
    for (const char* pointee : {"float", "const Small", "__half"})
        CHECK_UNBUILDABLE(with_pointee(pointee, type_of<double>()), "f(StructOf8Bytes* state, float* item)");
    for (const char* pointee : {"double", "Whole", "int", "void"})
        REQUIRE_OK(with_pointee(pointee, type_of<double>()));
    REQUIRE_OK(with_pointee("float", jitprim_struct(8, 4)));
    REQUIRE_OK(with_pointee("float", jitprim_struct(16, 16)));
}

TEST_CASE("the caller's macros do not disturb the check", "[signature]") {
    const cccl_op_t op = jitprim_source("set", R"(
#define T int
#define size 4
#define List(x) x
extern "C" __device__ void set(T* item) { *item = List(size); })");
    const char* option = "-DType=float";
    const cccl_build_config config{&option, 1};
    compile(jitprim_for_each_compile, {.items = pointer<int32_t>(), .op = op}, {.target = 90, .build_config = &config});
    jitprim_plan* plan = nullptr;
    const jitprim_for_each_args doubles{.items = pointer<double>(), .op = op};
    const jitprim_env env{.target = 90};
    CHECK_UNBUILDABLE(jitprim_for_each_compile(&plan, &doubles, &env), "must have the form");
}
