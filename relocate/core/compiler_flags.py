"""The compiler flags that name a path: the one parser of them, for every build."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple


class Flag(Enum):
    """What a flag does with its path. The roots are in the order in which they are searched."""

    QUOTE_ROOT = auto()
    ROOT = auto()
    SYSTEM_ROOT = auto()
    LAST_ROOT = auto()
    FORCED_HEADER = auto()
    LIBRARY_DIRECTORY = auto()

    @property
    def is_root(self) -> bool:
        return self.value <= Flag.LAST_ROOT.value


# GCC's and Clang's spellings, and MSVC's with either lead.
FLAGS = {
    "-iquote": Flag.QUOTE_ROOT,
    **dict.fromkeys(["-I", "/I", "--include-directory"], Flag.ROOT),
    **dict.fromkeys(["-isystem", "-cxx-isystem", "-imsvc", "-external:I", "/external:I"], Flag.SYSTEM_ROOT),
    **dict.fromkeys(["-idirafter", "--include-directory-after"], Flag.LAST_ROOT),
    **dict.fromkeys(["-include", "-imacros", "/FI", "-FI"], Flag.FORCED_HEADER),
    **dict.fromkeys(["-L", "--library-directory", "--library-path"], Flag.LIBRARY_DIRECTORY),
}


class FlagValue(NamedTuple):
    flag: Flag
    value: str


def pattern(*wanted: Flag) -> str:
    """A regular expression for the spellings of these flags, or of all."""
    spellings = (spelling for spelling, flag in FLAGS.items() if not wanted or flag in wanted)
    return "(?:" + "|".join(map(re.escape, sorted(spellings, key=len, reverse=True))) + ")"


ROOT_PATTERN = pattern(*(flag for flag in Flag if flag.is_root))
_LEADING = re.compile(pattern())
_TRAILING = re.compile(rf"""(?<![\w/.-])({pattern()})[\s=,"'\\]*$""")
_LONGEST_FLAG = 40


def split(word: str) -> FlagValue | None:
    """The flag that a word starts with, and the rest of the word."""
    found = _LEADING.match(word)
    return found and FlagValue(FLAGS[found[0]], word[found.end() :].removeprefix("=" * word.startswith("--")))


def ending(line: str) -> Flag | None:
    """The flag whose path would come next, after this much of a command line."""
    found = _TRAILING.search(line[-_LONGEST_FLAG:])
    return FLAGS[found[1]] if found else None


def parse(words: Iterable[str]) -> Iterator[FlagValue]:
    """The flags of a command line with their paths, whether in the same word or the next."""
    rest = iter(words)
    for word in rest:
        if found := split(word):
            yield found._replace(value=found.value or next(rest, ""))
