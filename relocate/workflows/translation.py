"""Translates a commit and its parent into another layout, so that git can merge their difference."""

from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from relocate import planner
from relocate.core import paths
from relocate.core.errors import RelocateError
from relocate.core.mapping import Mapping
from relocate.core.move import Move
from relocate.core.options import Options
from relocate.core.plan import Finding
from relocate.core.snapshot import Overlay, Snapshot
from relocate.cpp.directives import Sources
from relocate.cpp.namespaces.choosing import mirroring, spelled
from relocate.cpp.namespaces.outline import outline
from relocate.git import history, inference, rewriting
from relocate.git.entries import ObjectReader, difference
from relocate.git.history import PastMove
from relocate.git.message import RecordedMove
from relocate.git.repository import Repository
from relocate.git.snapshots import CommitSnapshot
from relocate.workflows.clang_format import find_formatter


class Step(NamedTuple):
    move: RecordedMove
    # Directories that this step divides.
    split: frozenset[str] = frozenset()
    # Going back, a file at the old path is a forwarding header, and gives way.
    replaces: frozenset[str] = frozenset()


class Translated(NamedTuple):
    stored: CommitSnapshot
    tree: Snapshot
    # For each file that moved or was edited, its path in `stored`.
    origins: dict[str, str]
    edited: set[str]
    findings: list[Finding]


class Translator:
    def __init__(self, repository: Repository, options: Options) -> None:
        self._repository, self._options = repository, options
        self._reader = ObjectReader(repository)
        self._routes: dict[tuple[str, str, bool], list[Step]] = {}
        self._last: tuple[str, list[Step], Translated] | None = None

    def route(self, base: str, tip: str, backwards: bool = False) -> list[Step]:
        """The steps from the layout of `base` to that of its descendant `tip`, or back."""
        if (base, tip, backwards) not in self._routes:
            steps: list[Step] = []
            layouts: dict[str, Snapshot] = {}
            for past in history.moves_between(self._repository, base, tip):
                before = layouts.get(past.commit) or CommitSnapshot(
                    self._repository, past.parent, self._reader
                )
                pairs = past.move.mapping.renames(before)
                layouts = {past.commit: Overlay(before, pairs)}
                if pairs:
                    steps.append(self._step(past, before, layouts[past.commit], pairs, backwards))
            self._routes[base, tip, backwards] = steps[::-1] if backwards else steps
        return self._routes[base, tip, backwards]

    def _step(
        self, past: PastMove, before: Snapshot, after: Snapshot, pairs: dict[str, str], backwards: bool
    ) -> Step:
        recorded = past.move
        namespaces = recorded.namespaces if past.is_recorded else self._namespaces_changed(past, before)
        if backwards:
            before, after, pairs = after, before, {new: old for old, new in pairs.items()}
            namespaces = ["=".join(pair.split("=")[::-1]) for pair in namespaces]
        mapping = Mapping(
            inference.as_mapping(pairs, before, after).rules | ({} if backwards else recorded.mapping.rules)
        )
        move = Move(before, before, mapping)
        split = frozenset(
            directory
            for directory in map(paths.parent, pairs)
            if move.is_split(directory) or move.directory(directory) is None
        )
        replaces = frozenset(pairs.values() if backwards else ())
        return Step(recorded._replace(mapping=mapping, namespaces=namespaces), split, replaces)

    def _namespaces_changed(self, past: PastMove, before: Snapshot) -> list[str]:
        """A move made by hand took a namespace along if the moved file shows that."""
        move, changed = Move(before, before, past.move.mapping), set()
        for old, new, path, _ in mirroring(move, Sources(before)):
            text = self._reader.read(f"{past.commit}:{move.file(path)}") or b""
            scopes = {block.scope for block in outline(text).blocks}
            if new in scopes and (old not in scopes or new[: len(old)] == old):
                changed.add(f"{spelled(old)}={spelled(new)}")
        return sorted(changed)

    def translate(
        self, commit: str, steps: list[Step], onto: str, note: str = ""
    ) -> tuple[str, list[Finding]]:
        """A commit that makes the same change in the other layout, and what a person should know of it."""
        repository = self._repository
        parent = repository.commit_id(f"{commit}^") or repository.empty_tree
        old, new = self._tree(parent, steps), self._tree(commit, steps)
        changes = difference(repository, "diff-tree", "-r", parent, commit)
        adopted = self._adopt_spellings(old, new, onto, set(changes))
        trees = [
            rewriting.write_tree(
                side.stored,
                side.tree,
                side.origins,
                {path: side.tree.read(path) for path in side.edited} | texts,
            )
            for side, texts in zip((old, new), adopted, strict=True)
        ]
        known = {(finding.path, finding.code, finding.message) for finding in old.findings}
        findings = [
            finding for finding in new.findings if (finding.path, finding.code, finding.message) not in known
        ]
        findings += _in_split_directories([path for path, (was, _) in changes.items() if not was], steps)
        stand_in = rewriting.copy_commit(repository, commit, trees[0], None)
        return rewriting.copy_commit(repository, commit, trees[1], stand_in, note), findings

    def _tree(self, commit: str, steps: list[Step]) -> Translated:
        if self._last and self._last[:2] == (commit, steps):
            return self._last[2]
        stored = CommitSnapshot(self._repository, commit, self._reader)
        result = Translated(stored, stored, {}, set(), [])
        for step in steps:
            result = self._take(result, step)
        self._last = commit, steps, result
        return result

    def _take(self, so_far: Translated, step: Step) -> Translated:
        tree, mapping, findings = so_far.tree, step.move.mapping, []
        pairs = mapping.renames(tree)
        if stubs := [
            new for new in pairs.values() if new in step.replaces and new in tree and new not in pairs
        ]:
            tree = Overlay(tree, removed=stubs)
        for old, new in pairs.items():
            if new in tree and new not in pairs:
                mapping = Mapping(mapping.rules | {old: old})
                findings.append(
                    Finding(
                        old,
                        1,
                        1,
                        "error",
                        "collision",
                        f"this should be {new}, which is taken; merge them by hand",
                    )
                )
        if not mapping.renames(tree):
            return so_far._replace(findings=so_far.findings + findings)
        plan = planner.plan(tree, tree, mapping, self._options_for(step.move))
        origins = {mapping(path): origin for path, origin in so_far.origins.items()}
        origins |= {new: so_far.origins.get(old, old) for old, new in plan.pending.items()}
        edited = {*map(mapping, so_far.edited), *plan.contents}
        findings += [
            replace(finding, path=mapping(finding.path)) for finding in so_far.findings
        ] + plan.errors
        moved = Overlay(tree, plan.pending, plan.contents)
        return Translated(so_far.stored, moved, origins, {path for path in edited if path in moved}, findings)

    def _options_for(self, move: RecordedMove) -> Options:
        options = replace(self._options, guards=move.guards, mentions=move.mentions)
        options = replace(options, namespaces=move.namespaces, namespaces_must_exist=False)
        with suppress(RelocateError):  # without clang-format, only the layout of a few lines differs
            options = replace(options, formatter=find_formatter() if move.formatted else None)
        return options

    def _adopt_spellings(
        self, old: Translated, new: Translated, onto: str, changed: set[str]
    ) -> list[dict[str, bytes]]:
        """Where the other side respelled a line in its own way, take its line, so that neighbours do not conflict."""
        adopted: list[dict[str, bytes]] = [{}, {}]
        for path in old.edited & new.edited:
            theirs = self._reader.read(f"{onto}:{path}") if old.origins.get(path, path) in changed else None
            if theirs is None:
                continue
            sides = [side.tree.read(path).splitlines(keepends=True) for side in (old, new)]
            original = set(old.stored.read(old.origins.get(path, path)).splitlines(keepends=True))
            ours = {
                line
                for line in sides[0]
                if line not in original and sides[0].count(line) == 1 == sides[1].count(line)
            }
            swaps = {
                mine: other
                for mine, other in _replaced_lines(sides[0], theirs.splitlines(keepends=True))
                if mine in ours
            }
            for texts, lines in zip(adopted, sides, strict=True) if swaps else ():
                texts[path] = b"".join(swaps.get(line, line) for line in lines)
        return adopted


def _replaced_lines(old: list[bytes], new: list[bytes]) -> list[tuple[bytes, bytes]]:
    return [
        pair
        for tag, i1, i2, j1, j2 in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        if tag == "replace" and i2 - i1 == j2 - j1
        for pair in zip(old[i1:i2], new[j1:j2], strict=True)
    ]


def _in_split_directories(added: list[str], steps: list[Step]) -> list[Finding]:
    findings = []
    for path in added:
        divided = None
        for step in steps:
            divided = paths.parent(path) if paths.parent(path) in step.split else divided
            path = step.move.mapping(path)
        if divided is not None:
            message = f"this new file was in {paths.display(divided)}, which was split; check that it is in the right part"
            findings.append(Finding(path, 1, 1, "note", "split-directory", message))
    return findings
