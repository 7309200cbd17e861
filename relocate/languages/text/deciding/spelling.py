"""The new spelling of a path: from the same anchor and in the same form, or a doubt if there is none."""

import re

from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.languages.text.deciding.verdicts import Doubt, Rewrite, Verdict
from relocate.languages.text.formats import MACRO
from relocate.languages.text.reading import Reading
from relocate.languages.text.resolving.anchors import Layout
from relocate.languages.text.resolving.locating import Anchor, Location


def respell(layout: Layout, reading: Reading, location: Location, target: str) -> Verdict | None:
    form, anchor = reading.form, location.anchor
    if paths.join(anchor.new, reading.spelling) == paths.join("", target):
        return None
    is_quoted_source = reading.role == "include" and (form.nature != "build" or form.syntax != "string")
    if is_quoted_source and reading.is_bare and anchor not in layout.search_roots and form is not MACRO:
        # It is the text of some source file, which may well be beside the header.
        name = paths.name(target)
        return None if name == reading.spelling else Rewrite(reading, name, location.path)
    if _is_include_name(reading) and _is_still_included(layout, reading, target):
        return None
    spelling = _relative(layout, reading, anchor, target)
    if paths.climbs(spelling) and reading.role in form.confined:
        message = f"{reading.mention.text} is now {target}, which cannot be named from here"
        return Doubt(reading, Code.OUT_OF_REACH, message, "is broken")
    if form.nature == "prose" and reading.role != "link":
        if reading.climbs and form.runs_anywhere and anchor.old != anchor.new:
            message = f"{reading.mention.text} must become {spelling} if it starts from this file's directory"
            return Doubt(reading, Code.WORKING_DIRECTORY, message, "advice")
        if paths.climbs(spelling) and not reading.climbs and reading.start == "nothing":
            if paths.without_tail(target, reading.spelling) is not None:
                return None  # it was the end of the file's path, and still is
            spelling = _from_the_top(layout, reading, target)
    return Rewrite(reading, spelling, location.path)


def _relative(layout: Layout, reading: Reading, anchor: Anchor, target: str) -> str:
    """The shortest way, unless the old spelling went further up than it had to."""
    shortest = paths.relative(paths.join(anchor.old, reading.spelling), anchor.old)
    if reading.climbs and shortest != reading.spelling:
        top = layout.anchor(paths.join(anchor.old, "../" * reading.levels)).new
        if paths.is_within(target, top):
            return paths.child(paths.relative(top, anchor.new), paths.below(target, top)) or "."
    spelling = paths.relative(target, anchor.new) or "."
    keeps_dot = reading.parts[0] == "." and spelling != "." and not paths.climbs(spelling)
    return "./" + spelling if keeps_dot else spelling


def _from_the_top(layout: Layout, reading: Reading, target: str) -> str:
    """Prose does not gain a `..`: it names the file from a search root, or from the repository's."""
    roots = layout.search_roots if reading.role == "include" else []
    holders = [root.new for root in roots if paths.is_within(target, root.new)]
    return paths.below(target, max(holders, key=len, default=""))


def _is_include_name(reading: Reading) -> bool:
    """A page that shows `#include <lib/a.h>` means an include by `lib/b.h` too."""
    if reading.form.nature == "build":
        return False
    if reading.role or not filetypes.is_header(reading.spelling):
        return reading.role == "include"
    example = rb'#\s*include\s*["<]' + re.escape(paths.encode(reading.parts[0])) + b"/"
    return re.search(example, reading.mention.source) is not None


def _is_still_included(layout: Layout, reading: Reading, target: str) -> bool:
    root = paths.without_tail(target, reading.spelling)
    if root is None:
        return False
    return paths.name(root) in ("include", "inc", "src") or any(
        root == known.new for known in layout.search_roots
    )
