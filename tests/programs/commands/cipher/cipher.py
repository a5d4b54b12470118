import sys


def is_letter(c: str) -> bool:
    return "a" <= c <= "z" or "A" <= c <= "Z"


def is_key(text: str) -> bool:
    for c in text:
        if not is_letter(c):
            return False
    return len(text) > 0


if len(sys.argv) != 2 or not is_key(sys.argv[1]):
    print("Usage: cipher KEY")
    sys.exit(1)

key = sys.argv[1].lower()
line = sys.stdin.readline().rstrip("\n")
result = ""
used = 0
for c in line:
    if is_letter(c):
        base = ord("A") if c.isupper() else ord("a")
        shift = ord(key[used % len(key)]) - ord("a")
        result += chr(base + (ord(c) - base + shift) % 26)
        used += 1
    else:
        result += c
print(result)
