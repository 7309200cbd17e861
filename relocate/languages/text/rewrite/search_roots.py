"""Gives the other builds of a tree the search roots on which its includes have come to rely."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from relocate.core import compiler_flags, filetypes, paths
from relocate.core.codes import Code
from relocate.core.job import Job
from relocate.core.patterns import any_of
from relocate.core.requests import RootRequest
from relocate.core.text import line_start
from relocate.languages.text import formats

_FLAG = re.compile(
    rb"(?<![^\s=])(?P<flag>" + compiler_flags.ROOT_PATTERN.encode() + rb" ?)"
    rb"(?P<variable>\$[({]\w+[)}]|@\w+@)?(?P<path>[\w./+-]*)(?=\s|\Z)"
)
_FROM_THE_TOP = re.compile(rb"(?i)top|root|tree")
_FROM_HERE = re.compile(rb"(?i)src_?dir|CURDIR|LOCAL_PATH|PWD")
_PLAIN_PATH = re.compile(r"[\w./+-]+", re.ASCII)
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
    """A Makefile gains a flag beside the one that served. Any other build that needs one gets an error."""
    roots = list(_new_roots(job))
    if not roots:
        return
    tree = job.move.old
    builds = [path for path in tree.sorted_paths if _COMPILING.fullmatch(paths.name(path))]
    fragments = [path for path in tree.sorted_paths if path.endswith((".mk", ".am")) and path not in builds]
    for root in roots:
        served = [path for path in (*builds, *fragments) if _add_flags(job, path, root)]
        for path in builds:
            if not any(_may_inherit(path, other) for other in served):
                _report_if_it_compiles(job, path, root)
        if not served and not builds and not job.old.build.units:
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


def _add_flags(job: Job, path: str, root: NewRoot) -> bool:
    """Returns whether the file passes the root afterwards."""
    text, move = job.move.old.text(path), job.move
    if not formats.format_of(path, text).joins_names or not _PLAIN_PATH.fullmatch(root.path):
        return False
    is_served = False
    for found in _FLAG.finditer(text):
        start = _start_of(path, found["variable"])
        if start is None or b"#" in text[line_start(text, found.start()) : found.start()]:
            continue
        directory = paths.join(start, paths.decode(found["path"]).lstrip("/" * bool(found["variable"])))
        if directory == root.path:
            return True
        if directory in root.old_roots and (found["variable"] or found["path"]):
            start = paths.parent(move.file(path)) if start else start
            way = paths.relative(root.path, start) or "."
            flag = paths.decode(found["flag"]) + paths.child(paths.decode(found["variable"] or b""), way)
            reason = f"includes are spelled from {root.path}"
            is_served |= job.draft.replace(path, found.end(), found.end(), " " + flag, "build", reason)
    return is_served


def _start_of(makefile: str, variable: bytes | None) -> str | None:
    if variable and _FROM_THE_TOP.search(variable):
        return ""
    return paths.parent(makefile) if not variable or _FROM_HERE.search(variable) else None


def _may_inherit(build: str, served: str) -> bool:
    """A Makefile may take its flags from a fragment, or from the Makefile above it."""
    is_make = paths.name(build).lower().startswith(("makefile", "gnumakefile"))
    is_same_kind = paths.name(served) == paths.name(build) or served.endswith(".mk")
    return build == served or (is_make and is_same_kind and paths.is_within(build, paths.parent(served)))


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
