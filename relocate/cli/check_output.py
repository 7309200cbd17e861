"""The output of `check`. It needs no typer, which the hook would only wait for."""

import shlex

from relocate.cli import report, terminal
from relocate.commands import check_and_fix
from relocate.commands.baselines import CheckScope
from relocate.commands.check_and_fix import CheckResult
from relocate.core.codes import Code
from relocate.core.errors import counted
from relocate.git.repository import Repository

# With the verdict, these fill about a screen.
_ERRORS_IN_A_HOOK, _PATCH_LINES_IN_A_HOOK = 8, 30


def run(
    repository: Repository,
    scope: CheckScope,
    as_json: bool = False,
    github: bool = False,
    verbose: bool = False,
) -> int:
    """Run the check, print its result, and return the exit status."""
    with terminal.progress("Checking"):
        verdict = check_and_fix.check(repository, scope, explains=verbose)
    since = f" --since {shlex.quote(scope.since)}" if scope.since else ""
    if verdict.failed and terminal.is_hook_log() and not (as_json or github or verbose):
        _show_verdict(verdict, since, 0)
        _show_in_short(verdict, since)
        return 1
    if github:
        report.write_annotations(verdict.blocking, verdict.plan.findings)
    shows_findings = verdict.failed or verbose
    if shows_findings:
        patch = (lambda: verdict.patch) if verdict.failed and not github else None
        report.show_plan(verdict.plan, patch, as_json, verbose)
    elif as_json:
        report.write_json(verdict.plan)
    _show_verdict(verdict, since, 0 if shows_findings else len(verdict.plan.findings))
    return int(verdict.failed)


def _show_in_short(verdict: CheckResult, since: str) -> None:
    errors, lines = verdict.plan.errors, verdict.patch.split(b"\n")[:-1]
    report.show_findings(errors[:_ERRORS_IN_A_HOOK], verbose=False)
    terminal.write_patch(b"".join(line + b"\n" for line in lines[:_PATCH_LINES_IN_A_HOOK]))
    omitted = {
        ("more error", ""): len(errors) - _ERRORS_IN_A_HOOK,
        ("note", ""): len(verdict.plan.findings) - len(errors),
        ("more line of the patch", "more lines of the patch"): len(lines) - _PATCH_LINES_IN_A_HOOK,
    }
    if rest := [counted(count, *nouns) for nouns, count in omitted.items() if count > 0]:
        terminal.say(f"Not shown: {', '.join(rest)}. To see it all, run: relocate check{since}")


def _show_verdict(verdict: CheckResult, since: str, hidden_notes: int) -> None:
    plan, command = verdict.plan, f"relocate fix{since}"
    if verdict.blocking:
        stale = report.describe_edits(verdict.blocking)
        terminal.say(f"The move leaves stale: {stale}. To repair and stage them, run: {command}")
    if plan.errors:
        report.show_error_count(len(plan.errors))
    if not verdict.blocking and any(error.code == Code.DELETED for error in plan.errors):
        terminal.say(f"If the file was moved and its new path is not staged, run: {command}")
    if plan.renames and not verdict.failed:
        summary = f"{counted(len(plan.renames), 'file')} moved, and the build's references follow."
        if plan.edits:
            summary += f" `{command}` would also update {report.describe_edits(plan.edits)}."
        if hidden_notes:
            summary += f" --verbose shows {counted(hidden_notes, 'note')}."
        terminal.say(summary)
