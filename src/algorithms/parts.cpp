#include "algorithms/parts.hpp"

#include "jit/adapters.hpp"
#include "jit/spell_iterators.hpp"
#include "jit/spell_operators.hpp"
#include "runtime/error.hpp"

namespace jitprim {
namespace {

// Clients write a truth as any byte but 0.
constexpr Type truth{CCCL_UINT8, 1, 1};

} // namespace

const Type& PartWriter::key_type(std::string_view role) const {
    if (type(role).size > limits::key_bytes)
        throw_unbuildable("{}: type size {} passes the limit of {} bytes for keys", role, type(role).size,
                          limits::key_bytes);
    return type(role);
}

u64 PartWriter::fetched_bytes(std::string_view role) const {
    return has(role) ? fetcher_of(request_.iterators[role]).value.size : 0;
}

std::string PartWriter::input(std::string_view role, std::string_view as_role) {
    if (!has(role))
        return "Source<Discard<u8>, u8>";
    require_convertible(role, as_role);
    return fmt::format("Source<{}, {}>", spell_input(source_, role, request_.iterators[role]).iterator,
                       spell(as_variable(type(as_role))));
}

std::string PartWriter::output(std::string_view role, std::string_view from_role) {
    if (!has(role))
        return "Discard<u8>";
    require_convertible(from_role, role);
    return spell_output(source_, role, request_.iterators[role]).iterator;
}

std::string PartWriter::numbers(std::string_view role) {
    if (!request_.is_compatible || type(role).is_storage())
        require_integers(role, type(role));
    return spell_output(source_, role, request_.iterators[role]).iterator;
}

std::string PartWriter::predicate(std::string_view role, const Type& operand) {
    return spell_unary(source_, role, request_.operators[role], operand, truth);
}

std::string PartWriter::comparison(std::string_view role, const Type& operand) {
    return spell_binary(source_, role, request_.operators[role], operand, operand, truth);
}

void PartWriter::require_convertible(std::string_view from_role, std::string_view to_role) const {
    const Type& from = type(from_role);
    const Type& to = type(to_role);
    if ((from.is_storage() || to.is_storage()) && !from.is_same_as(to))
        throw_unbuildable("{} has {}, which does not convert to the type of {}, {}", from_role, describe(from), to_role,
                          describe(to));
}

void require_values_paired(const Request& request) {
    if ((request.iterators.find("values") == nullptr) != (request.iterators.find("values_out") == nullptr))
        throw_invalid("values and values_out must be given together");
}

void add_numbers(Arguments& arguments, const Request& request, std::string_view role, const cccl_iterator_t* iterator,
                 u64 largest, bool is_touched) {
    arguments.add(role, iterator, is_touched);
    const Type& type = request.iterators[role].value;
    if (!request.is_compatible && largest > type.largest_integer())
        throw_invalid("{} has {}, which cannot hold {}", role, describe(type), largest);
}

} // namespace jitprim
