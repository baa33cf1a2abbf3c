// Keeps the tests out of the user's disk cache, and their compiles real. Tests of the cache bring their own. The only
// other exception is the temporary cache of a run, where scripts/on-device has chosen that.
#include <cstdlib>
#include <cstring>

static bool has_cache_of_run() {
    const char* const chosen = std::getenv("JITPRIM_CACHE_DIR");
    const char* const of_run = std::getenv("JITPRIM_TEST_CACHE_DIR");
    return chosen != nullptr && of_run != nullptr && std::strcmp(chosen, of_run) == 0;
}

[[maybe_unused]] static const int disabled = has_cache_of_run() ? 0 : setenv("JITPRIM_CACHE_DISABLE", "1", 1);
