"""Links keep pointing at what they pointed at, and `.gitmodules` follows a submodule that moves."""

import re

from relocate.core import paths
from relocate.core.language import Rewriter
from relocate.core.references import Reference
from relocate.languages.links.read import LinkReading


class LinkRewriter(Rewriter):
    def rewrite(self) -> None:
        old = self.job.old.reading(LinkReading)
        for link in old.links():
            if link.paths and link.at.path not in self.move.deleted:
                self._retarget(link)
        for submodule in old.submodules():
            if submodule.name in self.move.files:
                self._follow_submodule(submodule)

    def _retarget(self, link: Reference) -> None:
        move, path = self.move, link.at.path
        written, home = move.old.links[path], paths.parent(move.file(path))
        now, wanted = paths.join(home, written), move.path(link.name)
        means = [now] if move.new.exists(now) else []
        if (
            wanted is not None
            and wanted != now
            and not move.is_settled(path, paths.encode(written), link.paths, means)
        ):
            spelling = (paths.relative(wanted, home) or ".") + ("/" if written.endswith("/") else "")
            self.draft.replace(*link.at, spelling, "link", f"it points at {paths.display(wanted)}")

    def _follow_submodule(self, submodule: Reference) -> None:
        """Its name stays, as with `git mv`."""
        path, start, end = submodule.at
        new = self.move.files[submodule.name]
        written = re.sub(r'["\\]', r"\\\g<0>", new)
        if self.move.old.text(path)[start - 1 : start] != b'"' and re.search(r"[#;]|^\s|\s$", written):
            written = f'"{written}"'
        self.draft.replace(path, start, end, written, "build", f"the submodule {submodule.name} is now {new}")
