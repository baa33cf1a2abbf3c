#!/usr/bin/env bash
# Checks the names of the two libraries, and that each exports exactly what the headers declare, and loads by itself
# with no driver.
# Usage: check_exports.sh LIBRARY_DIR INCLUDE_DIR
set -euo pipefail

declared=$(find "$2" -name '*.h' -exec cat {} + | tr '\n' ' ' |
    grep -oP '(?<!define )CCCL_C_API [^(;]*?\K\w+(?=\()' | sort -u)

check() {
    local library=$1 soname=$2 dynamic
    dynamic=$(readelf --dynamic "$library")
    grep -qF "soname: [$soname]" <<<"$dynamic"
    if grep -E 'NEEDED.*lib(cuda|cudart|jitprim)\.' <<<"$dynamic"; then exit 1; fi
    # An older nvJitLink lacks the symbols that carry a newer one's version.
    if nm --dynamic --undefined-only "$library" | grep __nvJitLink; then exit 1; fi
    diff <(echo "$declared") <(nm --dynamic --defined-only --format=just-symbols "$library" | sort -u)
}

test "$1/libcccl.c.parallel.so" -ef "$1/libjitprim.so"
check "$1/libjitprim.so" libjitprim.so.0
check "$1/cccl-1.2/libcccl.c.parallel.so" libcccl.c.parallel.so
