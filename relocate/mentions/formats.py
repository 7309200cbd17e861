"""How each kind of file spells a path. To support another format, add a row to FORMATS."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from relocate.core import paths
from relocate.mentions import escapes

# A doubt in a build file is an error, and elsewhere a note. Prose needs the most evidence.
Nature = Literal["build", "script", "prose"]
# Where a relative path may start.
Origin = Literal[
    "file",  # the file's directory, wherever the file goes
    "beside",  # the file's directory, which stays if only the file goes
    "project",  # each directory above the file that has a build file or a README
    "above",  # any directory above the file, outermost first
    "root",
]
# What a path is for, as far as the words before it tell.
Role = Literal[
    "none",  # no path in this repository, whatever it looks like
    "include",  # found through a search path
    "link",  # relative to its file
    "search root",  # a directory that follows its headers
    "subdirectory",  # a directory that follows its build file
    "regex",
    "path",  # a path even if it is one word
]
NEVER = "(?!)"


@dataclass(frozen=True, eq=False)
class Format:
    files: str  # a regular expression for the whole file name
    nature: Nature
    origins: tuple[Origin, ...] = ("root", "project", "file")
    escape: escapes.Escape = escapes.prose
    link_escape: escapes.Escape = escapes.url
    separator: str = "/"  # for a path that had none

    # Each pattern matches the end of the statement before a path. The first that matches wins.
    roles: tuple[tuple[Role, str], ...] = ()
    # Statements run over lines without a backslash.
    is_free_form: bool = False
    # Found in the line before a path that is in a comment.
    comment: str = NEVER

    # What a path from the top starts with, and where that top is.
    top: tuple[str, Origin] | None = None
    # Matches an assignment, as (name, value), from which a leading variable is worked out.
    assignment: str = NEVER
    # Files in this and higher directories whose variables are seen here too.
    inherits_from: tuple[str, ...] = ()
    # The names of variables that hold this file's directory.
    own_variables: str = NEVER
    # A `cd` holds for the lines after it, and not just for its own.
    keeps_directory: bool = False
    # The working directory is unknown, so `../..` may lead to the root from anywhere.
    runs_anywhere: bool = False

    # `guide` may stand for `guide.rst`.
    implied_suffixes: tuple[str, ...] = ()
    # The files that make a directory a "subdirectory".
    entry_files: tuple[str, ...] = ()
    # Roles in which a path may not hold `..`. None stands for a path with no role.
    confined: tuple[Role | None, ...] = ()
    # `//dir:target` names a directory with an entry file. A relative label may leave out the `//`.
    labels: Literal["none", "absolute", "relative"] = "none"
    # A file belongs to the nearest directory with an entry file, and only that can name it.
    has_packages: bool = False
    # As in .gitignore: one name matches at any depth, and rules.py compares what each rule reaches.
    has_git_patterns: bool = False


_QUOTE = r"""["']?"""
_ASSIGNED = r"\s*[:+?]?=[^\]=]*"
_HASH = r"(?:^|\s)#"
_ALL_ROLES: tuple[Role | None, ...] = (None, "include", "search root", "path")
_FROM_FILE: tuple[Origin, ...] = ("file", "project", "root")

_INCLUDE: tuple[Role, str] = ("include", r"""[#%]\s*(?:include|import)\s*(?:\\*["<]|&lt;|&quot;)""")
_COMPILING: tuple[tuple[Role, str], ...] = (
    _INCLUDE,
    ("search root", rf"""(?<![^\s"'=,])(?:-I|-isystem|-iquote|/I)\s*{_QUOTE}"""),
    ("search root", rf"\b(?i:inc\w*(?:dirs|paths?)|cpppath){_ASSIGNED}"),
)
_COMMANDS: tuple[tuple[Role, str], ...] = (
    *_COMPILING,
    ("subdirectory", rf"(?:(?i:make)\b[^;&|]* -C|\b(?:cd|pushd)\s)\s*{_QUOTE}"),
    ("path", rf"(?:\s-[LC]|\bcmake\b.* -S|\bfind(?:\s++[^\s(!;&|-][^\s;&|]*+)*\s)\s*{_QUOTE}"),
    ("path", rf"DIR(?:S|ECTORIES){_ASSIGNED}"),
)
_SHELL_ASSIGNMENT = (
    r"""^[ \t]*(?:(?:export|local|readonly|(?i:set))[ \t]+)?"?(\w+)=["']?([^\r\n#]*?)["']?[ \t]*\r?$"""
)

_MAKE = Format(
    r"(?i:(gnu)?makefile.*|kbuild.*|android\.mk|makevars.*)",
    "build",
    _FROM_FILE,
    escapes.make,
    roles=(
        ("subdirectory", r"\b(?:\w*SUBDIRS|(?:subdir|obj)-\S+)\s*[:+?]?=.*"),
        *_COMMANDS,
        ("path", r"\b(?:VPATH|EXTRA_DIST|\w+_(?:SCRIPTS|DATA))\s*[:+?]?=.*|^vpath\s+\S+\s.*"),
    ),
    comment=_HASH,
    assignment=r"^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*[:?]*=[ \t]*([^\r\n#]*?)[ \t]*(?:#.*)?\r?$",
    inherits_from=("Makefile",),
    own_variables=r"(abs_)?srcdir|src|obj|CURDIR|LOCAL_PATH|D|reldir",
    implied_suffixes=(".in", ".am"),
    entry_files=("Makefile.am", "Makefile.in", "Makefile", "GNUmakefile", "makefile", "Kbuild", "Android.mk"),
)
_BAZEL = Format(
    r"BUILD(\.bazel)?|BUCK",
    "build",
    ("file", "root"),
    escapes.label,
    roles=(
        ("none", r'\b(?:name|include_prefix)\s*=\s*"'),
        ("search root", r'\b(?:includes\s*=\s*\[[^\]]*|strip_include_prefix\s*=\s*)"|"-I'),
        ("path", r'\bexports_files\(\s*\[[^\]]*"'),
    ),
    is_free_form=True,
    comment=_HASH,
    top=("/", "root"),
    entry_files=("BUILD", "BUILD.bazel", "BUCK"),
    confined=_ALL_ROLES,
    labels="absolute",
    has_packages=True,
)
_SHELL = Format(
    r".*\.(sh|bash|zsh|spec)(\.in)?",
    "script",
    escape=escapes.shell,
    roles=_COMMANDS,
    comment=_HASH,
    assignment=_SHELL_ASSIGNMENT,
    keeps_directory=True,
    runs_anywhere=True,
    entry_files=_MAKE.entry_files,
)
_GITIGNORE = Format(
    r"\.(git|clang-format-|prettier)?ignore",
    "script",
    ("file",),
    escapes.gitignore,
    comment="^#",
    top=("/", "file"),
    confined=_ALL_ROLES,
    has_git_patterns=True,
)

# The first row that matches a file's name is its format.
FORMATS: dict[str, Format] = {
    "make": _MAKE,
    # These are read from the directory of the Makefile that includes them.
    "make fragment": replace(
        _MAKE,
        files=r"(?i:.*\.(mk|mak|make|am|gmk|makefile))",
        origins=("beside", "project", "root"),
        own_variables="LOCAL_PATH|D|reldir",
    ),
    "autoconf": replace(
        _SHELL,
        files=r"configure(\.ac|\.in)?|.*\.m4",
        nature="build",
        origins=("beside", "project", "root"),
        escape=escapes.command,
        roles=(*_COMMANDS, ("path", r"AC_CONFIG_(?:SUBDIRS|MACRO_DIRS?|AUX_DIR|SRCDIR)\([^)]*")),
        comment=_HASH + r"|\bdnl\b",
        keeps_directory=False,
        runs_anywhere=False,
        implied_suffixes=_MAKE.implied_suffixes,
    ),
    "kconfig": Format(r"Kconfig.*", "build", escape=escapes.string, comment=r"^(?!\s*\w*source\b)"),
    "bazel package": _BAZEL,
    "bazel": replace(
        _BAZEL,
        files=r"(WORKSPACE|MODULE)(\.bazel)?|.*\.bzl",
        origins=("root", "project", "beside"),
        # A long string here is the BUILD file of another repository.
        roles=(("none", r'=\s*"""(?:[^"]|"(?!""))*+|\bname\s*=\s*"'), ("path", r'\bpath\s*=\s*"')),
        confined=(),
        has_packages=False,
    ),
    # These describe another repository, so only their labels are followed.
    "bazel overlay": replace(_BAZEL, files=r".*\.BUILD(\.bazel)?|BUILD\..*\.bazel", roles=(("none", ""),)),
    "meson": Format(
        r"meson\.build|meson_options\.txt|meson\.options",
        "build",
        _FROM_FILE,
        escapes.label,
        roles=(
            ("subdirectory", r"\bsubdir\s*\(\s*'"),
            ("search root", r"\binclude_directories\s*(?:\([^)]*|:\s*(?:\[[^\]]*)?)'|'-I"),
            ("none", r"\b(?:install_dir|subdirs?|output)\s*:[^,\n]*'"),
            ("path", r"\b(?:install_subdir\s*\(\s*|files\s*\([^)]*)'"),
        ),
        is_free_form=True,
        comment=_HASH,
        entry_files=("meson.build",),
        confined=("subdirectory",),
    ),
    "gn": Format(
        r".*\.gni?|\.gn",
        "build",
        _FROM_FILE,
        escapes.string,
        roles=(("search root", r'\binclude_dirs\s*\+?=\s*\[[^\]]*"'),),
        is_free_form=True,
        comment=_HASH,
        top=("//", "above"),
        entry_files=("BUILD.gn",),
        labels="relative",
    ),
    "visual studio solution": Format(
        r".*\.(sln|dsp|dsw)", "build", _FROM_FILE, escapes.batch, separator="\\"
    ),
    "visual studio": Format(
        r"(?i:.*\.(vcx?proj|vcxitems|filters|props|targets|slnx|csproj))",
        "build",
        _FROM_FILE,
        escapes.msbuild,
        separator="\\",
        roles=(
            ("none", r"<Filter\b[^<]*"),
            ("search root", r'Include(?:Directories|Path)(?:>|=")(?:[^<"]*[;,])?'),
        ),
        comment="<!--",
        own_variables="ProjectDir|MSBuild(ThisFile|Project)Directory",
    ),
    "protobuf": Format(
        r".*\.(proto|fbs|thrift)",
        "build",
        ("above",),
        escapes.string,
        roles=(("include", r'^\s*(?:import|include)\b[^"\']*["\']'), ("none", "")),
        comment=r"//|/\*|^\s*\*",
        confined=_ALL_ROLES,
    ),
    "cmake presets": Format(
        r"CMake\w*Presets\.json",
        "build",
        _FROM_FILE,
        escapes.refusing(r"""["\\;\r\n]|\$\w*\{"""),
        roles=(("none", r'"(?:name|inherits|\w+Preset)"\s*:\s*"'),),
        own_variables="fileDir",
    ),
    "other build": Format(
        r"SCons(truct|cript)|wscript\w*|.*\.(pr[oi]|gypi?|qrc|bp|pbxproj|ninja)|(premake\d?|xmake)\.lua",
        "build",
        _FROM_FILE,
        escapes.string,
        roles=_COMMANDS,
        comment=_HASH,
        own_variables="PWD",
    ),
    "gitignore": _GITIGNORE,
    "gitattributes": replace(_GITIGNORE, files=r"\.gitattributes", escape=escapes.gitattributes),
    "codeowners": replace(
        _GITIGNORE, files="CODEOWNERS", origins=("root",), top=("/", "root"), roles=(("none", "@"),)
    ),
    "dockerignore": replace(
        _GITIGNORE, files=r"\.\w+ignore", roles=(("path", "^!?"),), has_git_patterns=False
    ),
    "shell": _SHELL,
    "batch": replace(
        _SHELL,
        files=r"(?i:.*\.(bat|cmd))(\.in)?",
        escape=escapes.batch,
        separator="\\",
        comment=r"^\s*@?(?i:rem\b|::)",
        own_variables="dp0",
    ),
    "powershell": replace(_SHELL, files=r"(?i:.*\.psm?1|jenkinsfile.*)", escape=escapes.command),
    "docker": replace(
        _SHELL,
        files=r"(?i:(docker|container)file.*|.*\.dockerfile)",
        escape=escapes.command,
        roles=(
            ("none", r"^FROM\s.*|--from=.*"),
            ("path", r"^(?:COPY|ADD)\s.*"),
            *_COMMANDS,
        ),
        keeps_directory=False,
    ),
    "program": Format(
        r".*\.(py|pl|pm|rb|lua|js|ts|go|rs|tcl|cmake)(\.in)?",
        "script",
        escape=escapes.string,
        roles=(*_COMPILING, ("regex", r"""\bre\.\w+\(r?["'][^"']*""")),
        comment=_HASH + r"|(?:^|\s)//\s",
        runs_anywhere=True,
    ),
    "doxygen": Format(
        r"(?i:doxyfile.*|.*\.(doxyfile|doxy|doxygen)(\.in)?|doxy.*\.(cfg|conf|config|in))",
        "script",
        ("beside", "root", "project"),
        escapes.refusing(r'[\s"#]', '"'),
        roles=(("path", r"^\s*(?:INPUT|EXCLUDE|(?:EXAMPLE|IMAGE|INCLUDE)_PATH|STRIP_FROM_\w+)\s*\+?=.*"),),
        comment="^#",
    ),
    "clang tools": Format(
        r"[._]clang(d|-format|-tidy)",
        "script",
        ("beside", "root", "project"),
        escapes.refusing(r"""["'\\\r\n]"""),
        roles=(("include", r"""\bRegex:.*["<].*"""), ("regex", r"(?:Regex|PathMatch|PathExclude):.*")),
        comment=_HASH,
    ),
    "settings": Format(
        r".*\.(ya?ml|json|toml|cfg|ini)(\.in)?|\.(editorconfig|bazelrc|flake8)|MANIFEST\.in",
        "script",
        escape=escapes.string,
        roles=(
            ("none", r"\b(?:image|container|repository|branch(?:es)?|ref):.*"),
            ("regex", r"^\s*(?:- )?(?:exclude|files):\s.*|\bexclude_files=.*"),
            ("path", rf"""\b(?:working-directory|context):\s*{_QUOTE}|^include-dirs\s*=.*["']"""),
            *_COMMANDS,
        ),
        comment=_HASH,
        runs_anywhere=True,
    ),
    "markdown": Format(
        r"(?i:.*\.(md|markdown|mdx|html?))(\.in)?",
        "prose",
        roles=(_INCLUDE, ("link", r"""\]\(<?|^\s*\[[^\]]+\]:\s+<?|\b(?:href|src)=["']""")),
        top=("/", "root"),
    ),
    "rst": Format(
        r"(?i:.*\.(rst|adoc))(\.in)?",
        "prose",
        link_escape=escapes.prose,
        roles=(
            _INCLUDE,
            (
                "link",
                r"\.\. (?:(?:literalinclude|include|image|figure):|_[^:\n]+):[ \t]+|:(?:doc|download):`",
            ),
            ("link", r"`[^`<]*<|\b(?:include|image)::|\blink:"),
            ("link", r"\.\. toctree::.*\n(?:[ \t].*\n|\r?\n)*[ \t]+(?:[^\n<]*<)?"),
        ),
        is_free_form=True,
        top=("/", "above"),
        implied_suffixes=(".rst", ".md"),
    ),
}

# Any other file, and the comments of the files above.
TEXT = Format("", "prose", roles=(_INCLUDE,))
# The parts of C, C++ and CMake files that their own languages leave over.
COMMENT = replace(TEXT, escape=escapes.c_comment)
STRING = replace(TEXT, origins=("root", "project", "beside"), escape=escapes.c_string, runs_anywhere=True)
# A macro whose body is a bare path, for another file to include.
MACRO = Format(
    "",
    "build",
    ("above",),
    escapes.refusing(r"[^\w.+-]"),
    roles=(("include", ""),),
    runs_anywhere=True,
    implied_suffixes=(".h",),
)

ENTRY_FILES = frozenset(name for row in FORMATS.values() for name in row.entry_files)
# Files that are apt to name a whole directory. They are read whenever a file leaves one.
DIRECTORY_LISTERS = ("Doxyfile", "Doxyfile.in", ".doxy", ".doxygen", "Dockerfile", ".sh", ".bat", ".yml")

_ROWS = list(FORMATS.values())
_BY_NAME = re.compile("|".join(f"(?P<row{index}>{row.files})" for index, row in enumerate(_ROWS)))
_HISTORY = re.compile(
    r"(?i)(^|/)(change_?logs?|changes|news|history|release[-_ ]?notes|relnotes)"
    r"([^/]*\.(md|rst|txt|adoc|html|old|\d+)|[-_.\d]*|(\.d)?/.*\.(md|rst|txt))$"
    r"|\.(patch|diff|rej|orig)$"
)


def is_history(path: str) -> bool:
    """Changelogs and patches describe the tree as it was."""
    return _HISTORY.search(path) is not None and paths.name(path) != "CMakeLists.txt"


def format_of(path: str, text: bytes) -> Format:
    found = _BY_NAME.fullmatch(paths.name(path))
    if found and found.lastgroup:
        return _ROWS[int(found.lastgroup.removeprefix("row"))]
    if re.match(rb"#!.*\b(?:python|perl|ruby)", text):
        return FORMATS["program"]
    if re.match(rb"#!.*\bmake\b", text):
        return FORMATS["make fragment"]
    return _SHELL if text.startswith(b"#!") else TEXT
