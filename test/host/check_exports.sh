#!/usr/bin/env bash
# Checks the library's two names, and that it exports exactly what the headers declare and needs no driver to load.
# Usage: check_exports.sh LIBRARY_DIR INCLUDE_DIR
set -euo pipefail
library=$1/libjitprim.so

test "$1/libcccl.c.parallel.so" -ef "$library"
dynamic=$(readelf --dynamic "$library")
grep -q 'soname: \[libjitprim.so.0\]' <<<"$dynamic"
if grep -E 'NEEDED.*libcuda(rt)?\.' <<<"$dynamic"; then exit 1; fi
# An older nvJitLink lacks the symbols that carry a newer one's version.
if nm --dynamic --undefined-only "$library" | grep __nvJitLink; then exit 1; fi

declared=$(find "$2" -name '*.h' -exec cat {} + | tr '\n' ' ' |
    grep -oP '(?<!define )CCCL_C_API [^(;]*?\K\w+(?=\()' | sort -u)
diff <(echo "$declared") <(nm --dynamic --defined-only --format=just-symbols "$library" | sort -u)
