"""How each kind of file spells a path. To support another format, add a row to FORMATS."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from html import escape as escape_markup
from typing import Literal
from urllib.parse import quote

from relocate.core import paths

# Where a relative path may start: the file's directory, the projects around it,
# the repository root, or any directory above the file.
Anchor = Literal["file", "project", "root", "above"]
Nature = Literal["build", "script", "prose"]
# Takes a path and whether it stands in quotes. None means that it cannot be written there.
Escape = Callable[[str, bool], str | None]


def _unless(bare: str, quoted: str | None = None) -> Escape:
    forbidden = {False: re.compile(bare), True: re.compile(bare if quoted is None else quoted)}
    return lambda path, in_quotes: None if forbidden[in_quotes].search(path) else path


def _link(path: str, _: bool) -> str:
    return re.sub(r"[\s()<>#?\"]", lambda found: quote(found[0]), path)


def _pattern(path: str, _: bool) -> str:
    return re.sub(r"[ \[\]#]", r"\\\g<0>", path)


_PROSE = _unless(r"[\r\n]")
_SHELL = _unless(r"""[\s"'`$&|;<>()\[\]#!\\]""", r"""["'`$\\\r\n]""")
_STRING = _unless(r"""[\s"'\\:#]""", r"""["'\\\r\n]""")
_MAKE = _unless(r"""[\s"'`$&|;<>()\[\]#:=%\\]""")


@dataclass(frozen=True)
class Format:
    name: str
    files: str  # a regular expression for the whole file name
    nature: Nature
    anchors: tuple[Anchor, ...] = ("file", "project", "root")
    escape: Escape = _PROSE
    # What a path from the top starts with, and where that top is.
    top: tuple[str, Anchor] | None = None
    # Matches the end of the text before a word that is a directory, though it has no slash.
    before_directory: str = r"(?!)"
    # Matches the end of the text before a link, which is relative to its file whatever it looks like.
    before_link: str = r"(?!)"
    link_escape: Escape = _link
    comment: str = r"(?!)"
    # Simple assignments, as (name, value), from which leading variables are worked out.
    assignment: str = r"(?!)()()"
    # A bare file name means the file beside this one, and not any file of that name.
    bare_names_are_local: bool = True


_FLAG = r"(?:^|[\s\"'=])(?:-I|-L|-isystem|-C|/I)\s*[\"']?"
_COMMAND = rf"{_FLAG}|\b(?:cd|pushd)\s+[\"']?"
_MAKE_LISTS = r"\b(?:\w*SUBDIRS|VPATH|vpath \S+|subdir-\S+)\s*[:+?]?=?[^#]*"
_HASH = r"(?:^|\s)#"
_MAKE_ASSIGNMENT = r"^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*[:?]?=[ \t]*([^\s#]+)[ \t]*\r?$"
_SHELL_ASSIGNMENT = (
    r"""^[ \t]*(?:(?:export|local|readonly|(?i:set))[ \t]+)?(\w+)=["']?([^\s"'#;`]+)["']?[ \t]*\r?$"""
)
_HTML_LINK = r"""\b(?:href|src)=["']"""

FORMATS: tuple[Format, ...] = (
    Format(
        "make",
        r"(?i:(gnu)?makefile.*|kbuild.*|.*\.(mk|mak|make|am|gmk|makefile)|makevars.*|makemodule.*)",
        "build",
        escape=_MAKE,
        before_directory=f"{_COMMAND}|{_MAKE_LISTS}",
        comment=_HASH,
        assignment=_MAKE_ASSIGNMENT,
    ),
    Format(
        "autoconf",
        r"configure(\.ac|\.in)?|.*\.m4",
        "build",
        escape=_SHELL,
        before_directory=rf"{_COMMAND}|AC_CONFIG_(?:SUBDIRS|MACRO_DIRS?|AUX_DIR)\(\[?",
        comment=_HASH + r"|^\s*dnl\b",
        assignment=_SHELL_ASSIGNMENT,
    ),
    Format("kconfig", r"Kconfig.*", "build", ("root", "project", "file"), _STRING, comment=r"^(?!\s*\w*source\b)"),
    Format(
        "bazel",
        r"(BUILD|WORKSPACE|MODULE)(\.bazel)?|BUCK|.*\.(bzl|BUILD)",
        "build",
        escape=_STRING,
        before_directory=rf'{_FLAG}|\b(?:includes\s*=\s*\[[^\]]*|strip_include_prefix\s*=\s*)"',
        comment=_HASH,
    ),
    Format(
        "meson",
        r"meson\.build|meson_options\.txt|meson\.options",
        "build",
        escape=_STRING,
        before_directory=r"\b(?:subdir|install_subdir|include_directories)\s*[(:][^)]*'",
        comment=_HASH,
    ),
    Format("gn", r".*\.gni?|\.gn", "build", escape=_STRING, top=("//", "root"), comment=_HASH,
           before_directory=r'\binclude_dirs\s*\+?=\s*\[[^\]]*"'),
    Format(
        "visual studio",
        r"(?i:.*\.(vcx?proj|vcxitems|filters|props|targets|sln|slnx|dsp|csproj))",
        "build",
        escape=lambda path, _: None if re.search(r"[;%$@]", path) else escape_markup(path),
        before_directory=r"Include(?:Directories|Path)(?:>|=\")(?:[^<\"]*;)?",
        comment=r"<!--|<Filter\b",
    ),
    Format("protobuf", r".*\.(proto|fbs|thrift)", "build", ("above",), _STRING, comment=r"^(?!\s*(import|include)\b)"),
    Format("presets", r"CMake(User)?Presets\.json", "build", escape=_STRING,
           before_directory=r"\$\{(?:sourceDir|fileDir)\}/"),
    Format("other build", r"SCons(truct|cript)|wscript\w*|.*\.(pr[oi]|gypi?|qrc|bp|pbxproj|ninja)|(premake\d?|xmake)\.lua",
           "build", escape=_STRING, before_directory=_FLAG, comment=_HASH),
    Format("ignore", r"\.\w*ignore|\.gitattributes|\.clang-format-ignore", "script", ("file",), _pattern, ("/", "file"),
           comment="^#", bare_names_are_local=False),
    Format("owners", "CODEOWNERS", "script", ("root",), _pattern, ("/", "root"), comment="^#", bare_names_are_local=False),
    Format("doxygen", r"(?i:.*doxy.*)", "script", ("file", "root", "project"), _unless(r"[\s\"#]", '"'), comment="^#",
           before_directory=r"^\s*(?:INPUT|EXCLUDE|\w+_PATH|STRIP_FROM_\w+)\s*\+?=.*"),
    Format("shell", r"(?i:.*\.(sh|bash|zsh|bat|cmd|ps1|spec)(\.in)?|(docker|container|jenkins)file.*|.*\.dockerfile)",
           "script", ("root", "project", "file"), _SHELL, before_directory=rf"{_COMMAND}|^(?:COPY|ADD)\s+",
           comment=_HASH + r"|^\s*(?i:rem\b|::)", assignment=_SHELL_ASSIGNMENT),
    Format("program", r".*\.(py|pl|pm|rb|lua|js|ts|go|rs|tcl|cmake)(\.in)?", "script", ("root", "project", "file"), _STRING,
           before_directory=_FLAG, comment=_HASH),
    Format("settings", r".*\.(ya?ml|json|toml|cfg|ini)(\.in)?|\.clang\w*(-\w+)?|\.editorconfig|MANIFEST\.in", "script",
           ("root", "project", "file"), _STRING, comment=_HASH, bare_names_are_local=False,
           before_directory=rf"{_COMMAND}|\bworking-directory:\s*[\"']?|^include-dirs\s*=.*[\"']"),
    Format("markdown", r"(?i:.*\.(md|markdown|mdx|html?))(\.in)?", "prose", top=("/", "root"), bare_names_are_local=False,
           before_link=rf"\]\(<?|^\s*\[[^\]]+\]:\s+<?|{_HTML_LINK}"),
    Format("rst", r"(?i:.*\.(rst|adoc))(\.in)?", "prose", link_escape=_PROSE, bare_names_are_local=False,
           before_link=r"\.\. (?:literalinclude|include|image|figure)::\s+|(?:\s|`)<|:download:`|\b(?:include|image)::|link:"),
)  # fmt: skip

SHELL = next(row for row in FORMATS if row.name == "shell")
PLAIN = Format("text", "", "prose", bare_names_are_local=False)
# The comments and strings of C, C++ and CMake.
CODE = Format("code", "", "prose", escape=_unless(r"""[\r\n"\\]|\*/"""), bare_names_are_local=False)

_BY_NAME = re.compile("|".join(f"(?P<f{index}>{row.files})" for index, row in enumerate(FORMATS)))
_HISTORY = re.compile(
    r"(?i)(^|/)(change_?log|changes|news|history|release[-_ ]?notes|relnotes)"
    r"([^/]*\.(md|rst|txt|adoc|html|old|\d+)|[-_.\d]*|(\.d|s)?/.*\.(md|rst|txt))$"
    r"|\.(patch|diff|rej|orig)$"
)


def is_history(path: str) -> bool:
    """Changelogs and patches describe the tree as it was."""
    return _HISTORY.search(path) is not None


def format_of(path: str, text: bytes) -> Format:
    found = _BY_NAME.fullmatch(paths.name(path))
    if found and found.lastgroup:
        return FORMATS[int(found.lastgroup[1:])]
    return SHELL if text.startswith(b"#!") else PLAIN
