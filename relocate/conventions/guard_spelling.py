"""How a header guard spells its path, and how to spell another name in the same style."""

import re
from collections.abc import Callable
from itertools import accumulate, product
from typing import NamedTuple

from relocate.conventions.guard_syntax import guard_macros
from relocate.core import filetypes, paths

_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_SEPARATORS = ("_", "__", "")


def letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name, flags=re.ASCII)


# The ways in which projects turn one path component into part of an identifier.
_STYLES: tuple[Callable[[str], str], ...] = (
    lambda name: re.sub(r"\W", "_", name, flags=re.ASCII),
    lambda name: re.sub(r"\W", "_", _WORD_BREAK.sub("_", name), flags=re.ASCII),
    letters,
)


class GuardSpelling(NamedTuple):
    """In `src/net/a.h`, `ZOO_NET_A_H` has the prefix `ZOO_`, the words `NET` and `A`, and the suffix `_H`."""

    prefix: str
    words: list[str]
    suffix: str
    # The last components of the path, one for each word.
    components: list[str]
    separator: str
    style: Callable[[str], str]

    @property
    def macro(self) -> str:
        return self.prefix + self.separator.join(self.words) + self.suffix

    def head(self, without: int = 0) -> str:
        """All that comes before the file's name, or before the last few directories too."""
        return self.prefix + "".join(word + self.separator for word in self.words[: -1 - without])

    def directories(self, names: list[str]) -> str:
        known = dict(zip(self.components[:-1], self.words, strict=False))
        return "".join((known.get(name) or self._word(name, 0)) + self.separator for name in names)

    def file_name(self, name: str) -> str:
        return self.words[-1] if name == self.components[-1] else self._word(name, -1)

    def _word(self, name: str, like: int) -> str:
        """Spells a name in the letter case of the first or last word. One without letters shows no case."""
        pairs = zip(self.words, self.components, strict=True)
        cased = [pair for pair in pairs if pair[0].lower() != pair[0].upper()] or [(self.macro, self.macro)]
        word, component = cased[like]
        is_camel_case = not self.separator and not self.macro.isupper() and not self.macro.islower()
        style = letters if is_camel_case else self.style
        if word.isupper():
            return style(name).upper()
        if word == style(component):
            return style(name)
        return style(name).lower() if word.islower() else style(name.title() if name.islower() else name)


def components(path: str) -> list[str]:
    """The directories and the stem: `config` for `config.h.in`."""
    while paths.suffix(path) != filetypes.language_suffix(path):
        path = paths.stem(path)
    return paths.stem(path).split("/")


def find_guard(text: bytes, path: str) -> tuple[GuardSpelling, int] | None:
    """The guard in the text that spells this path, and where it is tested."""
    stem = letters(components(path)[-1]).lower()
    for macro, at in guard_macros(text, lambda name: stem in name.lower().replace("_", "")):
        if spelling := find_spelling(macro, path):
            return spelling, at
    return None


def find_spelling(macro: str, path: str) -> GuardSpelling | None:
    """Finds the longest end of the path that the macro spells."""
    parts, lower = components(path), macro.lower()
    # In `H_H`, the last letter is the extension.
    extension = re.search(rf"_{re.escape(filetypes.language_suffix(path)[1:])}_*$", lower)
    limit = extension.start() if extension else len(macro)
    for spelled in (parts[first:] for first in range(len(parts))):
        if letters("".join(spelled)).lower() not in lower.replace("_", ""):
            continue
        for style, separator in product(_STYLES, _SEPARATORS):
            pieces = [style(part).lower() for part in spelled]
            start = lower.rfind(separator.join(pieces), 0, limit)
            end = start + len(separator.join(pieces))
            if all(pieces) and start >= 0 and is_word_edge(macro, start) and is_word_edge(macro, end):
                starts = accumulate((len(piece + separator) for piece in pieces), initial=start)
                words = [macro[at : at + len(piece)] for piece, at in zip(pieces, starts, strict=False)]
                return GuardSpelling(macro[:start], words, macro[end:], spelled, separator, style)
    return None


def is_word_edge(macro: str, at: int) -> bool:
    return at in (0, len(macro)) or "_" in macro[at - 1 : at + 1] or _WORD_BREAK.match(macro, at) is not None
