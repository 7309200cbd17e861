"""New install rules, for forwarding headers and for headers that the old rules no longer serve."""

from collections.abc import Iterable
from functools import cache
from itertools import pairwise

from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.move import Move
from relocate.core.requests import InstallRequest
from relocate.languages.cmake.model import Destination, Role, Use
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
from relocate.traced import tracing, values
from relocate.traced.statements import Argument, Command
from relocate.traced.values import Literal

_INCLUDE_VARIABLE = "${CMAKE_INSTALL_INCLUDEDIR}"


def still_public(before: CMakeReading, after: CMakeReading, prediction: Prediction) -> list[InstallRequest]:
    """The files that fall out of an installed directory, and should stay installed."""
    return [
        InstallRequest(old, name, placing.use.command.path)
        for old, new in prediction.move.files.items()
        if new not in after.installed
        for placing in before.installed.get(old, {}).values()
        if placing.use.role is Role.CONTENTS and (name := _public_name(prediction.move, old, placing))
    ]


def _public_name(move: Move, old: str, placing: Placing) -> str | None:
    """None for a file that is meant to go private: it leaves `include`, or goes where a filter hides it."""
    new, name = move.file(old), placing.name
    has_left = not paths.is_within(new, move.directory(placing.use.path) or placing.use.path)
    if not filetypes.is_header(old):
        return name if has_left and not paths.is_within(name, INCLUDE_DIRECTORY) else None
    if paths.parent(new) == paths.parent(old) and filetypes.is_header(new):
        is_retyped = paths.suffix(new) != paths.suffix(old)
        return paths.child(paths.parent(name), paths.name(new)) if is_retyped else None
    root = next(filter(filetypes.is_include_directory, paths.ancestors(new)), None)
    if root is None or paths.is_within(old, root):
        return None
    spelling = paths.below(new, root)
    if spelling == placing.below or paths.without_tail(name, spelling) is not None:
        return name
    was_public = any(map(filetypes.is_include_directory, paths.ancestors(old)))
    return None if was_public else paths.child(name.partition("/")[0], spelling)


def install_as(
    before: CMakeReading, prediction: Prediction, draft: Draft, requests: Iterable[InstallRequest]
) -> None:
    """Name the new directory in the old rule if that takes in nothing else. Otherwise add a rule."""
    move, writer = prediction.move, RuleWriter(before, prediction)
    for path, name, _ in sorted(request for request in requests if before.owns(request.rule_file)):
        placings = before.installed.get(path, {})
        placing = placings.get(name) or next(iter(placings.values()), None)
        if placing is None:
            continue
        use = placing.use
        directory = (
            paths.without_tail(move.file(path), paths.below(path, use.path))
            if use.role is Role.CONTENTS
            else None
        )
        if directory and name in placings and _can_join(before, prediction, placing, directory):
            text = writing.like(prediction, use, directory)
            writing.insert_argument(draft, use.argument, text, f"installed headers are now under {directory}")
        elif not _follow_extension(before, draft, use, path):
            writer.add_file(path, placing, name)
    writer.write(draft)


def _follow_extension(before: CMakeReading, draft: Draft, use: Use, path: str) -> bool:
    """Give a `PATTERN *.h` the new extension of a header, if that takes in nothing else."""
    move, new = draft.move, draft.move.file(path)
    was, now = f"*{paths.suffix(path)}", f"*{paths.suffix(new)}"
    filters = (each for rule in before.evaluation.installed if rule.use is use for each in rule.filters)
    given = next((each.argument for each in filters if each.text == was and not each.excludes), None)
    if given is None or was == now or paths.parent(new) != paths.parent(path):
        return False
    directories = [rule.use.path for rule in before.evaluation.installed if rule.use.command is use.command]
    files = [file for directory in directories for file in move.new.under(directory)]
    if any(file.endswith(now[1:]) and move.origin(file) not in before.installed for file in files):
        return False
    text, reason = writing.new_argument(now, quoted=given.quoting == "quoted"), f"{path} is now {new}"
    if any(file.endswith(was[1:]) for file in files) or b"$" in given.raw:
        return writing.insert_argument(draft, given, f"PATTERN {text}", reason)
    return draft.replace(*given.at, text, "cmake", reason)


def _can_join(before: CMakeReading, prediction: Prediction, placing: Placing, directory: str) -> bool:
    move, use = prediction.move, placing.use
    keeps_names = use.word.text.endswith("/") or paths.name(directory) == paths.name(use.path)
    origins = (paths.child(use.path, paths.below(path, directory)) for path in move.new.under(directory))
    return (
        keeps_names
        and use.command not in before.evaluation.repeated
        and all(path in move.files for path in origins)
    )


def install_stubs(
    before: CMakeReading, after: CMakeReading, prediction: Prediction, draft: Draft, stubs: set[str]
) -> None:
    """Install each forwarding header under the name that its header had. `after` has the stubs."""
    was, now = before.installed, after.installed
    holders: dict[str, list[str]] = {}
    for path, names in now.items():
        for name in names:
            holders.setdefault(name, []).append(path)
    writer = RuleWriter(before, prediction)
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
            elif name not in holders and not writer.add_stub(stub, placing):
                problem = f"add an install rule for the forwarding header {stub}"
            if problem:
                draft.report(*placing.use.argument.at[:2], "error", Code.FORWARD, problem)
    writer.write(draft)


class RuleWriter:
    """Gathers files into one new command for each place that they go to."""

    def __init__(self, before: CMakeReading, prediction: Prediction) -> None:
        self._before, self._prediction = before, prediction
        # Keyed by the command to follow, and the text before and after the files.
        self._rules: dict[tuple[Command, str, str], list[str]] = {}
        self._end_of_loop = cache(writing.end_of_loop)

    def add_file(self, old: str, placing: Placing, name: str) -> bool:
        """Install a moved file under a name, near the rule that placed it."""
        file = self._prediction.move.file(old)
        rename = (
            ""
            if paths.name(file) == paths.name(name)
            else f" RENAME {writing.new_argument(paths.name(name))}"
        )
        return self._add_install(file, placing, paths.parent(name), rename)

    def add_stub(self, stub: str, placing: Placing) -> bool:
        use = placing.use
        is_respelled = placing.rule is not None and self._is_respelled(placing.rule)
        if placing.way == "install" or is_respelled:
            return self._add_install(stub, placing, paths.parent(placing.name))
        opening = self._for_target(stub, placing) if use.call is use.command else None
        if opening:
            source = writing.new_argument(paths.relative(stub, self._prediction.source(use.directory)))
            self._rules.setdefault((use.command, opening, ")"), []).append(source)
        return bool(opening)

    def _add_install(self, file: str, placing: Placing, directory: str, options: str = "") -> bool:
        rule = placing.rule
        destination = rule and self._destination(rule, placing.root, directory)
        if not rule or not destination or paths.in_build_tree(file):
            return False
        command = rule.argument.command
        place = command if self._runs_once(rule) else self._end_of_loop(rule.call)
        key = place, "install(FILES", f" {destination}{_install_options(rule.argument)}{options})"
        source = writing.new_argument(paths.relative(file, self._prediction.source(rule.directory)))
        self._rules.setdefault(key, []).append(source)
        return True

    def write(self, draft: Draft) -> None:
        for (command, opening, closing), sources in self._rules.items():
            text = " ".join([opening, *dict.fromkeys(sources)]) + closing
            if not writing.insert_command(
                draft, command, text, "these headers are installed as their users expect"
            ):
                draft.report(command.path, command.start, "error", Code.INSTALLED_INCLUDE, f"add {text} here")

    def _runs_once(self, rule: Destination) -> bool:
        return rule.argument.command not in self._before.evaluation.repeated

    def _is_respelled(self, rule: Destination) -> bool:
        return self._prediction.text(rule.word) != rule.word.text

    def _destination(self, rule: Destination, root: str, directory: str) -> str | None:
        """The arguments that name a directory of the installed tree. The rule itself names `root`."""
        command, way = rule.argument.command, paths.relative(directory, root)
        if "DESTINATION" not in written_words(command):
            variable = _INCLUDE_VARIABLE if b"GNUInstallDirs" in command.text else INCLUDE_DIRECTORY
            return f"DESTINATION {writing.new_argument(way, variable)}" if way else f"TYPE {rule.word.text}"
        start = self._start(rule)
        if start is None:
            return None
        start = start.rstrip("/")
        while way.startswith("..") and "/" in start and "$" not in paths.name(start):
            start, way = paths.parent(start), way[3:]
        return "DESTINATION " + writing.new_argument(way, start, rule.argument.quoting == "quoted")

    def _start(self, rule: Destination) -> str | None:
        """The old destination as it is written, or as it came out if its variables may not hold later."""
        word, text = rule.word, rule.argument.command.text
        variables = (
            part for part in word.parts if not isinstance(part, Literal) or part.argument is not rule.argument
        )
        if self._runs_once(rule) and all(self._prediction.part_text(part) == part.text for part in variables):
            return paths.decode(text[slice(*rule.argument.inner)])
        variable = tracing.unknown_start(word)
        start = f"${{{variable}}}{word.text[1:]}" if variable.isidentifier() else word.text
        return None if values.UNKNOWN in start or start.startswith(values.ROOT) else start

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


def _install_options(destination: Argument) -> str:
    """The component of a rule. Where each kind of file has its own, that is written by the destination."""
    arguments = destination.command.arguments
    names = [name for keyword, name in pairwise(arguments) if keyword.raw == b"COMPONENT"]
    later = [name for name in names if name.start > destination.start]
    return "".join(f" COMPONENT {paths.decode(name.raw)}" for name in later[:1] or names[-1:])
