#include "array.hpp"

#include "device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

namespace binding {
namespace {

using Code = nb::dlpack::dtype_code;

struct ItemType {
    Code code;
    uint8_t bits;
    cccl_type_enum kind;
};

constexpr std::array<ItemType, 13> item_types{{
    {Code::Float, 32, CCCL_FLOAT32},
    {Code::Int, 64, CCCL_INT64},
    {Code::Int, 32, CCCL_INT32},
    {Code::Float, 64, CCCL_FLOAT64},
    {Code::Float, 16, CCCL_FLOAT16},
    {Code::Bfloat, 16, CCCL_BFLOAT16},
    {Code::Int, 16, CCCL_INT16},
    {Code::Int, 8, CCCL_INT8},
    {Code::UInt, 64, CCCL_UINT64},
    {Code::UInt, 32, CCCL_UINT32},
    {Code::UInt, 16, CCCL_UINT16},
    {Code::UInt, 8, CCCL_UINT8},
    {Code::Bool, 8, CCCL_BOOLEAN},
}};

[[noreturn]] void refuse(nb::builtin_exception (*kind)(const char*), const View& array, std::string_view why) {
    throw kind(fmt::format("{} {}", array.name.c_str(), why).c_str());
}

// CuPy divides a negative stride in bytes by an unsigned item size. Multiplying again brings the sign back.
int64_t stride_of(const nb::ndarray<nb::ro>& tensor, std::size_t axis) {
    return static_cast<int64_t>(static_cast<uint64_t>(tensor.stride(axis)) * tensor.itemsize()) /
           static_cast<int64_t>(tensor.itemsize());
}

// The one stride that leads through all items in row-major order, if there is one.
std::optional<int64_t> flat_stride(const nb::ndarray<nb::ro>& tensor) {
    std::optional<int64_t> stride;
    int64_t inner_items = 1;
    for (std::size_t axis = tensor.ndim(); axis-- > 0;) {
        if (tensor.shape(axis) == 1)
            continue;
        stride = stride.value_or(stride_of(tensor, axis));
        if (stride_of(tensor, axis) != *stride * inner_items)
            return std::nullopt;
        inner_items *= static_cast<int64_t>(tensor.shape(axis));
    }
    return stride.value_or(1);
}

// Items of `size` bytes that begin `step` apart, from `low` on.
struct Footprint {
    explicit Footprint(const View& array)
        : size(static_cast<int64_t>(array.first_item.value_type.size)), step(std::abs(array.stride) * size) {
        const int64_t span = static_cast<int64_t>(array.length - 1) * step;
        low = reinterpret_cast<int64_t>(array.first_item.state) - (array.stride < 0 ? span : 0);
        high = low + span + size;
    }

    int64_t size, step, low, high;
};

bool may_overlap(const View& one, const View& other) {
    if (one.length == 0 || other.length == 0)
        return false;
    const Footprint left(one), right(other);
    if (left.high <= right.low || right.high <= left.low)
        return false;
    if (left.step != right.step || left.step == 0)
        return true;
    // Two columns of one matrix interleave without touching.
    const int64_t shift = ((right.low - left.low) % left.step + left.step) % left.step;
    return shift < left.size || shift + right.size > left.step;
}

bool replaces(const View& output, const View& input) {
    return (output.access & input.access & in_place) != 0 && (input.access & written) == 0 && output.stride == 1 &&
           input.stride == 1 && output.first_item.state == input.first_item.state &&
           output.first_item.value_type.size == input.first_item.value_type.size;
}

std::size_t size_in_bytes(const Array& array) {
    return array.length * array.first_item.value_type.size;
}

} // namespace

Array::Array(nb::str given_name, nb::handle capsule, int given_access)
    : Iterator{}, View{std::move(given_name), given_access} {
    if (nb::ndarray<> writable; (access & written) != 0 && nb::try_cast(capsule, writable, false))
        tensor = nb::ndarray<nb::ro>(writable);
    else if ((access & written) != 0 || !nb::try_cast(capsule, tensor, false))
        refuse(nb::value_error, *this, (access & written) != 0 ? "is read-only" : "is not a DLPack array");

    if (tensor.device_type() != nb::device::cuda::value && tensor.device_type() != nb::device::cuda_managed::value)
        refuse(nb::type_error, *this, "is not in GPU memory: move it to a CUDA device first");
    const auto* type = std::ranges::find_if(item_types, [&](const ItemType& known) {
        return tensor.dtype() == nb::dlpack::dtype{static_cast<uint8_t>(known.code), known.bits, 1};
    });
    if (type == item_types.end())
        refuse(nb::type_error, *this,
               "has a dtype that jitprim lacks: it takes bool, integers, and real floats of 16 to 64 bits");

    device = tensor.device_id();
    length = tensor.size();
    const std::optional<int64_t> found = length == 0 ? 1 : flat_stride(tensor);
    if (!found)
        refuse(nb::value_error, *this, "is a view that no single stride leads through: make it contiguous first");
    stride = *found;
    if (stride == 0 && (access & written) != 0)
        refuse(nb::value_error, *this, "is a broadcast view, whose items share their memory");
    first_item = jitprim_array(tensor.data(), type->kind);
    descriptor = stride == 1 ? first_item : jitprim_strided(&first_item, 0, stride);
}

void Array::reinterpret(cccl_type_info type) {
    const std::size_t bytes = size_in_bytes(*this);
    if (stride != 1)
        refuse(nb::value_error, *this, "must be contiguous to be viewed as records");
    if (bytes % type.size != 0)
        refuse(nb::value_error, *this,
               fmt::format("has {} bytes, which is no whole number of records of {}", bytes, type.size));
    length = bytes / type.size;
    descriptor = first_item = jitprim_array_of(tensor.data(), type);
}

std::vector<View> views_of(const std::vector<const Array*>& arrays) {
    std::vector<View> views;
    views.reserve(arrays.size());
    for (const Array* array : arrays)
        views.push_back(*array);
    return views;
}

void require_compatible(const std::vector<View>& arrays) {
    for (const View& array : arrays) {
        const View& first = arrays.front();
        if (array.device != first.device)
            refuse(nb::value_error, array,
                   fmt::format("is on GPU {}, but {} is on GPU {}", array.device, first.name.c_str(), first.device));
        if ((array.access & written) == 0)
            continue;
        for (const View& other : arrays) {
            if (&other != &array && may_overlap(array, other) && !replaces(array, other))
                refuse(nb::value_error, array, fmt::format("shares memory with {}", other.name.c_str()));
        }
    }
}

void bind_array(nb::module_& module) {
    module.attr("WRITTEN") = int{written};
    module.attr("IN_PLACE") = int{in_place};
    nb::class_<Array, Iterator>(module, "Array")
        .def(nb::init<nb::str, nb::handle, int>())
        .def("reinterpret", &Array::reinterpret)
        .def_ro("length", &Array::length)
        .def_prop_ro("kind", [](const Array& array) { return int{array.descriptor.value_type.type}; })
        .def_ro("access", &Array::access)
        .def_ro("device", &Array::device)
        .def("download",
             [](const Array& array) {
                 std::string bytes(size_in_bytes(array), '\0');
                 copy_to_host(array.device, bytes.data(), array.tensor.data(), bytes.size());
                 return nb::bytes(bytes.data(), bytes.size());
             })
        .def("upload", [](const Array& array, const nb::bytes& bytes) {
            if (bytes.size() != 0)
                copy_to_device(array.device, array.first_item.state, bytes.data(), bytes.size());
        });
}

} // namespace binding
