"""Commands that create targets and give them sources, search paths and libraries."""

from itertools import pairwise

from relocate.core import paths
from relocate.core.compiler_flags import Flag
from relocate.languages.cmake.evaluation.commands import autogen
from relocate.languages.cmake.evaluation.commands.handler import Handler, by_signature, fields_of
from relocate.languages.cmake.evaluation.expansion import Arg, flatten
from relocate.languages.cmake.evaluation.header_names import (
    forced_names,
    note_forced_names,
    note_precompiled_headers,
)
from relocate.languages.cmake.evaluation.linker_inputs import note_linker_inputs
from relocate.languages.cmake.evaluation.policies import SOURCES_FROM_CURRENT_DIRECTORY
from relocate.languages.cmake.evaluation.recording import Field, Item, record
from relocate.languages.cmake.evaluation.signatures import TARGET_MAKERS
from relocate.languages.cmake.evaluation.state import State
from relocate.languages.cmake.model import Container, Link, Role, SearchEntry, Target
from relocate.traced import tracing, values


def _targets(state: State, arg: Arg) -> list[Target]:
    return [state.target(word.text) for word in arg.words]


def _has(args: list[Arg], flag: str) -> bool:
    return any(arg.text == flag for arg in args)


def search_entries(items: list[Item], visibility: str = "", system: bool = False) -> list[SearchEntry]:
    entries = []
    for item in items:
        scope = visibility or item.field.visibility or "PRIVATE"
        if item.is_opaque and item.field.role is not Role.TARGET:
            borrowed = item.fragment.target_property if item.fragment else None
            entries.append(SearchEntry(None, item.conditions, scope, system=system, borrowed=borrowed))
        elif item.use and item.field.arg.text.startswith("@"):  # a response file, which may hold any flag
            entries.append(SearchEntry(None, item.conditions, scope))
        elif item.field.role is Role.SEARCH or (item.flag and item.flag.is_root):
            if item.use and values.UNKNOWN not in item.use.path:
                is_late = system or item.flag in (Flag.SYSTEM_ROOT, Flag.LAST_ROOT)
                entry = SearchEntry(item.use.path, item.conditions, scope, item.use, is_late)
                entries.append(entry._replace(is_quote_only=True) if item.flag is Flag.QUOTE_ROOT else entry)
            elif item.use or values.UNKNOWN in item.word.text:
                is_external = not item.use and tracing.unknown_start(item.word) not in ("", "$<")
                entries.append(SearchEntry(None, item.conditions, scope, item.use, system, is_external))
    return entries


def links(items: list[Item], visibility: str = "") -> list[Link]:
    return [
        Link(
            item.word.text,
            item.conditions,
            visibility or item.field.visibility.removeprefix("LINK_") or "PUBLIC",
            item.is_opaque,
            item.fragment is not None and item.fragment.is_link_only,
        )
        for item in items
        if item.field.role is Role.TARGET and not item.use
    ]


def _forced_includes(items: list[Item]) -> list[str]:
    return [
        item.use.path
        for item in items
        if item.use and (item.flag is Flag.FORCED_HEADER or item.field.role is Role.PATH)
    ]


def _add_target(state: State, name: str, args: list[Arg]) -> None:
    items = by_signature(state, name, args)
    for target in _targets(state, args[0]):
        if target.call is None:
            target.directory, target.call = state.directory, state.call or args[0].node.command
            target.conditions = state.conditions
            target.links[:0] = state.directory.links
            note_forced_names(state, target.key, state.directory.forced_names)
            autogen.take_defaults(state, target)
        else:
            target.conditions &= state.conditions
        call = state.call or args[0].node.command
        target.creations[call] = target.creations.get(call, state.conditions) & state.conditions
        target.sources += [item.use for item in items if item.use and item.use.role is Role.SOURCE]
        target.compiles |= not (_has(args[:3], "INTERFACE") or _has(args[:3], "IMPORTED"))
        target.alias_of = next((item.word.text for item in items if item.field.keyword == "ALIAS"), None)


def _source_fields(state: State, name: str, args: list[Arg]) -> list[Field]:
    """A relative source that CMake does not make absolute here is read from its target's directory."""
    fields, target = fields_of(name, args), state.defined_target(args[0].text)
    if target and target.directory is not state.directory:
        is_old = SOURCES_FROM_CURRENT_DIRECTORY in state.policies.old
        for field in fields:
            stays_relative = field.arg.text[:2] == "$<" or (
                is_old and not _is_only_here(state, field, target)
            )
            if field.role is Role.SOURCE and field.keyword != "FILES" and stays_relative:
                field.base = target.directory.source_word
    return fields


def _is_only_here(state: State, field: Field, target: Target) -> bool:
    """Then the policy must be new, though it was set in a way that is not followed."""
    here, there = (paths.join(home.source, field.arg.text) for home in (state.directory, target.directory))
    return here in state.snapshot and there not in state.snapshot


def _target_sources(state: State, name: str, args: list[Arg]) -> None:
    items = record(state, _source_fields(state, name, args))
    for target in _targets(state, args[0]):
        for item in items:
            if item.use and item.use.role is Role.SOURCE:
                target.sources += [item.use] if item.field.visibility != "INTERFACE" else []
                target.interface_sources += [item.use] if item.field.visibility != "PRIVATE" else []
        target.search += search_entries(items)
        _note_file_sets(state, target, fields_of(name, args) if _has(args, "FILE_SET") else [])
    if _has(args, "FILE_SET"):
        _note_container(state, args, items, "BASE_DIRS")


def _note_file_sets(state: State, target: Target, fields: list[Field]) -> None:
    """A set of headers that is created with no base directory has the current one."""
    starts = [at for at, field in enumerate(fields) if field.keyword == "FILE_SET"]
    for start, end in pairwise([*starts, len(fields)]):
        head, given = fields[start], {field.keyword: field.arg.text for field in fields[start:end]}
        is_new = head.arg.text not in target.file_sets
        if is_new and "BASE_DIRS" not in given and given.get("TYPE", head.arg.text) == "HEADERS":
            target.search.append(SearchEntry(state.directory.source, state.conditions, head.visibility))
        target.file_sets.add(head.arg.text)


def _test_source_list(state: State, name: str, args: list[Arg]) -> None:
    """The driver calls a function named after each path as it is written, so no edit could be right."""
    uses = [item.use for item in by_signature(state, name, args) if item.use]
    state.found.pinned += [use.word for use in uses if use.role is Role.SOURCE]
    state.assign(args[0], tuple((use.whole if use.role is Role.OUTPUT else use.word,) for use in uses))


def _link_settings(state: State, name: str, args: list[Arg]) -> None:
    uses = (item.use for item in by_signature(state, name, args) if item.use)
    state.library_directories += [use for use in uses if use.role is Role.DIRECTORY]
    note_linker_inputs(state, args)


def _source_group(state: State, name: str, args: list[Arg]) -> None:
    items = by_signature(state, name, args)
    if _has(args, "TREE"):
        _note_container(state, args, items, "TREE")


def _note_container(state: State, args: list[Arg], items: list[Item], keyword: str) -> None:
    roots, files = (
        [item.use for item in items if item.use and item.field.keyword == k] for k in (keyword, "FILES")
    )
    state.found.containers.append(Container(args[0].node.command, state.directory, roots, files))


def _is_turn_of_an_optional_target(state: State, arg: Arg) -> bool:
    """A loop over the targets that were created may not run for one, but then that one does not exist."""
    target = state.defined_target(arg.text) if "?" in state.conditions else None
    return target is not None and bool(target.conditions) and not arg.node.template.is_constant


def _target_search(state: State, name: str, args: list[Arg]) -> None:
    outer = state.conditions
    state.conditions = outer - {"?"} if _is_turn_of_an_optional_target(state, args[0]) else outer
    items = by_signature(state, name, args)
    state.conditions = outer
    entries = search_entries(items, system=_has(args, "SYSTEM"))
    for target in _targets(state, args[0]):
        target.search = entries + target.search if _has(args, "BEFORE") else target.search + entries
        target.forced_includes += _forced_includes(items)
        if name == "target_precompile_headers":
            note_precompiled_headers(state, target.key, args[1:])
        elif name == "target_compile_options":
            note_forced_names(state, target.key, forced_names(state, values.words(flatten(args[1:]))))


def _target_link_libraries(state: State, name: str, args: list[Arg]) -> None:
    """Wrappers give many targets the same long list, so what it comes to is kept."""
    key = (state.directory, state.conditions, args[0].node, flatten(args[1:]))
    if key in state.linked:
        by_signature(state, name, args[:1])
    else:
        items = by_signature(state, name, args)
        note_linker_inputs(state, [arg for arg in args if arg.text.startswith("-")])
        state.linked[key] = list(
            dict.fromkeys(links([item for item in items if item.field.arg is not args[0]]))
        )
    for target in _targets(state, args[0]):
        target.links += state.linked[key]


def _link_libraries(state: State, name: str, args: list[Arg]) -> None:
    state.directory.links += links(by_signature(state, name, args))


def _directory_search(state: State, name: str, args: list[Arg]) -> None:
    items = by_signature(state, name, args)
    entries, directory = search_entries(items, system=_has(args, "SYSTEM")), state.directory
    default_first = state.is_on("CMAKE_INCLUDE_DIRECTORIES_BEFORE")
    first = _has(args, "BEFORE") or (default_first and not _has(args, "AFTER"))
    directory.search = entries[::-1] + directory.search if first else directory.search + entries
    directory.forced_includes += _forced_includes(items)
    directory.forced_names += forced_names(state, values.words(flatten(args)))


HANDLERS: dict[str, Handler] = {
    "add_executable": _add_target,
    "add_library": _add_target,
    **dict.fromkeys(TARGET_MAKERS, _add_target),
    "create_test_sourcelist": _test_source_list,
    **dict.fromkeys(
        ["link_directories", "target_link_directories", "add_link_options", "target_link_options"],
        _link_settings,
    ),
    "target_sources": _target_sources,
    "target_include_directories": _target_search,
    "target_compile_options": _target_search,
    "target_precompile_headers": _target_search,
    "target_link_libraries": _target_link_libraries,
    "link_libraries": _link_libraries,
    "include_directories": _directory_search,
    "cuda_include_directories": _directory_search,
    "add_compile_options": _directory_search,
    "add_definitions": _directory_search,
    "source_group": _source_group,
}
