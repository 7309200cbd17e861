"""Decides which blocks and statements change namespace.

Code goes with its file, except that every declaration of one thing must end up in one namespace:
a forward declaration, an out-of-line member or a specialisation goes with what it belongs to.
"""

from collections.abc import Collection, Iterable

from relocate.conventions.namespaces.scopes import NamePath, ScopeChanges, enclosing, spelled
from relocate.conventions.namespaces.semantics.codebase import Codebase
from relocate.conventions.namespaces.semantics.symbols import Symbol, friends_of
from relocate.conventions.namespaces.syntax.outline import CppStatement, ScopeBlock
from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.draft import Draft

# True if it moves, False if it stays, and None if it may go either way.
GoesAlong = bool | None


def _agreed(sides: Iterable[GoesAlong]) -> GoesAlong:
    distinct = set(sides) - {None}
    return distinct.pop() if len(distinct) == 1 else None


class Placement:
    def __init__(
        self,
        draft: Draft,
        codebase: Codebase,
        changes: ScopeChanges,
        symbols: list[Symbol],
        moved: Collection[str],
    ) -> None:
        self._draft, self._codebase, self._changes = draft, codebase, changes
        # Each block that spells the last name of an old namespace, with whether its file takes it along.
        self._blocks = {
            block: file.path in moved and not (file.is_generated or draft.is_ignored(file.path, block.start))
            for file in codebase
            for block in file.outline.blocks
            if any(scope in changes for scope in enclosing(block.scope)[: len(block.names)])
        }
        self._symbols = [symbol for symbol in symbols if self._home(symbol.statement)]
        self._named: dict[NamePath, list[Symbol]] = {}
        for symbol in self._symbols:
            if symbol.kind not in ("member", "alias"):
                self._named.setdefault(symbol.before, []).append(symbol)
        self._friends: dict[tuple[NamePath, tuple[bytes, ...]], list[Symbol]] = {}
        for friend in friends_of(self._symbols):
            self._friends.setdefault((friend.before, friend.signature), []).append(friend)

    def _home(self, statement: CppStatement) -> ScopeBlock | None:
        """The innermost block around the statement that opens a changing namespace."""
        return next((block for block in statement.blocks() if block in self._blocks), None)

    def _file_side(self, symbol: Symbol) -> bool:
        home = self._home(symbol.statement)
        return home is not None and self._blocks[home]

    def place(self) -> None:
        """Sets the `destination` of blocks and statements."""
        sides: dict[CppStatement, GoesAlong] = {}
        defining = set()
        for symbol in self._symbols:
            if sides.get(symbol.statement) is None:
                sides[symbol.statement] = self._side(symbol)
            if symbol.declaration.defines:
                defining.add(symbol.statement)
        contents: dict[ScopeBlock | None, list[CppStatement]] = {}
        for file in self._codebase:
            for statement in file.outline.statements:
                contents.setdefault(self._home(statement), []).append(statement)
        for block, moves in self._blocks.items():
            statements = contents.get(block, [])
            own = [statement for statement in statements if sides.get(statement) == moves]
            foreign = [statement for statement in statements if sides.get(statement) == (not moves)]
            # A block that holds only the other side's code changes sides whole, in place of being split.
            if foreign and not own and (foreign == statements or not defining.isdisjoint(foreign)):
                moves, foreign = not moves, []
            block.destination = self._scope(block.scope, moves)
            for statement in foreign:
                statement.destination = self._scope(statement.scope, not moves)

    def _scope(self, scope: NamePath, moves: bool) -> NamePath:
        successor = self._changes.successor(scope)
        return successor if moves and successor is not None else scope

    def _side(self, symbol: Symbol) -> GoesAlong:
        if symbol.file.is_generated:
            return False
        if self._draft.is_ignored(symbol.file.path, symbol.start) or symbol.is_private:
            return None
        if symbol.kind == "member":
            return self._side_of_member(symbol)
        if symbol.kind == "alias":
            return self._file_side(symbol) if symbol.file.is_header else None
        if symbol.goes_with_arguments:
            return self._side_of_operator(symbol)
        return self._side_of_name(symbol.before, symbol)

    def _side_of_member(self, member: Symbol) -> GoesAlong:
        names = member.code.chain_at(member.declaration.at).names
        owners = (member.statement.scope + names[:length] for length in range(1, len(names) + 1))
        owner = next((owner for owner in owners if owner in self._named), None)
        return self._side_of_name(owner, member) if owner else None

    def _side_of_name(self, name: NamePath, asker: Symbol) -> GoesAlong:
        """Whether a name moves. The headers that declare it decide, or else its definition does."""
        declarations = [symbol for symbol in self._named.get(name, []) if not symbol.is_private]
        definitions = [symbol for symbol in declarations if symbol.declaration.defines]
        is_type = any(symbol.kind == "type" for symbol in declarations)
        public = [symbol for symbol in (definitions if is_type else declarations) if symbol.file.is_header]
        if not public and (friends := self._friends.get((name, asker.signature))):
            return self._side_of_nearest(friends, asker)
        if not public and all(symbol.file is asker.file for symbol in declarations):
            return self._file_side(asker) if asker.file.is_header else None
        deciding = public or definitions or declarations
        side = _agreed(map(self._file_side, deciding))
        if side is None and public and not is_type:
            side = self._side_of_redeclared(public, definitions)
        return self._side_of_nearest(deciding, asker) if side is None else side

    def _side_of_nearest(self, namesakes: list[Symbol], asker: Symbol) -> GoesAlong:
        """Goes by the nearest declaration, where each side has its own, as for two platforms."""
        codebase, path = self._codebase, asker.file.path

        def nearness(symbol: Symbol) -> tuple[bool, bool, bool, int]:
            other = symbol.file
            is_seen, may_be_seen = codebase.sees(asker.file, other), codebase.may_see(asker.file, other)
            return other is asker.file, is_seen, may_be_seen, paths.shared_depth(path, other.path)

        best = max(map(nearness, namesakes), default=None)
        side = _agreed(self._file_side(symbol) for symbol in namesakes if nearness(symbol) == best)
        return self._file_side(asker) if side is None else side

    def _side_of_redeclared(self, public: list[Symbol], definitions: list[Symbol]) -> GoesAlong:
        """Places a name that headers on both sides declare, or reports that overloads would split."""
        moved, stayed = ([one for one in public if self._file_side(one) == side] for side in (True, False))
        going, staying = ({one.signature for one in side} for side in (moved, stayed))
        if going == staying:
            return _agreed(map(self._file_side, definitions)) if definitions else True
        # The smaller set may be forward declarations from the larger.
        if staying < going:
            return True
        if going < staying:
            return None if any(one.declaration.defines for one in moved) else False
        for symbol, other in ((moved[0], stayed[0]), (stayed[0], moved[0])):
            place = self._draft.move.file(other.file.path)
            message = (
                f"the overloads of {spelled(symbol.before)} here and in {place} would be split "
                "between two namespaces; move them together, or rename one"
            )
            self._draft.report(symbol.file.path, symbol.start, "error", Code.NAMESPACE, message)
        return None

    def _side_of_operator(self, operator: Symbol) -> GoesAlong:
        """An operator is found through its operands' types, so it goes where they go."""
        if friends := self._friends.get((operator.before, operator.signature)):
            return self._side_of_nearest(friends, operator)
        names = ((*operator.statement.scope, word) for word in operator.parameter_words)
        types = (name for name in names if any(one.kind == "type" for one in self._named.get(name, [])))
        side = _agreed(self._side_of_name(name, operator) for name in types)
        if side is not None:
            return side
        twins = [one for one in self._named[operator.before] if one.signature == operator.signature]
        public = [one for one in twins if one.file.is_header]
        return self._side_of_nearest(public, operator) if public else None
