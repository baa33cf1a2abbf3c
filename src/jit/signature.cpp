#include "jit/signature.hpp"

#include "jit/embedded.hpp"
#include "runtime/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

namespace jitprim {
namespace {

// The text of core/signature.cuh. It is pasted in, since the caller's source is compiled with none of our headers.
std::string_view checking_templates() {
    const auto names = template_names();
    const auto found = std::ranges::find(names, std::string_view("../core/signature.cuh"));
    return template_texts()[static_cast<std::size_t>(found - names.begin())];
}

// Undefines every name in `text`, so that a caller's macro such as T cannot change the templates. Names that begin with
// "_" belong to the compiler, and are left alone.
std::string undefining_names_in(std::string_view text) {
    std::set<std::string_view> names;
    for (std::size_t at = 0; at < text.size();) {
        const auto word_end = std::ranges::find_if(
            text.substr(at), [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; });
        const std::string_view word(text.begin() + at, word_end);
        if (!word.empty() && std::isalpha(static_cast<unsigned char>(word[0])) != 0)
            names.insert(word);
        at = text.substr(at).starts_with("//") ? text.find('\n', at) : at + larger<std::size_t>(word.size(), 1);
    }
    return fmt::format("#undef {}\n", fmt::join(names, "\n#undef "));
}

// The name that core/signature.cuh has for this sort of type.
std::string_view sort_of(const Pointee& pointee) {
    const Type& type = pointee.type;
    if (pointee.kind == Pointee::state)
        return type.size == type.alignment && type.size <= sizeof(u64) ? "scalar_state" : "state";
    if (pointee.kind != Pointee::value || type.kind == CCCL_BOOLEAN)
        return "any_integer";
    if (type.is_storage())
        return "record";
    if (type.is_short_float())
        return type.kind == CCCL_FLOAT16 ? "half" : "bfloat";
    return type.is_float() ? "floating" : type.is_unsigned() ? "unsigned_integer" : "signed_integer";
}

std::string c_name_of(const Pointee& pointee) {
    static constexpr std::array by_kind{"signed char",   "short",          "int",      "long long",
                                        "unsigned char", "unsigned short", "unsigned", "unsigned long long",
                                        "__half",        "float",          "double",   "",
                                        "bool",          "__nv_bfloat16"};
    if (pointee.kind == Pointee::truth)
        return "bool";
    return pointee.type.is_storage() ? fmt::format("StructOf{}Bytes", pointee.type.size)
                                     : by_kind.at(pointee.type.kind);
}

std::string expected_form(const Signature& signature) {
    std::vector<std::string> parameters;
    parameters.reserve(signature.pointees.size());
    for (const Pointee& pointee : signature.pointees)
        parameters.push_back(fmt::format("{}* {}", c_name_of(pointee), pointee.name));
    const bool has_struct = signature.has_one_type && signature.pointees.back().type.is_storage();
    return fmt::format("{} must have the form: extern \"C\" __device__ void {}({}){}", signature.label, signature.name,
                       fmt::join(parameters, ", "),
                       has_struct
                           ? ", with one struct for the operands and the result. If the items have another, give "
                             "accumulator and convert.from_item"
                           : "");
}

std::string assertion_for(const Signature& signature) {
    std::string expected;
    for (const Pointee& pointee : signature.pointees)
        expected += fmt::format(", Expect<Sort::{}, {}>", sort_of(pointee), pointee.type.size);
    return fmt::format("JITPRIM_CHECK_SIGNATURE({}, {:?}, {}{})\n", signature.name, expected_form(signature),
                       signature.has_one_type, expected);
}

void append_checks(Module& module, std::span<const Signature* const> signatures) {
    if (signatures.empty())
        return;
    // Callers count a terminator into the size.
    module.code.erase(module.code.find_last_not_of('\0') + 1);
    module.code += fmt::format("\n\n{}#line 1 \"jitprim_signatures\"\n{}\n", undefining_names_in(checking_templates()),
                               checking_templates());
    std::set<std::string_view> names;
    for (const Signature* signature : signatures) {
        if (names.insert(signature->name).second)
            module.code += fmt::format("JITPRIM_MAY_BE_UNDECLARED({})\n", signature->name);
        module.code += assertion_for(*signature);
    }
}

} // namespace

Pointee state_pointee(const State& state) {
    return {"state", {CCCL_STORAGE, state.padded_size(), state.alignment}, Pointee::state};
}

Request with_signature_checks(Request request, const std::vector<Signature>& signatures, SourcesAre sources) {
    if (request.conventions.trusts_signatures)
        return request;
    const auto last_source =
        std::ranges::find(request.modules.rbegin(), request.modules.rend(), true, &Module::is_source);
    for (Module& module : request.modules) {
        if (!module.is_source || (sources == SourcesAre::joined && &module != &*last_source))
            continue;
        // A function is looked for in the code that came with its name, since another piece may have a helper of that
        // name. If no code of its own came with it, any piece may define it.
        std::vector<const Signature*> checked;
        for (const Signature& signature : signatures) {
            const bool has_own_code = std::ranges::count(request.modules, signature.label, &Module::label) != 0;
            if (sources == SourcesAre::joined || !has_own_code || module.label == signature.label)
                checked.push_back(&signature);
        }
        append_checks(module, checked);
    }
    return request;
}

void require_no_kernels_among(const Request& request, const std::vector<Signature>& signatures,
                              std::string_view cubin) {
    for (const Signature& signature : signatures) {
        // Each kernel has a section of this name for its parameters.
        const std::string section = fmt::format(".nv.constant0.{}{}", signature.name, '\0');
        if (!request.conventions.trusts_signatures && cubin.find(section) != std::string_view::npos)
            throw_unbuildable("{} is __global__, and {}", signature.name, expected_form(signature));
    }
}

} // namespace jitprim
