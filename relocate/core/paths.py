"""Repository paths: relative to the root, with forward slashes. The root itself is ""."""

import posixpath
import re
from collections.abc import Iterable, Iterator

# The build tree poses as a top-level directory whose name no real project uses.
BUILD_TREE = "\x02"
# Stands for text that only running the build would tell.
UNKNOWN = "\x03"

_SEPARATORS = re.compile(r"([/\\]+)")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def name(path: str) -> str:
    return path.rpartition("/")[2]


def suffix(path: str) -> str:
    """The last extension in lower case, with its dot."""
    dot = path.rfind(".")
    return path[dot:].lower() if dot > path.rfind("/") + 1 else ""


def stem(path: str) -> str:
    """The path without its last extension."""
    return path[: len(path) - len(suffix(path))]


def child(directory: str, below: str) -> str:
    return f"{directory}/{below}" if directory and below else directory or below


def join(directory: str, spelling: str) -> str:
    """Where a relative spelling leads. The result starts with `..` if it leaves the repository."""
    path = child(directory, spelling)
    if "./" in path or "//" in path or path.endswith((".", "/")):
        path = posixpath.normpath(path)
    return "" if path == "." else path


def is_outside(path: str) -> bool:
    return path == ".." or path.startswith("../")


def is_within(path: str, directory: str) -> bool:
    if not directory:
        return not is_outside(path) and not in_build_tree(path)
    return path == directory or path.startswith(directory + "/")


def in_build_tree(path: str) -> bool:
    return path.startswith(BUILD_TREE)


def below(path: str, directory: str) -> str:
    """The part of `path` under `directory`, which must hold it."""
    return path[len(directory) + 1 :] if directory else path


def relative(path: str, directory: str) -> str:
    """How to spell `path` from `directory`; "" when they are the same."""
    target = path.split("/") if path else []
    start = directory.split("/") if directory else []
    shared = shared_depth(path, directory)
    return "/".join([".."] * (len(start) - shared) + target[shared:])


def shared_depth(first: str, second: str) -> int:
    count = 0
    for left, right in zip(first.split("/"), second.split("/"), strict=False):
        if left != right or not left:
            break
        count += 1
    return count


def ancestors(path: str) -> Iterator[str]:
    """The directories that hold `path`, nearest first, ending with the root."""
    while path:
        path = parent(path)
        yield path


def directories_above(files: Iterable[str]) -> set[str]:
    """Those that hold any of the files, at any depth."""
    found: set[str] = set()
    for path in files:
        while (path := parent(path)) not in found:
            found.add(path)
    return found


def without_tail(path: str, tail: str) -> str | None:
    """The directory from which `tail` spells `path`, if there is one."""
    if path == tail:
        return ""
    return path[: -len(tail) - 1] if path.endswith("/" + tail) else None


def climbs(spelling: str) -> bool:
    return ".." in spelling and ".." in spelling.split("/")


def display(path: str) -> str:
    """A path for a message."""
    return path.replace(BUILD_TREE, "<build>").replace(UNKNOWN, "${...}") or "the repository root"


def fate(old: str, new: str) -> str:
    """What became of a path, for a reason or a message."""
    return f"{display(old)} " + (f"is now {display(new)}" if new != old else "stays where it is")


def restyled(written: str, spelling: str) -> str:
    """`spelling` with the separators of `written`, and its very bytes at either end where they agree."""
    old, new = _SEPARATORS.split(written), spelling.split("/")
    names, marks = old[::2], old[1::2]
    if all(mark == "/" for mark in marks):
        return spelling
    head = next((i for i, pair in enumerate(zip(names, new, strict=False)) if pair[0] != pair[1]), 0)
    usual = "/" if marks[0][0] == "/" else marks[0]
    pieces = [new[-1]]
    same_tail = True
    for back in range(1, len(new)):
        index = len(new) - 1 - back
        same_tail = same_tail and back <= len(marks) and names[-back] == new[-back]
        mark = marks[-back] if same_tail else marks[index] if index < min(head, len(marks)) else usual
        pieces += [mark, new[index]]
    return "".join(reversed(pieces))


def with_slashes(written: str) -> str:
    return _SEPARATORS.sub("/", written) if "\\" in written or "//" in written else written
