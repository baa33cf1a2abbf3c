// Reads the caller's C descriptors into a request, touching only the members that have a meaning.
#pragma once

#include "jit/request.hpp"

#include <cstring>
#include <span>

namespace jitprim {

Type read_type(const cccl_type_info& type);

u32 read_target(int major, int minor);

enum class Interface { own, compatible };

class RequestBuilder {
public:
    explicit RequestBuilder(Interface interface) { request_.is_compatible = interface == Interface::compatible; }

    // Null stands for a part that the call leaves out.
    void add(std::string_view role, const cccl_iterator_t* iterator);
    void add(std::string_view role, const cccl_op_t* op);
    void add(std::string_view role, const cccl_type_info* type);
    void add(std::string_view role, const cccl_value_t* value) { add(role, value == nullptr ? nullptr : &value->type); }
    void set_mode(std::string_view role, u32 value) { request_.modes.add(role, value); }

    // `options` are whole NVRTC options, of which null and empty ones are dropped. `config` may be null.
    void add_options(std::span<const char* const> options, const cccl_build_config* config);

    // The request is not yet validated.
    Request&& finish(u32 target) &&;

private:
    void read_iterator(Iterator& described, std::string_view label, const cccl_iterator_t& iterator);
    void read_operator(Operator& described, std::string_view label, const cccl_op_t& op);
    void add_code(std::string_view label, const cccl_op_t& op);
    void add_module(std::string_view label, u32 code_type, const char* code, u64 size);

    Request request_;
    u64 code_bytes_ = 0;
    u64 iterator_parts_ = 0;
    bool names_function_ = false;
    bool has_operator_without_code_ = false;
};

// The modules that a caller links into kernels that were compiled without them.
std::vector<Module> read_ltoir_modules(const void* const* modules, const std::size_t* sizes, std::size_t count);

} // namespace jitprim
