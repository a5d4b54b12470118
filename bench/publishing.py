"""How `report` and `export feedback` grow with the class."""

import json
import shutil
import statistics
import subprocess
from pathlib import Path

from measure import Cost, cost
from subjects import Subject

SIZES, PROGRAMS, ROUNDS = (200, 2000), 10, 5


def grade_a_few(binary: Path, work: Path) -> Path:
    """Grades programs with one fault each, as a Moodle download."""
    subject = Subject("c")
    faults = [fault for fault in subject.faults if not fault.name.endswith("-hangs")]
    for number, fault in enumerate(faults[:PROGRAMS]):
        folder = work / f"class/Student_{number}_assignsubmission_file"
        folder.mkdir(parents=True)
        (folder / "tree.c").write_text(subject.source_with([fault]) or "")
    (work / "course.toml").write_text("cases = 100\n[late]\nflat = 10\n")
    command: list[str | Path] = [binary, "grade", "class", "--out", "few", "--config", "course.toml"]
    subprocess.run(command, cwd=work, check=True, capture_output=True)
    return work / "few"


def multiply(few: Path, folder: Path, students: int) -> None:
    """Copies the results under new names. A tenth are late, and another tenth adjusted."""
    reports = [json.loads(path.read_text()) for path in sorted((few / "results").glob("*.json"))]
    (folder / "results").mkdir(parents=True)
    keys, roster = [], ["Identifier,Full name,Grade,Maximum Grade,Feedback comments"]
    for number in range(students):
        report, name, key = reports[number % len(reports)], f"Given{number} Family{number}", f"student-{number}"
        report["student"] |= {
            "key": key,
            "name": name,
            "ids": [f"Participant {number}"],
            "late": number % 10 == 0,
            "return_to": f"{name}_{number}_assignsubmission_file/",
        }
        (folder / f"results/{key}.json").write_text(json.dumps(report, indent=2))
        keys.append(key)
        roster.append(f"Participant {number},{name},,20,")
    grading = json.loads((few / "grading.json").read_text()) | {"students": keys}
    (folder / "grading.json").write_text(json.dumps(grading))
    (folder / "export.csv").write_text("\n".join(roster) + "\n")
    rows = [f"{key},5,Well explained." for key in keys[1::10]]
    (folder / "adjustments.csv").write_text("\n".join(["student,change,comment", *rows]) + "\n")


def publishing(binary: Path, work: Path) -> None:
    few = grade_a_few(binary, work)
    commands = {
        "report": ["report", ".", "--gradebook", "export.csv", "--column", "Grade"],
        "export feedback": ["export", "feedback", ".", "--out", "feedback.zip"],
    }
    costs: dict[tuple[str, int], list[Cost]] = {}
    # The sizes take turns, and each round starts from a folder with no page in it.
    for _ in range(ROUNDS):
        for students in SIZES:
            multiply(few, work / "many", students)
            for name, words in commands.items():
                costs.setdefault((name, students), []).append(cost([binary, *words], work / "many"))
            shutil.rmtree(work / "many")
    print(f"\nPublishing: {SIZES[0]} against {SIZES[1]} students, medians of {ROUNDS}")
    for name in commands:
        small, large = (statistics.median(one.seconds for one in costs[name, size]) for size in SIZES)
        print(f"  {name}: {small:.2f} s and {large:.2f} s, {large / small:.1f} times")
