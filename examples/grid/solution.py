"""Prints the mean of each column."""

rows, _ = map(int, input().split())
grid = [[float(word) for word in input().split()] for _ in range(rows)]
print(*(f"{sum(column) / rows:.6f}" for column in zip(*grid)))
