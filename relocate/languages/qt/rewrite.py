"""Generated includes follow what they are made from, and a moved resource keeps its name."""

import html
from collections.abc import Collection, Iterator

from relocate.core import filetypes, paths
from relocate.core.language import Rewriter
from relocate.core.move import Move
from relocate.core.options import Options
from relocate.core.requests import FormsRequest, Request, RootRequest
from relocate.languages.qt.read.generated import GeneratedName, Origins
from relocate.languages.qt.read.reading import GeneratedInclude, QtReading
from relocate.languages.qt.read.resources import Resource, identifier, is_collection


class QtRewriter(Rewriter):
    @classmethod
    def search_terms(cls, move: Move, options: Options) -> Collection[str]:
        terms = {"ui_"} if any(path.endswith(".ui") for path in move.files) else set()
        terms |= {"_RESOURCE"} if any(map(is_collection, move.files)) else set()
        return terms | ({"moc_"} if any(map(filetypes.is_header, move.files)) else set())

    def _includes(self) -> list[GeneratedInclude]:
        includes = self.job.old.reading(QtReading).includes(self.job.names())
        return [include for include in includes if include.origin not in self.move.deleted]

    def _origins(self) -> Origins:
        return self.job.result().reading(QtReading).origins

    def _new_name(self, include: GeneratedInclude, origins: Origins) -> GeneratedName | None:
        """It does not climb, since the generated file is written at its spelling's place."""
        includer, origin = self.move.file(include.at.path), self.move.file(include.origin)
        name = include.name._replace(stem=paths.stem(paths.name(origin)))
        starts = [paths.parent(includer)]
        if name.kind == "header":
            units = origins.searchers(includer, name.kind).values()
            starts += [root.path for unit in units for root in unit.search_path]
        below = [
            paths.parent(paths.below(origin, start)) for start in starts if paths.is_within(origin, start)
        ]
        names = (
            name._replace(directory=directory) for directory in (name.directory, "", *sorted(below, key=len))
        )
        return next((name for name in names if origins.of(includer, name) == origin), None)

    def requests(self) -> Iterator[Request]:
        includes = self._includes()
        origins = self._origins() if includes else None
        for include in includes:
            if origins is None or self._new_name(include, origins):
                continue
            includer, home = self.move.file(include.at.path), paths.parent(self.move.file(include.origin))
            for unit in origins.searchers(includer, include.name.kind):
                if include.name.kind == "form":
                    yield FormsRequest(unit, home)
                else:
                    yield RootRequest(unit, paths.parent(include.origin), home, include.at.path)

    def rewrite(self) -> None:
        if includes := self._includes():
            origins = self._origins()
            for include in includes:
                name = self._new_name(include, origins)
                if name and name != include.name:
                    reason = paths.fate(include.origin, self.move.file(include.origin))
                    self.draft.replace(*include.at, name.spelling, "include", reason)
        for entry in self.job.old.reading(QtReading).resources(self.job.names()):
            self._follow_resource(entry)
        for at, collection in self.job.old.reading(QtReading).loads(self.job.names()):
            image = self.move.file(collection)
            if identifier(image) != identifier(collection):
                self.draft.replace(*at, identifier(image), "build", paths.fate(collection, image))

    def _follow_resource(self, entry: Resource) -> None:
        move, path = self.move, entry.at.path
        home, wanted = paths.parent(move.file(path)), move.path(entry.file)
        now = paths.join(home, entry.spelling)
        means = [now] if move.new.exists(now) else []
        if wanted in (None, now) or move.is_settled(path, paths.encode(entry.spelling), [entry.file], means):
            return
        spelling = html.escape(paths.relative(wanted or "", home), quote=False)
        is_edited = self.draft.replace(*entry.at, spelling, "build", paths.fate(entry.file, wanted or ""))
        if is_edited and entry.alias_at is not None:
            alias, reason = f' alias="{html.escape(entry.spelling)}"', "code asks for it by its old path"
            self.draft.replace(path, entry.alias_at, entry.alias_at, alias, "build", reason)
