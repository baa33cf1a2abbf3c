#include "fingerprint.hpp"

#include <nanobind/ndarray.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

namespace binding {
namespace {

namespace nb = nanobind;

// DLPack's C exchange API, in major version 1.
struct ExchangeTable {
    uint32_t major_version;
    uint32_t minor_version;
    const void* older_table;
    std::array<const void*, 3> unused_functions;
    int (*describe)(void* array, nb::dlpack::dltensor* tensor);
};

class Fingerprint {
public:
    explicit Fingerprint(const nb::dict& keywords) {
        for (const auto [name, given] : keywords)
            objects_.append(name);
    }

    // `locator` is None for what is no array, the capsule of an ExchangeTable for a PyTorch tensor, or else a function.
    bool add(nb::handle given, nb::handle locator) {
        objects_.append(given.type());
        const std::optional<std::uintptr_t> address = locator.is_none() ? add_plain(given)
                                                      : PyCapsule_CheckExact(locator.ptr())
                                                          ? add_tensor(given, locator)
                                                          : add_located(locator(given));
        if (!address)
            return false;
        // One array may be given twice, and a recording cannot tell which of the two was taken for what.
        add_bytes(std::ranges::find(addresses_, *address) - addresses_.begin());
        addresses_.push_back(*address);
        return true;
    }

    nb::tuple finish() {
        objects_.append(nb::bytes(bytes_.data(), bytes_.size()));
        nb::list addresses;
        for (const std::uintptr_t address : addresses_)
            addresses.append(address);
        return nb::make_tuple(nb::tuple(objects_), addresses);
    }

private:
    template <class T>
    void add_bytes(const T& value) {
        bytes_.append(reinterpret_cast<const char*>(&value), sizeof(value));
    }

    std::optional<std::uintptr_t> add_plain(nb::handle given) {
        if (PyFloat_CheckExact(given.ptr()))
            add_bytes(nb::cast<double>(given)); // -0.0 equals 0.0
        else
            objects_.append(given);
        return 0;
    }

    std::optional<std::uintptr_t> add_located(const nb::object& located) {
        if (located.is_none())
            return std::nullopt;
        objects_.append(located[1]);
        return nb::cast<std::uintptr_t>(located[0]);
    }

    std::optional<std::uintptr_t> add_tensor(nb::handle given, nb::handle capsule) {
        static const nb::handle requires_grad = PyUnicode_InternFromString("requires_grad");
        static const nb::handle is_neg = PyUnicode_InternFromString("is_neg");
        const auto* table = static_cast<const ExchangeTable*>(nb::borrow<nb::capsule>(capsule).data());
        if (table->major_version != 1 || table->describe == nullptr || nb::cast<bool>(given.attr(requires_grad)) ||
            nb::cast<bool>(given.attr(is_neg)()))
            return std::nullopt;
        nb::dlpack::dltensor tensor;
        if (table->describe(given.ptr(), &tensor) != 0) {
            PyErr_Clear(); // The export reports it, with the argument's name.
            return std::nullopt;
        }
        add_bytes(tensor.device);
        add_bytes(tensor.dtype);
        add_bytes(tensor.ndim);
        int64_t inner_items = 1;
        for (int axis = tensor.ndim; axis-- > 0; inner_items *= tensor.shape[axis]) {
            if (tensor.shape[axis] > 1 && tensor.strides[axis] != inner_items)
                return std::nullopt;
            add_bytes(tensor.shape[axis]);
        }
        return reinterpret_cast<std::uintptr_t>(tensor.data) + tensor.byte_offset;
    }

    nb::list objects_;
    std::string bytes_;
    std::vector<std::uintptr_t> addresses_;
};

nb::object fingerprint(const nb::tuple& arguments, const nb::dict& keywords, nb::handle locator_of) {
    Fingerprint taken(keywords);
    for (const nb::handle given : arguments) {
        if (!taken.add(given, locator_of[given.type()]))
            return nb::none();
    }
    return taken.finish();
}

} // namespace

void bind_fingerprint(nb::module_& module) {
    module.def("fingerprint", fingerprint);
}

} // namespace binding
