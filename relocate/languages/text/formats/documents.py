"""Prose, which needs the most evidence; and the parts of sources that their own languages leave over."""

from dataclasses import replace

from relocate.languages.text.formats.schema import Format
from relocate.languages.text.formats.shared import INCLUDE

_MARKDOWN = Format(
    r"(?i:.*\.(md|markdown|mdx))(\.in)?",
    "prose",
    syntax="markdown",
    roles=(INCLUDE, ("link", r"""\]\(<?|^\s*\[[^\]]+\]:\s+<?|\b(?:href|src)=["']""")),
    top=("/", "root"),
)

DOCUMENTS: dict[str, Format] = {
    "markdown": _MARKDOWN,
    "html": replace(_MARKDOWN, files=r"(?i:.*\.x?html?)(\.in)?", syntax="xml"),
    "xml": Format(
        r"(?i:.*\.(xml|plist|svg|wx[si]|nuspec|ui))(\.in)?", "prose", syntax="xml", roles=(INCLUDE,)
    ),
    "rst": Format(
        r"(?i:.*\.(rst|adoc))(\.in)?",
        "prose",
        link_syntax="rst link",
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

# Any other file.
TEXT = Format("", "prose", roles=(INCLUDE,))
COMMENT = replace(TEXT, syntax="comment")
# A string of C or C++.
STRING = replace(TEXT, origins=("root", "project", "beside"), syntax="c string", runs_anywhere=True)
# A macro whose body is a bare path, for another file to include.
MACRO = Format(
    "",
    "build",
    ("above",),
    "identifier",
    roles=(("include", ""),),
    runs_anywhere=True,
    implied_suffixes=(".h",),
)
