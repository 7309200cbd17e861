"""The findings of past renames, which are checked again until they are mended."""

import codecs
from collections.abc import Iterable
from typing import NamedTuple

from relocate.commands.editing.changes import edits_as_findings
from relocate.commands.editing.planning import put_back
from relocate.core.codes import Code
from relocate.core.options import Options
from relocate.core.plan import Finding, Plan
from relocate.core.reading import Project
from relocate.core.snapshot import Snapshot
from relocate.core.text import Lines, line_end
from relocate.git.rename_detection import as_mapping
from relocate.plan import planner


class PlacedFinding(NamedTuple):
    """A finding, and the span that it has in the text of its file."""

    finding: Finding
    text: bytes
    start: int
    end: int


def placed(finding: Finding, text: bytes, offset: int) -> PlacedFinding:
    """It reaches to the end of its line."""
    start = min(offset, len(text))
    return PlacedFinding(finding, text, start, max(start, line_end(text, start)))


def has_errors(findings: Iterable[PlacedFinding]) -> bool:
    return any(each.finding.severity == "error" for each in findings)


def offset_of(finding: Finding, text: bytes) -> int:
    return Lines(text).offset(finding.line, finding.column)


def _plain(text: bytes) -> bytes:
    """Less what an editor may change as it opens a file."""
    return text.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").rstrip(b"\n")


class Outstanding:
    """Remembers as much of the tree before the renames as is needed to judge the tree of today."""

    def __init__(self) -> None:
        self.findings: list[PlacedFinding] = []
        # By the path that each file has now: where it was, and what it held before it was edited.
        self._origins: dict[str, str] = {}
        self._contents: dict[str, bytes] = {}
        self._created: set[str] = set()
        # The text that the editor was asked to make, until it has been compared with what it made.
        self._expected: dict[str, bytes] = {}
        self._judged: Snapshot | None = None
        self._rename_count = 0
        self._is_any_declined = False

    @property
    def may_have_errors(self) -> bool:
        return self._is_any_declined or has_errors(self.findings)

    def note_declined_edits(self) -> None:
        self._is_any_declined, self._judged = True, None

    def add(
        self,
        plan: Plan,
        originals: dict[str, bytes],
        expected: dict[str, bytes],
        findings: Iterable[PlacedFinding],
    ) -> None:
        """`originals` is what the files that were edited or have findings held, by their new paths."""
        renames = plan.pending

        def follow(path: str) -> str:
            return renames.get(path, path)

        origins = {new: old for old, new in renames.items()}
        self._origins = origins | {follow(path): origin for path, origin in self._origins.items()}
        self._contents = originals | {follow(path): data for path, data in self._contents.items()}
        self._created = {*map(follow, self._created), *(plan.final_contents.keys() - originals.keys())}
        self.findings = [*self.findings, *findings]
        self._expected = expected
        self._rename_count += 1

    def review(self, project: Project, options: Options) -> None:
        """An error may be mended in any file. A note is judged again only when its own has changed."""
        tree = project.tree
        if tree is self._judged:
            return
        texts = [*self._expected.items(), *((each.finding.path, each.text) for each in self.findings)]
        # A plan finds more than `check` can, so its errors stand until something else changes.
        is_as_planned = self._judged is None and self._rename_count == 1 and not self._is_any_declined
        if (self.may_have_errors and not is_as_planned) or any(
            _plain(tree.text(path)) != _plain(text) for path, text in texts
        ):
            self._judge(project, options)
        self._judged, self._expected, self._is_any_declined = tree, {}, False

    def _judge(self, project: Project, options: Options) -> None:
        """Judge the renames as `relocate check` would."""
        tree = project.tree
        back = {new: old for new, old in self._origins.items() if new in tree and new != old}
        before = put_back(tree, back, self._contents, self._created)
        mapping = as_mapping({old: new for new, old in back.items()}, before, tree)
        found: list[Finding] = []
        if back:
            plan = planner.plan(before, tree, mapping, options, known=[project])
            found = [finding for finding in plan.findings if finding.code != Code.NAMESPACE_OFFER]
            found += [finding for path in plan.contents for finding in edits_as_findings(plan, path)]
        texts = {finding.path: tree.text(finding.path) for finding in found}
        self.findings = [placed(each, texts[each.path], offset_of(each, texts[each.path])) for each in found]
