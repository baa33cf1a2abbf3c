#!/usr/bin/env bash
# The examples on graphs must read a file as the right graph, or say what it could not read.
# Usage: check_edge_lists.sh COMMAND...    which prints the edges of the file that is added to it
set -uo pipefail
command=("$@")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
failures=0

# expect TEXT EDGES [WORDS]: with no EDGES the file must be refused, and with no WORDS nothing may be said.
expect() {
    printf '%b' "$1" >"$folder/edges"
    local edges said
    edges=$("${command[@]}" "$folder/edges" 2>"$folder/said") || edges=
    said=$(<"$folder/said")
    if [[ ${edges% } != "$2" || $said != *"${3:-}"* || (-z ${3:-} && -n $said) ]]; then
        echo "$1: expected \"$2\" and \"${3:-}\", got \"$edges\" and \"$said\""
        failures=$((failures + 1))
    fi
}

for text in '1 2\n3 4' '\xEF\xBB\xBF1,2\r\n\r\n3, 4,\r\n' '"1";"2"\r3;4' '"1,2"\n"3,4"' '  1\t\t2 # one\n3   4\n,,\n' \
    '1.0,2.0\n3.00,4E+0' '# Edges from pages to pages\n#1 9\n#NOTE this\n% x\n1 2\n3 4' 'Source,Target\n1,2\n3,4' \
    'to,from\n2,1\n4,3' '"Target ID";"Source ID"\n2;1\n4;3' '# ToNodeId\tFromNodeId\n2\t1\n4\t3'; do
    expect "$text" '1>2 3>4'
done
expect '1.234567000000000000e+06 2.000000000000000000e+00' '1234567>2'
expect '1,2,0.5\n3,4,7' '1>2 3>4' 'no other column is used'
expect ',dst,weight,src\n0,2,9,1\n1,4,,3' '1>2 3>4' 'from column 4 to column 2'
expect 'Votes of 2024\nfrom,to\n1,2' '1>2' 'line 1: taken for a heading'
expect 'alice bob\n1 2' '1>2' 'line 1: taken for a heading'

expect 'alice bob\nbob carol\n1 2' '' 'before line 3'
expect 'about 1,2\n3,4' '' '"about 1,2"'
expect 'x,2\n3,4' '' 'before line 2'
expect 'from,to\nalice,bob\n1,2' '' 'line 2: expected'
for row in '#N/A,3' '#REF!;3' '#N/A #N/A' '3,#N/A' '1,,2' ',1,2' '"1,234",5' '1,234;5' '1.000,2' '1.5,2' '-1,2' '7' \
    '1.23457e+06,2' '1,18446744073709551616'; do
    expect "$row\n3,4" '' 'line 1'
    expect "3,4\n$row" '' 'line 2: expected'
done
expect '1 2\n2 3 4 5' '' 'one edge'
expect 'from,to\n' '' 'no edges'
exit $((failures != 0))
