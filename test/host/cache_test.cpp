// The disk cache, and what the environment variables show of a build.
#include "support/blobs.hpp"
#include "support/builds.hpp"
#include "support/ltoir.hpp"
#include "support/operators.hpp"
#include "support/plans.hpp"
#include "support/process.hpp"

#include <catch2/generators/catch_generators.hpp>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <thread>

using namespace support;
using Catch::Matchers::ContainsSubstring;
namespace fs = std::filesystem;

namespace {

struct Built {
    std::string cubin; // empty if the build failed
    std::string log;

    [[nodiscard]] bool was_hit() const { return !cubin.empty() && count_of(": hit", log) == 1; }
    [[nodiscard]] bool was_miss() const { return !cubin.empty() && count_of(": miss", log) == 1; }
};

// Empty if it fails.
std::string cubin_of(const ReduceRequest& request) {
    ReduceBuild build;
    return request.compile(&build) == CUDA_SUCCESS ? build.payload_bytes() : "";
}

Built build(const ReduceRequest& request = {}) {
    Built built;
    built.log = logged_by([&] { built.cubin = cubin_of(request); });
    return built;
}

std::string sum_with(const std::string& term, const std::string& head = "") {
    return head + "\nextern \"C\" __device__ void op(int* a, int* b, int* c) { *c = *a + *b + " + term + "; }";
}

Built build(const std::string& source, cccl_build_config* config = nullptr) {
    return build({.op = function("op", source), .config = config});
}

} // namespace

TEST_CASE("a second build comes from the disk, through either API", "[cache]") {
    const PrivateCache cache;
    const Built first = build(sum_with("1"));
    CHECK(first.was_miss());
    CHECK_THAT(first.log, ContainsSubstring("kernels") && ContainsSubstring("sources") && ContainsSubstring("link"));
    const Built second = build(sum_with("1"));
    CHECK(second.was_hit());
    CHECK(second.cubin == first.cubin);
    CHECK(cache.files().size() == 1);

    const jitprim_scan_args scan{.in = pointer<int32_t>(), .out = pointer<int32_t>(), .op = function("add", add_ints)};
    const std::string blob = serialize(compile(jitprim_scan_compile, scan, {.target = 90}));
    std::string again;
    CHECK_THAT(logged_by([&] { again = serialize(compile(jitprim_scan_compile, scan, {.target = 90})); }),
               ContainsSubstring("hit"));
    CHECK(again == blob);
}

TEST_CASE("a late link and an old blob's rebuild are cached too", "[cache]") {
    const PrivateCache cache;
    const std::string code = make_ltoir(std::string(add_ints));
    const auto link_and_rebuild = [&] {
        ReduceBuild late;
        const void* module = code.data();
        const size_t size = code.size();
        REQUIRE_OK(ReduceRequest{.op = function("add", "", CCCL_OP_LTOIR)}.compile(&late));
        REQUIRE_OK(cccl_device_reduce_link_ltoir(&late, &module, &size, 1));
        deserialize(with_stale_fingerprint(late.serialize()));
    };
    link_and_rebuild();
    CHECK(count_of(": hit", logged_by(link_and_rebuild)) == 3);
}

TEST_CASE("the key has all that changes the code, and no address or value", "[cache]") {
    const PrivateCache cache;
    int32_t state = 1;
    int32_t other_state = 2;
    const char* source = R"(extern "C" __device__ void op(int* s, int* a, int* b, int* c) { *c = *a + *b + *s; })";
    const ReduceRequest request{.op = with_state(function("op", source), state)};
    REQUIRE(build(request).was_miss());
    CHECK(build({.in = pointer(&state), .op = with_state(request.op, other_state), .init = value(state)}).was_hit());

    const char* flag = "--ftz=true";
    cccl_build_config config{&flag, 1};
    CHECK(build({.in = pointer<int16_t>(), .op = request.op}).was_miss());
    CHECK(build({.op = request.op, .determinism = CCCL_GPU_TO_GPU}).was_miss());
    CHECK(build({.op = request.op, .target = 80}).was_miss());
    CHECK(build({.op = request.op, .config = &config}).was_miss());
    CHECK(build(sum_with("1")).cubin != build(sum_with("2")).cubin);

    const ScopedVariable line_info("JITPRIM_LINE_INFO", "1");
    const Built with_lines = build(request);
    CHECK(with_lines.was_miss());
    CHECK(count_of(".debug_line", with_lines.cubin) != 0);
}

TEST_CASE("the key follows every header that the source may include", "[cache]") {
    const PrivateCache cache;
    const TemporaryFolder front;
    const TemporaryFolder back;
    std::array folders{front.path.c_str(), back.path.c_str()};
    cccl_build_config config{nullptr, 0, folders.data(), 2};
    fs::create_directory(back.path / "inner");
    write_file(back.path / "outer.h", "#pragma once\r\n  #  include \"inner/toll.h\"\r\n");
    write_file(back.path / "inner/toll.h", "#pragma once\n// as in #include \"../inner/../outer.h\"\n#define TOLL 1\n");
    const std::string source = sum_with("TOLL", "#include <outer.h>");
    const Built first = build(source, &config);
    CHECK(first.was_miss());
    CHECK(build(source, &config).was_hit());

    // The same size and time, one level down.
    const auto time = fs::last_write_time(back.path / "inner/toll.h");
    std::string text = read_file(back.path / "inner/toll.h");
    text[text.size() - 2] = '2';
    write_file(back.path / "inner/toll.h", text);
    fs::last_write_time(back.path / "inner/toll.h", time);
    const Built changed = build(source, &config);
    CHECK((changed.was_miss() && changed.cubin != first.cubin));

    write_file(front.path / "outer.h", "#define TOLL 3\n");
    const Built shadowed = build(source, &config);
    CHECK((shadowed.was_miss() && shadowed.cubin != changed.cubin));

    const char* forced = "--pre-include=outer.h";
    cccl_build_config forcing{&forced, 1, folders.data(), 2};
    const std::string named_by_macro = sum_with("TOLL", "#define NAME <outer.h>\n#include NAME");
    const std::array before{build(sum_with("TOLL"), &forcing), build(named_by_macro, &config)};
    write_file(front.path / "outer.h", "#define TOLL 4\n");
    const std::array after{build(sum_with("TOLL"), &forcing), build(named_by_macro, &config)};
    for (size_t index = 0; index < 2; ++index)
        CHECK((after[index].was_miss() && after[index].cubin != before[index].cubin));
}

TEST_CASE("no way of naming a header gives a stale hit", "[cache]") {
    const PrivateCache cache;
    const TemporaryFolder folder;
    const std::string option = " -I" + folder.path.string() + " ";
    const char* flag = option.c_str();
    cccl_build_config config{&flag, 1};
    const std::string head = GENERATE(
        "/* a */ # /* b */ include /* c */ \"toll.h\"", "\xEF\xBB\xBF\f#inc\\\r\nlude <toll.h>",
        "const char* text = \"/*\"; const char quote = '\"'; const char* raw = R\"x(\n/*)x\";\n#include <toll.h>\n/**/",
        "%:include <toll.h>", "%\\\n: include <.//toll.h>", "#/*\n*/include<toll.h>",
        "constexpr int two = '/*', many = 1'000 + '\"'; // \\\n /*\n#include <toll.h>\n/**/",
        "#define FOR\nconstexpr auto& a = FOR\"(\";\n#include <toll.h>\nconstexpr auto& b = \")\";",
        "#define NAME(header) __has_include(header)\n#if NAME(<toll.h>)\n#define TOLL 7\n#endif",
        "#define NAME __has_include\n#define WHICH <toll.h>\n#if NAME(WHICH)\n#define TOLL 7\n#endif",
        "#define MY_HAS_INCLUDE(x) __has_include(x)\n#if MY_HAS_INCLUDE(<toll.h>)\n#define TOLL 7\n#endif",
        "#define JOIN(a, b) a##b // __has_include\n#if JOIN(__has_, include)(<toll.h>)\n#define TOLL 7\n#endif",
        "#define NAME <toll.h>\n/* a */ #include NAME",
        "#define NAME <toll.h>\n#if __has_include(NAME)\n#define TOLL 7\n#endif",
        "#if defined(__has_include) && __has_include (<toll.h>)\n#define TOLL 7\n#endif");
    CAPTURE(head);
    const std::string source = sum_with("TOLL", head + "\n#ifndef TOLL\n#define TOLL 9\n#endif");
    if (count_of("__has_include", head) == 0)
        write_file(folder.path / "toll.h", "#define TOLL 1\n");
    const Built before = build(source, &config);
    write_file(folder.path / "toll.h", "#define TOLL 2\n");
    const Built after = build(source, &config);
    CHECK((before.was_miss() && after.was_miss() && after.cubin != before.cubin));
    CHECK(build(source, &config).was_hit() == (count_of("NAME", head) == 0));
}

TEST_CASE("options of two words and trigraphs name headers too", "[cache]") {
    const PrivateCache cache;
    const TemporaryFolder folder;
    std::vector<const char*> flags{"--include-path", folder.path.c_str(), "-std=c++14"};
    const std::string head = GENERATE("", "?\?=inc?\?/\nlude <toll.h>");
    if (head.empty())
        flags.insert(flags.end(), {"-include", "toll.h"});
    cccl_build_config config{flags.data(), flags.size()};
    write_file(folder.path / "toll.h", "#define TOLL 1\n");
    CHECK(build(sum_with("TOLL", head), &config).was_miss());
    CHECK(build(sum_with("TOLL", head), &config).was_hit());
    write_file(folder.path / "toll.h", "#define TOLL 2\n");
    CHECK(build(sum_with("TOLL", head), &config).was_miss());
}

TEST_CASE("an include folder that is a link may be pointed elsewhere", "[cache]") {
    const PrivateCache cache;
    const TemporaryFolder root;
    // Both versions share the outer header, so only the folder that it lies in tells them apart.
    write_file(root.path / "outer.h", "#include \"toll.h\"\n");
    for (const std::string version : {"1", "2"}) {
        fs::create_directories(root.path / version / "lib");
        fs::create_symlink(root.path / "outer.h", root.path / version / "lib/outer.h");
        write_file(root.path / version / "lib/toll.h", "#define TOLL " + version + "\n");
    }
    const fs::path link = root.path / "current";
    const char* folder = link.c_str();
    cccl_build_config config{nullptr, 0, &folder, 1};
    std::this_thread::sleep_for(std::chrono::milliseconds(2100));
    const auto build_version = [&](const char* version) {
        fs::remove(link);
        fs::create_directory_symlink(version, link);
        return build(sum_with("TOLL", "#include <lib/outer.h>"), &config);
    };
    const Built first = build_version("1");
    const Built second = build_version("2");
    CHECK((first.was_miss() && second.was_miss() && first.cubin != second.cubin));
    CHECK(build_version("1").was_hit());
}

TEST_CASE("source that includes the toolkit's headers is cached", "[cache]") {
    const PrivateCache cache;
    std::array folders{JITPRIM_CUDA_INCLUDE_DIR, JITPRIM_CCCL_INCLUDE_DIR};
    cccl_build_config config{nullptr, 0, folders.data(), folders.size()};
    const std::string source = sum_with("1", "#include <cuda_fp16.h>\n#include <cuda/std/cstdint>");
    CHECK(build(source, &config).was_miss());
    CHECK(build(source, &config).was_hit());
}

TEST_CASE("headers that have settled are not read again, until one changes", "[cache]") {
    const PrivateCache cache;
    const TemporaryFolder folder;
    const char* path = folder.path.c_str();
    cccl_build_config config{nullptr, 0, &path, 1};
    const std::string source = sum_with("TOLL", "/*\n# include files that matter\n*/\n#include <toll.h>");
    write_file(folder.path / "toll.h", "#define TOLL 1\n");
    std::this_thread::sleep_for(std::chrono::milliseconds(2100));
    CHECK(build(source, &config).was_miss());
    CHECK(cache.files().size() == 2);
    CHECK(build(source, &config).was_hit());
    write_file(folder.path / "toll.h", "#define TOLL 2\n");
    CHECK(build(source, &config).was_miss());
}

TEST_CASE("a damaged entry is a miss, and is replaced", "[cache]") {
    const PrivateCache cache;
    const Built good = build();
    const fs::path entry = cache.files().at(0);
    const std::string whole = read_file(entry);
    std::string flipped = whole;
    flipped[whole.size() - 100] ^= 1;
    for (const std::string& damaged : {std::string(), whole.substr(0, whole.size() / 2), flipped,
                                       with_checksum(whole.substr(0, whole.size() - 50))}) {
        write_file(entry, damaged);
        const Built again = build();
        CHECK((again.was_miss() && again.cubin == good.cubin));
        CHECK(read_file(entry) == whole);
    }
    fs::remove(entry);
    REQUIRE(mkfifo(entry.c_str(), 0600) == 0);
    CHECK(build().was_miss());
    CHECK(build().was_hit());
}

TEST_CASE("a cache that cannot be written fails no build", "[cache]") {
    const PrivateCache cache;
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tight{4096, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &tight);
    const Built on_full_disk = build();
    setrlimit(RLIMIT_FSIZE, &usual);
    CHECK(on_full_disk.was_miss());
    CHECK(cache.files().empty());

    for (const char* folder : {"/proc/self", "/dev/null/cache"}) {
        const ScopedVariable place("JITPRIM_CACHE_DIR", folder);
        CHECK(build().was_miss());
    }
}

TEST_CASE("what other users can write to is not trusted", "[cache]") {
    const PrivateCache cache;
    build();
    fs::permissions(cache.files().at(0), fs::perms::others_write, fs::perm_options::add);
    CHECK(build().was_miss());
    for (const fs::perms open : {fs::perms::group_write, fs::perms::others_write}) {
        fs::permissions(cache.folder.path, fs::perms::owner_all | open);
        const Built built = build();
        CHECK(built.was_miss());
        CHECK_THAT(built.log, ContainsSubstring("other users can write"));
    }
}

TEST_CASE("the cache lies in the user's cache folder, unless it is off", "[cache]") {
    const TemporaryFolder home;
    const ScopedVariable home_variable("HOME", home.path.c_str());
    const ScopedVariable no_place("JITPRIM_CACHE_DIR", nullptr);
    const ScopedVariable no_base("XDG_CACHE_HOME", nullptr);
    const ScopedVariable off("JITPRIM_CACHE_DISABLE", "1");
    CHECK(printed_by([] { cubin_of({}); }).empty());
    CHECK(fs::is_empty(home.path));

    const ScopedVariable on("JITPRIM_CACHE_DISABLE", "0");
    build();
    CHECK(!fs::is_empty(home.path / ".cache/jitprim"));
    CHECK(fs::status(home.path / ".cache/jitprim").permissions() == fs::perms::owner_all);
    const ScopedVariable base("XDG_CACHE_HOME", (home.path / "base").c_str());
    build();
    CHECK(!fs::is_empty(home.path / "base/jitprim"));
}

TEST_CASE("the least recently used entry goes first, and other files stay", "[cache]") {
    const PrivateCache cache;
    const ScopedVariable cap("JITPRIM_CACHE_MAX_MB", "1");
    const fs::path abandoned = cache.folder.path / "0.jitprim-part";
    write_file(cache.folder.path / "notes.txt", std::string(2 << 20, 'x'));
    write_file(abandoned, "half");
    fs::last_write_time(abandoned, fs::file_time_type::clock::now() - std::chrono::hours(1));
    const auto large = [](const char* term) { return build(sum_with(term, std::string(400 << 10, ' '))); };
    large("1");
    large("2");
    CHECK(large("1").was_hit());
    large("3");
    CHECK(cache.files().size() == 3);
    CHECK(fs::exists(cache.folder.path / "notes.txt"));
    CHECK(large("1").was_hit());
    CHECK(large("3").was_hit());
    CHECK(large("2").was_miss());
}

TEST_CASE("threads compile one kernel once, and wait for no other", "[cache][threads]") {
    std::vector<std::string> cubins(8);
    const std::string log = logged_by([&] {
        std::vector<std::jthread> threads;
        threads.reserve(cubins.size());
        for (std::string& cubin : cubins)
            threads.emplace_back([&] { cubin = cubin_of({}); });
    });
    CHECK(count_of(": miss", log) == 1);
    CHECK(count_of("hit, from another thread", log) == 7);
    CHECK(std::ranges::count(cubins, cubins[0]) == 8);

    // The slow build starts first and ends last.
    const std::string order = logged_by([] {
        const std::jthread slow([] {
            const cccl_iterator_t halves = pointer<Half>();
            compile(jitprim_segmented_scan_compile,
                    {.in = halves, .segments = {.begins = pointer<int32_t>()}, .out = halves, .op = builtin(CCCL_PLUS)},
                    {.target = 90});
        });
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        cubin_of({});
    });
    CHECK(order.find("reduce-") < order.find("segmented_scan-"));
}

TEST_CASE("processes share a cache while some are killed in mid-write", "[cache][fork]") {
    const PrivateCache cache;
    // Large entries take long to write, and fewer of them fit than are asked for.
    const ScopedVariable cap("JITPRIM_CACHE_MAX_MB", "9");
    const std::array sources{sum_with("1", std::string(4 << 20, ' ')), sum_with("2", std::string(4 << 20, ' ')),
                             sum_with("3", std::string(4 << 20, ' '))};
    const std::array expected{build(sources[0]).cubin, build(sources[1]).cubin, build(sources[2]).cubin};
    for (const fs::path& entry : cache.files())
        fs::remove(entry);

    std::vector<pid_t> children(8);
    for (size_t child = 0; child < children.size(); ++child) {
        if ((children[child] = fork()) != 0)
            continue;
        for (size_t turn = child; turn < child + 3; ++turn) {
            if (child % 2 == 0) {
                // Dies as soon as any entry is being written, which is often its own.
                std::thread([&] {
                    while (std::ranges::none_of(
                        cache.files(), [](const fs::path& file) { return file.extension() == ".jitprim-part"; }))
                        std::this_thread::yield();
                    raise(SIGKILL);
                }).detach();
            }
            if (cubin_of({.op = function("op", sources[turn % 3])}) != expected[turn % 3])
                _exit(1);
        }
        _exit(0);
    }
    int killed = 0;
    for (const pid_t child : children) {
        int status = 0;
        waitpid(child, &status, 0);
        killed += WIFSIGNALED(status);
        CHECK((status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)));
    }
    CHECK(killed != 0);
    for (size_t index = 0; index < sources.size(); ++index) {
        const Built built = build(sources[index]);
        CHECK(built.cubin == expected[index]);
        CHECK_THAT(built.log, !ContainsSubstring("damaged"));
    }
}

TEST_CASE("a build's source and cubin can be dumped", "[cache]") {
    const TemporaryFolder dumps;
    const ScopedVariable place("JITPRIM_DUMP_DIR", dumps.path.c_str());
    const Built built = build(sum_with("1"));
    const fs::path folder = fs::directory_iterator(dumps.path)->path();
    CHECK_THAT(built.log, ContainsSubstring(folder.filename()));
    CHECK(read_file(folder / "kernels.cubin") == built.cubin);
    CHECK(read_file(folder / "generated/op") == sum_with("1"));
    CHECK_THAT(read_file(folder / "generated/jitprim_kernels"), ContainsSubstring("jitprim_reduce_items"));
    CHECK(fs::exists(folder / "kernels/reduce.cuh"));
}
