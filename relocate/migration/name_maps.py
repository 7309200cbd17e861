"""The written form of a library's name changes: a map of headers, with lines for its other names."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from relocate.core import mapping
from relocate.core.errors import RelocateError
from relocate.migration.name_changes import NameChanges, Withdrawal

_Table = Mapping[str, str | None]

_CPP_NAME = r"[^\W\d]\w*(?:::[^\W\d]\w*)*"
_NAMES = {
    "namespace": (_CPP_NAME, "a::old -> a::new"),
    "symbol": (_CPP_NAME, "a::old::Name -> a::new::Name"),
    "module": (r"\w+(?:\.\w+)*", "a.old -> a.new"),
    "target": (r"[\w.+-]+(?:::[\w.+-]+)*|@[\w.+-]+//[\w.+/@-]*(?::[\w.+/@-]+)?", "a::old -> a::new"),
}
_KEYWORD = re.compile(rf"({'|'.join([*_NAMES, *Withdrawal])})\s++(?!->)(.*)")
_COMMENT = re.compile(r"\s+#(?:\s.*)?$")


def map_lines(changes: NameChanges) -> Iterator[str]:
    for old, new in changes.headers.written().items():
        yield f"{_header(old)} -> {_header(new)}"
    yield from (f"{why} {_header(name)}" for name, why in changes.withdrawn_headers.items())
    tables: list[_Table] = [changes.namespaces, changes.symbols, changes.modules, changes.targets]
    for kind, table in zip(_NAMES, tables, strict=True):
        for name, successor in table.items():
            yield f"{kind} {name} -> {successor}" if successor else f"{Withdrawal.DELETED} {kind} {name}"


def _header(name: str) -> str:
    return json.dumps(name) if _KEYWORD.match(name) else mapping.quoted(name)


def parse_name_map(data: bytes, source: str) -> NameChanges:
    """A map with no rule is in order: a release may have changed no name."""
    changes, rules = NameChanges(), []
    for number, line in enumerate(mapping.map_text(data, source), 1):
        found = _KEYWORD.fullmatch(line)
        rules.append("" if found else line)
        if found:
            _read_line(changes, found[1], _COMMENT.sub("", found[2]), f"{source}:{number}")
    headers = mapping.with_wildcards(mapping.checked_rules(rules, source), [])
    for old, new in headers.written().items():
        where = headers.places.get(old, source)
        if not new or re.search(r'["<>\\]', new):
            raise RelocateError(f"{where}: no include can spell {new or '.'}", "Give the header's new name.")
        if old in changes.withdrawn_headers:
            raise RelocateError(
                f"{where}: {old} is also {changes.withdrawn_headers[old]}", "Keep one line for it."
            )
    return replace(changes, headers=headers)


def _read_line(changes: NameChanges, keyword: str, rest: str, where: str) -> None:
    if keyword in _NAMES:
        old, new = _pair(keyword, rest, where)
        _add(changes, keyword, old, new, where)
    elif (named := _KEYWORD.fullmatch(rest)) and named[1] in ("module", "target"):
        _add(changes, named[1], _checked(named[1], named[2], where), None, where)
    elif "->" in rest and not rest.startswith('"'):
        raise RelocateError(
            f"{where}: a {keyword} header has no new name", f"Write it as `{keyword} a/old.h`."
        )
    else:
        changes.withdrawn_headers[_withdrawn(rest, where)] = Withdrawal(keyword)


def _withdrawn(written: str, where: str) -> str:
    try:
        parsed = mapping.parse_rules([f"{written} -> ."], where)
    except RelocateError:
        raise RelocateError(
            f"{where}: cannot read {written!r}", "Write it as an include spells it."
        ) from None
    return next(iter(parsed.rules))


def _pair(kind: str, text: str, where: str) -> tuple[str, str]:
    """A namespace may also be written `OLD=NEW`, as in `--namespace` and in a trailer."""
    sides = re.split(r"->|=", text)
    if len(sides) != 2:
        raise RelocateError(f"{where}: cannot read {text!r}", f"Write it as `{kind} {_NAMES[kind][1]}`.")
    old, new = (_checked(kind, side, where) for side in sides)
    if kind == "symbol" and (
        old.split("::")[-1] != new.split("::")[-1] or "::" not in old or "::" not in new
    ):
        remedy = f"Write it as `symbol {_NAMES[kind][1]}`."
        raise RelocateError(
            f"{where}: a symbol keeps its name, and goes from one namespace to another", remedy
        )
    if old.startswith("@") != new.startswith("@"):
        raise RelocateError(
            f"{where}: only one side is a Bazel label", "Write both as `@name//package:target`."
        )
    return old, new


def _checked(kind: str, written: str, where: str) -> str:
    name, (pattern, example) = written.strip().removeprefix("::"), _NAMES[kind]
    if not re.fullmatch(pattern, name):
        raise RelocateError(f"{where}: {name!r} is not a {kind}", f"Write it as `{kind} {example}`.")
    return name


def _add(changes: NameChanges, kind: str, old: str, new: str | None, where: str) -> None:
    if old == new and kind != "module":  # a module may be held back from its package's move
        return
    if kind in ("module", "target"):
        earlier = (changes.modules if kind == "module" else changes.targets).setdefault(old, new)
    else:
        earlier = (changes.namespaces if kind == "namespace" else changes.symbols).setdefault(old, new or "")
    if earlier != new:
        fate = f"already goes to {earlier}" if earlier else "is also deleted"
        raise RelocateError(f"{where}: {old} {fate}", "Keep one line for it.")
