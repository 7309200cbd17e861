"""The Python of one tree, as references and faults for the audit."""

from collections.abc import Iterator
from functools import cache

from relocate.core.codes import Code
from relocate.core.references import Fault, Meaning, Names, Place, Reference, Referent
from relocate.core.snapshot import Snapshot, under
from relocate.languages.python import files
from relocate.languages.python.read import built_paths, citations, faults
from relocate.languages.python.read.citations import Cited
from relocate.languages.python.read.distributions import MODULES, PACKAGES, Distribution
from relocate.languages.python.read.holders import Holder, Words
from relocate.languages.python.read.resolver import Resolver


class Codebase:
    def __init__(self, tree: Snapshot) -> None:
        self.tree, self.resolver = tree, Resolver(tree)
        self.holders = cache(self._holders)
        self.in_code = cache(self._in_code)

    def _holders(self, names: Names) -> list[Holder]:
        stems = set(map(files.stem, filter(files.is_module, names.files)))
        hiding = set(filter(self.resolver.layout.is_foreign, stems))
        spelled = names.words if files.belong_to_python(self.tree, names.files) else frozenset()
        words = Words((spelled | files.unspelled_names(names.files) | hiding) - {files.INIT})
        return [
            Holder(self.tree, path, words, path in names.whole, names.spans.get(path))
            for path in sorted(names.holders | names.whole)
            if self.tree.text(path)
        ]

    def _in_code(self, names: Names) -> list[Cited]:
        sources = ((holder, holder.source) for holder in self.holders(names))
        return [
            cited
            for holder, code in sources
            if code
            for cited in citations.in_code(self.resolver, holder, code)
        ]

    def in_prose(self, names: Names) -> Iterator[Cited]:
        """Not the packages that a distribution lists, which are judged by the files that they bring in."""
        lists = (
            each
            for one in self.resolver.layout.distributions
            for each in one.get(PACKAGES) + one.get(MODULES)
        )
        listed = {(path, item.start) for path, setting in lists for item in setting.items}
        for holder in self.holders(names):
            found = citations.in_prose(self.resolver, holder)
            yield from (cited for cited in found if (holder.path, cited.span[0]) not in listed)

    def references(self, names: Names) -> Iterator[Reference]:
        yield from (self._reference(cited, is_optional=False) for cited in self.in_code(names))
        for holder in self.holders(names):
            if holder.source:
                yield from built_paths.references(self.resolver, holder.path)
        wanted = sorted(path for path in names.files if path in self.tree)
        for distribution in self.resolver.layout.distributions:
            yield from _shipped(distribution, under(wanted, distribution.directory))

    def mentions(self, names: Names) -> Iterator[Reference]:
        return (self._reference(cited, is_optional=not cited.is_run) for cited in self.in_prose(names))

    def _reference(self, cited: Cited, is_optional: bool) -> Reference:
        path, found = cited.citation.holder, cited.found
        at, site = Place(path, *(cited.bound_at or cited.span)), Place(path, *cited.span)
        reference = Reference(
            at, str(cited.citation.name), Referent.FILE, (), Code.IMPORT, site, is_optional=True
        )
        if found is None:
            return reference
        # An alias is judged where it is made.
        targets = [found.direct().target, found.target][
            : 1 if found.steps and found.steps[-1].is_alias else 2
        ]
        meant = {module.path for module in targets}
        if not found.is_complete and found.target.is_package:
            meant = {found.target.location}  # the build may put it there
        on_the_way = (module.location for module in found.modules if module.is_package)
        return reference._replace(
            referent=Referent.FILE if meant <= self.tree.modes.keys() else Referent.DIRECTORY,
            # What a module is not seen to define may be gone, so it settles nothing.
            meanings=(Meaning(frozenset(meant), is_guess=not found.is_complete),),
            may_mean=frozenset([found.direct().target.path, found.target.path, *on_the_way]),
            is_optional=is_optional or (cited.imported is None and not found.rest),
            severity="error" if cited.is_run else "note",
        )

    def faults(self, names: Names) -> Iterator[Fault]:
        yield from faults.in_imports(self.resolver, self.in_code(names))
        yield from faults.rival_names(self.resolver, names.files)
        for distribution in self.resolver.layout.distributions:
            yield from faults.missing_packages(distribution)


def _shipped(distribution: Distribution, wanted: list[str]) -> Iterator[Reference]:
    """The files of a wheel. Any setting may bring them in afterwards, so all are used at one place."""
    selection = distribution.selection
    if selection is None:
        return
    for path in filter(distribution.ships, wanted):
        rule = distribution.data_rule(path)
        at = Place(rule[0].path, *rule[1][1:]) if rule else Place(selection.path, *selection.setting.key_span)
        yield Reference(
            at,
            path,
            Referent.FILE,
            (Meaning(frozenset([path])),),
            Code.PACKAGING,
            used_at=Place(selection.path, 0, 0),
            is_optional=True,
            severity="note" if files.is_test(path) else "error",
        )
