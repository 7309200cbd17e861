"""Values that rows of several kinds have in common."""

from relocate.core.compiler_flags import ROOT_PATTERN
from relocate.languages.text.formats.schema import Origin, PathRole

QUOTE = r"""["']?"""
_ASSIGNED = r"\s*[:+?]?=[^\]=]*"
HASH_COMMENT = r"(?:^|\s)#"
ALL_ROLES: tuple[PathRole | None, ...] = (None, "include", "search root", "path")
FROM_FILE: tuple[Origin, ...] = ("file", "project", "root")

INCLUDE: tuple[PathRole, str] = ("include", r"""[#%]\s*(?:include|import)\s*(?:\\*["<]|&lt;|&quot;)""")
COMPILING: tuple[tuple[PathRole, str], ...] = (
    INCLUDE,
    ("search root", rf"""(?<![^\s"'=,]){ROOT_PATTERN}\s*{QUOTE}"""),
    ("search root", rf"\b(?i:inc\w*(?:dirs|paths?)|cpppath){_ASSIGNED}"),
)
COMMANDS: tuple[tuple[PathRole, str], ...] = (
    *COMPILING,
    ("subdirectory", rf"(?:(?i:make)\b[^;&|]* -C|\b(?:cd|pushd)\s)\s*{QUOTE}"),
    ("path", rf"(?:\s-[LC]|\bcmake\b.* -S|\bfind(?:\s++[^\s(!;&|-][^\s;&|]*+)*\s)\s*{QUOTE}"),
    ("path", rf"DIR(?:S|ECTORIES){_ASSIGNED}"),
)
