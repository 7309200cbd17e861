"""Gives the builds that are read as text the search roots on which includes have come to rely."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.job import Job
from relocate.core.patterns import any_of
from relocate.core.requests import RootRequest

_DIRECTORY_LIST = re.compile(rb"<(AdditionalIncludeDirectories|IncludePath)\b[^>]*>([^<]+)</")
_FROM_A_VARIABLE = re.compile(r"^\$\(\w+Dir\)(?:/?\.\./)+")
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


def follow_new_roots(job: Job) -> None:
    """A Visual Studio project that needs a root gains it. Any other build that does gets an error."""
    roots = list(_new_roots(job))
    if not roots:
        return
    readings = [job.old.reading(system) for system in job.old.build_systems]
    builds = [path for path in job.move.old.sorted_paths if _COMPILING.fullmatch(paths.name(path))]
    for root in roots:
        for path in builds:
            if not any(reading.owns(path) for reading in readings):
                _follow_if_it_compiles(job, path, root)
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


def _follow_if_it_compiles(job: Job, path: str, root: NewRoot) -> None:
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
    found = re.search(rb"(?m)^[^#\n]*?(?<![\w*])(" + names + b"|" + patterns + b")", text)
    if found and not _add_to_visual_studio(job, path, root.path):
        message = (
            f"includes are now spelled from {paths.display(root.path)}; put it on this build's search path"
        )
        job.draft.report(path, found.start(1), "error", Code.SEARCH_PATH, message)


def _add_to_visual_studio(job: Job, path: str, root: str) -> bool:
    """Only if each configuration has a list of include directories. Returns whether all have it now."""
    text, home = job.move.old.text(path), paths.parent(job.move.file(path))
    lists, way = list(_DIRECTORY_LIST.finditer(text)), paths.relative(root, home)
    if not lists or len(lists) < text.count(b"<ClCompile>") or not re.fullmatch(r"[\w./ -]*", way):
        return False
    for found in lists:
        entries = paths.with_slashes(job.draft.edited(path, *found.span(2))).split(";")
        # One that climbs from a variable is taken to reach the top.
        present = {_FROM_A_VARIABLE.sub("", each).rstrip("/") for each in entries if each.startswith("$")}
        present |= {paths.join(home, each.removeprefix("$(ProjectDir)")) for each in entries if each}
        if root not in present:
            entry = ";" * (not found[2].endswith(b";")) + "$(ProjectDir)" + way.replace("/", "\\")
            reason = f"includes are spelled from {paths.display(root)}"
            if not job.draft.replace(path, found.end(2), found.end(2), entry, "build", reason):
                return False
    return True
