"""The names under which headers are installed, and the rules that install forwarding headers."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from relocate.cmake import lexer, values
from relocate.cmake.editing import writing
from relocate.cmake.editing.prediction import Prediction
from relocate.cmake.lexer import Command
from relocate.cmake.model import Evaluation, Installed, Role, Use
from relocate.core import filetypes, paths
from relocate.core.draft import Draft
from relocate.core.errors import counted

# Where headers go unless a project says otherwise. Its value is not known until CMake runs.
_INCLUDE = "include"
_INCLUDE_VARIABLE = "${CMAKE_INSTALL_INCLUDEDIR}"
_HEADER_PROPERTIES = ("PUBLIC_HEADER", "PRIVATE_HEADER")
_INSTALLS_FILE_SET = re.compile(rb"(?i:install)\s*\(\s*TARGETS\b[^)]*\bFILE_SET\b")


class Placing(NamedTuple):
    """`use` is the argument that has a file installed, `below` the directory `destination`."""

    use: Use
    way: Literal["install", "file set", "property"]
    destination: str
    below: str

    @property
    def name(self) -> str:
        lead, slash, rest = self.destination.partition("/")
        root = _INCLUDE + slash + rest if lead in (values.UNKNOWN, "INCLUDE") else self.destination
        return paths.join(root, self.below)


@lru_cache(maxsize=16)
def _words(command: Command) -> list[str]:
    return [paths.decode(command.text[slice(*argument.inner)]) for argument in command.arguments]


def _last_before(use: Use, keywords: tuple[str, ...]) -> int | None:
    """The index of the nearest of these keywords before an argument."""
    words = _words(use.command)
    places = (at for at, word in enumerate(words) if word in keywords)
    return max((at for at in places if use.command.arguments[at].start < use.argument.start), default=None)


def _by_install(evaluation: Evaluation, rule: Installed) -> Iterator[tuple[str, Placing]]:
    use, destination, only = rule
    if only is None:
        yield use.path, Placing(use, "install", destination, paths.name(use.path))
        return
    takes_contents = use.word.text.endswith(("/", "/.")) or use.word.text == "."
    start = use.path if takes_contents else paths.parent(use.path)
    words = _words(use.command)
    excluded = [
        words[at - 1] for at in range(2, len(words)) if words[at - 2 : at + 1 : 2] == ["PATTERN", "EXCLUDE"]
    ]
    for path in evaluation.snapshot.under(use.path):
        below = paths.below(path, start)
        is_excluded = any(fnmatchcase(part, pattern) for pattern in excluded for part in below.split("/"))
        if not is_excluded and (not only or any(fnmatchcase(paths.name(path), one) for one in only)):
            yield path, Placing(use, "install", destination, below)


def _by_file_set(evaluation: Evaluation) -> Iterator[tuple[str, Placing]]:
    sets = [found for found in evaluation.containers if found.command.name == "target_sources"]
    if not sets:
        return
    tree = evaluation.snapshot
    if not any(_INSTALLS_FILE_SET.search(tree.text(path)) for path in filter(filetypes.is_cmake, tree.modes)):
        return
    for found in sets:
        # A later call adds to a set without repeating its directories.
        same_target = (other for other in sets if _words(other.command)[:1] == _words(found.command)[:1])
        roots = found.roots or [root for other in same_target for root in other.roots]
        for use in found.files:
            bases = [*(root.path for root in roots), found.directory.source]
            base = next((base for base in bases if paths.is_within(use.path, base)), None)
            scope = _last_before(use, ("PUBLIC", "INTERFACE", "PRIVATE"))
            if base is not None and scope is not None and _words(use.command)[scope] != "PRIVATE":
                yield use.path, Placing(use, "file set", _INCLUDE, paths.below(use.path, base))


def _by_property(evaluation: Evaluation) -> Iterator[tuple[str, Placing]]:
    for use in evaluation.uses:
        is_property = use.role is Role.PATH and use.command.name in ("set_target_properties", "set_property")
        if is_property and filetypes.is_header(use.path) and _last_before(use, _HEADER_PROPERTIES):
            yield use.path, Placing(use, "property", _INCLUDE, paths.name(use.path))


@lru_cache(maxsize=2)  # one evaluation from before the move, and one from after it
def installed_names(evaluation: Evaluation) -> dict[str, dict[str, Placing]]:
    """For each installed file, where it lands and what puts it there."""
    by_rules = (pair for rule in evaluation.installed for pair in _by_install(evaluation, rule))
    found: dict[str, dict[str, Placing]] = {}
    for path, placing in (*by_rules, *_by_file_set(evaluation), *_by_property(evaluation)):
        found.setdefault(path, {})[placing.name] = placing
    return found


def report_public_names(before: Evaluation, after: Evaluation, draft: Draft) -> None:
    """One note for each install rule whose headers change name."""
    was, now = installed_names(before), installed_names(after)
    changes: dict[lexer.Argument, list[str]] = {}
    for old, new in draft.move.files.items():
        for name, placing in was.get(old, {}).items():
            if name not in now.get(new, {}) and (filetypes.is_header(old) or new not in now):
                fate = (
                    f"becomes {values.show(next(iter(now[new])))}" if new in now else "is no longer installed"
                )
                changes.setdefault(placing.use.argument, []).append(
                    f"the installed {values.show(name)} {fate}"
                )
    for argument, messages in changes.items():
        others = f", like {counted(len(messages) - 1, 'other file')}" if len(messages) > 1 else ""
        message = f"{messages[0]}{others}; code outside this repository may use the old name (see --forward)"
        draft.report(argument.command.path, argument.start, "note", "public-name", message)


def install_stubs(
    before: Evaluation, after: Evaluation, prediction: Prediction, draft: Draft, stubs: set[str]
) -> None:
    """Install each forwarding header under the name that its header had. `after` has the stubs."""
    was, now = installed_names(before), installed_names(after)
    holders: dict[str, list[str]] = {}
    for path, names in now.items():
        for name in names:
            holders.setdefault(name, []).append(path)
    writer = _RuleWriter(before, after, prediction)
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
                    placing.use.command.path, placing.use.argument.start, "error", "forward", problem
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
        self._end_of_loop = cache(_end_of_loop)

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
                draft.report(command.path, command.start, "error", "forward", f"add {text} here")

    def _is_settled(self, use: Use) -> bool:
        """Does the command have one destination, which the move leaves alone? Then its text can be reused."""
        destinations = self._destinations[use.command]
        return use.call is use.command and len(destinations) == 1 and destinations <= self._destinations_after

    def _destination(self, placing: Placing) -> str | None:
        command, extra = placing.use.command, paths.parent(placing.below)
        words = _words(command)
        if "DESTINATION" not in words[:-1]:
            if not extra:
                return f"TYPE {placing.destination}"
            root = _INCLUDE_VARIABLE if b"GNUInstallDirs" in command.text else _INCLUDE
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
        words = _words(use.command)
        written = [paths.decode(argument.raw) for argument in use.command.arguments]
        if placing.way == "property":
            end = next((at for at, word in enumerate(words) if word.startswith(("PROPERT", "APPEND"))), 0)
            targets = " ".join(written[words[0] == "TARGET" : end])
            name = words[_last_before(use, _HEADER_PROPERTIES) or 0]
            return f"set_property(TARGET {targets} APPEND PROPERTY {name}"
        scope, file_set = _last_before(use, ("PUBLIC", "INTERFACE")), _last_before(use, ("FILE_SET",))
        if scope is None or file_set is None:
            return None
        opening = f"target_sources({written[0]} {words[scope]} FILE_SET {written[file_set + 1]}"
        base = paths.without_tail(stub, placing.below) or ""
        if self._prediction.move.search_root(base) != base:
            source = self._prediction.source(use.directory)
            opening += " BASE_DIRS " + writing.new_argument(paths.relative(base, source))
        return opening + " FILES"


def _install_options(command: Command) -> str:
    words = _words(command)
    if "COMPONENT" not in words[:-1]:
        return ""
    return " COMPONENT " + paths.decode(command.arguments[words.index("COMPONENT") + 1].raw)


def _end_of_loop(command: Command) -> Command:
    """The end of the outermost foreach() around a command, or else the command itself."""
    depth = 0
    for other in lexer.commands(command.path, command.text):
        depth += (other.name == "foreach") - (other.name == "endforeach")
        if not depth and other.start >= command.start:
            return other
    return command
