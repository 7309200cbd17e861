"""Writes lists and attributes as buildifier has them, and keeps a sorted list sorted."""

import ast
import re

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.core.references import Place
from relocate.core.text import newline_at
from relocate.traced.rewrite import scripts
from relocate.traced.rewrite.trials import Repair, TextEdit, insertion, make
from relocate.traced.script.evaluator import span

_SORTED = re.compile(r"\w*(?:deps|srcs|hdrs|headers|visibility)|data|tools|exports|tests|packages|includes")
# Where an attribute goes in a rule. The rest go by name, at 0.
_PLACES = {
    "name": -9,
    "size": -8,
    "timeout": -7,
    "testonly": -6,
    "src": -5,
    "srcs": -4,
    "out": -3,
    "outs": -2,
}
_PLACES |= {"hdrs": -1, "exports": 2, "runtime_deps": 3, "deps": 4, "implementation": 5, "alwayslink": 7}
_STRING = re.compile(r'"[^"\n]*"')


def sort_key(text: str) -> tuple[int, list[str]]:
    """Files, then this package's targets, then this repository's, then others'."""
    text = text.strip('"')
    kind = next((rank for rank, start in enumerate((":", "//", "@"), 1) if text.startswith(start)), 0)
    return kind, re.split(r"[:.]", text)


def list_text(items: list[str], gap: str) -> str:
    """`gap` starts a line at the depth of the list's own."""
    quoted = sorted((f'"{item}"' for item in items), key=sort_key)
    if len(quoted) < 2:
        return f"[{''.join(quoted)}]"
    return "[" + "".join(f"{gap}    {item}," for item in quoted) + gap + "]"


def extension(draft: Draft, path: str, call: ast.Call, attribute: str, items: list[str]) -> Repair:
    """Adds items to a list that a call is given, or gives it that list."""
    text, keyword = draft.source(path), scripts.keyword_of(call, attribute)
    if keyword is None:
        return _new_attribute(draft, path, call, attribute, items)
    gap, value = scripts.newline_and_indent(text, keyword.col_offset), keyword.value
    written = draft.edited(path, *span(value))
    if not isinstance(value, ast.List) or not re.fullmatch(r'\[(?:\s*"[^"]*",?)*\s*\]', written):
        return [insertion(path, span(value)[1], " + " + list_text(items, gap))]
    present = [each.strip('"') for each in _STRING.findall(written) if each != '"//visibility:private"']
    return [TextEdit(Place(path, *span(value)), list_text([*present, *items], gap))]


def _new_attribute(draft: Draft, path: str, call: ast.Call, attribute: str, items: list[str]) -> Repair:
    text, place = draft.source(path), (_PLACES.get(attribute, 0), attribute)
    earlier = [each for each in call.keywords if (_PLACES.get(each.arg or "", 0), each.arg or "") < place]
    after = Place(path, *span(earlier[-1])) if earlier else scripts.last_argument(path, call)
    gap = scripts.newline_and_indent(text, after.start)
    if scripts.starts_its_line(text, after.start) or scripts.keyword_of(call, "name"):
        return [scripts.item_after(draft, after, f"{attribute} = {list_text(items, gap)}")]
    arguments = [draft.edited(path, *span(each)) for each in (*call.args, *call.keywords)]
    inner = gap + "    "
    lines = [each.replace(gap, inner) for each in arguments] + [f"{attribute} = {list_text(items, inner)}"]
    opening = paths.decode(text[slice(*span(call.func))])
    return [
        TextEdit(
            Place(path, *span(call)), opening + "(" + "".join(f"{inner}{each}," for each in lines) + gap + ")"
        )
    ]


def keep_sorted(draft: Draft, place: Place, attribute: str, node: ast.List) -> None:
    path, start, end = place
    was = paths.decode(draft.source(path)[start:end])
    if not _SORTED.fullmatch(attribute) or not all(isinstance(each, ast.Constant) for each in node.elts):
        return
    now = draft.edited(*place)
    if now == was or draft.is_covered(*place):
        return
    # A blank line or a comment starts a run that is sorted by itself.
    runs = [re.split(r"(\n\s*\n|[ \t]*#.*\n)", text) for text in (was, now)]
    if len(runs[0]) == len(runs[1]) and not re.search(r'",?[ \t]*#', was):
        text = "".join(_sorted_like(old, new) for old, new in zip(*runs, strict=True))
        if text != now:
            make(draft, [TextEdit(place, text)], "the list stays sorted")


def _sorted_like(old: str, new: str) -> str:
    before = _STRING.findall(old)
    if "#" in old or before != sorted(before, key=sort_key):
        return new
    items = iter(sorted(_STRING.findall(new), key=sort_key))
    return _STRING.sub(lambda _: next(items), new)


def addition(draft: Draft, path: str, statements: list[str]) -> TextEdit:
    """Statements at the end of a file, with a blank line before each."""
    text = draft.source(path)
    newline, end = paths.decode(newline_at(text, 0)), len(text.rstrip())
    block = (2 * newline).join(each.replace("\r\n", "\n").replace("\n", newline) for each in statements)
    return insertion(path, end, 2 * newline + block if end else block + newline * (not text))
