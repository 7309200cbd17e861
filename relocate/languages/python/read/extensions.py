"""The `Extension()` calls of a setup script, as units of a build."""

from collections.abc import Iterator
from typing import NamedTuple

from relocate.core import paths
from relocate.core.build import Known, Root, Unit
from relocate.core.codes import Code
from relocate.core.references import Meaning, Place, Reference, Referent
from relocate.core.snapshot import Snapshot
from relocate.languages.python.syntax.settings import Item, Setting
from relocate.languages.python.syntax.setup_script import setup_script


class Extension(NamedTuple):
    key: str
    script: str
    # The plain strings that name something in the tree, by what they name.
    sources: dict[str, Item]
    roots: dict[str, Item]
    # The lists that hold its include directories.
    root_lists: list[Setting]

    def unit(self) -> Unit:
        return Unit(set(self.sources), tuple(map(Root, self.roots)), Known.PART)

    def references(self) -> Iterator[Reference]:
        for referent, items in ((Referent.FILE, self.sources), (Referent.SEARCH_ROOT, self.roots)):
            for path, item in items.items():
                at = Place(self.script, item.start, item.end)
                yield Reference(at, path, referent, (Meaning(frozenset([path])),), Code.STALE_PATH)


def extensions_of(tree: Snapshot, path: str) -> Iterator[Extension]:
    script = setup_script(tree.text(path))
    if script is None:
        return

    def named(settings: list[Setting]) -> dict[str, Item]:
        found = {paths.join(paths.parent(path), item.value): item for each in settings for item in each.items}
        return {name: item for name, item in found.items() if tree.exists(name)}

    shared = [setting for setting in script.setup() if setting.key == ("include_dirs",)]
    for number, settings in enumerate(script.extensions()):
        root_lists = [setting for setting in settings if setting.key == ("include_dirs",)] + shared
        sources = named([setting for setting in settings if setting.key == ("sources",)])
        if sources and (roots := named(root_lists)):
            yield Extension(f"{path} extension {number}", path, sources, roots, root_lists)
