"""Nothing is wrong in the result that was right before."""

from relocate.core.codes import Code
from relocate.core.plan import Severity
from relocate.core.references import Fault
from relocate.plan.audit.comparison import Comparison


def report_new_faults(comparison: Comparison) -> None:
    for sides in comparison.languages:
        faults = list(sides.new.faults(comparison.new_names))
        if not faults:
            continue
        known = {
            (fault.code, fault.subject or fault.at[:2]) for fault in sides.old.faults(comparison.old_names)
        }
        for fault in faults:
            at = comparison.in_old(fault.at)
            if (fault.code, fault.subject or at) not in known and not _is_the_authors(comparison, fault):
                comparison.report(at, fault.code, fault.message, _severity(comparison, fault))


def _severity(comparison: Comparison, fault: Fault) -> Severity:
    """A header that was not installed before breaks nothing that worked."""
    was_installed = comparison.move.origin(fault.at.path) in comparison.job.old.build.installed
    return "note" if fault.code is Code.INSTALLED_INCLUDE and not was_installed else "error"


def _is_the_authors(comparison: Comparison, fault: Fault) -> bool:
    """Is it in text that was written since the move, which the old layout cannot judge?"""
    path, start, end = fault.at
    written = comparison.result.tree.text(path)[start:end]
    return (
        bool(written)
        and not comparison.is_edited(fault.at)
        and comparison.move.is_new_text(comparison.move.origin(path), written)
    )
