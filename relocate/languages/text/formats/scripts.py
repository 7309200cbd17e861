"""Scripts, CI and the settings of tools. A doubt in one is a note."""

from dataclasses import replace

from relocate.core.filetypes import MAKEFILES
from relocate.languages.text.formats.schema import Format
from relocate.languages.text.formats.shared import ALL_ROLES, COMMANDS, COMPILING, HASH_COMMENT, QUOTE

_SHELL_ASSIGNMENT = (
    r"""^[ \t]*(?:(?:export|local|readonly|(?i:set))[ \t]+)?"?(\w+)=["']?([^\r\n#]*?)["']?[ \t]*\r?$"""
)

SHELL = Format(
    r".*\.(sh|bash|zsh)(\.in)?",
    "script",
    syntax="shell",
    roles=COMMANDS,
    comment=HASH_COMMENT,
    assignment=_SHELL_ASSIGNMENT,
    has_commands=True,
    keeps_directory=True,
    runs_anywhere=True,
    entry_files=MAKEFILES,
)
_GITIGNORE = Format(
    r"\.(git|clang-format-|prettier)?ignore",
    "script",
    ("file",),
    "gitignore",
    comment="^#",
    top=("/", "file"),
    confined=ALL_ROLES,
    has_git_patterns=True,
)
PROGRAM = Format(
    r".*\.(py|rb|lua|js|ts|go|rs)(\.in)?",
    "script",
    syntax="string",
    roles=(*COMPILING, ("regex", r"""\bre\.\w+\(r?["'][^"']*""")),
    comment=HASH_COMMENT + r"|(?:^|\s)//\s",
    runs_anywhere=True,
)
SETTINGS = Format(
    r".*\.(cfg|ini)(\.in)?|\.(editorconfig|bazelrc|flake8)",
    "script",
    syntax="word",
    roles=(
        ("none", r"\b(?:image|container|repository|branch(?:es)?|ref):.*"),
        ("regex", r"^\s*(?:- )?(?:exclude|files):\s.*|\bexclude_files=.*"),
        ("path", rf"""\b(?:working-directory|context):\s*{QUOTE}|^include-dirs\s*=.*["']"""),
        *COMMANDS,
    ),
    comment=HASH_COMMENT,
    runs_anywhere=True,
)


SCRIPTS: dict[str, Format] = {
    "gitignore": _GITIGNORE,
    "gitattributes": replace(_GITIGNORE, files=r"\.gitattributes", syntax="gitattributes"),
    "codeowners": replace(
        _GITIGNORE,
        files="CODEOWNERS",
        syntax="codeowners",
        origins=("root",),
        top=("/", "root"),
        roles=(("none", "@"),),
    ),
    "dockerignore": replace(
        _GITIGNORE, files=r"\.\w+ignore", roles=(("path", "^!?"),), has_git_patterns=False
    ),
    "shell": SHELL,
    "rpm": replace(SHELL, files=r".*\.spec(\.in)?", syntax="word", has_commands=False),
    "batch": replace(
        SHELL,
        files=r"(?i:.*\.(bat|cmd))(\.in)?",
        syntax="batch",
        separator="\\",
        comment=r"^\s*@?(?i:rem\b|::)",
        own_variables="dp0",
    ),
    "powershell": replace(SHELL, files=r"(?i:.*\.psm?1|jenkinsfile.*)", syntax="command"),
    "docker": replace(
        SHELL,
        files=r"(?i:(docker|container)file.*|.*\.dockerfile)",
        syntax="command",
        roles=(
            ("none", r"^FROM\s.*|--from=.*"),
            ("path", r"^(?:COPY|ADD)\s.*"),
            *COMMANDS,
        ),
        keeps_directory=False,
    ),
    "program": PROGRAM,
    "perl": replace(PROGRAM, files=r".*\.(pl|pm|tcl|cmake)(\.in)?", syntax="interpolated string"),
    "doxygen": Format(
        r"(?i:doxyfile.*|.*\.(doxyfile|doxy|doxygen)(\.in)?|doxy.*\.(cfg|conf|config|in))",
        "script",
        ("beside", "root", "project"),
        "doxygen",
        roles=(("path", r"^\s*(?:INPUT|EXCLUDE|(?:EXAMPLE|IMAGE|INCLUDE)_PATH|STRIP_FROM_\w+)\s*\+?=.*"),),
        comment="^#",
    ),
    "clang tools": Format(
        r"[._]clang(d|-format|-tidy)",
        "script",
        ("beside", "root", "project"),
        "yaml",
        roles=(("include", r"""\bRegex:.*["<].*"""), ("regex", r"(?:Regex|PathMatch|PathExclude):.*")),
        comment=HASH_COMMENT,
    ),
    "yaml": replace(SETTINGS, files=r".*\.ya?ml(\.in)?", syntax="yaml"),
    "json": replace(SETTINGS, files=r".*\.json(\.in)?", syntax="json"),
    "toml": replace(SETTINGS, files=r".*\.toml(\.in)?", syntax="toml"),
    "settings": SETTINGS,
}
