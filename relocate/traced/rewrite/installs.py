"""Keeps installed headers where their includes look for them."""

from typing import TYPE_CHECKING, Any

from relocate.core import paths
from relocate.core.references import Place
from relocate.traced import tracing
from relocate.traced.model import Install
from relocate.traced.rewrite.trials import Outcome, Repair, TextEdit, make
from relocate.traced.values import Word

if TYPE_CHECKING:
    from relocate.traced.rewrite.rewriter import TracedRewriter


def install_as(rewriter: "TracedRewriter[Any]", names: dict[str, str]) -> None:
    """A destination follows its files if all of them move. Otherwise each gets a rule of its own."""
    move, every = rewriter.move, rewriter.old.installs
    for install in every:
        name, file = names.get(install.file.path), move.file(install.file.path)
        if name is None or paths.name(name) != paths.name(file) or name in _names(rewriter.trials.now, file):
            continue
        sharing = {each.file.path for each in every if each.directory.text == install.directory.text}
        homes = {paths.parent(move.file(path)) for path in sharing}
        reason = f"{file} is included as if installed in {paths.parent(name)}"
        redirection = _redirection(install.directory, paths.parent(name)) if len(homes) == 1 else ()

        def works(outcome: Outcome[Any], name: str = name, file: str = file) -> bool:
            return name in _names(outcome, file)

        if not rewriter.trials.make_first([redirection], reason, works):
            _make(rewriter, rewriter.install_rule(install, file, paths.parent(name)), reason, install)


def install_stubs(rewriter: "TracedRewriter[Any]", stubs: set[str]) -> None:
    taken = {install.name for install in rewriter.trials.now.model.installs}
    for install in rewriter.old.installs:
        if install.file.path in stubs and install.name not in taken:
            rule = rewriter.install_rule(install, install.file.path, paths.parent(install.name))
            _make(rewriter, rule, f"{install.file.path} forwards to its new place", None)


def _make(rewriter: "TracedRewriter[Any]", rule: Repair, reason: str, replaced: Install | None) -> None:
    make(rewriter.draft, (*rule, *(rewriter.removal(replaced.file) if rule and replaced else ())), reason)


def _names(outcome: Outcome[Any], file: str) -> set[str]:
    return {install.name for install in outcome.model.installs if install.file.path == file}


def _redirection(directory: Word, wanted: str) -> Repair:
    """Makes a destination end in other names, by an edit of the literal in which it ends."""
    last, old = (
        next(reversed(list(tracing.literals(directory))), None),
        paths.join("", directory.text.lstrip("/")),
    )
    shared = "/".join(old.split("/")[: paths.shared_depth(old, wanted)])
    was, now = paths.below(old, shared), paths.below(wanted, shared)
    written = last.text.rstrip("/") if last else ""
    if last is None or not written.endswith(was) or not directory.text.endswith(last.text):
        return ()
    text = paths.child(written.removesuffix(was).rstrip("/"), now)
    text = "/" * (written.startswith("/") and not text.startswith("/")) + text + last.text[len(written) :]
    return [TextEdit(Place(last.argument.command.path, last.start, last.end), text)]
