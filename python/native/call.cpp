#include "call.hpp"

#include "algorithms.hpp"
#include "array.hpp"
#include "device.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <optional>

namespace binding {
namespace {

using namespace nb::literals;

using Options = std::vector<std::string>;
using Arrays = std::vector<const Array*>;

// It points into itself and into `options`.
struct Environment {
    Environment(const Options& options, int determinism) {
        flags.reserve(options.size());
        for (const std::string& option : options)
            flags.push_back(option.c_str());
        config = {.extra_compile_flags = flags.data(), .num_extra_compile_flags = flags.size()};
        env = {.determinism = static_cast<jitprim_determinism>(determinism), .build_config = &config};
    }

    std::vector<const char*> flags;
    cccl_build_config config;
    jitprim_env env;
};

// A call that is ready to run. It holds neither the arrays nor the other members.
class Launch {
public:
    Launch(std::string_view algorithm, const nb::dict& members, Options options, int determinism, const Arrays& arrays,
           const Plan* plan)
        : arguments_(algorithm, members), options_(std::move(options)), determinism_(determinism),
          views_(views_of(arrays)), plan_(plan == nullptr ? nullptr : plan->handle) {}

    void run(std::uintptr_t stream) const { run(arguments_, stream); }

    // Each array must be contiguous. It is the member that `names` gives, and the argument that `places` does.
    void make_movable(const std::vector<std::string_view>& names, std::vector<std::size_t> places) {
        for (const std::string_view name : names)
            offsets_.push_back(arguments_.offset_of(name));
        places_ = std::move(places);
    }

    // Runs on other arrays of the same layouts. There is an address for each argument.
    void run_at(const nb::list& addresses, std::uintptr_t stream) {
        // Another thread may come here once the GIL is released, and by then only this copy is read.
        Arguments moved = arguments_;
        for (std::size_t index = 0; index < views_.size(); ++index) {
            auto* const address = reinterpret_cast<void*>(nb::cast<std::uintptr_t>(addresses[places_.at(index)]));
            moved.iterator_at(offsets_.at(index)).state = views_[index].first_item.state = address;
        }
        run(moved, stream);
    }

private:
    void run(const Arguments& arguments, std::uintptr_t stream) const {
        require_compatible(views_);
        Environment environment(options_, determinism_);
        environment.env.stream = reinterpret_cast<CUstream>(stream);
        const DeviceScope scope(views_.at(0).device);
        arguments.run(plan_.get(), environment.env);
    }

    Arguments arguments_;
    Options options_;
    int determinism_;
    std::vector<View> views_;
    std::shared_ptr<jitprim_plan> plan_;
    std::vector<std::size_t> offsets_;
    std::vector<std::size_t> places_;
};

Plan compile(std::string_view algorithm, const nb::dict& members, const Options& options, int determinism,
             const Arrays& arrays, int target) {
    Environment environment(options, determinism);
    environment.env.target = target;
    std::optional<DeviceScope> scope;
    if (target == 0 && !arrays.empty())
        scope.emplace(arrays.front()->device);
    return Plan(Arguments(algorithm, members).compile(environment.env));
}

} // namespace

void bind_calls(nb::module_& module) {
    nb::class_<Launch>(module, "Launch")
        .def(nb::init<std::string_view, const nb::dict&, Options, int, const Arrays&, const Plan*>(), "algorithm"_a,
             "members"_a, "options"_a, "determinism"_a, "arrays"_a, "plan"_a.none())
        .def("run", nb::overload_cast<std::uintptr_t>(&Launch::run, nb::const_))
        .def("make_movable", &Launch::make_movable)
        .def("run_at", &Launch::run_at);
    module.def("compile", compile);
}

} // namespace binding
