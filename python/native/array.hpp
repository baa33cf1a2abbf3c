// Borrows the arrays of any library through DLPack.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstdint>
#include <utility>

namespace binding {

namespace nb = nanobind;

struct ExchangeTable;

// How to reach one library's arrays. jitprim/_libraries.py describes the three functions.
struct Library {
    nb::object export_array;
    nb::object is_unusual; // or None
    nb::object mode;       // or None
    // DLPack's C exchange API, which is much quicker than a capsule. Null if the library lacks it.
    const ExchangeTable* table = nullptr;
};

// Keeps an array alive, and describes it, for as long as this object lives.
class Borrowed {
public:
    // Throws what the library throws, or a BufferError for a capsule that cannot be read.
    Borrowed(const Library& library, nb::handle array);

    [[nodiscard]] nb::handle array() const { return array_; }
    [[nodiscard]] void* address() const { return static_cast<char*>(tensor.data) + tensor.byte_offset; }
    [[nodiscard]] bool is_contiguous() const;
    [[nodiscard]] int64_t stride(int axis) const;

    // Its shape and strides may point into the array, and so are valid only until Python code runs again.
    nb::dlpack::dltensor tensor;
    uint64_t flags = 0;

private:
    nb::object array_;
    nb::object capsule_;
};

// Device memory from a library's own allocator, in the order of its current stream. Allocating and freeing it need no
// GIL.
class TableMemory {
public:
    // Holds no memory if the library has no table, or if its allocator fails.
    TableMemory(const Library& library, nb::dlpack::device device, std::size_t bytes);
    TableMemory(TableMemory&& other) noexcept : managed_(std::exchange(other.managed_, nullptr)) {}
    ~TableMemory();

    [[nodiscard]] void* address() const;

private:
    struct VersionedTensor* managed_ = nullptr;
};

void bind_arrays(nb::module_& module);

} // namespace binding
