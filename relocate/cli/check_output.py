"""The output of `check`. It needs no typer, which the hook would only wait for."""

import shlex

from relocate.cli import report, terminal
from relocate.commands import check_and_fix
from relocate.commands.baselines import CheckScope
from relocate.core.codes import Code
from relocate.core.errors import counted
from relocate.git.repository import Repository


def run(
    repository: Repository,
    scope: CheckScope,
    as_json: bool = False,
    github: bool = False,
    verbose: bool = False,
) -> int:
    """Run the check, print its result, and return the exit status."""
    with terminal.progress("Checking"):
        verdict = check_and_fix.check(repository, scope)
    if as_json:
        report.write_json(verdict.plan)
    elif github:
        report.write_annotations(verdict.blocking, verdict.plan.findings)
    elif verdict.failed:
        terminal.write_patch(verdict.patch)
    shows_findings = verdict.failed or verbose
    if shows_findings:
        report.show_findings(verdict.plan.findings, verbose)
    _show_verdict(verdict, scope.since, 0 if shows_findings else len(verdict.plan.findings))
    return int(verdict.failed)


def _show_verdict(verdict: check_and_fix.CheckResult, since: str | None, hidden_notes: int) -> None:
    plan = verdict.plan
    command = f"relocate fix --since {shlex.quote(since)}" if since else "relocate fix"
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
