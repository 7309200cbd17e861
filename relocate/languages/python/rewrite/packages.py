"""Gives an `__init__.py` to each directory that a move makes a package."""

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.core.plan import EditKind
from relocate.languages.python import files
from relocate.languages.python.read.layout import Layout, is_named_like_a_root


def create_packages(draft: Draft, layout: Layout) -> None:
    """`layout` is that of the old tree."""
    move, decided = draft.move, set[str]()
    for old, new in sorted(move.files.items()):
        if not files.is_module(new) or not files.is_module(old):
            continue
        wanted = _missing_packages(draft, layout, old) if paths.parent(new) not in decided else []
        decided.add(paths.parent(new))
        left_behind = paths.parent(old)
        if files.is_init(old) and _is_orphaned(draft, left_behind):
            wanted.append(left_behind)
        # Imports work without the file, so its absence stops a commit only where a wheel needs it.
        is_needed = wanted and (
            not move.is_made(old) or any(each.ships(old) for each in layout.distributions)
        )
        kind: EditKind = "import" if is_needed else "mention"
        for directory in wanted:
            init = paths.child(
                directory,
                files.INIT + (".pyi" if old.endswith(".pyi") and not _has_code(layout, old) else ".py"),
            )
            if not move.new.has_untracked(init):
                draft.create(init, b"", kind, f"{directory} is a package, like its neighbours")


def _has_code(layout: Layout, stub: str) -> bool:
    return paths.child(paths.parent(stub), files.INIT + ".py") in layout.tree


def _is_orphaned(draft: Draft, directory: str) -> bool:
    """Has a package lost its `__init__.py`, and kept other modules?"""
    tree = draft.move.new
    return (
        not files.init_of(tree, directory)
        and bool(directory)
        and any(map(files.is_module, tree.under(directory)))
    )


def _missing_packages(draft: Draft, layout: Layout, old: str) -> list[str]:
    """The new directories above a moved module that should be packages."""
    move, home = draft.move, paths.parent(old)
    above = list(paths.ancestors(move.file(old)))
    fresh = [each for each in above if each and not _held_modules(draft, each)]
    # A directory that moves whole was a package, or did without.
    arrived = {move.directory(each) for each in paths.ancestors(old) if not move.new.is_directory(each)}
    lacking = [each for each in fresh if each not in arrived and not files.init_of(move.new, each)]
    if not lacking:
        return []
    outer = paths.parent(lacking[-1])
    if files.init_of(move.new, outer):
        return lacking
    root = move.directory(layout.root_of(home).directory)
    is_new_root = any(map(is_named_like_a_root, fresh)) or any(
        paths.child(each, name) in move.new for each in fresh for name in files.PACKAGING_FILES
    )
    is_packaged = layout.is_package(home) and not files.is_test(move.file(old))
    return lacking if outer == root and is_packaged and not is_new_root else []


def _held_modules(draft: Draft, directory: str) -> bool:
    """Was it there before? Inside a package, a directory of data alone does not count."""
    before = draft.move.before
    if not before.is_directory(directory):
        return False
    return not files.init_of(before, paths.parent(directory)) or any(
        map(files.is_module, before.under(directory))
    )
