// Each suite prints one or more tables.
#pragma once

#include "contender.hpp"

namespace bench {

void reduce(const Contenders& contenders);
void segmented_reduce(const Contenders& contenders);
void segmented_reduce_user(const Contenders& contenders);
void segmented_reduce_float(const Contenders& contenders);
void segmented_reduce_iterator(const Contenders& contenders);
void segmented_reduce_hint(const Contenders& contenders);
void fixed_size(const Contenders& contenders);
void argmin(const Contenders& contenders);
void transform_reduce(const Contenders& contenders);
void one_call(const Contenders& contenders);
void scan(const Contenders& contenders);
void segmented_scan(const Contenders& contenders);
void transform(const Contenders& contenders);
void binary_search(const Contenders& contenders);
void histogram(const Contenders& contenders);
void compaction(const Contenders& contenders);
void narrow_items(const Contenders& contenders);
void structs(const Contenders& contenders);
void gaps(const Contenders& contenders);
void sorts(const Contenders& contenders);
void sweep(const Contenders& contenders);
void tune(const Contenders& contenders);

// Needs no GPU.
void compile_time(const Contenders& contenders);

} // namespace bench
