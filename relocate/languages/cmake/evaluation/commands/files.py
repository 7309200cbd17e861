"""Commands that list, generate and copy files."""

import itertools

from relocate.core import filetypes, paths
from relocate.core.patterns import split_glob
from relocate.languages.cmake.evaluation.commands import contents
from relocate.languages.cmake.evaluation.commands.handler import Handler, after, by_signature
from relocate.languages.cmake.evaluation.components import relative_text
from relocate.languages.cmake.evaluation.expansion import Arg
from relocate.languages.cmake.evaluation.recording import record_path
from relocate.languages.cmake.evaluation.state import State
from relocate.languages.cmake.model import Glob, Output, Role, Use
from relocate.traced import tracing, values
from relocate.traced.values import Anchor, Value, Word

_GLOB_FLAGS = ("CONFIGURE_DEPENDS", "FOLLOW_SYMLINKS")
_GLOB_OPTIONS = ("RELATIVE", "LIST_DIRECTORIES")


def _found_word(pattern: Use, path: str) -> Word:
    """CMake spells a match with the pattern's own directory, `..` and all."""
    spelled, _ = split_glob(pattern.whole.text)
    text = f"{spelled}/{paths.below(path, values.to_path(spelled) or '')}"
    return Word(text, (Anchor(text, path),))


def _listed(matches: dict[str, Word], complete: bool) -> Value:
    slots = tuple((word,) for _, word in sorted(matches.items()))
    return slots if complete else slots + values.UNKNOWN_VALUE


def _glob(state: State, name: str, args: list[Arg]) -> None:
    recursive = name == "file GLOB_RECURSE"
    relative_to, list_directories = after(args, "RELATIVE"), after(args, "LIST_DIRECTORIES")
    with_directories = (
        list_directories.text.upper() in ("TRUE", "ON", "1") if list_directories else not recursive
    )
    glob = Glob(args[0].node.command, state.directory, [], recursive, {}, args[0].node)
    complete = True
    for previous, arg in itertools.pairwise(args):
        if arg.text in _GLOB_FLAGS + _GLOB_OPTIONS or previous.text in _GLOB_OPTIONS:
            continue
        for word in arg.words:
            use = record_path(state, word, Role.GLOB, arg.node)
            complete = complete and use is not None
            if use:
                glob.patterns.append(use)
                for path in state.tree.matching(use.path, recursive, with_directories):
                    glob.matches[path] = _found_word(use, path)
    if relative_to and relative_to.words:
        base = values.rooted(relative_to.words[0], state.directory.source_word)
        record_path(state, base, Role.DIRECTORY, relative_to.node)
        glob.matches = {path: values.derive(relative_text, word, base) for path, word in glob.matches.items()}
    if not relative_to or not any(
        literal for word in relative_to.words for literal in tracing.literals(word)
    ):
        # A file that both branches of an if() find is then one word, and certain to be in the list.
        known = state.globbed.setdefault((state.directory, args[0].text), {})
        glob.matches = {
            path: known.setdefault((path, word.text), word) for path, word in glob.matches.items()
        }
    state.found.globs.append(glob)
    state.assign(args[0], _listed(glob.matches, complete))


def _aux_source_directory(state: State, _: str, args: list[Arg]) -> None:
    glob = Glob(args[0].node.command, state.directory, [], False, {}, args[1].node)
    for directory in args[0].words:
        if use := record_path(state, values.concat(directory, values.fixed("/*")), Role.GLOB, args[0].node):
            glob.patterns.append(use)
            sources = filter(filetypes.is_compiled, state.tree.matching(use.path, False, False))
            glob.matches |= {path: _aux_word(state, directory, path) for path in sources}
    state.found.globs.append(glob)
    state.assign(args[1], (state.variable(args[1].text) or ()) + _listed(glob.matches, bool(glob.patterns)))


def _aux_word(state: State, directory: Word, path: str) -> Word:
    """Spelled with the directory as it was given, and following its file like any match."""
    text, found = f"{directory.text}/{paths.name(path)}", values.anchored(path)
    if not values.is_absolute(text):
        found = values.derive(relative_text, found, state.directory.source_word)
    return Word(text, (values.Derived(text, str, (found,)),), found.weight + 1)


def _generate(state: State, name: str, args: list[Arg]) -> None:
    """Commands that make an output from a template, or copy or link files."""
    if name == "file GENERATE" and after(args, "CONTENT"):
        contents.write(state, name, args)
        return
    uses = [item.use for item in by_signature(state, name, args) if item.use]
    for output in (use for use in uses if use.role is Role.OUTPUT):
        for source in (use for use in uses if use.role in (Role.FILE, Role.CONTENTS, Role.LOOSE)):
            if name in ("file COPY", "file INSTALL"):
                note_copies(state, source.whole, output.whole, into=not source.word.text.endswith("/"))
            else:
                note_copies(
                    state, source.whole, output.whole, into=None if name == "configure_file" else False
                )
            if name.startswith("configure_"):
                contents.note_configured_code(state, source.path, output.path, args)


def note_copies(state: State, source: Word, target: Word, into: bool | None) -> None:
    """A file or directory becomes `target`, or goes `into` it. None leaves that to what `target` is."""
    found, path, place = state.found, values.to_path(source.text), values.to_path(target.text)
    if path is None or place is None:
        return
    if into is None:
        into = (
            target.text.endswith("/") or place in state.made_directories or _is_build_directory(state, place)
        )
    if paths.in_build_tree(path):  # a copy of a copy
        earlier = found.outputs.get(path)
        whole = values.concat(target, values.SLASH, values.derive(paths.name, source)) if into else target
        found.outputs[values.to_path(whole.text) or ""] = Output(
            whole, state.directory, earlier and earlier.template
        )
        return
    files = state.snapshot.under(path) if path else []
    if not into and not files:
        found.outputs[place] = Output(target, state.directory, path)
        return
    if files:
        whole = values.concat(target, values.SLASH, values.derive(paths.name, source)) if into else target
        found.outputs.setdefault(values.to_path(whole.text) or "", Output(whole, state.directory))
    start = values.derive(paths.parent, source) if into else source
    for file in files or [path]:
        below = values.derive(relative_text, values.anchored(file), start)
        copy = values.concat(target, values.SLASH, below)
        made = values.to_path(copy.text) or ""
        found.outputs[made] = Output(copy, state.directory, file)
        state.made_directories.add(paths.parent(made))


def _is_build_directory(state: State, path: str) -> bool:
    directory = state.directory
    return path in (directory.binary, directory.project.binary) or paths.is_within(directory.binary, path)


def _make_directory(state: State, name: str, args: list[Arg]) -> None:
    state.made_directories.update(item.use.path for item in by_signature(state, name, args) if item.use)


def _protobuf(state: State, name: str, args: list[Arg]) -> None:
    protos = [item.use.whole for item in by_signature(state, name, args) if item.use]
    for variable, suffix in ((args[0], ".pb.cc"), (args[1], ".pb.h")):
        stems = [values.derive(lambda text: paths.stem(paths.name(text)), proto) for proto in protos]
        made = [
            values.concat(state.directory.binary_word, values.SLASH, stem, values.fixed(suffix))
            for stem in stems
        ]
        state.found.outputs |= {
            values.to_path(word.text) or "": Output(word, state.directory) for word in made
        }
        state.assign(variable, tuple((word,) for word in made))


def _parser(state: State, name: str, args: list[Arg]) -> None:
    """`bison_target` and `flex_target`."""
    uses = [item.use for item in by_signature(state, name, args) if item.use]
    grammar = next((use.path for use in uses if use.role is Role.FILE), None)
    made = [use.whole for use in uses if use.role is Role.OUTPUT]
    if name == "bison_target" and not after(args, "DEFINES_FILE"):
        made.append(values.derive(_parser_header, made[0]))
    for word in made:
        template = grammar if word is made[0] else None
        state.found.outputs[values.to_path(word.text) or ""] = Output(word, state.directory, template)
    prefix = f"{name.partition('_')[0].upper()}_{args[0].text}"
    state.scope.set(f"{prefix}_OUTPUTS", tuple((word,) for word in made))
    state.scope.set(f"{prefix}_OUTPUT_SOURCE", values.single(made[0]))
    state.scope.set(f"{prefix}_OUTPUT_HEADER", tuple((word,) for word in made[1:2]))


def _parser_header(source: str) -> str:
    return paths.stem(source) + paths.suffix(source).replace("c", "h")


def _export_header(state: State, name: str, args: list[Arg]) -> None:
    if not any(item.use for item in by_signature(state, name, args)):
        base = after(args, "BASE_NAME") or args[0]
        for word in base.words:
            file_name = values.concat(values.derive(str.lower, word), values.fixed("_export.h"))
            record_path(state, file_name, Role.OUTPUT, base.node, state.directory.binary_word)


HANDLERS: dict[str, Handler] = {
    "file GLOB": _glob,
    "file GLOB_RECURSE": _glob,
    "aux_source_directory": _aux_source_directory,
    "configure_file": _generate,
    "configure_package_config_file": _generate,
    "file GENERATE": _generate,
    "file COPY": _generate,
    "file COPY_FILE": _generate,
    "file INSTALL": _generate,
    "file CREATE_LINK": _generate,
    "file MAKE_DIRECTORY": _make_directory,
    "protobuf_generate_cpp": _protobuf,
    "bison_target": _parser,
    "flex_target": _parser,
    "generate_export_header": _export_header,
}
