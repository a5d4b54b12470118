import sys
from pathlib import Path


def reject(why: str) -> None:
    Path(sys.argv[3], "teammessage.txt").write_text(why)
    sys.exit(43)


n, secret = map(int, Path(sys.argv[1]).read_text().split())
print(n, flush=True)
for _ in range(10):
    line = sys.stdin.buffer.readline(20).strip()
    if not line.isdigit() or not 1 <= int(line) <= n:
        reject(f"A guess must be a number from 1 to {n}.")
    if int(line) == secret:
        print("correct", flush=True)
        sys.exit(42)
    print("higher" if int(line) < secret else "lower", flush=True)
reject("Ten guesses are used up.")
