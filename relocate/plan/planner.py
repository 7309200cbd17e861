"""From a mapping to a plan, in fixed phases. A pure function of its snapshots."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress

from relocate.conventions.formatting import format_changes
from relocate.conventions.phase import Conventions
from relocate.core import paths, patterns
from relocate.core.draft import Draft
from relocate.core.focus import Focus, TooNarrow
from relocate.core.generators import Generators
from relocate.core.job import Job, Unforeseeable
from relocate.core.language import Language, Rewriter
from relocate.core.mapping import Mapping
from relocate.core.move import Move
from relocate.core.options import Options
from relocate.core.plan import Edit, Plan, Rename
from relocate.core.reading import BuildReading, Project
from relocate.core.requests import Request, StubRequest
from relocate.core.snapshot import Snapshot
from relocate.languages import LANGUAGES, Table
from relocate.plan.audit import audit
from relocate.plan.near_misses import near_misses
from relocate.plan.unread import report_unread_files


def project_of(tree: Snapshot, options: Options, table: Table = LANGUAGES) -> Project:
    readings = (language.reading for language in table.builds if language.is_wanted(options))
    build_systems = [reading for reading in readings if issubclass(reading, BuildReading)]
    return Project(
        tree, build_systems, options.given_build(), Generators(options.generated), memory=options.memory
    )


def prepare(project: Project, table: Table = LANGUAGES) -> None:
    """Read what any plan will need, for a caller that has time to spare before it asks for one."""
    for language in (*table.builds, *table.sources):
        project.reading(language.reading).prepare()
    project.memory.save()


def plan(
    before: Snapshot,
    current: Snapshot,
    mapping: Mapping,
    options: Options,
    table: Table = LANGUAGES,
    known: Sequence[Project] = (),
) -> Plan:
    """`before` is the tree as its references were written; `current` is the tree to edit.

    They are one snapshot for a move that has yet to be made. Each of the `known` is a `project_of` some
    tree, under the same settings. They only save time: those of their readings that hold are used again.
    """
    move = Move(before, current, mapping)
    draft = Draft(move, options)
    conventions = Conventions(draft, options)
    needles, holders = _search(move, options, table, conventions)
    today = known[0] if known else project_of(move.old, options, table)
    focus = _focus(move, options, holders)
    try:
        today = today.on(move.old, focus=focus)
        result = _attempt(Job(draft, options, today, holders, known), conventions, table)
    except TooNarrow:
        today, draft = today.on(move.old, focus=focus.widened()), Draft(move, options)
        result = _attempt(Job(draft, options, today, holders, known), Conventions(draft, options), table)
    today.memory.save()
    result.needles = b"|".join(needles)
    return result


def foresee(known: Project, mapping: Mapping, options: Options, table: Table = LANGUAGES) -> Plan | None:
    """The edits of a plain move in the `known` tree, without a second reading of a slow build.

    Nothing has audited them, so `plan` must follow. None if no build is slow, or the move is not plain.
    """
    slow = [system for system in known.build_systems if known.reading(system).is_slow]
    if options.forward or not slow:
        return None
    move = Move(known.tree, known.tree, mapping)
    draft = Draft(move, options)
    conventions = Conventions(draft, options)
    _, holders = _search(move, options, table, conventions)
    today = known.on(move.old, focus=_focus(move, options, holders).widened())
    if all(map(today.has_read, slow)):
        with suppress(Unforeseeable):
            return _attempt(Job(draft, options, today, holders, foresees=True), conventions, table)
    return None


def _search(
    move: Move, options: Options, table: Table, conventions: Conventions
) -> tuple[list[bytes], set[str]]:
    """One cheap search finds every file that any phase may want to read. Returns its needles too."""
    languages = [*table.builds, *table.sources, *table.text]
    needles = _needles(move, options, languages, conventions.search_words)
    directives = [pattern for language in languages for pattern in language.reading.computed_forms]
    return needles, move.old.search(*needles, *directives) | move.files.keys()


def _focus(move: Move, options: Options, holders: set[str]) -> Focus:
    def is_displaced(directory: str) -> bool:
        return move.directory(directory) != directory or move.search_root(directory) != directory

    def find_holders() -> set[str]:
        name = re.compile(b"|".join(patterns.needles(move.names, move.arrivals)), re.IGNORECASE)
        return {path for path in holders if name.search(move.old.text(path))}

    files = [*move.files, *move.origins, *move.deleted]
    words = move.names | {name.rstrip("/").partition(".")[0] or name for name in move.arrivals}
    # These may change any target, and not only one that names what moves.
    is_narrow = not (options.target or options.new_roots or options.forward)
    return Focus(words, files, find_holders, is_displaced, is_narrow)


def _attempt(job: Job, conventions: Conventions, table: Table) -> Plan:
    draft, move, options = job.draft, job.move, job.options
    languages = [*table.builds, *table.sources, *table.text]
    builds = [language.rewriter(job) for language in table.builds if language.is_wanted(options)]
    for build in builds:
        build.rewrite()
    _rewrite(job, table.sources, builds)
    namespaces = conventions.follow(job)
    _rewrite(job, table.text, builds)

    readings = [language.reading for language in languages if language.is_wanted(options)]
    if not job.foresees:
        audit(job, readings)
    report_unread_files(draft, set(job.holders), set(map(paths.name, move.files)))

    draft.keep_columns()
    renames = [Rename(old, new) for old, new in sorted(move.files.items())]
    result = Plan(move.mapping, renames, draft.edits(), [], move.pending, draft.contents())
    result.namespaces, result.renamed_targets = namespaces, job.build_change().renamed_units
    if options.explains:
        result.near_misses = list(near_misses(job, readings))
    if options.forward:
        sources = [language.rewriter(job) for language in table.sources]
        _add_forwarding(result, draft, conventions.forwarding_headers(job), builds, sources)
    if options.formatter:
        format_changes(result, draft, options.formatter)
    result.findings = draft.findings()
    return result


def _needles(
    move: Move, options: Options, languages: Sequence[Language], words: Collection[str]
) -> list[bytes]:
    wanted = (language for language in languages if language.is_wanted(options))
    fragments = move.arrivals.union(*(language.rewriter.search_terms(move, options) for language in wanted))
    generators = Generators(options.generated)
    fragments |= {paths.name(path).partition(".")[0] for path in move.files if generators.outputs(path)}
    return patterns.needles(move.names.union(words), fragments)


def _rewrite(job: Job, languages: Sequence[Language], builds: Sequence[Rewriter]) -> None:
    for language in languages:
        if language.is_wanted(job.options):
            rewriter = language.rewriter(job)
            while fresh := set(rewriter.requests()) - job.requested:
                job.requested |= fresh
                _fulfil(builds, fresh)
            rewriter.rewrite()


def _fulfil(builds: Sequence[Rewriter], requests: Collection[Request]) -> None:
    for build in builds:
        build.fulfil(requests)


def _add_forwarding(
    result: Plan,
    draft: Draft,
    headers: dict[str, bytes],
    builds: Sequence[Rewriter],
    sources: Sequence[Rewriter],
) -> None:
    _fulfil(builds, [StubRequest(path, text) for path, text in headers.items()])
    stubs = headers | {path: text for each in (*builds, *sources) for path, text in each.stubs().items()}
    installing = {path: text for path, text in draft.contents().items() if text != result.contents.get(path)}
    result.forwarding = stubs | installing
    result.edits = draft.edits() + [
        Edit(path, 1, 1, "forward", "", paths.decode(text), f"it forwards to {draft.move.file(path)}")
        for path, text in stubs.items()
    ]
