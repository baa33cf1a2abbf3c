/* Binary search. <jitprim/plan.h> has the rules for ownership, null pointers and failures. */
#ifndef JITPRIM_SEARCH_H
#define JITPRIM_SEARCH_H

#include <stdbool.h>

#include <jitprim/helpers.h>
#include <jitprim/plan.h>

CCCL_C_EXTERN_C_BEGIN

typedef struct jitprim_binary_search_args {
    cccl_iterator_t sorted; /* items of at most 256 bytes */
    uint64_t count;
    cccl_iterator_t values; /* A built-in `op` compares two different types in a type that holds both. */
    uint64_t value_count;
    cccl_iterator_t out; /* one integer for each value, of a type that can hold `count` */

    /* The rest is optional. */
    cccl_op_t op; /* the order of `sorted`: by default CCCL_LESS, with floats as in <jitprim/sort.h> */
    bool upper;   /* part of a plan */
    void* reserved[8];
} jitprim_binary_search_args;

/* For each value, gives the first index of `sorted` whose item does not go before the value. With `upper`, it gives the
 * first index whose item goes after the value. The result is `count` if there is no such index. An `op` of your own
 * takes two items of the type of `sorted`, and the values are converted to that type. */
CCCL_C_API CUresult jitprim_binary_search(const jitprim_plan* plan, const jitprim_binary_search_args* args,
                                          const jitprim_env* env);
CCCL_C_API CUresult jitprim_binary_search_compile(jitprim_plan** plan, const jitprim_binary_search_args* args,
                                                  const jitprim_env* env);

CCCL_C_EXTERN_C_END

#endif
