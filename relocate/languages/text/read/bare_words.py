"""Tells whether a word with no slash is a file. A project, package, tag or pattern may have its name."""

import re
from typing import Literal

from relocate.core import paths
from relocate.core.snapshot import Snapshot
from relocate.languages.text.read.parsing import WrittenPath
from relocate.languages.text.read.quoting import Enclosure, quoting_of, yaml_parents
from relocate.languages.text.read.scanning import all_matches

# What the place of a word says that it is. In "text" it is what a file is called, but not the way there.
Sense = Literal["file", "name", "text", "unknown"]

_FILE_WORDS = re.compile(
    r"\w*(?:file|path|glob)\w*|(?:src|source|header|hdr|input|include|exclude|ignore|script|template|dep|arg"
    r"|depend|extension|artifact|config|doc|exist|asset|resource|module|stylesheet|logo|icon|in|out|output)s?"
    r"|main|readme|license|entry|open|read\w*|load|copy\d?|cp|install|compile|join|require|run|call|popen|list"
)
_NAME_WORDS = re.compile(
    r"(?:name|title|keyword|tag|label|topic|project|package|pkg|repo|image|alias|brief|summary)s?"
    r"|description|id|requires|dependencies|provides|brand|app"
)
# What may stand before the name of a command. In `cc -o echo echo.c`, `echo` is none.
_COMMAND = r"(?:^[\s@+-]*(?:\$[({]\w+[)}])?|[;&|({`]|\b(?:then|do|else|if|shell|sudo|xargs|run:|RUN)\s|!)\s*"
_MESSAGE = re.compile(
    rf"(?:{_COMMAND}(?P<printed>(?:echo|printf)\s[^|;&>`]*)|\$\((?:info|warning|error)\s[^)]*|\bAC_MSG_\w+\([^)]*"
    r"|\b(?:print|message|warning|error|fail)\(\s*f?[\"'][^\"']*|(?<!\S)/\*\s(?:[^*]|\*(?!/))*)\Z"
)
# What is printed to a file, a pipe or a variable may be a list of files.
_CAPTURED_BEFORE = re.compile(r"(?:\$\((?:shell\s)?|`)\s*(?:echo|printf)\s[^)`]*\Z")
_CAPTURED_AFTER = re.compile(r"""(?:"[^"]*"|'[^']*'|[^;&|>])*?(?:\|(?!\|)|>(?!&2))""")
_NAMING = re.compile(
    rf"(?:{_COMMAND}(?:mkdir|rmdir|git\s+(?:clone|tag|switch)"
    r"|(?:pip3?|brew|apt(?:-get)?|npm|vcpkg)\s+install(?!.*\s-r))\s[^;&|]*"
    r"|(?:\[|\btest)\s+(?:!\s+)?-d\s+|\s--(?:name|tags?|label|title|package|project)[= ]+"
    r"|\bdocker\b[^;&|]*\s(?:-t|pull|push)\s+|\b(?:project|AC_INIT|dependency)\s*\(\s*\[?"
    r"|\b(?i:(?:project|package|pkg|product)_?name)\s*(?:[:?]?=|>)\s*|; name = )[\"']?\Z"
)
# In the program of sed, `r` and `w` take a file. All else is a pattern, like the first argument of grep.
_PATTERN = re.compile(
    rf"""{_COMMAND}(?:sed|awk|\$[({{]SED[)}}])\s(?:[^'"|;]|'[^']*'|"[^"]*")*?"""
    r"""(?:'[^']*[/|,#][^']*|"[^"]*[/|,#][^"]*)(?<!\b[rw] )\Z"""
    rf"""|(?:{_COMMAND}[ef]?grep(?:\s+-(?!f)\w+)*|\s-i?name)\s+(?:'[^']*|"[^"]*)?\Z"""
)
_KEY = re.compile(r"""["']?([\w.-]+)["']?\]?\s*(?:[:+?]?=|:|\(|<<)|^\s*%?([\w-]+)\s|\s--([\w-]+)""")
_VALUE = re.compile(r"""(?:"[^"]*"|'[^']*')(?!\]?\s*[:=])""")
_LIST_ITEM = re.compile(r"[\w./+-]+\.\w+|[\w.+-]+/[\w./+*-]*")


def sense_of(written: WrittenPath, tree: Snapshot, directory: str, is_projects_name: bool) -> Sense:
    """`directory` is where the word would name a file."""
    mention, form = written.mention, written.form
    if _NAMING.search(mention.lead_in) or _is_used_as_directory(written):
        return "name"
    is_pattern = _PATTERN.search(mention.lead_in)
    if written.role and not is_pattern:
        return "file"
    if is_pattern or form.nature == "prose" or _is_message(written):
        return "name" if is_projects_name else "text"
    if form.nature == "build" and not form.has_metadata:
        is_assigned = is_projects_name and re.search(r"=\s*[\"']?\Z", mention.lead_in)
        return "name" if is_assigned and _sense_of_key(written) == "name" else "file"
    quoting, by_key = quoting_of(mention, form.syntax), _sense_of_key(written)
    if _is_argument(written, quoting) or (by_key == "file" and not quoting.is_shared):
        return "file"
    if by_key == "name":
        return "name"
    if _is_among_files(written, tree, directory):
        return "file"
    return "name" if is_projects_name else "text" if quoting.is_shared or not quoting.quote else "unknown"


def _is_message(written: WrittenPath) -> bool:
    before, after = written.mention.lead_in, written.mention.after
    found = _MESSAGE.search(before)
    if not found or re.search(r"\$\((?:wildcard|shell|cat)\b[^)]*\Z", found[0]):
        return False
    if not found["printed"]:
        return True
    open_quote = next((mark for mark in "\"'" if found["printed"].count(mark) % 2), "")
    return not _CAPTURED_BEFORE.search(before) and not _CAPTURED_AFTER.match(open_quote + after)


def _is_used_as_directory(written: WrittenPath) -> bool:
    """A script that enters a directory of this name does not mean the file anywhere."""
    entered = all_matches(rb"""\b(?:cd|pushd) +["']?([\w.+-]+)""", written.mention.source)
    return written.form.nature == "script" and written.raw in entered


def _is_argument(written: WrittenPath, quoting: Enclosure) -> bool:
    """Is it a word of a command, and so a file unless the command is known to take something else?"""
    if not quoting.is_command and not (written.form.has_commands and not quoting.is_shared):
        return False
    return (
        not re.search(r"""(?:^|[\s;"])\w+=\(?["']?\Z""", written.mention.before) and "<<" not in quoting.quote
    )


def _sense_of_key(written: WrittenPath) -> Sense:
    """What the nearest key, variable, option or function that tells anything says of its values."""
    mention = written.mention
    lines = [mention.lead_in, *yaml_parents(mention.earlier)[:2]]
    for line in lines:
        for key in reversed(_KEY.findall(_VALUE.sub('""', line))):
            words = re.findall(r"[A-Z]?[a-z]+\d?|[A-Z]+", "".join(key))
            if any(_FILE_WORDS.fullmatch(word.lower()) for word in words):
                return "file"
            if any(_NAME_WORDS.fullmatch(word.lower()) for word in words):
                return "name"
        if re.search(r"[=(]", line):
            break
    return "unknown"


def _is_among_files(written: WrittenPath, tree: Snapshot, directory: str) -> bool:
    """Is the item before it or after it a tracked path too?"""
    mention = written.mention
    gap = r"""[\s,"'\\-]*"""
    before = re.search(rf"({_LIST_ITEM.pattern}){gap}\Z", mention.earlier[-200:])
    after = re.match(rf"{gap}({_LIST_ITEM.pattern})", mention.later)
    items = [found[1] for found in (before, after) if found and found[1] != mention.text]
    return any(tree.exists(paths.join(directory, item)) for item in items)
