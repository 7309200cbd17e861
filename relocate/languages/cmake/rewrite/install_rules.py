"""Rules that install forwarding headers where their headers used to go."""

from functools import cache

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.languages.cmake import values
from relocate.languages.cmake.lexer import Command
from relocate.languages.cmake.model import Evaluation, Use
from relocate.languages.cmake.read.installation import (
    HEADER_PROPERTIES,
    INCLUDE_DIRECTORY,
    Placing,
    last_before,
    written_words,
)
from relocate.languages.cmake.read.reading import CMakeReading
from relocate.languages.cmake.rewrite import writing
from relocate.languages.cmake.rewrite.prediction import Prediction

_INCLUDE_VARIABLE = "${CMAKE_INSTALL_INCLUDEDIR}"


def install_stubs(
    before: CMakeReading, after: CMakeReading, prediction: Prediction, draft: Draft, stubs: set[str]
) -> None:
    """Install each forwarding header under the name that its header had. `after` has the stubs."""
    was, now = before.installed, after.installed
    holders: dict[str, list[str]] = {}
    for path, names in now.items():
        for name in names:
            holders.setdefault(name, []).append(path)
    writer = _RuleWriter(before.evaluation, after.evaluation, prediction)
    for stub in sorted(stubs):
        header = draft.move.file(stub)
        for name, placing in was.get(stub, {}).items():
            problem = None
            if header not in now:
                problem = (
                    f"{header} is no longer installed, so its forwarding header would not find it; install it"
                )
            elif {stub, header} <= set(holders.get(name, [])):
                problem = f"the forwarding header {stub} would be installed over {header}; exclude it here"
            elif name not in holders and not writer.add(stub, placing):
                problem = f"add an install rule for the forwarding header {stub}"
            if problem:
                draft.report(
                    placing.use.command.path, placing.use.argument.start, "error", Code.FORWARD, problem
                )
    writer.write(draft)


class _RuleWriter:
    """Gathers stubs into one new command for each place that they go to."""

    def __init__(self, before: Evaluation, after: Evaluation, prediction: Prediction) -> None:
        self._prediction = prediction
        self._destinations: dict[Command, set[str]] = {}
        for rule in before.installed:
            self._destinations.setdefault(rule.use.command, set()).add(rule.destination)
        self._destinations_after = {rule.destination for rule in after.installed}
        # Keyed by the command to follow, and the text before and after the files.
        self._rules: dict[tuple[Command, str, str], list[str]] = {}
        self._end_of_loop = cache(writing.end_of_loop)

    def add(self, stub: str, placing: Placing) -> bool:
        use = placing.use
        if placing.way == "install":
            destination = self._destination(placing)
            if destination is None:
                return False
            place = use.command if self._is_settled(use) else self._end_of_loop(use.call)
            key = place, "install(FILES", f" {destination}{_install_options(use.command)})"
        elif use.call is use.command and (opening := self._for_target(stub, placing)):
            key = use.command, opening, ")"
        else:
            return False
        source = writing.new_argument(paths.relative(stub, self._prediction.source(use.directory)))
        self._rules.setdefault(key, []).append(source)
        return True

    def write(self, draft: Draft) -> None:
        for (command, opening, closing), sources in self._rules.items():
            text = " ".join([opening, *dict.fromkeys(sources)]) + closing
            if not writing.insert_command(draft, command, text, "forwarding headers are installed as before"):
                draft.report(command.path, command.start, "error", Code.FORWARD, f"add {text} here")

    def _is_settled(self, use: Use) -> bool:
        """Does the command have one destination, which the move leaves alone? Then its text can be reused."""
        destinations = self._destinations[use.command]
        return use.call is use.command and len(destinations) == 1 and destinations <= self._destinations_after

    def _destination(self, placing: Placing) -> str | None:
        command, extra = placing.use.command, paths.parent(placing.below)
        words = written_words(command)
        if "DESTINATION" not in words[:-1]:
            if not extra:
                return f"TYPE {placing.destination}"
            root = _INCLUDE_VARIABLE if b"GNUInstallDirs" in command.text else INCLUDE_DIRECTORY
            return "DESTINATION " + writing.new_argument(extra, root)
        at = words.index("DESTINATION") + 1
        root = words[at]
        if not self._is_settled(placing.use):
            root = placing.destination
            if root.startswith(values.UNKNOWN) and paths.encode(_INCLUDE_VARIABLE) in command.text:
                root = _INCLUDE_VARIABLE + root[1:]
            if values.UNKNOWN in root or root.startswith(values.ROOT):
                return None
        is_quoted = command.arguments[at].quoting == "quoted"
        return "DESTINATION " + writing.new_argument(extra, root.rstrip("/"), is_quoted)

    def _for_target(self, stub: str, placing: Placing) -> str | None:
        """The start of a command that adds files to the same property or file set."""
        use = placing.use
        words = written_words(use.command)
        written = [paths.decode(argument.raw) for argument in use.command.arguments]
        if placing.way == "property":
            end = next((at for at, word in enumerate(words) if word.startswith(("PROPERT", "APPEND"))), 0)
            targets = " ".join(written[words[0] == "TARGET" : end])
            name = words[last_before(use, HEADER_PROPERTIES) or 0]
            return f"set_property(TARGET {targets} APPEND PROPERTY {name}"
        scope, file_set = last_before(use, ("PUBLIC", "INTERFACE")), last_before(use, ("FILE_SET",))
        if scope is None or file_set is None:
            return None
        opening = f"target_sources({written[0]} {words[scope]} FILE_SET {written[file_set + 1]}"
        base = paths.without_tail(stub, placing.below) or ""
        if self._prediction.move.search_root(base) != base:
            source = self._prediction.source(use.directory)
            opening += " BASE_DIRS " + writing.new_argument(paths.relative(base, source))
        return opening + " FILES"


def _install_options(command: Command) -> str:
    words = written_words(command)
    if "COMPONENT" not in words[:-1]:
        return ""
    return " COMPONENT " + paths.decode(command.arguments[words.index("COMPONENT") + 1].raw)
