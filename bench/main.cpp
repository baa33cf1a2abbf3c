// Measures jitprim beside NVIDIA's cccl.c.parallel. docs/performance.md gives the method.
#include "measure.hpp"
#include "suites.hpp"

#include "support/device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace {

struct Suite {
    std::string_view name;
    void (*run)(const bench::Contenders&);
    bool needs_gpu = true;
    bool takes_minutes = false;
};

constexpr std::array all_suites{
    Suite{"reduce", bench::reduce},
    Suite{"segmented", bench::segmented_reduce},
    Suite{"segmented-user", bench::segmented_reduce_user},
    Suite{"segmented-float", bench::segmented_reduce_float},
    Suite{"segmented-iterator", bench::segmented_reduce_iterator},
    Suite{"segmented-hint", bench::segmented_reduce_hint},
    Suite{"fixed-size", bench::fixed_size},
    Suite{"argmin", bench::argmin},
    Suite{"transform-reduce", bench::transform_reduce},
    Suite{"one-call", bench::one_call},
    Suite{"scan", bench::scan},
    Suite{"segmented-scan", bench::segmented_scan},
    Suite{"transform", bench::transform},
    Suite{"search", bench::binary_search},
    Suite{"histogram", bench::histogram},
    Suite{"compaction", bench::compaction},
    Suite{"narrow", bench::narrow_items},
    Suite{"structs", bench::structs},
    Suite{"gaps", bench::gaps},
    Suite{"sorts", bench::sorts},
    Suite{"compile", bench::compile_time, false},
    Suite{.name = "sweep", .run = bench::sweep, .takes_minutes = true},
    Suite{.name = "tune", .run = bench::tune, .takes_minutes = true},
};

std::string usage() {
    std::string text = "usage: bench [--also LIBRARY]... [--peer FOLDER] [SUITE]...\n"
                       "  --also  another build of jitprim to measure\n"
                       "  --peer  where `pip install --no-deps --target FOLDER cuda-cccl==1.1.1` put the peer\n"
                       "suites (by default all but sweep and tune):";
    for (const Suite& suite : all_suites)
        text += fmt::format(" {}", suite.name);
    return text;
}

void run(const std::vector<std::string>& arguments) {
    bench::Contenders contenders{{"jitprim", "libjitprim.so.0"}};
    std::vector<Suite> suites;
    std::filesystem::path peer;
    for (size_t index = 0; index < arguments.size(); ++index) {
        const std::string& argument = arguments[index];
        const auto* suite = std::ranges::find(all_suites, argument, &Suite::name);
        const bool has_value = index + 1 < arguments.size();
        if (suite != all_suites.end())
            suites.push_back(*suite);
        else if (argument == "--peer" && has_value)
            peer = std::filesystem::absolute(arguments[++index]);
        else if (argument == "--also" && has_value)
            contenders.emplace_back(fmt::format("build {}", contenders.size() + 1), arguments[++index]);
        else
            throw std::runtime_error(usage());
    }
    if (!peer.empty()) {
        contenders.emplace_back("peer",
                                peer / fmt::format("cuda/compute/cu{}/cccl/libcccl.c.parallel.so", CUDA_VERSION / 1000),
                                "-I" + (peer / "cuda/cccl/headers/include").string());
    }
    if (suites.empty())
        std::ranges::remove_copy_if(all_suites, std::back_inserter(suites), &Suite::takes_minutes);

    if (std::ranges::any_of(suites, &Suite::needs_gpu)) {
        if (cuInit(0) != CUDA_SUCCESS)
            throw std::runtime_error("there is no GPU, and only the suite `compile` runs without one");
        const std::string device = support::device_name();
        fmt::print("{}, copy {:.0f} GB/s\n", device, bench::copy_bandwidth() / 1e3);
    }
    for (const Suite& suite : suites)
        suite.run(contenders);
}

} // namespace

int main(int argc, char** argv) {
    // Keeps the compilers from reusing earlier work.
    setenv("CUDA_CACHE_DISABLE", "1", 1);
    setenv("JITPRIM_CACHE_DISABLE", "1", 1);
    try {
        run({argv + 1, argv + argc});
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
