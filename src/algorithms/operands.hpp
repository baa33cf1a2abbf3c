// What every algorithm that folds items with an operator takes, and how the types of those operands are joined.
#pragma once

#include "jit/arguments.hpp"
#include "jit/request_builder.hpp"
#include "jit/spell_iterators.hpp"
#include "jit/spell_operators.hpp"

namespace jitprim {

// A call's descriptors. Null stands for one that it leaves out.
struct Operands {
    const cccl_iterator_t* in;
    const cccl_iterator_t* out;
    const cccl_op_t* op;
    const cccl_value_t* init = nullptr;
    const cccl_iterator_t* device_init = nullptr;
    const cccl_op_t* transform = nullptr;
    const cccl_type_info* transformed = nullptr;
    const cccl_type_info* accumulator = nullptr;
    const cccl_op_t* from_item = nullptr;
    const cccl_op_t* from_init = nullptr;
    const cccl_op_t* to_output = nullptr;
};

void describe(RequestBuilder& builder, const Operands& operands);

// Each gives the kernel parameter that the OperandWriter's function of that name spells.
void add_items(Arguments& arguments, const Operands& operands, bool is_touched);
void add_results(Arguments& arguments, const Operands& operands, bool is_touched);
void add_init(Arguments& arguments, const Operands& operands, bool is_touched);

// The type that the operator works on.
Type accumulator_of(const Request& request);

class OperandWriter {
public:
    OperandWriter(SourceWriter& source, const Request& request);

    [[nodiscard]] const Type& accumulator() const { return accumulator_; }

    [[nodiscard]] bool has_init() const;

    // The larger of a fetched item and an accumulator, which is what fills registers and shared memory.
    [[nodiscard]] u64 widest_value() const;

    // Iterators whose values `convert` can turn into accumulators, or make from them.
    std::string items();
    std::string results();
    std::string init();

    std::string op(BuiltinResult result = BuiltinResult::exact);

private:
    std::string lead_to_accumulator(std::string_view role, const Spelled& input, std::string_view conversion);
    void require_convertible(std::string_view from_role, const Type& from, std::string_view to_role, const Type& to,
                             std::string_view conversion) const;

    SourceWriter& source_;
    const Request& request_;
    std::string_view accumulator_role_;
    Type accumulator_;
};

} // namespace jitprim
