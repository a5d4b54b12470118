#!/usr/bin/env python3
"""Compares word by word, after removing what is to be ignored, or number by number."""

import json
import math
import re
import sys
from decimal import Decimal

ONLY_NUMBERS, IGNORE_CASE, TOLERANCE, IGNORED = json.loads("[false, false, null, []]")
NUMBER = re.compile(r"(?i)[-+]?(?:(?:\d+(?:\.\d+)?|\B\.\d+)(?:e[-+]?\d+)?|\b(?:inf|infinity|nan)\b)")


def words(output: bytes) -> list[str]:
    text = output.decode("utf-8", "replace")
    for pattern in IGNORED:
        text = re.sub(pattern, "", text, flags=re.MULTILINE)
    if IGNORE_CASE:
        text = text.lower()
    return NUMBER.findall(text) if ONLY_NUMBERS else text.split()


def agree(right: str, given: str) -> bool:
    if right == given:
        return True
    if not (NUMBER.fullmatch(right) and NUMBER.fullmatch(given)) or not (ONLY_NUMBERS or TOLERANCE):
        return False
    # A count is never nearly right.
    if right.lstrip("+-").isdigit() and float(given).is_integer():
        return Decimal(right) == Decimal(given)
    return math.isclose(float(right), float(given), rel_tol=TOLERANCE or 0, abs_tol=TOLERANCE or 0)


with open(sys.argv[2], "rb") as file:
    answer = words(file.read())
submitted = words(sys.stdin.buffer.read())
sys.exit(42 if len(answer) == len(submitted) and all(map(agree, answer, submitted)) else 43)
