"""The directories that a mention may start from: its file's, a project's, a variable's, a `cd`'s."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from relocate.core import filetypes, paths
from relocate.core.move import Move
from relocate.languages.text.formats import Format, Origin
from relocate.languages.text.reading import OWN_DIRECTORY, Reading
from relocate.languages.text.resolving.locating import Anchor, entry_file
from relocate.languages.text.scanning import VARIABLE, Mention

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
_DEEPEST_VARIABLE = 8
# Stands for each level of a working directory whose name is unknown.
_SOMEWHERE = "\0"


class Layout:
    """What all files share: the repository's projects and search roots."""

    def __init__(self, move: Move, search_roots: Sequence[str], macro_includers: Sequence[str]) -> None:
        self.move = move
        self._search_roots, self._macro_includers = search_roots, macro_includers
        self._is_project: dict[str, bool] = {}
        self._variables: dict[tuple[str, str], dict[str, str | None]] = {}

    def anchor(self, directory: str) -> Anchor:
        moved = self.move.directory(directory)
        return Anchor(directory, directory if moved is None else moved)

    def search_root(self, directory: str) -> Anchor:
        return Anchor(directory, self.move.search_root(directory), is_guess=True)

    @cached_property
    def search_roots(self) -> list[Anchor]:
        roots = (root for root in self._search_roots if self.move.old.is_directory(root))
        return [self.search_root(root) for root in roots]

    @cached_property
    def macro_includers(self) -> list[Anchor]:
        return [self.anchor(directory) for directory in dict.fromkeys(self._macro_includers)]

    @cached_property
    def project_names(self) -> set[str]:
        texts = map(self.move.old.text, ("CMakeLists.txt", "meson.build", "configure.ac"))
        names = [name for text in texts for name in _PROJECT_NAME.findall(text)]
        names += _README_TITLE.findall(self.move.old.text("README.md"))
        return {paths.decode(name).lower() for name in names}

    def is_project(self, directory: str) -> bool:
        if directory not in self._is_project:
            self._is_project[directory] = entry_file(self.move.old, directory, _PROJECT_FILES) is not None
        return self._is_project[directory]

    def variables(self, path: str, assignment: str) -> dict[str, str | None]:
        """The variables that a file sets. One with several values has None."""
        if (path, assignment) not in self._variables:
            values: dict[str, str | None] = {}
            for found in re.finditer(assignment, paths.decode(self.move.old.text(path)), re.MULTILINE):
                values[found[1]] = found[2] if values.get(found[1], found[2]) == found[2] else None
            self._variables[path, assignment] = values
        return self._variables[path, assignment]


class Anchors:
    """The anchors of one file's mentions, likeliest first."""

    def __init__(self, layout: Layout, path: str, form: Format) -> None:
        self._layout, self._move, self._path, self._form = layout, layout.move, path, form
        self.home = Anchor(paths.parent(path), paths.parent(self._move.file(path)))

    def at(self, origins: Iterable[Origin]) -> Iterator[Anchor]:
        layout, above = self._layout, list(paths.ancestors(self._path))
        for origin in origins:
            if origin == "file":
                yield self.home
            elif origin == "beside":
                yield layout.anchor(self.home.old)
            elif origin == "project":
                yield from (layout.anchor(path) for path in above if path and layout.is_project(path))
            elif origin == "above":
                yield from map(layout.anchor, reversed(above))
            else:
                yield Anchor("", "")

    def of(self, reading: Reading) -> Iterator[Anchor]:
        form = reading.form
        if reading.start in ("variable", "expression") and reading.name:
            yield from self._of_variable(reading.name, reading.climbs)
        elif reading.start == "own directory":
            yield self.home
        elif reading.start in ("variable", "expression"):
            yield from self._of_unknown(reading.climbs, is_guess=not reading.is_regex)
        elif reading.start == "top" and form.top:
            yield from self.at([form.top[1]])
        elif reading.start == "url":
            if reading.name.lower() in self._layout.project_names:
                yield Anchor("", "", is_guess=True)
        elif reading.start == "nothing":
            yield from self._of_relative(reading)

    def _of_relative(self, reading: Reading) -> Iterator[Anchor]:
        form = reading.form
        if reading.role == "link":
            yield self.home
            yield Anchor("", "", is_guess=True)
            return
        if reading.role == "include":
            yield from self._of_include(reading)
            return
        entered, is_certain = self._working_directory(reading.mention)
        yield from entered
        if is_certain:
            return
        origins = form.origins
        if reading.climbs:
            origins = tuple(sorted(origins, key=lambda origin: origin not in ("file", "beside")))
        yield from self.at(origins)
        if reading.climbs and form.runs_anywhere:
            yield _below_root(reading)
        if form.nature == "prose" and len(reading.parts) > 1 and filetypes.is_header(reading.parts[-1]):
            yield from self._layout.search_roots

    def _of_include(self, reading: Reading) -> Iterator[Anchor]:
        layout, form = self._layout, reading.form
        if reading.climbs:
            is_included_elsewhere = form.runs_anywhere and form.nature == "build"
            if is_included_elsewhere:
                yield _below_root(reading)
                yield from layout.macro_includers
            else:
                yield self.home
            return
        if form.nature != "build":
            yield from layout.search_roots
        for anchor in self.at(form.origins):
            yield anchor._replace(is_guess=True)
        tail = "/" + reading.spelling
        fitting = [path for path in self._move.old.named(reading.parts[-1]) if path.endswith(tail)]
        if len(fitting) == 1 and (len(reading.parts) > 1 or form.nature == "build"):
            yield layout.search_root(fitting[0].removesuffix(tail))

    def _of_unknown(self, climbs: bool, is_guess: bool) -> list[Anchor]:
        """An unknown start counts as the root. A path that climbs from there cannot mean the root."""
        anchors = self.at(["file", "project"] if climbs else ["root", "project", "beside"])
        return [anchor._replace(is_guess=is_guess) for anchor in anchors]

    def _of_variable(self, name: str, climbs: bool, depth: int = 0) -> list[Anchor]:
        value = self._value_of(name) if depth < _DEEPEST_VARIABLE else None
        anchors = None if value is None else self._of_value(value, depth + 1)
        known = [anchor for anchor in anchors or [] if self._move.old.is_directory(anchor.old)]
        if known:
            return known
        if re.fullmatch(self._form.own_variables, name) or (anchors is None and _OWN.search(name)):
            return [self.home, *self._of_unknown(climbs, is_guess=True)]
        if _ELSEWHERE.search(name):
            return []
        if _OUTPUT.search(name):
            return [anchor._replace(is_output=True) for anchor in self._of_unknown(climbs, is_guess=False)]
        if anchors is not None:
            return []
        own_words = "|".join(map(re.escape, self._layout.project_names))
        return self._of_unknown(climbs, is_guess=not _ROOT.fullmatch(re.sub(own_words, "", name.lower())))

    def _value_of(self, name: str) -> str | None:
        form = self._form
        inherited = (
            paths.child(above, file) for above in paths.ancestors(self._path) for file in form.inherits_from
        )
        for path in (self._path, *inherited):
            if name in (variables := self._layout.variables(path, form.assignment)):
                # A relative value from another directory would be misread from here.
                is_usable = path == self._path or "." not in (variables[name] or "")
                return variables[name] if is_usable else None
        return None

    def _of_value(self, value: str, depth: int = 0) -> list[Anchor] | None:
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
        directories = [(start, paths.join(start.old, rest)) for start in starts]
        return [
            self._layout.anchor(directory)._replace(is_output=start.is_output)
            for start, directory in directories
            if not paths.is_outside(directory)
        ]

    def _working_directory(self, mention: Mention) -> tuple[list[Anchor], bool]:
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
        anchors = self._of_value(argument) or []
        tracked = [anchor for anchor in anchors if self._move.old.is_directory(anchor.old)]
        is_plain = re.fullmatch(r"\w[\w/-]*\s*", argument) is not None
        return (tracked or anchors)[:1], on_this_line and is_plain

    def is_directory_variable(self, mention: Mention) -> bool:
        """Is this word the value of a variable that goes on to be used as a directory?"""
        assigned = re.match(self._form.assignment, mention.before + mention.text + mention.after)
        if not assigned or assigned[2] != mention.text:
            return False
        use = rf"(?:\$[({{]?{assigned[1]}\b[)}}]?|%{assigned[1]}%)"
        return re.search(rf'{use}"?[/\\]|(?:-I|-C |cd )"?{use}'.encode(), mention.source) is not None


def _below_root(reading: Reading) -> Anchor:
    """A directory from which the leading `..`s reach the root."""
    somewhere = "/".join([_SOMEWHERE] * reading.levels)
    return Anchor(somewhere, somewhere, is_guess=True)
