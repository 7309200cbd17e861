"""Goes through the rules and variables of one run of make, for its paths and its units."""

import re
from collections.abc import Iterable, Iterator

from relocate.core import filetypes, paths
from relocate.core.build import Known, Unit
from relocate.core.codes import Code
from relocate.core.references import Fault
from relocate.core.side_tasks import is_side_task, only_checks
from relocate.languages.make.read.interpreter import Interpreter, Rule
from relocate.languages.make.read.model import MakeModel
from relocate.languages.make.read.recipes import RecipeReader
from relocate.languages.make.read.rules import Rules, is_object, key
from relocate.languages.make.read.variables import templates
from relocate.traced import command_lines, tracing, values
from relocate.traced.model import Role, RootUse, Target, Use, as_match
from relocate.traced.statements import Argument
from relocate.traced.values import Word

_FLAGS_VARIABLE = re.compile(r"(?i)inc|cppflags|c(?:xx)?flags")
_MAKES_ITS_DIRECTORY = re.compile(rb"\$\$?[({](?:@D|dir\s)|dirname")

# A source, and the rule that compiles it.
Compilation = tuple[Use, Rule]


class TargetReader:
    def __init__(self, make: Interpreter, model: MakeModel) -> None:
        self._make, self._model = make, model
        self.rules = Rules(make, model)
        self.recipes = RecipeReader(make, self.rules)
        self._prerequisites: dict[Rule, list[tuple[Word, Use | None]]] = {}
        self._static_targets: list[Use] = []

    def read_rules(self) -> None:
        make, model = self._make, self._model
        for rule in [rule for rule in make.rules if not rule.is_built_in]:
            is_named_so = bool(rule.targets) and all(is_side_task(word.text) for word in rule.targets)
            if is_named_so or only_checks(rule.argument.command.text[slice(*rule.statement.at[1:])]):
                self._read_side_task(rule)
            else:
                self._read_rule(rule)
        self._read_directories_as_targets()
        self._read_idle_patterns()
        for _, directory in self.rules.vpaths:
            written = tracing.last_literal(directory)
            # One that is taken from a file's path follows that file.
            if written and not filetypes.is_c_family(written.text) and make.path_of(directory) is not None:
                model.use(directory, make.base, written.argument)

    def _read_side_task(self, rule: Rule) -> None:
        """Its variables may also feed the rules of a file that could not be read."""
        make, first, used = self._make, len(self._model.uses), set(self._make.used)
        self._read_rule(rule)
        for use in self._model.uses[first:]:
            use.is_side_task = use.role is not Role.SEARCH_ROOT
        if make.lacks_a_file:
            make.used = used
            make.forget()

    def _read_rule(self, rule: Rule) -> None:
        record, argument = self.rules.record, rule.argument
        is_special = any(re.fullmatch(r"\.[A-Z_]+", word.text) for word in rule.targets)
        self._prerequisites[rule] = [
            (word, record(word, argument, is_file=not is_special)) for word in rule.prerequisites
        ]
        for word, use in self._prerequisites[rule]:
            if use and use.role is Role.FILE:
                use.is_needed = not use.is_matched and (
                    bool(use.listed) or key(word) not in self.rules.explicit
                )
        for word in rule.prerequisites if self._make.listings else ():
            # Each is used, so that one which leaves the directory is missed.
            listed, command = self._make.listings.get(tracing.unknown_start(word), ((), argument))
            for source in listed:
                self._model.use(source, self._make.base, command)
        for word in rule.targets + ([rule.pattern] if rule.pattern else []):
            use = record(word, argument, is_file=not rule.statement.recipe or bool(rule.pattern))
            path = (
                self._make.path_of(word) if filetypes.is_header(word.text) and "%" not in word.text else None
            )
            if path and path not in self._model.tree:
                self._model.made_in_place.add(path)
            if use and rule.pattern:
                self._static_targets.append(use)
            if use is None and not is_object(word) and "%" not in word.text and self.rules.recipe_for(word):
                self._model.names.append(word)
        self.recipes.of(rule)

    def _read_directories_as_targets(self) -> None:
        """With `$(MAKE) -C $@`, a target is a directory wherever it is named."""
        entered = {
            word.text
            for rule in self._prerequisites
            for word in self.recipes.of(rule).entered
            if any(tracing.last_literal(word) is tracing.last_literal(target) for target in rule.targets)
        }
        self._model.names[:] = [word for word in self._model.names if word.text not in entered]
        for rule in self._prerequisites if entered else ():
            for word in rule.targets + rule.prerequisites:
                if word.text in entered:
                    self._make.enter_directory(word, self._make.base, rule.argument)

    def _read_idle_patterns(self) -> None:
        """A pattern rule whose objects are listed out of sight may be asked for any source that fits it."""
        busy = set(self.rules.makers.values())
        idle = [pair for rule, found in self._prerequisites.items() if rule not in busy for pair in found]
        patterns = [(word, use) for word, use in idle if use and use.matches]
        for word, use in patterns:
            for path in filter(filetypes.is_compiled, use.matches):
                match = values.derive(as_match, values.anchored(path), word, self._make.base)
                # They share a place, since a source may go from one such rule to another.
                self._model.use(match, self._make.base, patterns[0][1].argument)

    def read_the_rest(self) -> None:
        """The variables that nothing was seen to use, and the words that functions compare or run."""
        make = self._make
        found = {
            name: make.of_definition(each)
            for name, each in list(make.variables.defined.items())
            if templates(each)
        }
        for name, value in found.items():
            argument = templates(make.variables.defined[name])[0].argument
            if name in make.used or argument.command.name != "assignment" or not argument.command.path:
                continue
            # One bare word may be the project's name, which the rules for text can tell.
            is_one_word = len(value) == 1 and "/" not in value[0][0].text and tracing.is_plain(value[0][0])
            for use in self.recipes.read(value, argument).uses:
                use.is_side_task, use.is_doubtful = is_side_task(name), is_one_word
                use.is_source = filetypes.is_compiled(use.path) and not use.is_side_task and not is_one_word
        for words, argument in list(make.commands):
            self.recipes.read(tuple((word,) for word in words), argument)
        for word, argument in {
            (word.text, argument): (word, argument) for word, argument in make.compared
        }.values():
            if compared := self.rules.record(word, argument):
                compared.is_side_task = True

    def add_units(self, entry: str) -> None:
        """One for each rule that lists sources or objects, and one for the objects that none lists."""
        by_target: dict[str, tuple[Argument, list[Compilation]]] = {}
        for rule in self._prerequisites:
            if rule.targets and "%" not in rule.targets[0].text and not is_object(rule.targets[0]):
                found = [each for each in self._compiled_for(rule) if not each[0].is_side_task]
                by_target.setdefault(rule.targets[0].text, (rule.argument, []))[1].extend(found)
        listed = {use.path for _, found in by_target.values() for use, _ in found}
        for rule in self._prerequisites:
            for target in filter(is_object, rule.targets):
                found = [each for each in self._compiled_as(target) if each[0].path not in listed]
                by_target.setdefault(paths.name(entry), (rule.argument, []))[1].extend(found)
        for name, (argument, found) in by_target.items():
            if found and not name.startswith(".P"):
                self._add_unit(f"{entry}:{name}", paths.display(paths.name(name)), argument, found)

    def _compiled_for(self, rule: Rule) -> Iterator[Compilation]:
        recipe = self.recipes.of(rule)
        for word, use in self._prerequisites[rule]:
            maker = self.rules.makers.get(use) if use else None
            if use and maker:
                yield from self._if_compiled(use, maker)
            elif is_object(word):
                yield from self._compiled_as(word)
            elif use:
                yield from self._if_compiled(
                    use, self.rules.recipe_for(rule.targets[0]) or self._usual_rule()
                )
        for use in recipe.uses:
            if not use.listed:
                yield from self._if_compiled(use, rule)

    def _compiled_as(self, target: Word) -> Iterator[Compilation]:
        for rule in self.rules.explicit.get(key(target), ()):
            maker = self.rules.recipe_for(target) or self._usual_rule()
            uses = [use for _, use in self._prerequisites.get(rule, ()) if use] + self.recipes.of(rule).uses
            for use in uses:
                yield from self._if_compiled(use, maker)

    def _usual_rule(self) -> Rule:
        return next(each.rule for each in self.rules.implicit if is_object(each.target))

    def _if_compiled(self, use: Use, rule: Rule) -> Iterator[Compilation]:
        if use.role is Role.FILE and filetypes.is_compiled(use.path) and self.recipes.of(rule).compiling:
            yield use, rule

    def _add_unit(self, unit_key: str, name: str, argument: Argument, found: list[Compilation]) -> None:
        recipes = [self.recipes.of(rule) for rule in dict.fromkeys(rule for _, rule in found)]
        roots = _shared(recipe.roots for recipe in recipes)
        sources = {use.path for use, _ in found}
        unit = Unit(sources, command_lines.search_path(roots), Known.PART, name, argument.command.at)
        self._model.targets[unit_key] = Target(unit, roots)
        self._model.compiling_files.update(self._make.files)
        variables = self._make.variables.defined
        flags = [templates(variables[each])[:1] for each in variables if _FLAGS_VARIABLE.search(each)]
        lines = [recipe.compiling for recipe in recipes]
        self._model.flag_places[unit_key] = [
            t.argument for each in flags + lines for t in each if t.argument.command.path
        ]
        for use in self._static_targets:  # another rule may come to make the object
            use.units.update([unit_key] * (use.path in sources))
        for use, rule in found:
            use.units.add(unit_key)
            use.is_source = True
            if use.listed and is_object(use.listed):
                self._check_object(use.listed, use, rule)

    def _check_object(self, word: Word, use: Use, rule: Rule) -> None:
        """An object in a directory of its own needs that directory, and a compiler that is told of it."""
        model, recipe, directory = self._model, self.recipes.of(rule), paths.parent(key(word))
        if not directory:
            return
        if not recipe.names_its_target and recipe.compiling[0] not in model.unnamed_outputs:
            model.unnamed_outputs.append(recipe.compiling[0])
            message = f"this does not write {paths.display(key(word))} where it belongs; add -o $@"
            model.faults.append(Fault(recipe.compiling[0].argument.at, Code.OBJECT_PATH, message))
        path = self._make.path_of(word)
        is_there = path is not None and model.tree.is_directory(paths.parent(path))
        if not is_there and directory not in model.unmade_directories and not self._is_made(directory, rule):
            model.unmade_directories[directory] = rule.statement
            message = f"nothing makes the directory {values.show(directory)}; add mkdir -p $(@D) to its rule"
            model.faults.append(
                Fault(
                    use.site if rule.is_built_in else rule.statement.at, Code.OBJECT_PATH, message, directory
                )
            )

    def _is_made(self, directory: str, rule: Rule) -> bool:
        _, start, end = rule.statement.at
        is_rules_own = any(paths.parent(key(word)) == directory for word in [rule.pattern or rule.targets[0]])
        made = (key(word).rstrip("/") for each in self._prerequisites for word in self.recipes.of(each).made)
        return (
            is_rules_own
            or bool(_MAKES_ITS_DIRECTORY.search(rule.argument.command.text, start, end))
            or directory in made
        )


def _shared(search_paths: Iterable[list[RootUse]]) -> list[RootUse]:
    """A root that only some of the rules pass is conditional."""
    every = list(search_paths)
    common = set.intersection(*({root.use.path for root in roots} for roots in every))
    return [
        root if root.use.path in common else root._replace(is_conditional=True)
        for roots in every
        for root in roots
    ]
