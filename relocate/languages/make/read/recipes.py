"""Reads the commands of a rule: the paths in them, and what they give to the compiler."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from relocate.core import filetypes, paths
from relocate.core.compiler_flags import Flag
from relocate.languages.make.expressions import BUILT_IN, Template
from relocate.languages.make.read.interpreter import Interpreter, Rule
from relocate.languages.make.read.rules import Rules
from relocate.traced import command_lines, tracing, values
from relocate.traced.model import Role, RootUse, Use, matching
from relocate.traced.statements import Argument
from relocate.traced.values import Value, Word

_COMPILER = re.compile(r"(?:.*[/\x03-])?(?:g?cc|[gc]\+\+|clang(?:\+\+)?|nvcc|emcc|tcc|icc)(?:-\d+)?")
_COMPILER_VARIABLE = re.compile(r"@?\w*(?:CC|CXX|COMPILE|LINK)\w{0,12}@?")
_MAKE = re.compile(r"g?make")
_TAKES_A_PROGRAM = re.compile(r"sed|g?awk|[ef]?grep|perl|find|case")
_ENDS_A_COMMAND = re.compile(r";$|^&&$|^\|\|?$")


@dataclass
class Recipe:
    roots: list[RootUse] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    # The lines that run a compiler.
    compiling: list[Template] = field(default_factory=list)
    # The directories that it goes into, and those that it makes.
    entered: list[Word] = field(default_factory=list)
    made: list[Word] = field(default_factory=list)
    names_its_target: bool = False


class RecipeReader:
    def __init__(self, make: Interpreter, rules: Rules) -> None:
        self._make, self._rules, self._model = make, rules, make.model
        self._recipes: dict[Rule, Recipe] = {}
        self._roots: dict[tuple[object, ...], Use | None] = {}

    def of(self, rule: Rule) -> Recipe:
        if rule not in self._recipes:
            recipe = self._recipes[rule] = Recipe()
            targets = values.bounded(
                word for word in rule.targets if "%" not in word.text and word.text[0] != "."
            )
            with self._make.bound({**rule.locals, "@": (targets or (values.unknown("@"),),)}):
                for line in rule.statement.recipe:
                    self._read_line(recipe, line, rule.argument)
        return self._recipes[rule]

    def _read_line(self, recipe: Recipe, line: Template, argument: Argument) -> None:
        value = self._expand(line, 0)
        words = values.words(value)
        if any(
            _COMPILER.fullmatch(w.text) or _COMPILER_VARIABLE.fullmatch(tracing.unknown_start(w))
            for w in words
        ):
            recipe.compiling.append(line)
        recipe.names_its_target |= any(word.text.startswith(("-o", "-Fo", "/Fo")) for word in words)
        self.read(value, argument, recipe)

    def _expand(self, line: Template, start: int) -> Value:
        """With the variable of each `for` standing for any of its words."""
        found: list[values.Slot] = []
        for index in range(start, len(line.groups)):
            found += self._make.expand_group(line.groups[index])
            texts = [slot[0].text for slot in found] if found and found[-1][0].text == "do" else []
            loops = [at for at in range(len(texts) - 2) if texts[at] == "for" and texts[at + 2] == "in"]
            if loops and len(self._make.locals) < 20:
                items = values.words(tuple(found[loops[-1] + 3 : -1]))
                slot = values.bounded(piece for item in items for piece in command_lines.pieces(item))
                with self._make.bound({"$" + texts[loops[-1] + 1]: (slot or (values.unknown(),),)}):
                    return (*found, *self._expand(line, index + 1))
        return tuple(found)

    def read(self, value: Value, argument: Argument, recipe: Recipe | None = None) -> Recipe:
        """Record the paths of a command line, or of a list of flags."""
        recipe, base, rest = recipe or Recipe(), self._make.base, list(value)
        while rest:
            count = len(list(takewhile(lambda slot: not _ENDS_A_COMMAND.search(slot[0].text), rest))) + 1
            base = self._read_command(tuple(rest[:count]), base, argument, recipe)
            del rest[:count]
        return recipe

    def _read_command(self, command: Value, base: Word, argument: Argument, recipe: Recipe) -> Word:
        """Returns the directory in which the next command runs."""
        program, previous, start, is_quoted = "", "", base, False
        for slot, found in command_lines.with_flags(command):
            words = [each.word for each in found]
            if any(each.flag for each in found):
                self._read_flags(found, len(slot) > 1, start, argument, recipe)
            elif previous == "cd" or (previous == "-C" and _MAKE.fullmatch(program)):
                start = self._enter(words, start, argument, recipe)
                base = start if previous == "cd" else base
            elif program == "mkdir":
                recipe.made += words
            quotes = len(re.findall("['\"]", slot[0].text))
            is_program = bool(_TAKES_A_PROGRAM.fullmatch(program)) and (is_quoted or quotes or len(found) > 1)
            is_quoted ^= bool(quotes % 2)
            is_text = is_program or program in ("echo", "printf")
            if not is_text and previous not in ("cd", "-C") and argument.command.path != BUILT_IN:
                plain = (
                    each.word
                    for each in found
                    if not each.flag and not each.word.text.startswith("-") and not _is_the_target(each.word)
                )
                recipe.uses += filter(
                    None,
                    (
                        self._rules.record(word, argument, start)
                        for word in self._with_matches(plain, start, argument)
                    ),
                )
            previous = words[0].text.lstrip("@+") if words else previous
            if not program and previous not in ("do", "then", "else", "set", "exec", values.UNKNOWN):
                program = paths.name(previous)
        return base

    def _with_matches(self, words: Iterable[Word], base: Word, argument: Argument) -> Iterator[Word]:
        """The shell expands a pattern for sources."""
        for word in words:
            is_glob = "*" in word.text and base is self._make.base and filetypes.is_c_family(word.text)
            is_found = is_glob and matching(self._model.tree, self._make.path_of(word) or "..")
            yield from self._make.glob(word, argument) if is_found else [word]

    def _enter(self, words: list[Word], base: Word, argument: Argument, recipe: Recipe) -> Word:
        for word in words:
            self._make.enter_directory(word, base, argument)
        recipe.entered += words
        return values.rooted(words[0], base) if len(words) == 1 else values.unknown()

    def _read_flags(
        self,
        found: list[command_lines.FlagWord],
        is_conditional: bool,
        base: Word,
        argument: Argument,
        recipe: Recipe,
    ) -> None:
        for word, flag, flag_word in found:
            written = list(tracing.literals(flag_word or word))
            if flag is None or not written:
                continue
            # Many recipes pass the same flag, so it counts as used where it is written.
            key = (word.text, base.text, *written, *tracing.literals(word))
            if key not in self._roots:
                self._roots[key] = self._record_flag(word, flag, base, written[0].argument)
            if flag.is_root and (use := self._roots[key]):
                recipe.roots.append(RootUse(use, flag_word or word, is_conditional, flag is Flag.QUOTE_ROOT))

    def _record_flag(self, word: Word, flag: Flag, base: Word, argument: Argument) -> Use | None:
        if flag.is_root:
            return self._model.use(word, base, argument, Role.SEARCH_ROOT)
        if flag is Flag.LIBRARY_DIRECTORY:
            self._make.enter_directory(word, base, argument)
            return None
        return self._rules.record(word, argument, base, is_file=True)


def _is_the_target(word: Word) -> bool:
    """`$@`, which has been recorded with its rule; or `$@/$@`, which would mix a rule's several targets."""
    written = (site.argument.raw for site in tracing.substitutions(word))
    return any(text == b"$@" or text.count(b"$@") > 1 for text in written)
