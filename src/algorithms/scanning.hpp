// What scan and segmented scan share.
#pragma once

#include "algorithms/operands.hpp"
#include "jit/plan.hpp"

namespace jitprim {

struct Scanning {
    Operands operands;
    bool is_exclusive;
};

void describe(RequestBuilder& builder, const Scanning& scanning);

// Defines Input, Output, Start and Op.
void spell_scanning(SourceWriter& source, OperandWriter& operands, const Request& request, Settings& policy);

// The kernel parameters of those four types. Where the host does not know whether there are items, null arrays pass.
void add_arguments(Arguments& arguments, const Plan& plan, const Scanning& scanning, bool has_items);

} // namespace jitprim
