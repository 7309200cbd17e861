"""Which calls are recorded, and which are replayed."""

from collections import Counter
from contextlib import suppress

from relocate.core import limits
from relocate.core.focus import Focus
from relocate.core.memory import Memory
from relocate.languages.cmake.evaluation.expansion import Arg
from relocate.languages.cmake.evaluation.interpreter import Interpreter, Jump
from relocate.languages.cmake.evaluation.remembering import summaries
from relocate.languages.cmake.evaluation.remembering.code import Code, code_of, digest, text_of
from relocate.languages.cmake.evaluation.remembering.encoding import Unrepeatable
from relocate.languages.cmake.evaluation.remembering.summaries import Call, SlotTexts, Summary
from relocate.languages.cmake.evaluation.remembering.watching import Watch, extent
from relocate.languages.cmake.evaluation.scope import is_for_parent
from relocate.languages.cmake.evaluation.state import State
from relocate.languages.cmake.focusing import is_in_focus
from relocate.languages.cmake.model import SummarisedCall
from relocate.languages.cmake.syntax import Clause
from relocate.traced.statements import Command


class RememberingInterpreter(Interpreter):
    def __init__(self, state: State, focus: Focus, memory: Memory) -> None:
        super().__init__(state)
        self._focus, self._memory = focus, memory
        self._call_counts: Counter[Clause] = Counter()
        self._codes: dict[tuple[str, int], Code | None] = {}
        self._slot_texts = SlotTexts()
        self._directory_digests: dict[tuple[object, ...], str] = {}
        # A wide focus with no files is that of a reading made ahead, which a narrow one may follow.
        self._may_remember = focus.is_narrow or not focus.files
        # Did a function's last call do too much to be summarised whole? The calls that it makes are, instead.
        self._was_large: dict[Clause, bool] = {}
        self._large_from = 0

    def _run_definitions(self, name: str, command: Command, args: list[Arg]) -> Jump | None:
        state, definition, start = self.state, self._definitions[name][-1], self._work
        if state.call is None:
            self._large_from = start + (0 if self._was_large.get(definition) else limits.CMAKE_LARGE_CALL)
        elif not self._may_remember or start < self._large_from:
            return super()._run_definitions(name, command, args)
        self._call_counts[definition] += 1
        if self._is_worth_remembering(definition) and (code := self._code(name)):
            call = Call(state, command, args, code, self._slot_texts)
            key = self._key(call)
            jump = (
                None if self._focus.is_narrow and self._replay(call, key) else self._record(name, call, key)
            )
        else:
            jump = super()._run_definitions(name, command, args)
        self._was_large[definition] = self._work - start > limits.CMAKE_LARGE_CALL
        return jump

    def _is_worth_remembering(self, definition: Clause) -> bool:
        is_frequent = self._call_counts[definition] > limits.CMAKE_CALLS_BEFORE_REMEMBERING
        return (
            self._may_remember
            and is_frequent
            and not self._was_large.get(definition)
            and not self.state.speculative
        )

    @property
    def _shelf(self) -> str:
        """Every checkout of a project shares it."""
        directory = self.state.directory
        return f"cmake {directory.top.project_name} {directory.list_file}"

    def _code(self, name: str) -> Code | None:
        if (name, self._generation) not in self._codes:
            self._codes[name, self._generation] = code_of(name, self._definitions, self.state.snapshot)
        return self._codes[name, self._generation]

    def _key(self, call: Call) -> str:
        """Of the inputs that every call has."""
        state, numbers = self.state, {node: number for number, node in enumerate(call.command.arguments)}
        args = (f"{numbers.get(arg.node)} {self._slot_texts.of(arg.value)}" for arg in call.args)
        where = call.command.path, self._directory_digest(), f"{sorted(state.conditions)} {bool(state.call)}"
        return digest(call.code.digest, text_of(call.command), *where, str(sorted(state.policies.old)), *args)

    def _directory_digest(self) -> str:
        directory = self.state.directory
        if (now := extent(directory)) not in self._directory_digests:
            self._directory_digests[now] = digest(*directory.inherited())
        return self._directory_digests[now]

    def _replay(self, call: Call, key: str) -> bool:
        for stored in self._memory.recall(self._shelf, key):
            summary = Summary(*stored)
            if (inputs := summaries.inputs_if_unchanged(call, summary)) is None:
                continue
            footprint = summaries.footprint(summary, inputs, key)
            ran, skipped = call.code.unmasked(summary.ran), call.code.unmasked(summary.skipped)
            # The first call to meet a clause must run: only so is that clause's text understood.
            if not ran <= self._ran or not skipped <= self._met or is_in_focus(footprint, self._focus):
                return False
            if self._work + summary.work > self._most_work:
                return False
            uses = summaries.replay(call, summary, inputs)
            self.state.found.summarised.append(SummarisedCall(footprint, uses, [], is_replayed=True))
            self._work += summary.work
            return True
        return False

    def _record(self, name: str, call: Call, key: str) -> Jump | None:
        state, scope, watch = self.state, self.state.scope, Watch()
        earlier, work = (len(self._ran), len(self._met), self._files_entered), self._work
        self._just_ran.clear()
        self._just_skipped.clear()
        scope.names_read.clear()
        scope.begin_branch()
        self._may_remember = False  # one watch at a time
        with watch.over(state):
            jump = super()._run_definitions(name, call.command, call.args)
        self._may_remember = True
        assigned = {variable: scope.get(variable) for variable in scope.set_in_branch()}
        scope.end_branch()
        # A macro can return, or set a parent's variable, in the name of its caller.
        leaves_scope = jump is not None or any(map(is_for_parent, assigned))
        if (
            watch.is_repeatable
            and not leaves_scope
            and earlier == (len(self._ran), len(self._met), self._files_entered)
        ):
            course = call.code.mask(self._just_ran), call.code.mask(self._just_skipped), self._work - work
            with suppress(Unrepeatable):
                summary, inputs = summaries.summarise(call, watch, set(scope.names_read), assigned, course)
                self._memory.remember(self._shelf, key, list(summary))
                notes = watch.notes["uses"], list(watch.notes["assigned"])
                state.found.summarised.append(
                    SummarisedCall(summaries.footprint(summary, inputs, key), *notes)
                )
        for variable, value in assigned.items():
            scope.set(variable, value)
        return jump
