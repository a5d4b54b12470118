"""Called as a Kattis output validator: INPUT ANSWER FEEDBACK_FOLDER, with the output on standard input."""

import sys
from pathlib import Path

_, target, *numbers = Path(sys.argv[1]).read_text().split()
words = sys.stdin.buffer.read().decode(errors="replace").split()
if Path(sys.argv[2]).read_text().split() == ["none"]:
    sys.exit(42 if words == ["none"] else 43)
if len(words) == len(set(words) & set(numbers)) == 2 and sum(map(int, words)) == int(target):
    sys.exit(42)
Path(sys.argv[3], "judgemessage.txt").write_text(f"Two different numbers of the list must add up to {target}.")
sys.exit(43)
