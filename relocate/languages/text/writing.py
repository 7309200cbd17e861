"""Putting a verdict into the draft, in the separators and escapes of the text that it replaces."""

import re

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.plan import EditKind, Severity
from relocate.languages.text.deciding.verdicts import Doubt, Rewrite, Verdict
from relocate.languages.text.escapes import escape, needs_yaml_quotes
from relocate.languages.text.quoting import Place, place_of
from relocate.languages.text.reading import Reading

_SLASH = re.compile(r"(?<!\[\^)/")  # but not that of a regular expression's `[^/]`
_REGEX_MARK = re.compile(r"[+()$|*?{}]")
_GLOB_MARK = re.compile(r"(?<!\\)[*?\[{]|^!")


def record(draft: Draft, path: str, verdict: Verdict) -> None:
    doubt = _rewrite(draft, path, verdict) if isinstance(verdict, Rewrite) else verdict
    if doubt is None:
        return
    breaks = doubt.weight == "is broken" or (
        doubt.weight == "may be broken" and not draft.move.was_edited(path)
    )
    is_error = breaks and doubt.reading.feeds_build
    has_remedy = ";" in doubt.message
    remedy = "" if has_remedy else "; change this by hand" + ("" if is_error else " if it matters")
    severity: Severity = "error" if is_error else "note"
    draft.report(path, doubt.reading.mention.start, severity, doubt.code, doubt.message + remedy)


def _rewrite(draft: Draft, path: str, rewrite: Rewrite) -> Doubt | None:
    reading, subject = rewrite.reading, rewrite.subject
    moved = draft.move.path(subject)
    fate = "stays where it is" if moved in (subject, None) else f"is now {paths.display(moved or '')}"
    reason = f"{paths.display(subject)} {fate}"
    written = _as_written(reading, rewrite.spelling)
    if written is None:
        message = f"{reason}, and {rewrite.spelling} cannot be written here as it stands; quote it by hand"
        return Doubt(reading, Code.UNWRITABLE, message, "is broken")
    start = reading.mention.start + len(paths.encode(reading.lead))
    kind: EditKind = "build" if reading.feeds_build else "mention"
    if draft.replace(path, start, reading.mention.end, written, kind, reason) or not draft.is_protected(path):
        return None
    return Doubt(
        reading, Code.STALE_PATH, f"{reading.written} must become {written}; change it by hand", "is broken"
    )


def _as_written(reading: Reading, spelling: str) -> str | None:
    """Components that were there keep their very bytes. None if a new one cannot be written."""
    kept = {reading.unescaped(piece): piece for piece in reading.pieces[::2]}
    new_parts = _SLASH.split(spelling) + ([""] if reading.has_trailing_slash else [])
    place = place_of(reading.mention, reading.form.syntax)
    escaped = [kept[part] if part in kept else _escaped(reading, part, place) for part in new_parts]
    first = new_parts[0]
    if not reading.lead and first != reading.parts[0] and first.startswith(tuple("-~@+!#")):
        escaped[0] = _escaped(reading, first, place._replace(opens_word=True))
    components = [component for component in escaped if component is not None]
    if len(components) < len(escaped):
        return None
    separators = _separators(reading, components)
    written = "".join(mark + component for mark, component in zip(["", *separators], components, strict=True))
    if reading.form.syntax == "yaml" and not place.quote and not place.is_shared:
        return _as_plain_scalar(reading, written)
    # A rule with no slash in it would match at any depth.
    loses_anchor = reading.start == "nothing" and len(reading.parts) > 1 and "/" not in spelling
    return "/" + written if reading.form.has_git_patterns and loses_anchor else written


def _as_plain_scalar(reading: Reading, written: str) -> str | None:
    """A YAML scalar that would no longer be read as text gains quotes, if it is all being written."""
    was_fine = not needs_yaml_quotes(reading.mention.text)
    is_escaped = written.count("\\") > reading.written.count("\\") and not reading.is_regex
    if not is_escaped and not (was_fine and needs_yaml_quotes(reading.lead + written)):
        return written
    return None if reading.lead or "\\" in reading.written or reading.is_regex else f'"{written}"'


def _escaped(reading: Reading, name: str, place: Place) -> str | None:
    if name in (".", ".."):
        return name
    is_link = reading.role == "link" or reading.start == "url"
    escaped = escape(name, reading.form.link_syntax if is_link else reading.form.syntax, place)
    if escaped is not None and reading.is_regex:
        return _in_regex(reading, escaped, place) if escaped == name or not _REGEX_MARK.search(name) else None
    is_glob = "*" in reading.written and not reading.form.has_git_patterns
    return None if is_glob and _GLOB_MARK.search(escaped or "") else escaped


def _in_regex(reading: Reading, name: str, place: Place) -> str | None:
    if re.search(r"[\[\]^]", name):
        return None
    dot = re.search(r"\\+\.", reading.written)
    # Between double quotes a backslash may need doubling, and a character class never does.
    name = _REGEX_MARK.sub(r"[\g<0>]" if place.quote == '"' else r"\\\g<0>", name)
    return name.replace(".", dot[0]) if dot else name


def _separators(reading: Reading, components: list[str]) -> list[str]:
    """Those in the unchanged ends stay, and the rest take the first one's form."""
    names, marks = reading.pieces[::2], reading.pieces[1::2]
    in_lead = re.search(r"[/\\]+$", reading.lead) if reading.start != "top" else None
    usual = marks[0] if marks else in_lead[0] if in_lead else reading.form.separator
    separators = [usual.replace("//", "/")] * (len(components) - 1)
    for index in range(min(len(marks), len(separators))):
        if names[index] != components[index]:
            break
        separators[index] = marks[index]
    for index in range(1, min(len(marks), len(separators)) + 1):
        if names[-index] != components[-index]:
            break
        separators[-index] = marks[-index]
    return separators
