"""Follows the submodules that code names without importing them: in `__all__`, and as unbound variables."""

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.core.text import newline_at
from relocate.languages.python.read import citations
from relocate.languages.python.read.holders import Citation, Holder
from relocate.languages.python.rewrite.code import CodeRewriter
from relocate.languages.python.rewrite.naming import Naming
from relocate.languages.python.rewrite.renaming import Followed
from relocate.languages.python.rewrite.statements import Wanted
from relocate.languages.python.syntax.code import SourceFile
from relocate.languages.python.syntax.imports import Import


def follow_unbound_variables(
    rewriter: CodeRewriter, naming: Naming, holder: Holder, source: SourceFile
) -> None:
    """Importing a submodule binds it in its package, and a star import passes that on."""
    for variable in [variable for variable in source.variables if variable.bound_at is None]:
        for chain in filter(holder.wants, (use.chain for use in variable.uses)):
            use = citations.of_variable(naming.old, holder.path, source, variable, chain)
            whole = use and naming.follow(use, is_run=True)
            if not (use and whole and whole.is_stale):
                continue
            own = use._replace(name=use.name.first(use.path_length + 1))
            module, after = naming.follow(own, is_run=True), _statement_that_loads(naming, source, own)
            if not (module and after):
                continue
            name: str | None = variable.name
            if not whole.starts_with(module):
                name, module = rewriter.import_anew(after, variable, whole.module), whole.module
            elif module.is_stale and not _is_bound_by_its_package(naming, own):
                if _stays_in_its_package(naming, own, module) and (
                    module.parts[-1] == name or rewriter.is_free(variable, module.parts[-1], module.parts)
                ):
                    name = module.parts[-1]
                else:
                    rewriter.add(after, _as_variable(module, variable.name), module)
            if name:
                rewriter.respell(chain, (name, *whole.parts[len(module.parts) :]), whole.reason)


def follow_listed_submodules(draft: Draft, naming: Naming, holder: Holder) -> None:
    """One that leaves the package is imported, last, so that the package goes on offering it."""
    for listed in citations.listed_submodules(holder):
        found, module = citations.resolved(naming.old, listed), naming.follow(listed, is_run=True)
        if not (found and found.steps and module and module.is_stale) or _is_bound_by_its_package(
            naming, listed
        ):
            continue
        if _stays_in_its_package(naming, listed, module):
            if module.parts[-1:] != listed.name.parts:
                draft.replace(holder.path, *listed.span, module.parts[-1], "import", module.reason)
            continue
        text, item = holder.text, _as_variable(module, listed.name.parts[0])
        line = paths.encode(f"from {item.source} " * bool(item.source) + f"import {item}")
        newline = newline_at(text, len(text))
        line = line + newline if text.endswith(b"\n") else newline + line
        draft.replace(holder.path, len(text), len(text), line, "import", module.reason)


def _as_variable(module: Followed, name: str) -> Wanted:
    return Wanted.from_package(module.written(), "" if name == module.parts[-1] else name)


def _is_bound_by_its_package(naming: Naming, citation: Citation) -> bool:
    """Then the package keeps the name."""
    found = citations.resolved(naming.old, citation)
    return bool(
        found
        and naming.old.binding(found.first(len(citation.name.parts) - 1).target, citation.name.parts[-1])
    )


def _stays_in_its_package(naming: Naming, citation: Citation, module: Followed) -> bool:
    package = naming.follow(
        citation._replace(name=citation.name.first(len(citation.name.parts) - 1)), is_run=False
    )
    return package is not None and module.starts_with(package) and len(module.parts) == len(package.parts) + 1


def _statement_that_loads(naming: Naming, source: SourceFile, citation: Citation) -> Import | None:
    """The star import that a name comes from, or the first import that goes through its module."""
    module = citations.resolved(naming.old, citation)
    for imported in source.imported:
        found = naming.old.imported(citation.holder, imported)
        if imported.statement.start == citation.span[0] or (
            module and found and module.target in found.modules
        ):
            return imported.statement
    return None
