// The second step of a call: it takes addresses and a stream, and runs what the first step specified.
#pragma once

#include "arguments.hpp"
#include "launch.hpp"

namespace binding {

// An array that a call makes.
struct Buffer {
    std::vector<std::size_t> shape; // indices into the sizes
    bool is_result;                 // false for a temporary
    nb::object allocate;            // takes a shape
    // None, or a quicker function of a shape and its strides. That function picks the device by itself, and may pick
    // the wrong one.
    nb::object allocate_quickly;
};

// Makes the bytes of one value. With a `place`, `source` is a function that packs the call's value at that index.
// Without one, `source` is the bytes themselves.
class Packing {
public:
    Packing(std::optional<std::size_t> place, nb::object source) : place_(place), source_(std::move(source)) {}

    std::string pack(const Arguments& arguments) const;

private:
    std::optional<std::size_t> place_;
    nb::object source_;
    // The last number and its bytes are kept, since a literal such as init=0 is the same object in every call.
    mutable nb::object last_number_;
    mutable std::string last_bytes_;
};

// jitprim/_eager.py fills this struct in, and describes its Python functions.
struct Program {
    // `steps` must already have been evaluated on the sizes of `arguments`. `results` is None, or a list of arrays that
    // a tracer has made for the results. With such a list, the call only enqueues its work and returns None.
    nb::object run(Arguments& arguments, nb::handle keywords, nb::handle results) const;

    std::vector<Step> steps;
    std::vector<Packing> values;
    std::vector<Buffer> buffers;
    std::vector<Launch> launches;
    // The arrays that the call writes, each with a function that tells its library of the change.
    std::vector<std::pair<std::size_t, nb::object>> written;
    std::optional<std::size_t> result; // the array to return, or none if `finish` makes the result
    std::optional<std::size_t> counts; // the buffer that the call waits for, if there is one
    std::string counts_name;           // the argument that would spare the wait

    Library library; // the library that makes the buffers
    nb::object stream, allocate_scratch, explain, finish;
    bool knows_graphs = false; // whether the library's allocator is safe during a graph capture
    bool is_reusable = true;
};

void bind_programs(nb::module_& module);

} // namespace binding
