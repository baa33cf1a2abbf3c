// What a kernel over rows folds in each column, and how a row of totals reaches the sink.
#ifndef JITPRIM_CORE_ROW_FOLDS_CUH
#define JITPRIM_CORE_ROW_FOLDS_CUH

#include "../core/located.cuh"
#include "../core/row_adapters.cuh"
#include "../core/sink.cuh"

namespace jitprim {

// Like convert(). The items of a row are shifted out of their words, and the compiler merges that shift only with
// another one. So a bfloat16 is widened by a shift here, which saves up to a tenth of the time.
template <class To, class Item>
JITPRIM_DEVICE To convert_row_item(const Item& item) {
    if constexpr (is_same<Item, BFloat16> && !is_same<To, BFloat16>)
        return convert<To>(from_bytes<float>(u32{item.bits} << 16));
    else
        return convert<To>(item);
}

// An item is read as an `Operand`, and folded as a `Value` within one warp's share of the rows. `total_of` makes that a
// `Total`, which can be joined with those of other shares.
template <class Input>
struct RowFold {
    using Operand = typename Input::Value;
    using Value = Operand;
    using Total = Operand;

    template <class Item>
    static JITPRIM_DEVICE Operand operand_of(const Item& item) {
        return convert_row_item<Operand>(item);
    }

    static JITPRIM_DEVICE Value value_of(const Operand& operand, u32 /*place*/) { return operand; }

    // The running total after `value`, which `starts` a segment or continues `total`.
    template <class Op>
    static JITPRIM_DEVICE Value after(const Value& total, const Value& value, bool starts, Op& op) {
        if (starts)
            return value;
        return op(total, value);
    }

    static JITPRIM_DEVICE Total total_of(const Value& value, u32 /*first_place*/, u64 /*first_index*/) { return value; }
    static JITPRIM_DEVICE Total for_sink(const Total& total) { return total; }
};

// These kernels know where each row lies, so an argmin needs no counts. Each value carries the low bits of its row's
// position instead.
template <class Iterator, class T>
struct RowFold<LocatingSource<Iterator, T>> {
    using Operand = Arithmetic<T>;
    using Value = Placed<Operand, u32>;
    using Total = Placed<Operand, u64>;

    template <class Item>
    static JITPRIM_DEVICE Operand operand_of(const Item& item) {
        return convert_row_item<Operand>(convert_row_item<T>(item));
    }

    static JITPRIM_DEVICE Value value_of(Operand operand, u32 place) { return {operand, place}; }

    // A comparison is safe on any total, even a stale one, so this needs no branch.
    template <class Op>
    static JITPRIM_DEVICE Value after(Value total, Value value, bool starts, Op& op) {
        return pick(starts | op.beats(value.value, total.value), value, total);
    }

    // The row at `first_place` is number `first_index` of its segment.
    static JITPRIM_DEVICE Total total_of(const Value& best, u32 first_place, u64 first_index) {
        return {best.value, first_index + (best.place - first_place)};
    }

    static JITPRIM_DEVICE Located<T> for_sink(const Total& best) { return {convert<T>(best.value), best.place, 0}; }
};

template <class Fold, u32 count>
JITPRIM_DEVICE Vector<typename Fold::Total, count> totals_of(const Vector<typename Fold::Value, count>& values,
                                                             u32 first_place, u64 first_index) {
    Vector<typename Fold::Total, count> totals;
#pragma unroll
    for (u32 item = 0; item < count; ++item)
        totals.items[item] = Fold::total_of(values.items[item], first_place, first_index);
    return totals;
}

// Applies an operator to each column.
template <class Op>
struct ByColumn {
    Op& op;

    template <class T, u32 count>
    JITPRIM_DEVICE Vector<T, count> operator()(const Vector<T, count>& left, const Vector<T, count>& right) const {
        Vector<T, count> result;
#pragma unroll
        for (u32 item = 0; item < count; ++item)
            result.items[item] = op(left.items[item], right.items[item]);
        return result;
    }
};

// Writes the lane's columns of one row of results. Each total is of `count` items.
template <class AnySink, class Columns, class Totals, class Op>
JITPRIM_DEVICE void write_row(const AnySink& sink, RowNumber row, const Columns& columns, bool is_aligned,
                              const Totals& totals, ItemCount count, Op& op) {
    if (!AnySink::has_result_for_none && !count)
        return;
    Vector<decltype(sink.result(totals.items[0], count, op)), Columns::items> results;
#pragma unroll
    for (u32 item = 0; item < Columns::items; ++item)
        results.items[item] = sink.result(totals.items[item], count, op);
    store_converted_row(sink.results, row, columns, is_aligned, results);
}

template <class Results, class Indices, Builtin kind, class T, class Columns, class Totals, class Op>
JITPRIM_DEVICE void write_row(const LocatingSink<Results, Indices, kind, T>& sink, RowNumber row,
                              const Columns& columns, bool is_aligned, const Totals& totals, ItemCount count,
                              Op& /*op*/) {
    Vector<typename Results::Value, Columns::items> results;
    Vector<typename Indices::Value, Columns::items> indices;
#pragma unroll
    for (u32 item = 0; item < Columns::items; ++item) {
        results.items[item] = sink.result(convert<T>(totals.items[item].value), count);
        indices.items[item] = sink.index_result(totals.items[item].place, count);
    }
    store_row(sink.results, row, columns, is_aligned, results);
    store_row(sink.indices, row, columns, is_aligned, indices);
}

} // namespace jitprim

#endif
