"""Kbuild's makefiles, which list objects and directories for rules that are somewhere else."""

import re

from relocate.core import paths
from relocate.languages.make.read.interpreter import Interpreter
from relocate.languages.make.read.targets import TargetReader
from relocate.languages.make.read.variables import templates
from relocate.traced import values

_GOALS = re.compile(rb"(?m)^\s*(?:obj|lib|subdir|ccflags|hostprogs)-(?:[ym]\b|\$)")
_LIST = re.compile(r"(?!.*flags).*-(?:[ym\x03]|objs)", re.IGNORECASE)


def is_kbuild(path: str, text: bytes) -> bool:
    return paths.name(path) == "Kbuild" or _GOALS.search(text) is not None


def _from_the_top(directory: str) -> str:
    return values.to_path(directory) or "."


def set_up(make: Interpreter, path: str) -> None:
    """Make runs at the top of the tree."""
    own = values.derive(_from_the_top, values.anchored(path, holder=True))
    for name, word in {"src": own, "obj": own, "srctree": make.base, "objtree": make.base}.items():
        make.set(name, word)


def read_lists(make: Interpreter, reader: TargetReader, path: str) -> None:
    home = values.anchored(path, holder=True)
    for name, definition in list(make.variables.defined.items()):
        if not _LIST.fullmatch(name) or not templates(definition):
            continue
        make.used.add(name)
        argument = templates(definition)[0].argument
        for word in values.words(make.of_definition(definition)):
            if word.text.endswith("/") or name.startswith("subdir-"):
                make.enter_directory(word, home, argument)
            elif use := reader.rules.record(word, argument, home):
                use.is_needed = use.is_source = use.listed is not None
    for word, argument in make.compared:
        reader.rules.record(word, argument, home)
    make.compared.clear()
