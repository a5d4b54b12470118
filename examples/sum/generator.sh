#!/bin/sh
# Has its own random numbers, since rand() differs from one awk to the next.
exec awk -v state="$1" '
function below(end) {
    state = (state * 48271 + 1) % 2147483647
    return state % end
}
BEGIN {
    count = 1 + below(10)
    lowest = below(2) ? -1000 : 0
    print count
    for (i = 1; i <= count; i++) printf "%d%s", lowest + below(1001 - lowest), (i < count ? " " : "\n")
}'
