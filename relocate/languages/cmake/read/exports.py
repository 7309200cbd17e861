"""What a project's libraries offer to other projects: their names, and their search roots."""

import re
from collections.abc import Iterator

from relocate.core import filetypes, paths
from relocate.languages.cmake import syntax
from relocate.languages.cmake.model import Evaluation, Target
from relocate.languages.cmake.read.installation import written_words

_PROJECT_NAME = re.compile(r"\$\{(?:CMAKE_)?PROJECT_NAME\}")
_PLAIN_NAME = re.compile(r"[\w.+:-]+")


def libraries(evaluation: Evaluation) -> list[Target]:
    """Those that the outermost project makes, less aliases and what it imports."""
    made = [
        target
        for target in evaluation.targets.values()
        if target.call and target.call.name == "add_library" and not target.alias_of
        if "IMPORTED" not in written_words(target.call) and paths.UNKNOWN not in target.name
        if not filetypes.is_vendored(target.directory.source)
    ]
    depth = min((_depth(target) for target in made), default=0)
    return [target for target in made if _depth(target) == depth]


def _depth(target: Target) -> int:
    top = target.directory.top.source
    return top.count("/") + bool(top)


def public_roots(evaluation: Evaluation) -> list[str]:
    entries = (entry for target in libraries(evaluation) for entry in target.search)
    roots = (entry.path for entry in entries if entry.visibility != "PRIVATE")
    return list(dict.fromkeys(root for root in roots if root is not None and not paths.is_outside(root)))


def public_names(evaluation: Evaluation) -> dict[Target, list[str]]:
    """Each library's own name, then its aliases, then its names in the installed package."""
    aliases: dict[str, list[str]] = {}
    for target in evaluation.targets.values():
        if target.alias_of and paths.UNKNOWN not in target.name:
            aliases.setdefault(target.alias_of, []).append(target.name)
    prefixes, exported_as = set(), {}
    for command, words in _commands(evaluation):
        if command in ("install", "export") and (prefix := _after("NAMESPACE", words)):
            prefixes.add(prefix)
        elif command in ("set_target_properties", "set_property") and (name := _after("EXPORT_NAME", words)):
            exported_as[words[command == "set_property"]] = name
    names = {}
    for target in libraries(evaluation):
        exported = [prefix + exported_as.get(target.name, target.name) for prefix in sorted(prefixes)]
        names[target] = list(dict.fromkeys([target.name, *aliases.get(target.name, []), *exported]))
    return names


def _commands(evaluation: Evaluation) -> Iterator[tuple[str, list[str]]]:
    """The name and words of each command, with the project's name filled in."""
    project = ""
    for path in sorted(
        evaluation.files_read, key=lambda path: (path.count("/"), path != "CMakeLists.txt", path)
    ):
        commands = syntax.commands_in(syntax.parse(path, evaluation.snapshot.text(path)))
        for command in sorted(commands, key=lambda command: command.start):
            words = written_words(command)
            if command.name == "project" and words and not project:
                project = words[0]
            yield command.name, [project.join(_PROJECT_NAME.split(word)) for word in words]


def _after(keyword: str, words: list[str]) -> str:
    value = words[words.index(keyword) + 1] if keyword in words[:-1] else ""
    return value if _PLAIN_NAME.fullmatch(value) else ""
