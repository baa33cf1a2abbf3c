#include "runtime/error.hpp"

#include <jitprim/jitprim.h>

const char* jitprim_last_error() {
    return jitprim::last_error().get();
}
