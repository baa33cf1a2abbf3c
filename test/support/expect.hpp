// Assertions about the outcome of a call.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <jitprim/jitprim.h>

#define REQUIRE_OK(...)                                                                                                \
    do {                                                                                                               \
        const CUresult outcome = (__VA_ARGS__);                                                                        \
        INFO(#__VA_ARGS__ << "\nlast error: " << jitprim_last_error());                                                \
        REQUIRE(outcome == CUDA_SUCCESS);                                                                              \
    } while (false)

#define CHECK_FAILS(call, code, words)                                                                                 \
    do {                                                                                                               \
        CHECK((call) == (code));                                                                                       \
        CHECK_THAT(jitprim_last_error(), Catch::Matchers::ContainsSubstring(words));                                   \
    } while (false)

#define CHECK_INVALID(call, words) CHECK_FAILS(call, CUDA_ERROR_INVALID_VALUE, words)
#define CHECK_UNBUILDABLE(call, words) CHECK_FAILS(call, CUDA_ERROR_UNKNOWN, words)
