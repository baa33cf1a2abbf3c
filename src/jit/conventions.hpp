// The ways in which the compatible ABI departs from the library's own rules. All are off by default.
#pragma once

namespace jitprim {

struct Conventions {
    // An operator that has a name and no code leaves the plan to be linked later, even if other code is given.
    bool any_missing_code_links_later = false;
    // A run may give its functions other names than the plan has, and another stateless kind.
    bool ignores_names = false;
    // The parameters of a function in source are not compared with the types of the call.
    bool trusts_signatures = false;
    bool allows_empty_state = false;
    // Two structs of one size are one type, whatever their alignments.
    bool matches_structs_by_size = false;
    // Counts and indices go into any primitive type, and wrap. A scan takes built-ins that give a bool.
    bool converts_any_result = false;
    // A built-in works in the type of its operands, even where the output or a second operand is wider.
    bool keeps_operand_type = false;
    // A sum or product of 16-bit floats works in float even where that type is named as the accumulator.
    bool widens_named_accumulator = false;
    // An exclusive scan with neither an init nor an identity compiles, although it cannot run.
    bool compiles_scan_without_start = false;
    bool allows_overlapping_rows = false;
    // A float's bin is (sample - lower) * (bins / (upper - lower)), whatever rounding does to that.
    bool bins_by_scale = false;
    // The radix and segmented sorts take a negative NaN as the lowest key, and a positive NaN as the highest.
    bool sorts_by_bits = false;
    // A sort that was compiled with values sorts the keys alone if the values' address is null.
    bool null_values_mean_none = false;

    static constexpr Conventions all() {
        return {true, true, true, true, true, true, true, true, true, true, true, true, true};
    }
    bool operator==(const Conventions&) const = default;
};

} // namespace jitprim
