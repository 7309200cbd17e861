"""A tracked file that says it is generated gets one note to regenerate it, in place of its findings."""

import re
from collections.abc import Iterable

from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.plan import Finding
from relocate.core.snapshot import Snapshot

_HEADER_BYTES = 4096
# What a file opens with: comments in the usual syntaxes, after any byte order mark or XML declaration.
_OPENING_COMMENTS = re.compile(
    rb"""(?: \s+ | \xef\xbb\xbf | <\?xml[^>]*> | /\*.*?(?:\*/|\Z) | <!--.*?(?:-->|\Z)
           | (?: // | ; | :: | @?(?i:rem|dnl)\b | \.\.[ ] | \.\\" ) [^\n]*
           | \#(?![ \t]*(?:define|include|error)\b) [^\n]*
         )*+""",
    re.DOTALL | re.VERBOSE,
)
_WRAPPED_LINE = re.compile(r"(?<=[a-z,])(?<!sh)[ \t\r]*\n[^\w\n@]*(?=[a-z])")
_GENERATED = r"(?:(?:auto(?:matically)?|machine)[- ]?)?generated"
# The claim must be about the file itself, so it opens a line or has the file as its subject.
_CLAIM = re.compile(
    rf"""@generated\b
       | \bthis \s (?:\w+\s)? (?:(?:make)?file|header|code|source) \s (?:is|was|has\sbeen) \s (?:an?\s)?
         (?: {_GENERATED} | amalgamat | merged\sfrom )
       | ^\W* (?:dnl\s|rem\s)? (?:(?:warning|note|do\snot\s(?:edit|modify))\W+)?
         (?: (?:\S+\.\S+|code|file|makefile) \s+ (?:is\s)? )? {_GENERATED}
         (?: \s (?:automatically|by|from|with|using|(?:source\s|header\s)?(?:make)?file) \b
           | (?:\scode)? \W+ do\snot )
       | ^\W* \S+ \s amalgamated \s (?:source|header)
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_KEPT_BY_HAND = re.compile(
    r"(?i)\b(?:originally|initially|feel free|(?:then|later|since) (?:\w+ )?(?:modified|edited)"
    r"|hand[- ]edited)\b"
)
_AUTOTOOLS = re.compile(r"(?i)\bby (?:gnu )?(?:automake|autoheader|autoconf|autoscan)\b")


def says_it_is_generated(path: str, text: bytes) -> bool:
    opening = _OPENING_COMMENTS.match(text[:_HEADER_BYTES])
    header = _WRAPPED_LINE.sub(" ", paths.decode(opening[0])) if opening else ""
    if not _CLAIM.search(header) or _KEPT_BY_HAND.search(header):
        return False
    # A template carries the notice that is meant for its output.
    is_template = paths.suffix(path) in filetypes.TEMPLATES and not filetypes.is_cmake(path)
    return not is_template or _AUTOTOOLS.search(header) is not None


def with_notes_to_regenerate(
    findings: Iterable[Finding], edited: Iterable[str], tree: Snapshot
) -> list[Finding]:
    """A generated file that is edited, or has a finding, is stale: its source has moved on."""
    findings = list(findings)
    touched = {*edited, *(finding.path for finding in findings)}
    generated = {path for path in touched if path in tree and says_it_is_generated(path, tree.text(path))}
    message = "this file says that it is generated, and the move affects it; regenerate it"
    notes = [Finding(path, 1, 1, "note", Code.GENERATED, message) for path in generated]
    return notes + [finding for finding in findings if finding.path not in generated]
