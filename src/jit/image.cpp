#include "jit/image.hpp"

#include "jit/build_cache.hpp"
#include "jit/compiler.hpp"
#include "jit/linker.hpp"
#include "runtime/error.hpp"

#include <algorithm>
#include <future>
#include <utility>

namespace jitprim {
namespace {

// The stages that lead from an image's recipe to its payload.
class Build {
public:
    Build(Image& image, StageTimes& times) : image_(image), request_(image.inputs.request), times_(times) {}

    void run() {
        if (!image_.is_cubin()) {
            image_.payload = kernels().code;
        } else if (image_.inputs.compiled_sources.empty()) {
            compile_and_link();
        } else {
            try {
                link(kernels());
            } catch (const Error&) {
                // The stored LTO-IR may be from a toolkit that this one cannot link, and its source may still compile.
                compile_and_link();
            }
        }
    }

    void link(const Module& kernels) {
        std::vector<const Module*> modules{&kernels};
        for (const auto* list : {&request_.modules, &std::as_const(image_.inputs.compiled_sources),
                                 &std::as_const(image_.inputs.linked_later)}) {
            for (const Module& module : *list) {
                if (!module.is_source)
                    modules.push_back(&module);
            }
        }
        image_.payload = times_.time("link", [&] { return link_cubin(modules, request_); });
    }

private:
    Module kernels() {
        return times_.time("kernels", [&] { return compile_kernels(image_.recipe.source, request_.target); });
    }

    void compile_and_link() {
        const auto sources = std::ranges::count_if(request_.modules, &Module::is_source);
        auto compiled =
            std::async(sources == 0 ? std::launch::deferred : std::launch::async | std::launch::deferred,
                       [&] { return times_.time("sources", [&] { return compile_sources_apart(request_); }); });
        const Module own = kernels();
        try {
            image_.inputs.compiled_sources = compiled.get();
            link(own);
        } catch (const Error& error) {
            if (sources < 2)
                throw;
            link_joined(own, error);
        }
    }

    // The peer joins all source of a request, so some clients' pieces work only that way.
    void link_joined(const Module& kernels, const Error& error_apart) {
        try {
            image_.inputs.compiled_sources = {
                times_.time("joined sources", [&] { return compile_sources_joined(request_); })};
            link(kernels);
        } catch (const Error& error_joined) {
            if (std::string_view(error_apart.what()) == error_joined.what())
                throw;
            throw Error(error_apart.code(), fmt::format("{}\nWith all source joined into one file: {}",
                                                        error_apart.what(), error_joined.what()));
        }
    }

    Image& image_;
    const Request& request_;
    StageTimes& times_;
};

} // namespace

Recipe design(const Algorithm& algorithm, const Request& request) {
    validate(request);
    return algorithm.design(request);
}

Image compile_image(const Algorithm& algorithm, Inputs inputs) {
    Recipe recipe = design(algorithm, inputs.request);
    Image image{&algorithm, std::move(inputs), std::move(recipe), {}};
    build_once(image, [&](StageTimes& times) { Build(image, times).run(); });
    return image;
}

Image link_image(const Image& image, std::vector<Module> modules) {
    if (image.is_cubin())
        throw_invalid("the payload is already a cubin; only an operator with a name and no code leaves LTO-IR to link");
    Image linked = image;
    linked.inputs.request.links_later = false;
    linked.inputs.linked_later = std::move(modules);
    build_once(linked, [&](StageTimes& times) {
        Build(linked, times).link({"jitprim_kernels", false, image.payload});
    });
    return linked;
}

} // namespace jitprim
