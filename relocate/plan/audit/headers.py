"""The meaning of a name that is searched for: it must find the same file first, under every unit."""

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.errors import listing
from relocate.core.references import Meaning, Reference, Referent
from relocate.plan.audit.twins import Twins


def check_header(twins: Twins, reference: Reference) -> None:
    later = [
        (twin, meaning)
        for twin in twins.of(reference)
        if twin.referent is Referent.HEADER
        for meaning in twin.meanings
    ]
    if not reference.paths:
        _check_foreign(twins, reference, [meaning for _, meaning in later])
        return
    wrong = [meaning for twin, meaning in later if not _finds_the_same(twins, reference, twin, meaning)]
    if wrong or not later:
        _report(twins, reference, _surely_found(wrong))


def _surely_found(meanings: list[Meaning]) -> list[str]:
    return sorted({path for meaning in meanings if not meaning.is_guess for path in meaning.paths})


def _finds_the_same(twins: Twins, reference: Reference, twin: Reference, later: Meaning) -> bool:
    """Under a unit that had it, it must find what it found there. Under another, what it found in any."""

    def agrees(earlier: Meaning) -> bool:
        if not earlier.paths:
            return True
        if later.contexts and later.is_conditional and not earlier.is_conditional and not earlier.is_guess:
            return False
        images = {twins.sides.change.image(path) for path in earlier.paths}
        return images == set(twins.found_by(twin, later, reference, earlier))

    same_units = [
        earlier for earlier in reference.meanings if not earlier.contexts.isdisjoint(later.contexts)
    ]
    if same_units:
        return all(map(agrees, same_units))
    return any(map(agrees, reference.meanings)) or _is_switched_off(twins, reference, later)


def _is_switched_off(twins: Twins, reference: Reference, later: Meaning) -> bool:
    """Units with the same sources reach a file anew only by an include that found nothing, so is not used."""
    change = twins.sides.change
    if later.paths or not later.contexts or not all(earlier.contexts for earlier in reference.meanings):
        return False
    return not twins.comparison.job.has_authors_build and all(
        key in change.before.units
        and change.after.units[key].sources == set(map(change.image, change.before.units[key].sources))
        for key in later.contexts
    )


def _check_foreign(twins: Twins, reference: Reference, later: list[Meaning]) -> None:
    """An include of something outside the tree must not start to find a file in it."""
    move = twins.move
    captors = [
        path for path in _surely_found(later) if path in move.new and path != move.file(reference.at.path)
    ]
    # An author who changes the search path means includes to find what is on it.
    if captors and (captors[0] in move.origins or not twins.comparison.job.has_authors_build):
        message = f"{_as_written(twins, reference)} would now find {captors[0]}; give that file another name"
        twins.report(reference, Code.CAPTURED_INCLUDE, message)


def _report(twins: Twins, reference: Reference, found: list[str]) -> None:
    meant, written = sorted(reference.paths), _as_written(twins, reference)
    images = [twins.sides.change.image(path) for path in meant]
    remaining = [paths.display(image) for image in images if image is not None]
    captors = [paths.display(path) for path in found if path not in images]
    if None in images:
        if not remaining and not reference.is_optional:
            twins.report_deleted(reference, meant[0], "included")
    elif len(meant) > 1:
        message = f"{written} can mean {listing(remaining)}, and no one spelling fits them all"
        twins.report(reference, Code.AMBIGUOUS_INCLUDE, f"{message}; split it by hand")
    elif captors:
        message = f"{written} would find {captors[0]}, not {remaining[0]}; rename one of them"
        twins.report(reference, Code.CAPTURED_INCLUDE, message)
    elif reference.code is Code.AMBIGUOUS_INCLUDE:
        remedy = "change it by hand, or add a `relocate: ignore` comment if it means another header"
        twins.report(
            reference, reference.code, f"{written} may mean {meant[0]}, which is now {remaining[0]}; {remedy}"
        )
    else:
        remedy = f"put {paths.display(paths.parent(remaining[0]))} on the search path and spell it from there"
        twins.report(
            reference, reference.code, f"no spelling of {written} reaches {remaining[0]} from here; {remedy}"
        )


def _as_written(twins: Twins, reference: Reference) -> str:
    """With its delimiters, if it has any."""
    path, start, end = reference.at
    delimited = twins.comparison.draft.source(path)[max(start - 1, 0) : end + 1]
    return paths.decode(delimited) if delimited[:1] + delimited[-1:] in (b'""', b"<>") else reference.name
