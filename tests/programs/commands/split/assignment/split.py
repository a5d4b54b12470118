import sys

size = int(sys.argv[1])
with open(sys.argv[2], "rb") as file:
    data = file.read()
starts = range(0, len(data), size)
for number, start in enumerate(starts):
    with open(f"part-{number:03}.bin", "wb") as file:
        file.write(data[start : start + size])
print(len(starts))
