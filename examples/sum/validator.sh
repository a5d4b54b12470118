#!/bin/sh
# Legal: a count of at least 1, then a line of that many numbers from -1000 to 1000.
exec awk '
NR == 1 { count = $0; if ($0 !~ /^[1-9][0-9]*$/) bad = 1 }
NR == 2 {
    if (NF != count) bad = 1
    for (i = 1; i <= NF; i++) if ($i !~ /^(0|-?[1-9][0-9]*)$/ || $i < -1000 || $i > 1000) bad = 1
}
END { exit bad || NR != 2 }'
