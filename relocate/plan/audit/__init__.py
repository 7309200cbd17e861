"""Judges a draft by reading the tree before it and the tree that it gives. It knows no language.

meaning     each reference leads to the moved image of what it meant
builds      each unit has the same sources and links
accounting  no build file or directive still spells a moved name that no reader understood
faults      nothing is wrong in the result that was right before

It takes nothing from the rewriters but the edited bytes, so a wrong decision of theirs shows here.
"""

from collections.abc import Sequence

from relocate.core.focus import TooNarrow
from relocate.core.job import Job
from relocate.core.plan import Finding
from relocate.core.reading import Reading
from relocate.plan.audit import accounting, builds, faults
from relocate.plan.audit.comparison import Comparison
from relocate.plan.audit.meaning import check_meanings
from relocate.plan.audit.twins import Twins


def audit(job: Job, languages: Sequence[type[Reading]]) -> None:
    """Put a finding in the draft for each difference. Raises TooNarrow if the readings cannot tell."""
    comparison = Comparison(job, languages)
    if any(sides.old.left_out != sides.new.left_out for sides in comparison.languages):
        raise TooNarrow
    for sides in comparison.languages:
        check_meanings(Twins(comparison, sides))
    builds.compare_units(comparison)
    builds.report_overwrites(comparison)
    builds.compare_public_names(comparison)
    builds.note_lost_copies(comparison)
    evident = set(job.draft.findings())
    accounting.account_for_names(comparison)
    accounting.report_gaps(comparison)
    faults.report_new_faults(comparison)
    _doubt_partial_readings(comparison, set(job.draft.findings()) - evident)


def _doubt_partial_readings(comparison: Comparison, findings: set[Finding]) -> None:
    """Text may seem unexplained, or a name lost, only because the code that uses it was left out."""
    partial = [sides.new for sides in comparison.languages if sides.new.left_out]
    errors = (found for found in findings if found.severity == "error")
    if any(reading.owns(error.path) for error in errors for reading in partial):
        raise TooNarrow
