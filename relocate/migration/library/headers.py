"""The names by which a library's users include its headers, and what became of each."""

import re
from functools import cached_property

from relocate.conventions.namespaces.syntax.parser import outline
from relocate.core import filetypes, paths
from relocate.core.mapping import Mapping
from relocate.core.reading import Project
from relocate.languages.cmake.read import exports
from relocate.languages.cmake.read.reading import CMakeReading
from relocate.languages.cpp.directives import Sources
from relocate.migration.library.versions import Versions
from relocate.migration.name_changes import Withdrawal

# For each header, its names. Each comes with the search root that gives it, or None if it is installed so.
HeaderNames = dict[str, dict[str, str | None]]

_NOT_THE_LIBRARY = re.compile(r"(?i)(^|/)(tests?|testing|examples?|samples?|benchmarks?|docs?|fuzz\w*)(/|$)")
_LARGEST_FORWARDING_HEADER = 4000  # bytes


class PublicHeaders:
    def __init__(self, versions: Versions) -> None:
        self._versions = versions
        self.old, self.new = _public_names(versions.old), _public_names(versions.new)

    @cached_property
    def _offered(self) -> set[str]:
        """The names that users still have. Where the library is installed, a search root is no substitute."""
        names = [pair for ways in self.new.values() for pair in ways.items()]
        return {name for name, root in names if root is None} or {name for name, _ in names}

    def changes(self) -> tuple[Mapping, dict[str, Withdrawal]]:
        renamed: dict[str, str | Withdrawal] = {}
        ways = [(name, root, file) for file, names in self.old.items() for name, root in names.items()]
        # What is installed decides, where a search root gives the same name.
        for name, root, file in sorted(ways, key=lambda way: (way[1] is not None, way[0], way[2])):
            renamed.setdefault(name, self._fate(name, root, file))
        changed = {name: fate for name, fate in sorted(renamed.items()) if fate != name}
        withdrawn = {name: fate for name, fate in changed.items() if isinstance(fate, Withdrawal)}
        return Mapping({name: fate for name, fate in changed.items() if name not in withdrawn}), withdrawn

    def _fate(self, name: str, root: str | None, file: str) -> str | Withdrawal:
        image = self._versions.image(file)
        if image is None and name not in self._offered:
            image = self._forwarded_to(file)
        names = self.new.get(image or "", {})
        if root is None:
            names = {other: way for other, way in names.items() if other in self._offered}
        if not names:
            if name in self._offered:
                return name
            return Withdrawal.DELETED if image is None else Withdrawal.PRIVATE
        return max(
            sorted(names),
            key=lambda other: (
                other == name,
                names[other] == root,
                paths.shared_depth(other, name),
                -len(other),
            ),
        )

    def _forwarded_to(self, file: str) -> str | None:
        """For a header that did nothing but include another, where that one is now."""
        tree = self._versions.before
        text = tree.text(file)
        if len(text) > _LARGEST_FORWARDING_HEADER:
            return None
        found = outline(text)
        if found.statements or any(macro.body.tokens for macro in found.macros):
            return None
        sources, meant = Sources(tree), set()
        for include in sources.includes(file):
            if sources.is_live(file, include.at):
                beside = paths.join(paths.parent(file), include.spelling)
                meant.add(beside if beside in tree else self._old_files.get(include.spelling))
        targets = list(filter(None, meant))
        return self._versions.image(targets[0]) if len(targets) == 1 else None

    @cached_property
    def _old_files(self) -> dict[str, str]:
        return {name: file for file, names in self.old.items() for name in names}


def _public_names(project: Project) -> HeaderNames:
    tree, sources = project.tree, Sources(project.tree)
    installed = {
        file: spelled
        for file, places in project.build.installed.items()
        if (spelled := list(filter(None, map(_as_included, places))))
        if filetypes.is_c_family(spelled[0]) or file.endswith(".proto") or sources.is_source(file)
    }
    roots = exports.public_roots(project.reading(CMakeReading).evaluation)
    roots += [root.path for root in project.given.common_roots]
    found: HeaderNames = {}
    for root in roots or ([] if installed else _conventional_roots(project)):
        generated = (file for file in project.build.generated if paths.is_within(file, root))
        for file in (*tree.under(root), *generated):
            name = paths.below(file, root)
            is_header = paths.suffix(file) in filetypes.HEADERS or (
                not paths.suffix(file) and file in tree and sources.is_source(file)
            )
            if is_header and (root or _is_the_librarys(name)):
                found.setdefault(file, {}).setdefault(name, root)
    for file, names in installed.items():
        found.setdefault(file, {}).update(dict.fromkeys(names))
    return found


def _as_included(installed: str) -> str:
    """The part below the include directory. Nothing for a file that is installed elsewhere."""
    parts = installed.split("/")
    if "include" not in parts[:-1] or paths.UNKNOWN in installed:
        return ""
    return "/".join(parts[parts.index("include") + 1 :])


def _conventional_roots(project: Project) -> list[str]:
    """Where no build says what is public: any `include` directory, or else `src`, or else the root."""
    headers = [path for path in project.tree.sorted_paths if filetypes.is_header(path)]
    homes = (filter(filetypes.is_include_directory, paths.ancestors(path)) for path in headers)
    if roots := sorted({root for above in homes for root in list(above)[-1:] if _is_the_librarys(root)}):
        return roots
    return ["src"] if any(path.startswith("src/") for path in headers) else [""]


def _is_the_librarys(path: str) -> bool:
    return not _NOT_THE_LIBRARY.search(path) and not filetypes.is_vendored(path)
