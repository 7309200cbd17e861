"""The policies that change what a path means."""

import re
from typing import NamedTuple

SOURCES_FROM_CURRENT_DIRECTORY = "CMP0076"
SOURCES_NEED_EXTENSIONS = "CMP0115"
_INTRODUCED = {SOURCES_FROM_CURRENT_DIRECTORY: (3, 13), SOURCES_NEED_EXTENSIONS: (3, 20)}
_VERSION = re.compile(r"(?:.*\.\.\.)?(\d{1,9})\.(\d{1,9})")


class Policies(NamedTuple):
    old: frozenset[str] = frozenset()
    pushed: "Policies | None" = None

    def after(self, words: list[str]) -> "Policies":
        """What a `cmake_policy` or `cmake_minimum_required` with these arguments leaves."""
        match words:
            case ["VERSION", version, *_] if found := _VERSION.match(version):
                newest = int(found[1]), int(found[2])
                return self._replace(
                    old=frozenset(name for name, since in _INTRODUCED.items() if since > newest)
                )
            case ["SET", name, setting]:
                return self._replace(old=self.old | {name} if setting == "OLD" else self.old - {name})
            case ["PUSH"]:
                return self._replace(pushed=self)
            case ["POP"]:
                return self.pushed or self
        return self
