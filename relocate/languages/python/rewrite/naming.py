"""Gives each module the name that it has after a move, as seen from the file that names it."""

import keyword
from collections.abc import Iterable, Iterator

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.plan import Severity
from relocate.core.snapshot import Overlay, Snapshot
from relocate.languages.python import files
from relocate.languages.python.read.citations import Cited, resolved
from relocate.languages.python.read.distributions import SETTINGS_FILES, Root
from relocate.languages.python.read.holders import Citation
from relocate.languages.python.read.layout import Trust
from relocate.languages.python.read.resolver import Module, Resolution, Resolver
from relocate.languages.python.rewrite.renaming import Followed, Renaming
from relocate.languages.python.syntax.imports import Name


def new_layout(draft: Draft) -> Snapshot:
    """The moved tree with the edits that decide where imports start. The imports are as they were written."""
    edited = {
        path: text
        for path, text in draft.contents().items()
        if path.endswith(SETTINGS_FILES) or (b"sys.path" in text and not files.is_init(path))
    }
    return Overlay(draft.move.new, contents=edited | draft.created)


def is_importable(parts: Iterable[str]) -> bool:
    return all(part.isidentifier() and not keyword.iskeyword(part) for part in parts)


def _steps(path: str) -> tuple[str, ...]:
    return tuple(filter(None, path.split("/")))


class _NoNameError(Exception):
    """No import can spell a module. The text says why, and what to do."""


class Naming(Renaming):
    def __init__(self, draft: Draft, old: Resolver, cited: Iterable[Cited] = ()) -> None:
        """`cited` are the names in the old tree, which tell what is imported and what is passed on."""
        self._draft, self._move, self.old, self.new = draft, draft.move, old, Resolver(new_layout(draft))
        found = [each.found for each in cited if each.found]
        self._imported = {module.path for each in found for module in each.modules}
        self._exported = {pair for each in found for pair in self._aliases(each)}

    def _aliases(self, found: Resolution) -> Iterator[tuple[str, str]]:
        for index, step in enumerate(found.steps):
            part = found.name.parts[index]
            if step.is_alias and (bound := self.old.binding(found.first(index).target, part)):
                yield bound[0], part

    def is_exported(self, path: str, name: str) -> bool:
        return (path, name) in self._exported

    def image(self, module: Module) -> Module | None:
        """None if it is deleted or scattered, or no longer a module."""
        path = self._move.path(module.path)
        if path is None or not module.has_file:
            return None if path is None else Module.of_directory(path)
        if module.path.endswith(files.PROTO):
            ending = module.location.removeprefix(files.location(module.path))
            return Module(path, files.location(path) + ending)
        return Module.of_file(path) if files.is_module(path) else None

    def follow(self, citation: Citation, is_run: bool) -> Followed | None:
        found = resolved(self.old, citation)
        if found is None:
            return None
        try:
            return self._through_attributes(citation, found)
        except _NoNameError as problem:
            if problem.args:
                severity: Severity = "error" if is_run else "note"
                self._draft.report(citation.holder, citation.span[0], severity, Code.IMPORT, str(problem))
            return None

    def _through_attributes(self, citation: Citation, found: Resolution) -> Followed:
        """An alias keeps its name, and so does the package that a build writes a module into."""
        count = next(
            (i for i, step in enumerate(found.steps) if step.is_alias or step.is_placed), found.depth
        )
        head = found.first(count)
        followed = self._direct(citation, head) if head.modules else Followed((), 0, False)
        for index, step in enumerate(found.steps[count:], count):
            part, image = found.name.parts[index], self._known_image(step.module)
            parts: tuple[str, ...] = (part,) if step.is_alias else (paths.name(image.location),)
            if not step.is_alias and not step.is_placed:
                owner = self._known_image(found.steps[index - 1].module).location
                if not paths.is_within(image.location, owner):
                    followed = self._absolute(citation, found, step.module)
                    continue
                parts = tuple(paths.below(image.location, owner).split("/"))
            if parts != (part,):
                followed = followed._replace(is_stale=True, reason=paths.fate(step.module.path, image.path))
            followed = followed._replace(parts=followed.parts + parts, depth=followed.depth + step.is_placed)
        return followed._replace(parts=followed.parts + found.rest)

    def _known_image(self, module: Module) -> Module:
        if image := self.image(module):
            return image
        raise _NoNameError  # the audit tells what became of it

    def _direct(self, citation: Citation, found: Resolution) -> Followed:
        image, holder = self._known_image(found.target), self._move.file(citation.holder)
        now = resolved(self.new, citation._replace(holder=holder))
        is_stale = not (now and self._still_holds(citation, found, now, image))
        if not found.name.level:
            kept = Followed(found.name.parts[: found.depth], found.depth, False)
            return self._absolute(citation, found, found.target) if is_stale else kept
        home = paths.parent(holder)
        if is_stale and not self._share_a_package(home, image, found):
            return self._absolute(citation, found, found.target)
        parts = _steps(image.location)
        followed = Followed(parts, len(parts), is_stale, self._reason(citation, found.target), _steps(home))
        if is_stale:
            self._require_importable(followed.written(0).parts, image)
        return followed

    def _still_holds(self, citation: Citation, found: Resolution, now: Resolution, image: Module) -> bool:
        """Does the name lead to the module's image, or has its author dealt with it?"""
        if now.depth >= found.depth:
            target = now.first(found.depth).target
            if target.path == image.path or (not image.has_file and target.location == image.location):
                return self._is_on_path(citation.holder, found, now.root, image)
        if not now.is_complete:
            return False
        written = self._draft.source(citation.holder)[slice(*citation.span)]
        return self._move.is_settled(citation.holder, written, [found.target.path], [now.target.path])

    def _is_on_path(self, holder: str, found: Resolution, root: Root | None, image: Module) -> bool:
        """A package is put on the path wherever it is. A lone module needs a root known to be there."""
        layout, new_holder = self.new.layout, self._move.file(holder)
        if root is None or layout.top_package(paths.parent(image.path)) or image.path.endswith(files.PROTO):
            return True
        if any(
            start.root == root and start.trust.value <= Trust.DECLARED.value
            for start in layout.starts(new_holder)
        ):
            return True
        # A script sees its own directory. A module sees that of the script that imports it.
        has_left = found.root == Root(paths.parent(holder)) and root != Root(paths.parent(new_holder))
        is_script = files.is_module(holder) and holder not in self._imported
        return root == self._followed_root(found.root) and not (has_left and is_script)

    def _followed_root(self, root: Root | None) -> Root | None:
        directory = root and self._move.directory(root.directory)
        return root._replace(directory=directory) if root and directory is not None else root

    def _share_a_package(self, home: str, image: Module, found: Resolution) -> bool:
        layout, package = (
            self.new.layout,
            image.location if image.is_package else paths.parent(image.location),
        )
        shared = "/".join(home.split("/")[: paths.shared_depth(home, package)])
        if layout.top_package(shared) or layout.root_of(shared).directory != shared:
            return True
        if layout.is_package("") and all(map(layout.is_package, (home, *paths.ancestors(home)))):
            return True  # the repository itself is the package
        base = self.image(found.base) if found.base and not found.base.has_file else None
        return base is not None and bool(base.location) and paths.is_within(shared, base.location)

    def _absolute(self, citation: Citation, found: Resolution, module: Module) -> Followed:
        image, holder = self._known_image(module), self._move.file(citation.holder)
        home = paths.parent(image.path) if image.has_file else image.path
        own, followed = self.new.layout.root_of(home), self._followed_root(found.root)
        if followed is None:
            followed = self._followed_root(self.old.layout.root_of(paths.parent(citation.holder)))
        roots = [own, followed] if self.new.layout.top_package(home) else [followed, own]
        # A module that was spelled from another root than its own goes on being so.
        if found.root not in (
            None,
            self.old.layout.root_of(paths.parent(module.path) if module.has_file else module.path),
        ):
            roots.insert(0, followed)
        for root in filter(None, roots):
            parts = root.name_of(image.location)
            if not parts or not is_importable(parts):
                continue
            now = self.new.resolve(holder, Name(0, parts), len(parts), citation.is_cimport)
            is_found = now and not now.rest and now.target.location == image.location
            if (is_found or not image.has_file) and self._is_on_path(
                citation.holder, found._replace(root=found.root or followed), root, image
            ):
                return Followed(parts, len(parts), True, self._reason(citation, module))
        self._require_importable(own.name_of(image.location) or (), image)
        remedy = "keep the two together, move it into a package, or put its directory on sys.path"
        raise _NoNameError(
            f"{image.path} cannot be imported from {paths.display(paths.parent(holder))}; {remedy}"
        )

    @staticmethod
    def _require_importable(parts: tuple[str, ...], image: Module) -> None:
        if odd := [part for part in parts if not is_importable([part])]:
            raise _NoNameError(f"no import can spell `{odd[0]}` in {image.path}; choose another name")

    def _reason(self, citation: Citation, module: Module) -> str:
        path = module.path if self._move.path(module.path) != module.path else citation.holder
        return paths.fate(path, self._move.path(path) or path)

    def name_change(self, path: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """What a module file is called from its own root, before and after."""
        return self.old.layout.name_of(path), self.new.layout.name_of(self._move.file(path))
