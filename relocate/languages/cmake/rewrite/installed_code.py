"""An installed CMake file goes on finding the files that are installed with it."""

from relocate.core import paths
from relocate.core.build_change import BuildChange
from relocate.core.draft import Draft
from relocate.languages.cmake.read.installed_code import installed_paths
from relocate.languages.cmake.read.reading import CMakeReading


def follow_installed_paths(old: CMakeReading, change: BuildChange, draft: Draft) -> None:
    def name_afterwards(path: str) -> str | None:
        return next(iter(change.after.installed.get(change.image(path) or "", ())), None)

    for at, holder, file in installed_paths(old.evaluation, old.installed):
        start, wanted = name_afterwards(holder), name_afterwards(file) if file else None
        if start is None or wanted is None or wanted in old.installed[file or ""]:
            continue
        spelling = paths.relative(wanted, paths.parent(start))
        if paths.encode(spelling) != old.tree.text(at.path)[at.start : at.end]:
            draft.replace(*at, spelling, "cmake", f"{file} is now installed as {wanted}")
