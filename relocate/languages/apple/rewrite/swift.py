"""Edits Package.swift, so that each target keeps its directory, its sources and its headers."""

import re
from collections.abc import Iterable

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.errors import listing
from relocate.core.language import Rewriter
from relocate.core.text import indentation, newline_at
from relocate.languages.apple.read.nested_paths import NestedPath
from relocate.languages.apple.read.swift import Manifest, SwiftReading, Target, sources_of
from relocate.languages.apple.read.swift_syntax import Node
from relocate.languages.apple.rewrite.destinations import Destinations

# Swift wants a call's arguments in the order of its declaration. These come before all others.
_ARGUMENT_ORDER = (
    "name", "capability", "dependencies", "path", "exclude", "sources", "resources", "publicHeadersPath",
)  # fmt: skip
_CONFINED = ("sources", "publicHeadersPath")


def _literal(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text).replace("\n", r"\n").replace("\t", r"\t") + '"'


class SwiftRewriter(Rewriter):
    def rewrite(self) -> None:
        for path, manifest in sorted(self.job.old.reading(SwiftReading).manifests.items()):
            was = self.job.original.reading(SwiftReading).manifests.get(path, manifest)
            places = Destinations(self.move, paths.parent(self.move.file(path)), manifest.paths, was.paths)
            _ManifestEditor(self, manifest, places).follow(
                {target.name.text: target for target in was.targets}
            )


class _ManifestEditor:
    def __init__(self, rewriter: Rewriter, manifest: Manifest, places: Destinations) -> None:
        self._draft, self._move = rewriter.draft, rewriter.move
        self._manifest, self._places = manifest, places
        self._text = self._move.old.text(manifest.path)

    def follow(self, originals: dict[str, Target]) -> None:
        for target in self._manifest.targets:
            self._follow_default(target, "path", [target.directory])
            self._keep_sources(target, originals.get(target.name.text, target))
            self._follow_default(target, "publicHeadersPath", target.paths["publicHeadersPath"])
            self._report_out_of_reach(target)
        for written in self._manifest.paths:
            if written.at.start < written.at.end and (spelling := self._places.spelling(written)):
                self._draft.replace(*written.at, _literal(spelling), "build", self._places.reason(written))

    def _follow_default(self, target: Target, label: str, found: list[NestedPath]) -> None:
        for written in found:
            if written.at.start == written.at.end and (spelling := self._places.spelling(written)):
                self._add_argument(target, label, _literal(spelling), self._places.reason(written))

    def _report_out_of_reach(self, target: Target) -> None:
        directory = self._places[target.directory]
        for written in (each for label in _CONFINED for each in target.paths[label]):
            was_inside = paths.is_within(written.path, target.directory.path)
            if was_inside and not paths.is_within(self._places[written], directory):
                self._report_outside(target, written.at.start, self._places.reason(written))

    def _report_outside(self, target: Target, offset: int, fate: str) -> None:
        message = f"{fate}, outside the directory of the target {target.name.text}; widen the target's `path`"
        self._draft.report(self._manifest.path, offset, "error", Code.OUT_OF_REACH, message)

    def _keep_sources(self, target: Target, original: Target) -> None:
        """A source that leaves a listed directory is listed, and one that enters it is excluded."""
        move, directory = self._move, self._places[target.directory]
        listed = {label: [self._places[each] for each in found] for label, found in target.paths.items()}
        now = sources_of(move.new, directory, listed, "sources" in target.call.arguments())
        wanted = {move.file(path) for path in original.sources(move.before) - move.deleted}
        lost = sorted(wanted - now - set(listed["sources"]))
        inside = [path for path in lost if paths.is_within(path, directory)]
        if outside := [path for path in lost if path not in inside]:
            self._report_outside(target, target.name.start, paths.fate(move.origin(outside[0]), outside[0]))
        if "sources" in target.call.arguments():
            self._extend(target, "sources", inside, "the target keeps its sources")
        # Someone who puts a source there by hand means it to join the target.
        gained = sorted(path for path in now - wanted if move.origin(path) in move.pending)
        self._extend(target, "exclude", gained, "the target did not have this source")
        if gained:
            message = f"{listing(gained, 3)} would join the target {target.name.text}, and is kept out of it"
            self._draft.report(self._manifest.path, target.name.start, "note", Code.ENTERS_GLOB, message)

    def _extend(self, target: Target, label: str, files: list[str], reason: str) -> None:
        if not files:
            return
        items = [_literal(paths.below(path, self._places[target.directory])) for path in files]
        argument = target.call.arguments().get(label)
        if argument is None:
            self._add_argument(target, label, f"[{', '.join(items)}]", reason)
        elif len(argument) > 3 or not argument[2].is_mark("["):
            self._insert(argument[-1].end, f" + [{', '.join(items)}]", reason)
        elif elements := argument[2].elements():
            self._insert_after(elements[-1], items, reason)
        else:
            self._insert(argument[2].start + 1, ", ".join(items), reason)

    def _add_argument(self, target: Target, label: str, value: str, reason: str) -> None:
        arguments = target.call.arguments()
        earlier = [name for name in _ARGUMENT_ORDER[: _ARGUMENT_ORDER.index(label)] if name in arguments]
        self._insert_after(arguments[earlier[-1]], [f"{label}: {value}"], reason)

    def _insert_after(self, element: list[Node], items: Iterable[str], reason: str) -> None:
        """Each gets a line of its own if the element has one."""
        first, gap = element[0], " "
        if first.starts_line:
            gap = paths.decode(newline_at(self._text, first.start) + indentation(self._text, first.start))
        self._insert(element[-1].end, "".join(f",{gap}{item}" for item in items), reason)

    def _insert(self, offset: int, text: str, reason: str) -> None:
        self._draft.replace(self._manifest.path, offset, offset, text, "build", reason)
