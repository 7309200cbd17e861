"""One plan on the work tree and unsaved text, for a program that is its own editor."""

from typing import NamedTuple

from relocate.commands import arguments, moving
from relocate.commands.editing.planning import origins_of, plan_on_disk
from relocate.commands.editing.unsaved import UnsavedText
from relocate.commands.settings import Settings
from relocate.core.errors import RelocateError
from relocate.core.plan import Plan
from relocate.core.snapshot import REGULAR, Snapshot
from relocate.git.patch import FileChange, file_patch
from relocate.git.repository import Repository
from relocate.git.work_tree import WorkTree


class Preview(NamedTuple):
    repository: Repository
    tree: Snapshot
    plan: Plan

    def patch(self) -> bytes:
        tree, contents = self.tree, self.plan.final_contents
        origins, changes = origins_of(self.plan, tree), []
        for path in sorted({*self.plan.pending.values(), *contents}):
            origin = origins.get(path)
            before = tree.read(origin) if origin and path in contents else None
            mode = tree.modes[origin] if origin else REGULAR
            changes.append(FileChange(origin, path, mode, before, contents.get(path)))
        changes.sort(key=lambda change: change.old is None)  # a new file may take a path that one has left
        return b"".join(file_patch(self.repository, change) for change in changes)


def preview(
    repository: Repository, request: moving.MoveRequest, chosen: Settings, unsaved: dict[str, str]
) -> Preview:
    """Text for a file outside the repository is passed over."""
    work_tree = WorkTree(repository)
    work_tree.refresh()
    buffers = {
        path: text.encode(errors="replace")
        for name, text in unsaved.items()
        if (path := arguments.repository_path(repository, name))
    }
    tree = work_tree.snapshot(UnsavedText(work_tree).texts(buffers))
    asked = moving.mapping_of(repository, tree, request)
    mapping, _ = arguments.with_exclusions(repository, tree, asked, request.exclude)
    if not mapping.renames(tree):
        raise RelocateError("every file is excluded or goes onto itself", "Check the rules and patterns.")
    return Preview(
        repository, tree, plan_on_disk(work_tree, tree, mapping, moving.options_of(repository, chosen))
    )
