"""CMake's control flow, run statically: both sides of every branch that could go either way."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from relocate.core import limits
from relocate.languages.cmake import documents
from relocate.languages.cmake.evaluation import computed_code, conditions, loops
from relocate.languages.cmake.evaluation.commands import HANDLERS, handler_of
from relocate.languages.cmake.evaluation.expansion import Arg, flatten
from relocate.languages.cmake.evaluation.purity import pure_inputs
from relocate.languages.cmake.evaluation.recording import record_assigned
from relocate.languages.cmake.evaluation.scope import Changes, Scope
from relocate.languages.cmake.evaluation.signatures import is_ignored
from relocate.languages.cmake.evaluation.state import State
from relocate.languages.cmake.model import Directory, with_condition
from relocate.languages.cmake.syntax import Block, Clause, Node
from relocate.traced import values
from relocate.traced.statements import Argument, Command
from relocate.traced.values import Value, Word

_WITH_SUBCOMMAND = frozenset({"file", "list", "string"})
_LONG_CALL = 16
_ARGUMENTS_IN_A_UNIT = 16


class Jump(Enum):
    RETURN = auto()
    BREAK = auto()
    CONTINUE = auto()


class Skipped(NamedTuple):
    """Code that has not run, and what it would have seen."""

    directory: Directory
    scope: Scope
    macro_arguments: dict[str, Value]
    call: Command | None


@dataclass
class _LongCall:
    length: int
    args: set[Arg] = field(default_factory=set)
    seen: set[str] = field(default_factory=set)


@lru_cache(maxsize=256)
def _numbered_arguments(count: int) -> list[str]:
    return [f"ARGV{index}" for index in range(count)]


class Interpreter:
    def __init__(self, state: State) -> None:
        self.state = state
        self._definitions: dict[str, list[Clause]] = {}
        self._active: Counter[object] = Counter()
        self._ran: set[Clause] = set()
        # Each clause that has run or been skipped, and those of the latest call.
        self._met: set[Clause] = set()
        self._just_ran: set[Clause] = set()
        self._just_skipped: set[Clause] = set()
        self._skipped: dict[Clause, Skipped] = {}
        self._loop_results: dict[tuple[object, ...], Changes] = {}
        # Those that the innermost call has made, or else the code outside any.
        self._long_calls: dict[Command, _LongCall] = {}
        self._depth = self._work = 0
        # Code is not run once the work has passed this.
        self._most_work = limits.CMAKE_WORK
        # These count the changes to the definitions, and the code that is run from elsewhere.
        self._generation = self._files_entered = 0
        # Conditions are decided only in functions and loops. Elsewhere the user's options rule.
        self._deciding = False
        # Has the innermost loop met a break() or return() that it may or may not have taken?
        self._may_have_left = False
        self._control: dict[str, Callable[[Command, list[Arg]], Jump | None]] = {
            "cmake_language": self._cmake_language,
            "return": self._return,
            "break": lambda command, args: Jump.BREAK,
            "continue": lambda command, args: Jump.CONTINUE,
        }

    def _run_skipped(self) -> None:
        """Every branch counts, even one that no call in this project takes."""
        state = self.state
        state.speculative = True
        while self._skipped:
            clause, skipped = self._skipped.popitem()
            if clause not in self._ran:
                state.directory, state.scope, state.macro_arguments, state.call = skipped
                self._run_under("never", clause)
        state.speculative, state.macro_arguments, state.call = False, {}, None

    def _skip(self, clause: Clause, unknown_names: Iterable[str] = ()) -> None:
        self._just_skipped.add(clause)
        if clause not in self._met:
            self._met.add(clause)
            state, scope = self.state, Scope(self.state.scope)
            scope.supply({name: values.single(values.unknown(name)) for name in unknown_names})
            self._skipped[clause] = Skipped(state.directory, scope, state.macro_arguments, state.call)

    def _run_clause(self, clause: Clause) -> Jump | None:
        if clause not in self._just_ran:
            self._just_ran.add(clause)
            self._ran.add(clause)
            self._met.add(clause)
        return self._run(clause.body)

    def _run(self, nodes: list[Node]) -> Jump | None:
        if nodes and (self._depth >= limits.CMAKE_NESTING or self._work > self._most_work):
            first = nodes[0].head if isinstance(nodes[0], Block) else nodes[0]
            too_deep = self._depth >= limits.CMAKE_NESTING
            self.state.found.bounds_reached[first] = "it nests too deeply" if too_deep else "it runs too long"
            return None
        self._depth += 1
        self._work += len(nodes)
        jump = None
        for node in nodes:
            jump = self._run_command(node) if isinstance(node, Command) else self._run_block(node)
            # What follows a return at the top of a file is still edited with the rest.
            if jump and self._deciding:
                break
        self._depth -= 1
        return jump if self._deciding else None

    def _run_command(self, command: Command) -> Jump | None:
        name, state = command.name, self.state
        if is_ignored(name) and name not in self._definitions:
            state.found.prose.update(command.arguments)
            return None
        if self._deciding:
            state.found.repeated.add(command)
        args = state.expand(command)
        self._work += len(args) // _ARGUMENTS_IN_A_UNIT
        return self._dispatch(name, command, args)

    def _dispatch(self, name: str, command: Command, args: list[Arg]) -> Jump | None:
        if name in self._definitions and not (
            self._active[name] and (name in HANDLERS or name in self._control)
        ):
            return self._call(name, command, args)
        name = name.lstrip("_")  # how an override calls the command that it replaced
        try:
            if name in self._control:
                return self._control[name](command, args)
            if name in _WITH_SUBCOMMAND:
                name, args = f"{name} {args[0].text}", args[1:]
            handler_of(name)(self.state, name, args)
        except IndexError:  # too few arguments, which CMake itself would reject on this branch
            pass
        return None

    def _run_block(self, block: Block) -> Jump | None:
        clause = block.clauses[0]
        kind = clause.head.name
        if kind == "if":
            return self._run_if(block)
        if kind == "foreach":
            return self._run_foreach(clause)
        if kind == "while":
            return self._run_loop(clause, self._while_turns(clause.head))
        args = self.state.expand(block.head)
        if kind == "block":
            return self._run_scoped(clause, args)
        if args:
            name = args[0].text.lower()
            self._generation += 1
            self._files_entered += 1
            others = [known for known in self._definitions.get(name, []) if known is not clause]
            self._definitions[name] = [*others[-2:], clause] if self.state.conditions else [clause]
            self._skip(clause, [*(arg.text for arg in args[1:]), "ARGN", "ARGV", "ARGV0", "ARGV1", "ARGC"])
        return None

    def _run_under(self, condition: str, clause: Clause) -> Jump | None:
        state, outer = self.state, self.state.conditions
        state.conditions = with_condition(outer, condition)
        jump = self._run_clause(clause)
        state.conditions = outer
        return jump

    def _test(self, head: Command) -> bool | None:
        if head.name == "else":
            return True
        if self._deciding:
            self.state.found.repeated.add(head)
        return conditions.evaluate(self.state, self.state.expand(head), self._deciding)

    def _run_if(self, block: Block) -> Jump | None:
        scope = self.state.scope
        outcomes: list[Changes] = []
        jumps: list[Jump | None] = []
        settled = False
        for number, clause in enumerate(block.clauses, 1):
            verdict = False if settled else self._test(clause.head)
            if verdict is False:
                self._skip(clause)
                continue
            settled = verdict is True
            if settled and not outcomes:
                for later in block.clauses[number:]:
                    self._skip(later)
                return self._run_clause(clause)
            scope.begin_branch()
            jumps.append(self._run_under(clause.label, clause))
            outcomes.append(scope.end_branch())
        if any(outcomes):
            scope.join(outcomes if settled else [*outcomes, {}])
        if settled and jumps.count(jumps[0]) == len(jumps):
            return jumps[0]
        self._may_have_left |= Jump.BREAK in jumps or Jump.RETURN in jumps
        return None

    def _run_foreach(self, clause: Clause) -> Jump | None:
        """Wrappers run the same loop over the same long list for each target, so reuse the result."""
        state, pure = self.state, pure_inputs(clause)
        if pure is None:
            return self._run_loop(clause, loops.foreach(state, clause.head))
        inputs = (clause, pure.reads_directory and state.directory, *map(state.lookup, pure.variables))
        changes = self._loop_results.get(inputs)
        if changes is None:
            state.scope.begin_branch()
            self._run_loop(clause, loops.foreach(state, clause.head))
            changes = self._loop_results[inputs] = state.scope.end_branch()
        state.scope.join([changes])
        return None

    def _run_loop(self, clause: Clause, turns: loops.Turns) -> Jump | None:
        state, outer = self.state, (self._deciding, self._may_have_left)
        self._deciding, self._may_have_left = True, False
        unspent = self._bound_work(limits.CMAKE_STATEMENT_WORK)
        jump = None
        for count, is_certain in enumerate(turns):
            is_endless = self._may_have_left and clause.head.name == "while"
            most = limits.CMAKE_ENDLESS_TURNS if is_endless else limits.CMAKE_LOOP_TURNS
            if count >= most or self._work > self._most_work:
                state.found.bounds_reached[clause.head] = "a loop runs too long"
                break
            if is_certain:
                jump = self._run_clause(clause)
            else:
                state.scope.begin_branch()
                self._run_under("?", clause)
                changes = state.scope.end_branch()
                if not changes and not clause.reads_its_variable:
                    break  # every further turn would be the same
                state.scope.join([changes, {}])
            if jump in (Jump.BREAK, Jump.RETURN):
                break
        turns.close()
        self._most_work += unspent
        self._deciding, self._may_have_left = outer
        self._skip(clause, clause.parameters[:1])
        return jump if jump is Jump.RETURN else None

    def _bound_work(self, allowance: int) -> int:
        """Allow no more than this from here on. Returns what to add to `_most_work` to lift the bound."""
        excess = max(self._most_work - self._work - allowance, 0)
        self._most_work -= excess
        return excess

    def _while_turns(self, head: Command) -> loops.Turns:
        while verdict := self._test(head):
            yield True
        if verdict is None:
            yield False

    def _run_scoped(self, clause: Clause, args: list[Arg]) -> Jump | None:
        state, words = self.state, [arg.text for arg in args]
        if "POLICIES" in words and "VARIABLES" not in words:
            return self._run_clause(clause)
        outer, state.scope = state.scope, Scope(state.scope)
        jump = self._run_clause(clause)
        self._propagate(words)
        state.scope.close()
        state.scope = outer
        return jump

    def _propagate(self, words: list[str]) -> None:
        if "PROPAGATE" not in words:
            return
        for name in words[words.index("PROPAGATE") + 1 :]:
            self.state.scope.set_in_parent(name, self.state.variable(name) or ())

    def _return(self, _: Command, args: list[Arg]) -> Jump:
        self._propagate([arg.text for arg in args])
        return Jump.RETURN

    def _call(self, name: str, command: Command, args: list[Arg]) -> Jump | None:
        state = self.state
        if len(args) > _LONG_CALL and state.conditions and self._adds_nothing(command, args):
            return None
        record_assigned(state, args)
        # A recursion whose end cannot be decided would multiply at every level.
        if self._active[name] >= (
            2 if "?" in state.conditions or state.speculative else limits.CMAKE_RECURSION
        ):
            state.found.bounds_reached.setdefault(command, "a function calls itself too deeply")
            return None
        if state.call:
            return self._run_definitions(name, command, args)
        state.found.call_conditions[command] = state.conditions
        return self._run_outermost(name, command, args)

    def _run_outermost(self, name: str, command: Command, args: list[Arg]) -> Jump | None:
        unspent = self._bound_work(limits.CMAKE_STATEMENT_WORK)
        jump = self._run_definitions(name, command, args)
        self._most_work += unspent
        return jump

    def _run_definitions(self, name: str, command: Command, args: list[Arg]) -> Jump | None:
        state = self.state
        outer = state.call, state.macro_arguments, self._deciding, self._long_calls
        state.call, self._deciding, self._long_calls = state.call or command, True, {}
        self._active[name] += 1
        definitions, jump = self._definitions[name], None
        if len(definitions) == 1:
            jump = self._invoke(definitions[0], args)
        else:
            outcomes = []
            for definition in definitions:
                state.scope.begin_branch()
                self._invoke(definition, args)
                outcomes.append(state.scope.end_branch())
            state.scope.join(outcomes)
        self._active[name] -= 1
        state.call, state.macro_arguments, self._deciding, self._long_calls = outer
        return jump

    def _adds_nothing(self, command: Command, args: list[Arg]) -> bool:
        """A loop whose count is unsure passes an ever longer list on, once for each item."""
        last = self._long_calls.setdefault(command, _LongCall(len(args)))
        fresh = {arg.text for arg in set(args) - last.args} - last.seen
        last.args = set(args)
        is_repeat = bool(last.seen) and not any("/" in text or "." in text for text in fresh)
        last.seen |= fresh
        if "?" in self.state.conditions:
            return is_repeat
        # On a turn that is sure to happen, it is left out only once the list is long, and that is told.
        earlier, last.length = last.length, len(args)
        if is_repeat and len(args) > max(earlier, limits.CMAKE_GROWING_CALL):
            self.state.found.bounds_reached.setdefault(command, "a loop passes on an ever longer list")
            return True
        return False

    def _invoke(self, definition: Clause, args: list[Arg]) -> Jump | None:
        state = self.state
        names, given = definition.parameters[1:], [arg.value for arg in args]
        bound = dict.fromkeys(names, values.UNKNOWN_VALUE)
        bound.update(zip(names, given, strict=False))
        bound.update(zip(_numbered_arguments(len(args)), given, strict=True))
        bound["ARGV"], bound["ARGN"] = flatten(args), flatten(args[len(names) :])
        bound["ARGC"] = values.constant(str(len(args)))
        if definition.head.name == "macro":
            state.macro_arguments = bound
            return self._run_clause(definition)
        outer, state.scope, state.macro_arguments = state.scope, Scope(state.scope), {}
        home = values.anchored(definition.head.path, holder=True)
        state.scope.supply(bound | {"CMAKE_CURRENT_FUNCTION_LIST_DIR": values.single(home)})
        self._run_clause(definition)
        state.scope.close()
        state.scope = outer
        return None

    def _run_code(self, code: Word, host: Argument) -> Jump | None:
        self._files_entered += 1
        if self._active[host]:
            return None
        self._active[host] += 1
        jump = self._run(computed_code.parse(code, host))
        self._active[host] -= 1
        return jump

    def _cmake_language(self, command: Command, args: list[Arg]) -> Jump | None:
        words = [arg.text for arg in args]
        if words[:2] == ["EVAL", "CODE"]:
            pieces = (
                piece for arg in args[2:] for piece in (documents.as_text(arg.value), values.fixed(" "))
            )
            return self._run_code(documents.pasted(pieces), args[2].node)
        if "CALL" not in words:
            return None
        at = words.index("CALL")
        self._files_entered += 1
        return self._dispatch(words[at + 1].lower(), command, args[at + 2 :])
