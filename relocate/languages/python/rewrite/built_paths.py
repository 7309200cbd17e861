"""Keeps the paths that a module builds from `__file__` leading to the same files."""

import re

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.plan import EditKind
from relocate.languages.python.read.built_paths import Reached, reached
from relocate.languages.python.read.resolver import Resolver
from relocate.languages.python.syntax.file_paths import Anchor, BuiltPath, FilePath, built_paths

_PLAIN = re.compile(r"[\w .+@=,/-]*")
_INDEX = re.compile(rb"\d+(?=\s*\]\Z)")


class PathRewriter:
    def __init__(self, draft: Draft, resolver: Resolver, path: str) -> None:
        self._draft, self._move, self._path, self._text = draft, draft.move, path, draft.source(path)
        self._resolver, self._home = resolver, paths.parent(draft.move.file(path))
        # The directory that each climb from `__file__` reaches afterwards.
        self._starts: dict[Anchor, str] = {}

    def rewrite(self) -> None:
        for each in reached(self._resolver, self._path):
            origin, anchor = each.origin, each.built.path.anchor
            start = (
                paths.parent(self._move.file(origin.path))
                if origin.has_file
                else self._move.directory(origin.path)
            )
            if start is not None and not self._is_the_authors(each.built, start):
                kind: EditKind = "build" if each.is_needed else "mention"
                self._follow(each, self._start(anchor, kind) if anchor else start, kind)
        self._note_open_paths()

    def _is_the_authors(self, built: BuiltPath, start: str) -> bool:
        spans = (built.span, built.path.anchor.span if built.path.anchor else built.span)
        is_new = any(self._move.is_new_text(self._path, self._text[slice(*span)]) for span in spans)
        return is_new and self._move.new.exists(paths.join(start, built.path.spelling))

    def _start(self, anchor: Anchor, kind: EditKind) -> str:
        """A climb above the file's own directory means that directory, and keeps to it if it can."""
        if anchor not in self._starts:
            climb = "../" * (anchor.levels - 1)
            was, now = paths.join(paths.parent(self._path), climb), paths.join(self._home, climb)
            wanted = self._move.directory(was) if climb and not paths.is_outside(was) else None
            if wanted is not None and wanted != now and paths.is_within(self._home, wanted):
                levels = len(paths.below(self._move.file(self._path), wanted).split("/"))
                reason = paths.fate(self._path, self._move.file(self._path))
                new = self._climb(anchor, levels)
                if new and self._draft.replace(self._path, *anchor.span, new, kind, reason):
                    now = wanted
            self._starts[anchor] = now
        return self._starts[anchor]

    def _climb(self, anchor: Anchor, levels: int) -> bytes | None:
        """The expression with another number of steps, in its own style."""
        written, more = self._text[slice(*anchor.span)], levels - anchor.levels
        if index := _INDEX.search(written):
            count = int(index[0]) + more
            return written[: index.start()] + b"%d" % count + written[index.end() :] if count >= 0 else None
        if not anchor.dirname:
            if more > 0:
                return written + b".parent" * more
            return written.removesuffix(b".parent" * -more) if written.endswith(b".parent" * -more) else None
        call = paths.encode(anchor.dirname) + b"("
        if more > 0:
            return call * more + written + b")" * more
        peeled = re.fullmatch(
            rb"(?s)(?:%s\s*){%d}(.*?)(?:\s*\)){%d}" % (re.escape(call), -more, -more), written
        )
        return peeled[1] if peeled and b"\n" not in peeled[1] else None

    def _follow(self, each: Reached, start: str, kind: EditKind) -> None:
        """Respell the last strings. What comes before them is followed where it is written."""
        path, target = each.built.path, each.target
        if not path.pieces or not self._move.old.exists(target) or (image := self._move.path(target)) is None:
            return
        own = [step for piece in path.pieces for step in piece.value.split("/") if step]
        earlier = path.steps[: len(path.steps) - len(own)]
        base = paths.join(start, "/".join(earlier))
        if earlier:
            was = paths.join(each.origin.directory, path._replace(steps=earlier).spelling)
            base = (self._move.path(was) if self._move.old.exists(was) else None) or base
        first, last = path.pieces[0], path.pieces[-1]
        spelling = paths.relative(image, base) or "."
        if paths.join(base, "/".join(own)) == image:
            self._draft.claim(self._path, first.start, last.end)
        elif _PLAIN.fullmatch(spelling):
            new = self._in_pieces(path, spelling)
            self._draft.replace(self._path, first.start, last.end, new, kind, paths.fate(target, image))

    def _in_pieces(self, path: FilePath, spelling: str) -> bytes:
        """One string for each step where the code has that style, and else one for all."""
        first, last = path.pieces[0], path.pieces[-1]
        lead, trail = "/" * first.value.startswith("/"), "/" * last.value.endswith("/")
        quote = self._text[first.start - 1 : first.start]
        if quote != self._text[last.end : last.end + 1]:
            return paths.encode(lead + spelling + trail) + quote + b" " + self._text[last.end : last.end + 1]
        before = self._text[: first.start - 1].rstrip()[-1:]
        is_resource = path.package or (path.anchor and self._text.startswith(b"__", path.anchor.span[0]))
        if before == b"(" and len(path.pieces) > 1:
            before = self._text[first.end + 1 : path.pieces[1].start - 1].strip()
        takes_one_string = before not in (b",", b"/") or (is_resource and before == b",")
        if takes_one_string or any("/" in piece.value for piece in path.pieces):
            return paths.encode(lead + spelling + trail)
        between = quote + (b", " if before == b"," else b" / ") + quote
        return between.join(map(paths.encode, spelling.split("/")))

    def _note_open_paths(self) -> None:
        """A name that is computed from the file's own directory may be that of a file which stays there."""
        move, home = self._move, paths.parent(self._path)
        if home == self._home or move.directory(home) == self._home or move.was_edited(self._path):
            return
        for built in built_paths(self._text):
            if built.path.anchor and built.path.is_open_ended and not built.path.spelling:
                message = f"this looks in the file's own directory, which is no longer {paths.display(home)}"
                self._draft.report(
                    self._path, built.span[0], "note", Code.PATH_IN_PIECES, f"{message}; check it"
                )
