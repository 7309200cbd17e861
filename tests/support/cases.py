"""Reads `*.cases` files. tests/cases/README.md describes the format."""

import re
import shlex
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

_CASE_HEADER = re.compile(r"^=== (.*)\n", re.MULTILINE)
_FILE_HEADER = re.compile(r"-- (?P<old>.+?)(?: => (?P<new>.+?))?(?: \[(?P<traits>[\w -]+)\])? --")
_CHANGE = re.compile(r"«([^«»|]*)\|([^«»]*)»")
_PROJECT = re.compile(r"^@project (.+)$", re.MULTILINE)
_ENCODINGS = {"utf-8-sig", "utf-16", "latin-1", "gbk", "shift-jis"}
_TRAITS = {"crlf", "no-eol", "exec", "symlink", "untracked", *_ENCODINGS}
_JUDGES = {"exact", "build", "dirty", "none"}
_NO_FILE = "-"


class Side(IntEnum):
    BEFORE = 0
    AFTER = 1


@dataclass
class CaseFile:
    names: tuple[str, str]
    traits: set[str]
    template: str = ""

    def name(self, side: Side) -> str | None:
        return None if self.names[side] == _NO_FILE else self.names[side]

    def content(self, side: Side) -> bytes:
        text = _CHANGE.sub(lambda change: change.groups()[side], self.template)
        text = _PROJECT.sub(r"cmake_minimum_required(VERSION 3.16)\nproject(p \1)", text)
        if not self.traits.isdisjoint({"no-eol", "symlink"}):
            text = text.rstrip("\n")
        if "crlf" in self.traits:
            text = text.replace("\n", "\r\n")
        (encoding,) = self.traits & _ENCODINGS or {"utf-8"}
        return text.replace("␍", "\r").replace("␀", "\0").encode(encoding)

    def write(self, root: Path, side: Side) -> None:
        name = self.name(side)
        if name is None:
            return
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if "symlink" in self.traits:
            path.symlink_to(self.content(side).decode())
        else:
            path.write_bytes(self.content(side))
            path.chmod(0o755 if "exec" in self.traits else 0o644)


@dataclass
class Command:
    line: str
    statuses: set[int] = field(default_factory=lambda: {0})
    says: list[str] = field(default_factory=list)
    # Every finding, as "path:line severity code". None if the case does not list them.
    finds: list[str] | None = None


@dataclass
class Case:
    name: str
    commands: list[Command] = field(default_factory=list)
    files: list[CaseFile] = field(default_factory=list)
    judges: set[str] = field(default_factory=lambda: {"exact"})
    cmake_flags: list[str] = field(default_factory=list)
    # Programs without which it cannot be run for real.
    needs: list[str] = field(default_factory=list)


def read_cases(path: Path) -> list[Case]:
    _, *parts = _CASE_HEADER.split(path.read_text(encoding="utf-8"))
    return [_case(f"{path.stem}/{name}", body) for name, body in zip(parts[::2], parts[1::2], strict=True)]


def all_cases() -> list[Case]:
    folder = Path(__file__).parent.parent / "cases"
    return [case for path in sorted(folder.glob("*.cases")) for case in read_cases(path)]


def _case(name: str, body: str) -> Case:
    case = Case(name)
    for line in body.rstrip("\n").split("\n"):
        if header := _FILE_HEADER.fullmatch(line):
            traits = set((header["traits"] or "").split())
            assert traits <= _TRAITS, f"{name}: unknown trait in {line}"
            case.files.append(CaseFile((header["old"], header["new"] or header["old"]), traits))
        elif case.files:
            case.files[-1].template += line + "\n"
        else:
            _read_instruction(case, line)
    assert case.judges <= _JUDGES, f"{name}: unknown judge in {case.judges}"
    return case


def _read_instruction(case: Case, line: str) -> None:
    """A line that is no instruction describes the case."""
    match line.strip().split(" ", 1):
        case ["$", command]:
            case.commands.append(Command(command))
        case ["exit", statuses]:
            case.commands[-1].statuses = set(map(int, statuses.split()))
        case ["says", pattern]:
            case.commands[-1].says.append(pattern)
        case ["finds", finding] if case.commands:
            command = case.commands[-1]
            command.finds = (command.finds or []) + ([] if finding == "nothing" else [finding])
        case ["judge:", judges]:
            case.judges = set(judges.split())
        case ["needs:", programs]:
            case.needs = programs.split()
        case ["cmake:", flags]:
            case.cmake_flags = shlex.split(flags)
