/* The toolkit's CUB, compiled ahead of time, for the algorithms that the peer lacks. Each takes scratch as CUB does. */
#pragma once

#include <cstddef>

extern "C" {

// Keeps the items below `limit`.
int cub_select(void* temp, size_t* temp_bytes, const int* in, int count, int limit, int* out, int* count_out);

int cub_sum_by_key(void* temp, size_t* temp_bytes, const int* keys, const unsigned* in, int count, int* keys_out,
                   unsigned* out, int* count_out);
}
