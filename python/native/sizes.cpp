#include "sizes.hpp"

#include <jitprim/helpers.h>

namespace binding {
namespace {

bool apply(Operation operation, int64_t left, int64_t right, int64_t& result) {
    switch (operation) {
    case Operation::add:
        return !__builtin_add_overflow(left, right, &result);
    case Operation::subtract:
        return !__builtin_sub_overflow(left, right, &result);
    case Operation::multiply:
        return !__builtin_mul_overflow(left, right, &result);
    case Operation::floor_divide:
        if (right == 0 || (right == -1 && left == INT64_MIN))
            return false;
        result = left / right - (left % right != 0 && (left < 0) != (right < 0));
        return true;
    case Operation::rows_class:
        result = jitprim_rows_class(left, right);
        return true;
    case Operation::less:
        return left < right;
    case Operation::not_less:
        return left >= right;
    case Operation::equal:
        return left == right;
    default:
        return left != right;
    }
}

} // namespace

bool evaluate(const std::vector<Step>& steps, Sizes& sizes) {
    for (const auto& [operation, left, right] : steps) {
        int64_t result = left;
        if (operation != Operation::constant && !apply(operation, sizes.at(left), sizes.at(right), result))
            return false;
        sizes.push_back(result);
    }
    return true;
}

void bind_sizes(nanobind::module_& module) {
    module.attr("LARGEST_SIZE") = largest_size;
    module.def("rows_class", jitprim_rows_class);
    nanobind::enum_<Operation>(module, "Operation")
        .value("CONSTANT", Operation::constant)
        .value("ADD", Operation::add)
        .value("SUBTRACT", Operation::subtract)
        .value("MULTIPLY", Operation::multiply)
        .value("FLOOR_DIVIDE", Operation::floor_divide)
        .value("ROWS_CLASS", Operation::rows_class)
        .value("LESS", Operation::less)
        .value("NOT_LESS", Operation::not_less)
        .value("EQUAL", Operation::equal)
        .value("NOT_EQUAL", Operation::not_equal);
}

} // namespace binding
