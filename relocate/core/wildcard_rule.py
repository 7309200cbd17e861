"""A rule of a map that has wildcards, such as `src/**/*.h -> src/**/*.hpp`."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from relocate.core.errors import RelocateError

_WILDCARD = re.compile(r"\*+")
_COMPONENT_END = r"(?=/|\Z)"


@dataclass(frozen=True)
class WildcardRule:
    """`*` matches within one component, and `**` any number of whole ones. Each takes as little as it can.

    Like any rule it may name a directory. It names only directories if `old` ends with a slash.
    """

    old: str
    new: str
    # The `file:line` of the rule.
    where: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        for side in self.old, self.new:
            if any("**" in part and part != "**" for part in side.split("/")):
                message = f"{self.where}: the ** in {side} is not a whole component"
                raise RelocateError(message, "Write **/* for a name at any depth, as in src/**/*.h.")
        left, right = _WILDCARD.findall(self.old), _WILDCARD.findall(self.new)
        for kind in "*", "**":
            if left.count(kind) != right.count(kind):
                counts = f"{left.count(kind)} on the left and {right.count(kind)} on the right"
                raise RelocateError(
                    f"{self.where}: each {kind} needs a counterpart, but there are {counts}",
                    "Repeat each wildcard in the new name, as in src/**/*.h -> include/**/*.h.",
                )

    @cached_property
    def prefix(self) -> str:
        """The text before the first wildcard."""
        return self.old.partition("*")[0]

    @cached_property
    def precedence(self) -> tuple[int, int]:
        """How much of a path the rule spells: before its first wildcard, and in all."""
        return len(self.prefix), len(self.old.replace("**/", "").replace("*", ""))

    def matches(self, sorted_files: list[str]) -> Iterator[tuple[str, str, str]]:
        """Each covered file, the outermost part of its path that matches, and that part's new name."""
        needle = max(re.split(r"[*/]", self.old), key=len)
        start = bisect_left(sorted_files, self.prefix)
        end = bisect_right(sorted_files, self.prefix, key=lambda file: file[: len(self.prefix)])
        for file in [file for file in sorted_files[start:end] if needle in file]:
            if found := self._regex.match("/" + file):
                yield file, found[0][1:], self._new_name(found.groups())

    def reversed(self) -> "WildcardRule":
        return WildcardRule(self.new + "/" * self.old.endswith("/"), self.old.rstrip("/"))

    def covers(self, path: str) -> bool:
        return self._regex.match(f"/{path}/") is not None

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        """For a path with a leading slash. Atomic groups keep the cost linear in the number of wildcards."""
        runs = [""]
        for component in self.old.rstrip("/").split("/"):
            if component == "**":
                runs.append("")
            else:
                runs[-1] += "/" + _component_regex(component)
        pattern = runs[0]
        for number, run in enumerate(runs[1:], 2):
            # A final ** names what is inside the directory, so it takes at least one component.
            repeat = "+?" if number == len(runs) and not run else "*?"
            pattern += f"(?>((?:/[^/]++){repeat}){run})"
        return re.compile(pattern + "(?=/)" * self.old.endswith("/"))

    def _new_name(self, matched: tuple[str, ...]) -> str:
        texts: dict[str, list[str]] = {"*": [], "**": []}
        for kind, text in zip(_WILDCARD.findall(self.old), matched, strict=True):
            texts[kind].append(text)
        components: list[str] = []
        for component in self.new.split("/"):
            if component == "**":
                components += texts["**"].pop(0).split("/")[1:]
            else:
                components.append(_WILDCARD.sub(lambda _: texts["*"].pop(0), component))
        return "/".join(components)


def _component_regex(component: str) -> str:
    first, *rest = map(re.escape, component.split("*"))
    if not rest:
        return first + _COMPONENT_END
    rest[-1] += _COMPONENT_END
    return first + "".join(f"(?>([^/]*?){literal})" for literal in rest)
