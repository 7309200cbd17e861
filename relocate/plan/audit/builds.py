"""Each unit of the build has the same sources and links as before, and what is installed keeps its name."""

from collections.abc import Iterable

from relocate.core import filetypes, paths
from relocate.core.build import BuildModel, Unit
from relocate.core.codes import Code
from relocate.core.errors import counted, listing
from relocate.core.reading import BuildReading
from relocate.core.references import Place, Referent
from relocate.core.snapshot import Snapshot, under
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
        return change.is_handed_over_by_author(source)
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
            is_explained = bool(unit.sources) and unit.sources <= comparison.explained
            problem = (
                None
                if is_explained or _was_deleted(comparison, unit)
                else "would no longer be defined under that name"
            )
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
    # The author has added a header of the same name, and left a forwarding header, say.
    replaced = {paths.name(path) for path in successor.sources & move.added if filetypes.is_header(path)}
    lost = [
        image
        for image, source in images.items()
        if image is not None and not successor.has(image) and original.has(source)
        if paths.name(image) not in replaced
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


def report_overwrites(comparison: Comparison) -> None:
    """Two files must not come to be installed under one name."""
    move, was, now = comparison.move, comparison.job.old.build.installed, comparison.result.build.installed
    holders: dict[str, list[str]] = {}
    for path in filter(move.new.__contains__, now):
        for name in now[path]:
            holders.setdefault(name, []).append(path)
    for old, new in move.files.items():
        for name, rule in now.get(new, {}).items():
            others = [path for path in holders[name] if path != new and path not in move.added]
            if others and was.get(old, {}).keys().isdisjoint(was.get(move.origin(others[0]), ())):
                message = (
                    f"{new} and {others[0]} would both be installed as {paths.display(name)}; rename one"
                )
                comparison.report(comparison.in_old(rule), Code.INSTALLED_INCLUDE, message)


def note_lost_copies(comparison: Comparison) -> None:
    """A file that leaves a directory which the build copies. A header's loss shows in its includes."""
    move, change = comparison.move, comparison.change
    copied = {move.origin(made.template) for made in change.after.generated.values() if made.template}
    lost = {made.template for made in change.before.generated.values()} & move.files.keys() - copied
    files = sorted(path for path in lost if path and not filetypes.is_c_family(path))
    builds = (sides for sides in comparison.languages if files and isinstance(sides.old, BuildReading))
    for reference in (reference for sides in builds for reference in sides.old_references):
        if (
            reference.referent is Referent.DIRECTORY
            and reference.name
            and (left := under(files, reference.name))
        ):
            message = f"{listing(left, 3)} left this directory, and the build no longer copies it"
            comparison.report(reference.at[:2], reference.code, message, "note")


def compare_public_names(comparison: Comparison) -> None:
    """One finding for each install rule whose files change name: an error if nobody would look there."""
    was, now = comparison.job.old.build.installed, comparison.result.build.installed
    changes: dict[tuple[Place, bool], list[str]] = {}
    for old, new in comparison.move.files.items():
        names = list(now.get(new, ()))
        for name, rule in was.get(old, {}).items():
            if name not in names:
                fate = f"becomes {paths.display(names[0])}" if names else "is no longer installed"
                is_astray = bool(names) and all(_is_astray(comparison, new, name, other) for other in names)
                changes.setdefault((rule, is_astray), []).append(
                    f"the installed {paths.display(name)} {fate}"
                )
    for (rule, is_astray), messages in changes.items():
        others = f", like {counted(len(messages) - 1, 'other file')}" if len(messages) > 1 else ""
        if is_astray:
            message = f"{messages[0]}{others}, where no include would look; adjust the install rule"
            comparison.report(rule[:2], Code.INSTALLED_INCLUDE, message)
        elif not comparison.job.options.forward:
            message = (
                f"{messages[0]}{others}; code outside this repository may use the old name (see --forward)"
            )
            comparison.report(rule[:2], Code.PUBLIC_NAME, message, "note")


def _is_astray(comparison: Comparison, file: str, old_name: str, name: str) -> bool:
    """Has a header left the installed `include`, or taken the name of its search root along into it?"""
    (old_top, *old_parts), (top, *parts) = old_name.split("/"), name.split("/")
    roots = (root for root in comparison.change.gained_roots if paths.is_within(file, root))
    gained = {paths.name(root) for root in roots if filetypes.is_conventional_root(root)} - set(old_parts)
    has_left = top != old_top and filetypes.is_include_directory(old_top)
    return filetypes.is_header(file) and (has_left or not gained.isdisjoint(parts))
