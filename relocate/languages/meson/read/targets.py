"""Meson's targets and dependencies, and what it generates and installs."""

from relocate.core import filetypes, paths
from relocate.core.build import Generated, Known, Root, Unit
from relocate.core.compiler_flags import Flag
from relocate.core.references import Expects
from relocate.languages.meson.read.model import BUILD_TREE, Dependency, MesonModel
from relocate.traced import command_lines, tracing, values
from relocate.traced.model import Install, Role, RootUse, Target, Use, as_match
from relocate.traced.script import objects
from relocate.traced.script.evaluator import Call
from relocate.traced.script.objects import Choice
from relocate.traced.statements import Argument
from relocate.traced.values import Word

_FLAG_KEYWORDS = ("compile_args", "c_args", "cpp_args", "objc_args", "cuda_args")


class TargetReader:
    def __init__(self, model: MesonModel, path: str, project_roots: Dependency) -> None:
        """It reads the calls of the meson.build at `path`."""
        self._model, self._path, self._project_roots = model, path, project_roots
        self._base = values.anchored(path, holder=True)

    def directories(self, value: Choice, argument: Argument) -> Dependency:
        found = Dependency()
        for each, is_optional in objects.flattened(value):
            if isinstance(each, Dependency):
                found.roots += [
                    root._replace(is_conditional=root.is_conditional or is_optional) for root in each.roots
                ]
                found.sources += each.sources
                found.is_known &= each.is_known
            elif isinstance(each, Word) and (
                use := self._model.use(each, self._base, argument, Role.SEARCH_ROOT)
            ):
                use.is_needed = True
                found.roots.append(RootUse(use, each, is_optional))
            else:
                found.is_known = False
        found.roots, found.sources = list(dict.fromkeys(found.roots)), list(dict.fromkeys(found.sources))
        return found

    def flags(self, value: Choice, argument: Argument) -> Dependency:
        """They have been recorded as the words of a command."""
        found, line = Dependency(), tuple((word,) for word in objects.words(value))
        for _, pieces in command_lines.with_flags(line):
            for word, flag, _ in pieces:
                path = values.to_path(word.text)
                if flag and flag.is_root and path is not None:
                    use = Use(Role.SEARCH_ROOT, word, word, path, argument, self._base)
                    found.roots.append(RootUse(use, values.EMPTY, is_quote_only=flag is Flag.QUOTE_ROOT))
                elif flag and flag.is_root:
                    found.is_known = False
                    if not values.has_root(word.text):  # it starts from the build directory, wherever that is
                        self._model.loose_names[word] = Expects.FILE
        return found

    def dependency(self, call: Call, files: list[Use]) -> Dependency:
        flags = self.flags(call.keyword(*_FLAG_KEYWORDS), call.argument)
        given = objects.listed([call.keyword("include_directories"), (flags,), call.keyword("dependencies")])
        found = self.directories(given, call.argument)
        found.sources += files
        return found

    def add_target(self, call: Call, files: list[Use]) -> None:
        model, given = self._model, self.dependency(call, files)
        name = next(iter(objects.words(call.first)), values.unknown()).text
        key = f"{self._path}:{call.name}:{name}"
        key += "'" * sum(other.rstrip("'") == key for other in model.targets) if key in model.targets else ""
        own = Use(
            Role.SEARCH_ROOT,
            self._base,
            self._base,
            paths.parent(self._path),
            call.argument,
            self._base,
        )
        is_implicit = call.keywords.get("implicit_include_directories") != (False,)
        roots = [RootUse(own, values.EMPTY)] * is_implicit + given.roots + self._project_roots.roots
        sources = [use for use in given.sources if use.role is Role.FILE]
        for use in sources:
            use.units.add(key)
            use.is_source = filetypes.is_compiled(use.path)
        search_path = tuple(
            each for root in command_lines.search_path(roots) for each in _with_build_twin(root)
        )
        known = Known.IN_TREE if given.is_known else Known.PART
        unit = Unit(
            {use.path for use in sources}, search_path, known, paths.display(name), call.argument.command.at
        )
        model.targets[key], model.calls[key] = Target(unit, roots), call.node

    def add_outputs(self, call: Call, inputs: list[Use]) -> None:
        source = inputs[0].path if inputs else ""
        for word in objects.words(call.keyword("output")):
            name = word.text.replace("@PLAINNAME@", paths.name(source)).replace(
                "@BASENAME@", paths.stem(paths.name(source))
            )
            path = paths.child(BUILD_TREE, paths.child(paths.parent(self._path), name))
            is_template = call.name != "custom_target" and filetypes.is_c_family(source)
            self._model.generated[path] = Generated(self._path, source if is_template else None)

    def add_installs(self, call: Call, files: list[Use]) -> None:
        below = next(iter(objects.words(call.keyword("subdir"))), values.EMPTY)
        directory = values.concat(values.fixed("include/"), below)
        if call.name == "install_subdir":
            self._add_installed_directory(call)
        elif "install_dir" not in call.keywords:
            keeps_path = call.keywords.get("preserve_path") == (True,)
            home = paths.parent(self._path)
            for use in (use for use in files if use.role is Role.FILE):
                name = paths.relative(use.path, home) if keeps_path else paths.name(use.path)
                self._model.installs.append(Install(use, directory, name))
                self._model.install_calls[self._model.installs[-1]] = call.argument.command.at

    def _add_installed_directory(self, call: Call) -> None:
        """Each of its files is used, so that one which leaves it is missed."""
        for word in objects.words(call.first):
            use = self._model.use(word, self._base, call.argument)
            pattern = values.concat(word, values.fixed("/*"))
            for path in (
                self._model.tree.under(use.path) if use and use.path and tracing.last_literal(word) else ()
            ):
                self._model.use(
                    values.derive(as_match, values.anchored(path), pattern, self._base),
                    self._base,
                    call.argument,
                )


def _with_build_twin(root: Root) -> tuple[Root, Root]:
    return root._replace(path=paths.child(BUILD_TREE, root.path)), root
