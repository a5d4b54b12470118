"""What a case with arguments and two files costs, against one on standard input."""

from pathlib import Path

from measure import medians

CASES = (200, 5200)
INPUT = '[input]\nnumbers = "{1..9 words x}"\nx = "1..99999"\n'
KEYS = {
    "plain": f'{INPUT}start = "{{x}}\\n{{numbers}}\\n{{numbers}}\\n"\n',
    "command": 'args = "{x} a.txt b.txt"\n[data]\n"a.txt" = "{numbers}\\n"\n"b.txt" = "{numbers}\\n"\n' + INPUT,
}
C = """#include <stdio.h>
#include <stdlib.h>
static long sum(FILE *file) { long all = 0, x; while (fscanf(file, "%ld", &x) == 1) all += x; return all; }
int main(int n, char **words) {
    printf("%ld\\n", n < 4 ? sum(stdin) : atol(words[1]) + sum(fopen(words[2], "r")) + sum(fopen(words[3], "r")));
}
"""
PYTHON = """import sys
words = sys.argv[1:]
text = " ".join([words[0], *(open(name).read() for name in words[1:])]) if words else sys.stdin.read()
print(sum(map(int, text.split())))
"""
JAVA = """import java.nio.file.*;
public class Sum {
    public static void main(String[] words) throws Exception {
        String text = words.length == 0 ? new String(System.in.readAllBytes())
            : words[0] + " " + Files.readString(Path.of(words[1])) + Files.readString(Path.of(words[2]));
        long sum = 0;
        for (String word : text.trim().split("\\\\s+")) sum += Long.parseLong(word);
        System.out.println(sum);
    }
}
"""


def commands(binary: Path, work: Path) -> None:
    for name, keys in KEYS.items():
        (work / name).mkdir()
        (work / name / "sum.c").write_text(C)
        (work / name / "assignment.toml").write_text(f'name = "{name}"\nreference = "sum.c"\n{keys}')
    for file, source in {"sum.c": C, "sum.py": PYTHON, "Sum.java": JAVA}.items():
        (work / file).write_text(source)
        checks: list[list[str | Path]] = [
            [binary, "check", work / file, "--assignment", work / name, "--io", "stdio", "--cases", str(cases)]
            for name in KEYS
            for cases in CASES
        ]
        few, many, few_commands, many_commands = medians(checks, 5)
        ratio = (many_commands - few_commands) / (many - few)
        print(f"{file}: a case with arguments and two files takes {ratio:.2f} times one on standard input")
