"""Runs the statements of a makefile, as make does before it builds anything."""

import re
from dataclasses import dataclass
from functools import partial

from relocate.core import limits, paths
from relocate.core.patterns import has_wildcard
from relocate.core.references import Gap
from relocate.languages.make import syntax
from relocate.languages.make.expressions import BUILT_IN, Call, Template, Variable
from relocate.languages.make.read import functions
from relocate.languages.make.read.expansion import Expander
from relocate.languages.make.read.variables import Assigned, Locals, given, templates
from relocate.traced import command_lines, values
from relocate.traced.model import Model, Role
from relocate.traced.statements import Argument
from relocate.traced.values import Value, Word

# Kbuild's CFLAGS_a.o and KASAN_SANITIZE_a.o
_SETTING_OF_AN_OBJECT = re.compile(r"(?:[A-Z_]*|[^_]*)_(?=.*\.o$)")
_PERCENT = values.fixed("%")


@dataclass(eq=False)
class Rule:
    statement: syntax.Rule
    targets: list[Word]
    pattern: Word | None
    prerequisites: list[Word]
    locals: Locals

    @property
    def argument(self) -> Argument:
        return self.statement.targets.argument

    @property
    def is_built_in(self) -> bool:
        return self.argument.command.path == BUILT_IN


class Interpreter(Expander):
    def __init__(self, model: Model, base: Word) -> None:
        super().__init__(model, base)
        self.rules: list[Rule] = []
        # The pattern and the directory of each `vpath`.
        self.vpaths: list[tuple[str, Word]] = []
        # Words that must stay like those that they are compared with, such as a filter's.
        self.compared: list[tuple[Word, Argument]] = []
        # What `$(shell)` runs.
        self.commands: list[tuple[list[Word], Argument]] = []
        # By the name of the unknown word that stands for it, the sources that one of those may list.
        self.listings: dict[str, tuple[list[Word], Argument]] = {}
        self.exported: set[str] = set()
        self.files: list[str] = []
        # The directory whose files it may include. None for no file at all.
        self.includes_within: str | None = ""
        self.lacks_a_file = False
        self._including: list[str] = []
        self._matches: dict[tuple[Argument, str], list[Word]] = {}

    def set(self, name: str, word: Word) -> None:
        self.variables.defined[name] = given(values.single(word))
        self.forget()

    def read(self, path: str) -> None:
        if path in self._including or len(self._including) > limits.BUILD_NESTING:
            return
        self.model.files_read.add(path)
        self.files.append(path)
        self._including.append(path)
        self.enter(path)
        self.run(syntax.parse(path, self.model.tree.text(path)))
        self._including.pop()
        if self._including:
            self.enter(self._including[-1])

    def enter(self, path: str) -> None:
        """The statements that follow are in this file."""
        self.variables.defined["MAKEFILE_LIST"] = given(
            tuple((values.anchored(each),) for each in self._including)
        )
        self.forget()

    def run(self, statements: list[syntax.Statement]) -> None:
        for statement in statements:
            if isinstance(statement, syntax.Assignment):
                self._assign(statement)
            elif isinstance(statement, syntax.Rule):
                self._add_rule(statement)
            elif isinstance(statement, syntax.Directive):
                self._obey(statement)
            else:
                branches = statement.branches + [[]] * (not statement.has_else)
                self.variables.branch(partial(self._run_branch, branch) for branch in branches)
                self.forget()

    def _run_branch(self, statements: list[syntax.Statement]) -> None:
        self.forget()
        self.run(statements)

    def _assign(self, statement: syntax.Assignment) -> None:
        for name in self.words(statement.name)[: limits.ALTERNATIVES]:
            self.exported.update([name.text] * statement.is_exported)
            if setting := _SETTING_OF_AN_OBJECT.match(name.text):
                self.compared.append(
                    (command_lines.without_start(name, setting.end()), statement.name.argument)
                )
            if statement.targets or values.UNKNOWN in name.text:  # it holds only sometimes
                self.variables.branch([partial(self._define, name.text, statement), lambda: None])
            else:
                self._define(name.text, statement)
        if statement.targets:
            self.compared += [(word, statement.targets.argument) for word in self.words(statement.targets)]
        self.forget()

    def _define(self, name: str, statement: syntax.Assignment) -> None:
        operator, earlier = statement.operator, self.variables.defined.get(name, ())
        if operator == "?=" and earlier and isinstance(earlier[0], Assigned):
            return
        is_simple = bool(earlier) and isinstance(earlier[0], Assigned) and earlier[0].value is not None
        value = None
        if operator.startswith(":") or (operator == "+=" and is_simple):
            value = self.expand(statement.value)
        elif operator == "!=":
            value = self.call(Call("shell", [statement.value], statement.value.argument, (0, 0)))
        share = Assigned(statement, value, self.locals)
        if operator == "?=" and earlier:
            self.variables.branch([partial(self.variables.defined.update, {name: (share,)}), lambda: None])
        else:
            self.variables.defined[name] = (*earlier, share) if operator == "+=" else (share,)

    def _add_rule(self, statement: syntax.Rule) -> None:
        pattern = next(iter(self.words(statement.pattern)), None) if statement.pattern else None
        prerequisites = [
            found
            for word in self.words(statement.prerequisites)
            if word.text != "|"
            for found in (self.glob(word, statement.targets.argument) if "*" in word.text else [word])
        ]
        self.rules.append(Rule(statement, self.words(statement.targets), pattern, prerequisites, self.locals))

    def _obey(self, directive: syntax.Directive) -> None:
        words, argument = self.words(directive.words), directive.words.argument
        if directive.name == "export":
            self.exported.update([word.text for word in words] or ["%"])
        elif directive.name == "vpath":
            self.vpaths += [
                (words[0].text, part) for word in words[1:] for part in command_lines.pieces(word)
            ]
        elif directive.name.endswith("include"):
            for word in words:
                for file in self.glob(word, argument) if has_wildcard(word.text) else [word]:
                    self._include(file, argument, is_needed=directive.name == "include")

    def _include(self, word: Word, argument: Argument, is_needed: bool) -> None:
        path = values.to_path(values.rooted(word, self.base).text) or ""
        for tail in ("", ".in"):
            if path + tail in self.model.tree and (
                use := self.model.use(word, self.base, argument, tail=tail)
            ):
                use.is_needed = is_needed and not use.is_matched
                if self.includes_within is not None and paths.is_within(use.path, self.includes_within):
                    self.read(use.path)
                    return
        self.lacks_a_file |= is_needed

    def glob(self, word: Word, argument: Argument) -> list[Word]:
        """A name with no wildcard finds itself, and an untracked file may be there too."""
        if not has_wildcard(word.text):
            self.compared.append((word, argument))
            return [word]
        if (argument, word.text) not in self._matches:
            self._matches[argument, word.text] = self.model.glob(word, self.base, argument)
        return self._matches[argument, word.text]

    def call(self, call: Call) -> Value:
        function, needed = functions.FUNCTIONS.get(call.function, (None, 0))
        return function(self, call) if function and len(call.arguments) >= needed else values.UNKNOWN_VALUE

    def replace_endings(self, variable: Variable, value: Value) -> Value:
        old, new = (next(iter(self.words(side)), values.EMPTY) for side in variable.replacement or ())
        if "%" in old.text:
            self.compared.append((old, variable.argument))
            return functions.substitute(self, value, old, new)
        return functions.substitute(self, value, values.concat(_PERCENT, old), values.concat(_PERCENT, new))

    def arguments_of(self, call: Call) -> Locals:
        found = {str(index): self.expand(argument) for index, argument in enumerate(call.arguments)}
        return dict.fromkeys("123456789", ()) | found

    def evaluate(self, call: Call) -> Value:
        """`eval` of a variable or a call runs the text that defines it, with its origins."""
        first, last = call.arguments[0], call.arguments[-1]
        only = first.groups[0][0] if first is last and [len(group) for group in first.groups] == [1] else None
        if isinstance(only, Call) and only.function == "call":
            with self.bound(self.arguments_of(only)):
                self._run_definitions(only.arguments[0])
        elif isinstance(only, Variable):
            self._run_definitions(only.name)
        else:
            self._run_text(first.argument, last.argument.end)
        return ()

    def _run_definitions(self, name: Template) -> None:
        for word in self.words(name):
            self.used.add(word.text)
            for body in templates(self.variables.defined.get(word.text)):
                self._run_text(body.argument, body.argument.end)

    def _run_text(self, argument: Argument, end: int) -> None:
        command = argument.command
        if len(self._including) > limits.BUILD_NESTING // 2:
            self.model.gaps.append(Gap(argument.at, "its calls of eval are nested too deeply"))
            return
        self._including.append(command.path)
        self.run(syntax.parse(command.path, command.text, (argument.start, end)))
        self._including.pop()

    def path_of(self, word: Word, base: Word | None = None) -> str | None:
        """None if it is unknown, or not in the tree."""
        path = values.to_path(values.rooted(word, base or self.base).text)
        return None if path is None or values.UNKNOWN in path or paths.is_outside(path) else path

    def enter_directory(self, word: Word, base: Word, argument: Argument) -> None:
        """Record a directory in which make runs. It follows its makefile."""
        path, tree = self.path_of(word, base), self.model.tree
        if path is None or not tree.is_directory(path):
            return
        names = ("Makefile.am", "GNUmakefile", "Kbuild", "Makefile", "makefile", "Makefile.in")
        name = next((name for name in names if paths.child(path, name) in tree), None)
        self.model.use(word, base, argument, Role.FILE if name else Role.DIRECTORY, f"/{name}" * bool(name))
