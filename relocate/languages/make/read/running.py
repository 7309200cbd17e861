"""One run of make: where it starts, what it is given, and what is found."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from relocate.core import paths
from relocate.core.snapshot import Snapshot
from relocate.languages.make import syntax
from relocate.languages.make.expressions import BUILT_IN
from relocate.languages.make.read import kbuild
from relocate.languages.make.read.interpreter import Interpreter
from relocate.languages.make.read.model import MakeModel
from relocate.languages.make.read.targets import TargetReader
from relocate.languages.make.read.variables import Definition, given
from relocate.traced import values
from relocate.traced.model import Role
from relocate.traced.values import Word

USUAL_NAMES = ("GNUmakefile", "Kbuild", "Makefile", "makefile", "Makefile.in")

_BUILT_IN_VARIABLES = b"""
CC = cc
CXX = g++
MAKE = make
RM = rm
SED = sed
AWK = awk
GREP = grep
ECHO = echo
MKDIR_P = mkdir -p
COMPILE.c = $(CC) $(CFLAGS) $(CPPFLAGS) $(TARGET_ARCH) -c
COMPILE.cc = $(CXX) $(CXXFLAGS) $(CPPFLAGS) $(TARGET_ARCH) -c
COMPILE.cpp = $(COMPILE.cc)
COMPILE.S = $(CC) $(ASFLAGS) $(CPPFLAGS) -c
LINK.c = $(CC) $(CFLAGS) $(CPPFLAGS) $(LDFLAGS)
LINK.cc = $(CXX) $(CXXFLAGS) $(CPPFLAGS) $(LDFLAGS)
LINK.cpp = $(LINK.cc)
OUTPUT_OPTION = -o $@
"""
_BUILT_IN_RULES = b"""
%.o %: %.c ; $(COMPILE.c) -o $@ $<
%.o %: %.cc ; $(COMPILE.cc) -o $@ $<
%.o %: %.cpp ; $(COMPILE.cc) -o $@ $<
%.o: %.S ; $(COMPILE.S) -o $@ $<
%.o: %.s ; $(AS) -o $@ $<
%.c: %.y ; yacc
%.c: %.l ; lex
"""

Environment = Mapping[str, Definition]


class Run(NamedTuple):
    model: MakeModel
    inherited: Environment
    # What a sub-make finds.
    exported: Environment


def run_make(tree: Snapshot, path: str, inherited: Environment, is_whole: bool) -> Run:
    """A makefile of an unusual name is run from the directory where it finds the most files.

    Unless the run `is_whole`, it includes only the files of its own directory, and gives no units.
    """
    runs = [_run_from(base, MakeModel(tree), path, inherited, is_whole) for base in _starts(tree, path)]
    return max(runs, key=lambda run: len({use.path for use in run.model.uses if use.role is Role.FILE}))


def _starts(tree: Snapshot, path: str) -> list[Word]:
    if kbuild.is_kbuild(path, tree.text(path)):
        return [values.anchored("")]
    is_fragment = "makefile" not in paths.name(path).lower() and paths.name(path) != "Android.mk"
    own = values.anchored(paths.parent(path)) if is_fragment else values.anchored(path, holder=True)
    if paths.name(path) in USUAL_NAMES or "/" not in path:
        return [own]
    return [own, *map(values.anchored, dict.fromkeys([paths.parent(paths.parent(path)), ""]))]


def _run_from(base: Word, model: MakeModel, path: str, inherited: Environment, is_whole: bool) -> Run:
    make, is_kbuild = Interpreter(model, base), kbuild.is_kbuild(path, model.tree.text(path))
    make.includes_within = "" if is_whole else paths.parent(path) or None
    set_built_in_variables(make)
    make.variables.defined.update(inherited)
    make.run(syntax.parse(BUILT_IN, _BUILT_IN_RULES))
    if is_kbuild:
        kbuild.set_up(make, path)
    if path.endswith(".in"):
        set_configured_directories(make, path, ["@{}@"])
    make.read(path)
    reader = TargetReader(make, model)
    if is_kbuild:
        kbuild.read_lists(make, reader, path)
    reader.read_rules()
    if is_whole and not is_kbuild:
        reader.add_units(path)
    reader.read_the_rest()
    exported = _exports(make)
    return Run(model, inherited, {**inherited, **exported} if exported else inherited)


def _exports(make: Interpreter) -> dict[str, Definition]:
    """What a sub-make finds in its environment."""
    defined = make.variables.defined
    names = [name for name in defined if name in make.exported or "%" in make.exported]
    return {name: given(make.of_definition(defined[name])) for name in names if name not in ("CURDIR", "PWD")}


def set_built_in_variables(make: Interpreter) -> None:
    make.run(syntax.parse(BUILT_IN, _BUILT_IN_VARIABLES))
    make.set("CURDIR", make.base)
    make.set("PWD", make.base)


def set_configured_directories(make: Interpreter, path: str, forms: Iterable[str]) -> None:
    """The build is taken to be in the source tree."""
    script = configure_script(make.model.tree, path)
    own, top = values.anchored(path, holder=True), values.anchored(script or "", holder=bool(script))
    for form in forms:
        for name in ("srcdir", "builddir", "abs_srcdir", "abs_builddir"):
            make.set(form.format(name), own)
            make.set(form.format(re.sub("^(abs_)?", r"\1top_", name)), top)


def configure_script(tree: Snapshot, path: str) -> str | None:
    """The configure.ac that is nearest above a file."""
    scripts = (
        paths.child(above, name)
        for above in paths.ancestors(path)
        for name in ("configure.ac", "configure.in")
    )
    return next(filter(tree.__contains__, scripts), None)
