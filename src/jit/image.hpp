// Compiled kernels, with all that is needed to compile them again.
#pragma once

#include "jit/algorithm.hpp"

namespace jitprim {

// The caller's side of a build.
struct Inputs {
    Request request;
    // The request's source, compiled to LTO-IR. It is kept because the source's headers may be gone by the next build.
    std::vector<Module> compiled_sources;
    std::vector<Module> linked_later;
};

struct Image {
    const Algorithm* algorithm;
    Inputs inputs;
    Recipe recipe;
    std::string payload; // LTO-IR if the request still waits for a link, else a cubin

    [[nodiscard]] bool is_cubin() const { return !inputs.request.links_later; }
};

Recipe design(const Algorithm& algorithm, const Request& request);

// Compiles the kernels, and whatever source has no LTO-IR among the inputs.
Image compile_image(const Algorithm& algorithm, Inputs inputs);

// Finishes an image whose request links later.
Image link_image(const Image& image, std::vector<Module> modules);

} // namespace jitprim
