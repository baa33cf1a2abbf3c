// Makes a request from a call. It reads only those members of a descriptor that have a meaning for its kind.
#pragma once

#include "jit/call.hpp"

#include <span>

namespace jitprim {

class RequestBuilder {
public:
    RequestBuilder(const Call& call, const Conventions& conventions);

    void set(Mode mode, u32 value) { request_.modes.add(mode.name, value); }

    // `options` are whole NVRTC options, of which null and empty ones are dropped.
    void add_options(std::span<const char* const> options, std::string_view prefix = {});

    // `config` may be null. Messages call it `name`.
    void add_config(const cccl_build_config* config, std::string_view name);

    // The request is not yet validated.
    Request&& finish(u32 target) &&;

private:
    void add_member(const Call& call, std::size_t row);
    void read_iterator(Iterator& described, std::string_view label, const Items& items);
    void read_operator(Operator& described, std::string_view label, const cccl_op_t& op);
    void add_code(std::string_view label, const cccl_op_t& op);
    void add_module(std::string_view label, u32 code_type, const char* code, u64 size);

    Request request_;
    u64 code_bytes_ = 0;
    bool names_function_ = false;
    bool has_operator_without_code_ = false;
};

// The modules that a caller links into kernels that were compiled without them.
std::vector<Module> read_ltoir_modules(const void* const* modules, const std::size_t* sizes, std::size_t count);

} // namespace jitprim
