#!/bin/sh
exec awk 'NR == 2 { for (i = 1; i <= NF; i++) sum += $i } END { print sum + 0 }'
