/* Functions that make the common descriptors, for jitprim's own API and for its compatible one.
 *
 * None of them allocates or fails, and there is nothing to free. A descriptor holds what was passed by value, and
 * points at what was passed by pointer: text, state, values and other descriptors. Those stay the caller's, and must
 * live until the last call that is given the descriptor returns. A bad argument, a null pointer included, is reported
 * by that call. In an iterator that is made here, you may read `type` and `value_type`. In an array, you may also read
 * or change `state`. All other members are private. */
#ifndef JITPRIM_HELPERS_H
#define JITPRIM_HELPERS_H

#include <jitprim/descriptors.h>

CCCL_C_EXTERN_C_BEGIN

/* ---- Types and values ---- */

CCCL_C_API cccl_type_info jitprim_type(cccl_type_enum primitive);

/* Any trivially copyable struct. JITPRIM_STRUCT(T) describes the C type T. */
CCCL_C_API cccl_type_info jitprim_struct(size_t size, size_t alignment);
#define JITPRIM_STRUCT(T) jitprim_struct(sizeof(T), __alignof__(T))

/* `value` is in host memory. It may be null for compiling. */
CCCL_C_API cccl_value_t jitprim_value(const void* value, cccl_type_enum primitive);
CCCL_C_API cccl_value_t jitprim_value_of(const void* value, cccl_type_info type);

/* ---- Operators ---- */

/* CCCL_MINIMUM and CCCL_MAXIMUM pass over NaNs, as fmin() does. These two give NaN if either operand is NaN. */
#define JITPRIM_MINIMUM_OR_NAN ((cccl_op_kind_t)30)
#define JITPRIM_MAXIMUM_OR_NAN ((cccl_op_kind_t)31)

/* Two operators for reductions and scans of real numbers: the mean, and log(sum(exp(x))), which never overflows on
 * finite items. Both work in float if the items are floats of up to 32 bits. They work in double for other items, for
 * an output of FLOAT64, or if `accumulator` says so. With no items, the mean is NaN and logsumexp is -infinity. A mean
 * takes no init. */
#define JITPRIM_MEAN ((cccl_op_kind_t)28)
#define JITPRIM_LOGSUMEXP ((cccl_op_kind_t)29)

/* One of the kinds from CCCL_PLUS on, or one of the four above. */
CCCL_C_API cccl_op_t jitprim_builtin(cccl_op_kind_t kind);

/* The function `name` in the CUDA C++ text `source`, as in
 *     extern "C" __device__ void add(const float* left, const float* right, float* result) { ... }
 * A function of another form is refused, and so is one whose pointers contradict the types of the call. Pointers to
 * void, char and unsigned char fit every type. Several operators may be given the same text. If `source` is null,
 * another operator's code defines the function; and if no code is given at all, the plan waits for jitprim_plan_link().
 */
CCCL_C_API cccl_op_t jitprim_source(const char* name, const char* source);

/* The same, for `size` bytes of LTO-IR. */
CCCL_C_API cccl_op_t jitprim_ltoir(const char* name, const void* ltoir, size_t size);

/* `op`, whose function takes a pointer to a private copy of `*state` as an extra first parameter. `state` is in host
 * memory, and may be null for compiling. */
CCCL_C_API cccl_op_t jitprim_with_state(cccl_op_t op, const void* state, cccl_type_info type);

/* Unary operators that convert to and from the accumulator type.
 *
 * A descriptor knows a struct only by its size and alignment. If you leave `accumulator` out, structs of the same size
 * and alignment are therefore taken to be one type. If you give a struct as `accumulator`, it counts as a type of its
 * own, and you must give every conversion that the call uses. Give jitprim_builtin(CCCL_IDENTITY) where two types are
 * the same. */
typedef struct jitprim_conversions {
    cccl_op_t from_item;
    cccl_op_t from_init;
    cccl_op_t to_output;
    void* reserved[4];
} jitprim_conversions;

/* ---- Iterators for input and output ---- */

/* `data` is in device memory. It may be null for compiling, and where no item is touched. */
CCCL_C_API cccl_iterator_t jitprim_array(const void* data, cccl_type_enum primitive);
CCCL_C_API cccl_iterator_t jitprim_array_of(const void* data, cccl_type_info type);

/* The items of `base`, of which there are only `length`. Nothing outside them is read or written.
 *
 * A mistake that the host can see, such as a `count` above the length, is refused at once. Offsets and indices are on
 * the device, so the kernel checks them, and jitprim_check() reports those that are out of range:
 * - Segments of a bounded input are cut off at 0 and at the length.
 * - An index into a bounded `base` of jitprim_gather() counts from the end if it is negative. If it is still out of
 *   range, a write is dropped, and a read gives item 0, or zeros if there are no items.
 * - A result that `out_begins` puts outside a bounded output is dropped.
 *
 * Being bounded is part of a plan in those three uses, and for any `out` of a segmented scan. In any other use, one
 * plan serves bounded and unbounded iterators alike. The length itself is never part of a plan. A transform or a zip
 * takes its length from its parts, and a gather from its indices. */
CCCL_C_API cccl_iterator_t jitprim_bounded(const cccl_iterator_t* base, uint64_t length);

/* The first `*count` items of `base`, where `count` is an integer in device memory. It is read when the kernels run, so
 * it may come from earlier work in the stream, and a graph sees a new count at each replay.
 *
 * The call's own count, on the host, is then an upper bound, which sizes the scratch and the launches. The work follows
 * the real count, and items past it are neither read nor written. A count that is negative or passes the bound is cut
 * off, and reported as jitprim_check() says. If the bound is 0, the kernels may not read `*count` at all. No output may
 * overlap `*count`.
 * - If several iterators have the same number of items, one of them with jitprim_first() is enough. If more than one
 *   has it, they must name the same integer.
 * - On `segments.begins` it counts the entries: n + 1 CSR offsets give n segments.
 * - On the items of segments with offsets it is their length, at which the segments are cut. `base` must be bounded.
 * - On the items of fixed-size segments, it gives as many segments as the items fill.
 *
 * A transform, a zip or a gather takes its count from its parts or indices. The type of the count is part of the
 * plan. */
CCCL_C_API cccl_iterator_t jitprim_first(const cccl_iterator_t* base, const void* count, cccl_type_enum integer);

/* The same for the first `*count * row_items` items, in a call that takes the rows of a matrix as flat items. */
CCCL_C_API cccl_iterator_t jitprim_first_rows(const cccl_iterator_t* base, const void* count, cccl_type_enum integer,
                                              uint64_t row_items);

/* Item i is base[first + i * stride]. The stride counts items, and may be negative. */
CCCL_C_API cccl_iterator_t jitprim_strided(const cccl_iterator_t* base, int64_t first, int64_t stride);

/* One axis of an array of several dimensions. The stride counts items, and may be negative or 0. */
typedef struct jitprim_axis {
    uint64_t length;
    int64_t stride;
} jitprim_axis;

/* The items of an array of 1 to 16 dimensions, in row-major order: the last axis changes fastest. Item 0 is base[0].
 * The view is bounded, at the product of the lengths. The number of axes is part of a plan. */
CCCL_C_API cccl_iterator_t jitprim_view(const cccl_iterator_t* base, const jitprim_axis* axes, size_t count);

/* Item i is base[indices[i]], for indices of any integer type. As an output it scatters. */
CCCL_C_API cccl_iterator_t jitprim_gather(const cccl_iterator_t* base, const cccl_iterator_t* indices);

/* Item i is a struct of parts[0][i] to parts[count - 1][i], laid out as C lays out its members. */
CCCL_C_API cccl_iterator_t jitprim_zip(const cccl_iterator_t* parts, size_t count);

/* ---- Rows ---- */

/* `count` rows of `width` items: column c of row r is base[r * pitch + c]. The pitch counts items, and may be negative
 * or 0.
 *
 * The elements of this iterator are whole rows. So counts, offsets, indices and lengths count rows, and the other
 * helpers work on rows: jitprim_gather() picks rows, and a transform maps each item. The rows in a jitprim_zip() must
 * all have the same width. An input in such a zip may have single items in place of rows. Its item r then applies to
 * every column of row r, as a weight does.
 *
 * Segmented reduce, segmented scan and transform take rows, and treat each column by itself. Their outputs then have
 * rows of the same width. Axis 1 of an array [A, M, B] is jitprim_fixed_size(M, A) over A * M rows of width B.
 *
 * A plan serves all widths, pitches and addresses. It is tuned for the class of the rows that it was compiled with. */
CCCL_C_API cccl_iterator_t jitprim_rows(const cccl_iterator_t* base, uint64_t count, uint64_t width, int64_t pitch);

/* The class of rows with this width and pitch. There are only a few classes. Rows of the same class and type run at
 * full speed under one plan. */
CCCL_C_API uint32_t jitprim_rows_class(uint64_t width_bytes, int64_t pitch_bytes);

/* The items of an iterator that has rows, row after row. Every algorithm takes it. */
CCCL_C_API cccl_iterator_t jitprim_flattened(const cccl_iterator_t* rows);

/* ---- Iterators for input ---- */

/* Item i is first + i * step, computed in 64 bits and converted to `primitive`. */
CCCL_C_API cccl_iterator_t jitprim_counting(int64_t first, int64_t step, cccl_type_enum primitive);

/* Every item is `value`. */
CCCL_C_API cccl_iterator_t jitprim_constant(cccl_value_t value);

/* Item i is op(base[i]), of type `result`. A type of size 0 means that of `base`. An algorithm may call `op` more than
 * once for an item. */
CCCL_C_API cccl_iterator_t jitprim_transform_input(const cccl_iterator_t* base, cccl_op_t op, cccl_type_info result);

/* ---- Iterators for output ---- */

/* Writing x, of type `argument`, to item i writes op(x) to base[i]. A type of size 0 means that of `base`. */
CCCL_C_API cccl_iterator_t jitprim_transform_output(const cccl_iterator_t* base, cccl_op_t op, cccl_type_info argument);

/* Takes values of `type` and drops them. */
CCCL_C_API cccl_iterator_t jitprim_discard(cccl_type_info type);

/* ---- Segments ---- */

/* `count` segments of an input, in one of three forms:
 * - `begins` and `ends`: segment s is items begins[s] to ends[s] - 1, and empty unless its end is above its begin;
 * - `begins` alone, with count + 1 entries: each segment ends where the next begins (CSR offsets);
 * - neither: segment s is the `size` items from s * size on.
 *
 * Offsets have any integer type, and may come from any iterator. */
typedef struct jitprim_segments {
    cccl_iterator_t begins;
    cccl_iterator_t ends;
    uint64_t count;
    uint64_t size;
    /* An optional upper bound on the lengths, for the first two forms. A wrong one costs time, never correctness. */
    uint64_t max_size;
    void* reserved[4];
} jitprim_segments;

/* The three forms. The arrays are in device memory, and may be null for compiling or if `count` is 0. */
CCCL_C_API jitprim_segments jitprim_ranges(const void* begins, const void* ends, cccl_type_enum integer,
                                           uint64_t count);
CCCL_C_API jitprim_segments jitprim_offsets(const void* offsets, cccl_type_enum integer, uint64_t count);
CCCL_C_API jitprim_segments jitprim_fixed_size(uint64_t size, uint64_t count);

CCCL_C_EXTERN_C_END

#endif
