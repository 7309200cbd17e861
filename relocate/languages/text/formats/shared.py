"""Values that rows of several kinds have in common."""

from relocate.languages.text.formats.schema import Origin, Role

QUOTE = r"""["']?"""
_ASSIGNED = r"\s*[:+?]?=[^\]=]*"
HASH_COMMENT = r"(?:^|\s)#"
ALL_ROLES: tuple[Role | None, ...] = (None, "include", "search root", "path")
FROM_FILE: tuple[Origin, ...] = ("file", "project", "root")

INCLUDE: tuple[Role, str] = ("include", r"""[#%]\s*(?:include|import)\s*(?:\\*["<]|&lt;|&quot;)""")
COMPILING: tuple[tuple[Role, str], ...] = (
    INCLUDE,
    ("search root", rf"""(?<![^\s"'=,])(?:-I|-isystem|-iquote|/I)\s*{QUOTE}"""),
    ("search root", rf"\b(?i:inc\w*(?:dirs|paths?)|cpppath){_ASSIGNED}"),
)
COMMANDS: tuple[tuple[Role, str], ...] = (
    *COMPILING,
    ("subdirectory", rf"(?:(?i:make)\b[^;&|]* -C|\b(?:cd|pushd)\s)\s*{QUOTE}"),
    ("path", rf"(?:\s-[LC]|\bcmake\b.* -S|\bfind(?:\s++[^\s(!;&|-][^\s;&|]*+)*\s)\s*{QUOTE}"),
    ("path", rf"DIR(?:S|ECTORIES){_ASSIGNED}"),
)
