"""`.relocate.toml`."""

import re
import tomllib
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from typing import Any

from relocate.commands import cache
from relocate.core import limits, paths
from relocate.core.draft import gitignore_matcher
from relocate.core.errors import RelocateError
from relocate.core.options import Options
from relocate.core.text import is_utf8, to_text

FILE = ".relocate.toml"


@dataclass(frozen=True)
class Settings:
    """The keys of .relocate.toml, with `-` for `_`. From `guards` on, they are the defaults of flags."""

    ignore: list[str] = field(default_factory=list)
    include_dirs: list[str] = field(default_factory=list)
    generated: dict[str, list[str]] = field(default_factory=dict)
    guards: bool = True
    mentions: bool = True
    namespace: list[str] = field(default_factory=list)
    forward: bool = False
    format: bool = False
    verify: bool = False
    define: list[str] = field(default_factory=list)
    compile_commands: str = ""
    commit: bool = False
    split: bool = False
    allow_dirty: bool = False

    def options(self) -> Options:
        """What applies to every command that plans."""
        return Options(
            self.guards,
            self.mentions,
            ignore=self.ignore,
            include_dirs=self.include_dirs,
            generated=self.generated,
            memory=cache.memory(),
        )


def parse_settings(data: bytes | None) -> Settings:
    if data is None:
        return Settings()
    text = to_text(data) if len(data) <= limits.SETTINGS_BYTES else None
    if text is None:
        raise RelocateError(f"{FILE} is not a small text file", "Save it as UTF-8.")
    source = re.sub(r"\r\n?", "\n", paths.decode(text)).lstrip("\ufeff").rstrip("\x1a")
    try:
        table = tomllib.loads(source)
    except (ValueError, RecursionError) as error:
        raise RelocateError(f"{FILE} is not valid TOML: {error}", _syntax_remedy(source, error)) from None
    defaults, known = Settings(), [entry.name.replace("_", "-") for entry in fields(Settings)]
    values = {}
    for key, value in table.items():
        where = _place(source, key)
        if key not in known:
            raise RelocateError(f"{where}: unknown key {key}", _key_remedy(key, known))
        # TOML gives a table every key that follows its heading.
        if isinstance(value, dict) and (strays := [inner for inner in value if inner in known]):
            raise RelocateError(
                f"{_place(source, strays[0])}: {strays[0]} is inside [{key}]", f"Move it above [{key}]."
            )
        name = key.replace("-", "_")
        values[name] = _checked(where, key, value, getattr(defaults, name))
    return Settings(**values)


def _place(source: str, key: str) -> str:
    found = re.search(rf"(?m)^[ \t\[\"']*{re.escape(key)}\b", source)
    return f"{FILE}:{source.count(chr(10), 0, found.start()) + 1}" if found else FILE


def _key_remedy(key: str, known: list[str]) -> str:
    if close := get_close_matches(key.lower(), known, 1):
        return f"Did you mean {close[0]}?"
    nearest_first = get_close_matches(key.lower(), known, len(known), 0)
    return f"The keys, nearest first, are {', '.join(nearest_first)}."


def _syntax_remedy(source: str, error: Exception) -> str:
    found = re.search(r"at line (\d+)", str(error))
    line = source.split("\n")[int(found[1]) - 1] if found else ""
    if "\\" in line:
        return "Write paths with forward slashes."
    # Escaped, so that a typographic quote or a no-break space shows.
    return f"Correct that line: {line[:120]!a}" if line else "Check that every quote and bracket is closed."


def _strings(value: Any) -> list[str] | None:
    value = [value] if isinstance(value, str) else value
    is_list = isinstance(value, list) and all(isinstance(item, str) for item in value)
    # Only spaces are trimmed: a tab may be the `\t` of a Windows path, which must be reported.
    return [item.strip(" ") for item in value if item.strip()] if is_list else None


def _checked(where: str, key: str, value: Any, default: object) -> Any:
    """The value, which must be of its default's type."""
    if isinstance(default, dict):
        return _suffix_table(where, key, value)
    if isinstance(default, bool):
        if not isinstance(value, bool):
            raise RelocateError(f"{where}: {key} must be true or false", "Write it without quotes.")
        return value
    if isinstance(default, str):
        if not isinstance(value, str):
            raise RelocateError(f"{where}: {key} must be a string", f'For example: {key} = "a/b"')
        return _with_slashes(where, key, value.strip(" "))
    items = _strings(value)
    if items is None:
        raise RelocateError(f"{where}: {key} must be a list of strings", f'For example: {key} = ["a", "b"]')
    if key == "ignore":
        return [_pattern(where, item) for item in items]
    if key == "include-dirs":
        return [paths.join("", _with_slashes(where, key, item).lstrip("/")) for item in items]
    return items


def _suffix_table(where: str, key: str, value: Any) -> dict[str, list[str] | None]:
    if isinstance(value, dict):
        outputs = {source.strip(): _strings(names) for source, names in value.items()}
        if all(outputs) and None not in outputs.values():
            return outputs
    raise RelocateError(
        f"{where}: {key} must map a suffix to suffixes", 'For example: ".idl" = [".h", "_stub.h"]'
    )


def _with_slashes(where: str, key: str, path: str) -> str:
    if re.search(r"[\x00-\x1f]", path):
        raise RelocateError(
            f"{where}: a backslash in {key} was read as an escape", "Write paths with forward slashes."
        )
    if not is_utf8(path):
        raise RelocateError(f"{where}: a path in {key} is not UTF-8", "Save the file as UTF-8.")
    # Before these characters a backslash is an escape of gitignore's.
    return re.sub(r"\\(?![\[\]#! ])", "/", path)


def _pattern(where: str, written: str) -> str:
    """Check a gitignore pattern. Git matches nothing with `./vendor`, so its files would be edited."""
    pattern = re.sub(r"^(!?)\./", r"\1/", _with_slashes(where, "ignore", written))
    try:
        gitignore_matcher([pattern])
    except (ValueError, re.error):
        raise RelocateError(
            f"{where}: bad ignore pattern {written!r}", "Write it as in .gitignore."
        ) from None
    return pattern
