#include "program.hpp"

#include "device.hpp"
#include "error.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <span>

namespace binding {
namespace {

// Scratch from the array library's allocator. That allocator frees in stream order, after the launches that use the
// memory.
class Scratch {
public:
    Scratch(const Program& program, nb::dlpack::device device) : program_(program), device_(device) {}

    jitprim_allocator allocator() {
        return {.allocate = allocate, .deallocate = [](void*, void*, std::size_t, CUstream) {}, .state = this};
    }

    // What the array library raised, such as its own error for a full GPU.
    std::exception_ptr failure;

private:
    static CUresult allocate(void* state, void** memory, std::size_t bytes, CUstream /*stream*/) {
        auto& self = *static_cast<Scratch*>(state);
        // The previous launch's scratch can be freed, because that launch finishes before this one starts.
        self.quick_.reset();
        *memory = self.quick_.emplace(self.program_.library, self.device_, bytes).address();
        if (*memory != nullptr)
            return CUDA_SUCCESS;

        const nb::gil_scoped_acquire acquired;
        try {
            const nb::object array = self.program_.allocate_scratch(nb::make_tuple(bytes));
            *memory = self.arrays_.emplace_back(self.program_.library, array).address();
            return CUDA_SUCCESS;
        } catch (...) {
            self.failure = std::current_exception();
            return CUDA_ERROR_OUT_OF_MEMORY;
        }
    }

    const Program& program_;
    nb::dlpack::device device_;
    std::optional<TableMemory> quick_;
    std::vector<Borrowed> arrays_;
};

// Appends a new array to `arrays`, on the device of the first.
void allocate(const Buffer& buffer, const Sizes& sizes, const Library& library, std::vector<Borrowed>& arrays) {
    const auto rank = static_cast<Py_ssize_t>(buffer.shape.size());
    const nb::object shape = nb::steal(PyTuple_New(rank)), strides = nb::steal(PyTuple_New(rank));
    int64_t inner_items = 1;
    for (Py_ssize_t axis = rank; axis-- > 0;) {
        const int64_t length = sizes.at(buffer.shape[axis]);
        PyTuple_SetItem(shape.ptr(), axis, nb::int_(length).release().ptr());
        PyTuple_SetItem(strides.ptr(), axis, nb::int_(inner_items).release().ptr());
        inner_items *= std::max<int64_t>(length, 1);
    }
    if (!buffer.allocate_quickly.is_none()) {
        const int device = arrays.front().tensor.device.device_id;
        if (arrays.emplace_back(library, buffer.allocate_quickly(shape, strides)).tensor.device.device_id == device)
            return;
        arrays.pop_back();
    }
    arrays.emplace_back(library, buffer.allocate(shape));
}

void require_shape(const Borrowed& array, const std::vector<std::size_t>& places, const Sizes& sizes) {
    const std::span shape(array.tensor.shape, static_cast<std::size_t>(array.tensor.ndim));
    const auto is_size_at = [&](int64_t length, std::size_t place) { return length == sizes.at(place); };
    if (!array.is_contiguous() || !std::ranges::equal(shape, places, is_size_at))
        throw nb::value_error("a result has another layout than it had when the call was traced");
}

void enqueue(const Program& program, const Bindings& bindings, const jitprim_env& env, const Scratch& scratch) {
    std::size_t index = 0;
    try {
        const nb::gil_scoped_release released;
        for (; index < program.launches.size(); ++index)
            program.launches[index].run(bindings, env);
    } catch (const Error& error) {
        if (scratch.failure)
            std::rethrow_exception(scratch.failure);
        program.explain(index, error.what());
        throw;
    }
}

// The programs of one function, by the keys of their calls.
class Dispatcher {
public:
    Dispatcher(Rules rules, nb::object prepare, nb::object fall_back)
        : rules_(std::move(rules)), prepare_(std::move(prepare)), fall_back_(std::move(fall_back)) {}

    nb::object call(nb::handle positional, nb::handle keywords, nb::handle results) {
        Arguments arguments(rules_, positional, keywords, results.is_none());
        if (!arguments.key.is_valid())
            return fall_back_(positional, keywords, results);
        nb::object program = find(arguments);
        if (!program.is_valid())
            program = add(arguments, prepare_(positional, keywords, arguments.sizes));
        return nb::inst_ptr<Program>(program)->run(arguments, keywords, results);
    }

private:
    // These bound the memory of a process that never repeats a call.
    static constexpr std::size_t most_keys = 1024;
    static constexpr std::size_t most_programs_of_a_key = 32;

    // Finds the first program whose conditions hold for the call's sizes, and appends the results of its steps to them.
    nb::object find(Arguments& arguments) const {
        PyObject* const programs = PyDict_GetItemWithError(programs_.ptr(), arguments.key.ptr());
        if (PyErr_Occurred() != nullptr)
            throw nb::python_error();
        if (programs == nullptr)
            return {};
        const std::size_t given_sizes = arguments.sizes.size();
        for (const nb::handle program : nb::borrow<nb::list>(programs)) {
            if (evaluate(nb::inst_ptr<Program>(program)->steps, arguments.sizes))
                return nb::borrow(program);
            arguments.sizes.resize(given_sizes);
        }
        return {};
    }

    nb::object add(Arguments& arguments, nb::object made) {
        const auto& program = nb::cast<const Program&>(made);
        if (!evaluate(program.steps, arguments.sizes))
            throw std::overflow_error("a length of the call does not fit 64 bits");
        if (!program.is_reusable)
            return made;
        if (programs_.size() >= most_keys)
            programs_.clear();
        auto programs = nb::borrow<nb::list>(programs_.attr("setdefault")(arguments.key, nb::list()));
        if (programs.size() >= most_programs_of_a_key)
            programs.attr("pop")(0);
        programs.append(made);
        return made;
    }

    Rules rules_;
    nb::object prepare_;
    nb::object fall_back_;
    nb::dict programs_;
};

} // namespace

std::string Packing::pack(const Arguments& arguments) const {
    const nb::handle given = place_ ? arguments.values.at(*place_) : source_;
    if (given.is(last_number_))
        return last_bytes_;
    const auto packed = nb::cast<nb::bytes>(place_ ? source_(given) : source_);
    std::string bytes(packed.c_str(), packed.size());
    if (PyLong_CheckExact(given.ptr()) || PyFloat_CheckExact(given.ptr())) {
        last_number_ = nb::borrow(given);
        last_bytes_ = bytes;
    }
    return bytes;
}

nb::object Program::run(Arguments& arguments, nb::handle keywords, nb::handle results) const {
    // Everything that can raise in Python is done before the first launch.
    Bindings bindings{.sizes = std::move(arguments.sizes)};
    for (const Packing& packing : values)
        bindings.values.push_back(packing.pack(arguments));

    std::vector<Borrowed>& arrays = arguments.arrays;
    const nb::dlpack::device device = arrays.at(0).tensor.device;
    const DeviceScope scope(device.device_id);
    const bool waits_for_counts = counts && results.is_none();
    std::size_t taken = 0;
    for (const Buffer& buffer : buffers) {
        if (buffer.is_result && !results.is_none())
            require_shape(arrays.emplace_back(library, nb::object(results[taken++])), buffer.shape, bindings.sizes);
        else if (waits_for_counts && arrays.size() == counts)
            arrays.push_back(arrays.front()); // This only keeps the place, since the counts go to the host.
        else
            allocate(buffer, bindings.sizes, library, arrays);
    }
    bindings.addresses.reserve(arrays.size());
    for (const Borrowed& array : arrays)
        bindings.addresses.push_back(array.address());
    for (const auto& [place, note_written] : written)
        note_written(arrays.at(place).array());

    const nb::object stream_number = stream();
    Scratch scratch(*this, device);
    jitprim_env env{.stream = reinterpret_cast<CUstream>(nb::cast<std::uintptr_t>(stream_number))};
    std::optional<HostCounts> host_counts;
    if (waits_for_counts) {
        if (is_capturing(env.stream))
            throw nb::value_error(
                (counts_name + " is needed in a CUDA graph, which cannot wait for the count").c_str());
        bindings.addresses.at(*counts) = host_counts.emplace(env.stream).address();
    }
    if (knows_graphs || !is_capturing(env.stream)) {
        env.allocator = scratch.allocator();
    } else {
        // This library's allocator knows nothing of graphs, and would hand out memory that a replay still uses. So the
        // graph allocates its own scratch, and the temporaries are never freed.
        for (std::size_t index = 0; index < buffers.size(); ++index) {
            if (!buffers[index].is_result)
                arrays[arrays.size() - buffers.size() + index].array().inc_ref();
        }
    }
    enqueue(*this, bindings, env, scratch);

    if (!results.is_none())
        return nb::none();
    if (result)
        return nb::borrow(arrays.at(*result).array());
    nb::list objects;
    for (const Borrowed& array : arrays)
        objects.append(array.array());
    if (host_counts)
        return finish(objects, keywords, bindings.sizes, host_counts->wait());
    return finish(objects, keywords, stream_number);
}

void bind_programs(nb::module_& module) {
    nb::class_<Packing>(module, "Packing")
        .def(nb::init<std::optional<std::size_t>, nb::object>(), nb::arg().none(), nb::arg());
    nb::class_<Buffer>(module, "Buffer")
        .def(nb::init<std::vector<std::size_t>, bool, nb::object, nb::object>(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none());
    nb::class_<Program>(module, "Program")
        .def(nb::init<>())
        .def_rw("steps", &Program::steps)
        .def_rw("values", &Program::values)
        .def_rw("buffers", &Program::buffers)
        .def_rw("launches", &Program::launches)
        .def_rw("written", &Program::written)
        .def_rw("result", &Program::result)
        .def_rw("counts", &Program::counts)
        .def_rw("counts_name", &Program::counts_name)
        .def_rw("library", &Program::library)
        .def_rw("stream", &Program::stream)
        .def_rw("allocate_scratch", &Program::allocate_scratch)
        .def_rw("explain", &Program::explain)
        .def_rw("finish", &Program::finish)
        .def_rw("knows_graphs", &Program::knows_graphs)
        .def_rw("is_reusable", &Program::is_reusable);
    nb::class_<Dispatcher>(module, "Dispatcher")
        .def(nb::init<Rules, nb::object, nb::object>())
        .def("call", &Dispatcher::call, nb::arg(), nb::arg(), nb::arg().none());
}

} // namespace binding
