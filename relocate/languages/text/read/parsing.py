"""Takes a mention apart: what it starts from, its components, and what it is for."""

import html
import re
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from typing import Literal
from urllib.parse import unquote

from relocate.core import filetypes, paths
from relocate.languages.text import formats
from relocate.languages.text.formats import Format, PathRole
from relocate.languages.text.formats.shared import INCLUDE
from relocate.languages.text.read.scanning import VARIABLE, Mention, all_matches

# What stands before the first component.
PathStart = Literal[
    "nothing",
    "variable",
    "top",  # the format's mark for a path from the top
    "own directory",  # `$(dirname "$0")/`
    "expression",  # any other code, or the `.*/` of a regular expression
    "url",  # the address of a branch on a code host
    "absolute",
]

OWN_DIRECTORY = (
    r"""(?:\$\(|`)dirname (?:-- )?["']?(?:\$\((?:realpath|readlink -f) )?"""
    r""""?\$\{?(?:0|BASH_SOURCE)[^\s)`]*[)`]"""
    r"""(?:"?\))?|\$\{(?:0|BASH_SOURCE(?:\[0\])?)%/\*\}"""
    r"|\$\(dir (?:\$\(\w+ )*\$\(MAKEFILE_LIST\)+|\$\(call my-dir\)"
)

# Some variables end in their own separator.
_LEADING_VARIABLE = re.compile(
    rf"({VARIABLE})(?:[/\\]+|(?i:(?<=%~dp0)|(?<=dir[)}}])|(?<=directory\))|(?<=path\))|(?<=folder\))|(?<=root[)}}]))(?=[\w.]))"
)
_AFTER_OWN_DIRECTORY = re.compile(rf"""(?:{OWN_DIRECTORY})["']?\Z""")
# As in `root + "/a"`, `"$root"/a` and `DATA_DIR "/a"`.
_AFTER_EXPRESSION = re.compile(r"""(?:[+.]\s*["']|[\w})]["']|[)`}]|_[A-Z]+ +")\Z""")
_OPERAND = re.compile(r"""(\w+)\s*[+.]?\s*["']\Z""")
# The `root` of `"%s/a" % root` and `"{}/a".format(root)`.
_FORMAT_ARGUMENT = re.compile(r"""["']\s*(?:%|,|\.format)[\s(]*([\w.]+)""")
_BRANCH_URL = re.compile(
    r"//[\w.-]+/[\w.-]+/([\w.-]+)/(?:(?:-/)?(?:blob|tree|raw)/)?(?:main|master|devel(?:op)?|dev|trunk|HEAD)/"
)
_LOOKS_LIKE_REGEX = re.compile(r"(?:^|/)\.[*+]|[^.\\]\\{1,2}\.(?:[A-Za-z*]\w*$|$)|\\\+|\[\^/\]")
_ANY_PREFIX = re.compile(r"\.[*+](?:\\*/)?|\\*/")
_REGEX_SEPARATOR = re.compile(r"(?<!\^)(\\*/+)")
# A backslash before a character that needs one is an escape.
_STARTS_A_RESOURCE = re.compile(r'(?<![\w"])":$')
_SEPARATOR = re.compile(r"""((?:/|\\(?![ #&()\[\]+"'`;<>|!=]))+)""")
_FILE_NAME = re.compile(r"[^/\\]*[^/\\.]\.[A-Za-z$(@*][^/\\]*|\.[A-Za-z][\w-]+|\w+\$\(\w+\)")
_TAKES_TREE = re.compile(
    r"\b(?:rm|rmdir|rd|del|rmtree|cp|rsync|tar|zip|find|COPY|ADD|install_subdir)\b[^;&|]*\Z"
    r"|(?i:exclude|ignore)|^\s*(?:INPUT|EXTRA_DIST)\b"
)
# A pattern that must end at the mention is slow on a long line, so it sees only this much of one.
_LONGEST_OPERATOR, _LONGEST_OPERAND = 20, 80


@dataclass(frozen=True)
class WrittenPath:
    mention: Mention
    form: Format  # of the passage: a comment is plain text in any file
    role: PathRole | None
    is_regex: bool
    start: PathStart = "nothing"
    lead: str = ""  # the text of the start, which never changes
    name: str = ""  # of the variable, or of the repository in a URL

    @property
    def raw(self) -> str:
        return self.mention.text[len(self.lead) :]

    @cached_property
    def pieces(self) -> list[str]:
        """Components and separators in turn, as they are written."""
        return (_REGEX_SEPARATOR if self.is_regex else _SEPARATOR).split(self.raw)

    @cached_property
    def parts(self) -> list[str]:
        """The components, with their escapes undone."""
        return [self.unescaped(piece) for piece in self.pieces[::2] if piece]

    @property
    def spelling(self) -> str:
        return "/".join(self.parts)

    @property
    def has_trailing_slash(self) -> bool:
        return not self.pieces[-1]

    @property
    def climbs(self) -> bool:
        return self.parts[0] == ".."

    @property
    def levels(self) -> int:
        """How many `..`s it starts with."""
        return next((index for index, part in enumerate(self.parts) if part != ".."), len(self.parts))

    @property
    def is_bare(self) -> bool:
        """One name, with no slash."""
        return self.start == "nothing" and len(self.pieces) == 1

    @property
    def is_file_name(self) -> bool:
        """One name, with an extension or a wildcard."""
        return self.is_bare and ("*" in self.spelling or _FILE_NAME.fullmatch(self.spelling) is not None)

    def unescaped(self, piece: str) -> str:
        if self.role == "link" or self.start == "url" or self.form.syntax == "msbuild":
            piece = unquote(piece, errors="surrogateescape")
        if re.search(r"&#?\w+;", piece):
            piece = html.unescape(piece)
        if self.form.syntax == "yaml":
            piece = piece.replace("''", "'")
        if self.is_regex:
            piece = re.sub(r"\[([^\w\]])\]", r"\1", piece)
        piece = piece.replace("[[:space:]]", " ")
        return re.sub(r"\\+(.)", r"\1", piece) if "\\" in piece else piece

    @property
    def wants_directory(self) -> bool:
        return self.role in ("subdirectory", "search root") or self.pieces[-2:] == ["/", ""]

    @property
    def takes_whole_directory(self) -> bool:
        """As a directory, would it stand for all that is in it, as in a rule or after `rm -r`?"""
        if self.form.nature == "prose" or self.role in ("search root", "subdirectory", "include"):
            return False
        is_rule = self.form.has_git_patterns or self.is_regex or self.form.syntax == "gitignore"
        return is_rule or _TAKES_TREE.search(self.mention.before) is not None

    @property
    def feeds_build(self) -> bool:
        """Can it break a build, an install or a package?"""
        form, mention = self.form, self.mention
        if form.nature == "build" and form.side_tasks:
            return mention.start not in form.side_tasks(mention.source)
        return form.nature == "build"

    @property
    def is_include_name(self) -> bool:
        """A page that shows `#include <lib/a.h>` means an include by `lib/b.h` too."""
        if self.form.nature == "build":
            return False
        if self.role or not filetypes.is_header(self.spelling):
            return self.role == "include"
        return self.parts[0] in all_matches(rb'#\s*include\s*["<]([^/">\n]+)/', self.mention.source)

    @property
    def is_quoted_include(self) -> bool:
        """Is it one name, in an `#include` that the file quotes from some source?"""
        return self.role == "include" and self.is_bare and INCLUDE in self.form.roles

    def before_escape(self) -> "WrittenPath | None":
        """The path of `src/a.h\\n`, where a string goes on after it."""
        found = re.match(r"(.+?\.\w+|.+/[^\\]+)\\+[nrt0]", self.raw)
        return found and replace(self, mention=replace(self.mention, text=self.lead + found[1]))

    def up_to(self, count: int) -> "WrittenPath":
        """Only the first components."""
        text = self.lead + "".join(self.pieces[: 2 * count - 1])
        return replace(self, mention=replace(self.mention, text=text))


def parse(mention: Mention, form: Format) -> WrittenPath | None:
    """None for text that is no path."""
    if form.comment != formats.NEVER and _is_in_comment(mention, form):
        form = formats.COMMENT
    role = _role(mention, form)
    if role == "none":
        return None
    is_regex = role != "link" and (
        role == "regex"
        or mention.before.endswith(("^", "^(", "^<", '^"'))
        or ("/" in mention.text and _LOOKS_LIKE_REGEX.search(mention.text) is not None)
    )
    written = _with_start(WrittenPath(mention, form, None if role == "regex" else role, is_regex))
    if written is None or not written.parts:
        return None
    has_more_slashes = not written.pieces[0]
    return replace(written, lead=written.lead + written.pieces[1]) if has_more_slashes else written


def _is_in_comment(mention: Mention, form: Format) -> bool:
    """A long line with no comment in it is searched once, and not again for each of its mentions."""
    if mention.before != mention.lead_in and not _may_have_comment(form.comment, mention.source):
        return False
    return re.search(form.comment, mention.before) is not None


@lru_cache(maxsize=16)
def _may_have_comment(comment: str, source: bytes) -> bool:
    return re.search(comment, paths.decode(source), re.MULTILINE) is not None


def _role(mention: Mention, form: Format) -> PathRole | None:
    return _role_after(mention.earlier if form.is_free_form else mention.lead_in, form)


@lru_cache(maxsize=16_384)  # the rewriter and both sides of the audit meet mostly the same statements
def _role_after(statement: str, form: Format) -> PathRole | None:
    return next((role for role, pattern in form.roles if _at_end(pattern).search(statement)), None)


@cache
def _at_end(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{pattern})\Z")


def _with_start(written: WrittenPath) -> WrittenPath | None:
    text, before, top = written.mention.text, written.mention.before, written.form.top
    if variable := _LEADING_VARIABLE.match(text):
        if re.fullmatch(OWN_DIRECTORY, variable[1]):
            return replace(written, start="own directory", lead=variable[0])
        name = re.sub(r"^\$env:|:-.*|\W", "", variable[1])
        if variable[1] in ("%s", "{}"):
            argument = _FORMAT_ARGUMENT.search(written.mention.after)
            name = argument[1] if argument else ""
        return replace(written, start="variable", lead=variable[0], name=name)
    if text.startswith("//") and before.endswith(":"):
        url = _BRANCH_URL.match(text)
        return url and replace(written, start="url", lead=url[0], name=url[1])
    if _STARTS_A_RESOURCE.search(before[-3:]) and written.form.nature != "build":
        return None  # the name of a Qt resource
    if _AFTER_OWN_DIRECTORY.search(written.mention.lead_in):
        return replace(written, start="own directory", lead="/" if text.startswith("/") else "")
    if written.is_regex and (prefix := _ANY_PREFIX.match(text)):
        return replace(written, start="expression", lead=prefix[0])
    slashes = text[: len(text) - len(text.lstrip("/\\"))]
    if not slashes or not _SEPARATOR.match(text):
        return written
    if top and slashes == top[0] and (written.form.nature != "prose" or written.role == "link"):
        return replace(written, start="top", lead=slashes)
    if slashes != "//" and _AFTER_EXPRESSION.search(before[-_LONGEST_OPERATOR:]):
        operand = _OPERAND.search(before[-_LONGEST_OPERAND:])
        return replace(written, start="expression", lead=slashes, name=operand[1] if operand else "")
    return replace(written, start="absolute", lead=slashes) if slashes == "/" else None
