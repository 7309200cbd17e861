"""Text in a source that may take in a file, in a way that is not followed."""

import re
from collections.abc import Iterator

from relocate.core import filetypes, paths
from relocate.core.build import BuildModel
from relocate.core.codes import Code
from relocate.core.patterns import matches
from relocate.core.references import Expects, Names, Place, Unexplained
from relocate.core.text import line_end, line_start
from relocate.languages.cpp.directives import Sources
from relocate.languages.cpp.read.binding import Binder

# A statement of any dialect that takes in another file: an assembler's, a linker's, a generator's.
_LIKE_AN_INCLUDE = re.compile(
    rb"(?im)^[ \t]*(?:[.%@$!/][ \t]*)?(?P<word>include|incbin|import|embed)"
    rb"""[ \t/("<']+(?P<name>[^\s"'<>();]+)"""
)
_STRING = re.compile(rb'(?m)^[ \t]*(?P<word>\w)[^\n"]*"(?P<name>[^"\n]+)"[ \t\r;]*$')
_PLAIN_C = frozenset({".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx"})
# These describe what to put into a program, so a string that ends a statement is as likely a file as a text.
_DECLARATIVE = frozenset({".rc", ".rc2", ".ld", ".lds", ".idl", ".odl"})


def in_dialect(sources: Sources, path: str) -> Iterator[Unexplained]:
    suffix = filetypes.language_suffix(path)
    if suffix in _PLAIN_C:
        return
    text, known = sources.snapshot.text(path), {include.start for include in sources.includes(path)}
    forms = [_LIKE_AN_INCLUDE, _STRING] if suffix in _DECLARATIVE else [_LIKE_AN_INCLUDE]
    for pattern in forms:
        for found in matches(pattern, text):
            word = found.start("word")
            if found.start("name") not in known and word not in sources.inert(path, word):
                yield _unexplained(text, Place(path, *found.span("name")))


def under_generated_directories(
    binder: Binder, sources: Sources, names: Names, build: BuildModel
) -> Iterator[Unexplained]:
    """The build may fill a directory of its own with links to, or copies of, any of the tree's headers."""
    heads = {paths.name(path) for path in build.generated if paths.parent(path) in binder.reach.roots}
    if not heads:
        return
    for path in sorted(filter(sources.is_source, names.holders)):
        for include in sources.includes(path):
            head, slash, _ = include.written.partition("/")
            if (
                slash
                and head in heads
                and sources.is_live(path, include.at)
                and not binder.bind(path, include).resolved
            ):
                start = include.start + len(paths.encode(head)) + 1
                yield _unexplained(sources.snapshot.text(path), Place(path, start, include.end))


def _unexplained(text: bytes, at: Place) -> Unexplained:
    return Unexplained(
        at, (line_start(text, at.start), line_end(text, at.end)), Expects.ANYTHING, Code.INCLUDE
    )
