// The second step of a call: it takes addresses and a stream, and runs what the first step specified.
#pragma once

#include "arguments.hpp"
#include "launch.hpp"

namespace binding {

// An array that a call makes.
struct Buffer {
    std::vector<std::size_t> shape; // as places among the sizes
    bool is_result;                 // or else a temporary
    nb::object allocate;            // takes a shape
    // None, or a quicker function of a shape and its strides. It chooses the device itself, and may choose wrongly.
    nb::object allocate_quickly;
};

// Where the bytes of a value come from: a function of the call's value at a place, or else the bytes themselves.
class Packing {
public:
    Packing(std::optional<std::size_t> place, nb::object source) : place_(place), source_(std::move(source)) {}

    std::string pack(const Arguments& arguments) const;

private:
    std::optional<std::size_t> place_;
    nb::object source_;
    // A literal such as init=0 is the same object in every call.
    mutable nb::object last_number_;
    mutable std::string last_bytes_;
};

// jitprim/_eager.py fills it in, and describes the functions.
struct Program {
    // The sizes of `arguments` have been through `steps`. `results` is None, or else a list of the arrays to use for
    // the results. A tracer has made those, and then the call only enqueues its work and gives None.
    nb::object run(Arguments& arguments, nb::handle keywords, nb::handle results) const;

    std::vector<Step> steps;
    std::vector<Packing> values;
    std::vector<Buffer> buffers;
    std::vector<Launch> launches;
    std::vector<std::pair<std::size_t, nb::object>> written; // arrays, each with a function that notes the change
    std::optional<std::size_t> result; // the array to return, or none if `finish` makes the result

    Library library; // of the buffers
    nb::object stream, allocate_scratch, explain, finish;
    bool knows_graphs = false; // the library's allocator does
    bool is_reusable = true;
};

void bind_programs(nb::module_& module);

} // namespace binding
