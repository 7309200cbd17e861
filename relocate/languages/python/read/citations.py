"""Ties the variables and the dotted names of a file to the modules that they stand for."""

from collections.abc import Iterator
from typing import NamedTuple

from relocate.core import paths
from relocate.core.text import Span
from relocate.languages.python import files
from relocate.languages.python.read.holders import Citation, Holder
from relocate.languages.python.read.resolver import Resolution, Resolver
from relocate.languages.python.syntax.code import Code
from relocate.languages.python.syntax.dotted_names import DottedName, Evidence, ends_like_a_file_or_host
from relocate.languages.python.syntax.imports import Imported, Name
from relocate.languages.python.syntax.lexer import Chain
from relocate.languages.python.syntax.variables import Variable


class Cited(NamedTuple):
    span: Span
    citation: Citation
    found: Resolution | None
    # Python evaluates it, so the program fails if it is wrong.
    is_run: bool
    imported: Imported | None = None
    # For a use that leads no further than its import, that statement: it is what would need mending.
    bound_at: Span | None = None


def resolved(resolver: Resolver, citation: Citation) -> Resolution | None:
    return resolver.resolve(citation.holder, citation.name, citation.path_length, citation.is_cimport)


def in_code(resolver: Resolver, holder: Holder, code: Code) -> Iterator[Cited]:
    """Its imports, the uses of what they bind, and the submodules in a package's `__all__`."""
    is_run = code is holder.source
    for imported in holder.imports(code):
        citation = Citation.of_import(holder.path, imported)
        yield Cited(citation.span, citation, resolved(resolver, citation), is_run, imported)
    if not holder.has_uses(code):
        return
    for variable in code.variables:
        for chain in filter(holder.wants, (use.chain for use in variable.uses)):
            if use := of_variable(resolver, holder.path, code, variable, chain):
                found = resolved(resolver, use)
                is_plain = found is not None and found.depth <= len(use.name.parts) - len(chain.parts) + 1
                yield Cited(chain.span, use, found, is_run, bound_at=use.span if is_plain else None)
    if is_run:
        yield from (
            Cited(each.span, each, resolved(resolver, each), True) for each in listed_submodules(holder)
        )


def of_variable(
    resolver: Resolver, path: str, code: Code, variable: Variable, chain: Chain
) -> Citation | None:
    uses = [Citation.of_use(path, imported, chain) for imported in variable.imports]
    if uses:
        return next((use for use in uses if resolved(resolver, use)), uses[0])
    if variable.bound_at is not None:
        return None
    # Importing a submodule binds it in its package, and a star import passes that on.
    uses = [Citation.of_use(path, star, chain) for star in reversed(code.stars)]
    uses += [Citation(path, chain.span, Name(1, chain.parts), 0)] * files.is_init(path)
    return next(
        (use for use in uses if (found := resolved(resolver, use)) and found.depth > use.path_length), None
    )


def listed_submodules(holder: Holder) -> Iterator[Citation]:
    """The names in a package's `__all__` that it does not bind, which a star import takes for modules."""
    source = holder.source
    if source and files.is_init(holder.path):
        for name, span in (source.listed or {}).items():
            variable = source.variables.top.variables.get(name)
            if holder.wants(Chain((name,), span[0], (span[1],))):
                is_bound = variable is not None and variable.bound_at is not None
                yield Citation(holder.path, span, Name(1, (name,)), int(not is_bound and not source.stars))


def in_prose(resolver: Resolver, holder: Holder) -> Iterator[Cited]:
    for example in holder.examples:
        yield from in_code(resolver, holder, example)
    for dotted in holder.dotted_names:
        if citation := of_dotted_name(resolver, holder.path, dotted):
            found = resolved(resolver, citation)
            is_sure = dotted.evidence > Evidence.STRING or bool(found and found.is_complete)
            yield Cited(dotted.span, citation, found, is_sure and holder.is_run(dotted))


def of_dotted_name(resolver: Resolver, path: str, dotted: DottedName) -> Citation | None:
    """None unless it evidently names a module of this tree, or something in one."""
    name = dotted.name
    citation = Citation(path, dotted.span, name, 0 if name.level else 1)
    while (found := resolved(resolver, citation)) and _goes_into_a_submodule(resolver, found, dotted):
        if found.depth < citation.path_length:
            break
        citation = citation._replace(path_length=found.depth + 1)
    if found is None or (not any(module.has_file for module in found.modules) and found.depth < 2):
        return None
    if not found.rest and resolver.tree.text(path).startswith(b"(", dotted.span[1]):
        return None  # no module is called, so this is a method of a variable
    if dotted.package and found.depth <= len(name.parts) - len(dotted.chain.parts):
        return None
    if dotted.separator == "/":
        return citation if not found.rest and found.target.is_package else None
    if dotted.attribute and len(name.parts) == 1:
        return citation if resolver.binding(found.target, dotted.attribute) else None
    if found.is_complete or dotted.evidence >= Evidence.OBJECT:
        return citation
    is_likely = found.depth > 1 or (found.target.is_package and found.rest[0].startswith("_"))
    return citation if is_likely and not ends_like_a_file_or_host(dotted.chain) else None


def _goes_into_a_submodule(resolver: Resolver, found: Resolution, dotted: DottedName) -> bool:
    """A package may hide its module `a` behind a function `a`. Then `a` is the function, and `a.b` is not."""
    if not found.rest or not found.target.is_package or found.direct().depth < found.depth:
        return False
    location, is_module = (
        paths.child(found.target.location, found.rest[0]),
        dotted.evidence is Evidence.MODULE,
    )
    if is_module and resolver.data_package(location):
        return True
    return (is_module or len(found.rest) > 1) and resolver.module_at(location) is not None
