"""The model-written test programs under tests/programs, and their one-fault variants."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
SOURCES = {
    "c": "tritree/c/solution.c",
    "c-subtle": "tritree/c-subtle/solution.c",
    "c-odd": "tritree/c-odd/solution.c",
    "c-recursive": "tritree/c-recursive/solution.c",
    "python": "tritree/python/solution.py",
    "java": "tritree/java/Solution.java",
    "cpp": "tritree/cpp/solution.cpp",
    "plates": "plates/python/solution.py",
    "nary": "nary/python/solution.py",
    "c-fresh": "tritree/c-fresh/solution.c",
    "java-fresh": "tritree/java-fresh/Solution.java",
    "python-fresh": "tritree/python-fresh/solution.py",
    "plates-fresh": "plates/c-fresh/solution.c",
    "nary-fresh": "nary/c-fresh/solution.c",
}


@dataclass(frozen=True)
class Fault:
    name: str
    groups: tuple[str, ...]
    field: bool
    edits: tuple[tuple[str, str], ...]


class Subject:
    def __init__(self, name: str) -> None:
        self.path = PROJECT / "tests/programs" / SOURCES[name]
        self.assignment = SOURCES[name].split("/")[0]
        table = tomllib.loads(self.path.with_name("faults.toml").read_text())
        self.faults = [
            Fault(
                entry["name"],
                tuple(entry.get("groups", ())),
                entry.get("field", False),
                tuple((edit["find"], edit["replace"]) for edit in entry["edits"]),
            )
            for entry in table["fault"]
        ]

    def source_with(self, faults: list[Fault]) -> str | None:
        """None if the faults change the same place."""
        source = self.path.read_text()
        for find, replace in (edit for fault in faults for edit in fault.edits):
            if source.count(find) != 1:
                return None
            source = source.replace(find, replace)
        return source

    def edited(self, find: str, replace: str) -> str:
        source = self.source_with([Fault("", (), False, ((find, replace),))])
        if source is None:
            raise ValueError(f"{self.path} does not have `{find}` exactly once")
        return source
