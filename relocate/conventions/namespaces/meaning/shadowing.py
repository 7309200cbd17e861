"""Tells whether a local name or a class member hides the namespaces from a use."""

import re
from collections.abc import Iterator

from relocate.conventions.namespaces.meaning.index import Index
from relocate.conventions.namespaces.meaning.lookup import Site
from relocate.conventions.namespaces.meaning.project import File
from relocate.conventions.namespaces.scopes import Scope
from relocate.conventions.namespaces.syntax.interior import Class
from relocate.conventions.namespaces.syntax.outline import Statement


class Shadows:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._members: dict[tuple[Statement, Scope], dict[bytes, bool]] = {}

    def hide(self, names: Scope, site: Site) -> bool:
        """Only a type can hide the first name of `a::b`."""
        name, types_only = names[0], len(names) > 1
        if site.file.interior(site.statement).hides(name, site.at, types_only):
            return True
        for class_name, where in self._classes_in_scope(site):
            members = self._members_of(class_name, where)
            if name in members and (members[name] or not types_only):
                return True
        return False

    def _classes_in_scope(self, site: Site) -> Iterator[tuple[Scope, Site]]:
        """The bases of the classes around a site, and the class whose member is being defined there."""
        file, statement, at = site
        for body in file.interior(statement).classes:
            if body.start < at < body.end:
                yield from ((base.names, site._replace(at=base.at)) for base in body.bases)
        for member in statement.declarations:
            if member.kind == "member" and at > member.rest:
                code = statement.code
                names = [code.words[i] for i in code.outer(member.at, member.rest) if code.is_name(i)]
                for length in range(1, len(names)):
                    yield tuple(names[:length]), site._replace(at=member.at)

    def _members_of(self, names: Scope, site: Site) -> dict[bytes, bool]:
        key = site.statement, names
        if key not in self._members:
            # Stored first, so that a class that seems to derive from itself ends the search.
            members = self._members[key] = {}
            for file, statement, body in self._definitions(names, site):
                for base in body.bases:
                    members |= self._members_of(base.names, Site(file, statement, base.at))
                members |= body.members
        return self._members[key]

    def _definitions(self, names: Scope, site: Site) -> Iterator[tuple[File, Statement, Class]]:
        meaning = self._index.before.resolve(names, False, site)
        symbols = [one for one in meaning.symbols if one.declaration.defines] if meaning else []
        for alias in (symbol for symbol in symbols if symbol.kind == "alias"):
            # `using Base = Other<int>;` derives, as it were, from what it stands for.
            code = alias.statement.code
            outer = code.outer(0, len(code.words))
            bases = [
                chain for chain in code.chains() if chain.at != alias.declaration.at and chain.at in outer
            ]
            yield alias.file, alias.statement, Class(names[-1], 0, 0, bases)
        places = [(symbol.file, symbol.statement) for symbol in symbols]
        if not symbols or (meaning and meaning.length < len(names)):
            places += self._naming(names[-1], site.file)
        for file, statement in places:
            bodies = file.interior(statement).classes
            yield from ((file, statement, body) for body in bodies if body.name == names[-1])

    def _naming(self, name: bytes, file: File) -> Iterator[tuple[File, Statement]]:
        """A class that is nested, or in a header that was not indexed, is sought by its name alone."""
        project = self._index.project
        head = re.compile(re.escape(name) + rb"(?:\s+final)?\s*(?:\{|:(?!:))")
        for path in sorted(project.included(file.path)):
            if head.search(project.text(path)):
                other = project.files.get(path) or project.outlined(path)
                yield from ((other, one) for one in other.outline.statements if name in one.code.words)
