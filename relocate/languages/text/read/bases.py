"""Lists the directories that a path may start from: its file's, a project's, a variable's, a `cd`'s."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from relocate.core import filetypes, paths
from relocate.core.reading import Project
from relocate.core.references import Names
from relocate.core.text import Spans, merged
from relocate.languages.cmake.read.reading import CMakeReading
from relocate.languages.cpp.read.reading import CppReading
from relocate.languages.text.formats import Format, Origin
from relocate.languages.text.read.locating import Base, Locator, entry_file
from relocate.languages.text.read.msbuild import Solutions
from relocate.languages.text.read.parsing import OWN_DIRECTORY, WrittenPath
from relocate.languages.text.read.scanning import VARIABLE, Mention, all_matches

_PROJECT_FILES = (
    "CMakeLists.txt", "Makefile", "Makefile.am", "configure.ac", "meson.build", "WORKSPACE", "MODULE.bazel",
    "setup.py", "pyproject.toml", "README.md", "README",
)  # fmt: skip
_PROJECT_NAME = re.compile(rb"""(?im)^\s*(?:project|AC_INIT)\s*\(\s*["'\[]?([\w.+-]+)""")
_README_TITLE = re.compile(rb"\A\s*# +([\w.+-]+)\s*\n")

# What the name of a variable tells, when its value is unknown.
_OWN = re.compile(r"(?i)current_?(source|list)|this_?(file|dir)|script_?(dir|path|root)|^here$")
_ELSEWHERE = re.compile(r"(?i)install|prefix|dest|sysroot|(include|lib|data|bin)_?dir|^home$|^(te?mp|stag)")
_OUTPUT = re.compile(r"(?i)^(?!travis|appveyor).*(build|binary|out|obj)(?!.*(source|src))")
_ROOT = re.compile(
    r"(?i)(root|top|abs|src|source|tree|base|project|repo|solution|work(space)?|github|ci|travis|appveyor"
    r"|build|cmake|pwd|cur|dir(ectory)?|folder|path|_)+"
)

# A directory's start and its rest, perhaps inside `$(cd ... && pwd)` or `$(realpath ...)`.
_VALUE = re.compile(
    r"""(?:(?:\$\(|`)\s*(?:cd|realpath|abspath|readlink -f) +(?:-P +|-- +)?)?"?"""
    rf"""(?:({OWN_DIRECTORY})|({VARIABLE}))?"?([\w./\\+-]*)"?"""
    r"""(?:\s*(?:[12&]?> ?\S+ )*(?:&&|;)\s*pwd(?: -P)?)?\s*[)`]?"""
)
_CHANGE_DIRECTORY = re.compile(
    r"(?P<subshell>\(\s*)?\b(?:(?:cd|pushd)[ \t]++(?:/d )?(?P<to>[^;&|\r\n]*)|popd\b)"
)
_DIRECTORY_USES = (
    rb'(?:\$[({]?|%(?=\w+%))(\w++)[)}%]?"?[/\\]',
    rb'(?:-I|-C |cd )"?(?:\$[({]?|%(?=\w+%))(\w+)',
)
_DEEPEST_VARIABLE = 8


class Layout:
    """What all files share: the repository's projects and search roots."""

    def __init__(self, project: Project, names: Names) -> None:
        self.project, self.tree, self._names = project, project.tree, names
        self.locator = Locator(project.tree, project.generators)
        self.solutions = Solutions(project.tree)
        self.is_project = cache(self._is_project)
        self.variables = cache(self._variables)

    def is_code(self, path: str) -> bool:
        """Is it C, C++ or CMake, of which only comments and strings are text?"""
        return any(self.project.reading(language).owns(path) for language in (CMakeReading, CppReading))

    def understood(self, path: str) -> Spans:
        """The text of a file for which some build answers."""
        readings = map(self.project.reading, self.project.build_systems)
        return Spans(merged(span for each in readings for span in each.understood(path, self._names)))

    @cached_property
    def search_roots(self) -> list[Base]:
        roots = self.project.reading(CppReading).search_roots(self._names)
        return [Base(root, "headers", is_guess=True) for root in roots if self.tree.is_directory(root)]

    @cached_property
    def macro_includers(self) -> list[Base]:
        """The directories of the files whose includes come from macros."""
        uses = self.project.reading(CppReading).computed(self._names.holders).uses
        return list(dict.fromkeys(Base(paths.parent(use.path)) for use in uses))

    @cached_property
    def project_names(self) -> set[str]:
        texts = map(self.tree.text, ("CMakeLists.txt", "meson.build", "configure.ac"))
        names = [name for text in texts for name in _PROJECT_NAME.findall(text)]
        names += _README_TITLE.findall(self.tree.text("README.md"))
        return {paths.decode(name).lower() for name in names}

    def _is_project(self, directory: str) -> bool:
        return entry_file(self.tree, directory, _PROJECT_FILES) is not None

    def _variables(self, path: str, assignment: str) -> dict[str, str | None]:
        """The variables that a file sets. One with several values has None."""
        values: dict[str, str | None] = {}
        for found in re.finditer(assignment, paths.decode(self.tree.text(path)), re.MULTILINE):
            values[found[1]] = found[2] if values.get(found[1], found[2]) == found[2] else None
        return values


class Bases:
    """The bases of one file's mentions, likeliest first."""

    def __init__(self, layout: Layout, path: str, form: Format) -> None:
        self.layout, self._path, self._form = layout, path, form
        self.home = Base(paths.parent(path), "file")

    def at(self, origins: Iterable[Origin]) -> Iterator[Base]:
        layout, above = self.layout, list(paths.ancestors(self._path))
        for origin in origins:
            if origin == "file":
                yield self.home
            elif origin == "beside":
                yield Base(self.home.path)
            elif origin == "project":
                yield from (Base(path) for path in above if path and layout.is_project(path))
            elif origin == "above":
                yield from map(Base, reversed(above))
            else:
                yield Base("")

    def of(self, written: WrittenPath) -> Iterator[Base]:
        form = written.form
        if written.start in ("variable", "expression") and written.name:
            yield from self._of_variable(written.name, written.climbs)
        elif written.start == "own directory":
            yield self.home
        elif written.start in ("variable", "expression"):
            yield from self._of_unknown(written.climbs, is_guess=not written.is_regex)
        elif written.start == "top" and form.top:
            yield from self.at([form.top[1]])
        elif written.start == "url":
            if written.name.lower() in self.layout.project_names:
                yield Base("", is_guess=True)
        elif written.start == "nothing":
            yield from self._of_relative(written)

    def _of_relative(self, written: WrittenPath) -> Iterator[Base]:
        form = written.form
        if written.role == "link":
            yield self.home
            yield Base("", is_guess=True)
            return
        if written.role == "include":
            yield from self._of_include(written)
            return
        entered, is_certain = self._working_directory(written.mention)
        yield from entered
        if is_certain:
            return
        if form.syntax == "msbuild" and "<Import" not in written.mention.before:
            yield from self._of_msbuild("ProjectDir")  # in a property sheet too
        origins = form.origins
        if written.climbs:
            origins = tuple(sorted(origins, key=lambda origin: origin not in ("file", "beside")))
        yield from self.at(origins)
        if written.climbs and form.runs_anywhere:
            yield _below_root(written)
        if form.nature != "build" and len(written.parts) > 1 and filetypes.is_header(written.parts[-1]):
            yield from self.layout.search_roots

    def _of_include(self, written: WrittenPath) -> Iterator[Base]:
        layout, form = self.layout, written.form
        if written.climbs:
            is_included_elsewhere = form.runs_anywhere and form.nature == "build"
            if is_included_elsewhere:
                yield _below_root(written)
                yield from layout.macro_includers
            else:
                yield self.home
            return
        if form.nature != "build":
            yield from layout.search_roots
        for base in self.at(form.origins):
            yield base._replace(is_guess=True)
        tail = "/" + written.spelling
        fitting = [path for path in self.layout.tree.named(written.parts[-1]) if path.endswith(tail)]
        if len(fitting) == 1 and (len(written.parts) > 1 or form.nature == "build"):
            yield Base(fitting[0].removesuffix(tail), "headers", is_guess=True)

    def _of_unknown(self, climbs: bool, is_guess: bool) -> list[Base]:
        """An unknown start counts as the root. A path that climbs from there cannot mean the root."""
        bases = self.at(["file", "project"] if climbs else ["root", "project", "beside"])
        return [base._replace(is_guess=is_guess) for base in bases]

    def _of_variable(self, name: str, climbs: bool, depth: int = 0) -> list[Base]:
        if self._form.syntax == "msbuild" and (shared := self._of_msbuild(name, depth)):
            return shared
        if name == "CMAKE_CURRENT_LIST_DIR" and self._path.endswith(".in"):
            return []  # the directory of what is made from the template
        value = self._value_of(name) if depth < _DEEPEST_VARIABLE else None
        bases = None if value is None else self._of_value(value, depth + 1)
        known = [base for base in bases or [] if self.layout.tree.is_directory(base.path)]
        if known:
            return known
        if re.fullmatch(self._form.own_variables, name) or (bases is None and _OWN.search(name)):
            return [self.home, *self._of_unknown(climbs, is_guess=True)]
        if _ELSEWHERE.search(name):
            return []
        if _OUTPUT.search(name):
            return [base._replace(is_output=True) for base in self._of_unknown(climbs, is_guess=False)]
        if bases is not None:
            return []
        own_words = "|".join(map(re.escape, self.layout.project_names))
        return self._of_unknown(climbs, is_guess=not _ROOT.fullmatch(re.sub(own_words, "", name.lower())))

    def _of_msbuild(self, name: str, depth: int = 0) -> list[Base]:
        """What a variable holds that Visual Studio sets, or that another of the project's files does."""
        layout, form = self.layout, self._form
        if holders := layout.solutions.holders(self._path, name):
            return [
                self.home if holder == self._path else Base(paths.parent(holder), "file", holder=holder)
                for holder in holders
            ]
        for path in layout.solutions.sharing_properties(self._path) if depth < _DEEPEST_VARIABLE else ():
            if value := layout.variables(path, form.assignment).get(name):
                # A relative value starts from the project, wherever it is set.
                value = value if value.startswith("$") else f"$(ProjectDir){value}"
                bases = Bases(layout, path, form)._of_value(value, depth + 1) or []
                known = (base for base in bases if layout.tree.is_directory(base.path))
                return [base._replace(holder=base.holder or path) for base in known]
        return []

    def _value_of(self, name: str) -> str | None:
        form = self._form
        inherited = (
            paths.child(above, file) for above in paths.ancestors(self._path) for file in form.inherits_from
        )
        for path in (self._path, *inherited):
            if name in (variables := self.layout.variables(path, form.assignment)):
                # A relative value from another directory would be misread from here.
                is_usable = path == self._path or "." not in (variables[name] or "")
                return variables[name] if is_usable else None
        return None

    def _of_value(self, value: str, depth: int = 0) -> list[Base] | None:
        """The directories that a variable's value or a `cd` can mean. None if it is not a plain path."""
        found = _VALUE.fullmatch(value.strip())
        if not found or not any(found.groups()):
            return None
        own, variable, rest = found.groups()
        if not own and not variable and rest.startswith("/"):
            return []
        rest = paths.with_slashes(rest).strip("/")
        if own:
            starts = [self.home]
        elif variable:
            starts = self._of_variable(re.sub(r":-.*|\W", "", variable), rest.startswith(".."), depth)
        else:
            starts = list(self.at(self._form.origins))
        if rest in ("", "."):
            return starts
        directories = [(start, paths.join(start.path, rest)) for start in starts]
        return [
            Base(directory, is_output=start.is_output)
            for start, directory in directories
            if not paths.is_outside(directory)
        ]

    def _working_directory(self, mention: Mention) -> tuple[list[Base], bool]:
        """Where the last `cd` led, and whether the mention can only start from there."""
        text = mention.earlier if self._form.keeps_directory else mention.before
        changes = list(_CHANGE_DIRECTORY.finditer(text)) if "cd" in text or "pushd" in text else []
        last = next((change for change in reversed(changes) if change.end() < len(text)), None)
        # Where `popd`, `cd -` and `cd ..` lead depends on more than this reads.
        if last is None or not last["to"] or last["to"].startswith(("-", "..")):
            return [], False
        argument, between = last["to"], text[last.end() :]
        on_this_line = "\n" not in between
        if last["subshell"] and (")" in between or not on_this_line):
            return [], False  # its subshell has ended
        bases = self._of_value(argument) or []
        tracked = [base for base in bases if self.layout.tree.is_directory(base.path)]
        is_plain = re.fullmatch(r"\w[\w/-]*\s*", argument) is not None
        return (tracked or bases)[:1], on_this_line and is_plain

    def is_directory_variable(self, mention: Mention) -> bool:
        """Is this word the value of a variable that goes on to be used as a directory?"""
        assigned = re.match(self._form.assignment, mention.before + mention.text + mention.after)
        if not assigned or assigned[2] != mention.text:
            return False
        return any(assigned[1] in all_matches(use, mention.source) for use in _DIRECTORY_USES)


def _below_root(written: WrittenPath) -> Base:
    """A directory from which the leading `..`s reach the root."""
    somewhere = "/".join([paths.UNKNOWN] * written.levels)
    return Base(somewhere, is_guess=True)
