"""Prints two of the numbers that add up to the target, or `none`."""

_, target = map(int, input().split())
numbers = [int(word) for word in input().split()]
pairs = [f"{one} {target - one}" for one in numbers if target - one in numbers and 2 * one != target]
print(pairs[0] if pairs else "none")
