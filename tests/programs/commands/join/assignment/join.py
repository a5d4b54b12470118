import sys

with open("people.csv") as file:
    people = [line.strip().split(",") for line in list(file)[1:]]
names = {int(key): name for key, name in people}
if len(names) < len(people):
    print("skip", file=sys.stderr)
totals: dict[int, int] = {}
with open("scores.csv") as file:
    for line in list(file)[1:]:
        key, score = map(int, line.split(","))
        totals[key] = totals.get(key, 0) + score
with open("joined.csv", "w") as file:
    print("id,name,total", file=file)
    for key in sorted(totals.keys() & names.keys()):
        print(key, names[key], totals[key], sep=",", file=file)
