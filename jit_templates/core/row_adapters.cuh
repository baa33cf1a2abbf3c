// How the iterators of adapters.cuh and bounded.cuh work on rows: see RowAccess in rows.cuh.
#ifndef JITPRIM_CORE_ROW_ADAPTERS_CUH
#define JITPRIM_CORE_ROW_ADAPTERS_CUH

#include "../core/rows.cuh"

namespace jitprim {

template <class Base, class Indices, class Columns>
struct RowAccess<Gather<Base, Indices>, Columns> {
    using Iterator = Gather<Base, Indices>;
    using Inner = RowAccess<Base, Columns>;
    // The indices of a strided iterator are computed and not loaded, and are not worth keeping.
    static constexpr bool has_keys = !is_same<Indices, Counting<i64>>;
    using Key = Choose<has_keys, decltype(static_cast<Indices*>(nullptr)->load(0)), Nothing>;
    using Fetched = typename Inner::Fetched;

    static JITPRIM_DEVICE Key key(const Iterator& it, RowNumber row) {
        if constexpr (has_keys)
            return it.indices.load(row.whole());
        else
            return {};
    }

    template <bool is_aligned>
    static JITPRIM_DEVICE Fetched fetch(const Iterator& it, RowNumber row, Key index, const Columns& columns) {
        if constexpr (has_keys)
            return fetch_row<is_aligned>(it.base, {static_cast<u64>(index)}, columns);
        else
            return fetch_row<is_aligned>(it.base, {it.place(row.whole())}, columns);
    }

    static JITPRIM_DEVICE typename Base::Value item(const Iterator& it, const Fetched& fetched, u32 item) {
        return Inner::item(it.base, fetched, item);
    }

    template <bool is_aligned, class Values>
    static JITPRIM_DEVICE void store(const Iterator& it, RowNumber row, const Columns& columns, const Values& values) {
        Inner::template store<is_aligned>(it.base, {it.place(row.whole())}, columns, values);
    }
};

template <class Base, class Columns>
struct RowAccess<Guarded<Base>, Columns> {
    using Inner = RowAccess<Base, Columns>;
    using Key = Nothing;
    using Fetched = typename Inner::Fetched;

    static JITPRIM_DEVICE Key key(const Guarded<Base>& /*it*/, RowNumber /*row*/) { return {}; }

    template <bool is_aligned>
    static JITPRIM_DEVICE Fetched fetch(const Guarded<Base>& it, RowNumber row, Key /*key*/, const Columns& columns) {
        const bool is_inside = row.whole() < it.bound.length;
        Fetched fetched{};
        if (it.bound.length != 0)
            fetched = fetch_row<is_aligned>(it.base, {is_inside ? row.whole() : 0}, columns);
        report_if(!is_inside, it.bound);
        return fetched;
    }

    template <bool is_aligned, class Values>
    static JITPRIM_DEVICE void store(const Guarded<Base>& it, RowNumber row, const Columns& columns,
                                     const Values& values) {
        if (row.whole() < it.bound.length)
            Inner::template store<is_aligned>(it.base, row, columns, values);
        report_if(row.whole() >= it.bound.length, it.bound);
    }
};

template <class Base, class Indices, class Columns>
struct RowAccess<BoundedGather<Base, Indices>, Columns> {
    using Iterator = BoundedGather<Base, Indices>;
    using Key = typename Indices::Value;
    using Fetched = typename RowAccess<Base, Columns>::Fetched;
    static constexpr bool has_keys = true;

    static JITPRIM_DEVICE Key key(const Iterator& it, RowNumber row) { return load_index(it.indices, row.whole()); }

    template <bool is_aligned>
    static JITPRIM_DEVICE Fetched fetch(const Iterator& it, RowNumber /*row*/, Key index, const Columns& columns) {
        return fetch_row<is_aligned>(it.items, {it.from_start(index)}, columns);
    }

    static JITPRIM_DEVICE typename Base::Value item(const Iterator& it, const Fetched& fetched, u32 item) {
        return RowAccess<Base, Columns>::item(it.items.base, fetched, item);
    }

    template <bool is_aligned, class Values>
    static JITPRIM_DEVICE void store(const Iterator& it, RowNumber row, const Columns& columns, const Values& values) {
        RowAccess<Guarded<Base>, Columns>::template store<is_aligned>(it.items, {it.place(row.whole())}, columns,
                                                                      values);
    }
};

template <class Base, class Op, class Operand, class Result, class Columns>
struct RowAccess<TransformInput<Base, Op, Operand, Result>, Columns> {
    using Iterator = TransformInput<Base, Op, Operand, Result>;
    using Inner = RowAccess<Base, Columns>;
    using Key = typename Inner::Key;
    using Fetched = typename Inner::Fetched;
    static constexpr bool has_keys = Inner::has_keys;

    static JITPRIM_DEVICE Key key(const Iterator& it, RowNumber row) { return Inner::key(it.base, row); }

    template <bool is_aligned>
    static JITPRIM_DEVICE Fetched fetch(const Iterator& it, RowNumber row, const Key& key, const Columns& columns) {
        return Inner::template fetch<is_aligned>(it.base, row, key, columns);
    }

    static JITPRIM_DEVICE Result item(const Iterator& it, const Fetched& fetched, u32 item) {
        return it.apply(Inner::item(it.base, fetched, item));
    }
};

template <class Base, class Op, class Operand, class Columns>
struct RowAccess<TransformOutput<Base, Op, Operand>, Columns> : FetchesNothing {
    template <bool is_aligned, class Values>
    static JITPRIM_DEVICE void store(const TransformOutput<Base, Op, Operand>& it, RowNumber row,
                                     const Columns& columns, const Values& values) {
        Vector<typename Base::Value, Columns::items> results;
#pragma unroll
        for (u32 item = 0; item < Columns::items; ++item)
            results.items[item] = convert<typename Base::Value>(it.op.instance()(values.items[item]));
        RowAccess<Base, Columns>::template store<is_aligned>(it.base, row, columns, results);
    }
};

// What the two sides of a Zip give in one step. The end of the chain gives nothing, and so takes no room.
template <class First, class Rest>
struct Both {
    First first;
    Rest rest;

    JITPRIM_DEVICE const Rest& others() const { return rest; }
    static JITPRIM_DEVICE Both of(const First& first, const Rest& rest) { return {first, rest}; }
};

template <class First>
struct Both<First, Nothing> {
    First first;

    JITPRIM_DEVICE Nothing others() const { return {}; }
    static JITPRIM_DEVICE Both of(const First& first, Nothing /*rest*/) { return {first}; }
};

template <u32 offset, class First, class Rest, class Columns>
struct RowAccess<Zip<offset, First, Rest>, Columns> {
    using Iterator = Zip<offset, First, Rest>;
    using Value = typename Iterator::Value;
    using Left = RowAccess<First, Columns>;
    using Right = RowAccess<Rest, Columns>;
    using Key = Both<typename Left::Key, typename Right::Key>;
    using Fetched = Both<typename Left::Fetched, typename Right::Fetched>;
    static constexpr bool has_keys = Left::has_keys || Right::has_keys;

    static JITPRIM_DEVICE Key key(const Iterator& it, RowNumber row) {
        return Key::of(Left::key(it.first, row), Right::key(it.rest, row));
    }

    template <bool is_aligned>
    static JITPRIM_DEVICE Fetched fetch(const Iterator& it, RowNumber row, const Key& key, const Columns& columns) {
        return Fetched::of(Left::template fetch<is_aligned>(it.first, row, key.first, columns),
                           Right::template fetch<is_aligned>(it.rest, row, key.others(), columns));
    }

    static JITPRIM_DEVICE Value item(const Iterator& it, const Fetched& fetched, u32 item) {
        Value value = Right::item(it.rest, fetched.others(), item);
        copy_bytes(Iterator::member_of(value), Left::item(it.first, fetched.first, item));
        return value;
    }

    template <bool is_aligned, class Values>
    static JITPRIM_DEVICE void store(const Iterator& it, RowNumber row, const Columns& columns, Values values) {
        Vector<typename First::Value, Columns::items> members;
#pragma unroll
        for (u32 item = 0; item < Columns::items; ++item)
            members.items[item] = from_bytes<typename First::Value>(Iterator::member_of(values.items[item]));
        Left::template store<is_aligned>(it.first, row, columns, members);
        Right::template store<is_aligned>(it.rest, row, columns, values);
    }
};

} // namespace jitprim

#endif
