// A device array that came by DLPack, as an iterator over its items in row-major order.
#pragma once

#include "descriptors.hpp"

#include <nanobind/ndarray.h>

#include <string>
#include <vector>

namespace binding {

// What a call does with an array. An output may be the very array of an input only if both are `in_place`.
enum Access { in_place = 1, written = 2 };

// Where an argument's items lie. It does not keep them alive.
struct View {
    nb::str name;
    int access;
    int device = 0;
    cccl_iterator_t first_item{};
    uint64_t length = 0;
    int64_t stride = 1; // in items
};

struct Array : Iterator, View {
    // Throws, naming the argument `name`, unless `capsule` holds an array that can be used as `access` says.
    Array(nb::str name, nb::handle capsule, int access);
    Array(const Array&) = delete;
    Array& operator=(const Array&) = delete;

    // Takes the bytes for items of `type`.
    void reinterpret(cccl_type_info type);

    nb::ndarray<nb::ro> tensor;
};

std::vector<View> views_of(const std::vector<const Array*>& arrays);

// Throws unless the arrays are on one device, and no output shares memory with another array.
void require_compatible(const std::vector<View>& arrays);

void bind_array(nb::module_& module);

} // namespace binding
