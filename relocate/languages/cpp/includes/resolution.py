"""Which file an include means in one tree, as the compiler would find it."""

from collections.abc import Collection
from typing import NamedTuple

from relocate.core import paths
from relocate.core.build import Root, SearchPath
from relocate.core.snapshot import Snapshot

_UPB = (".upb.h", ".upbdefs.h", ".upb_minitable.h")
# Outputs that well-known generators put beside their source, or in its mirror in the build tree.
GENERATED_SUFFIXES: dict[str, list[str]] = {
    ".proto": [".pb.h", ".pb.cc", ".grpc.pb.h", ".grpc.pb.cc", "_mock.grpc.pb.h", ".pb-c.h", *_UPB],
    ".fbs": ["_generated.h"],
    ".capnp": [".capnp.h"],
    ".thrift": ["_types.h"],
    ".y": [".tab.h"],
    ".yy": [".tab.hh"],
    **{
        f"{kind}.{template}": [kind]
        for kind in (".h", ".hpp", ".hh", ".hxx", ".inc")
        for template in ("in", "cmake")
    },
}


class Hit(NamedTuple):
    root: Root | None  # None: the including file's own directory
    file: str


class Tree:
    def __init__(
        self,
        snapshot: Snapshot,
        generated: Collection[str],
        suffixes: dict[str, list[str]],
        others: Collection[str] = (),
    ) -> None:
        """`others` are untracked files that are known to be there."""
        self.snapshot = snapshot
        self.others = others
        self._generated = generated
        self._generated_by_name: dict[str, list[str]] = {}
        for path in generated:
            self._generated_by_name.setdefault(paths.name(path), []).append(path)
        self._generators = [
            (output, source)
            for source, outputs in (GENERATED_SUFFIXES | suffixes).items()
            for output in outputs
        ]
        self._generators.sort(key=lambda pair: -len(pair[0]))
        self._output_suffixes = tuple(output for output, _ in self._generators)
        self._found: dict[tuple[str, int, bool], tuple[Hit, ...]] = {}
        self._search_paths: dict[int, SearchPath] = {}

    def generator_of(self, path: str) -> tuple[str, str, str] | None:
        """The tracked source that yields this file, with the two suffixes."""
        for output, source in self._generators if path.endswith(self._output_suffixes) else ():
            if path.endswith(output) and (origin := path[: -len(output)] + source) in self.snapshot:
                return origin, source, output
        return None

    def output_names(self, source: str) -> list[str]:
        return [source[: -len(kind)] + output for output, kind in self._generators if source.endswith(kind)]

    def forget(self) -> None:
        """Call this when `others` has grown."""
        self._found.clear()

    def knows_name(self, name: str) -> bool:
        return bool(self.snapshot.named(name)) or name in self._generated_by_name

    def file_at(self, path: str, derived: bool) -> str | None:
        if derived:
            mirrored = path.removeprefix(paths.BUILD_TREE + "/")
            return mirrored if self.generator_of(mirrored) else None
        if path in self.snapshot.modes or path in self._generated or path in self.others:
            return path
        real = self.snapshot.through_links(path)
        return real if real is not path and real in self.snapshot else None

    def find(self, spelling: str, home: str | None, search_path: SearchPath) -> tuple[Hit, ...]:
        """Every file that the spelling can mean, across the branches of the build."""
        for derived in (False, True):
            if home is not None and (file := self.file_at(paths.join(home, spelling), derived)):
                return (Hit(None, file),)
            if hits := self._on_path(spelling, search_path, derived):
                return hits
        return ()

    def _on_path(self, spelling: str, search_path: SearchPath, derived: bool) -> tuple[Hit, ...]:
        key = (spelling, id(search_path), derived)  # hashing a long search path each time would dominate
        if key not in self._found:
            self._search_paths[id(search_path)] = search_path
            hits = []
            for root in search_path:
                if file := self.file_at(paths.join(root.path, spelling), derived):
                    hits.append(Hit(root, file))
                    if not root.conditions:
                        break
            self._found[key] = tuple(hits)
        return self._found[key]

    def reached_from(self, roots: Collection[str], spelling: str) -> dict[str, str]:
        """The tracked or generated file that the spelling means from each root, where there is one."""
        name = paths.name(spelling)
        namesakes = self.snapshot.named(name) + self._generated_by_name.get(name, [])
        if not namesakes:
            return {}
        if len(namesakes) < len(roots) and not paths.climbs(spelling) and not self.snapshot.directory_links:
            tail = paths.join("", spelling)
            fitting = (paths.without_tail(file, tail) for file in namesakes)
            roots = [root for root in fitting if root is not None and root in roots]
        files = {root: self.file_at(paths.join(root, spelling), False) for root in roots}
        return {root: file for root, file in files.items() if file}

    def find_next(self, spelling: str, includer: str, search_path: SearchPath) -> tuple[Hit, ...]:
        """`#include_next` starts after the root that holds the including file."""
        own = next(
            (i for i, root in enumerate(search_path) if paths.join(root.path, spelling) == includer), -1
        )
        return self.find(spelling, None, search_path[own + 1 :])

    def by_suffix(self, spelling: str) -> list[Hit]:
        """The files that some include directory would reach with this spelling."""
        tail = paths.join("", spelling)
        name = paths.name(tail)
        files = self.snapshot.named(name)
        if not files:
            sources = [
                (name[: -len(out)] + kind, kind, out) for out, kind in self._generators if name.endswith(out)
            ]
            files = [
                path[: -len(kind)] + out
                for source, kind, out in sources
                for path in self.snapshot.named(source)
            ]
        return [
            Hit(Root(root), file) for file in files if (root := paths.without_tail(file, tail)) is not None
        ]

    def in_true_case(self, spelling: str, directories: list[str]) -> str | None:
        """The spelling in the letter case of the one file that it fits."""
        namesakes = self.snapshot.named(paths.name(spelling))
        tail = spelling.lstrip("./").lower()
        fits = [path for path in namesakes if ("/" + path.lower()).endswith("/" + tail)]
        reached = {paths.join(directory, spelling).lower() for directory in directories} if fits else set()
        fits = [path for path in fits if path.lower() in reached] or fits
        return spelling[: -len(tail)] + fits[0][-len(tail) :] if len(fits) == 1 else None
