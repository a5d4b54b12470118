#!/usr/bin/env python3
"""Compares word by word, after removing what is to be ignored, or number by number."""

import json
import math
import re
import sys
from decimal import Decimal

ONLY_NUMBERS, IGNORE_CASE, TOLERANCE, ROUNDING, IGNORED = json.loads("[false, false, null, false, []]")
NUMBER = re.compile(r"(?i)[-+]?(?:(?:\d+(?:\.\d+)?|\B\.\d+)(?:e[-+]?\d+)?|\b(?:inf|infinity|nan)\b)")
DECIMAL = re.compile(r"-?\d+\.\d+")


def words(output: bytes) -> list[str]:
    text = output.decode("utf-8", "replace")
    for pattern in IGNORED:
        text = re.sub(pattern, "", text, flags=re.MULTILINE)
    if IGNORE_CASE:
        text = text.lower()
    return NUMBER.findall(text) if ONLY_NUMBERS else text.split()


def is_rounded_alike(right: str, given: str) -> bool:
    places = len(right.partition(".")[2])
    if not (DECIMAL.fullmatch(right) and DECIMAL.fullmatch(given)) or places != len(given.partition(".")[2]):
        return right == given
    return abs(Decimal(right) - Decimal(given)) <= max(Decimal(10) ** -places, abs(Decimal(right)) / 10**6)


def agree(right: str, given: str) -> bool:
    if right == given:
        return True
    if (
        ROUNDING
        and NUMBER.sub("0", right) == NUMBER.sub("0", given)
        and all(map(is_rounded_alike, NUMBER.findall(right), NUMBER.findall(given)))
    ):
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
