"""Each unit of the build has the same sources and links as before, and what is installed keeps its name."""

from collections.abc import Iterable

from relocate.core import filetypes, paths
from relocate.core.build import BuildModel, Unit
from relocate.core.codes import Code
from relocate.core.errors import counted, listing
from relocate.core.references import Place
from relocate.core.snapshot import Snapshot
from relocate.plan.audit.comparison import Comparison


def keeps_source(comparison: Comparison, units: Iterable[str], source: str) -> bool:
    """Does each of these units still have the source, unless it was meant to change hands?"""
    change = comparison.change
    successors = (change.after.units.get(change.units.get(key, "")) for key in units)
    image = change.image(source)
    return _changes_hands(comparison, source) or all(unit and unit.has(image) for unit in successors)


def _changes_hands(comparison: Comparison, source: str) -> bool:
    """Has it gone to the unit that the user named, or to the one where its author put it?"""
    move, change = comparison.move, comparison.change
    holders = change.holders.get(move.file(source), [])
    if not holders:
        return False
    if move.is_made(source):
        former = {
            change.units.get(key) for key, unit in change.before.units.items() if source in unit.sources
        }
        return former.isdisjoint(holders)
    named = [
        (key, unit) for key, unit in change.after.units.items() if unit.name == comparison.job.options.target
    ]
    return any(
        key in holders or (not unit.sources and not unit.links.isdisjoint(holders)) for key, unit in named
    )


def compare_units(comparison: Comparison) -> None:
    change = comparison.change
    for key, unit in change.before.units.items():
        if unit.defined_at is None:
            continue
        successor = change.after.units.get(change.units.get(key, ""))
        if successor is None or successor.defined_at is None:
            problem = None if _was_deleted(comparison, unit) else "would no longer be defined under that name"
        else:
            problem = _source_changes(comparison, key, unit, successor) or _dropped_links(
                comparison, unit, successor
            )
        if problem:
            message = f"the target {unit.name} {problem}; correct its definition by hand"
            comparison.report(unit.defined_at[:2], Code.TARGET_CHANGED, message)
        if successor and successor.name != unit.name:
            message = f"the target {unit.name} is named after its file, so it is now {successor.name}"
            comparison.report(unit.defined_at[:2], Code.TARGET_RENAMED, message, "note")


def _was_deleted(comparison: Comparison, unit: Unit) -> bool:
    """A loop over a glob makes no unit for a file that its author has deleted or moved away."""
    move = comparison.move
    return any(source in move.deleted or _changes_hands(comparison, source) for source in unit.sources) or (
        not unit.sources and bool(move.deleted)
    )


def _source_changes(comparison: Comparison, key: str, unit: Unit, successor: Unit) -> str:
    move, change = comparison.move, comparison.change
    images = {change.image(source): source for source in unit.sources | unit.passed_on}
    original = comparison.job.old.build.units.get(key, unit)
    lost = [
        image
        for image, source in images.items()
        if image is not None and not successor.has(image) and original.has(source)
        if _is_real(source, move.old, change.before) and _is_unexplained(comparison, source)
    ]
    gained = [
        source
        for source in successor.sources - images.keys()
        if _is_real(source, move.new, change.after) and not filetypes.is_header(source)
        if _is_unexplained(comparison, move.origin(source))
        and not _is_the_authors(comparison, successor, source)
    ]
    changes = (("lose", lost), ("gain", gained))
    told = [f"{verb} {listing(sorted(map(paths.display, files)))}" for verb, files in changes if files]
    return f"would {' and '.join(told)}" if told else ""


def _is_real(source: str, tree: Snapshot, build: BuildModel) -> bool:
    """Not a name that only a branch which cannot happen would give."""
    return source in tree or (source in build.generated and paths.UNKNOWN not in source)


def _is_unexplained(comparison: Comparison, source: str) -> bool:
    return source not in comparison.explained and not _changes_hands(comparison, source)


def _is_the_authors(comparison: Comparison, unit: Unit, source: str) -> bool:
    """Did the unit have this source in the tree as it was given, through text that its author has written?"""
    if not comparison.job.has_authors_build:
        return False
    given = comparison.result.on(comparison.move.current).build.units.values()
    return any(other.name == unit.name and source in other.sources for other in given)


def _dropped_links(comparison: Comparison, unit: Unit, successor: Unit) -> str:
    """Only a link to a unit of the tree can change. It may be spelled through an alias."""
    change = comparison.change
    expected = {change.units[link] for link in unit.links if link in change.units}
    dropped = sorted(change.after.units[link].name for link in expected - successor.links)
    return f"would no longer link {listing(dropped)}" if dropped else ""


def note_public_names(comparison: Comparison) -> None:
    """One note for each install rule whose headers change name."""
    if comparison.job.options.forward:
        return
    was, now = comparison.job.old.build.installed, comparison.result.build.installed
    changes: dict[Place, list[str]] = {}
    for old, new in comparison.move.files.items():
        for name, rule in was.get(old, {}).items():
            if name not in now.get(new, {}) and (filetypes.is_header(old) or new not in now):
                fate = (
                    f"becomes {paths.display(next(iter(now[new])))}"
                    if new in now
                    else "is no longer installed"
                )
                changes.setdefault(rule, []).append(f"the installed {paths.display(name)} {fate}")
    for rule, messages in changes.items():
        others = f", like {counted(len(messages) - 1, 'other file')}" if len(messages) > 1 else ""
        message = f"{messages[0]}{others}; code outside this repository may use the old name (see --forward)"
        comparison.report(rule[:2], Code.PUBLIC_NAME, message, "note")
