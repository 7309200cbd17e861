"""The `install()` command: which files go where."""

from relocate.languages.cmake.evaluation.commands.handler import Handler, after, fields_of
from relocate.languages.cmake.evaluation.expansion import Arg
from relocate.languages.cmake.evaluation.recording import Field, record
from relocate.languages.cmake.evaluation.state import State
from relocate.languages.cmake.model import Destination, Filter, InstallFilter, InstallRule, Role, target_key
from relocate.traced import values

_HEADER_KINDS = ("PUBLIC_HEADER", "PRIVATE_HEADER", "FILE_SET")
_OTHER_KINDS = ("ARCHIVE", "LIBRARY", "RUNTIME", "OBJECTS", "FRAMEWORK", "BUNDLE", "RESOURCE", "INCLUDES")


def _destination(state: State, arg: Arg) -> Destination:
    return Destination(arg.words[0], arg.node, state.call or arg.node.command, state.directory)


def _install(state: State, name: str, args: list[Arg]) -> None:
    fields = fields_of(name, args)
    items = record(state, fields)
    if args[0].text == "TARGETS":
        _note_header_destinations(state, fields)
    given = after(args, "DESTINATION") or after(args, "TYPE")
    if given is None:
        return
    destination, rename = _destination(state, given), after(args, "RENAME")
    options = (
        rename.text if rename else "",
        _filters(fields),
        any(arg.text == "FILES_MATCHING" for arg in args),
    )
    for use in (item.use for item in items if item.use):
        if use.role in (Role.FILE, Role.CONTENTS):
            state.found.installed.append(InstallRule(use, destination, *options))
        for field in fields if use.role is Role.CONTENTS else ():
            if field.keyword == "REGEX":
                files = list(map(values.anchored, state.snapshot.under(use.path)))
                state.found.filters += [Filter(word, files) for word in field.arg.words]


def _filters(fields: list[Field]) -> tuple[InstallFilter, ...]:
    filters = []
    for field in fields:
        if field.keyword in ("PATTERN", "REGEX"):
            filters.append(InstallFilter(field.keyword, field.arg.text, field.arg.node))
        elif field.keyword == "EXCLUDE" and filters:
            filters[-1] = filters[-1]._replace(excludes=True)
    return tuple(filters)


def _note_header_destinations(state: State, fields: list[Field]) -> None:
    """Each destination is for the kind of file that is named before it. The first may be for all."""
    names = [word.text for field in fields if field.keyword == "TARGETS" for word in field.arg.words]
    kinds: tuple[str, ...] = _HEADER_KINDS
    for field in fields:
        if field.keyword in _HEADER_KINDS + _OTHER_KINDS:
            kinds = (field.keyword,)
        elif field.keyword == "DESTINATION":
            keys = (target_key(state.directory.top.source, name) for name in names)
            places = [(key, kind) for key in keys for kind in kinds]
            state.found.target_destinations |= dict.fromkeys(places, _destination(state, field.arg))


HANDLERS: dict[str, Handler] = {"install": _install}
