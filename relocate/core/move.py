"""One move, seen from both sides: where each file and directory was, and where it goes."""

from collections import Counter
from collections.abc import Collection
from functools import cached_property

from relocate.core import filetypes, paths, patterns
from relocate.core.mapping import Mapping
from relocate.core.snapshot import SYMLINK, Overlay, Snapshot, under


class Move:
    """`old` is today's text in the old layout, and `new` the same text in the new layout.

    Files that were moved by hand are put back in `old`, so every language reads a move in one way,
    planned or made. What the author has done since `before` is data, which is empty for a planned move.
    """

    def __init__(self, before: Snapshot, current: Snapshot, mapping: Mapping) -> None:
        self.before, self.current, self.mapping = before, current, mapping
        self.files = mapping.renames(before)
        # The renames that `current` has not had yet.
        self.pending = self.files
        self.deleted: set[str] = set()
        self.old = before
        if current is not before:
            self._put_back()
        self.new: Snapshot = _Moved(self) if self.pending else current
        self._images: dict[str, Counter[str]] = {}
        self._directories: dict[str, str | None] = {}
        self._search_roots: dict[str, str] = {}
        self._root_images: dict[str, frozenset[str]] = {}
        self._is_named_since: dict[str, bool] = {}

    def _put_back(self) -> None:
        current = self.current
        self.pending = {old: new for old, new in self.files.items() if old in current and new not in current}
        self.files = {old: new for old, new in self.files.items() if new in current or old in self.pending}
        self.deleted = self.before.modes.keys() - current.modes.keys() - self.files.keys()
        self.old = _PutBack(
            current, {new: old for old, new in self.files.items() if self.is_made(old)}, self.deleted
        )

    def is_made(self, path: str) -> bool:
        """Has its author moved this file already?"""
        return path in self.files and path not in self.pending

    def file(self, path: str) -> str:
        return self.files.get(path, path)

    @cached_property
    def origins(self) -> dict[str, str]:
        """The old path of each moved file, by its new one."""
        return {new: old for old, new in self.files.items()}

    def origin(self, path: str) -> str:
        return self.origins.get(path, path)

    def files_under(self, old_directory: str, new_directory: str) -> dict[str, str]:
        """The renames of files that were below the one directory, or come to be below the other."""
        olds, news = self._sorted_paths
        found = {*under(olds, old_directory), *map(self.origin, under(news, new_directory))}
        return {old: self.files[old] for old in sorted(found)}

    @cached_property
    def _sorted_paths(self) -> tuple[list[str], list[str]]:
        return sorted(self.files), sorted(self.files.values())

    @cached_property
    def added(self) -> set[str]:
        """Files that were written since `before`, such as a forwarding header where a moved one was."""
        return self.new.modes.keys() - map(self.file, self.before.modes)

    def was_edited(self, path: str) -> bool:
        """Has the author added or changed this file of `old` since `before`?"""
        return path not in self.before or _text(self.before, path) != _text(self.old, path)

    def is_settled(self, path: str, written: bytes, meant: Collection[str], means: Collection[str]) -> bool:
        """Has the author dealt with this reference, so that it is right as it stands?

        `meant` is what its text means in the old layout, and `means` in the new.
        """
        if not means:
            return False
        has_stand_in = not self.added.isdisjoint(means) or not self.deleted.isdisjoint(meant)
        return has_stand_in or self.is_new_text(path, written)

    def is_new_text(self, path: str, spelling: bytes) -> bool:
        """Was this written since `before`? Then it may already be meant for the new layout."""
        if not self.was_edited(path):
            return False
        text = _text(self.before, path) if path in self.before else b""
        at = text.find(spelling)
        while at >= 0:
            edges = text[max(at - 1, 0) : at] + text[at + len(spelling) : at + len(spelling) + 1]
            if not any(edge in b"./_-" or chr(edge).isalnum() for edge in edges):
                return False
            at = text.find(spelling, at + 1)
        return True

    def has_gained_root(self, file: str, spelling: str) -> bool:
        """Has the author named, outside the sources, the root from which this spells a moved file?"""
        root = paths.without_tail(self.file(file), spelling)
        if not root or not self.is_made(file):
            return False
        if root not in self._is_named_since:
            name = paths.encode(paths.name(root))
            self._is_named_since[root] = any(
                self.old.text(path).count(name) > self.before.text(path).count(name)
                for path in self.old.search(patterns.any_of([paths.name(root)]))
                if not filetypes.is_c_family(path)
            )
        return self._is_named_since[root]

    @cached_property
    def touched_directories(self) -> set[str]:
        """Directories from which something, at any depth, moves or is deleted."""
        return paths.directories_above([*self.files, *self.deleted])

    @cached_property
    def _leaving(self) -> list[str]:
        return sorted([*self.files, *self.deleted])

    def _leaving_from(self, directory: str) -> list[str]:
        return under(self._leaving, directory)

    def images(self, directory: str) -> Counter[str]:
        """The directories that now hold this one's files at their old relative paths."""
        if directory not in self._images:
            leaving = self._leaving_from(directory)
            staying = Counter({directory: len(self.before.under(directory)) - len(leaving)})
            cut = len(directory) + bool(directory)
            homes = (
                paths.without_tail(self.files[path], path[cut:]) for path in leaving if path in self.files
            )
            self._images[directory] = staying + Counter(home for home in homes if home is not None)
        return self._images[directory]

    def directory(self, path: str) -> str | None:
        """Where a directory went as a whole: itself if it stays, None if it was scattered or deleted."""
        if not path or path not in self.touched_directories:
            return path
        if path not in self._directories:
            self._directories[path] = self._find_directory(path)
        return self._directories[path]

    def _find_directory(self, path: str) -> str | None:
        ruled = self.mapping(path)
        images = self.images(path)
        if path in images:
            return path
        if ruled != path and self.new.is_directory(ruled):
            return ruled
        if self.new.is_directory(path):
            return path
        if len(images) == 1:
            return next(iter(images))
        homes = {paths.parent(self.files[file]) for file in self._leaving_from(path) if file in self.files}
        return homes.pop() if len(homes) == 1 else None

    @cached_property
    def changed_directories(self) -> list[str]:
        """Those that the move takes away, and those that it makes."""
        vacated = [path for path in self.touched_directories if self.directory(path) != path]
        return vacated + [
            path for path in paths.directories_above(self.origins) if not self.old.is_directory(path)
        ]

    @cached_property
    def accompanied(self) -> frozenset[str]:
        """The moved files that keep their neighbours: they stay in their directory, or it goes with them."""

        def is_accompanied(path: str) -> bool:
            home, new_home = paths.parent(path), paths.parent(self.file(path))
            return new_home == home or (self.directory(home) == new_home and not self.new.is_directory(home))

        return frozenset(filter(is_accompanied, self.files))

    def is_split(self, directory: str) -> bool:
        """Did most of the directory leave, while some of it stayed?"""
        if not directory or directory not in self.touched_directories:
            return False
        images = self.images(directory)
        named = self.mapping.rules.get(directory, directory) != directory
        return directory in images and len(images) > 1 and (named or images.most_common(1)[0][0] != directory)

    def path(self, path: str) -> str | None:
        """Where any path goes. One that git does not track goes with its directory."""
        if path in self.old:
            return None if path in self.deleted else self.file(path)
        if paths.is_outside(path) or self.old.is_directory(path):
            return self.directory(path)
        if self.mapping.rule_for(path):
            return self.mapping(path)
        holder = next(above for above in paths.ancestors(path) if self.old.exists(above))
        if not holder or any(map(self.old.is_directory, under(self._sorted_rules, holder))):
            return path  # what moves is inside its holder, which is only left empty
        moved = self.path(holder)
        return None if moved is None else paths.child(moved, paths.below(path, holder))

    @cached_property
    def _sorted_rules(self) -> list[str]:
        return sorted(self.mapping.rules)

    def search_root(self, root: str) -> str:
        """Where an include directory goes: it stays while it holds any C or C++, else follows its headers."""
        if root not in self._search_roots:
            self._search_roots[root] = self._find_search_root(root)
        return self._search_roots[root]

    def root_images(self, root: str) -> frozenset[str]:
        """The directories from which some header of a search root keeps its spelling."""
        if root not in self.touched_directories:
            return frozenset()
        if root not in self._root_images:
            headers = filter(filetypes.is_header, self.old.under(root))
            images = {paths.without_tail(self.file(path), paths.below(path, root)) for path in headers}
            self._root_images[root] = frozenset(image for image in images if image is not None)
        return self._root_images[root]

    def _find_search_root(self, root: str) -> str:
        if not root or root not in self.touched_directories:
            return root if self.old.is_directory(root) else self.path(root) or root
        files = [path for path in self.before.under(root) if path not in self.deleted]
        if any(filetypes.is_c_family(path) and paths.is_within(self.file(path), root) for path in files):
            return root
        code = [path for path in files if filetypes.is_c_family(path)] or files
        if not code or any(paths.is_within(self.file(path), root) for path in code):
            return root
        headers = [path for path in code if filetypes.is_header(path)] or code
        votes = Counter(paths.without_tail(self.file(path), paths.below(path, root)) for path in headers)
        if images := [image for image, _ in votes.most_common() if image is not None]:
            return (_shared_include_directory(images) if images[1:] else None) or images[0]
        if self.new.is_directory(root):
            return root
        above = list(paths.ancestors(self.file(headers[0])))
        as_deep = above[min(paths.below(headers[0], root).count("/"), len(above) - 1)]
        return as_deep if filetypes.is_conventional_root(as_deep) else self.directory(root) or above[0]

    @cached_property
    def names(self) -> set[str]:
        """A reference that this move can break holds one of these names, or is in a moved file."""
        found: set[str] = set()
        whole: dict[str, str | None] = {}
        for path in [*self.files, *self.deleted]:
            directory = paths.parent(path)
            if directory not in whole:
                whole[directory] = self._top_moved_directory(directory)
            top = whole[directory]
            if top is None or self.file(path) != paths.child(
                self.directory(top) or "", paths.below(path, top)
            ):
                found.add(_without_extensions(paths.name(path)))
        for directory in self.touched_directories:
            gone = self.directory(directory) != directory or self.is_split(directory)
            if gone and not self._moves_with_parent(directory):
                found.add(paths.name(directory))
        return found

    def _moves_with_parent(self, directory: str) -> bool:
        above = paths.parent(directory)
        home = self.directory(above)
        if home is None or home == above or self.new.is_directory(above):
            return False
        return self.directory(directory) == paths.child(home, paths.name(directory))

    def _top_moved_directory(self, directory: str) -> str | None:
        """The outermost directory that leaves whole, for a place of its own, with this one inside."""
        home = self.directory(directory)
        if home is None or self.new.is_directory(directory) or self.before.is_directory(home):
            return None
        while self._moves_with_parent(directory):
            directory = paths.parent(directory)
        return directory

    @cached_property
    def arrivals(self) -> set[str]:
        """An include that a moved file can capture holds one of these names."""
        found = set()
        for new in self.files.values():
            while not self.before.is_directory(paths.parent(new)):
                new = paths.parent(new)
            found.add(paths.name(new) + ("" if new in self.new else "/"))
        return found


class _PutBack(Overlay):
    """A tree with its moved and deleted files put back. Text that was corrected may name their new paths."""

    def __init__(self, current: Snapshot, origins: dict[str, str], deleted: set[str]) -> None:
        successors = [old for old in origins.values() if old in current and old not in origins]
        super().__init__(current, origins, dict.fromkeys(deleted, b""), successors)
        self._aliases = origins

    def known_as(self, path: str) -> str:
        return path if path in self else self._aliases.get(path, path)


class _Moved(Overlay):
    """A tree with its pending renames made, and the untracked files that travel with them."""

    def __init__(self, move: Move) -> None:
        super().__init__(move.current, move.pending)
        self._move = move
        self._backwards = move.mapping.reversed()

    def has_untracked(self, path: str) -> bool:
        move = self._move
        return any(
            move.current.has_untracked(origin) and move.path(origin) == path
            for origin in dict.fromkeys((path, self._backwards(path)))
        )


def _shared_include_directory(directories: list[str]) -> str | None:
    """Headers that are sorted into the parts of one `include` are spelled from there."""
    named = filter(filetypes.is_include_directory, paths.ancestors(directories[0]))
    return next((root for root in named if all(paths.is_within(path, root) for path in directories)), None)


def _text(tree: Snapshot, path: str) -> bytes:
    return tree.read(path) if tree.modes.get(path) == SYMLINK else tree.text(path)


def _without_extensions(name: str) -> str:
    """Generated and object files share only this much with their source."""
    head = name.partition(".")[0]
    return head or name
