"""Tells whether a local name or a class member hides the namespaces from a use."""

import re
from collections.abc import Iterator

from relocate.conventions.namespaces.scopes import NamePath
from relocate.conventions.namespaces.semantics.codebase import ParsedFile
from relocate.conventions.namespaces.semantics.index import NameIndex
from relocate.conventions.namespaces.semantics.lookup import UseSite
from relocate.conventions.namespaces.syntax.local_names import ClassBody
from relocate.conventions.namespaces.syntax.outline import CppStatement


class Shadowing:
    def __init__(self, index: NameIndex) -> None:
        self._index = index
        self._members: dict[tuple[CppStatement, NamePath], dict[bytes, bool]] = {}

    def hide(self, names: NamePath, site: UseSite) -> bool:
        """Only a type can hide the first name of `a::b`."""
        name, types_only = names[0], len(names) > 1
        if site.file.local_names(site.statement).hides(name, site.at, types_only):
            return True
        for class_name, where in self._classes_in_scope(site):
            members = self._members_of(class_name, where)
            if name in members and (members[name] or not types_only):
                return True
        return False

    def _classes_in_scope(self, site: UseSite) -> Iterator[tuple[NamePath, UseSite]]:
        """The bases of the classes around a site, and the class whose member is being defined there."""
        file, statement, at = site
        for body in file.local_names(statement).classes:
            if body.start < at < body.end:
                yield from ((base.names, site._replace(at=base.at)) for base in body.bases)
        for member in statement.declarations:
            if member.kind == "member" and at > member.rest:
                code = statement.code
                names = [code.words[i] for i in code.outer(member.at, member.rest) if code.is_name(i)]
                for length in range(1, len(names)):
                    yield tuple(names[:length]), site._replace(at=member.at)

    def _members_of(self, names: NamePath, site: UseSite) -> dict[bytes, bool]:
        key = site.statement, names
        if key not in self._members:
            # Stored first, so that a class that seems to derive from itself ends the search.
            members = self._members[key] = {}
            for file, statement, body in self._definitions(names, site):
                for base in body.bases:
                    members |= self._members_of(base.names, UseSite(file, statement, base.at))
                members |= body.members
        return self._members[key]

    def _definitions(
        self, names: NamePath, site: UseSite
    ) -> Iterator[tuple[ParsedFile, CppStatement, ClassBody]]:
        meaning = self._index.before.resolve(names, False, site)
        symbols = [one for one in meaning.symbols if one.declaration.defines] if meaning else []
        for alias in (symbol for symbol in symbols if symbol.kind == "alias"):
            # `using Base = Other<int>;` derives, as it were, from what it stands for.
            code = alias.statement.code
            outer = set(code.outer(0, len(code.words)))
            bases = [chain for chain in code.chains() if chain.at in outer - {alias.declaration.at}]
            yield alias.file, alias.statement, ClassBody(names[-1], 0, 0, bases)
        places = [(symbol.file, symbol.statement) for symbol in symbols]
        if not symbols or (meaning and meaning.length < len(names)):
            places += self._naming(names[-1], site.file)
        for file, statement in places:
            bodies = file.local_names(statement).classes
            yield from ((file, statement, body) for body in bodies if body.name == names[-1])

    def _naming(self, name: bytes, file: ParsedFile) -> Iterator[tuple[ParsedFile, CppStatement]]:
        """A class that is nested, or in a header that was not indexed, is sought by its name alone."""
        codebase = self._index.codebase
        head = re.compile(re.escape(name) + rb"(?:\s+final)?\s*(?:\{|:(?!:))")
        for path in sorted(codebase.included(file.path)):
            if head.search(codebase.text(path)):
                other = codebase.files.get(path) or codebase.outlined(path)
                yield from ((other, one) for one in other.outline.statements if name in one.code.words)
