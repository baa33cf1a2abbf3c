#include "xla.hpp"

#include "device.hpp"
#include "error.hpp"
#include "launch.hpp"

#include <nanobind/stl/vector.h>

#include <algorithm>
#include <map>
#include <mutex>

namespace binding {

namespace nb = nanobind;

namespace {

// The leading members of the few structs of XLA's C interface that a handler touches. XLA only appends to them within a
// major version, so one build serves every version of JAX, and JAX need not be installed to compile it.
namespace xla {

constexpr int metadata_extension = 1;
constexpr int internal_error = 13;
constexpr uint32_t fits_command_buffers = 1;

struct Extension {
    std::size_t size;
    int type;
    Extension* next;
};

struct Header {
    std::size_t size;
    Extension* extensions;
};

struct Version {
    Header header;
    int major, minor;
};

struct Metadata {
    std::size_t size;
    Version version;
    uint32_t traits;
};

struct MetadataQuery {
    Extension extension;
    Metadata* metadata;
};

struct NewError {
    Header header;
    const char* message;
    int code;
};

struct StreamQuery {
    Header header;
    void* context;
    CUstream stream;
};

struct Api {
    Header header;
    Version version;
    const void* internal;
    void* (*make_error)(NewError*);
    std::array<const void*, 3> unused_functions;
    void* (*get_stream)(StreamQuery*);
};

struct Buffer {
    Header header;
    int dtype;
    void* data;
};

struct Buffers {
    Header header;
    int64_t count;
    const int* types;
    const Buffer* const* items;
};

struct Scalar {
    int dtype;
    const int64_t* value;
};

struct Attributes {
    Header header;
    int64_t count;
    const int* types;
    const void* names;
    const Scalar* const* items;
};

struct Frame {
    Header header;
    const Api* api;
    void* context;
    int stage;
    Buffers operands, results;
    Attributes attributes;
};

} // namespace xla

// A call whose sizes and values are settled.
struct SettledCall {
    std::vector<Launch> launches;
    Bindings bindings;
    // For each array of the call, its index in the list of XLA's operands followed by XLA's results. The last result is
    // the scratch.
    std::vector<int64_t> places;
    std::size_t scratch_bytes = 1;
};

// Nothing tells us when XLA has dropped the last program that names a call, so calls are never removed.
struct Registry {
    std::mutex mutex;
    std::map<int64_t, SettledCall> calls;
};

Registry& registry() {
    static auto* const made = new Registry;
    return *made;
}

const SettledCall& registered(int64_t number) {
    const std::lock_guard lock(registry().mutex);
    const auto found = registry().calls.find(number);
    if (found == registry().calls.end())
        throw std::runtime_error("this program calls jitprim, and runs only in a process that has traced it");
    return found->second;
}

std::size_t scratch_bytes_of(const SettledCall& call, int device) {
    // A size query touches no memory. But the library refuses null and overlapping arrays, so make up addresses.
    Bindings bindings = call.bindings;
    for (std::size_t array = 1; array <= call.places.size(); ++array)
        bindings.addresses.push_back(reinterpret_cast<void*>(array << 44));

    const DeviceScope scope(device);
    std::size_t most = 1;
    for (const Launch& launch : call.launches) {
        std::size_t bytes = 0;
        launch.run(bindings, {.scratch_query = &bytes});
        most = std::max(most, bytes);
    }
    return most;
}

std::size_t register_call(int64_t number, std::vector<Launch> launches, Sizes sizes,
                          const std::vector<nb::bytes>& values, std::vector<int64_t> places, int device) {
    SettledCall call{std::move(launches), {.sizes = std::move(sizes)}, std::move(places)};
    for (const nb::bytes& value : values)
        call.bindings.values.emplace_back(value.c_str(), value.size());
    call.scratch_bytes = scratch_bytes_of(call, device);
    const std::lock_guard lock(registry().mutex);
    return registry().calls.try_emplace(number, std::move(call)).first->second.scratch_bytes;
}

void run(const xla::Frame& frame, CUstream stream) {
    const SettledCall& call = registered(*frame.attributes.items[0]->value);
    Bindings bindings = call.bindings;
    for (const int64_t place : call.places) {
        const int64_t result = place - frame.operands.count;
        bindings.addresses.push_back((result < 0 ? frame.operands.items[place] : frame.results.items[result])->data);
    }
    void* const scratch = frame.results.items[frame.results.count - 1]->data;
    for (const Launch& launch : call.launches)
        launch.run(bindings, {.stream = stream, .scratch = scratch, .scratch_bytes = call.scratch_bytes});
}

// XLA accepts only handlers of a recent minor version, so claim XLA's own. Every minor version has the members that are
// used here.
void answer(const xla::Frame& frame, xla::Metadata& metadata) {
    const int minor = frame.api != nullptr ? frame.api->version.minor : 1;
    metadata.version = {{sizeof(xla::Version), nullptr}, 0, minor};
    metadata.traits = xla::fits_command_buffers;
}

// Gives null, or one of XLA's errors.
void* handle(xla::Frame* frame) {
    if (xla::Extension* asked = frame->header.extensions; asked != nullptr && asked->type == xla::metadata_extension) {
        answer(*frame, *reinterpret_cast<xla::MetadataQuery*>(asked)->metadata);
        return nullptr;
    }
    xla::StreamQuery query{{sizeof query, nullptr}, frame->context, nullptr};
    if (void* error = frame->api->get_stream(&query))
        return error;
    try {
        run(*frame, query.stream);
        return nullptr;
    } catch (const std::exception& error) {
        xla::NewError made{{sizeof made, nullptr}, error.what(), xla::internal_error};
        return frame->api->make_error(&made);
    }
}

} // namespace

void bind_xla(nb::module_& module) {
    module.attr("XLA_HANDLER") = nb::capsule(reinterpret_cast<void*>(handle));
    module.def("register_xla_call", register_call);
}

} // namespace binding
