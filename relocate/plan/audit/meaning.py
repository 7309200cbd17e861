"""The first check: each reference means, in the result, the moved image of what it meant before."""

from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.errors import listing
from relocate.core.focus import TooNarrow
from relocate.core.reading import BuildReading
from relocate.core.references import Meaning, Reference, Referent
from relocate.plan.audit import builds
from relocate.plan.audit.headers import check_header
from relocate.plan.audit.templates import check_template
from relocate.plan.audit.twins import Twins


def check_meanings(twins: Twins) -> None:
    checks = {Referent.HEADER: check_header, Referent.GLOB: _check_glob, Referent.TEMPLATE: check_template}
    move, sides = twins.move, twins.sides
    # A source that is renamed to `.orig` or the like is no longer compiled.
    retired = {
        old
        for old, new in move.files.items()
        if filetypes.is_c_family(old) and not filetypes.is_c_family(new)
    }
    for reference in sides.old_references:
        path = reference.at.path
        if path not in move.deleted and not (path in retired and not twins.of(reference)):
            checks.get(reference.referent, _check_path)(twins, reference)
    _report_dangling(twins)


def _check_path(twins: Twins, reference: Reference) -> None:
    for meaning in reference.meanings:
        for path in meaning.paths:
            if not _is_kept(twins, reference, meaning, path):
                _report_lost(twins, reference, path)


def _is_kept(twins: Twins, reference: Reference, meaning: Meaning, path: str) -> bool:
    comparison, move, images = twins.comparison, twins.move, _images(twins, reference.referent, path)
    if not images.isdisjoint(twins.surely_find(reference)):
        return True
    if any(not images.isdisjoint(twin.may_mean) for twin in twins.of(reference)):
        return True
    guesses = ((twin, later) for twin in twins.of(reference) for later in twin.meanings if later.is_guess)
    if any(not images.isdisjoint(twins.found_by(twin, later, reference, meaning)) for twin, later in guesses):
        return True
    # A unit may get its source from another statement now.
    if meaning.contexts and builds.keeps_source(comparison, meaning.contexts, path):
        return True
    is_elsewhere = (reference.is_optional and move.is_made(path)) or comparison.is_removed(reference.at)
    if is_elsewhere and comparison.is_listed_anew(path):
        return True
    return isinstance(twins.sides.old, BuildReading) and comparison.is_made_up(reference, path)


def _image(twins: Twins, referent: Referent, path: str) -> str | None:
    is_root_in_tree = referent is Referent.SEARCH_ROOT and not paths.in_build_tree(path)
    return twins.move.search_root(path) if is_root_in_tree else twins.sides.change.image(path)


def _images(twins: Twins, referent: Referent, path: str) -> set[str]:
    """Each place that is right for what was at a path."""
    move, image = twins.move, _image(twins, referent, path)
    images = set() if image is None else {image}
    if referent is Referent.SEARCH_ROOT:
        return images | move.root_images(path)
    if referent is Referent.DIRECTORY and path in move.touched_directories:
        return images | move.images(path).keys()
    return images


def _report_lost(twins: Twins, reference: Reference, path: str) -> None:
    move, image = twins.move, _image(twins, reference.referent, path)
    if move.old.is_directory(path):
        if image is None and any(file in move.files for file in move.old.under(path)):
            message = f"the files of {path} went to several places; name the one that is meant"
            twins.report(reference, Code.SPLIT_DIRECTORY, message)
        if image is None or not move.new.is_directory(image):
            return
    if image == path and twins.sides.new.left_out:
        raise TooNarrow  # the origins of a path outside the focus may lie in code that was left out
    if image is None:
        if not reference.is_optional and not _is_generated_now(twins, reference):
            twins.report_deleted(reference, path, "named here")
    elif (matches := twins.matches_of_pattern(reference.at)) is not None:
        _report_lost_match(twins, reference, path, image, is_filtered=image in matches)
    else:
        message = f"{paths.fate(path, image)}, and this would not name it; change it by hand"
        twins.report(reference, reference.code, message)


def _report_lost_match(twins: Twins, reference: Reference, path: str, image: str, is_filtered: bool) -> None:
    """A header that the project's own filter keeps from being installed only goes private."""
    is_header = filetypes.is_header(path) and path in twins.sides.change.before.installed
    if is_filtered and is_header and not reference.meanings[0].contexts:
        return
    fate = (
        "matches this pattern, but is filtered out now" if is_filtered else "no longer matches this pattern"
    )
    twins.report(reference, reference.code, f"{paths.display(image)} {fate}; add it where it is still needed")


def _is_generated_now(twins: Twins, reference: Reference) -> bool:
    generated = twins.surely_find(reference) & twins.sides.change.after.generated.keys()
    return paths.name(reference.name) in map(paths.name, generated)


def _check_glob(twins: Twins, reference: Reference) -> None:
    """Each match is judged where it is used. This is for an unused glob that loses them all."""
    remaining = sorted(path for path in reference.paths if twins.move.path(path) is not None)
    found = twins.surely_find(reference)
    if any(twins.comparison.is_edited(twin.at) for twin in twins.of(reference)):
        found = found & set(map(twins.move.file, remaining))
    if remaining and twins.comparison.listed.isdisjoint(remaining) and not found:
        message = f"this pattern no longer matches {listing(remaining, 3)}; change it by hand"
        twins.report(reference, reference.code, message)


def _report_dangling(twins: Twins) -> None:
    """A name that leads nowhere in the result, and is a moved file's or was just written."""
    comparison, sides, move = twins.comparison, twins.sides, twins.move
    moved = {paths.name(path) for pair in move.files.items() for path in pair}
    known = {paths.name(reference.name) for reference in filter(_is_dangling, sides.old_references)}
    known |= {paths.name(file) for path in comparison.explained for file in (path, move.file(path))}
    # Where a variable has several values, it is enough that one of them leads to a file.
    resolved = {reference.at for reference in sides.new_references if reference.meanings}
    for reference in filter(_is_dangling, sides.new_references):
        name = paths.name(reference.name)
        if reference.at in resolved or name in known:
            continue
        if name in moved or comparison.is_edited(reference.at):
            message = f"this now leads to {paths.display(reference.name)}, which does not exist"
            at = comparison.in_old(reference.at)
            comparison.report(at, reference.code, f"{message}; change it by hand", reference.severity)


def _is_dangling(reference: Reference) -> bool:
    return reference.referent is Referent.FILE and not reference.meanings and not reference.is_optional
