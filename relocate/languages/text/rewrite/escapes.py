"""Writes a new file or directory name in each syntax, so that it stays text."""

import html
import re
from collections.abc import Callable
from urllib.parse import quote

from relocate.core import paths
from relocate.core.text import is_utf8
from relocate.languages.text.formats import Syntax
from relocate.languages.text.read.quoting import HERE_DOCUMENT, LITERAL_HERE_DOCUMENT, YAML_BLOCK, Enclosure

# Returns None for a name that cannot be written there.
Escape = Callable[[str, Enclosure], str | None]

_PLAIN = re.compile(r"\w+(?:[.-]\w+)*", re.ASCII)
# Control characters but the tab; what Windows takes for a separator; what a template fills in.
_NEVER_TEXT = re.compile(r"[\x00-\x08\n-\x1f\x7f-\x9f\u2028\u2029\\]|@\w+@")
_SHELL_SPECIAL = r"""[\s"'`$&|;<>()\[\]{}#!*?]"""
_UNICODE_ONLY: frozenset[Syntax] = frozenset({"json", "yaml", "toml", "xml", "msbuild", "string", "preset"})
_YAML_NOT_PLAIN = re.compile(
    r"""^[\s"'`@!&*%|>?=~#-]|[,?\[\]{}\t]|:\s|\s#|[:\s]$"""
    r"|^(?i:y|n|yes|no|on|off|true|false|null|[-+.\d][-+.\w:]*)$"
)


def escape(name: str, syntax: Syntax, quoting: Enclosure) -> str | None:
    if _PLAIN.fullmatch(name):
        return name
    if _NEVER_TEXT.search(name) or (syntax in _UNICODE_ONLY and not is_utf8(name)):
        return None
    return _ESCAPES[syntax](name, quoting)


def needs_yaml_quotes(scalar: str) -> bool:
    """Would YAML read this as anything but the string that it spells?"""
    return _YAML_NOT_PLAIN.search(scalar) is not None


def _unless(pattern: str, name: str) -> str | None:
    return None if re.search(pattern, name) else name


def _backslashed(special: str, name: str) -> str:
    return re.sub(special, r"\\\g<0>", name)


def _word(name: str, quoting: Enclosure, also: str = "(?!)") -> str | None:
    """For a place where nothing can be escaped, and from which a shell may take the word."""
    is_option = quoting.opens_word and name[0] in "-~@+"
    return None if is_option else _unless(f"{_SHELL_SPECIAL}|{also}", name)


def _refusing(bare: str, quoted: str) -> Escape:
    """Refuses a name that matches `quoted` in a string of its own, and `bare` in a word of a command."""

    def write(name: str, quoting: Enclosure) -> str | None:
        if quoting.quote and not quoting.is_shared:
            return _unless(f"{quoting.quote}|{quoted}", name)
        return _word(name, quoting, f"{bare}|{quoted}")

    return write


def _string(name: str, quoting: Enclosure, special: str = "[${}%]") -> str | None:
    """A string with C's escapes, in a language that may fill in what matches `special`."""
    if not quoting.quote or quoting.is_shared:
        return _word(name, quoting, special if quoting.quote else f"{special}|[:,]")
    is_raw = re.search(rf"(?i)\b[bf]?r[bf#]*{quoting.quote}[^{quoting.quote}]*\Z", quoting.mention.before)
    written = _backslashed(quoting.quote, name).replace("\t", r"\t")
    return None if re.search(special, name) or (is_raw and written != name) else written


def _json(name: str, quoting: Enclosure) -> str | None:
    """Editors and other readers of JSON fill in `${x}`."""
    return _string(name, quoting, r"\$\w*\{")


def _toml(name: str, quoting: Enclosure) -> str | None:
    return None if quoting.quote == "'" and re.search("['\t]", name) else _json(name, quoting)


def _yaml(name: str, quoting: Enclosure) -> str | None:
    """A bare scalar that needs quotes gets them as a whole, from the caller."""
    if quoting.is_shared or quoting.quote == YAML_BLOCK:
        return _word(name, quoting, r"[:,]|^%")
    if re.search(r"\$[({]", name):
        return None
    return name.replace("'", "''") if quoting.quote == "'" else _json(name, quoting._replace(quote='"'))


def _shell(name: str, quoting: Enclosure) -> str | None:
    if quoting.is_shared:
        return _word(name, quoting)
    if quoting.quote in ("'", LITERAL_HERE_DOCUMENT):
        written = _unless("'", name) if quoting.quote == "'" else name
    elif quoting.quote:
        written = _backslashed("[$`]" if quoting.quote == HERE_DOCUMENT else '[$`"]', name)
    else:
        written = _backslashed(f"{_SHELL_SPECIAL}|=", name)
    return "./" + written if written and quoting.opens_word and name[0] in "-~" else written


def _xml(name: str, quoting: Enclosure) -> str | None:
    earlier = quoting.mention.earlier
    if earlier.rfind("<![CDATA[") > earlier.rfind("]]>") or earlier.rfind("<!--") > earlier.rfind("-->"):
        return _unless(r"\]\]>|--|-$", name)
    is_attribute = earlier.rfind("<") > earlier.rfind(">")
    return html.escape(name, quote=is_attribute).replace("\t", "&#9;")


def _msbuild(name: str, quoting: Enclosure) -> str | None:
    return _xml(re.sub(r"[;%$@*?']|^ | $", lambda found: quote(found[0]), name), quoting)


def _url(name: str, _: Enclosure) -> str:
    return re.sub(r"""[\s()<>#?"'%&:`|\ud800-\udfff]""", lambda found: quote(paths.encode(found[0])), name)


def _markdown(name: str, quoting: Enclosure) -> str | None:
    mention = quoting.mention
    fences = len(re.findall(rb"(?m)^[ \t]*(?:```|~~~)", mention.source[: mention.start]))
    if fences % 2 or mention.before.count("`") % 2 or mention.before.startswith(("    ", "\t")):
        return _unless("`", name)
    opens_block = quoting.opens_word and not mention.before.strip()
    return _backslashed(r"[`*<\[\]|]|&(?=#?\w+;)" + ("|^[#>+-]" if opens_block else ""), name)


def _rst_link(name: str, quoting: Enclosure) -> str | None:
    """A file's name may hold a space. An address drops it."""
    names_file = re.search(r"(?:include:: +|:(?:doc|download):`[^`]*|^\s+)\Z", quoting.mention.before)
    return _unless(r"[`<>\[\]\t]|^ | $" if names_file else r"[`<>\[\]\s#?%:]", name)


def _comment(name: str, quoting: Enclosure) -> str | None:
    """Refuses what would close or open a comment of C, CMake or XML."""
    return _unless(r"^\*|\*$|\]=*\]" + ("|--|-$" if "<!--" in quoting.mention.before else ""), name)


def _gitignore(name: str, _: Enclosure) -> str:
    return _backslashed(r'[ \t\[\]*?]|^[#!"]', name)


def _gitattributes(name: str, quoting: Enclosure) -> str:
    """Here a space ends the pattern even after a backslash."""
    return re.sub(r"\\[ \t]", "[[:space:]]", _gitignore(name, quoting))


_ESCAPES: dict[Syntax, Escape] = {
    "prose": lambda name, _: name,
    "comment": _comment,
    "markdown": _markdown,
    "url": _url,
    "rst link": _rst_link,
    "xml": _xml,
    "msbuild": _msbuild,
    "json": _json,
    "preset": lambda name, quoting: None if ";" in name else _json(name, quoting),
    "toml": _toml,
    "yaml": _yaml,
    "shell": _shell,
    "command": _refusing("[,=]", r"[`$%\[\]]"),
    "batch": _refusing(r"[\^,=]", "[%!]"),
    "word": lambda name, quoting: _word(name, quoting, "[%,:=]"),
    "string": _string,
    "interpolated string": lambda name, quoting: _string(name, quoting, r"[${}%@\[;\t]"),
    "c string": lambda name, quoting: _string(name, quoting._replace(quote='"', is_shared=False), r"%|\?\?"),
    "identifier": lambda name, _: _unless(r"[^\w.+-]", name),
    "label": _refusing(":", r"""[:"'\t]"""),
    "doxygen": _refusing("=", r"\$\("),
    "gitignore": _gitignore,
    "gitattributes": _gitattributes,
    "codeowners": lambda name, quoting: None if re.search(r"[\[\]#!]", name) else _gitignore(name, quoting),
}
