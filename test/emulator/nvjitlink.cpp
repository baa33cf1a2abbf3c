// A stand-in for nvJitLink, whose "cubin" is a size followed by a host shared object.
#include "jit/nvjitlink.hpp"
#include "host_compiler.hpp"

#include <cstring>
#include <utility>

struct nvJitLink {
    std::map<std::string, std::string> objects;
    emulator::Compiled linked;
};

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

nvJitLinkResult nvJitLinkCreate(nvJitLinkHandle* linker, uint32_t /*count*/, const char** /*options*/) {
    *linker = new nvJitLink;
    return NVJITLINK_SUCCESS;
}

nvJitLinkResult nvJitLinkDestroy(nvJitLinkHandle* linker) {
    delete std::exchange(*linker, nullptr);
    return NVJITLINK_SUCCESS;
}

nvJitLinkResult nvJitLinkAddData(nvJitLinkHandle linker, nvJitLinkInputType /*type*/, const void* data, size_t size,
                                 const char* /*name*/) {
    const std::string name = std::to_string(linker->objects.size()) + ".o";
    linker->objects[name] = std::string(static_cast<const char*>(data), size);
    return NVJITLINK_SUCCESS;
}

nvJitLinkResult nvJitLinkComplete(nvJitLinkHandle linker) {
    std::vector<std::string> arguments{"-shared", "-Wl,-z,defs"};
    for (const auto& object : linker->objects)
        arguments.push_back(object.first);
    arguments.emplace_back(EMULATOR_DRIVER);
    linker->linked = emulator::run_host_compiler(linker->objects, std::move(arguments), true);
    return linker->linked.succeeded ? NVJITLINK_SUCCESS : NVJITLINK_ERROR_PTX_COMPILE;
}

nvJitLinkResult nvJitLinkGetLinkedCubinSize(nvJitLinkHandle linker, size_t* size) {
    *size = sizeof(size_t) + linker->linked.output.size();
    return NVJITLINK_SUCCESS;
}

nvJitLinkResult nvJitLinkGetLinkedCubin(nvJitLinkHandle linker, void* cubin) {
    const size_t size = linker->linked.output.size();
    std::memcpy(cubin, &size, sizeof size);
    linker->linked.output.copy(static_cast<char*>(cubin) + sizeof size, size);
    return NVJITLINK_SUCCESS;
}

nvJitLinkResult nvJitLinkGetErrorLogSize(nvJitLinkHandle linker, size_t* size) {
    *size = linker->linked.log.size() + 1;
    return NVJITLINK_SUCCESS;
}

nvJitLinkResult nvJitLinkGetErrorLog(nvJitLinkHandle linker, char* log) {
    std::memcpy(log, linker->linked.log.c_str(), linker->linked.log.size() + 1);
    return NVJITLINK_SUCCESS;
}

nvJitLinkResult nvJitLinkVersion(unsigned* major, unsigned* minor) {
    *major = 0;
    *minor = 0;
    return NVJITLINK_SUCCESS;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
