"""Commands that set and read properties."""

from relocate.languages.cmake.evaluation.commands import autogen
from relocate.languages.cmake.evaluation.commands.handler import Handler, after, fields_of
from relocate.languages.cmake.evaluation.commands.processes import rerun_test
from relocate.languages.cmake.evaluation.commands.targets import links, search_entries
from relocate.languages.cmake.evaluation.expansion import Arg, flatten
from relocate.languages.cmake.evaluation.header_names import (
    forced_names,
    note_forced_names,
    note_names_forced_on,
)
from relocate.languages.cmake.evaluation.linker_inputs import note_linker_inputs
from relocate.languages.cmake.evaluation.recording import Field, Item, record, record_assigned, record_name
from relocate.languages.cmake.evaluation.signatures import PROPERTY_ROLES
from relocate.languages.cmake.evaluation.state import State
from relocate.languages.cmake.model import Output, Role, Use
from relocate.traced import values
from relocate.traced.values import Value

_KINDS = {
    "set_target_properties": "TARGET",
    "set_directory_properties": "DIRECTORY",
    "set_source_files_properties": "SOURCE",
}


def _store(state: State, kind: str, holders: list[Item], name: str, args: list[Arg], append: bool) -> None:
    role = PROPERTY_ROLES.get(name, Role.FLAGS)
    owners, items = [holder.word.text for holder in holders], []
    # A target's relative source is read from that target's directory.
    home = state.defined_target(owners[0]) if kind == "TARGET" and owners and role is Role.SOURCE else None
    if kind == "GLOBAL" or name.lower() == name:  # the project's own, which serves as a variable
        record_assigned(state, args)
    else:
        items = record(
            state, [Field(name, role, arg, base=home.directory.source_word if home else None) for arg in args]
        )
    visibility = "INTERFACE" if name.startswith("INTERFACE_") else "PRIVATE"
    if kind == "DIRECTORY":
        state.directory.search += search_entries(items)
    if kind == "SOURCE":
        _note_source_property(state, [holder.use for holder in holders if holder.use], name, items)
    if name in ("COMPILE_FLAGS", "COMPILE_OPTIONS"):
        _note_forced_names(state, kind, holders, args)
    if name == "WORKING_DIRECTORY" and args and args[0].words:
        for test in owners:
            rerun_test(state, test, values.rooted(args[0].words[0], state.directory.binary_word))
    if "LINK_DIRECTORIES" in name:
        state.library_directories += [item.use for item in items if item.use]
    elif "LINK_FLAGS" in name or "LINK_OPTIONS" in name:
        note_linker_inputs(state, args)
    for owner in owners or [""]:
        earlier = state.properties.get((kind, owner, name))
        value = (earlier or ()) + flatten(args) if append else flatten(args)
        keep_both = earlier is not None and bool(state.conditions)
        state.properties[kind, owner, name] = (values.merge(earlier, value) or ()) if keep_both else value
        if kind == "TARGET":
            target = state.target(owner)
            target.search += search_entries(items, visibility)
            target.headers += [(item.use, name) for item in items if item.use and name.endswith("_HEADER")]
            target.links += links(items, visibility)
            autogen.set_property(target, name, flatten(args), items)
            sources = target.interface_sources if visibility == "INTERFACE" else target.sources
            sources += [item.use for item in items if item.use and role is Role.SOURCE]


def _note_forced_names(state: State, kind: str, holders: list[Item], flags: list[Arg]) -> None:
    names = forced_names(state, values.words(flatten(flags)))
    for holder in holders if names else ():
        if kind == "TARGET":
            note_forced_names(state, state.target(holder.word.text).key, names)
        elif kind == "SOURCE" and holder.use:
            note_names_forced_on(state, holder.use.path, names)


def _note_source_property(state: State, sources: list[Use], name: str, items: list[Item]) -> None:
    for source in sources:
        if entries := search_entries(items):
            state.found.source_search.setdefault(source.path, []).extend(entries)
        if name == "GENERATED" and not state.snapshot.exists(source.path):
            whole = values.rooted(source.word, state.directory.binary_word)
            state.found.outputs.setdefault(values.to_path(whole.text) or "", Output(whole, state.directory))


def _set_properties(state: State, name: str, args: list[Arg]) -> None:
    fields = fields_of(name, args)
    marker = "PROPERTY" if name == "set_property" else "PROPERTIES"
    owners = record(state, [field for field in fields if field.keyword != marker])
    given = [field.arg for field in fields if field.keyword == marker]
    if name == "set_property":
        append = any(field.keyword.startswith("APPEND") for field in fields)
        _store(state, args[0].text, owners, given[0].text, given[1:], append)
        return
    for key, value in zip(given[::2], given[1::2], strict=False):
        _store(state, _KINDS.get(name, ""), owners, key.text, [value], append=False)


def _read(state: State, kind: str, owner: Arg | None, name: str) -> Value:
    if kind != "TARGET" or owner is None:
        return state.properties.get((kind, "", name), values.UNKNOWN_VALUE)
    for word in owner.words:
        record_name(state, "target", word)
    target = state.target(owner.text)
    if target.call and name in ("SOURCE_DIR", "BINARY_DIR"):
        return values.single(
            target.directory.source_word if name == "SOURCE_DIR" else target.directory.binary_word
        )
    if name.endswith("INCLUDE_DIRECTORIES"):
        hidden = "PRIVATE" if name.startswith("INTERFACE_") else "INTERFACE"
        entries = target.search + (target.directory.search if hidden == "INTERFACE" else [])
        known = tuple((entry.use.whole,) for entry in entries if entry.use and entry.visibility != hidden)
        return known or values.UNKNOWN_VALUE
    if name == "SOURCES" and target.sources:
        return tuple((use.word,) for use in target.sources)
    return state.properties.get((kind, owner.text, name), values.UNKNOWN_VALUE)


def _get_property(state: State, command: str, args: list[Arg]) -> None:
    if args[1].text in ("SOURCE", "DIRECTORY", "TEST"):
        record(state, fields_of(command, args[1:]))
    name = after(args, "PROPERTY")
    is_query = args[-1].text in ("SET", "DEFINED")
    known = name and not is_query
    value = (
        _read(state, args[1].text, after(args, "TARGET"), name.text)
        if name and known
        else values.UNKNOWN_VALUE
    )
    state.assign(args[0], value)


def _get_target_property(state: State, _: str, args: list[Arg]) -> None:
    state.assign(args[0], _read(state, "TARGET", args[1], args[2].text))


HANDLERS: dict[str, Handler] = {
    "set_property": _set_properties,
    "set_target_properties": _set_properties,
    "set_tests_properties": _set_properties,
    "set_directory_properties": _set_properties,
    "set_source_files_properties": _set_properties,
    "get_property": _get_property,
    "get_target_property": _get_target_property,
}
