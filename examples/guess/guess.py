low, high = 1, int(input())
while True:
    middle = (low + high) // 2
    print(middle, flush=True)
    reply = input()
    if reply == "correct":
        break
    low, high = (middle + 1, high) if reply == "higher" else (low, middle - 1)
