def search(x: int, seq: list[int]) -> int:
    """The first place at which x could stand in the sorted list.

    >>> search(3, [1, 5, 10])
    1
    >>> search(-5, [-5, -1, 3, 3, 7])
    0
    """
    return sum(item < x for item in seq)


def dedup(seq: list[int]) -> list[int]:
    """The items in their order, each once."""
    return list(dict.fromkeys(seq))
