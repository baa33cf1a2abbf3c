// Keeps the tests out of the user's disk cache, and their compiles real. Tests of the cache bring their own, and
// scripts/on-device may have chosen one for the run.
#include <cstdlib>

[[maybe_unused]] static const int disabled = setenv("JITPRIM_CACHE_DISABLE", "1", 0);
