"""The names under which headers are installed."""

from fnmatch import fnmatchcase

from relocate.cmake import values
from relocate.cmake.editing import writing
from relocate.cmake.editing.goals import last_literal
from relocate.cmake.editing.prediction import Prediction
from relocate.cmake.model import Evaluation, Use
from relocate.core import filetypes, paths
from relocate.core.draft import Draft
from relocate.core.errors import counted


def installed_names(evaluation: Evaluation) -> dict[str, dict[str, Use]]:
    """For each installed file, where it lands and the argument that puts it there."""
    found: dict[str, dict[str, Use]] = {}
    for use, destination, only in evaluation.installed:
        if only is None:
            found.setdefault(use.path, {})[paths.join(destination, paths.name(use.path))] = use
            continue
        start = (
            use.path
            if use.word.text.endswith(("/", "/.")) or use.word.text == "."
            else paths.parent(use.path)
        )
        for path in evaluation.snapshot.under(use.path):
            if not only or any(fnmatchcase(paths.name(path), pattern) for pattern in only):
                found.setdefault(path, {})[paths.join(destination, paths.below(path, start))] = use
    return found


def _public(name: str) -> str:
    return values.show(name.removeprefix(values.UNKNOWN + "/"))


def report_public_names(before: Evaluation, after: Evaluation, draft: Draft) -> None:
    """One note for each install rule whose headers change name."""
    move = draft.move
    was, now = installed_names(before), installed_names(after)
    changes: dict[Use, list[str]] = {}
    for old, new in move.files.items():
        for name, use in was.get(old, {}).items():
            if name not in now.get(new, {}) and (filetypes.is_header(old) or new not in now):
                fate = f"becomes {_public(next(iter(now[new])))}" if new in now else "is no longer installed"
                changes.setdefault(use, []).append(f"the installed {_public(name)} {fate}")
    for use, messages in changes.items():
        others = f", like {counted(len(messages) - 1, 'other file')}" if len(messages) > 1 else ""
        message = f"{messages[0]}{others}; code outside this repository may use the old name (see --forward)"
        draft.report(use.command.path, use.argument.start, "note", "public-name", message)


def install_stubs(
    before: Evaluation, after: Evaluation, prediction: Prediction, draft: Draft, stubs: set[str]
) -> None:
    """Install each forwarding header under the name that its header had."""
    was, now = installed_names(before), installed_names(after)
    for stub in sorted(stubs):
        for name, use in was.get(stub, {}).items():
            if any(name in names for names in now.values()):
                continue
            destination = _destination_text(use, name, before)
            source = writing.new_argument(paths.relative(stub, prediction.source(use.directory)))
            if destination and use.call is use.command:
                text = f"install(FILES {source} DESTINATION {destination})"
                writing.insert_command(draft, use.command, text, f"{stub} is installed as before")
            else:
                literal = last_literal(use.word)
                place = (
                    (literal.argument.command.path, literal.start)
                    if literal
                    else (use.command.path, use.argument.start)
                )
                draft.report(
                    *place, "error", "forward", f"add an install rule for the forwarding header {stub}"
                )


def _destination_text(use: Use, name: str, evaluation: Evaluation) -> str | None:
    arguments = use.command.arguments
    keywords = [argument.raw for argument in arguments[:-1]]
    rule = next(entry for entry in evaluation.installed if entry.use is use)
    extra = paths.relative(paths.parent(name), paths.join("", rule.destination))
    if b"DESTINATION" in keywords:
        written = arguments[keywords.index(b"DESTINATION") + 1]
        text = paths.decode(use.command.text[slice(*written.inner)]).rstrip("/")
        return writing.new_argument(extra, text, written.quoting == "quoted")
    return writing.new_argument(extra, "include") if rule.destination == "INCLUDE" else None
