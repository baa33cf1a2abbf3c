// Writes the source of a request's kernels. It only names types and constants: all logic is in jit_templates.
#pragma once

#include "jit/parameter.hpp"
#include "jit/request.hpp"
#include "jit/signature.hpp"

#include <array>
#include <bit>
#include <memory>
#include <span>

// A group of constants that the host chooses for a plan. The host reads them as this struct. The kernels see those of
// all of a plan's groups, by the same names, in the struct Policy.
#define JITPRIM_POLICY(Name, ...)                                                                                      \
    struct Name {                                                                                                      \
        u32 __VA_ARGS__;                                                                                               \
        static constexpr std::string_view field_names = #__VA_ARGS__;                                                  \
    }

namespace jitprim {

// The driver's limit on a kernel's parameters.
constexpr u64 most_argument_bytes = 32764;

// What an algorithm makes of a request.
struct Recipe {
    std::string source;
    std::vector<std::string> kernel_names;
    std::vector<Signature> signatures;
    Parameter arguments{"Arguments", 0}; // the one parameter of every kernel
    // Each policy struct, keyed by the address of its type's `field_names`. That is quicker to compare than a
    // type_info.
    std::vector<std::pair<const void*, std::shared_ptr<const void>>> policies;
    Settings constants; // the fields of the policies, by name

    [[nodiscard]] const Placement* find_placement(u64 id) const;

    template <class Policy>
    [[nodiscard]] const Policy& policy() const {
        for (const auto& [type, group] : policies) {
            if (type == &Policy::field_names)
                return *static_cast<const Policy*>(group.get());
        }
        throw_missing_role(Policy::field_names);
    }
};

// The type as a local variable. A struct gets the widest alignment that its size allows, because descriptors of one
// struct disagree about it and the caller's code may assume the strictest.
Type as_variable(const Type& type);

std::string spell(const Type& type);
std::string spell(const State& state);

class SourceWriter {
public:
    explicit SourceWriter(const Request& request) : request_(request) {}

    [[nodiscard]] const Request& request() const { return request_; }

    // `path` is below jit_templates.
    void include(std::string_view path);

    // Declares a function of the caller's, and returns its name in device code.
    std::string declare(Signature signature);

    // Adds a member to the struct Arguments. The source asserts that the host and the device agree on its place.
    void parameter(std::string_view name, const Parameter& parameter);

    // Adds a member type to the struct Arguments, for a type that no parameter shows.
    void type(std::string_view name, const Type& type);

    // Adds a group of constants to the plan, and returns it. policy() finds it again later.
    template <class Policy>
    Policy add_policy(const Policy& group) {
        add_constants(Policy::field_names, std::bit_cast<std::array<u32, sizeof(Policy) / sizeof(u32)>>(group));
        recipe_.policies.emplace_back(&Policy::field_names, std::make_shared<Policy>(group));
        return group;
    }

    template <class Policy>
    [[nodiscard]] Policy policy() const {
        return recipe_.policy<Policy>();
    }

    // `kernel_template` takes Arguments and Policy. A run launches the kernels by their numbers, in this order.
    void kernel(std::string_view name, std::string_view kernel_template);

    [[nodiscard]] u32 kernel_count() const { return static_cast<u32>(recipe_.kernel_names.size()); }

    Recipe finish() &&;

private:
    void add_constants(std::string_view names, std::span<const u32> values);

    const Request& request_;
    Recipe recipe_;
    std::string includes_;
    std::string declarations_;
    std::string members_;
    std::string size_checks_;
    std::string kernels_;
};

} // namespace jitprim
