"""Tells the builds that are read as text of the search roots on which includes have come to rely."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.job import Job
from relocate.core.patterns import any_of
from relocate.core.requests import RootRequest

# The builds that compile C themselves. A fragment or a solution file only belongs to one.
_COMPILING = re.compile(
    r"(?i:(gnu)?makefile(\.(?!in$)\w+)?|android\.mk|.*\.(mak|vcx?proj|pro|gyp|bp))"
    r"|BUILD(\.bazel|\.gn)?|BUCK|meson\.build|SConstruct|wscript|Package\.swift|build\.zig"
    r"|(premake\d?|xmake)\.lua"
)


class NewRoot(NamedTuple):
    path: str
    # The directories that served before, and the files that need it.
    old_roots: set[str]
    includers: set[str]


def report_new_roots(job: Job) -> None:
    """A build that no reader can edit gets an error where it compiles a source that needs a new root."""
    roots = list(_new_roots(job))
    if not roots:
        return
    readings = [job.old.reading(system) for system in job.old.build_systems]
    builds = [path for path in job.move.old.sorted_paths if _COMPILING.fullmatch(paths.name(path))]
    for root in roots:
        for path in builds:
            if not any(reading.owns(path) for reading in readings):
                _report_if_it_compiles(job, path, root)
        if not builds and not job.old.build.units:
            message = f"includes are spelled from {root.path}; put it on the search path of your build"
            job.draft.report(min(root.includers), 0, "note", Code.SEARCH_PATH, message)


def _new_roots(job: Job) -> Iterator[NewRoot]:
    """Those that a build has granted, and those that the user named where there is no build to ask."""
    move, roots = job.move, dict[str, NewRoot]()
    units = job.result().build.units
    for request in job.requested:
        if not isinstance(request, RootRequest) or request.unit not in units:
            continue
        if any(root.path == request.wanted for root in units[request.unit].search_path):
            root = roots.setdefault(request.wanted, NewRoot(request.wanted, set(), set()))
            root.old_roots.add(request.beside)
            root.includers.add(request.includer)
    yield from (roots[path] for path in sorted(roots))
    if not job.old.build.units:
        for path in job.options.new_roots:
            arrivals = {
                old: paths.below(new, path) for old, new in move.files.items() if paths.is_within(new, path)
            }
            starts = (paths.without_tail(old, tail) for old, tail in arrivals.items())
            old_roots = {start for start in starts if start is not None}
            if old_roots:
                yield NewRoot(path, old_roots, {*arrivals, *filter(filetypes.is_compiled, job.holders)})


def _report_if_it_compiles(job: Job, path: str, root: NewRoot) -> None:
    """At the first word that names a source which needs the root, or a pattern for its like."""
    move, home = job.move, paths.parent(path)
    text = move.old.text(path)
    if move.was_edited(path) and re.search(any_of([paths.name(root.path)]) + rb"""/?["'\s]""", text):
        return
    sources = [source for source in root.includers if filetypes.is_c_family(source)]
    names = any_of(paths.stem(paths.name(source)) for source in sources) + rb"\.(?:c\w*|h\w*|o|lo|obj|mm?)\b"
    nearby = (source for source in sources if paths.is_within(source, home))
    patterns = (
        any_of(paths.child(paths.below(paths.parent(source), home), "*") for source in nearby)
        + rb"[*/]*\.[ch]"
    )
    if found := re.search(rb"(?m)^[^#\n]*?(?<![\w*])(" + names + b"|" + patterns + b")", text):
        message = (
            f"includes are now spelled from {paths.display(root.path)}; put it on this build's search path"
        )
        job.draft.report(path, found.start(1), "error", Code.SEARCH_PATH, message)
