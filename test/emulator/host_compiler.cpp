#include "host_compiler.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace emulator {
namespace {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path) {
    std::ostringstream text;
    text << std::ifstream(path, std::ios::binary).rdbuf();
    return std::move(text).str();
}

bool spawn_and_wait(std::vector<std::string>& arguments, const fs::path& folder) {
    std::vector<char*> argv;
    argv.reserve(arguments.size() + 1);
    for (std::string& argument : arguments)
        argv.push_back(argument.data());
    argv.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "log", O_WRONLY | O_CREAT, 0600);
    pid_t child = 0;
    int status = 1;
    if (posix_spawn(&child, argv[0], &actions, nullptr, argv.data(), environ) == 0)
        waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&actions);
    return status == 0;
}

} // namespace

Compiled run_host_compiler(const std::map<std::string, std::string>& files, std::vector<std::string> arguments,
                           bool cacheable) {
    arguments.insert(arguments.begin(), {EMULATOR_COMPILER, "-o", "output"});
    std::string key =
        fmt::format("{}{}{}{}", fmt::join(arguments, "\n"), read_file(EMULATOR_SOURCE_DIR "/intrinsics.hpp"),
                    read_file(EMULATOR_SOURCE_DIR "/device_api.hpp"), read_file(EMULATOR_SOURCE_DIR "/math.hpp"));
    for (const auto& [name, text] : files)
        key += fmt::format("{}\n{}\n{}", name, text.size(), text);
    const fs::path cache = EMULATOR_CACHE_DIR;
    const fs::path entry = cache / fmt::format("{:016x}", std::hash<std::string>{}(key));
    if (cacheable && fs::exists(entry))
        return {true, read_file(entry), {}};

    fs::create_directories(cache);
    std::string pattern = cache / "work-XXXXXX";
    const fs::path folder = mkdtemp(pattern.data());
    for (const auto& [name, text] : files) {
        fs::create_directories((folder / name).parent_path());
        std::ofstream(folder / name, std::ios::binary) << text;
    }
    const bool succeeded = spawn_and_wait(arguments, folder);
    Compiled compiled{succeeded, read_file(folder / "output"), read_file(folder / "log")};
    if (succeeded && cacheable)
        fs::rename(folder / "output", entry);
    fs::remove_all(folder);
    return compiled;
}

} // namespace emulator
