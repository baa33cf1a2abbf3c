#include "jit/build_report.hpp"

#include "jit/embedded.hpp"
#include "runtime/file.hpp"
#include "runtime/variables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace jitprim {
namespace {

namespace fs = std::filesystem;

double milliseconds(std::chrono::steady_clock::duration duration) {
    return std::chrono::duration<double, std::milli>(duration).count();
}

void dump_file(const fs::path& path, std::string_view bytes) {
    std::error_code ignored;
    fs::create_directories(path.parent_path(), ignored);
    if (!File(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW).write(bytes))
        log_line(fmt::format("cannot write {}", path.string()));
}

// A label from a blob may hold anything.
std::string file_name_for(std::string label) {
    std::ranges::replace(label, '/', '_');
    return label;
}

// Each file gets the path by which the cubin's line information refers to it.
void dump(const Image& image, const fs::path& folder) {
    const fs::path generated = folder / "generated";
    dump_file(generated / "jitprim_kernels", image.recipe.source);
    dump_file(folder / (image.is_cubin() ? "kernels.cubin" : "kernels.ltoir"), image.payload);
    for (std::size_t index = 0; index < template_names().size(); ++index)
        dump_file(generated / template_names()[index], template_texts()[index]);
    for (const Module& module : image.inputs.request.modules) {
        if (module.is_source)
            dump_file(generated / file_name_for(module.label), module.code);
    }
}

} // namespace

void StageTimes::add(const char* name, Clock::time_point begin) {
    const std::lock_guard lock(mutex_);
    stages_ += fmt::format(", {} {:.1f} ms", name, milliseconds(Clock::now() - begin));
}

std::string StageTimes::summary() const {
    return fmt::format("total {:.1f} ms{}", milliseconds(Clock::now() - start_), stages_);
}

void report_build(const Image& image, std::string_view name, std::string_view outcome, const StageTimes& times) {
    const std::string label = fmt::format("{}-{}", image.algorithm->name, name);
    log_line(fmt::format("{} for sm_{}: {}, {}", label, image.inputs.request.target, outcome, times.summary()));
    if (const fs::path folder = text_variable("JITPRIM_DUMP_DIR"); !folder.empty())
        dump(image, folder / label);
}

} // namespace jitprim
