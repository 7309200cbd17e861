"""Finds the string, here-document or YAML scalar in which a path stands."""

import re
from bisect import bisect_right
from functools import lru_cache
from typing import NamedTuple

from relocate.core import paths
from relocate.languages.text.formats import Syntax
from relocate.languages.text.read.scanning import Mention

_OPEN_STRING = re.compile(r"""(?:\\.|"(?:\\.|[^"\\])*+"|'[^']*+'|[^"'])*+(["'])(.*)""")
_SHELL_MARK = re.compile(
    rb"""\\.|\$\(|[()"'\n]|(?<![^\s;])#|(?<!<)<<-?[ \t]*(?P<literal>["'\\]?)(?P<end>[A-Za-z_]\w*)["']?""",
    re.DOTALL,
)
_YAML_KEY = r"\s*(?:- +)*(?:[\w.-]+: +)?"
_YAML_COMMAND = re.compile(r"(?:run|script|command|cmd|entry|install)s?:")

# Stand in place of a quotation mark. The shell expands `$x` in the first kind of here-document only.
HERE_DOCUMENT, LITERAL_HERE_DOCUMENT, YAML_BLOCK = "<<", "<<'", "|"


class Enclosure(NamedTuple):
    mention: Mention
    quote: str  # empty for a bare word
    # Other words share its string, which may well be split into words again.
    is_shared: bool
    # It is part of a command that a setting holds.
    is_command: bool = False
    # The name that is being written is the first thing in its word.
    opens_word: bool = False


def quoting_of(mention: Mention, syntax: Syntax) -> Enclosure:
    if syntax == "shell":
        return _in_shell(mention)
    quoting = _in_line(mention)
    return _in_yaml(quoting) if syntax == "yaml" else quoting


def _in_line(mention: Mention) -> Enclosure:
    opened = _OPEN_STRING.fullmatch(mention.before)
    if not opened or opened[1] not in mention.after:
        return Enclosure(mention, "", is_shared=False)
    return Enclosure(mention, opened[1], " " in opened[2] + mention.after.partition(opened[1])[0])


def _in_shell(mention: Mention) -> Enclosure:
    changes = _shell_quotes(mention.source)
    index = bisect_right(changes, mention.start, key=lambda change: change[0])
    (start, quote), (end, _) = changes[index - 1 : index + 1]
    if quote in (HERE_DOCUMENT, LITERAL_HERE_DOCUMENT):
        return Enclosure(mention, quote, bool((mention.before + mention.after).strip()))
    others = mention.source[start : mention.start] + mention.source[mention.end : end]
    return Enclosure(mention, quote, bool(quote and re.search(rb"\s", others)))


@lru_cache(maxsize=1)
def _shell_quotes(script: bytes) -> list[tuple[int, str]]:
    """Each offset at which the quoting changes, and the quote that holds from there."""
    changes, nesting, at = [(0, "")], [""], 0
    here_documents: list[re.Match[bytes]] = []
    while found := _SHELL_MARK.search(script, at):
        mark, quote, at = paths.decode(found[0]), nesting[-1], found.end()
        if quote == "'":
            at = found.start() + 1  # a backslash escapes nothing here
        if mark == quote or (mark == ")" and not quote and len(nesting) > 1):
            nesting.pop()
        elif (mark == "$(" and quote != "'") or (mark in ("(", '"', "'") and not quote):
            nesting.append(mark.strip("$("))
        elif quote:
            at = found.start() + 2 if found["end"] and quote == '"' else at
        elif mark == "#":
            at = script.find(b"\n", at) % (len(script) + 1)
        elif found["end"]:
            here_documents.append(found)
        while mark == "\n" and not quote and here_documents:
            opening = here_documents.pop(0)
            closing = re.compile(rb"(?m)^\t*%s\r?$|\Z" % opening["end"]).search(script, at)
            changes.append((at, LITERAL_HERE_DOCUMENT if opening["literal"] else HERE_DOCUMENT))
            at = closing.end() if closing else len(script)
        if changes[-1][1] != nesting[-1]:
            changes.append((at, nesting[-1]))
    return [*changes, (len(script) + 1, "")]


def _in_yaml(quoting: Enclosure) -> Enclosure:
    mention = quoting.mention
    parents = yaml_parents(mention.earlier)
    block = next((line for line in parents if re.search(r"(?:^|\s)[|>][-+\d]*\s*(?:#.*)?$", line)), None)
    is_item = re.fullmatch(r"\s*- +[\"']?", mention.before) or (block and ":" not in block)
    is_command = any(map(_YAML_COMMAND.search, parents[:2] if is_item else [block or mention.before]))
    if block:
        is_list = not is_command and not (mention.before + mention.after).strip(" \r!")
        return Enclosure(mention, YAML_BLOCK, not is_list, is_command)
    opens = re.fullmatch(rf"{_YAML_KEY}(?:[\[{{](?:.*[,:] ?)?\s*)?{quoting.quote}", mention.before)
    closes = re.match(rf"{quoting.quote}\s*(?:$|\s#|[,\]}}])", mention.after)
    return quoting._replace(is_shared=is_command or not (opens and closes), is_command=is_command)


def yaml_parents(earlier: str) -> list[str]:
    """The lines under which the last one is indented, nearest first."""
    *lines, last = earlier.split("\n")
    parents, depth = [], len(last) - len(last.lstrip("- \t"))
    for line in reversed(lines):
        if line.strip() and (indent := len(line) - len(line.lstrip("- \t"))) < depth:
            parents.append(line)
            depth = indent
    return parents
