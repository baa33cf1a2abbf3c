#include "array.hpp"

#include <fmt/format.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>

namespace binding {

// nanobind declares DLPack's tensor, but not these two. Their layouts are fixed within major version 1.
struct VersionedTensor {
    uint32_t major_version;
    uint32_t minor_version;
    void* owner;
    void (*release)(VersionedTensor*);
    uint64_t flags;
    nb::dlpack::dltensor tensor;
};

struct ExchangeTable {
    using OnError = void (*)(void* state, const char* kind, const char* message);

    uint32_t major_version;
    uint32_t minor_version;
    const void* older_table;
    int (*allocate)(nb::dlpack::dltensor* like, VersionedTensor** made, void* state, OnError on_error);
    std::array<const void*, 2> unused_functions;
    int (*describe)(void* array, nb::dlpack::dltensor* tensor);
};

namespace {

using Code = nb::dlpack::dtype_code;

constexpr uint32_t known_major_version = 1;
constexpr uint64_t read_only_flag = 1;
constexpr uint64_t copied_flag = 2;

const ExchangeTable* table_in(nb::handle capsule) {
    if (capsule.is_none())
        return nullptr;
    const auto* table = static_cast<const ExchangeTable*>(nb::cast<nb::capsule>(capsule).data());
    return table->major_version == known_major_version && table->describe != nullptr ? table : nullptr;
}

// NumPy's name for a type, or else DLPack's numbers.
std::string name_of(nb::dlpack::dtype dtype) {
    constexpr std::array<std::pair<Code, std::string_view>, 5> families{{{Code::Int, "int"},
                                                                         {Code::UInt, "uint"},
                                                                         {Code::Float, "float"},
                                                                         {Code::Bfloat, "bfloat"},
                                                                         {Code::Complex, "complex"}}};
    if (dtype == nb::dtype<bool>())
        return "bool";
    for (const auto& [code, family] : families) {
        if (dtype.code == static_cast<uint8_t>(code) && dtype.lanes == 1)
            return fmt::format("{}{}", family, dtype.bits);
    }
    return fmt::format("DLPack's code {} with {} lanes of {} bits", dtype.code, dtype.lanes, dtype.bits);
}

// What Python needs to know of an array.
struct Description {
    Description(const Library& library, nb::handle array) : Description(Borrowed(library, array)) {}

    explicit Description(const Borrowed& array)
        : dtype(name_of(array.tensor.dtype)), shape(array.tensor.shape, array.tensor.shape + array.tensor.ndim),
          address(reinterpret_cast<std::uintptr_t>(array.address())), device(array.tensor.device.device_id),
          is_on_gpu(array.tensor.device.device_type == nb::device::cuda::value ||
                    array.tensor.device.device_type == nb::device::cuda_managed::value),
          is_read_only((array.flags & read_only_flag) != 0), is_copy((array.flags & copied_flag) != 0) {
        if (array.is_contiguous())
            return;
        strides.emplace();
        for (int axis = 0; axis < array.tensor.ndim; ++axis)
            strides->push_back(array.stride(axis));
    }

    std::string dtype;
    std::vector<int64_t> shape;
    std::optional<std::vector<int64_t>> strides;
    std::uintptr_t address;
    int device;
    bool is_on_gpu, is_read_only, is_copy;
};

} // namespace

Borrowed::Borrowed(const Library& library, nb::handle array) : array_(nb::borrow(array)) {
    if (library.table != nullptr) {
        if (library.table->describe(array.ptr(), &tensor) != 0)
            throw nb::python_error();
        return;
    }
    // The capsule is read but not consumed, so the capsule's own destructor releases the array.
    capsule_ = library.export_array(array);
    if (PyCapsule_IsValid(capsule_.ptr(), "dltensor") != 0) {
        tensor = *static_cast<const nb::dlpack::dltensor*>(PyCapsule_GetPointer(capsule_.ptr(), "dltensor"));
        return;
    }
    if (PyCapsule_IsValid(capsule_.ptr(), "dltensor_versioned") == 0)
        throw nb::buffer_error("__dlpack__ gave no DLPack capsule");
    const auto& held = *static_cast<VersionedTensor*>(PyCapsule_GetPointer(capsule_.ptr(), "dltensor_versioned"));
    if (held.major_version != known_major_version)
        throw nb::buffer_error(fmt::format("its capsule has the major version {}, not 1", held.major_version).c_str());
    tensor = held.tensor;
    flags = held.flags;
}

bool Borrowed::is_contiguous() const {
    const std::span shape(tensor.shape, static_cast<std::size_t>(tensor.ndim));
    if (tensor.strides == nullptr || std::ranges::find(shape, 0) != shape.end())
        return true;
    int64_t inner_items = 1;
    for (int axis = tensor.ndim; axis-- > 0; inner_items *= tensor.shape[axis]) {
        if (tensor.shape[axis] != 1 && tensor.strides[axis] != inner_items)
            return false;
    }
    return true;
}

// CuPy divides a negative stride in bytes by an unsigned item size. Multiplying by that size again restores the sign.
int64_t Borrowed::stride(int axis) const {
    const uint64_t item_bytes = std::max(tensor.dtype.bits / 8, 1);
    return static_cast<int64_t>(static_cast<uint64_t>(tensor.strides[axis]) * item_bytes) /
           static_cast<int64_t>(item_bytes);
}

TableMemory::TableMemory(const Library& library, nb::dlpack::device device, std::size_t bytes) {
    if (library.table == nullptr)
        return;
    auto length = static_cast<int64_t>(bytes);
    nb::dlpack::dltensor like{.device = device, .ndim = 1, .dtype = nb::dtype<uint8_t>(), .shape = &length};
    if (library.table->allocate(&like, &managed_, nullptr, [](void*, const char*, const char*) {}) != 0)
        managed_ = nullptr;
}

TableMemory::~TableMemory() {
    if (managed_ != nullptr)
        managed_->release(managed_);
}

void* TableMemory::address() const {
    return managed_ == nullptr ? nullptr : static_cast<char*>(managed_->tensor.data) + managed_->tensor.byte_offset;
}

void bind_arrays(nb::module_& module) {
    using namespace nb::literals;
    nb::class_<Library>(module, "Library")
        .def(
            "__init__",
            [](Library* library, nb::object export_array, nb::object is_unusual, nb::object mode, nb::handle table) {
                new (library) Library{std::move(export_array), std::move(is_unusual), std::move(mode), table_in(table)};
            },
            "export"_a, "is_unusual"_a.none(), "mode"_a.none(), "table"_a.none());
    nb::class_<Description>(module, "Description")
        .def(nb::init<const Library&, nb::handle>())
        .def_ro("dtype", &Description::dtype)
        .def_ro("shape", &Description::shape)
        .def_ro("strides", &Description::strides)
        .def_ro("address", &Description::address)
        .def_ro("device", &Description::device)
        .def_ro("is_on_gpu", &Description::is_on_gpu)
        .def_ro("is_read_only", &Description::is_read_only)
        .def_ro("is_copy", &Description::is_copy);
}

} // namespace binding
