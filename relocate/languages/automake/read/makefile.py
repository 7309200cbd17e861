"""What the variables of one Makefile.am mean: programs, sources, flags, installs and what is distributed."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from relocate.core import filetypes, paths
from relocate.core.build import Known, Unit
from relocate.core.codes import Code
from relocate.core.references import Fault, Place
from relocate.languages.automake.read.configure import Configuration
from relocate.languages.make.read.interpreter import Interpreter
from relocate.languages.make.read.model import MakeModel
from relocate.languages.make.read.running import set_built_in_variables, set_configured_directories
from relocate.languages.make.read.targets import TargetReader
from relocate.languages.make.read.variables import templates
from relocate.traced import command_lines, tracing, values
from relocate.traced.model import Install, Role, RootUse, Target, Use, as_match
from relocate.traced.statements import Argument
from relocate.traced.values import Word

_TARGETS = re.compile(r"\w+_(?:PROGRAMS|(?:LT)?LIBRARIES)")
_FILES = re.compile(
    r"\w+_(?:SOURCES|HEADERS|DATA|SCRIPTS|MANS|TEXINFOS|PYTHON|JAVA)|EXTRA_DIST|(?:XFAIL_)?TESTS"
)
_INSTALLED_HEADERS = re.compile(r"(nobase_)?(?:(?:no)?dist_)?(?!noinst_|check_|EXTRA_)(\w+)_HEADERS")
_GIVEN = {"prefix": "/", "includedir": "/include", "OBJEXT": "o"}


class Program(NamedTuple):
    """A program or a library."""

    word: Word
    # The Makefile.am, and the files that it includes.
    files: list[str]


@dataclass
class AutomakeModel(MakeModel):
    programs: dict[str, Program] = field(default_factory=dict)
    # Each Makefile.am that lists a source of another directory without `subdir-objects`, and its options.
    lacking_option: dict[str, Argument | None] = field(default_factory=dict)


def canonical(name: str) -> str:
    """As a program is called in the names of its variables."""
    return re.sub(r"[^A-Za-z0-9_@]", "_", name.removeprefix("./"))


def _relative(directory: str, base: str) -> str:
    return paths.relative(values.to_path(directory) or "", values.to_path(base) or "") or "."


class _Automake(Interpreter):
    def enter(self, path: str) -> None:
        directory = values.derive(_relative, values.anchored(path, holder=True), self.base)
        for name in ("%reldir%", "%D%"):
            self.set(name, directory)
        for name in ("%canon_reldir%", "%C%"):
            self.set(name, values.derive(canonical, directory))


class MakefileReader:
    def __init__(self, model: AutomakeModel, path: str, configuration: Configuration) -> None:
        self._model, self._path, self._configuration = model, path, configuration
        make = self._make = _Automake(model, values.anchored(path, holder=True))
        set_built_in_variables(make)
        set_configured_directories(make, path, ["{}", "@{}@"])
        for name, text in _GIVEN.items():
            make.set(name, values.fixed(text))
        make.set("pkgincludedir", values.fixed(f"/include/{configuration.package}"))
        for name in ("PACKAGE", "PACKAGE_TARNAME", "@PACKAGE@"):
            make.set(name, values.fixed(configuration.package))
        make.variables.defined["EXEEXT"] = ()
        make.read(path)
        self._reader = TargetReader(make, model)
        self._files: dict[str, list[Use]] = {}

    def read(self) -> None:
        written = {
            name: found[0].argument
            for name, each in self._make.variables.defined.items()
            if (found := templates(each))
        }
        for name, argument in written.items():
            if name in ("SUBDIRS", "DIST_SUBDIRS"):
                for word in self._words(name):
                    self._make.enter_directory(word, self._make.base, argument)
            elif _FILES.fullmatch(name):
                self._read_files(name, argument)
        for name, argument in written.items():
            for word in self._words(name) if _TARGETS.fullmatch(name) else ():
                self._read_program(word, argument)
        self._reader.read_rules()
        self._reader.read_the_rest()
        self._check_option(written.get("AUTOMAKE_OPTIONS"))

    def _words(self, name: str) -> list[Word]:
        return [word for word in values.words(self._make.value_of(name)) if word.text != values.UNKNOWN]

    def _read_files(self, name: str, argument: Argument) -> None:
        make, uses = self._make, self._files.setdefault(name, [])
        for listed in self._words(name):
            for word in make.glob(listed, argument) if "*" in listed.text else [listed]:
                is_directory = name == "EXTRA_DIST" and self._model.tree.is_directory(
                    make.path_of(word) or ".."
                )
                use = (
                    self._model.use(word, make.base, argument)
                    if is_directory
                    else self._reader.rules.record(word, argument, is_file=True)
                )
                if use:
                    use.is_needed = use.role is not Role.OUTPUT and not use.is_matched
                    uses.append(use)
        if headers := _INSTALLED_HEADERS.fullmatch(name):
            directory = next(iter(self._words(headers[2] + "dir")), None)
            for use in uses if directory else ():
                below = (
                    paths.relative(use.path, make.path_of(make.base) or "")
                    if headers[1]
                    else paths.name(use.path)
                )
                if use.role is Role.FILE and directory:
                    self._model.installs.append(Install(use, directory, below))

    def _variable(self, word: Word, ending: str, before: str = "") -> str | None:
        """The name of one of a program's variables, if it is set."""
        names = (f"{before}{start}{canonical(word.text)}_{ending}" for start in ("", "__"))
        return next(filter(self._make.variables.defined.__contains__, names), None)

    def _read_program(self, word: Word, argument: Argument) -> None:
        model, key = self._model, f"{self._path}:{word.text}"
        self._reader.rules.record(word, argument, is_file=True)
        model.names.append(word)
        if key in model.targets:
            return
        lists = [self._variable(word, "SOURCES", before) for before in ("", "dist_", "nodist_", "EXTRA_")]
        uses = [use for name in lists for use in self._files.get(name or "", ()) if use.role is Role.FILE]
        uses += [] if any(lists[:3]) else self._default_source(word, argument)
        for use in uses:
            use.units.add(key)
            use.is_source = filetypes.is_compiled(use.path)
        roots = self._roots(key, word, argument)
        unit = Unit(
            {use.path for use in uses},
            command_lines.search_path(roots),
            Known.PART,
            paths.name(word.text),
            argument.command.at,
        )
        model.targets[key], model.programs[key] = Target(unit, roots), Program(word, self._make.files)

    def _default_source(self, word: Word, argument: Argument) -> list[Use]:
        ending = next(iter(self._words("AM_DEFAULT_SOURCE_EXT")), values.fixed(".c")).text
        source = values.derive(lambda name: re.sub(r"\.l?a$", "", name) + ending, word)
        use = (
            self._model.use(source, self._make.base, argument)
            if self._make.path_of(source) in self._model.tree.modes
            else None
        )
        if use:
            use.listed, use.is_needed = word, True
        return [use] if use else []

    def _roots(self, key: str, word: Word, argument: Argument) -> list[RootUse]:
        make, roots = self._make, []
        if b"nostdinc" not in self._options:
            homes = (values.derive(paths.parent, header) for header in self._configuration.headers)
            for home in (make.base, *homes):
                use = Use(Role.SEARCH_ROOT, home, home, make.path_of(home) or "", argument, make.base)
                roots.append(RootUse(use, values.EMPTY))
        names = [self._variable(word, flags) or f"AM_{flags}" for flags in ("CPPFLAGS", "CFLAGS", "CXXFLAGS")]
        for name in ("INCLUDES", *names):
            for first in templates(make.variables.defined.get(name))[:1]:
                roots += self._reader.recipes.read(make.value_of(name), first.argument).roots
        self._model.flag_places[key] = [
            each.argument for each in templates(make.variables.defined.get(names[0]))
        ]
        return roots

    @property
    def _options(self) -> bytes:
        return self._configuration.options + paths.encode(
            " ".join(word.text for word in self._words("AUTOMAKE_OPTIONS"))
        )

    def _check_option(self, options: Argument | None) -> None:
        words = (word for name in self._files if name.endswith("_SOURCES") for word in self._words(name))
        sources = (self._make.path_of(word) or "" for word in words)
        homes = set(map(paths.parent, filter(filetypes.is_compiled, sources)))
        if b"subdir-objects" not in self._options and homes - {paths.parent(self._path)}:
            self._model.lacking_option[self._path] = options
            message = "this now lists a source of another directory; add subdir-objects to AUTOMAKE_OPTIONS"
            self._model.faults.append(Fault(Place(self._path, 0, 0), Code.OBJECT_PATH, message))


def add_distributed_files(model: AutomakeModel) -> None:
    """A directory in EXTRA_DIST stands for those of its files that nothing else names."""
    named = {use.path for use in model.uses}
    for use in [use for use in model.uses if use.role is Role.DIRECTORY and use.is_needed and use.path]:
        pattern = values.concat(use.word, values.fixed("/*"))
        for path in model.tree.under(use.path) if tracing.last_literal(use.word) else ():
            if path not in named:
                model.use(
                    values.derive(as_match, values.anchored(path), pattern, use.base), use.base, use.argument
                )
