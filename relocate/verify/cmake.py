"""Configures a CMake project, and reads the result through CMake's File API."""

import os
import re
import shutil
from pathlib import Path
from typing import Any

from relocate.verify.builds import Build, ConfiguredTarget, read_json


class CMakeBuild(Build):
    system, program, entry_file, error_mark = "CMake", "cmake", "CMakeLists.txt", "CMake Error"

    def _prepare(self, project: Path) -> list[str]:
        query = self.binary / ".cmake/api/v1/query"
        query.mkdir(parents=True)
        (query / "codemodel-v2").touch()
        command = ["cmake", "-S", str(project), "-B", str(self.binary), "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
        uses_ninja = shutil.which("ninja") and "CMAKE_GENERATOR" not in os.environ
        return [*command, "-G", "Ninja"] if uses_ninja else command

    def _read_targets(self, project: Path) -> None:
        reply = self.binary / ".cmake/api/v1/reply"
        index = read_json(max(reply.glob("index-*.json")))
        model = read_json(reply / index["reply"]["codemodel-v2"]["jsonFile"])
        for listed in model["configurations"][0]["targets"]:
            described = read_json(reply / listed["jsonFile"])
            sources = (self.name(project / source["path"]) for source in described.get("sources", []))
            groups = described.get("compileGroups", [])
            roots = (self.name(Path(root["path"])) for group in groups for root in group.get("includes", []))
            self.targets[described["name"]] = ConfiguredTarget(
                {path for path in sources if path and not path.endswith(".rule")},
                {path for path in roots if path is not None},
            )

    def _target_of(self, compilation: dict[str, Any]) -> str | None:
        found = re.search(r"CMakeFiles[/\\]([^/\\]+)\.dir[/\\]", compilation["command"])
        return found[1] if found else None
