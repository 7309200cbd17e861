"""What a project's packaging files declare: where its packages are, and which files its wheel holds."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from relocate.core import paths, patterns
from relocate.core.snapshot import Snapshot
from relocate.languages.python import files
from relocate.languages.python.syntax.settings import Item, Key, Setting, in_ini, in_toml
from relocate.languages.python.syntax.setup_script import setup_script

PACKAGES, MODULES, DATA, PACKAGE_DIR = ("packages",), ("py_modules",), ("package_data",), ("package_dir",)
FIND = ("packages", "find")
WHERE, INCLUDE, EXCLUDE = (*FIND, "where"), (*FIND, "include"), (*FIND, "exclude")
# Packages that a backend other than setuptools is given by their paths.
PACKAGE_PATHS = ("package paths",)
POETRY_PACKAGES, POETRY_FROM = ("poetry", "packages", "include"), ("poetry", "packages", "from")
TOOL_PATHS = ("tool paths",)

# The settings of the other files, under the names of the arguments of `setup()`. The first that fits counts.
_SAME_AS = {
    "tool.setuptools.package-dir": PACKAGE_DIR,
    "tool.setuptools.package-data": DATA,
    "tool.setuptools.py-modules": MODULES,
    "tool.setuptools": (),
    "options": (),
    "project": (),
    "metadata": (),
    "tool.poetry.name": ("name",),
    "tool.flit.module.name": ("module",),
    "tool.uv.build-backend.module-name": ("module",),
    "tool.maturin.module-name": ("module",),
    "tool.uv.build-backend.module-root": (*PACKAGE_DIR, ""),
    "tool.maturin.python-source": (*PACKAGE_DIR, ""),
    "tool.pdm.build.package-dir": (*PACKAGE_DIR, ""),
    "tool.hatch.build.targets.wheel.packages": PACKAGE_PATHS,
    "tool.hatch.build.packages": PACKAGE_PATHS,
    "tool.scikit-build.wheel.packages": PACKAGE_PATHS,
    "tool.pytest.ini_options.pythonpath": TOOL_PATHS,
    "tool.pytest.pythonpath": TOOL_PATHS,
    "tool:pytest.pythonpath": TOOL_PATHS,
    "pytest.pythonpath": TOOL_PATHS,
    "tool": (),
}
_REQUIREMENTS = re.compile(r"requires|dependenc")
_DISTRIBUTION_NAME = re.compile(r"(?m)^\s*([A-Za-z][\w.-]*)")
SETTINGS_FILES = (*files.PACKAGING_FILES, "pytest.ini", "tox.ini")


class Root(NamedTuple):
    """A directory from which modules are named. With a prefix, it holds the package of that name."""

    directory: str
    prefix: tuple[str, ...] = ()

    def name_of(self, location: str) -> tuple[str, ...] | None:
        if not paths.is_within(location, self.directory):
            return None
        return self.prefix + tuple(filter(None, paths.below(location, self.directory).split("/")))


class Declared(NamedTuple):
    path: str
    setting: Setting


class Distribution:
    """The project in one directory."""

    def __init__(self, tree: Snapshot, directory: str) -> None:
        self.tree, self.directory = tree, directory
        present = [path for name in SETTINGS_FILES if (path := paths.child(directory, name)) in tree]
        self.settings = [
            Declared(path, each) for path in present for each in _settings(path, tree.text(path))
        ]

    def get(self, key: Key) -> list[Declared]:
        return [declared for declared in self.settings if declared.setting.key == key]

    def below(self, key: Key) -> list[Declared]:
        return [each for each in self.settings if each.setting.key[:-1] == key]

    def values(self, key: Key) -> list[str]:
        return [value for declared in self.get(key) for value in declared.setting.values]

    def path(self, spelling: str) -> str:
        return paths.join(self.directory, spelling)

    @cached_property
    def roots(self) -> list[Root]:
        """Those from which its own packages are named, most particular first."""
        found = [
            Root(self.path(value), tuple(filter(None, setting.key[-1].split("."))))
            for _, setting in self.below(PACKAGE_DIR)
            for value in setting.values
        ]
        found.sort(key=lambda root: -len(root.prefix))
        found += [Root(self.path(value)) for value in self.values(WHERE) + self.values(POETRY_FROM)]
        found += [Root(paths.parent(self.path(value))) for value in self.values(PACKAGE_PATHS)]
        found = [root for root in found if self.tree.is_directory(root.directory)]
        if self.tree.is_directory(self.path("src")) and not files.init_of(self.tree, self.path("src")):
            found.append(Root(self.path("src")))
        return list(dict.fromkeys([*found, Root(self.directory)]))

    @cached_property
    def tool_roots(self) -> list[Root]:
        return [Root(self.path(word)) for value in self.values(TOOL_PATHS) for word in value.split()]

    @cached_property
    def requirements(self) -> set[str]:
        """The names of the distributions that it depends on, as a module would have them."""
        names = []
        for _, setting in self.settings:
            if any(map(_REQUIREMENTS.search, setting.key)):
                names += [setting.key[-1], *_DISTRIBUTION_NAME.findall("\n".join(setting.values))]
        names += _DISTRIBUTION_NAME.findall(paths.decode(self.tree.text(self.path("requirements.txt"))))
        modules = set(map(_as_module, names))
        return modules | {name.removeprefix("python_").removeprefix("py") for name in modules}

    @cached_property
    def _setuptools_roots(self) -> list[Root]:
        """Once packages are listed or searched for, a `src` counts only if it is declared."""
        declared = {self.path(value) for _, each in self.below(PACKAGE_DIR) for value in each.values}
        declared |= {
            self.path(each.items[0].value)
            for path, each in self.get(WHERE)
            if each.items and path.endswith(".toml")
        }
        roots = [root for root in self.roots if root.directory in declared]
        return roots if any(not root.prefix for root in roots) else [*roots, Root(self.directory)]

    def name_of(self, location: str) -> str | None:
        """The name under which setuptools would look for a package or a module there."""
        names = (root.name_of(location) for root in self._setuptools_roots)
        return next((".".join(name) for name in names if name is not None), None)

    def location_of(self, name: str) -> str:
        """Where setuptools would look for a package or a module."""
        parts = tuple(name.split("."))
        root = next(root for root in self._setuptools_roots if parts[: len(root.prefix)] == root.prefix)
        return paths.child(root.directory, "/".join(parts[len(root.prefix) :]))

    @cached_property
    def selection(self) -> Declared | None:
        """The setting that chooses its packages. None if it has none, or code computes them."""
        keys = (PACKAGES, FIND, WHERE, INCLUDE, EXCLUDE, MODULES, PACKAGE_PATHS, POETRY_PACKAGES)
        chosen = [declared for key in keys for declared in self.get(key)]
        if any(declared.setting.is_partial for declared in chosen):
            return None
        return next(iter(chosen or self.get(("module",)) or self.get(("name",))), None)

    @cached_property
    def uses_setuptools_lists(self) -> bool:
        return any(setting.key[:1] in (PACKAGES, MODULES) for _, setting in self.settings)

    def ships(self, path: str) -> bool:
        """Does the wheel hold this file? Of data, only that is known which these settings name."""
        if not path.endswith(".py") and self.data_rule(path):
            return True
        if self.uses_setuptools_lists:
            is_listed = self.name_of(files.location(path)) in self.values(MODULES)
            return path.endswith(".py") and (is_listed or self.has_package(paths.parent(path)))
        if self._is_discovered and not path.endswith(".py") and not self._is_in_a_package(path):
            return False
        return any(paths.is_within(path, top) or files.location(path) == top for top in self._whole_packages)

    def _is_in_a_package(self, path: str) -> bool:
        return any(files.init_of(self.tree, directory) for directory in paths.ancestors(path))

    @cached_property
    def _is_discovered(self) -> bool:
        """Unless its packages are listed, is it left to setuptools to discover them?"""
        is_told_otherwise = self.values(PACKAGE_PATHS) or self.values(POETRY_PACKAGES)
        backend = "".join(self.values(("build-system", "build-backend"))) or "setuptools"
        return backend.startswith("setuptools") and not is_told_otherwise

    @cached_property
    def _whole_packages(self) -> list[str]:
        """What a backend takes with all that is in it: as it is told, or else by the project's name."""
        if told := self.values(PACKAGE_PATHS):
            return list(map(self.path, told))
        if included := self.values(POETRY_PACKAGES):
            starts = [*self.values(POETRY_FROM), *[""] * (len(included) > len(self.values(POETRY_FROM)))]
            return [
                self.path(paths.child(start, patterns.split_glob(name + "/*")[0]))
                for name in included
                for start in starts
            ]
        names = [name.partition(".")[0] for name in self.values(("module",))]
        names = names or list(map(_as_module, self.values(("name",))))
        if not self._is_discovered:
            return [paths.child(root.directory, name) for root in self.roots for name in names]
        if self.roots[0].directory != self.directory:
            return [self.roots[0].directory]
        inits = (
            path
            for path in self.tree.under(self.directory)
            if files.is_init(path) and not files.is_test(path)
        )
        return [paths.parent(init) for init in inits if paths.parent(paths.parent(init)) == self.directory]

    def has_package(self, directory: str) -> bool:
        name = self.name_of(directory)
        if not name:
            return False
        return name in self.values(PACKAGES) or (self.searches(directory) and self.admits(name))

    def searches(self, directory: str) -> bool:
        """Would the search for packages come upon this one?"""
        searching = [declared for declared in self.settings if declared.setting.key[:2] == FIND]
        if not searching:
            return False
        takes_namespaces = "find_namespace_packages" in self.values(FIND) or (
            searching[0].path.endswith(".toml") and self.values((*FIND, "namespaces")) != ["false"]
        )
        for start in map(self.path, self.values(WHERE) or [""]):
            between = [each for each in (directory, *paths.ancestors(directory)) if len(each) > len(start)]
            are_packages = takes_namespaces or all(files.init_of(self.tree, each) for each in between)
            if paths.is_within(directory, start) and are_packages:
                return True
        return False

    def admits(self, package: str) -> bool:
        def matches(globs: list[str]) -> bool:
            return any(fnmatchcase(package, glob) for glob in globs)

        return matches(self.values(INCLUDE) or ["*"]) and not matches(self.values(EXCLUDE))

    def data_rule(self, path: str) -> tuple[Declared, Item, str] | None:
        """The pattern of `package_data` that takes in a file, and the directory from which it does."""
        for declared in self.below(DATA):
            package = declared.setting.key[-1]
            for home in paths.ancestors(path):
                is_any = package in ("", "*") and self.has_package(home)
                if is_any or (package and self.name_of(home) == package):
                    for item in declared.setting.items:
                        if patterns.glob_regex(item.value).fullmatch(paths.below(path, home)):
                            return declared, item, home
        return None


def _as_module(distribution: str) -> str:
    return re.sub(r"[-.]", "_", distribution.lower())


def _settings(path: str, text: bytes) -> Iterator[Setting]:
    if files.is_module(path):
        script = setup_script(text)
        yield from script.setup() if script else ()
        return
    for setting in in_toml(text) if path.endswith(".toml") else in_ini(text):
        for prefix, same in _SAME_AS.items():
            if setting.key[: prefix.count(".") + 1] == tuple(prefix.split(".")):
                setting.key = same + setting.key[prefix.count(".") + 1 :]
                break
        if setting.key == PACKAGES and setting.values in (["find:"], ["find_namespace:"]):
            finder = setting.items[0]._replace(value=setting.values[0].replace(":", "_packages"))
            yield Setting(FIND, setting.key_span, setting.span, [finder])
        elif setting.key == PACKAGE_DIR:
            yield from map(_as_pair, setting.items)
        else:
            yield setting


def _as_pair(line: Item) -> Setting:
    """setup.cfg writes a table as lines of `package = directory`."""
    package, _, directory = (part.strip() for part in line.value.rpartition("="))
    value = Item(directory, line.end - len(paths.encode(directory)), line.end)
    return Setting((*PACKAGE_DIR, package), (line.start, line.start + len(package)), value[1:], [value])
