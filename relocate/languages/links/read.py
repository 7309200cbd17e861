"""What each symbolic link and each entry of `.gitmodules` names."""

import re
from collections.abc import Iterator

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.reading import Reading
from relocate.core.references import Meaning, Names, Place, Reference, Referent

SUBMODULES = ".gitmodules"

_PATH = re.compile(rb'^[ \t]*path[ \t]*=[ \t]*("?)(.*?)\1[ \t]*\r?$', re.MULTILINE | re.IGNORECASE)


class LinkReading(Reading):
    def owns(self, path: str) -> bool:
        return path == SUBMODULES or path in self.tree.links

    def references(self, names: Names) -> Iterator[Reference]:
        yield from self.links()
        yield from self.submodules()

    def links(self) -> Iterator[Reference]:
        for link, written in self.tree.links.items():
            if not written.startswith("/"):
                target = paths.join(paths.parent(link), written)
                referent = Referent.DIRECTORY if self.tree.is_directory(target) else Referent.FILE
                meanings = (Meaning(frozenset([target])),) if self._exists(target) else ()
                yield Reference(
                    Place(link, 0, len(paths.encode(written))), target, referent, meanings, Code.LINK
                )

    def _exists(self, path: str) -> bool:
        tree = self.tree
        if tree.exists(path) or paths.is_outside(path) or tree.in_submodule(path):
            return True
        return tree.has_untracked(path) or tree.exists(tree.through_links(path))

    def submodules(self) -> Iterator[Reference]:
        for found in _PATH.finditer(self.tree.text(SUBMODULES)):
            path = re.sub(r'\\(["\\])', r"\1", paths.decode(found[2]))
            meanings = (Meaning(frozenset([path])),) if path in self.tree else ()
            line = Place(SUBMODULES, *found.span())
            yield Reference(
                Place(SUBMODULES, *found.span(2)), path, Referent.FILE, meanings, Code.SUBMODULE, line, True
            )
