"""Qt's generators: the commands that run them, and the properties that make CMake run them unasked."""

import re
from collections.abc import Callable

from relocate.core import paths
from relocate.languages.cmake.evaluation.commands.handler import Handler
from relocate.languages.cmake.evaluation.components import shortest_stem
from relocate.languages.cmake.evaluation.expansion import Arg
from relocate.languages.cmake.evaluation.recording import Item, parse, record
from relocate.languages.cmake.evaluation.signatures import Signature
from relocate.languages.cmake.evaluation.state import State
from relocate.languages.cmake.model import Evaluation, Output, Role, Target
from relocate.traced import values
from relocate.traced.values import Value

_SWITCHES = ("AUTOMOC", "AUTOUIC")
_NEEDS = {
    "AUTOMOC": re.compile(rb"(?m)(?:^|\{)[ \t]*(?:Q_(?:OBJECT|GADGET|NAMESPACE)|K_PLUGIN_)"),
    "AUTOUIC": re.compile(rb'#[ \t]*include[ \t]*["<](?:[^">\n]*/)?ui_'),
}
_HEADER_ENDINGS = [
    private + suffix
    for private in ("", "_p")
    for suffix in (".h", ".hh", ".h++", ".hm", ".hpp", ".hxx", ".txx")
]
_WRAP = Signature(
    (Role.TEXT,), Role.FILE, one={"TARGET": Role.TARGET}, many={"OPTIONS": Role.FLAGS, "DEPENDS": Role.LOOSE}
)
_NAMED_RESOURCES = Signature(
    (Role.TARGET, Role.TEXT),
    one={"BASE": Role.DIRECTORY} | dict.fromkeys(("PREFIX", "LANG", "OUTPUT_TARGETS"), Role.TEXT),
    many={"FILES": Role.FILE, "OPTIONS": Role.FLAGS},
)
_DBUS_ADAPTOR = Signature((Role.TEXT, Role.FILE, Role.LOOSE))
_QML_MODULE = Signature(
    (Role.TARGET,),
    Role.FLAGS,
    many={"SOURCES": Role.SOURCE}
    | dict.fromkeys(("QML_FILES", "RESOURCES"), Role.FILE)
    | dict.fromkeys(
        ("URI", "VERSION", "RESOURCE_PREFIX", "IMPORTS", "DEPENDENCIES", "PLUGIN_TARGET"), Role.TEXT
    )
    | dict.fromkeys(("OUTPUT_DIRECTORY", "IMPORT_PATH"), Role.FLAGS),
)


def take_defaults(state: State, target: Target) -> None:
    for name in _SWITCHES:
        if state.is_on("CMAKE_" + name):
            target.autogen.add(name)
    target.moc_macros.update(
        word.text for word in values.words(state.variable("CMAKE_AUTOMOC_MACRO_NAMES") or ())
    )
    for word in values.words(state.variable("CMAKE_AUTOUIC_SEARCH_PATHS") or ()):
        if (path := values.to_path(values.rooted(word, state.directory.source_word).text)) is not None:
            target.form_directories.append(path)


def set_property(target: Target, name: str, value: Value, items: list[Item]) -> None:
    if name in _SWITCHES:
        target.autogen = target.autogen | {name} if values.may_be_on(value) else target.autogen - {name}
    elif name == "AUTOMOC_MACRO_NAMES":
        target.moc_macros.update(word.text for word in values.words(value))
    elif name == "AUTOUIC_SEARCH_PATHS":
        target.form_directories += [item.use.path for item in items if item.use]


def find_scanned_headers(found: Evaluation) -> None:
    """CMake also reads the header of the same name beside each source, though no list has it."""
    tree = found.snapshot
    for target in found.targets.values():
        if not target.autogen:
            continue
        for use in target.sources:
            for header in (paths.stem(use.path) + ending for ending in _HEADER_ENDINGS):
                if header in tree and _is_scanned(tree.text(header), target):
                    target.scanned[header] = use.path


def _is_scanned(header: bytes, target: Target) -> bool:
    has_own_macro = "AUTOMOC" in target.autogen and any(
        paths.encode(name) in header for name in target.moc_macros
    )
    return has_own_macro or any(_NEEDS[name].search(header) for name in target.autogen)


def switch_on(state: State) -> None:
    """As Qt's and KDE's standard settings do."""
    state.scope.set("CMAKE_AUTOMOC", values.constant("ON"))


def _standard_setup(state: State, _: str, args: list[Arg]) -> None:
    switch_on(state)
    state.scope.set("CMAKE_AUTOUIC", values.constant("ON"))


def _dbus_adaptor(state: State, _: str, args: list[Arg]) -> None:
    """Unless it is given a name, the adaptor is called after the last word of its interface's file."""
    uses = [item.use for item in record(state, parse(_DBUS_ADAPTOR, args)) if item.use]
    if uses and len(args) == 4:
        name = values.derive(
            lambda text: paths.stem(paths.name(text)).rpartition(".")[2].lower(), uses[0].whole
        )
        word = values.concat(state.directory.binary_word, values.SLASH, name, values.fixed("adaptor.h"))
        state.found.outputs[values.to_path(word.text) or ""] = Output(word, state.directory, uses[0].path)


def _qml_module(state: State, _: str, args: list[Arg]) -> None:
    uses = [item.use for item in record(state, parse(_QML_MODULE, args)) if item.use]
    state.found.named_resources += [
        use for use in uses if use.role is Role.FILE and use.path in state.snapshot
    ]
    state.target(args[0].text).sources.extend(use for use in uses if use.role is Role.SOURCE)


def _wrapper(prefix: str, suffix: str) -> Callable[[State, str, list[Arg]], None]:
    """A command that makes one file in the build directory of each input, and adds it to a list."""

    def wrap(state: State, _: str, args: list[Arg]) -> None:
        if any(arg.text == "FILES" for arg in args):
            items = record(state, parse(_NAMED_RESOURCES, args))
            state.found.named_resources += [
                item.use for item in items if item.use and item.use.role is Role.FILE
            ]
            return
        directory, made = state.directory, []
        for item in record(state, parse(_WRAP, args)):
            if item.use and item.use.role is Role.FILE:
                stem = values.derive(shortest_stem, item.use.whole)
                word = values.concat(
                    directory.binary_word, values.fixed("/" + prefix), stem, values.fixed(suffix)
                )
                state.found.outputs[values.to_path(word.text) or ""] = Output(word, directory, item.use.path)
                made.append((word,))
        state.assign(args[0], (state.variable(args[0].text) or ()) + tuple(made))

    return wrap


_VERSIONS = ("qt", "qt4", "qt5", "qt6")
HANDLERS: dict[str, Handler] = {
    f"{qt}_{command}": _wrapper(prefix, suffix)
    for qt in _VERSIONS
    for command, prefix, suffix in (
        ("wrap_ui", "ui_", ".h"),
        ("wrap_cpp", "moc_", ".cpp"),
        ("add_resources", "qrc_", ".cpp"),
    )
}
HANDLERS["ki18n_wrap_ui"] = HANDLERS["qt_wrap_ui"]
HANDLERS |= dict.fromkeys(["qt_add_qml_module", "qt6_add_qml_module", "qt_target_qml_sources"], _qml_module)
HANDLERS |= {f"{qt}_standard_project_setup": _standard_setup for qt in _VERSIONS}
HANDLERS |= {f"{qt}_add_dbus_adaptor": _dbus_adaptor for qt in _VERSIONS}
