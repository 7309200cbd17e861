"""Spells the way to a new target from the same base and in the same form, or says why there is none."""

from relocate.core import paths
from relocate.core.codes import Code
from relocate.languages.text.read.locating import Base, Location
from relocate.languages.text.read.parsing import WrittenPath
from relocate.languages.text.rewrite.decisions import Decision, Doubt, MovedDocument, Rewrite


def respell(file: MovedDocument, written: WrittenPath, location: Location, target: str) -> Decision | None:
    form, base = written.form, location.base
    if paths.join(file.moved(base), written.spelling) == paths.join("", target):
        return None
    if written.is_quoted_include and base not in file.layout.search_roots:
        # That source may well be beside the header.
        name = paths.name(target)
        return None if name == written.spelling else Rewrite(written, name, location.path)
    if written.is_include_name and _is_still_included(file, written, target):
        return None
    spelling = _relative(file, written, base, target)
    if paths.climbs(spelling) and written.role in form.confined:
        message = f"{written.mention.text} is now {target}, which cannot be named from here"
        return Doubt(written, Code.OUT_OF_REACH, message, "is broken")
    if form.nature == "prose" and written.role != "link":
        if written.climbs and form.runs_anywhere and base.path != file.moved(base):
            message = f"{written.mention.text} must become {spelling} if it starts from this file's directory"
            return Doubt(written, Code.WORKING_DIRECTORY, message, "advice")
        if paths.climbs(spelling) and not written.climbs and written.start == "nothing":
            if paths.without_tail(target, written.spelling) is not None:
                return None  # it was the end of the file's path, and still is
            spelling = _from_the_top(file, written, target)
    return Rewrite(written, spelling, location.path)


def _relative(file: MovedDocument, written: WrittenPath, base: Base, target: str) -> str:
    """The shortest way, unless the old spelling went further up than it had to."""
    shortest = paths.relative(paths.join(base.path, written.spelling), base.path)
    if written.climbs and shortest != written.spelling:
        top = file.moved(Base(paths.join(base.path, "../" * written.levels)))
        if paths.is_within(target, top):
            return paths.child(paths.relative(top, file.moved(base)), paths.below(target, top)) or "."
    spelling = paths.relative(target, file.moved(base)) or "."
    keeps_dot = written.parts[0] == "." and spelling != "." and not paths.climbs(spelling)
    return "./" + spelling if keeps_dot else spelling


def _from_the_top(file: MovedDocument, written: WrittenPath, target: str) -> str:
    """Prose does not gain a `..`: it names the file from a search root, or from the repository's."""
    roots = file.layout.search_roots if written.role == "include" else []
    holders = [root for root in map(file.moved, roots) if paths.is_within(target, root)]
    return paths.below(target, max(holders, key=len, default=""))


def _is_still_included(file: MovedDocument, written: WrittenPath, target: str) -> bool:
    root = paths.without_tail(target, written.spelling)
    if root is None:
        return False
    return paths.name(root) in ("include", "inc", "src") or root in map(file.moved, file.layout.search_roots)
