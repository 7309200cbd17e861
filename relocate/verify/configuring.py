"""Configures a snapshot, and reads the result through CMake's File API."""

import json
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from relocate.core import paths
from relocate.core.snapshot import EXECUTABLE, SUBMODULE, SYMLINK, Snapshot

_SHOWN_LINES = 25


class ConfigureError(Exception):
    """Its text is what CMake said."""


@dataclass
class ConfiguredTarget:
    sources: set[str] = field(default_factory=set)
    include_directories: set[str] = field(default_factory=set)


class Build:
    """Its paths are repository paths; those in the build directory start with BUILD_TREE."""

    def __init__(self, scratch: Path) -> None:
        self.source, self.binary = scratch / "source", scratch / "build"
        self.targets: dict[str, ConfiguredTarget] = {}
        self.compilations: dict[tuple[str, str], dict[str, Any]] = {}

    def export(self, tree: Snapshot, checkouts: dict[str, Path]) -> None:
        """`checkouts` says where each submodule's files can be copied from."""
        for path, mode in tree.modes.items():
            place = self.source / path
            place.parent.mkdir(parents=True, exist_ok=True)
            if mode == SUBMODULE and checkouts[path].is_dir():
                shutil.copytree(checkouts[path], place, symlinks=True, ignore=shutil.ignore_patterns(".git"))
            elif mode == SYMLINK:
                place.symlink_to(tree.links[path])
            elif mode != SUBMODULE:
                place.write_bytes(tree.read(path))
                place.chmod(0o755 if mode == EXECUTABLE else 0o644)

    def configure(self, project: str, definitions: Sequence[str]) -> None:
        query = self.binary / ".cmake/api/v1/query"
        query.mkdir(parents=True)
        (query / "codemodel-v2").touch()
        command = ["cmake", "-S", str(self.source / project), "-B", str(self.binary)]
        command += ["-G", "Ninja"] if shutil.which("ninja") and "CMAKE_GENERATOR" not in os.environ else []
        command += ["-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *(f"-D{definition}" for definition in definitions)]
        done = _run(command, self.source)
        if done.returncode:
            said = self._without_scratch(paths.decode(done.stderr or done.stdout))
            lines = [line for line in said[max(said.find("CMake Error"), 0) :].splitlines() if line.strip()]
            raise ConfigureError("\n".join(lines[:_SHOWN_LINES]))
        self._read_targets(self.source / project)
        self._read_compilations()

    def _without_scratch(self, text: str) -> str:
        return text.replace(f"{self.source}{os.sep}", "").replace(str(self.binary), "<build>")

    def name(self, place: Path) -> str | None:
        """None for a place outside both directories."""
        place = Path(os.path.normpath(place))
        for top, prefix in ((self.source, ""), (self.binary, paths.BUILD_TREE)):
            if place.is_relative_to(top):
                return paths.join(prefix, place.relative_to(top).as_posix())
        return None

    def _read_targets(self, project: Path) -> None:
        reply = self.binary / ".cmake/api/v1/reply"

        def read(name: str) -> Any:
            return json.loads(paths.decode((reply / name).read_bytes()))

        index = read(max(path.name for path in reply.glob("index-*.json")))
        for listed in read(index["reply"]["codemodel-v2"]["jsonFile"])["configurations"][0]["targets"]:
            described = read(listed["jsonFile"])
            sources = (self.name(project / source["path"]) for source in described.get("sources", []))
            groups = described.get("compileGroups", [])
            roots = (self.name(Path(root["path"])) for group in groups for root in group.get("includes", []))
            self.targets[described["name"]] = ConfiguredTarget(
                {path for path in sources if path and not path.endswith(".rule")},
                {path for path in roots if path is not None},
            )

    def _read_compilations(self) -> None:
        database = self.binary / "compile_commands.json"
        if not database.exists():
            return
        for entry in json.loads(paths.decode(database.read_bytes())):
            target = re.search(r"CMakeFiles[/\\]([^/\\]+)\.dir[/\\]", entry["command"])
            if target and (source := self.name(Path(entry["directory"], entry["file"]))):
                self.compilations[target[1], source] = entry

    def headers_read(self, target: str, source: str) -> set[str] | str:
        """The project's files that compiling a source reads, or else the compiler's complaint."""
        entry = self.compilations[target, source]
        words = shlex.split(entry["command"], posix=os.name != "nt")
        if "-o" not in words:
            return "this compiler cannot list the headers that it reads"
        del words[words.index("-o") : words.index("-o") + 2]
        # -MG lets it pass over headers that only a real build would generate.
        done = _run([*words, "-M", "-MG"], Path(entry["directory"]))
        if done.returncode:
            return self._without_scratch(paths.decode(done.stderr)).strip()
        # The answer is a Make rule: the object file, and then what it depends on, in Make's escapes.
        listed = re.findall(r"(?:\\ |\S)+", paths.decode(done.stdout).replace("\\\n", " "))[1:]
        places = (Path(entry["directory"], re.sub(r"\\([ #])|\$(\$)", r"\1\2", word)) for word in listed)
        return {name for place in places if place.exists() and (name := self.name(place.resolve()))}


def _run(command: list[str], directory: Path) -> subprocess.CompletedProcess[bytes]:
    # Under a git hook, these would point the project's own git commands at the real repository.
    env = {
        name: value
        for name, value in os.environ.items()
        if name not in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")
    }
    return subprocess.run(
        command, cwd=directory, env=env, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
