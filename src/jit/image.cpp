#include "jit/image.hpp"

#include "jit/build_cache.hpp"
#include "jit/compiler.hpp"
#include "jit/counts.hpp"
#include "jit/linker.hpp"
#include "jit/signature.hpp"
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
        image_.payload =
            times_.time("link", [&] { return link_cubin(modules, request_, image_.recipe.kernel_names.size()); });
        require_no_kernels_among(request_, image_.recipe.signatures, image_.payload);
    }

private:
    Module kernels() {
        return times_.time("kernels", [&] { return compile_kernels(image_.recipe.source, request_.target); });
    }

    [[nodiscard]] Request checked(SourcesAre sources) const {
        return with_signature_checks(request_, image_.recipe.signatures, sources);
    }

    std::vector<Module> sources_apart(OwnHeaders own_headers) {
        return times_.time("sources", [&] { return compile_sources_apart(checked(SourcesAre::apart), own_headers); });
    }

    // Tries to compile the pieces of the caller's code apart, and joins them only as far as it must to link them.
    void compile_and_link() {
        const bool has_source = std::ranges::any_of(request_.modules, &Module::is_source);
        auto compiled = std::async(has_source ? std::launch::async | std::launch::deferred : std::launch::deferred,
                                   [&] { return sources_apart(OwnHeaders::inside); });
        const Module own = kernels();
        try {
            image_.inputs.compiled_sources = compiled.get();
            link(own);
        } catch (const Error& error) {
            if (!has_source || request_.modules.size() == 1)
                throw;
            const auto has_headers = [](const Module& piece) {
                return piece.is_source && includes_own_headers(piece.code);
            };
            if (std::ranges::any_of(request_.modules, has_headers))
                link_with_headers_outside(own);
            else
                link_joined(own, error);
        }
    }

    void link_with_headers_outside(const Module& kernels) {
        try {
            image_.inputs.compiled_sources = sources_apart(OwnHeaders::outside);
            link(kernels);
        } catch (const Error& error) {
            link_joined(kernels, error);
        }
    }

    // cccl.c.parallel joins all source of a request into one file, so some clients' pieces compile only that way.
    void link_joined(const Module& kernels, const Error& error_apart) {
        try {
            image_.inputs.compiled_sources = {
                times_.time("joined sources", [&] { return compile_sources_joined(checked(SourcesAre::joined)); })};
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

// Throws if the request has a part that the algorithm's struct lacks, since a run could never fill it in.
template <class T>
void require_known(const Algorithm& algorithm, const ByRole<T>& parts, bool (*has_kind)(const Member&)) {
    for (const auto& [role, part] : parts.entries) {
        const auto member = std::ranges::find(algorithm.members, role, &Member::role);
        if (member == algorithm.members.end() || !has_kind(*member))
            throw_unbuildable("the request has a part that {} lacks: it is damaged, or from a newer release",
                              algorithm.name);
    }
}

// A member may have rows only if the input has rows too. The input comes first in every table.
void require_rows_taken(const Algorithm& algorithm, const Request& request) {
    bool reads_rows = false;
    for (const Member& member : algorithm.members) {
        const Iterator* const iterator = request.iterators.find(member.role);
        if (iterator == nullptr || !iterator->has_rows())
            continue;
        if (!member.takes_rows)
            throw_invalid("{} has rows, and must have single items: see jitprim_flattened()", member.role);
        reads_rows |= member.role == "in" || member.role == "in2";
        if (!reads_rows)
            throw_invalid("{} has rows, and in has single items", member.role);
    }
}

} // namespace

Recipe design(const Algorithm& algorithm, const Request& request) {
    require_known(algorithm, request.iterators, [](const Member& member) { return member.is_iterator(); });
    require_known(algorithm, request.operators,
                  [](const Member& member) { return member.info.kind == JITPRIM_MEMBER_OPERATOR; });
    require_known(algorithm, request.types, [](const Member& member) {
        return member.info.kind == JITPRIM_MEMBER_VALUE || member.info.kind == JITPRIM_MEMBER_TYPE;
    });
    validate(request);
    require_rows_taken(algorithm, request);
    SourceWriter source(request);
    algorithm.design(source, request);
    Recipe recipe = std::move(source).finish();
    require_counts_taken(algorithm, request, recipe);
    return recipe;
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
