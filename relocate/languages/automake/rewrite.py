"""Makes the Automake build follow a move."""

import re
from collections.abc import Iterator

from relocate.core import paths
from relocate.languages.automake.read.makefile import AutomakeModel, canonical
from relocate.languages.automake.read.reading import AutomakeReading
from relocate.languages.make.read.running import configure_script
from relocate.languages.make.rewrite import writing
from relocate.languages.make.rewrite.rewriter import MakefileRewriter
from relocate.traced import tracing
from relocate.traced.model import Install, Target, Use
from relocate.traced.rewrite.solver import Goal
from relocate.traced.rewrite.trials import Repair, insertion, make
from relocate.traced.statements import Command
from relocate.traced.values import Word

_PROGRAM_VARIABLE = (
    rb"(?:(?<![\w%%])|(?<=\bdist_)|(?<=\bnodist_)|(?<=\bEXTRA_))%b"
    rb"(?=_(?:[A-Z]+FLAGS|SOURCES|LDADD|LIBADD|DEPENDENCIES|LINK|OBJECTS|SHORTNAME|AR)\b)"
)


class AutomakeRewriter(MakefileRewriter[AutomakeModel]):
    reading = AutomakeReading

    def goal_of(self, use: Use) -> Goal[Use]:
        """A program keeps its name when its default source moves."""
        return Goal(use, None) if self._is_default_source(use) else super().goal_of(use)

    def _is_default_source(self, use: Use) -> bool:
        return any(self.old.programs[key].word is use.listed for key in use.units)

    def follow_literals(self) -> None:
        """A program's variables are named after its path."""
        for word, files in self.old.programs.values():
            old, new = canonical(word.text), canonical(self.prediction.text(word))
            for path in files if old != new else ():
                for found in re.finditer(
                    _PROGRAM_VARIABLE % re.escape(paths.encode(old)), self.draft.source(path)
                ):
                    self.draft.replace(
                        path, *found.span(), new, "build", f"{word.text} is now {self.prediction.text(word)}"
                    )

    def restorations(self, lost: list[Use]) -> Iterator[Repair]:
        use, last = lost[0], tracing.last_literal(lost[0].word)
        images = [self.spelled(self.move.file(each.path), use.base) for each in lost]
        if use.listed and last and self._is_default_source(use):
            name = canonical(self.prediction.text(use.listed))
            yield [writing.lines_after(last.argument.command, f"{name}_SOURCES = {images[0]}")]
        else:
            yield from super().restorations(lost)

    def finish(self) -> None:
        if not self.has_edited:
            return
        now, reason = self.trials.now, "a source is now in another directory"
        for new_path, options in now.model.lacking_option.items():
            path = self.move.origin(new_path)
            if path in self.old.lacking_option:
                continue
            if options:
                at = now.in_old(options.at)
                make(self.draft, [insertion(at.path, at.end, " subdir-objects")], reason)
            else:
                make(
                    self.draft,
                    [writing.line_before(self._first_statement(path), "AUTOMAKE_OPTIONS = subdir-objects")],
                    reason,
                )

    def _first_statement(self, path: str) -> Command:
        """Below the comments that open the file."""
        text = self.draft.source(path)
        opening = re.match(rb"(?:\xef\xbb\xbf)?(?:#.*\n|\s*\n)*", text)
        start = opening.end() if opening else 0
        return Command("", path, text, start, start)

    def root_spelling(self, path: str, base: Word) -> str:
        home = self.prediction.path(base) or ""
        if paths.is_within(path, home):
            return paths.child("$(srcdir)", paths.below(path, home))
        script = configure_script(self.move.new, paths.child(home, "Makefile.am")) or ""
        return paths.child("$(top_srcdir)", paths.relative(path, paths.parent(script)))

    def new_flags(self, target: Target, flag: str) -> Repair:
        path = target.unit.defined_at.path if target.unit.defined_at else ""
        return [writing.line_before(self._first_statement(path), f"AM_CPPFLAGS = {flag}")]

    def install_rule(self, install: Install, file: str, directory: str) -> Repair:
        last, below = tracing.last_literal(install.file.word), paths.relative(directory, "include")
        if last is None or paths.climbs(below) or paths.UNKNOWN in below:
            return ()
        name, command = re.sub(r"[\W_]+", "", below) + "include", last.argument.command
        is_set = re.search(rb"(?m)^%b_HEADERS\b" % paths.encode(name), self.draft.edited_text(command.path))
        lines = [f"{name}dir = $(includedir)/{below}"] if below and not is_set else []
        lines.append(f"{name}_HEADERS {'+=' if is_set else '='} {self.spelled(file, install.file.base)}")
        return [writing.lines_after(command, *lines)]
