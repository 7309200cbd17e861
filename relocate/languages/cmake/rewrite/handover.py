"""`--target`: moved sources leave their targets and join another."""

from difflib import get_close_matches

from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.errors import RelocateError, listing
from relocate.languages.cmake import globbing
from relocate.languages.cmake.branches import weakest
from relocate.languages.cmake.model import Evaluation, Role, Target, Use
from relocate.languages.cmake.rewrite import writing
from relocate.languages.cmake.rewrite.prediction import Prediction
from relocate.traced.statements import Argument
from relocate.traced.tracing import last_literal


def _find_target(evaluation: Evaluation, name: str, has_compiled: bool) -> Target:
    defined = [target for target in evaluation.targets.values() if target.call]
    for target in defined:
        if target.name == name:
            if target.alias_of not in (None, name):
                return _find_target(evaluation, target.alias_of, has_compiled)
            return target if target.compiles or not has_compiled else _behind(defined, target)
    near = get_close_matches(name, [target.name for target in defined], 1)
    remedy = (
        f"Did you mean {near[0]}?" if near else "Name a target that add_library or add_executable creates."
    )
    raise RelocateError(f"the CMake files define no target called {name}", remedy)


def _behind(defined: list[Target], front: Target) -> Target:
    """The library for which an interface library stands, where one call creates both."""
    linked = {link.name for link in front.links}
    behind = [target for target in defined if target.compiles and target.name in linked]
    if len(behind) == 1 and behind[0].call is front.call:
        return behind[0]
    names = listing([target.name for target in behind]) or "one that add_library or add_executable builds"
    raise RelocateError(f"the target {front.name} compiles nothing", f"Name a target that does: {names}.")


def _list_entry(use: Use) -> Argument | None:
    """The argument that lists this source, if it lists nothing else."""
    last = last_literal(use.word)
    if last is None or not last.text.endswith(paths.name(use.path)) or b";" in last.argument.raw:
        return None
    shares_a_line = last.argument.quoting == "verbatim" and paths.encode(last.text) != last.argument.raw
    return None if shares_a_line else last.argument


def hand_over(
    evaluation: Evaluation, prediction: Prediction, draft: Draft, name: str | None
) -> dict[str, str]:
    """Returns the old path of each file that changes hands, with the key of the target that gets it."""
    if name is None:
        return {}
    move = prediction.move
    receiver = _find_target(evaluation, name, any(map(filetypes.is_compiled, move.files)))
    kept = {_list_entry(use) for use in receiver.sources}
    listed = [
        (target, use)
        for target in evaluation.targets.values()
        for use in target.sources
        if use.path in move.files
    ]
    for target, use in listed:
        entry = _list_entry(use)
        if entry and entry not in kept:
            writing.remove_argument(
                draft, entry, f"{move.file(use.path)} leaves {target.name} for {receiver.name}"
            )
    files = {use.path for _, use in listed} | set(filter(filetypes.is_compiled, move.files))
    if not files:
        raise RelocateError(
            "--target has no source to hand over", "It applies to moved files that a target can hold."
        )
    _report_lost_properties(evaluation, draft, receiver, files)
    staying = {use.path for use in receiver.sources if _list_entry(use)}
    joining = (
        new
        for new in map(move.file, files - staying)
        if not _is_globbed(evaluation, prediction, receiver, new)
    )
    enlist(evaluation, prediction, draft, receiver, dict.fromkeys(joining, ""))
    return dict.fromkeys(files, receiver.key)


def suggest_targets(
    evaluation: Evaluation, prediction: Prediction, draft: Draft, handed_over: dict[str, str]
) -> None:
    """Tell of a source that joins those of one other target. A program of one source is not offered."""
    move = prediction.move
    compiling_in: dict[str, set[Target]] = {}
    for target in evaluation.targets.values():
        for use in target.sources:
            if filetypes.is_compiled(use.path) and use.path in move.old and use.path not in move.files:
                compiling_in.setdefault(paths.parent(use.path), set()).add(target)
    has_other_sources = set[Target]().union(*compiling_in.values())
    moving = set(filter(filetypes.is_compiled, move.pending)) - handed_over.keys()
    for target in evaluation.targets.values():
        for use in target.sources:
            is_a_program = use.command.name == "add_executable" and target not in has_other_sources
            if use.path not in moving or is_a_program:
                continue
            new = move.file(use.path)
            others = compiling_in.get(paths.parent(new), set())
            if len(others) == 1 and target not in others and paths.parent(new) != paths.parent(use.path):
                (other,) = others
                message = f"{new} stays in the target {target.name}; --target {other.name} would hand it over"
                draft.report(use.at.path, use.at.start, "note", Code.STAYS_IN_TARGET, message)
                break


def _report_lost_properties(evaluation: Evaluation, draft: Draft, receiver: Target, files: set[str]) -> None:
    """A source's properties count only for the targets of the directory that sets them."""
    for use in evaluation.uses:
        sets_property = (
            use.command.name in ("set_source_files_properties", "set_property") and use.role is Role.PATH
        )
        if sets_property and use.path in files and use.directory is not receiver.directory:
            message = f"this will not reach {receiver.name}; move it to {receiver.directory.list_file}"
            draft.report(use.command.path, use.command.start, "error", Code.SOURCE_PROPERTIES, message)


def _is_globbed(evaluation: Evaluation, prediction: Prediction, receiver: Target, path: str) -> bool:
    sources = {use.path for use in receiver.sources if not _list_entry(use)}
    return any(
        globbing.matcher(prediction.path(use.whole) or "", glob.recursive).fullmatch(path)
        for glob in evaluation.globs
        if not sources.isdisjoint(glob.matches)
        for use in glob.patterns
    )


def enlist(
    evaluation: Evaluation, prediction: Prediction, draft: Draft, receiver: Target, partners: dict[str, str]
) -> None:
    """Add files to a target, each near its partner, if any. One command takes those that fit no list."""
    rest = [
        path
        for path in sorted(partners)
        if not _add_to_a_list(prediction, draft, receiver, path, partners[path])
    ]
    if not rest:
        return
    home = prediction.source(receiver.directory)
    names = [writing.new_argument(paths.relative(path, home)) for path in rest]
    command = (
        f"target_sources({receiver.name} PRIVATE" + ("\n  " if rest[1:] else " ") + "\n  ".join(names) + ")"
    )
    reason = f"{listing(rest, 3)} must be in {receiver.name}"
    writing.insert_for_target(draft, evaluation, receiver, receiver.name, command, reason)


def _add_to_a_list(prediction: Prediction, draft: Draft, receiver: Target, path: str, partner: str) -> bool:
    """To the list that has `partner`, or else to that of the files most like it."""
    uses: dict[Argument, list[Use]] = {}
    for use in receiver.sources:
        if (entry := _list_entry(use)) and b"$<" not in entry.raw and not paths.in_build_tree(use.path):
            uses.setdefault(entry, []).append(use)
    entries = {
        entry: found[0]
        for entry, found in uses.items()
        if weakest(use.conditions for use in found) <= receiver.conditions
    }

    def likeness(entry: Argument) -> tuple[bool, bool, int, bool]:
        other = prediction.move.file(entries[entry].path)
        same_kind = filetypes.is_header(other) == filetypes.is_header(path)
        return (
            other == partner,
            same_kind,
            paths.shared_depth(other, path),
            paths.parent(other) == paths.parent(path),
        )

    if not entries:
        return False
    model = max(entries, key=likeness)
    text = writing.spelled_like(prediction, model, entries[model], path)
    neighbours = sorted((entry for entry in entries if entry.command is model.command), key=lambda e: e.start)
    return bool(text) and _insert_in_order(draft, neighbours, text or "", f"{path} joins {receiver.name}")


def _insert_in_order(draft: Draft, neighbours: list[Argument], text: str, reason: str) -> bool:
    """A sorted list stays sorted; any other gets the newcomer at its end."""
    for fold in (bytes, bytes.lower):
        keys = [fold(entry.raw) for entry in neighbours]
        if keys == sorted(keys):
            earlier = [entry for entry in neighbours if fold(entry.raw) < fold(paths.encode(text))]
            return writing.insert_argument(
                draft, (earlier or neighbours)[-1 if earlier else 0], text, reason, not earlier
            )
    return writing.insert_argument(draft, neighbours[-1], text, reason)
