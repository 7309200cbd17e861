"""The references of build files, scripts and documents, for the audit to compare."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, islice

from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.reading import Project, Reading
from relocate.core.references import Expects, Meaning, Names, Place, Reference, Referent, Unexplained
from relocate.core.text import Span, Spans, line_end, line_start
from relocate.languages.qt.read.resources import is_collection
from relocate.languages.text.read import evidence, wildcards
from relocate.languages.text.read.bases import Layout
from relocate.languages.text.read.documents import Document
from relocate.languages.text.read.locating import Base, Location, entry_file
from relocate.languages.text.read.parsing import WrittenPath
from relocate.languages.text.read.resolving import ResolvedPath, Standing
from relocate.languages.text.read.scanning import all_matches
from relocate.languages.text.read.selection import Selection

_RULE_TARGET = rb"(?m)^(?:\S*/)?([^\s/:]+)[^\n=]*:"


@dataclass
class _Later:
    """Paths that are worked out only if someone asks, which is seldom."""

    find: Callable[[], Iterable[str]]

    def __iter__(self) -> Iterator[str]:
        return iter(self.find())


class TextReading(Reading):
    """It leaves out the comments and strings of code: they break nothing, and their start is a guess."""

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._documents = cache(self._read)

    def owns(self, path: str) -> bool:
        return path != ".gitmodules" and not is_collection(path) and bool(self.tree.text(path))

    def _read(self, names: Names) -> list[tuple[Document, list[ResolvedPath]]]:
        layout, selection = Layout(self.project, names), Selection(names)
        files = (path for path in selection.files(self.tree) if not layout.is_code(path) and self.owns(path))
        apart = names.whole - names.accompanied
        documents = (Document(layout, selection, path, in_full=path in apart) for path in files)
        return [(document, _plain_paths(document)) for document in documents]

    def references(self, names: Names) -> Iterator[Reference]:
        for document, found in self._documents(names):
            for reference in _references(document, found, names):
                if document.taken.overlaps(*reference.at[1:]):
                    # It may be the twin of one that no build understood before the move.
                    reference = reference._replace(
                        meanings=(),
                        is_optional=True,
                        may_mean=_Later(partial(chain, reference.paths, reference.may_mean)),
                    )
                yield reference

    def unexplained(self, names: Names) -> Iterator[Unexplained]:
        """Where a build can join a name to a directory, one that leads nowhere may still mean a file."""
        for document, found in self._documents(names):
            if not document.form.joins_names:
                continue
            for resolved in found:
                if resolved.written.feeds_build and _is_lost(document, resolved):
                    mention = resolved.written.mention
                    line = line_start(mention.source, mention.start), line_end(mention.source, mention.end)
                    at = Place(document.path, mention.start, mention.end)
                    yield Unexplained(at, line, Expects.ANYTHING, Code.SEARCH_PATH)


def _references(document: Document, found: list[ResolvedPath], names: Names) -> Iterator[Reference]:
    is_build = document.form.nature == "build"
    for label in document.labels:
        # A rule can leave its BUILD file, so it is known by its own files.
        rule = document.layout.project.build.units.get(label.key)
        files = frozenset(rule.sources | rule.passed_on if rule else ())
        if label.file:
            yield _reference(document, label.span, min(files, default=label.file), is_build)._replace(
                may_mean=files
            )
    for span, pieces, _, joined in document.joined_paths:
        if joined.is_whole and len(pieces) > 1:
            # From inside its first quote, where it would start as a single string.
            yield _reference(document, (span[0] + 1, span[1]), joined.path, is_build)
    yield from (_of_path(document, resolved, names) for resolved in found)


def _is_lost(document: Document, resolved: ResolvedPath) -> bool:
    written, location, standing = resolved
    if (location and location.is_pattern) or document.taken.overlaps(
        written.mention.start, written.mention.end
    ):
        return False
    if standing is Standing.SEARCHED:
        namesakes = document.layout.locator.namesakes(written.spelling)
        return not any(evidence.is_on_search_path(written, each.base.path) for each in namesakes)
    return standing is Standing.LOOKALIKE and not written.lead


def _plain_paths(document: Document) -> list[ResolvedPath]:
    pieces = Spans(joined.span for joined in document.joined_paths if len(joined.pieces) > 1)
    return list(document.paths(lambda mention: mention.start not in pieces))


def _of_path(document: Document, resolved: ResolvedPath, names: Names) -> Reference:
    """It has a meaning only where that is evident, and may else mean whatever it leads to from any base."""
    (written, location, _), tree = resolved, document.layout.tree
    span = written.mention.start, written.mention.end
    path = paths.child(location.path, location.tail) if location else written.spelling
    entry = entry_file(tree, path, written.form.entry_files) if written.role == "subdirectory" else None
    reference = _reference(document, span, entry or path, written.feeds_build)
    reference = reference._replace(
        name=written.spelling, may_mean=_Later(partial(_possible_meanings, document, written))
    )
    if location is None or not _is_firm(document, resolved, location):
        return reference._replace(meanings=())
    if location.is_pattern:
        meanings = (Meaning(_some_matches(document, written, location, names)),)
        return reference._replace(referent=Referent.GLOB, meanings=meanings, code=Code.PATTERN)
    if written.role == "search root" and location.is_whole:
        return reference._replace(referent=Referent.SEARCH_ROOT)
    return reference._replace(is_optional=not _must_exist(written, location))


def _is_firm(document: Document, resolved: ResolvedPath, location: Location) -> bool:
    """Must it go on leading to the same thing?"""
    written = resolved.written
    if resolved.standing is not Standing.PATH or (location.base.is_output and not location.derivation):
        return False
    # An include, and prose that is no link, may stay right by starting from somewhere else.
    if written.is_include_name or written.is_quoted_include:
        return False
    if written.form.nature == "prose" and written.role != "link" and location.base != Base(""):
        return False
    if location.is_pattern:
        return evidence.matches_tracked_files(written, location) and ".." not in location.rest
    # An untracked source may be deleted or generated, and an object file follows its source's name.
    name = written.parts[-1]
    is_elusive = filetypes.is_c_family(name) or any(document.layout.locator.derivations(name))
    return (location.depth > 0 or written.climbs) and (location.is_whole or not is_elusive)


def _possible_meanings(document: Document, written: WrittenPath) -> frozenset[str]:
    layout, form, found = document.layout, written.form, set()
    for base in (*document.bases.of(written), Base("")):
        path = paths.join(base.path, written.spelling)
        derived = (each.source_of(path) for each in layout.locator.derivations(path, form.implied_suffixes))
        found |= {
            paths.join(base.path, written.raw.replace("\\t", "\t")),
            path,
            entry_file(layout.tree, path, form.entry_files) or path,
            *derived,
        }
    return frozenset(found)


def _reference(document: Document, span: Span, path: str, feeds_build: bool) -> Reference:
    return Reference(
        Place(document.path, *span),
        path,
        Referent.DIRECTORY if document.layout.tree.is_directory(path) else Referent.FILE,
        (Meaning(frozenset([path])),),
        Code.STALE_PATH,
        is_optional=True,
        severity="error" if feeds_build else "note",
    )


def _some_matches(
    document: Document, written: WrittenPath, location: Location, names: Names
) -> frozenset[str]:
    """Its first match, and those of interest. If it has none, those of the patterns beside it."""
    tree, matches = document.layout.tree, wildcards.matcher(location.path, location.tail, written.is_regex)
    is_asked = document.path in names.whole or written.mention.end - 1 in names.spans.get(document.path, ())
    if not is_asked and not any(map(matches, names.under(location.path))):
        return frozenset()
    first = frozenset(islice(wildcards.matches_in(tree, location.path, location.tail, written.is_regex), 1))
    if first:
        return first.union(path for path in names.under(location.path) if path in tree and matches(path))
    base = location.base.path
    others = [wildcards.matcher(base, sibling) for sibling in wildcards.siblings(written)]
    return frozenset(path for other in others for path in filter(other, names.under(base)) if path in tree)


def _must_exist(written: WrittenPath, location: Location) -> bool:
    """Is it surely a source of the build, which no rule of the file could make?"""
    is_certain = location.is_whole and not location.base.is_guess and not location.derivation
    if not is_certain or not written.feeds_build or not filetypes.is_compiled(location.path):
        return False
    return paths.name(location.path) not in all_matches(_RULE_TARGET, written.mention.source)
