import sys


def main(arguments: list[str]) -> int:
    options = set()
    while arguments and arguments[0].startswith("-"):
        options.add(arguments.pop(0))
    if len(arguments) != 2 or not options <= {"-i", "-v", "-n"}:
        print("usage: grep [-i] [-v] [-n] WORD FILE", file=sys.stderr)
        return 2
    word, name = arguments
    try:
        with open(name) as file:
            lines = file.read().splitlines()
    except OSError as error:
        print(error, file=sys.stderr)
        return 2
    status = 1
    for number, line in enumerate(lines, 1):
        holds = word.lower() in line.lower() if "-i" in options else word in line
        if holds != ("-v" in options):
            print(f"{number}:{line}" if "-n" in options else line)
            status = 0
    return status


sys.exit(main(sys.argv[1:]))
