#include "compat/life_cycle.hpp"

namespace jitprim {

Request compatible_request(const Call& call, const Toolchain& toolchain, std::optional<u32> determinism) {
    const int major = toolchain.cc_major;
    const int minor = toolchain.cc_minor;
    if (major < 0 || major > 99 || minor < 0 || minor > 9)
        throw_invalid("cc_major {} and cc_minor {} are no compute capability", major, minor);
    RequestBuilder builder(call, Conventions::all());
    if (determinism)
        builder.set(determinism_mode, *determinism);
    builder.add_options(toolchain.include_options);
    builder.add_config(toolchain.config, "config");
    return std::move(builder).finish(static_cast<u32>(10 * major + minor));
}

} // namespace jitprim
