"""The rewriters that the table lists. They load the rest of the package only for a move that concerns it."""

import re
from collections.abc import Collection

from relocate.core import paths
from relocate.core.language import Rewriter
from relocate.core.move import Move
from relocate.core.options import Options
from relocate.core.patterns import any_of
from relocate.core.requests import Request, RootRequest
from relocate.languages.python import files
from relocate.languages.python.read.reading import ExtensionReading, PythonReading


def _concerns_python(move: Move) -> bool:
    return files.concern_python(move.old, [*move.files, *move.origins, *move.deleted])


class PythonRewriter(Rewriter):
    @classmethod
    def search_terms(cls, move: Move, options: Options) -> set[str]:
        modules = [path for path in (*move.files, *move.deleted) if files.is_module(path)]
        if not modules:
            return set()
        # A package that moves with the directory above it keeps its name, or is spelled with that one's.
        parted = [
            path
            for path in modules
            if not files.init_of(move.old, paths.parent(files.location(path)))
            or move.directory(paths.parent(path)) == paths.parent(path)
        ]
        lone = [
            move.file(path) for path in modules if not files.init_of(move.new, paths.parent(move.file(path)))
        ]
        captured = {f"{word} {files.stem(path)}" for path in lone for word in ("import", "from")}
        return {"import_module(", "__import__(", *files.unspelled_names(parted), *captured}

    def rewrite(self) -> None:
        if _concerns_python(self.move):
            from relocate.languages.python.rewrite.stages import rewrite_code

            rewrite_code(self.job, self.job.old.reading(PythonReading).codebase)
            return
        for path in sorted(filter(files.is_setup_script, self.job.holders)):
            if re.search(rb"""["'/]%s["'/.]""" % any_of(self.move.names), self.move.old.text(path)):
                from relocate.languages.python.rewrite.built_paths import PathRewriter

                PathRewriter(
                    self.draft, self.job.old.reading(PythonReading).codebase.resolver, path
                ).rewrite()

    def stubs(self) -> dict[str, bytes]:
        if not any(map(files.is_module, self.move.files)):
            return {}
        from relocate.languages.python.rewrite.forwarding import forwarding_modules

        return forwarding_modules(self.draft, self.job.old.reading(PythonReading).codebase.resolver)


class ModuleMentionRewriter(Rewriter):
    def rewrite(self) -> None:
        if _concerns_python(self.move):
            from relocate.languages.python.rewrite.stages import rewrite_mentions

            rewrite_mentions(self.job, self.job.old.reading(PythonReading).codebase)


class ExtensionRewriter(Rewriter):
    def rewrite(self) -> None:
        for extension in self.job.old.reading(ExtensionReading).extensions:
            from relocate.languages.python.rewrite.extensions import follow_extension

            follow_extension(self.draft, extension)

    def fulfil(self, requests: Collection[Request]) -> None:
        wanted = {(each.unit, each.wanted) for each in requests if isinstance(each, RootRequest)}
        for extension in self.job.old.reading(ExtensionReading).extensions if wanted else ():
            from relocate.languages.python.rewrite.extensions import add_root

            key = self.job.build_change().units.get(extension.key)
            for root in sorted(root for unit, root in wanted if unit == key):
                add_root(self.draft, extension, root)


class ManifestRewriter(Rewriter):
    def rewrite(self) -> None:
        for path in files.manifests_above(self.move.old, self.move.files):
            from relocate.languages.python.rewrite.manifest import follow_manifest

            follow_manifest(self.draft, path)
