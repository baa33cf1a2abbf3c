#include "arguments.hpp"

#include <utility>

namespace binding {

Arguments::Arguments(const Rules& rules, nb::handle positional, nb::handle keywords, bool may_trace)
    : rules_(rules), may_trace_(may_trace) {
    arrays.reserve(8);
    sizes.reserve(64);
    key_bytes_.reserve(256);
    try {
        if (!add_all(positional) || !add_named(keywords, true))
            return;
    } catch (const nb::python_error& error) {
        if (!error.matches(PyExc_Exception))
            throw;
        return; // The Python path meets the same error, and can name the argument in its message.
    } catch (const nb::builtin_exception&) {
        return;
    }
    key_objects_.append(nb::bytes(key_bytes_.data(), key_bytes_.size()));
    key = nb::tuple(key_objects_);
}

bool Arguments::add(nb::handle given) {
    static const nb::handle parts_name = PyUnicode_InternFromString("_parts");
    static const nb::handle value_name = PyUnicode_InternFromString("value");

    // The dict of kinds keeps each class alive, so the class's address is never reused and can serve as its key.
    add_to_key(given.type().ptr());
    const nb::object kind = rules_.kinds[given.type()];
    if (!PyLong_CheckExact(kind.ptr()))
        return add_array(*nb::inst_ptr<Library>(kind), given);

    switch (static_cast<Kind>(PyLong_AsLong(kind.ptr()))) {
    case Kind::fixed:
        if (PyFloat_Check(given.ptr()))
            // Use the bits: as objects, -0.0 equals 0.0 and a NaN equals nothing.
            add_to_key(PyFloat_AsDouble(given.ptr()));
        else
            key_objects_.append(given);
        return true;
    case Kind::integer:
        add_integer(given);
        return true;
    case Kind::sequence:
        return add_all(given);
    case Kind::mapping:
        return add_named(given, false);
    case Kind::lazy:
        return add_all(nb::getattr(given, parts_name));
    case Kind::varying:
        values.push_back(nb::getattr(given, value_name));
        return true;
    case Kind::function: {
        const nb::object halves = rules_.split(given);
        key_objects_.append(halves[0]);
        values.emplace_back(halves[1]);
        return true;
    }
    default:
        return false;
    }
}

bool Arguments::add_all(nb::handle sequence) {
    const nb::tuple items(sequence);
    add_to_key(items.size());
    for (const nb::handle item : items) {
        if (!add(item))
            return false;
    }
    return true;
}

bool Arguments::add_named(nb::handle mapping, bool are_keywords) {
    // A dict's subclass may keep an order of its own.
    const nb::dict items = PyDict_CheckExact(mapping.ptr())
                               ? nb::borrow<nb::dict>(mapping)
                               : nb::borrow<nb::dict>(nb::handle(reinterpret_cast<PyObject*>(&PyDict_Type))(mapping));
    add_to_key(items.size());
    for (const auto [name, item] : items) {
        key_objects_.append(name);
        const bool is_value =
            are_keywords && !item.is_none() && PySet_Contains(rules_.varying_keywords.ptr(), name.ptr()) == 1;
        add_to_key(is_value);
        if (is_value)
            values.push_back(nb::borrow(item));
        else if (!add(item))
            return false;
    }
    return true;
}

bool Arguments::add_array(const Library& library, nb::handle given) {
    if (&library != std::exchange(asked_library_, &library) && !library.mode.is_none()) {
        const nb::object mode = library.mode(may_trace_);
        if (mode.is_none())
            return false;
        key_objects_.append(mode);
    }
    if (!library.is_unusual.is_none() && nb::cast<bool>(library.is_unusual(given)))
        return false;

    const Borrowed& array = arrays.emplace_back(library, given);
    const bool is_contiguous = array.is_contiguous();
    add_to_key(array.tensor.device);
    add_to_key(array.tensor.dtype);
    add_to_key(array.tensor.ndim);
    add_to_key(array.flags);
    add_to_key(is_contiguous);
    sizes.insert(sizes.end(), array.tensor.shape, array.tensor.shape + array.tensor.ndim);
    for (int axis = 0; !is_contiguous && axis < array.tensor.ndim; ++axis)
        sizes.push_back(array.stride(axis));
    return true;
}

void Arguments::add_integer(nb::handle given) {
    int overflow = 0;
    const int64_t number = PyLong_AsLongLongAndOverflow(given.ptr(), &overflow);
    const bool is_size = overflow == 0 && -largest_size <= number && number <= largest_size;
    add_to_key(is_size);
    if (is_size)
        sizes.push_back(number);
    else
        key_objects_.append(given);
}

void bind_arguments(nb::module_& module) {
    nb::enum_<Kind>(module, "Kind")
        .value("FIXED", Kind::fixed)
        .value("INTEGER", Kind::integer)
        .value("SEQUENCE", Kind::sequence)
        .value("MAPPING", Kind::mapping)
        .value("LAZY", Kind::lazy)
        .value("VARYING", Kind::varying)
        .value("FUNCTION", Kind::function)
        .value("UNUSUAL", Kind::unusual);
    nb::class_<Rules>(module, "Rules").def(nb::init<nb::object, nb::object, nb::object>());
}

} // namespace binding
