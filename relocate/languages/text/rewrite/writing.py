"""Puts a decision into the draft, in the separators and escapes of the text that it replaces."""

import re

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.plan import EditKind, Severity
from relocate.languages.text.read.parsing import WrittenPath
from relocate.languages.text.read.quoting import Enclosure, quoting_of
from relocate.languages.text.rewrite.decisions import Decision, Doubt, Rewrite
from relocate.languages.text.rewrite.escapes import escape, needs_yaml_quotes

_SLASH = re.compile(r"(?<!\[\^)/")  # but not that of a regular expression's `[^/]`
_REGEX_MARK = re.compile(r"[+()$|*?{}]")
_GLOB_MARK = re.compile(r"(?<!\\)[*?\[{]|^!")


def record(draft: Draft, path: str, decision: Decision) -> None:
    doubt = _rewrite(draft, path, decision) if isinstance(decision, Rewrite) else decision
    if doubt is None:
        return
    breaks = doubt.weight == "is broken" or (
        doubt.weight == "may be broken" and not draft.move.was_edited(path)
    )
    is_error = breaks and doubt.written.feeds_build
    remedy = doubt.remedy or "change this by hand" + ("" if is_error else " if it matters")
    severity: Severity = "error" if is_error else "note"
    draft.report(path, doubt.written.mention.start, severity, doubt.code, f"{doubt.message}; {remedy}")


def _rewrite(draft: Draft, path: str, rewrite: Rewrite) -> Doubt | None:
    written, subject = rewrite.written, rewrite.subject
    moved = draft.move.path(subject)
    reason = paths.fate(subject, subject if moved is None else moved)
    text = _as_written(written, rewrite.spelling)
    if text is None:
        message = f"{reason}, and {rewrite.spelling} cannot be written here as it stands"
        return Doubt(written, Code.UNWRITABLE, message, "is broken", "quote it by hand")
    start = written.mention.start + len(paths.encode(written.lead))
    kind: EditKind = "build" if written.feeds_build else "mention"
    if draft.replace(path, start, written.mention.end, text, kind, reason) or not draft.is_protected(path):
        return None
    return Doubt(written, Code.STALE_PATH, f"{written.raw} must become {text}", "is broken")


def _as_written(written: WrittenPath, spelling: str) -> str | None:
    """Components that were there keep their very bytes. None if a new one cannot be written."""
    kept = {written.unescaped(piece): piece for piece in written.pieces[::2]}
    new_parts = _SLASH.split(spelling) + ([""] if written.has_trailing_slash else [])
    quoting = quoting_of(written.mention, written.form.syntax)
    escaped = [kept[part] if part in kept else _escaped(written, part, quoting) for part in new_parts]
    first = new_parts[0]
    if not written.lead and first != written.parts[0] and first.startswith(tuple("-~@+!#")):
        escaped[0] = _escaped(written, first, quoting._replace(opens_word=True))
    components = [component for component in escaped if component is not None]
    if len(components) < len(escaped):
        return None
    separators = _separators(written, components)
    text = "".join(mark + component for mark, component in zip(["", *separators], components, strict=True))
    if written.form.syntax == "yaml" and not quoting.quote and not quoting.is_shared:
        return _as_plain_scalar(written, text)
    # A rule with no slash in it would match at any depth.
    loses_anchor = written.start == "nothing" and len(written.parts) > 1 and "/" not in spelling
    return "/" + text if written.form.has_git_patterns and loses_anchor else text


def _as_plain_scalar(written: WrittenPath, text: str) -> str | None:
    """A YAML scalar that would no longer be read as text gains quotes, if it is all being written."""
    was_fine = not needs_yaml_quotes(written.mention.text)
    is_escaped = text.count("\\") > written.raw.count("\\") and not written.is_regex
    if not is_escaped and not (was_fine and needs_yaml_quotes(written.lead + text)):
        return text
    return None if written.lead or "\\" in written.raw or written.is_regex else f'"{text}"'


def _escaped(written: WrittenPath, name: str, quoting: Enclosure) -> str | None:
    if name in (".", ".."):
        return name
    is_link = written.role == "link" or written.start == "url"
    escaped = escape(name, written.form.link_syntax if is_link else written.form.syntax, quoting)
    if escaped is not None and written.is_regex:
        return (
            _in_regex(written, escaped, quoting) if escaped == name or not _REGEX_MARK.search(name) else None
        )
    is_glob = "*" in written.raw and not written.form.has_git_patterns
    return None if is_glob and _GLOB_MARK.search(escaped or "") else escaped


def _in_regex(written: WrittenPath, name: str, quoting: Enclosure) -> str | None:
    if re.search(r"[\[\]^]", name):
        return None
    dot = re.search(r"\\+\.", written.raw)
    # Between double quotes a backslash may need doubling, and a character class never does.
    name = _REGEX_MARK.sub(r"[\g<0>]" if quoting.quote == '"' else r"\\\g<0>", name)
    return name.replace(".", dot[0]) if dot else name


def _separators(written: WrittenPath, components: list[str]) -> list[str]:
    """Those in the unchanged ends stay, and the rest take the first one's form."""
    names, marks = written.pieces[::2], written.pieces[1::2]
    in_lead = re.search(r"[/\\]+$", written.lead) if written.start != "top" else None
    usual = marks[0] if marks else in_lead[0] if in_lead else written.form.separator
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
