"""Builds with the real CMake, which detects the compilers only once."""

import shutil
from pathlib import Path

from tests.support.repos import Repo

_PROJECT = "cmake_minimum_required(VERSION 3.16)\nproject(p C CXX)\n"


class Builder:
    def __init__(self, scratch: Path) -> None:
        probe = Repo(scratch)
        probe.write({"CMakeLists.txt": _PROJECT})
        probe.run("cmake", "-S", ".", "-B", "build", "-G", "Ninja")
        (self._detected,) = (path.parent for path in scratch.glob("build/CMakeFiles/*/CMakeSystem.cmake"))
        entries = (scratch / "build/CMakeCache.txt").read_text().splitlines()
        # CMake looks for its tools, such as `ar`, only while it detects a compiler.
        kept = (":FILEPATH=", "CMAKE_PLATFORM_INFO_INITIALIZED", "CMAKE_EXECUTABLE_FORMAT")
        self._flags = [f"-D{entry}" for entry in entries if any(part in entry for part in kept)]

    def build(self, repo: Repo, directory: Path, flags: list[str]) -> None:
        shutil.copytree(self._detected, directory / "CMakeFiles" / self._detected.name)
        repo.run("cmake", "-S", ".", "-B", directory, "-G", "Ninja", *self._flags, *flags)
        repo.run("ninja", "-C", directory)
