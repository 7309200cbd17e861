"""Follows a library's header names outside includes: in build files, scripts, comments and prose."""

import re

from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.plan import EditKind
from relocate.core.text import line_start
from relocate.languages.text import formats
from relocate.migration.consumer.header_names import HeaderNames

_PATH = re.compile(rb"(?:-include(?=\w))?((?:[\w+/.-]|[\x80-\xff])++)")
# What comes just before a header's name where it has no directory to tell it by.
_TAKES_A_HEADER = re.compile(
    rb"""(?ix) (?: \#\s*(?:include|import) \s* \\?[<"]
               | (?: check_include_file\w* | check_\w+_exists | find_path | find_file | AC_CHECK_HEADERS?
                   | (?:has|check)_header\w* | target_precompile_headers ) \s* \( [^()]*
               | extern \s+ from \s+ ["'] <?
               | -include \s* ) \Z"""
)
_LONGEST_LEAD = 300
_PLAIN_NAME = re.compile(r"[\w+/.-]+")


def follow_mentions(draft: Draft, headers: HeaderNames, holders: set[str], everywhere: bool) -> None:
    """Unless `everywhere`, only in CMake files."""
    words = re.compile(b"|".join(re.escape(paths.encode(word)) for word in sorted(headers.search_words())))
    for path in sorted(holders):
        text = draft.source(path)
        if formats.is_history(path) or not (everywhere or filetypes.is_cmake(path)):
            continue
        for found in _PATH.finditer(text):
            if b"." in found[1] and words.search(found[1]):
                _follow(draft, headers, path, found.start(1), paths.decode(found[1].rstrip(b".")))


def _follow(draft: Draft, headers: HeaderNames, path: str, start: int, written: str) -> None:
    text, end = draft.source(path), start + len(paths.encode(written))
    use = headers.use(written)
    # A URL is of one version.
    if (
        use is None
        or written.startswith("//")
        or draft.is_claimed(path, start, end)
        or headers.has_own(written)
    ):
        return
    if "/" not in written and not _TAKES_A_HEADER.search(text[max(start - _LONGEST_LEAD, 0) : start]):
        return
    is_comment = text[line_start(text, start) : start].lstrip().startswith((b"#", b"dnl"))
    is_cmake = filetypes.is_cmake(path)
    is_code = is_cmake or path.endswith((".pyx", ".pxd")) or formats.format_of(path, text).nature == "build"
    matters = is_code and not is_comment and not filetypes.is_c_family(path)
    if use.new and _PLAIN_NAME.fullmatch(use.new):
        kind: EditKind = "mention" if not matters else "cmake" if is_cmake else "build"
        if draft.replace(path, start, end, use.new, kind, use.fate):
            return
    code, message = (
        (Code.STALE_PATH, f"{use.fate}; change this by hand") if use.new else (Code.WITHDRAWN, use.advice)
    )
    draft.report(path, start, "error" if matters else "note", code, message)
