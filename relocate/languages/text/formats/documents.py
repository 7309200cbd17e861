"""Prose, which needs the most evidence; and the parts of sources that their own languages leave over."""

from dataclasses import replace

from relocate.languages.text.formats import escapes
from relocate.languages.text.formats.schema import Format
from relocate.languages.text.formats.shared import INCLUDE

DOCUMENTS: dict[str, Format] = {
    "markdown": Format(
        r"(?i:.*\.(md|markdown|mdx|html?))(\.in)?",
        "prose",
        roles=(INCLUDE, ("link", r"""\]\(<?|^\s*\[[^\]]+\]:\s+<?|\b(?:href|src)=["']""")),
        top=("/", "root"),
    ),
    "rst": Format(
        r"(?i:.*\.(rst|adoc))(\.in)?",
        "prose",
        link_escape=escapes.prose,
        roles=(
            INCLUDE,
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

# Any other file, and the comments of all files.
TEXT = Format("", "prose", roles=(INCLUDE,))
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
