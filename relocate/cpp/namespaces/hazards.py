"""Reports what a change of namespace breaks that no requalifying can mend."""

from collections.abc import Iterator

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.cpp.namespaces.index import Index
from relocate.cpp.namespaces.lookup import Shortcut
from relocate.cpp.namespaces.outline import Statement
from relocate.cpp.namespaces.project import File
from relocate.cpp.namespaces.scopes import is_inside, spelled
from relocate.cpp.namespaces.symbols import Symbol


def report_clashes(draft: Draft, index: Index) -> None:
    """A moved name, or a new namespace, may already be taken where it arrives."""
    for symbol in index.moved:
        rival = next(
            (other for other in index.after.symbols[symbol.after] if _clash(index, symbol, other)), None
        )
        if rival or symbol.after in index.after.namespaces:
            holder = f"in {draft.move.file(rival.file.path)}" if rival else "as a namespace"
            message = f"{spelled(symbol.after)} is already declared {holder}; rename one of them"
            draft.report(symbol.file.path, symbol.start, "error", "namespace", message)
    for scope in index.after.namespaces.keys() - index.before.namespaces.keys():
        for symbol in index.after.symbols.get(scope, []):
            if symbol.file.is_header or index.after.is_open_in(scope, symbol.file):
                message = f"{spelled(scope)} would also be a namespace; rename this, or choose another"
                draft.report(symbol.file.path, symbol.start, "error", "namespace", message)


def _clash(index: Index, symbol: Symbol, other: Symbol) -> bool:
    if other.before == symbol.before or symbol.signature != other.signature:
        return False
    if symbol.kind == other.kind == "alias":
        return False  # the same alias may be declared twice
    if symbol.is_private or other.is_private:
        return index.project.sees(symbol.file, other.file) or index.project.sees(other.file, symbol.file)
    return True


def _parted_from(index: Index, file: File, statement: Statement) -> Iterator[tuple[File, Statement]]:
    """The code that was in this statement's namespace and saw it, and that now is outside."""
    for other in index.project:
        parted = [
            one
            for one in other.outline.statements
            if is_inside(one.scope, statement.scope) and not is_inside(one.scope_after, statement.scope_after)
        ]
        if parted and index.project.sees(other, file):
            yield from ((other, one) for one in parted)


def _is_crossed(index: Index, statement: Statement) -> bool:
    return statement.scope in index.changes.crossed() or statement.scope != statement.scope_after


def report_lost_operators(draft: Draft, index: Index) -> None:
    """An operator on types from elsewhere is found only from inside its namespace, and cannot be qualified."""
    for operator in index.symbols:
        if not (operator.is_operator and _is_crossed(index, operator.statement)):
            continue
        if not index.is_found_by_scope_alone(operator) or operator.kind != "function":
            continue
        sign = operator.declaration.name.removeprefix(b"operator").removeprefix(b'""')
        users = (
            (file, statement)
            for file, statement in _parted_from(index, operator.file, operator.statement)
            if sign in b"".join(statement.code.words)
        )
        for file, statement in dict(reversed(list(users))).items():
            name = spelled(operator.after)
            message = f"this no longer sees {name}; if it uses that, add `using {name};`"
            draft.report(file.path, statement.start, "error", "namespace", message)


def report_lost_directives(draft: Draft, index: Index, foreign: list[Shortcut]) -> None:
    """What `using namespace std;` brings in is not indexed, so its uses cannot be found."""
    for directive in foreign:
        file, statement, _ = directive.site
        if directive.name or directive.until is not None or not _is_crossed(index, statement):
            continue
        for other, user in dict(reversed(list(_parted_from(index, file, statement)))).items():
            site = directive.site._replace(file=other, statement=user, at=0)
            is_mere_forward = all(not one.defines and one.kind == "type" for one in user.declarations)
            if not (user.declarations and is_mere_forward) and not any(
                target == directive.target and is_inside(user.scope_after, home)
                for home, _, target, _ in index.after.shortcuts_at(site._replace(at=len(user.tokens) - 1))
            ):
                name = paths.decode(b"::".join(directive.chain.names))
                place = draft.move.file(file.path)
                message = (
                    f"this no longer sees `using namespace {name};` in {place}; repeat that here if needed"
                )
                draft.report(other.path, user.start, "error", "namespace", message)
