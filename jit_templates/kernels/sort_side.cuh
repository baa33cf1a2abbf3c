// The arrays between which a sort moves its keys and values. Host and device both include this.
#ifndef JITPRIM_KERNELS_SORT_SIDE_CUH
#define JITPRIM_KERNELS_SORT_SIDE_CUH

namespace jitprim {

struct SortSide {
    void* keys;
    void* values; // null for keys alone
};

} // namespace jitprim

#endif
