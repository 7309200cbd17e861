"""A plan for people, for programs and for GitHub."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import accumulate
from typing import TYPE_CHECKING

from relocate.cli import terminal
from relocate.core import paths
from relocate.core.errors import RelocateError, UnfinishedError, counted, listing
from relocate.core.plan import Edit, Finding, NearMiss, Plan

if TYPE_CHECKING:
    from relocate.commands.proposal import Proposal

JSON_VERSION = 1

_MOVES_WIDTH = 64
_NOTES_OF_A_KIND = 3
_NOTES_IN_ALL = 12
_KINDS = {
    "include": ("include", "includes"),
    "import": ("import", "imports"),
    "cmake": ("CMake reference", "CMake references"),
    "build": ("path in other build files", "paths in other build files"),
    "link": ("symbolic link", "symbolic links"),
    "guard": ("guard name", "guard names"),
    "namespace": ("namespace name", "namespace names"),
    "mention": ("mention", "mentions"),
    "forward": ("forwarding file", "forwarding files"),
    "format": ("reformatted passage", "reformatted passages"),
}


def write_json(plan: Plan) -> None:
    lists: dict[str, Iterable[object]] = {
        "renames": plan.renames,
        "edits": plan.edits,
        "findings": plan.findings,
    }
    content = {"version": JSON_VERSION} | {
        name: [vars(item) for item in items] for name, items in lists.items()
    }
    terminal.write(json.dumps(content, indent=2).encode() + b"\n")


@contextmanager
def after_applying() -> Iterator[None]:
    """Report any failure in the block as unfinished work, since the change stands by then."""
    try:
        yield
    except UnfinishedError:
        raise
    except Exception as failure:
        cause = failure.message if isinstance(failure, RelocateError) else repr(failure)
        raise UnfinishedError(cause, "The change is made; `relocate undo` takes it back.") from failure


def show_plan(plan: Plan, patch: Callable[[], bytes] | None, as_json: bool, verbose: bool) -> None:
    """Print the JSON or the patch, if either is wanted, and the findings."""
    if as_json:
        write_json(plan)
    elif patch:
        terminal.write_patch(patch())
    if verbose:
        show_reasons(plan)
    show_findings(plan.findings, verbose)


def show_reasons(plan: Plan) -> None:
    """Print why each edit is made, and why each path that only looks affected is left."""
    for edit in plan.edits:
        _say_at(edit, terminal.paint("edit:", terminal.GREEN), f"{_action(edit)}: {edit.reason}")
    for miss in plan.near_misses:
        _say_at(miss, "left:", f"{miss.text}: {miss.reason}")


def _action(edit: Edit) -> str:
    old, new = (" ".join(text.split()) for text in (edit.old, edit.new))
    if edit.kind in ("forward", "format"):
        return _KINDS[edit.kind][0]
    return f"change {old} to {new}" if old and new else f"add {new}" if new else f"remove {old}"


def _say_at(place: Edit | Finding | NearMiss, label: str, text: str) -> None:
    where = terminal.paint(terminal.plain(f"{place.path}:{place.line}:{place.column}:"), terminal.BOLD)
    terminal.say(f"{where} {label} {terminal.plain(text)}")


def show_findings(findings: list[Finding], verbose: bool) -> None:
    """Print a few notes of each kind, and then every error, last, where the eye lands."""
    shown: Counter[str] = Counter()
    hidden: Counter[str] = Counter()
    for finding in sorted(findings, key=lambda finding: (finding.severity == "error", finding.code)):
        is_note = finding.severity == "note"
        if (
            is_note
            and not verbose
            and (shown[finding.code] >= _NOTES_OF_A_KIND or shown.total() >= _NOTES_IN_ALL)
        ):
            hidden[finding.code] += 1
            continue
        shown[finding.code] += 1
        severity = terminal.paint(f"{finding.severity}:", terminal.CYAN if is_note else terminal.RED)
        _say_at(finding, severity, f"{finding.message} [{finding.code}]")
    if hidden:
        kinds = ", ".join(f"{count} {code}" for code, count in hidden.most_common())
        terminal.say(f"{counted(hidden.total(), 'more note')} ({kinds}); --verbose shows all.")


def describe_edits(edits: list[Edit]) -> str:
    counts: Counter[str] = Counter(edit.kind for edit in edits)
    kinds = ", ".join(counted(counts[kind], *names) for kind, names in _KINDS.items() if kind in counts)
    return f"{kinds} in {counted(len({edit.path for edit in edits}), 'file')}"


def describe_renames(plan: Plan) -> str:
    moves = plan.mapping.written_moves()
    return counted(len(plan.renames), "file") + (f": {describe_moves(moves)}" if moves else "")


def describe_moves(moves: list[tuple[str, str]]) -> str:
    """List as many moves as fit in a line, grouping those between the same two directories."""
    groups: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for old, new in moves:
        is_alike = paths.name(old) == paths.name(new)
        groups.setdefault((paths.parent(old), paths.parent(new)) if is_alike else (old, new), []).append(
            (old, new)
        )
    told = [_describe_group(group) for group in sorted(groups.values(), key=len, reverse=True)]
    fitting = sum(width <= _MOVES_WIDTH for width in accumulate(len(move) + 2 for move in told))
    return terminal.plain(listing(told, max(fitting, 1)))


def _describe_group(moves: list[tuple[str, str]]) -> str:
    (old, new), others = moves[0], len(moves) - 1
    if not others:
        return f"{old} -> {paths.display(new)}"
    home, new_home = paths.parent(old), paths.parent(new)
    source = f"{home}/..." if home else f"{old} and {counted(others, 'other')}"
    return f"{source} -> {new_home + '/...' if new_home else paths.display(new_home)}"


def show_summary(plan: Plan, travellers: list[str], dry_run: bool) -> None:
    terminal.say(f"{'Would move' if dry_run else 'Moved'} {describe_renames(plan)}")
    if travellers:
        verb = "would travel" if dry_run else "travelled"
        terminal.say(f"Untracked files and checkouts {verb} too: {terminal.plain(listing(travellers, 8))}")
    show_edits(plan, dry_run)


def show_edits(plan: Plan, dry_run: bool) -> None:
    if plan.edits:
        terminal.say(f"{'Would rewrite' if dry_run else 'Rewrote'} {describe_edits(plan.edits)}")
    elif not plan.errors:
        terminal.say("No reference needs to change.")
    if plan.errors:
        show_error_count(len(plan.errors))


def show_dry_run(purpose: str) -> None:
    terminal.say(f"Nothing was changed. Run this again without -n to {purpose}.")


def commit_or_show_next_step(proposal: "Proposal", commit: bool, split: bool, failed: bool) -> None:
    from relocate.commands import moving

    if commit and not failed:
        terminal.say(f"Committed as {', '.join(moving.commit(proposal, split))}.")
    else:
        state = "Staged, not committed" if commit else "Staged"
        show_next_step(state, moving.commit_command(proposal.index.repository), failed)


def show_next_step(state: str, step: str, has_errors: bool) -> None:
    first = "correct the errors, stage that, then " if has_errors else ""
    terminal.say(f"{state}. Next: {first}{step} (or: relocate undo)")


def show_error_count(count: int) -> None:
    terminal.say(
        terminal.paint(f"{counted(count, 'error needs', 'errors need')} your attention.", terminal.RED)
    )


def write_annotations(edits: list[Edit], findings: list[Finding]) -> None:
    """Print the edits and findings as GitHub Actions workflow commands."""

    def escaped(text: str, extra: str = "") -> str:
        return "".join(f"%{ord(char):02X}" if char in "%\r\n" + extra else char for char in text)

    def annotate(level: str, place: Edit | Finding, message: str) -> None:
        where = f"file={escaped(place.path, ':,')},line={place.line},col={place.column},title=relocate"
        terminal.write(paths.encode(f"::{level} {where}::{escaped(message)}\n"))

    for edit in edits:
        annotate("error", edit, f"{edit.reason}: {_action(edit)}, or run `relocate fix`")
    for finding in findings:
        annotate(
            "error" if finding.severity == "error" else "notice",
            finding,
            f"{finding.message} [{finding.code}]",
        )
