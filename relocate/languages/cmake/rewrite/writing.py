"""Putting text into CMake files, quoted for where it lands and laid out like its neighbours."""

import re

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.core.text import indentation, line_end, line_start, newline_at
from relocate.languages.cmake import lexer, syntax
from relocate.languages.cmake.model import Directory, Evaluation, Role, Target, Use
from relocate.languages.cmake.rewrite.prediction import Prediction
from relocate.traced import values
from relocate.traced.index import Site, SiteKey
from relocate.traced.rewrite import candidates
from relocate.traced.rewrite.prediction import Replacement
from relocate.traced.statements import Argument, Command
from relocate.traced.tracing import last_literal
from relocate.traced.values import Literal, Substitution

_NEEDS_QUOTES = re.compile(r"[\s()#]")
_ONLY_DIRECTORY_VARIABLES = re.compile(rb'(?:\$\{\w+_DIR\}|[^$;"\\])*')


def can_write(text: str, argument: Argument) -> bool:
    """A semicolon would split the path wherever it is next put in a list."""
    closer = argument.command.text[argument.inner[1] : argument.end]
    if argument.quoting == "bracket" and closer in paths.encode(text):
        return False
    return not re.search(r"[;\\\r\n]|\$<", text)


def _escape(text: str, quoted: bool) -> str:
    return re.sub(r'["$]' if quoted else r'["$\s()#]', lambda found: "\\" + found[0], text)


def _as_relative(path: str) -> str:
    """CMake takes a leading `~` for a home directory."""
    return "./" + path if path.startswith("~") else path


def _starts_a_word(site: Site) -> bool:
    """Does it open its argument, an element of a list, or the value of a generator expression?"""
    return site.start == site.argument.inner[0] or site.argument.command.text[site.start - 1] in b";:"


def write_replacements(
    draft: Draft, replacements: dict[SiteKey, Replacement], reasons: dict[SiteKey, str]
) -> None:
    to_quote = {
        replacement.site.argument: reasons[key]
        for key, replacement in replacements.items()
        if replacement.site.argument.quoting == "unquoted"
        and _NEEDS_QUOTES.search(replacement.text)
        and _ONLY_DIRECTORY_VARIABLES.fullmatch(replacement.site.argument.raw)
    }
    for argument, reason in to_quote.items():
        draft.replace(argument.command.path, argument.start, argument.start, '"', "cmake", reason)
    for (path, start, end), (site, text, variable) in replacements.items():
        if isinstance(site, Literal) and text == site.text:
            continue
        if (isinstance(site, Literal) or variable == "") and _starts_a_word(site):
            text = _as_relative(text)
        if site.argument.quoting in ("quoted", "unquoted"):
            text = _escape(text, quoted=site.argument.quoting == "quoted" or site.argument in to_quote)
        if variable is not None:
            text = (f"${{{variable}}}" if variable else "") + text
        elif isinstance(site, Substitution):
            text = paths.decode(site.argument.command.text[start:end]) + text
        draft.replace(path, start, end, text, "cmake", reasons[path, start, end])
    for argument, reason in to_quote.items():
        draft.replace(argument.command.path, argument.end, argument.end, '"', "cmake", reason)


def new_argument(path: str, variable: str = "", quoted: bool = False, wrapper: str = "{}") -> str:
    text = _as_relative("/".join(filter(None, [variable, _escape(path, quoted=True)]))) or "."
    text = wrapper.format(text)
    return f'"{text}"' if quoted or _NEEDS_QUOTES.search(text) else text


def from_directory(
    prediction: Prediction, directory: Directory, path: str, shared: bool = False
) -> tuple[str, str]:
    """A variable and the path from it, for a new argument. `shared` code runs in several directories."""
    if paths.in_build_tree(path):
        return "${PROJECT_BINARY_DIR}", paths.relative(path, prediction.binary(directory.project))
    if shared:
        return "${CMAKE_SOURCE_DIR}", paths.relative(path, prediction.source(directory.top))
    here, project = prediction.source(directory), prediction.source(directory.project)
    if not paths.is_within(path, here) and paths.is_within(path, project):
        return "${PROJECT_SOURCE_DIR}", paths.relative(path, project)
    return "${CMAKE_CURRENT_SOURCE_DIR}", paths.relative(path, here)


def like(prediction: Prediction, neighbour: Use, path: str, shared: bool = False, wrapper: str = "{}") -> str:
    """A new argument that names `path` the way `neighbour` names its own."""
    is_slashed = neighbour.role is Role.CONTENTS and neighbour.word.text.endswith("/")
    is_plain, wrapper = wrapper == "{}", wrapper + "/" * is_slashed
    quoted = neighbour.argument.quoting == "quoted"
    lead = next(iter(neighbour.word.parts), None)
    if not shared and not paths.in_build_tree(path):
        if not values.is_absolute(neighbour.word.text) and is_plain:
            spelling = paths.relative(path, prediction.source(neighbour.directory))
            return new_argument(spelling, "", quoted, wrapper)
        if isinstance(lead, Substitution) and lead.argument is neighbour.argument:
            base = prediction.path(lead.word)
            if base is not None and paths.is_within(path, base):
                variable = paths.decode(lead.argument.command.text[lead.start : lead.end])
                return new_argument(paths.relative(path, base), variable, quoted, wrapper)
    variable, rest = from_directory(prediction, neighbour.directory, path, shared)
    return new_argument(rest, variable, quoted, wrapper)


def spelled_like(prediction: Prediction, entry: Argument, use: Use, path: str) -> str | None:
    """A new argument for `path`, to stand in the list in which `entry` gave rise to `use`."""
    for site, _, head, tail, *_ in candidates.positions(prediction, use.whole):
        if site is last_literal(use.word) and isinstance(site, Literal):
            text = candidates.spell(prediction, head, site.text, tail, path)
            lead = paths.decode(entry.command.text[entry.inner[0] : site.start])
            if text is not None:
                return new_argument(text.lstrip("/"), lead.rstrip("/"), entry.quoting == "quoted")
    return None


def _starts_its_line(argument: Argument) -> bool:
    text = argument.command.text
    return not text[line_start(text, argument.start) : argument.start].strip()


def _line_break(argument: Argument) -> bytes:
    """What separates arguments here: a space, or a new line with the list's indentation."""
    command = argument.command
    index = command.arguments.index(argument)
    on_own_line = next(
        (near for near in command.arguments[index : index + 2] if _starts_its_line(near)), None
    )
    if on_own_line is None:
        return b" "
    return newline_at(command.text, argument.start) + indentation(command.text, on_own_line.start)


def insert_argument(draft: Draft, neighbour: Argument, text: str, reason: str, before: bool = False) -> bool:
    command, gap = neighbour.command, _line_break(neighbour)
    if before:
        return draft.replace(
            command.path, neighbour.start, neighbour.start, paths.encode(text) + gap, "cmake", reason
        )
    end = line_end(command.text, neighbour.end)
    rest = command.text[neighbour.end : end].strip()
    at = end if gap != b" " and rest.startswith(b"#") and not rest.startswith(b"#[") else neighbour.end
    return draft.replace(command.path, at, at, gap + paths.encode(text), "cmake", reason)


def remove_argument(draft: Draft, argument: Argument, reason: str) -> bool:
    text, start, end = argument.command.text, argument.start, argument.end
    rest = text[end : line_end(text, end)].strip()
    if _starts_its_line(argument) and (not rest or (rest.startswith(b"#") and not rest.startswith(b"#["))):
        start, end = line_start(text, start), text.find(b"\n", end) + 1
    elif _starts_its_line(argument) and not rest.startswith(b")"):
        end += len(text[end:]) - len(text[end:].lstrip(b" \t"))
    else:
        earlier = argument.command.arguments[: argument.command.arguments.index(argument)]
        gap_start = earlier[-1].end if earlier else start
        start = gap_start if not text[gap_start:start].strip() else start
    return draft.replace(argument.command.path, start, end, b"", "cmake", reason)


def insert_command(draft: Draft, after: Command, text: str, reason: str) -> bool:
    return insert_commands(draft, after, [text], reason)


def insert_commands(draft: Draft, after: Command, lines: list[str], reason: str) -> bool:
    """As one edit: the draft drops an insertion that repeats another, such as a second `endif()`."""
    at = line_end(after.text, after.end)
    gap = newline_at(after.text, after.start) + indentation(after.text, after.start)
    text = b"".join(gap + paths.encode(line) for line in lines)
    return draft.replace(after.path, at, at, text, "cmake", reason)


def end_of_loop(command: Command) -> Command:
    """The end of the outermost foreach() around a command, or else the command itself."""
    depth = 0
    for other in lexer.commands(command.path, command.text):
        depth += (other.name == "foreach") - (other.name == "endforeach")
        if not depth and other.start >= command.start:
            return other
    return command


def outermost_block(command: Command) -> Command:
    """The head of the outermost block around a command, or else the command itself."""
    heads = (
        node.head if isinstance(node, syntax.Block) else node
        for node in syntax.parse(command.path, command.text)
    )
    return max((head for head in heads if head.start <= command.start), key=lambda head: head.start)


def insert_for_target(
    draft: Draft, evaluation: Evaluation, target: Target, name: str, command: str, reason: str
) -> None:
    """Add a command after each call that creates a target, and guard it if that call may not."""
    for call, conditions in target.creations.items():
        place, around = call, evaluation.call_conditions.get(call, conditions)
        if call in evaluation.repeated:
            place, around = end_of_loop(call), frozenset()
        lines = command.split("\n")
        if conditions - around:
            lines = [f"if(TARGET {name})", *(f"  {line}" for line in lines), "endif()"]
        insert_commands(draft, place, lines, reason)


def insert_commands_before(draft: Draft, command: Command, lines: list[str], reason: str) -> bool:
    gap = newline_at(command.text, command.start) + indentation(command.text, command.start)
    text = b"".join(paths.encode(line) + gap for line in lines)
    return draft.replace(command.path, command.start, command.start, text, "cmake", reason)
