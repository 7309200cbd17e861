"""One configured build: its targets, its compile commands, and the headers that each of those reads."""

import json
import os
import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from relocate.core import paths
from relocate.verify.scratch import run

_SHOWN_LINES = 25
# The flags that send the compiler's answer to a file, with the number of words that each takes.
_OUTPUT_FLAGS = {"-o": 1, "-MF": 1, "-MQ": 1, "-MT": 1, "-MD": 0, "-MMD": 0}


class ConfigureError(Exception):
    """Its text is what the build system said."""


@dataclass
class ConfiguredTarget:
    sources: set[str] = field(default_factory=set)
    include_directories: set[str] = field(default_factory=set)
    # Those that the build system adds unasked. They may change, if the same headers are read.
    implicit_directories: set[str] = field(default_factory=set)

    @property
    def search_path(self) -> set[str]:
        return self.include_directories | self.implicit_directories


def read_json(file: Path) -> Any:
    return json.loads(paths.decode(file.read_bytes()))


class Build(ABC):
    """Its paths are repository paths; those in the build directory start with BUILD_TREE."""

    system: ClassVar[str]
    program: ClassVar[str]
    entry_file: ClassVar[str]
    # Its output matters from the line that holds this.
    error_mark: ClassVar[str]

    def __init__(self, source: Path) -> None:
        self.source, self.binary = source, source.with_name("build")
        self.targets: dict[str, ConfiguredTarget] = {}
        self.compilations: dict[tuple[str, str], dict[str, Any]] = {}

    def configure(self, project: str, definitions: Sequence[str]) -> None:
        command = self._prepare(self.source / project) + [f"-D{definition}" for definition in definitions]
        done = run(command, self.source)
        if done.returncode:
            said = self.without_scratch(paths.decode(done.stdout + done.stderr))
            start = said.rfind("\n", 0, max(said.find(self.error_mark), 0)) + 1
            lines = [line for line in said[start:].splitlines() if line.strip()]
            raise ConfigureError("\n".join(lines[:_SHOWN_LINES]))
        self._read_targets(self.source / project)
        database = self.binary / "compile_commands.json"
        for entry in read_json(database) if database.exists() else ():
            target, source = self._target_of(entry), self.name(Path(entry["directory"], entry["file"]))
            if target and source:
                self.compilations[target, source] = entry

    @abstractmethod
    def _prepare(self, project: Path) -> list[str]:
        """Returns the command that configures the project."""

    @abstractmethod
    def _read_targets(self, project: Path) -> None: ...

    @abstractmethod
    def _target_of(self, compilation: dict[str, Any]) -> str | None: ...

    def without_scratch(self, text: str) -> str:
        text = text.replace(f"{self.source}{os.sep}", "").replace(f"../{self.source.name}/", "")
        return text.replace(str(self.binary), "<build>")

    def name(self, place: Path) -> str | None:
        """None for a place outside both directories."""
        place = Path(os.path.normpath(place))
        for top, prefix in ((self.source, ""), (self.binary, paths.BUILD_TREE)):
            if place.is_relative_to(top):
                return paths.join(prefix, place.relative_to(top).as_posix())
        return None

    def headers_read(self, target: str, source: str) -> set[str] | str:
        """The project's files that compiling a source reads, or else the compiler's complaint."""
        entry = self.compilations[target, source]
        words = shlex.split(entry["command"], posix=os.name != "nt")
        if "-o" not in words:
            return "this compiler cannot list the headers that it reads"
        for flag, taken in _OUTPUT_FLAGS.items():
            if flag in words:
                del words[words.index(flag) : words.index(flag) + 1 + taken]
        # -MG lets it pass over headers that only a real build would generate.
        done = run([*words, "-M", "-MG"], Path(entry["directory"]))
        if done.returncode:
            return self.without_scratch(paths.decode(done.stderr)).strip()
        # The answer is a Make rule: the object file, and then what it depends on, in Make's escapes.
        listed = re.findall(r"(?:\\ |\S)+", paths.decode(done.stdout).replace("\\\n", " "))[1:]
        places = (Path(entry["directory"], re.sub(r"\\([ #])|\$(\$)", r"\1\2", word)) for word in listed)
        return {name for place in places if place.exists() and (name := self.name(place.resolve()))}
