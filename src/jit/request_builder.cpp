#include "jit/request_builder.hpp"

#include "jit/counts.hpp"
#include "runtime/error.hpp"

#include <algorithm>

namespace jitprim {
namespace {

// One character past the limit is enough for the name to be refused.
std::string read_name(const char* name) {
    return name == nullptr ? std::string() : std::string(name, strnlen(name, limits::name_length + 1));
}

State read_state(u64 size, u64 alignment) {
    return {size, size == 0 ? 1 : alignment};
}

// Clients repeat a module across descriptors, and the linker refuses a second definition.
void add_once(std::vector<Module>& modules, u64& total_bytes, std::string_view label, bool is_source,
              std::string_view code) {
    if (std::ranges::any_of(modules, [&](const Module& module) { return module.code == code; }))
        return;
    if (code.size() > limits::code_bytes - total_bytes)
        throw_invalid("{}: {} bytes take the request past the limit of {} MiB of code", label, code.size(),
                      limits::code_bytes >> 20);
    if (modules.size() == limits::modules)
        throw_invalid("{} passes the limit of {} modules in a request", label, limits::modules);
    total_bytes += code.size();
    modules.push_back({std::string(label), is_source, std::string(code)});
}

std::span<const char* const> read_array(const char* const* strings, std::size_t count, std::string_view config,
                                        std::string_view member) {
    if (count > limits::options)
        throw_invalid("{}.{} has {} entries, past the limit of {}", config, member, count, limits::options);
    if (count != 0 && strings == nullptr)
        throw_invalid("{}.{} is null", config, member);
    return {strings, count};
}

} // namespace

RequestBuilder::RequestBuilder(const Call& call, const Conventions& conventions) {
    request_.conventions = conventions;
    for (std::size_t row = 0; row < call.algorithm().members.size(); ++row) {
        if (call.at<void>(row) != nullptr)
            add_member(call, row);
    }
}

void RequestBuilder::add_member(const Call& call, std::size_t row) {
    const Member& member = call.algorithm().members[row];
    if (member.is_iterator()) {
        const Items& items = *call.at<Items>(row);
        read_iterator(request_.iterators.add(member.role), member.role, items);
        if (member.if_bounded.id != 0 && items.is_bounded())
            set(member.if_bounded, 1);
        if (items.count != nullptr)
            request_.modes.add(count_mode(member.role), items.count->value.kind);
    } else if (member.info.kind == JITPRIM_MEMBER_OPERATOR) {
        const cccl_op_t& op = *call.at<cccl_op_t>(row);
        Operator& described = request_.operators.add(member.role);
        read_operator(described, member.role, op);
        has_operator_without_code_ |= !described.name.empty() && op.code_size == 0;
    } else if (member.info.kind == JITPRIM_MEMBER_VALUE) {
        request_.types.add(member.role, read_type(call.at<cccl_value_t>(row)->type));
    } else if (member.info.kind == JITPRIM_MEMBER_TYPE) {
        request_.types.add(member.role, read_type(*call.at<cccl_type_info>(row)));
    } else if (member.is_mode && *call.at<bool>(row)) {
        request_.modes.add(member.role, 1);
    }
}

void RequestBuilder::add_options(std::span<const char* const> options, std::string_view prefix) {
    for (const char* text : options) {
        const std::size_t length = text == nullptr ? 0 : strnlen(text, limits::option_length + 1);
        if (length > limits::option_length)
            throw_invalid("the option \"{}\"... passes the limit of {} characters", std::string_view(text, 40),
                          limits::option_length);
        if (length != 0)
            request_.options.push_back(std::string(prefix) + text);
    }
}

void RequestBuilder::add_config(const cccl_build_config* config, std::string_view name) {
    if (config == nullptr)
        return;
    add_options(read_array(config->extra_compile_flags, config->num_extra_compile_flags, name, "extra_compile_flags"));
    add_options(read_array(config->extra_include_dirs, config->num_extra_include_dirs, name, "extra_include_dirs"),
                "-I");
}

Request&& RequestBuilder::finish(u32 target) && {
    request_.target = target;
    request_.links_later = request_.conventions.any_missing_code_links_later
                               ? has_operator_without_code_
                               : names_function_ && request_.modules.empty();
    // The caller passes all code again to the later link, where any module that we kept would be defined twice.
    if (request_.links_later)
        request_.modules.clear();
    return std::move(request_);
}

void RequestBuilder::read_iterator(Iterator& described, std::string_view label, const Items& items) {
    described.kind = items.kind;
    described.value = items.value;
    described.state.size = items.axes.size();
    if (items.kind == IteratorKind::rows)
        described.state.size = RowsClass::of(items.width * items.value.size, items.step * items.value.size).number();
    if (items.user != nullptr) {
        const auto read_function = [&](std::string_view member, const cccl_op_t& function) {
            const std::string function_label = fmt::format("{}.{}", label, member);
            if (number_in(function.type) > CCCL_STATEFUL)
                throw_unbuildable("{}: type must be CCCL_STATELESS or CCCL_STATEFUL", function_label);
            add_code(function_label, function);
            return read_name(function.name);
        };
        names_function_ = true;
        described.state = read_state(items.user->size, items.user->alignment);
        described.advance = read_function("advance", items.user->advance);
        described.dereference = read_function("dereference", items.user->dereference);
    }
    for (u64 index = 0; index < items.parts.size(); ++index) {
        const std::string part_label = path_of_part(label, items.kind, index);
        read_iterator(described.parts.add(part_label), part_label, items.parts[index]);
    }
    if (items.op != nullptr)
        read_operator(described.op, fmt::format("{}.op", label), *items.op);
}

void RequestBuilder::read_operator(Operator& described, std::string_view label, const cccl_op_t& op) {
    described.kind = number_in(op.type);
    if (described.kind == CCCL_STATEFUL)
        described.state = read_state(op.size, op.alignment);
    if (described.kind == CCCL_STATEFUL && op.size == 0 && !request_.conventions.allows_empty_state)
        throw_invalid("{}: the state's size is 0; a struct needs its size and alignment", label);
    if (op.name != nullptr)
        described.name = read_name(op.name);
    names_function_ |= !described.name.empty();
    add_code(label, op);
}

void RequestBuilder::add_code(std::string_view label, const cccl_op_t& op) {
    add_module(label, number_in(op.code_type), op.code, op.code_size);
    if (op.num_extra_ltoirs != 0 && (op.extra_ltoirs == nullptr || op.extra_ltoir_sizes == nullptr))
        throw_invalid("{}: num_extra_ltoirs is {}, but extra_ltoirs or extra_ltoir_sizes is null", label,
                      op.num_extra_ltoirs);
    if (op.num_extra_ltoirs > limits::modules)
        throw_invalid("{}: num_extra_ltoirs is {}, past the limit of {} modules", label, op.num_extra_ltoirs,
                      limits::modules);
    for (std::size_t extra = 0; extra < op.num_extra_ltoirs; ++extra) {
        if (op.extra_ltoirs[extra] == nullptr)
            continue;
        const u32 code_type =
            op.extra_code_types == nullptr ? u32{CCCL_OP_LTOIR} : number_in(op.extra_code_types[extra]);
        add_module(fmt::format("{}.extra_ltoirs[{}]", label, extra), code_type, op.extra_ltoirs[extra],
                   op.extra_ltoir_sizes[extra]);
    }
}

void RequestBuilder::add_module(std::string_view label, u32 code_type, const char* code, u64 size) {
    if (size == 0)
        return;
    if (code == nullptr)
        throw_invalid("{}: code is null, but code_size is {}", label, size);
    if (code_type > CCCL_OP_CPP_SOURCE)
        throw_invalid("{}: code type {} is neither CCCL_OP_LTOIR nor CCCL_OP_CPP_SOURCE", label, code_type);
    add_once(request_.modules, code_bytes_, label, code_type == CCCL_OP_CPP_SOURCE, {code, size});
}

std::vector<Module> read_ltoir_modules(const void* const* modules, const std::size_t* sizes, std::size_t count) {
    std::vector<Module> result;
    u64 total_bytes = 0;
    if (count > limits::modules)
        throw_invalid("count is {}, past the limit of {} modules", count, limits::modules);
    for (std::size_t index = 0; index < count; ++index) {
        require(modules, "modules");
        require(sizes, "sizes");
        const std::string label = fmt::format("modules[{}]", index);
        if (modules[index] == nullptr || sizes[index] == 0)
            throw_invalid("{} is null or empty", label);
        add_once(result, total_bytes, label, false, {static_cast<const char*>(modules[index]), sizes[index]});
    }
    return result;
}

} // namespace jitprim
