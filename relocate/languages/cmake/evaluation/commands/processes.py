"""Commands that run programs: where each command line runs, and what it copies or hands to a script."""

import re
from dataclasses import replace
from itertools import pairwise

from relocate.core import paths
from relocate.languages.cmake.evaluation.commands.files import note_copies
from relocate.languages.cmake.evaluation.commands.handler import Handler, fields_of
from relocate.languages.cmake.evaluation.expansion import Arg
from relocate.languages.cmake.evaluation.recording import Field, record, record_name, record_path
from relocate.languages.cmake.evaluation.state import State
from relocate.languages.cmake.evaluation.tool_outputs import note_tool_outputs
from relocate.languages.cmake.model import RUN_TOOLS, Role, ScriptRun, target_key
from relocate.traced import tracing, values
from relocate.traced.values import Value, Word

_DEFINITION = re.compile(r"(?:-D)?(\w[\w.-]*)(?::[A-Z]+)?=")
_RELATIVE_PATH = re.compile(r"[\w.][\w.+-]*(/[\w.+-]+)+")
_SEPARATORS = frozenset({"&&", "||", "|", ";"})
_COPY_FILES = frozenset({"copy", "copy_if_different"})
_COPY_TREES = frozenset(
    {"copy_directory", "copy_directory_if_different", "create_symlink", "create_hardlink"}
)
_TAKE_PATHS = _COPY_FILES | _COPY_TREES | {"tar", "compare_files"}
_SHELLS = ("sh", "bash")
_SHELL_QUOTING = re.compile(r"""["'`\\()]|\$<""")
_SHELL_WORD = re.compile(r"&&|\|\||[;|]|[^\s;|&]+|&")
_LONG_COMMAND = 50

CommandLine = list[Field]


def _run(state: State, name: str, args: list[Arg]) -> None:
    test = args[args[0].text == "NAME"].text if name == "add_test" else None
    if name == "add_test" and args[0].text != "NAME":
        for word in args[0].words:
            record_name(state, "test", word, defines=True)
        args = args[1:]
    fields = fields_of(name, args)
    if test:
        state.tests[test] = args
    _record_lines(state, fields, _working_directory(state, name, fields))


def rerun_test(state: State, test: str, working: Word) -> None:
    """A property can give a test its working directory after its command line was read."""
    fields = fields_of("add_test", state.tests.get(test, []))
    _record_lines(state, [field for field in fields if field.role is Role.COMMAND], working)


def _record_lines(state: State, fields: list[Field], working: Word) -> None:
    fields = _with_shell_code_split(fields)
    lines = _command_lines(fields, working)
    for field in _messages(fields, lines):
        field.role = Role.PROSE
    for field in (field for line in lines for field in _path_operands(line)):
        field.role = Role.PATH if _is_tracked_directory(state, field) else field.role
    for field in fields:
        if field.keyword == "DEPENDS" and _is_tracked_name(state, field.arg.text):
            field.role = Role.PATH
    items = record(state, _unseen(state, fields) if len(fields) > _LONG_COMMAND else fields)
    for line in lines:
        _note_built_files(state, line)
        _note_script(state, line)
        _note_copy(state, line)
    if any(field.role is Role.OUTPUT for field in fields):
        spelled = {paths.name(field.arg.text.rpartition("=")[2]) for line in lines for field in line}
        note_tool_outputs(state, [item.use for item in items if item.use], spelled)


def _with_shell_code_split(fields: list[Field]) -> list[Field]:
    """The words of a `sh -c "..."` that quotes nothing, as a command line of their own."""
    split: list[Field] = []
    for field in fields:
        arg = field.arg
        is_code = len(split) > 1 and split[-1].arg.text == "-c" and paths.name(split[-2].arg.text) in _SHELLS
        if not is_code or len(arg.words) != 1 or _SHELL_QUOTING.search(arg.text):
            split.append(field)
            continue
        words = [tracing.cut(arg.words[0], *found.span()) for found in _SHELL_WORD.finditer(arg.text)]
        split += [
            replace(field, arg=Arg(values.single(word), arg.node, word.text), is_first=word is words[0])
            for word in words
        ]
    return split


def _path_operands(line: CommandLine) -> CommandLine:
    """The words that are paths by their place, even with no slash or dot in them."""
    texts = [field.arg.text for field in line]
    if texts[1:2] == ["-E"] and not _TAKE_PATHS.isdisjoint(texts[2:3]):
        return line[3:]
    return [
        field for before, field in pairwise(line) if before.arg.text in ("-C", "-S") or field.arg.text == ".."
    ]


def _is_tracked_directory(state: State, field: Field) -> bool:
    path = values.to_path(f"{field.base.text}/{field.arg.text}") if field.base else None
    return "/" not in field.arg.text and path is not None and state.snapshot.is_directory(path)


def _messages(fields: list[Field], lines: list[CommandLine]) -> list[Field]:
    """The sentences that a build step echoes, unless something may read them."""
    if any(field.arg.text.startswith((">", "|")) or field.keyword.startswith("OUTPUT_") for field in fields):
        return []
    echoes = (line for line in lines if "echo" in [field.arg.text for field in line[:3]])
    return [field for line in echoes for field in line[1:] if " " in field.arg.text]


def _unseen(state: State, fields: list[Field]) -> list[Field]:
    """A loop that works in batches gives the same command an ever longer list. Each word counts once."""
    seen = state.recorded_fields.setdefault((state.directory, state.call), set())
    keys = [(field.arg.node, field.arg.value, field.base and field.base.text) for field in fields]
    fresh = [field for field, key in zip(fields, keys, strict=True) if key not in seen]
    seen.update(keys)
    return fresh


def _is_tracked_name(state: State, text: str) -> bool:
    """A bare dependency is a target if there is one, and else a file of this directory."""
    is_file = (
        "." not in text and "/" not in text and paths.child(state.directory.source, text) in state.snapshot
    )
    return is_file and target_key(state.directory.top.source, text) not in state.found.targets


def _working_directory(state: State, name: str, fields: list[Field]) -> Word:
    for field in fields:
        if field.keyword == "WORKING_DIRECTORY" and field.arg.words:
            return values.rooted(field.arg.words[0], state.directory.binary_word)
    return state.directory.source_word if name == "execute_process" else state.directory.binary_word


def _command_lines(fields: list[Field], start: Word) -> list[CommandLine]:
    """Split at each COMMAND and shell operator, and tell each word the directory in which it is read."""
    lines: list[CommandLine] = [[]]
    working = shell = start
    for field in fields:
        if field.role is not Role.COMMAND:
            continue
        text, line = field.arg.text, lines[-1]
        if field.is_first and field.keyword != "ARGS":
            working, shell, line = start, start, []
            lines.append(line)
        field.base = working
        follows_cd = len(line) == 1 and line[0].arg.text == "cd"
        if text in _SEPARATORS:
            working = shell
            lines.append([])
        elif field.arg.words and (follows_cd or _follows_tool(line, "chdir")):
            working = values.rooted(field.arg.words[0], working)
            shell = working if follows_cd else shell
            field.role = Role.DIRECTORY
            lines.append([])
        else:
            line.append(field)
    return [line for line in lines if line]


def _follows_tool(line: CommandLine, tool: str) -> bool:
    return len(line) > 1 and line[-1].arg.text == tool and line[-2].arg.text == "-E"


def _note_built_files(state: State, line: CommandLine) -> None:
    """A built program, or a copy, is found from the working directory, though no tracked file is there."""
    base = line[0].base
    if base is None or not paths.in_build_tree(values.to_path(base.text) or ""):
        return
    for field in line[:_LONG_COMMAND]:
        for word in field.arg.words:
            is_program = _RELATIVE_PATH.fullmatch(word.text) and (
                field is line[0] or _is_built_at(state, word, base)
            )
            if is_program or (word.text and _is_copy(state, word, base)):
                record_path(state, word, Role.LOOSE, field.arg.node, base)


def _is_copy(state: State, word: Word, base: Word) -> bool:
    output = state.found.outputs.get(values.to_path(f"{base.text}/{word.text}") or "")
    return output is not None and output.template is not None and bool(paths.suffix(word.text))


def _is_built_at(state: State, word: Word, base: Word) -> bool:
    target = state.defined_target(paths.name(word.text))
    return target is not None and target.directory.binary == values.to_path(
        f"{base.text}/{paths.parent(word.text)}"
    )


def _note_script(state: State, line: CommandLine) -> None:
    """`cmake -DNAME=value -P script`, which is read later with those values."""
    texts = [field.arg.text for field in line]
    if "-P" not in texts[1:-1]:
        return
    at = texts.index("-P", 1)
    definitions: dict[str, Value] = {}
    for previous, field in zip(texts, line[1:at], strict=False):
        found = _DEFINITION.match(field.arg.text)
        if found and (previous == "-D" or found[0].startswith("-D")):
            definitions[found[1]] = _defined_value(field.arg.value, found.end())
    definitions |= {f"CMAKE_ARGV{index}": line[index].arg.value for index in range(at + 2, len(line))}
    script = line[at + 1]
    working = script.base or state.directory.binary_word
    for word in script.arg.words:
        path = state.snapshot.known_as(values.to_path(values.rooted(word, working).text) or "")
        is_itself = state.directory.runs_script and path == script.arg.node.command.path
        if (path in state.snapshot or path in state.written) and not is_itself:
            directory = state.directory.for_script(working)
            state.scripts.append(ScriptRun(path, directory, definitions, script.arg.node))


def _defined_value(value: Value, start: int) -> Value:
    def unquoted(word: Word) -> Word:
        quotes = int(word.text[start : start + 1] == '"' and word.text.endswith('"'))
        return tracing.cut(word, start + quotes, len(word.text) - quotes)

    return values.each(value[:1], unquoted) + value[1:]


def _note_copy(state: State, line: CommandLine) -> None:
    """What is copied or linked into the build tree may be included from there."""
    texts = [field.arg.text for field in line[:3]]
    if texts[1:2] == ["-E"] and texts[-1] in _COPY_FILES | _COPY_TREES:
        tool, given = texts[-1], line[3:]
    elif texts[0] in ("cp", "ln"):
        tool, given = "copy", [field for field in line[1:] if not field.arg.text.startswith("-")]
    else:
        return
    operands = [values.rooted(word, field.base or word) for field in given for word in field.arg.words]
    if len(operands) > 1 and paths.in_build_tree(values.to_path(operands[-1].text) or ""):
        *sources, target = operands
        for source in sources:
            note_copies(state, source, target, into=tool in _COPY_FILES and (len(sources) > 1 or None))


HANDLERS: dict[str, Handler] = dict.fromkeys(RUN_TOOLS, _run)
