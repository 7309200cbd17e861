"""Configures a Meson project, and reads the result from its introspection files."""

from pathlib import Path
from typing import Any

from relocate.core import compiler_flags
from relocate.verify.builds import Build, ConfiguredTarget, read_json


class MesonBuild(Build):
    system, program, entry_file, error_mark = "Meson", "meson", "meson.build", "ERROR"

    def __init__(self, source: Path) -> None:
        super().__init__(source)
        self._by_object_directory: dict[Path, str] = {}

    def _prepare(self, project: Path) -> list[str]:
        return ["meson", "setup", str(self.binary), str(project)]

    def _read_targets(self, project: Path) -> None:
        """Targets of one name count as one: Meson tells them apart by their directory, which may move."""
        for described in read_json(self.binary / "meson-info/intro-targets.json"):
            target = self.targets.setdefault(described["name"], ConfiguredTarget())
            home = self.name(Path(described["defined_in"]).parent)
            for output in described["filename"]:
                self._by_object_directory[self.binary / f"{output}.p"] = described["name"]
            for group in described["target_sources"]:
                files = (*group.get("sources", ()), *group.get("generated_sources", ()))
                target.sources.update(filter(None, (self.name(self.binary / file) for file in files)))
                for flag, value in compiler_flags.parse(group.get("parameters", ())):
                    if flag.is_root and (root := self.name(self.binary / value)) is not None:
                        (target.implicit_directories if root == home else target.include_directories).add(
                            root
                        )

    def _target_of(self, compilation: dict[str, Any]) -> str | None:
        return self._by_object_directory.get(Path(compilation["directory"], compilation["output"]).parent)
