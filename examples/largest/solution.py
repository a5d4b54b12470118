import sys

input()
numbers = [int(word) for word in input().split()]
if numbers.count(max(numbers)) > 1:
    print("rule value.tie", file=sys.stderr)
print(max(numbers))
