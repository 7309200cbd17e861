"""Runs a Meson project: its directories, its files, and the functions that take paths."""

import ast
import re

from relocate.core import limits
from relocate.core.references import Gap, Place
from relocate.core.side_tasks import is_side_task
from relocate.languages.meson.read.model import Dependency, MesonModel, Visit
from relocate.languages.meson.read.syntax import parse
from relocate.languages.meson.read.targets import TargetReader
from relocate.traced import command_lines, values
from relocate.traced.model import Role, Use
from relocate.traced.script import objects
from relocate.traced.script.evaluator import Call, Evaluator, formatted, span
from relocate.traced.script.objects import UNKNOWN, Choice
from relocate.traced.values import Word

BUILD_FILE = "meson.build"


def _names(text: str) -> list[str]:
    return text.split()


_TARGETS = _names(
    "executable library static_library shared_library both_libraries shared_module build_target "
    "extension_module"
)
# Each takes files from the current directory, in the positions from this one on.
_TAKE_FILES = {
    **dict.fromkeys(_names("files install_data install_headers install_man install_sources process"), 0),
    **dict.fromkeys(_names("read hash size exists is_file copyfile find_program load preprocess"), 0),
    **dict.fromkeys(_names("compile_resources gdbus_codegen"), 1),
}
_FILE_KEYWORDS = _names(
    "input sources extra_files depend_files link_depends vs_module_defs c_pch cpp_pch objects template "
    "license_files moc_headers moc_sources ui_files qresources content_files main_xml"
)
_NAME_KEYWORDS = ("output", "install_dir", "subdir", "subdirs", "suite", "rename", "name", "filebase")
_TAKE_NAMES = (
    "project",
    "dependency",
    "subproject",
    "get_option",
    "test",
    "benchmark",
    "custom_target",
    "run_target",
)
_F_STRING = re.compile(r"@([A-Za-z_]\w*)@")


def joined_path(*pieces: Choice) -> Choice:
    """A later piece that is absolute starts the path anew."""
    found = objects.as_text(pieces[0]) if pieces else []
    for piece in pieces[1:]:
        pairs = [(head, tail) for head in found for tail in objects.as_text(piece)][: limits.ALTERNATIVES]
        found = [
            tail
            if values.is_absolute(tail.text) or not head.text
            else values.concat(head, values.SLASH, tail)
            for head, tail in pairs
        ]
    return tuple(found) or UNKNOWN


class Interpreter(Evaluator):
    model: MesonModel

    def __init__(self, model: MesonModel, top: str) -> None:
        super().__init__(model)
        self._top = values.anchored(top, holder=True)
        self._visit: Visit | None = None
        self._project_roots = Dependency()
        self.enter(top)

    @property
    def _base(self) -> Word:
        return values.anchored(self.command.path, holder=True)

    def enter(self, path: str) -> None:
        body, error_at = parse(self.model.tree.text(path))
        if error_at is not None:
            self.model.gaps.append(Gap(Place(path, error_at, error_at), "it could not parse this as Meson"))
        self.run_file(path, body)

    def read(self, name: str) -> Choice:
        self.model.accesses.append((name, False))
        return super().read(name)

    def write(self, name: str, value: Choice) -> None:
        self.model.accesses.append((name, True))
        super().write(name, value)

    def string(self, node: ast.expr, text: str) -> Choice:
        word = super().string(node, text)
        if not self.command.text.startswith(b"f", span(node)[0]):
            return word
        return formatted(word, _F_STRING, [], {name: self.read(name) for name in _F_STRING.findall(text)})

    def operate(self, operator: ast.operator, left: Choice, right: Choice) -> Choice:
        return (
            joined_path(left, right)
            if isinstance(operator, ast.Div)
            else super().operate(operator, left, right)
        )

    def call(self, call: Call) -> Choice:
        name, receiver = call.name, getattr(getattr(call.node.func, "value", None), "id", "")
        if name.startswith(("set", "merge_from", "add", "append")):
            self.model.accesses.append((receiver or name, True))
        if name in ("message", "warning", "error", "summary", "assert", "debug"):
            return UNKNOWN
        if receiver == "meson" and name.endswith(("_dir", "_root")):
            # The build tree mirrors the sources, so that its directories follow theirs.
            return (self._base if name.startswith("current") else self._top,)
        if name == "join_paths":
            is_list = len(call.positional) == 1 and isinstance(call.first[0], objects.Items)
            return joined_path(*(call.first[0].items if is_list else call.positional))  # type: ignore[attr-defined]
        if name in ("get_variable", "set_variable") and call.receiver is None:
            return self._by_computed_name(call)
        if name == "subdir":
            return self._subdir(call)
        return self._with_paths(call)

    def _by_computed_name(self, call: Call) -> Choice:
        names = [word.text for word in objects.words(call.first)]
        if call.name == "get_variable":
            return objects.either(*map(self.read, names), *call.positional[1:]) or UNKNOWN
        for name in names if call.positional[1:] else ():
            self.write(name, call.positional[1])
        return UNKNOWN

    def _subdir(self, call: Call) -> Choice:
        for word in objects.words(call.first):
            use = self.model.use(word, self._base, call.argument, Role.FILE, "/" + BUILD_FILE)
            if use is None:
                continue
            use.is_needed = True
            is_plain = any(
                span(node) == call.argument.command.at[1:] for node in parse(self.command.text).body
            )
            visit = Visit(call.argument.command.at, use.path, self._visit, is_plain, len(self.model.accesses))
            self.model.visits[use] = visit
            if (
                use.path in self.model.tree
                and use.path not in self.model.files_read
                and use.path.count("/") < limits.BUILD_NESTING
            ):
                self._visit = visit
                self.enter(use.path)
                self._visit = visit.parent
            visit.end = len(self.model.accesses)
        return UNKNOWN

    def _with_paths(self, call: Call) -> Choice:
        model, name, first_use = self.model, call.name, len(self.model.uses)
        targets = TargetReader(model, self.command.path, self._project_roots)
        has_name = name in _TARGETS or name in _TAKE_NAMES
        names = objects.words(call.keyword(*_NAME_KEYWORDS)) + (objects.words(call.first) if has_name else [])
        model.not_paths += [
            word for word in names if not values.has_root(word.text) or word.text[0] == values.UNKNOWN
        ]
        model.names += objects.words(call.keyword("output")) + (
            objects.words(call.first) if name in _TARGETS else []
        )
        self._subprojects(call)
        start = 1 if name in _TARGETS else _TAKE_FILES.get(name, len(call.positional))
        files = self._files(objects.listed([*call.positional[start:], call.keyword(*_FILE_KEYWORDS)]), call)
        rest = [
            value for key, value in call.keywords.items() if key not in (*_FILE_KEYWORDS, *_NAME_KEYWORDS)
        ]
        self._command_words(objects.listed([*call.positional[has_name:start], *rest]), call)
        result: Choice = objects.listed((use,) for use in files) if name == "files" else UNKNOWN
        if name == "include_directories":
            result = (targets.directories(objects.listed(call.positional), call.argument),)
        elif name in ("declare_dependency", "dependency", "find_library"):
            result = (targets.dependency(call, files),)
        elif name in _TARGETS:
            targets.add_target(call, files)
        elif name in ("add_project_arguments", "add_global_arguments"):
            self._project_roots.roots += targets.flags(objects.listed(call.positional), call.argument).roots
        elif name in ("configure_file", "custom_target", "vcs_tag"):
            targets.add_outputs(call, files)
        elif name in ("install_headers", "install_subdir"):
            targets.add_installs(call, files)
        elif "include_directories" in call.keywords:
            targets.directories(call.keyword("include_directories"), call.argument)
        if name == "run_target" and all(is_side_task(word.text) for word in objects.words(call.first)):
            for use in model.uses[first_use:]:
                use.is_side_task = True
        return result

    def _subprojects(self, call: Call) -> None:
        """A subproject is named after its directory."""
        named = call.first if call.name == "subproject" else call.keyword("fallback")
        for word in objects.words(named)[:1]:
            home = values.concat(self._top, values.fixed("/subprojects"))
            if values.to_path(f"{home.text}/{word.text}/{BUILD_FILE}") in self.model.tree.modes:
                self.model.use(word, home, call.argument, Role.FILE, "/" + BUILD_FILE)
                self.model.names.append(word)

    def _files(self, value: Choice, call: Call) -> list[Use]:
        found = []
        for each, _ in objects.flattened(value):
            use = (
                self.model.use(each, self._base, call.argument)
                if isinstance(each, Word) and each.text
                else each
            )
            if isinstance(use, Use):
                use.is_needed = use.role is Role.FILE and call.name not in (
                    "exists",
                    "is_file",
                    "find_program",
                )
                found.append(use)
        return found

    def _command_words(self, value: Choice, call: Call) -> None:
        """A command runs in the build tree, so only an absolute path is surely one of the sources."""
        for word in objects.words(value):
            is_near = call.name == "run_command" or word is next(
                iter(objects.words(call.keyword("command"))), None
            )
            for _, pieces in (
                command_lines.with_flags(values.single(word)) if values.ROOT in word.text or is_near else ()
            ):
                for piece, flag, _ in pieces:
                    path = values.to_path(values.rooted(piece, self._base).text) or ""
                    if values.ROOT in piece.text or (path in self.model.tree and "." in path):
                        role = Role.SEARCH_ROOT if flag and flag.is_root else None
                        self.model.use(piece, self._base, call.argument, role)
