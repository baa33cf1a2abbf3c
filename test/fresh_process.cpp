// Checks that need a process in which nothing has happened yet. The argument names one, and exit code 0 is a pass.
#include "support/device.hpp"
#include "support/operators.hpp"

#include <cccl/c/reduce.h>
#include <jitprim/jitprim.h>

#include <err.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <map>

using namespace support;

namespace {

const int32_t zero = 0;
const cccl_op_t add = function("add", add_ints);
const cccl_iterator_t ones = jitprim_counting(1, 0, CCCL_INT32);

void expect(bool holds, const char* what) {
    if (!holds) {
        warnx("%s: %s", what, jitprim_last_error());
        _exit(1);
    }
}

jitprim_reduce_args count_into(const cccl_iterator_t& out) {
    return {.in = ones, .count = 50'000, .out = out, .op = add, .init = value(zero)};
}

void expect_right_sum(const jitprim_plan* plan) {
    const DeviceArray<int32_t> out(1);
    const jitprim_reduce_args args = count_into(out.begin());
    expect(jitprim_reduce(plan, &args, nullptr) == CUDA_SUCCESS && out.read()[0] == 50'000, "the sum is wrong");
}

template <class Body>
int exit_code_of_child(Body body) {
    const pid_t child = fork();
    if (child == 0)
        _exit(body());
    int status = 0;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

void compile_then_fork() {
    const jitprim_env env{.target = exit_code_of_child(device_target)};
    const jitprim_reduce_args args = count_into(pointer<int32_t>());
    jitprim_plan* plan = nullptr;
    expect(jitprim_reduce_compile(&plan, &args, &env) == CUDA_SUCCESS, "cannot compile");
    for (int child = 0; child < 2; ++child)
        expect(exit_code_of_child([&] { return expect_right_sum(plan), 0; }) == 0, "the child cannot run the plan");
    jitprim_plan_destroy(plan);
}

// Constructed before anything of the library's, and so destroyed after it.
struct UsedAtExit {
    cccl_device_reduce_build_result_t build{};
    jitprim_plan* plan = nullptr;

    ~UsedAtExit() {
        if (plan == nullptr)
            return;
        expect(cccl_device_reduce_cleanup(&build) == CUDA_SUCCESS, "cleanup failed at exit");
        jitprim_plan_destroy(plan);
        expect(cccl_device_reduce_load(&build) != CUDA_SUCCESS && *jitprim_last_error() != '\0', "no message at exit");
    }
} used_at_exit;

void clean_up_at_exit() {
    const jitprim_reduce_args args = count_into(pointer<int32_t>());
    const int target = device_target();
    expect(cccl_device_reduce_build(&used_at_exit.build, ones, args.out, add, args.init, CCCL_RUN_TO_RUN, target / 10,
                                    target % 10, nullptr, nullptr, nullptr, nullptr) == CUDA_SUCCESS &&
               jitprim_reduce_compile(&used_at_exit.plan, &args, nullptr) == CUDA_SUCCESS,
           "cannot build");
    expect_right_sum(used_at_exit.plan);
    expect_right_sum(nullptr);
}

void expect_advice(CUresult code, const char* advice) {
    const jitprim_reduce_args args = count_into(jitprim_discard(type_of<int32_t>()));
    expect(jitprim_reduce(nullptr, &args, nullptr) == code && std::strstr(jitprim_last_error(), advice) != nullptr,
           "the message does not say what to do");
}

void old_driver() {
    expect_advice(static_cast<CUresult>(36) /* REQUIRES_NEWER_DRIVER */, "is for CUDA 11.4: update it");
}

void stub_driver() {
    expect_advice(CUDA_ERROR_STUB_LIBRARY, "install the NVIDIA driver");
}

// The profiler prints the ranges.
void make_calls() {
    jitprim_scan(nullptr, nullptr, nullptr);
    cccl_device_reduce_load(nullptr);
}

} // namespace

int main(int argc, char** argv) try {
    const std::map<std::string, void (*)()> checks{{"compile_then_fork", compile_then_fork},
                                                   {"clean_up_at_exit", clean_up_at_exit},
                                                   {"old_driver", old_driver},
                                                   {"stub_driver", stub_driver},
                                                   {"make_calls", make_calls}};
    checks.at(argc == 2 ? argv[1] : "")();
} catch (const std::exception& error) {
    errx(1, "%s", error.what());
}
