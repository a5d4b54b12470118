#!/bin/sh
# A student's attempt, which overlooks that numbers may be negative.
exec awk 'NR == 2 { for (i = 1; i <= NF; i++) if ($i > 0) sum += $i } END { print sum + 0 }'
