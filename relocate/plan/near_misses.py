"""Tells why a path that spells a moved name has neither an edit nor a finding."""

import re
from collections.abc import Iterator, Sequence

from relocate.core import paths
from relocate.core.errors import listing
from relocate.core.job import Job
from relocate.core.move import Move
from relocate.core.patterns import any_of
from relocate.core.plan import NearMiss
from relocate.core.reading import Reading
from relocate.core.references import Names, Reference
from relocate.core.text import Spans

_WORD = re.compile(rb"(?:[\w.+/\\-]|[\x80-\xff])++")
_MOST_NAMESAKES = 2


def near_misses(job: Job, languages: Sequence[type[Reading]]) -> Iterator[NearMiss]:
    draft, move, asked = job.draft, job.move, job.names()
    telltales = _telltales(job)
    holders = asked.holders | move.old.search(any_of(telltales[0]))
    names = Names(asked.words, asked.files, asked.directories, holders, asked.whole, asked.spans)
    references: dict[str, dict[int, Reference]] = {}
    for reference in (one for language in languages for one in job.old.reading(language).references(names)):
        references.setdefault(reference.at.path, {}).setdefault(reference.at.start, reference)
    reported = {(finding.path, finding.line) for finding in draft.findings()}
    edited = draft.old_spans()
    for path in sorted(holders - job.options.foreign, key=move.file):
        here = references.get(path, {})
        spans = Spans((start, reference.at.end) for start, reference in here.items())
        for found in _WORD.finditer(draft.source(path)):
            word = paths.decode(found[0]).rstrip(".")
            if not _is_near(word, *telltales) or (path in edited and edited[path].overlaps(*found.span())):
                continue
            if move.is_new_text(path, found[0]):
                continue
            line, column = draft.position(path, found.start())
            if (move.file(path), line) not in reported:
                span = spans.around(found.start()) or spans.around(found.start() + len(word) - 1)
                reason = _reason(job, path, found.start(), here[span[0]] if span else None)
                yield NearMiss(move.file(path), line, column, word, reason)


def _telltales(job: Job) -> tuple[set[str], set[str]]:
    """The names of the files that move, and of the directories that do."""
    move = job.move
    files = {name for name in map(paths.name, move.files) if not _is_common(name, move)}
    return files, move.names.intersection(map(paths.name, move.touched_directories))


def _is_common(name: str, move: Move) -> bool:
    """Such as `__init__.py` or `CMakeLists.txt`, which says nothing of the directory that moves."""
    staying = [path for path in move.old.named(name) if path not in move.files]
    return len(staying) > _MOST_NAMESAKES and name.partition(".")[0] not in move.names


def _is_near(word: str, files: set[str], directories: set[str]) -> bool:
    parts = re.split(r"[/\\]", word)
    if len(parts) == 1:
        return "." in word and word in files
    return parts[-1] in files or not directories.isdisjoint(parts)


def _reason(job: Job, path: str, offset: int, reference: Reference | None) -> str:
    draft, options = job.draft, job.options
    if draft.is_ignored(path, offset):
        return "its line has a `relocate: ignore` comment"
    if draft.is_protected(path):
        return "`ignore` in .relocate.toml protects this file"
    if path in options.leave:
        return "this file is the map"
    if reference is None or not reference.paths:
        if reference is None and not options.mentions:
            return "mentions are turned off"
        return "it is not known to lead to anything that moves"
    meant = sorted(reference.paths)
    images = [job.build_change().image(file) or file for file in meant]
    shown = listing([paths.display(image) for image in images], 3)
    return f"it means {shown}, which stays where it is" if images == meant else f"it still leads to {shown}"
