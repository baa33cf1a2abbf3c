// A libFuzzer target for the request checks, the blob reader and the cache reader. An input's first byte chooses one.
#include "random_args.hpp"

#include "support/blobs.hpp"
#include "support/process.hpp"

#include <cccl/c/scan.h>
#include <cccl/c/serialization.h>

using namespace support;
using Random = RandomDescriptors;

namespace {

enum Target : char { request_target, blob_target, cache_target, target_count };

void require(bool holds) {
    if (!holds)
        std::abort();
}

// Destroys the plan.
std::string blob_of(jitprim_plan* plan) {
    void* blob = nullptr;
    size_t size = 0;
    require(jitprim_plan_serialize(plan, &blob, &size) == CUDA_SUCCESS);
    std::string bytes(static_cast<const char*>(blob), size);
    jitprim_blob_free(blob);
    jitprim_plan_destroy(plan);
    return bytes;
}

// Whatever was accepted must come back from its blob.
std::string checked_blob(CUresult result, jitprim_plan*& plan) {
    require((result == CUDA_SUCCESS) == (plan != nullptr));
    if (plan == nullptr)
        return {};
    std::string blob = blob_of(plan);
    require(jitprim_plan_deserialize(&plan, blob.data(), blob.size()) == CUDA_SUCCESS && blob_of(plan) == blob);
    return blob;
}

std::string compile_own(const jitprim_algorithm& algorithm, Random& random) {
    const std::vector args = random_args(algorithm, random);
    const char* option = random.text();
    const cccl_build_config config{&option, 1};
    jitprim_env env{.tuning = {static_cast<uint32_t>(random.number()), static_cast<uint32_t>(random.number()),
                               static_cast<uint32_t>(random.number())},
                    .target = 90 + random.byte(),
                    .build_config = &config};
    random.fill(env.determinism);
    jitprim_plan* plan = nullptr;
    const CUresult result = algorithm.compile(&plan, args.data(), &env);
    return checked_blob(result, plan);
}

// The compatible ABI accepts sloppier descriptors.
std::string compile_compatible(Random& random) {
    cccl_device_scan_build_result_t build{};
    const CUresult result = cccl_device_scan_compile(
        &build, random.iterator(), random.iterator(), random.op(), random.type(), random.byte() != 0,
        static_cast<cccl_init_kind_t>(random.byte() % 4), 9, 0, random.text(), nullptr, nullptr, nullptr, nullptr);
    require((result == CUDA_SUCCESS) == (build.payload != nullptr));
    require(cccl_device_scan_cleanup(&build) == CUDA_SUCCESS);
    return {};
}

// Returns the blob, if there is one. Any number past the last algorithm's stands for the compatible ABI.
std::string compile_request(std::string_view bytes) {
    Random random(bytes);
    const jitprim_algorithm* algorithm = jitprim_algorithm_at(random.byte());
    return algorithm == nullptr ? compile_compatible(random) : compile_own(*algorithm, random);
}

void read_blob(const std::string& blob) {
    jitprim_plan* plan = nullptr;
    const CUresult result = jitprim_plan_deserialize(&plan, blob.data(), blob.size());
    checked_blob(result, plan);
    cccl_device_scan_build_result_t build{};
    cccl_device_scan_deserialize(&build, blob.data(), blob.size());
    require(cccl_device_scan_cleanup(&build) == CUDA_SUCCESS);
}

// Builds one request with `entry` in the place of its entry, which must never fail. Returns what lies there afterwards.
std::string build_through_cache(const std::string& entry) {
    static const TemporaryFolder folder;
    const ScopedVariable place("JITPRIM_CACHE_DIR", folder.path.c_str());
    const ScopedVariable enabled("JITPRIM_CACHE_DISABLE", nullptr);
    for (const auto& file : std::filesystem::directory_iterator(folder.path))
        write_file(file, entry);
    const cccl_iterator_t ints = jitprim_array(nullptr, CCCL_INT32);
    const jitprim_scan_args args{.in = ints, .out = ints, .op = jitprim_source("op", "code")};
    const jitprim_env env{.target = 90};
    jitprim_plan* plan = nullptr;
    require(jitprim_scan_compile(&plan, &args, &env) == CUDA_SUCCESS);
    blob_of(plan);
    return read_file(*std::filesystem::directory_iterator(folder.path));
}

} // namespace

// Seeds the corpus, which is the last argument, with what this very build writes.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
    setenv("JITPRIM_CACHE_DISABLE", "1", 1);
    const std::filesystem::path corpus = (*argv)[*argc - 1];
    if (!std::filesystem::is_directory(corpus))
        return 0;
    write_file(corpus / "entry", char{cache_target} + build_through_cache(""));
    // Arrays and a built-in; and a gather, a transformed output and a source operator.
    for (const std::string& parts : {std::string(), std::string("\2\0\0\0\0\0\0\7\0\0\0\1\0\1\0\1\0", 17)}) {
        for (char algorithm = 0; algorithm == 0 || jitprim_algorithm_at(static_cast<size_t>(algorithm - 1)) != nullptr;
             ++algorithm) {
            const std::string name = std::to_string(100 * parts.size() + static_cast<size_t>(algorithm));
            write_file(corpus / ("request" + name), std::string{request_target, algorithm} + parts);
            write_file(corpus / ("blob" + name), char{blob_target} + compile_request(algorithm + parts));
        }
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
    if (size == 0)
        return 0;
    const std::string bytes(data + 1, size - 1);
    const std::string sealed = bytes.size() < 4 ? bytes : with_checksum(bytes);
    switch (static_cast<unsigned char>(data[0]) % target_count) {
    case request_target:
        compile_request(bytes);
        break;
    case blob_target:
        read_blob(bytes);
        read_blob(sealed);
        break;
    default:
        build_through_cache(bytes);
        build_through_cache(sealed);
    }
    return 0;
}
