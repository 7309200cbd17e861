"""The entries of a `.qrc` file, and the places where forms and code name such a file."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from relocate.core import paths
from relocate.core.references import Place

_ENTRY = re.compile(rb"<!--.*?(?:-->|\Z)|<file(\s[^<>]*+)?>\s*+([^<>]*[^<>\s])\s*+</file>", re.DOTALL)
_NAMED_IN_FORM = re.compile(rb'<(?:include location|iconset resource|pixmap resource)="([^"/:][^":]*\.qrc)"')
_NAMED_IN_CODE = re.compile(rb"Q_(?:INIT|CLEANUP)_RESOURCE\(\s*(\w+)\s*\)")
_ALIAS = re.compile(rb"\salias\s*=")


class Resource(NamedTuple):
    at: Place
    spelling: str
    # Where an alias would go. None if it has one, so that its path is not its name.
    alias_at: int | None

    @property
    def file(self) -> str:
        return paths.join(paths.parent(self.at.path), self.spelling)


def is_collection(path: str) -> bool:
    return paths.suffix(path) == ".qrc"


def resources(path: str, text: bytes) -> Iterator[Resource]:
    for found in _ENTRY.finditer(text):
        if found[2] and not found[2].startswith(b"/"):
            alias_at = None if _ALIAS.search(found[1] or b"") else found.start() + len(b"<file")
            yield Resource(Place(path, *found.span(2)), html.unescape(paths.decode(found[2])), alias_at)


def collections_of_form(path: str, text: bytes) -> Iterator[Resource]:
    for found in _NAMED_IN_FORM.finditer(text):
        yield Resource(Place(path, *found.span(1)), html.unescape(paths.decode(found[1])), None)


def identifier(collection: str) -> str:
    """The name by which code loads a collection."""
    return re.sub(r"\W", "_", paths.stem(paths.name(collection)), flags=re.ASCII)


def loaded_collections(path: str, text: bytes) -> Iterator[tuple[Place, str]]:
    for found in _NAMED_IN_CODE.finditer(text):
        yield Place(path, *found.span(1)), paths.decode(found[1])
