"""Keeps the files of a wheel: follows its packages and data, and lists those that it would lose."""

import re

from relocate.core import paths, patterns
from relocate.core.draft import Draft
from relocate.core.text import Span
from relocate.languages.python import files
from relocate.languages.python.read import distributions as keys
from relocate.languages.python.read.distributions import Declared, Distribution
from relocate.languages.python.rewrite import lists
from relocate.languages.python.rewrite.extensions import respell_path
from relocate.languages.python.rewrite.naming import new_layout
from relocate.languages.python.syntax.settings import Item

_NAME = re.compile(r"[\w.-]*")
_PLAIN = re.compile(r"[\w.+@/-]+")


class WheelRewriter:
    def __init__(self, draft: Draft, was: Distribution, selection: Declared) -> None:
        self._draft, self._move, self._was = draft, draft.move, was
        self._home = paths.parent(draft.move.file(selection.path))
        self._now = self._read_again()
        self._removed: set[Item] = set()

    def _read_again(self) -> Distribution:
        return Distribution(new_layout(self._draft), self._home)

    def rewrite(self) -> None:
        was = self._was
        for declared in was.get(keys.PACKAGES) + was.get(keys.MODULES):
            self._follow_list(declared)
        for declared in was.get(keys.INCLUDE) + was.get(keys.EXCLUDE):
            for item in declared.setting.items:
                head = _NAME.match(item.value)
                self._follow_name(declared.path, head[0].rstrip(".") if head else "", item.start)
        for declared in was.get(keys.POETRY_PACKAGES) + was.get(("module",)):
            self._follow_top_packages(declared)
        for declared in was.below(keys.DATA):
            self._follow_data(declared)
        self._now = self._read_again()
        self._list_what_is_lost()

    def _new_name(self, name: str) -> str | None:
        """None for a package or module that is gone."""
        move, location = self._move, self._was.location_of(name)
        if location + ".py" in move.old:
            new = move.path(location + ".py")
            return new and (self._now.name_of(files.location(new)) or name)
        if not name or not move.old.is_directory(location):
            return name
        directory = move.directory(location)
        return None if directory is None else self._now.name_of(directory) or name

    def _follow_name(self, path: str, name: str, start: int) -> None:
        new, end = self._new_name(name), start + len(paths.encode(name))
        if new and new != name and _PLAIN.fullmatch(new):
            self._draft.replace(path, start, end, new, "build", f"{name} is now {new}")
        else:
            self._draft.claim(path, start, end)

    def _follow_list(self, declared: Declared) -> None:
        path, setting = declared
        names = {item: self._new_name(item.value) for item in setting.items}
        listed = {item.value for item, name in names.items() if name == item.value}
        for item, name in names.items():
            has_joined = setting.key == keys.MODULES and name is not None and self._is_in_a_package(name)
            is_merged = name != item.value and (name in listed or has_joined)
            is_scattered = name is None and self._has_moved_files(item.value)
            if setting.is_list and not setting.is_partial and (is_merged or is_scattered):
                self._removed.add(item)
            else:
                self._follow_name(path, item.value, item.start)
                listed.add(name or "")
        spans = {item: self._with_quotes(path, item) for item in setting.items}
        leaving = [span for item, span in spans.items() if item in self._removed]
        for start, end in lists.removals(self._draft.source(path), list(spans.values()), leaving):
            self._draft.replace(path, start, end, "", "build", "the files of this package are in others now")

    def _is_in_a_package(self, module: str) -> bool:
        return self._now.has_package(paths.parent(self._now.location_of(module)))

    def _has_moved_files(self, package: str) -> bool:
        return any(path in self._move.files for path in self._move.old.under(self._was.location_of(package)))

    def _with_quotes(self, path: str, item: Item) -> Span:
        is_quoted = self._draft.source(path)[item.end : item.end + 1] in (b'"', b"'")
        return item.start - is_quoted, item.end + is_quoted

    def _follow_top_packages(self, declared: Declared) -> None:
        """For the backends that name a package from its root."""
        for item in declared.setting.items:
            name = re.split(r"[./*]", item.value)[0]
            for root in self._was.roots:
                old = paths.child(root.directory, name)
                new = self._move.directory(old) if name and self._move.old.is_directory(old) else None
                if new and paths.name(new) != name and _PLAIN.fullmatch(new):
                    end = item.start + len(paths.encode(name))
                    self._draft.replace(
                        declared.path, item.start, end, paths.name(new), "build", paths.fate(old, new)
                    )

    def _follow_data(self, declared: Declared) -> None:
        path, setting = declared
        package, text = setting.key[-1], self._draft.source(path)
        home = self._was.location_of(package)
        new_home = self._move.directory(home)
        if package in ("", "*") or new_home is None:
            return
        start, new = text.find(paths.encode(package), *setting.key_span), self._new_name(package)
        is_bare = text[start - 1 : start] not in (b'"', b"'") and ".cfg" not in path
        if is_bare and new and "." in new and "." not in package:
            if path.endswith(".toml"):
                self._draft.replace(path, *setting.key_span, f'"{new}"', "build", f"{package} is now {new}")
        elif start >= 0:
            self._follow_name(path, package, start)
        for item in setting.items:
            fixed = patterns.split_glob(item.value)[0] if patterns.has_wildcard(item.value) else item.value
            old = paths.join(home, fixed)
            image = self._move.path(old) if fixed and self._move.old.exists(old) else None
            is_merged = image != old and image is not None and self._move.before.is_directory(image)
            if image and image != new_home and paths.is_within(image, new_home) and not is_merged:
                head = Item(fixed, item.start, item.start + len(paths.encode(fixed)))
                respell_path(self._draft, path, head, old, image, new_home)
            else:
                self._draft.claim(path, item.start, item.end)

    def _list_what_is_lost(self) -> None:
        was, now = self._was, self._now
        lost = {old: new for old, new in self._move.files.items() if was.ships(old) and not now.ships(new)}
        kept = (new for old, new in self._move.files.items() if new.endswith(".py") and was.ships(old))
        homes = (
            {above for new in kept for above in paths.ancestors(new)} if was.uses_setuptools_lists else set()
        )
        packages = {home for home in homes if now.name_of(home) and not now.has_package(home)}
        for old, new in sorted(lost.items()):
            if rule := was.data_rule(old):
                self._list_data(rule[0], rule[2], old, new)
            elif not was.uses_setuptools_lists:
                roots = (root.directory for root in now.roots if paths.is_within(new, root.directory))
                if (root := next(roots, None)) is not None:
                    packages.add(paths.child(root, paths.below(new, root).partition("/")[0]))
            elif now.name_of(paths.parent(new)) == "":
                self.add(was.get(keys.MODULES), now.name_of(files.location(new)) or "")
        for directory in sorted(packages):
            if self._may_ship(directory):
                self.add_package(directory)

    def _may_ship(self, directory: str) -> bool:
        """A package is never added if that would bring in modules which the wheel did not have."""
        move, tree = self._move, self._now.tree
        modules = [
            path for path in tree.under(directory) if path.endswith(".py") and paths.parent(path) == directory
        ]
        is_new = (
            path in self._draft.created or path in move.added or self._was.ships(move.origin(path))
            for path in modules
        )
        return (
            files.init_of(tree, directory) is not None and all(is_new) and not files.is_test(directory + "/")
        )

    def add_package(self, directory: str) -> None:
        was, name = self._was, self._now.name_of(directory)
        if not was.uses_setuptools_lists:
            self.add(was.get(keys.PACKAGE_PATHS), paths.relative(directory, self._home))
        elif name:
            self.add(was.get(keys.PACKAGES) or was.get(keys.INCLUDE), name)

    def _list_data(self, declared: Declared, home: str, old: str, new: str) -> None:
        is_for_all = declared.setting.key[-1] in ("", "*")
        homes = (above for above in paths.ancestors(new) if self._now.has_package(above))
        start = next(homes, None) if is_for_all else self._move.directory(home)
        if start and paths.is_within(new, start):
            self.add([declared], paths.below(new, start))

    def add(self, lists_of_names: list[Declared], name: str) -> None:
        """After the last of the items that are most like it."""
        items = [
            (declared.path, item)
            for declared in lists_of_names
            for item in declared.setting.items
            if declared.setting.is_list and item not in self._removed
        ]
        if not items or not _PLAIN.fullmatch(name):
            return
        as_path = name.replace(".", "/")
        path, item = max(
            reversed(items), key=lambda pair: paths.shared_depth(pair[1].value.replace(".", "/"), as_path)
        )
        text, span = self._draft.source(path), self._with_quotes(path, item)
        quote = text[span[0] : item.start]
        at, new = lists.insertion(text, span, quote + paths.encode(name) + quote, has_commas=bool(quote))
        self._draft.replace(path, at, at, new, "build", f"the wheel keeps {name}")
