// Splits the arguments of a call in two: a key that decides which program serves the call, and the arrays, sizes and
// values that the program runs on. jitprim/_arguments.py does the same, in the same order, for a call that has no
// program yet.
#pragma once

#include "array.hpp"
#include "sizes.hpp"

#include <string>
#include <vector>

namespace binding {

// What an argument is, by its class. The kind of an array is its Library.
enum class Kind { fixed, integer, sequence, mapping, lazy, varying, function, unusual };

struct Rules {
    nb::object kinds;            // a dict from each class to a Kind or a Library
    nb::object varying_keywords; // a set
    nb::object split;            // gives an operator's key and its values
};

class Arguments {
public:
    // `may_trace` is false for a call that a tracer has already recorded. The array library is then not asked whether
    // it is tracing.
    Arguments(const Rules& rules, nb::handle positional, nb::handle keywords, bool may_trace);

    // Null if Python must look at the call: it is traced, or an argument is unusual or wrong.
    nb::object key;
    std::vector<Borrowed> arrays;
    Sizes sizes;
    std::vector<nb::object> values;

private:
    // Each gives false for a call that Python must look at.
    bool add(nb::handle given);
    bool add_all(nb::handle sequence);
    bool add_named(nb::handle mapping, bool are_keywords);
    bool add_array(const Library& library, nb::handle given);
    void add_integer(nb::handle given);

    template <class T>
    void add_to_key(const T& plain) {
        key_bytes_.append(reinterpret_cast<const char*>(&plain), sizeof plain);
    }

    const Rules& rules_;
    bool may_trace_;
    const Library* asked_library_ = nullptr;
    nb::list key_objects_;
    std::string key_bytes_;
};

void bind_arguments(nb::module_& module);

} // namespace binding
