"""`relocate move`."""

import os
import shlex
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

from relocate.commands import arguments, settings
from relocate.commands.proposal import Proposal
from relocate.commands.settings import Settings
from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.errors import RelocateError, counted, listing
from relocate.core.mapping import Mapping
from relocate.core.move import Move
from relocate.core.options import Options
from relocate.core.plan import Finding
from relocate.core.snapshot import Overlay, Snapshot
from relocate.git import rename_detection
from relocate.git.applying import destinations, locks, recording, submodules
from relocate.git.committing import Commit, commit_all
from relocate.git.entries import Entry, staged_changes
from relocate.git.message import Message, RecordedMove
from relocate.git.repository import Repository
from relocate.git.snapshots import IndexSnapshot, read_disk, untracked_files


@dataclass(frozen=True)
class MoveRequest:
    """What the user asked `move` to do."""

    sources: Sequence[str] = ()
    destination: str = ""
    exact: bool = False
    map_file: str | None = None
    exclude: Sequence[str] = ()
    target: str | None = None
    message: str | None = None
    include_dirs: Sequence[str] = ()
    verify_with: str | None = None
    explains: bool = False
    # Exact new names, in place of the sources and the destination.
    rules: dict[str, str] | None = None


def read_settings(repository: Repository, overrides: dict[str, Any]) -> Settings:
    stored = settings.parse_settings(read_disk(os.path.realpath(repository.path(settings.FILE))))
    if stored.compile_commands:
        stored = replace(stored, compile_commands=repository.path(stored.compile_commands))
    return replace(stored, **overrides)


def require_ready(repository: Repository) -> None:
    repository.require_recovered()
    locks.require_index_unlocked(repository)
    repository.require_idle()


def propose(
    repository: Repository, request: MoveRequest, chosen: Settings, progress: Callable[[str], None]
) -> Proposal:
    """Plan a move without writing anything. Whatever the real run would refuse is refused here."""
    require_ready(repository)
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(IndexSnapshot, repository)
        untracked = pool.submit(untracked_files, repository)
        from relocate.plan import planner  # loads while git lists the files

        index = reading.result()
        asked = mapping_of(repository, index, request)
        mapping, on_disk = arguments.with_exclusions(repository, index, asked, request.exclude)
        renames = _checked_renames(index, mapping)
        disk_renames = destinations.disk_renames(repository, index, on_disk)
        travellers = [
            path for old, _ in disk_renames for path in destinations.untracked_within(repository, index, old)
        ]
        options = _options(repository, request, chosen, travellers)
        options = replace(
            options, new_roots=arguments.new_roots(repository, index, renames, request.include_dirs)
        )
        plan = planner.plan(index, index, mapping, options)
        proposal = Proposal(index, plan, renames, travellers=travellers)
        proposal.change.renames = disk_renames
        proposal.write(lambda tree: planner.plan(tree, tree, mapping, options), index, untracked)
    proposal.stage()
    rewritten = {write.source for write in proposal.change.writes if write.before}
    destinations.require_no_links_above(repository, rewritten)
    _reconnect_submodules(proposal)
    proposal.message = _message(proposal, asked, request, options)
    require_no_other_work(proposal, chosen, "the move")
    if not chosen.split:
        _note_lost_history(proposal)
    if chosen.verify or request.verify_with:
        _verify(proposal, request, chosen, progress)
    return proposal


def _verify(
    proposal: Proposal, request: MoveRequest, chosen: Settings, progress: Callable[[str], None]
) -> None:
    import relocate.verify as verify  # most runs need none of it

    index, plan = proposal.index, proposal.plan
    after = Overlay(index, proposal.renames, plan.final_contents)
    with verify.scratch_copies(Move(index, index, plan.mapping), after, index.repository.root) as copies:
        if chosen.verify:
            proposal.proofs += verify.compare_builds(copies, plan, chosen.define, request.target, progress)
        if request.verify_with:
            verify.run_command(copies, request.verify_with, progress)
            proposal.proofs.append(f"Verified: `{request.verify_with}` passes after the move.")


def _reconnect_submodules(proposal: Proposal) -> None:
    index, renames = proposal.index, proposal.renames
    for old in sorted(index.submodules & renames.keys()):
        proposal.change.writes += submodules.reconnect(index.repository, old, renames[old], old)


def _checked_renames(index: IndexSnapshot, mapping: Mapping) -> dict[str, str]:
    if index.unmerged:
        raise RelocateError(f"{listing(index.unmerged)} has conflicts", "Resolve them first.")
    renames = mapping.renames(index)
    if not renames:
        raise RelocateError("every file is excluded or goes onto itself", "Check the rules and patterns.")
    destinations.check_tracked(index, mapping, renames)
    return renames


def mapping_of(repository: Repository, index: Snapshot, request: MoveRequest) -> Mapping:
    if request.rules is not None:
        return arguments.from_rules(repository, index, request.rules)
    if request.map_file is None:
        return arguments.from_arguments(
            repository, index, request.sources, request.destination, request.exact
        )
    return arguments.from_map(repository, index, request.map_file)


def _options(
    repository: Repository, request: MoveRequest, chosen: Settings, travellers: list[str]
) -> Options:
    options = replace(
        options_of(repository, chosen),
        target=request.target,
        travellers=travellers,
        explains=request.explains,
    )
    if request.map_file and (own_map := arguments.repository_path(repository, request.map_file)):
        options = replace(options, leave=frozenset({own_map}))
    return options


def options_of(repository: Repository, chosen: Settings) -> Options:
    """What the settings ask of any move."""
    options = replace(chosen.options(), namespaces=chosen.namespace, forward=chosen.forward)
    if chosen.compile_commands:
        from relocate.commands.compile_commands import read_compile_commands

        options = replace(options, compiled=read_compile_commands(repository, chosen.compile_commands))
    if chosen.format:
        from relocate.commands.clang_format import find_formatter

        options = replace(options, formatter=find_formatter())
    return options


def _message(proposal: Proposal, asked: Mapping, request: MoveRequest, options: Options) -> Message:
    plan, moves = proposal.plan, asked.written_moves()
    subject = f"Move {moves[0][0]} to {paths.display(moves[0][1])}"
    if len(moves) > 1:
        homes = {paths.parent(new) for _, new in moves}
        subject = f"Move {counted(len(plan.renames), 'file')}" + (
            f" to {paths.display(homes.pop())}" if len(homes) == 1 else ""
        )
    body = ""
    if request.message and request.message.strip():
        subject, _, body = request.message.strip().partition("\n")
    namespaces = [f"{old}={new}" for old, new in plan.namespaces.items()]
    recorded = RecordedMove(
        plan.mapping, options.guards, options.mentions, namespaces, bool(options.formatter), options.new_roots
    )
    return Message(subject, body.strip(), recorded.trailers())


def require_no_other_work(proposal: Proposal, chosen: Settings, work: str) -> None:
    repository = proposal.index.repository
    if proposal.dirty and not chosen.allow_dirty:
        remedy = "Stage or stash them, or pass --allow-dirty to keep them unstaged."
        if not os.path.lexists(repository.path(proposal.dirty[0])):
            remedy += " If you moved it by hand, run `relocate fix`."
        raise RelocateError(f"{work} touches {listing(proposal.dirty)}, with unstaged changes", remedy)
    if chosen.commit:
        staged = staged_changes(repository, repository.commit_id("HEAD"))
        if mixed := sorted(staged.keys() & proposal.change.entries.keys()):
            remedy = "Commit or unstage them first, or pass --no-commit."
            raise RelocateError(f"{work} touches {listing(mixed)}, with other staged changes", remedy)


def _note_lost_history(proposal: Proposal) -> None:
    plan, hidden = proposal.plan, []
    changed: dict[str, int] = {}
    for edit in plan.edits:
        changed[edit.path] = changed.get(edit.path, 0) + 128 + len(edit.old) + len(edit.new)
    for new, old in proposal.origins.items():
        if new in plan.contents and 2 * changed.get(new, 0) > len(plan.contents[new]):
            sides = map(rename_detection.chunks, (proposal.index.read(old), plan.contents[new]))
            hidden += (
                [new] if rename_detection.similarity(*sides) < rename_detection.RENAME_SIMILARITY else []
            )
    if hidden:
        others = f" (and {counted(len(hidden) - 1, 'other')})" if len(hidden) > 1 else ""
        message = f"git will take this edited file for a new one{others}; --split keeps its history"
        plan.findings.append(Finding(min(hidden), 1, 1, "note", Code.HISTORY, message))


def commit_command(repository: Repository) -> str:
    place = recording.message_file(repository)
    if place.is_relative_to(repository.root):
        return f"git commit -F {shlex.quote(os.path.relpath(place, repository.working_directory))}"
    return f"git commit -F {shlex.quote(str(place))}"


def commit(proposal: Proposal, split: bool) -> list[str]:
    """Commit the move: bare renames if `split`, then edits, then forwarding files. Returns the ids."""
    plan, message = proposal.plan, proposal.message

    def entries(contents: dict[str, bytes]) -> dict[str, Entry | None]:
        untouched = {
            path: old for path, (old, _) in proposal.change.entries.items() if path not in proposal.renames
        }
        present = {path: proposal.entry(path, contents.get(path)) for path in (*proposal.origins, *contents)}
        return {**untouched, **dict.fromkeys(proposal.renames), **present}

    commits = [Commit(message, entries(plan.contents))]
    if split and plan.contents:
        bare = Message(f"{message.subject} (renames only)", trailers=message.trailers)
        commits = [
            Commit(bare, entries({}), run_hooks=False),
            Commit(message.continued(message.subject), commits[0].entries),
        ]
    if plan.forwarding:
        commits.append(
            Commit(message.continued("Add forwarding files at the old paths"), entries(plan.final_contents))
        )
    repository = proposal.index.repository
    remedy = f"The change is staged. Next: {commit_command(repository)} (or: relocate undo)"
    return commit_all(repository, commits, remedy)
