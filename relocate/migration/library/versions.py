"""Two versions of a library, and where its files went."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from relocate.core.build_change import BuildChange
from relocate.core.mapping import Mapping as MoveRules
from relocate.core.move import Move
from relocate.core.options import Options
from relocate.core.reading import Project
from relocate.core.snapshot import Snapshot
from relocate.git import rename_detection
from relocate.plan import planner


@dataclass
class Versions:
    # What its clone is called.
    name: str
    before: Snapshot
    after: Snapshot
    renames: dict[str, str]
    # The library's own settings.
    options: Options

    @cached_property
    def old(self) -> Project:
        return planner.project_of(self.before, self.options)

    @cached_property
    def new(self) -> Project:
        return planner.project_of(self.after, self.options)

    @cached_property
    def rules(self) -> MoveRules:
        return rename_detection.as_mapping(self.renames, self.before, self.after)

    @cached_property
    def _build_change(self) -> BuildChange:
        move = Move(self.before, self.after, self.rules)
        return BuildChange(move, self.old.build, self.new.build, self.old.generators)

    def image(self, file: str) -> str | None:
        """Where a tracked or generated file is afterwards. None if it is gone."""
        if file in self.before:
            return self.renames.get(file) or (file if file in self.after else None)
        return self._build_change.generated.get(file)

    def successors(
        self, gone: Mapping[str, Collection[str]], fresh: Mapping[str, Collection[str]]
    ) -> dict[str, str]:
        """Pair each target that is gone with the new one that has most of its files, if one has over half."""
        holders: dict[str, list[str]] = {}
        for name, files in fresh.items():
            for file in files:
                holders.setdefault(file, []).append(name)
        pairs = {}
        for name, files in gone.items():
            images = list(filter(None, map(self.image, files)))
            shares = Counter(holder for image in images for holder in holders.get(image, ()))
            most = max(shares.values(), default=0)
            best = [holder for holder, share in shares.items() if share == most and 2 * share > len(images)]
            # A static and a shared library have the same files.
            if best:
                pairs[name] = max(best, key=lambda other: SequenceMatcher(None, name, other).ratio())
        return pairs
