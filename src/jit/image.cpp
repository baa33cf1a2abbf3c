#include "jit/image.hpp"

#include "jit/compiler.hpp"
#include "jit/linker.hpp"
#include "runtime/error.hpp"

#include <algorithm>
#include <future>

namespace jitprim {
namespace {

std::string link_with(const Module& kernels, const Image& image) {
    std::vector<const Module*> modules{&kernels};
    for (const auto* list :
         {&image.inputs.request.modules, &image.inputs.compiled_sources, &image.inputs.linked_later}) {
        for (const Module& module : *list) {
            if (!module.is_source)
                modules.push_back(&module);
        }
    }
    return link_cubin(modules, image.inputs.request);
}

// The peer joins all source of a request, so some clients' pieces work only that way.
void link_joined(const Module& kernels, Image& image, const Error& error_apart) {
    try {
        image.inputs.compiled_sources = {compile_sources_joined(image.inputs.request)};
        image.payload = link_with(kernels, image);
    } catch (const Error& error_joined) {
        if (std::string_view(error_apart.what()) == error_joined.what())
            throw;
        throw Error(error_apart.code(), fmt::format("{}\nWith all source joined into one file: {}", error_apart.what(),
                                                    error_joined.what()));
    }
}

void compile_and_link(Image& image) {
    const Request& request = image.inputs.request;
    const auto sources = std::ranges::count_if(request.modules, &Module::is_source);
    auto compiled = std::async(sources == 0 ? std::launch::deferred : std::launch::async | std::launch::deferred,
                               [&] { return compile_sources_apart(request); });
    const Module kernels = compile_kernels(image.recipe.source, request.target);
    try {
        image.inputs.compiled_sources = compiled.get();
        image.payload = link_with(kernels, image);
    } catch (const Error& error) {
        if (sources < 2)
            throw;
        link_joined(kernels, image, error);
    }
}

} // namespace

Recipe design(const Algorithm& algorithm, const Request& request) {
    validate(request);
    return algorithm.design(request);
}

Image compile_image(const Algorithm& algorithm, Inputs inputs) {
    Recipe recipe = design(algorithm, inputs.request);
    Image image{&algorithm, std::move(inputs), std::move(recipe), {}};
    const u32 target = image.inputs.request.target;
    if (!image.is_cubin()) {
        image.payload = compile_kernels(image.recipe.source, target).code;
    } else if (image.inputs.compiled_sources.empty()) {
        compile_and_link(image);
    } else {
        try {
            image.payload = link_with(compile_kernels(image.recipe.source, target), image);
        } catch (const Error&) {
            // The stored LTO-IR may be from a toolkit that this one cannot link, and its source may still compile.
            compile_and_link(image);
        }
    }
    return image;
}

Image link_image(const Image& image, std::vector<Module> modules) {
    if (image.is_cubin())
        throw_invalid("the payload is already a cubin; only an operator with a name and no code leaves LTO-IR to link");
    Image linked = image;
    linked.inputs.request.links_later = false;
    linked.inputs.linked_later = std::move(modules);
    linked.payload = link_with({"jitprim_kernels", false, image.payload}, linked);
    return linked;
}

} // namespace jitprim
