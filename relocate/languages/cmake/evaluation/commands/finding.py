"""Commands that look for files and packages, or try the compiler."""

import re
from collections.abc import Iterator
from itertools import product

from relocate.core import paths
from relocate.core.references import Expects
from relocate.languages.cmake.embedded_paths import flag_pieces
from relocate.languages.cmake.evaluation.commands.handler import Handler, after, by_signature, fields_of
from relocate.languages.cmake.evaluation.expansion import Arg
from relocate.languages.cmake.evaluation.linker_inputs import file_names
from relocate.languages.cmake.evaluation.recording import Field, record, record_path
from relocate.languages.cmake.evaluation.state import Content, State
from relocate.languages.cmake.model import Role
from relocate.traced import tracing, values
from relocate.traced.statements import Argument
from relocate.traced.values import Word

# The variable that each command searches, and what it adds to each of CMAKE_PREFIX_PATH.
_USUAL_PLACES = {
    "find_file": ("CMAKE_INCLUDE_PATH", "/include"),
    "find_path": ("CMAKE_INCLUDE_PATH", "/include"),
    "find_library": ("CMAKE_LIBRARY_PATH", "/lib"),
    "find_program": ("CMAKE_PROGRAM_PATH", "/bin"),
}
# Where a package's file may be below a prefix. `{0}` is a directory that is named after the package.
_BELOW_A_PREFIX = r"(?:{0})?(?:cmake/(?:{0})?|(?:lib[^/]*(?:/[^/]+)?|share)/(?:cmake/{0}|{0}(?:cmake/)?))?"
_HEADER_NAME = re.compile(r"""^([\w./+-]+\.\w+)$|#[ \t]*include[ \t]*["<]([^">\n]+)[">]""")


def _listed(state: State, variable: str) -> list[Word]:
    return values.words(state.variable(variable) or ())


def _in_tree(state: State, places: list[Word]) -> list[Word]:
    wholes = (values.rooted(place, state.directory.source_word) for place in places)
    return [
        whole
        for whole in wholes
        if (path := values.to_path(whole.text)) is not None and state.snapshot.is_directory(path)
    ]


def _tracked(state: State, directory: Word, name: Word) -> Word | None:
    whole = values.rooted(name, directory)
    path = values.to_path(whole.text)
    return whole if path and state.snapshot.known_as(path) in state.snapshot else None


def _find(state: State, name: str, args: list[Arg]) -> None:
    """Unless it is told to look in this tree, it finds some other package's file."""
    fields = fields_of(name, args)
    naming = [field for field in fields if field.role is Role.NAME and field.keyword != "PATH_SUFFIXES"]
    for field, directory in product(naming, _directories(state, name, fields)):
        for word in field.arg.words:
            for file in file_names(word) if name == "find_library" else [word]:
                if whole := _tracked(state, directory, file):
                    record_path(state, whole, Role.PATH, field.arg.node)
                    _record_rest(state, fields, whole)
                    # The user can give it another value.
                    state.assign(args[0], ((directory if name == "find_path" else whole, values.ABSENT),))
                    return
    items = record(state, [field for field in fields if field.role is not Role.NAME])
    names = [word for field in fields if field.role is Role.NAME for word in field.arg.words]
    if any(item.use and state.snapshot.is_directory(item.use.path) for item in items):
        state.found.loose_names |= dict.fromkeys(names, Expects.FILE)
        state.assign(args[0], values.UNKNOWN_VALUE)
    else:
        state.found.not_paths += names
        state.found.packages.add(args[0].text.lower())


def _record_rest(state: State, fields: list[Field], found: Word) -> None:
    state.found.not_paths += [word for field in fields if field.role is Role.NAME for word in field.arg.words]
    items = record(state, [field for field in fields if field.role is not Role.NAME])
    state.found.searched.update(
        item.use for item in items if item.use and found.text.startswith(item.use.whole.text)
    )


def _directories(state: State, name: str, fields: list[Field]) -> Iterator[Word]:
    places = [word for field in fields if field.role is Role.FLAGS for word in field.arg.words]
    if all(field.keyword != "NO_DEFAULT_PATH" for field in fields):
        variable, below = _USUAL_PLACES[name]
        prefixes = _listed(state, "CMAKE_PREFIX_PATH")
        usual = [values.concat(prefix, values.fixed(below)) for prefix in prefixes]
        places = [*usual, *prefixes, *_listed(state, variable), *places]
    suffixes = [word for field in fields if field.keyword == "PATH_SUFFIXES" for word in field.arg.words]
    for place in _in_tree(state, places):
        yield from (values.concat(place, values.SLASH, suffix) for suffix in suffixes)
        yield place


def package_file(state: State, args: list[Arg]) -> Word | None:
    """The tracked configuration file that a `find_package()` comes to."""
    package, tree, chosen = args[0].text, state.snapshot, after(args, "CONFIGS")
    names = [chosen.text] if chosen else [f"{package}Config.cmake", f"{package}-config.cmake"]
    files = [file for name in names for file in tree.named(name)]
    if not files:
        return None
    fields = fields_of("find_package", args)
    places = [
        word
        for name in (f"{package}_DIR", f"{package}_ROOT", "CMAKE_PREFIX_PATH")
        for word in _listed(state, name)
    ]
    places += [word for field in fields if field.role is Role.FLAGS for word in field.arg.words]
    usual = re.compile(_BELOW_A_PREFIX.format(re.escape(package) + "[^/]*/") + "[^/]+", re.IGNORECASE)
    for place, file in product(_in_tree(state, places), files):
        start = values.to_path(place.text) or ""
        if paths.is_within(file, start) and usual.fullmatch(below := paths.below(file, start)):
            name = chosen.words[0] if chosen else values.fixed(paths.name(below))
            whole = values.concat(place, values.fixed("/" + below.removesuffix(paths.name(below))), name)
            _record_rest(state, fields, whole)
            return whole
    return None


def note_package(state: State, name: str, args: list[Arg]) -> None:
    """Variables that start with a package's name hold places outside this tree."""
    state.found.packages.update(word.text.lower() for word in args[0].words)
    by_signature(state, name, args)


def _declare(state: State, name: str, args: list[Arg]) -> None:
    """An external project, or content to fetch, may be a directory of this tree."""
    below, binary = after(args, "SOURCE_SUBDIR"), after(args, "BINARY_DIR")
    given = [arg for key in ("SOURCE_DIR", "URL") if (arg := after(args, key))]
    overriding = _listed(state, f"FETCHCONTENT_SOURCE_DIR_{args[0].text.upper()}")
    sources = _in_tree(state, overriding + [word for arg in given for word in arg.words])
    if not sources:
        note_package(state, name, args)
        return
    by_signature(state, name, [arg for arg in args if arg is not below])
    subdirectory = values.concat(sources[0], values.SLASH, below.words[0]) if below else None
    if below and subdirectory:
        record_path(state, subdirectory, Role.SUBDIRECTORY, below.node)
    if name != "externalproject_add":
        key, top = args[0].text.lower(), state.directory.top.binary_word
        built = binary.words[0] if binary else values.concat(top, values.fixed(f"/_deps/{key}-build"))
        state.declared.setdefault(key, Content(sources[0], subdirectory, built, (given or args)[0].node))


def populate(state: State, name: str, args: list[Arg]) -> Content | None:
    key = args[0].text.lower()
    if name == "fetchcontent_populate" and args[1:]:
        _declare(state, name, args)
    content = state.declared.get(key)
    if content is None:
        note_package(state, name, args)
    else:
        state.scope.set(f"{key}_SOURCE_DIR", values.single(content.source))
        state.scope.set(f"{key}_BINARY_DIR", values.single(content.binary))
    return content


def check(state: State, _: str, args: list[Arg]) -> None:
    """A configure check tries the system's headers, unless it is given a directory of this tree."""
    record(state, [Field("", Role.FLAGS, arg) for arg in args if values.ROOT in arg.text])
    flags = _listed(state, "CMAKE_REQUIRED_FLAGS") + _listed(state, "CMAKE_REQUIRED_DEFINITIONS")
    directories = _in_tree(state, _listed(state, "CMAKE_REQUIRED_INCLUDES") + _roots_in(flags))
    given = [(word, arg.node) for arg in args for word in arg.words]
    given += [(word, args[0].node) for word in _listed(state, "CMAKE_EXTRA_INCLUDE_FILES")]
    _record_headers(state, given, directories)
    state.found.not_paths += [word for word, _ in given if values.ROOT not in word.text]


def _try(state: State, name: str, args: list[Arg]) -> None:
    """The source to try may be given as text."""
    fields = fields_of(name, args)
    uses = [item.use for item in record(state, fields) if item.use]
    texts = [field.arg for field in fields if field.keyword == "SOURCE_FROM_CONTENT"][1::2]
    given = [(word, arg.node) for arg in texts for word in arg.words]
    _record_headers(state, given, _in_tree(state, [use.whole for use in uses]))


def _roots_in(flags: list[Word]) -> list[Word]:
    return [
        tracing.cut(word, piece.start, piece.start + len(piece.text))
        for word in flags
        for piece in flag_pieces(word.text)
        if piece.flag and piece.flag.is_root and piece.text.startswith(values.ROOT)
    ]


def _record_headers(state: State, given: list[tuple[Word, Argument]], directories: list[Word]) -> None:
    for word, node in given:
        for found in _HEADER_NAME.finditer(word.text):
            name = tracing.cut(word, *found.span(found.lastindex or 0))
            if whole := next(filter(None, (_tracked(state, place, name) for place in directories)), None):
                record_path(state, whole, Role.PATH, node)


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(_USUAL_PLACES, _find),
    **dict.fromkeys(["try_compile", "try_run"], _try),
    **dict.fromkeys(["externalproject_add", "fetchcontent_declare"], _declare),
    **dict.fromkeys(["fetchcontent_populate", "fetchcontent_getproperties"], populate),
    **dict.fromkeys(["pkg_check_modules", "pkg_search_module"], note_package),
}
