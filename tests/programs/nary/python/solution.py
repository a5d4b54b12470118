"""A right solution of nary (model-written). It reads one level at a time."""

import sys


def main() -> None:
    tokens = sys.stdin.read().split()
    if not tokens or tokens[0] == "null":
        return
    level = [int(tokens[0])]
    position = 1
    while level:
        print(" ".join(str(value) for value in level))
        below: list[int] = []
        for _ in level:
            # The end of the input closes every open list.
            while position < len(tokens) and tokens[position] != "#":
                below.append(int(tokens[position]))
                position += 1
            position += 1
        level = below


if __name__ == "__main__":
    main()
