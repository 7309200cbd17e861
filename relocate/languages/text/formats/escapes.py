"""How a new file or directory name is written in each language."""

import re
from collections.abc import Callable
from html import escape as escape_markup
from typing import Literal
from urllib.parse import quote

# A path stands in no quotes, fills a string, or shares a string with other words.
Quoting = Literal["bare", "alone", "shared"]
# Returns None for a name that cannot be written there.
Escape = Callable[[str, Quoting], str | None]


def refusing(bare: str, quoted: str | None = None) -> Escape:
    """Names go as they are, unless they match a pattern. A space would split a shared string."""
    quoted = bare if quoted is None else quoted
    forbidden = {"bare": bare, "alone": quoted, "shared": rf"\s|{quoted}"}
    return lambda name, quoting: None if re.search(forbidden[quoting], name) else name


def prose(name: str, _: Quoting) -> str | None:
    return None if re.search(r"[\r\n]", name) else name


def c_comment(name: str, _: Quoting) -> str | None:
    return None if re.search(r"[\r\n\\]|^\*|\*$", name) else name


def c_string(name: str, _: Quoting) -> str | None:
    return None if re.search(r"[\r\n%]|\?\?", name) else _backslashed(r'["\\]', name)


def shell(name: str, quoting: Quoting) -> str | None:
    if quoting == "bare" and not re.search(r"[\r\n]", name):
        return _backslashed(r"""[\s"'`$&|;<>()\[\]{}#!*?\\]""", name)
    return command(name, quoting)


def url(name: str, _: Quoting) -> str:
    return re.sub(r"""[\s()<>#?"'%\\]""", lambda found: quote(found[0]), name)


def msbuild(name: str, _: Quoting) -> str:
    return escape_markup(re.sub(r"[;%$@*?']", lambda found: quote(found[0]), name))


def gitignore(name: str, _: Quoting) -> str | None:
    return None if re.search(r"[\r\n]", name) else _backslashed(r"[ \[\]*?\\]|^[#!]", name)


def gitattributes(name: str, quoting: Quoting) -> str | None:
    """Here a space ends the pattern even after a backslash."""
    escaped = gitignore(name, quoting)
    return escaped and escaped.replace("\\ ", "[[:space:]]")


def _backslashed(special: str, name: str) -> str:
    return re.sub(special, r"\\\g<0>", name)


command = refusing(r"""[\s"'`$&|;<>()\[\]#!*?\\]""", r"""["'`$\\\r\n]""")
batch = refusing(r"""[\s"&|<>()^%!,;=]""", r"""["%!\r\n]""")
make = refusing(r"""[\s"'`$&|;<>()\[\]#:=%*?,\\]""")
string = refusing(r"""[\s"'`$&|;<>()\[\]{}:#,\\]""", r"""["'$\\{}\r\n]""")
label = refusing(r"""["':\\\r\n]""")
