"""How each kind of file spells a path. The rest of the engine knows no format by name.

`schema` describes a row. To support another format, add a row to `build_files`, `scripts` or `documents`.
"""

import re

from relocate.core import filetypes, paths
from relocate.languages.text.formats.build_files import BUILD_FILES
from relocate.languages.text.formats.documents import COMMENT, DOCUMENTS, MACRO, STRING, TEXT
from relocate.languages.text.formats.schema import NEVER, Format, Origin, PathRole, Syntax
from relocate.languages.text.formats.scripts import SCRIPTS

__all__ = [
    "COMMENT",
    "DIRECTORY_LISTERS",
    "ENTRY_FILES",
    "FORMATS",
    "MACRO",
    "NEVER",
    "STRING",
    "TEXT",
    "Format",
    "Origin",
    "PathRole",
    "Syntax",
    "format_of",
    "is_history",
]

# The first row that matches a file's name is its format.
FORMATS = BUILD_FILES | SCRIPTS | DOCUMENTS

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
    if path.endswith(".json") and b'"configurePresets"' in text:  # one that is included can have any name
        return FORMATS["cmake presets"]
    found = _BY_NAME.fullmatch(paths.name(path))
    if found and found.lastgroup:
        return _ROWS[int(found.lastgroup.removeprefix("row"))]
    if interpreter := re.match(rb"#!.*\b(?:python|ruby|(perl))", text):
        return FORMATS["perl" if interpreter[1] else "program"]
    if re.match(rb"(?:\xef\xbb\xbf)?<\?xml\b", text):
        return FORMATS["xml"]
    if re.match(rb"#!.*\bmake\b", text) or filetypes.may_be_make(path):
        return FORMATS["make fragment"]
    return FORMATS["shell"] if text.startswith(b"#!") else TEXT
