"""Reports what a move may break in ways that no edit mends: cycles, computed imports, roots and tests."""

import re
from collections.abc import Iterable, Iterator

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.plan import Severity
from relocate.core.snapshot import Snapshot
from relocate.languages.python import files
from relocate.languages.python.read.citations import Cited
from relocate.languages.python.read.cycles import Failure, ImportOrder
from relocate.languages.python.read.distributions import SETTINGS_FILES
from relocate.languages.python.read.holders import Holder
from relocate.languages.python.read.layout import is_named_like_a_root
from relocate.languages.python.read.resolver import Resolver
from relocate.languages.python.rewrite.naming import Naming
from relocate.languages.python.syntax import lexer
from relocate.languages.python.syntax.imports import Name

# The fixed start of a name whose next part is computed.
_COMPUTED_IMPORT = re.compile(
    rb"""\b(?:import_module|__import__)\(\s*
         (?: f?["'] (?P<package>[\w.]*|\{__(?:name|package)__\}) \. (?:[%{]|["']\s*\+)
           | __(?:name|package)__ \s*\+\s* ["']\.["'] )""",
    re.VERBOSE,
)
_IMPORT_HOOK = re.compile(rb"sys\.meta_path|^__path__\b", re.MULTILINE)
_TEST_FILE = re.compile(r"(?:test.*|.*_test|conftest)\.py")
_TEST = re.compile(rb"^\s*(?:(?:async )?def (?:test|pytest_)|@(?:pytest\.)?fixture)", re.MULTILINE)


def report_cycles(draft: Draft, naming: Naming, importers: Iterable[str], has_new_imports: bool) -> None:
    """`importers` are the files whose imports change. Only a new order of loading makes a cycle fatal."""
    move = draft.move
    modules = [path for path in move.files if path.endswith(".py") and move.files[path].endswith(".py")]
    if not has_new_imports and not any(_changes_packages(draft, naming, path) for path in modules):
        return
    before, after = (
        ImportOrder(naming.old if move.before is move.old else Resolver(move.before)),
        ImportOrder(Resolver(draft.result())),
    )
    entries = {path for path in (*modules, *importers) if naming.old.layout.top_package(paths.parent(path))}
    for entry in sorted(entries, key=lambda path: (path.count("/"), path)):
        if (failure := after.failure(move.file(entry))) and not before.failure(entry):
            _report_cycle(draft, failure)
            return


def _changes_packages(draft: Draft, naming: Naming, path: str) -> bool:
    """Do other `__init__.py` files that import anything run before this module?"""

    def running(resolver: Resolver, module: str) -> set[str]:
        inits = (files.init_of(resolver.tree, home) for home in paths.ancestors(module))
        return {init for init in inits if init and b"import" in resolver.tree.text(init)}

    return set(map(draft.move.file, running(naming.old, path))) != running(naming.new, draft.move.file(path))


def _report_cycle(draft: Draft, failure: Failure) -> None:
    path = draft.move.origin(failure.at.path)
    way = " -> ".join(failure.stack)
    remedy = "choose another place, or move one of these imports into the function that needs it"
    message = f"{failure.missing} would not exist yet, as imports now run in a cycle ({way}); {remedy}"
    draft.report(path, draft.offsets(path).backward(failure.at.start), "error", Code.IMPORT_CYCLE, message)


def report_computed_imports(draft: Draft, naming: Naming, holders: list[Holder]) -> None:
    """An error if some code spells the name of the module that leaves, which may be passed there."""
    sources = [holder for holder in holders if holder.is_source]
    for holder in sources:
        for found in _COMPUTED_IMPORT.finditer(holder.text):
            for module in _out_of_reach(draft, naming, holder.path, found["package"]):
                word = re.compile(
                    rb"""["']%s["']""" % re.escape(paths.encode(paths.name(files.location(module))))
                )
                is_spelled = any(word.search(other.text) for other in sources)
                severity: Severity = (
                    "error" if is_spelled and not draft.move.was_edited(holder.path) else "note"
                )
                message = f"this computed name no longer reaches {draft.move.file(module)}; check it"
                draft.report(holder.path, found.start(), severity, Code.COMPUTED_IMPORT, message)


def _out_of_reach(draft: Draft, naming: Naming, holder: str, written: bytes | None) -> Iterator[str]:
    """The modules directly in a package that lose their name in it."""
    move, package = draft.move, paths.parent(holder)
    new_package: str | None = paths.parent(move.file(holder))
    if written and not written.startswith(b"{"):
        parts = lexer.chain_in(written, 0, len(written)).parts
        found = naming.old.resolve(holder, Name(len(written) - len(written.lstrip(b".")), parts), len(parts))
        if found is None or found.rest:
            return
        package, new_package = found.target.location, move.directory(found.target.location)
    for path in filter(files.is_module, move.old.under(package)):
        location = files.location(path)
        is_kept = files.location(move.file(path)) == paths.child(new_package or "", paths.name(location))
        if paths.parent(location) == package and path != holder and not is_kept:
            yield path


def report_hooked_imports(draft: Draft, naming: Naming, cited: Iterable[Cited]) -> None:
    """A package with an import hook serves modules that it does not hold, and may mirror those that move."""
    move, tree = draft.move, naming.old.tree
    for each in cited:
        found = each.found
        if not (each.imported and found and found.depth < each.citation.path_length):
            continue
        tail, home = "/".join(found.rest[: each.citation.path_length - found.depth]), found.target.directory
        namesakes = (*tree.named(paths.name(tail) + ".py"), *tree.named(files.INIT + ".py"))
        moved = [
            path for path in namesakes if path in move.files and _loses_tail(path, move.files[path], tail)
        ]
        if moved and any(
            _IMPORT_HOOK.search(tree.text(path)) for path in tree.under(home) if files.is_module(path)
        ):
            message = f"an import hook may serve this from {moved[0]}, which is now {move.file(moved[0])}"
            draft.report(
                each.citation.holder, each.span[0], "error", Code.COMPUTED_IMPORT, f"{message}; check it"
            )


def _loses_tail(old: str, new: str, tail: str) -> bool:
    """Did the module have this name in some package, and no longer?"""
    package = paths.without_tail(files.location(old), tail)
    return package is not None and not files.location(new).endswith(f"{paths.name(package)}/{tail}")


def report_lost_tests(draft: Draft) -> None:
    """pytest and unittest find tests by the names of their files, so a rename can drop some unnoticed."""
    move = draft.move
    for old, new in move.files.items():
        is_passed_over = _TEST_FILE.fullmatch(paths.name(old)) and not _TEST_FILE.fullmatch(paths.name(new))
        if is_passed_over and _TEST.search(move.old.text(old)) and not _has_own_test_names(move.old, old):
            message = f"a test runner found this as {paths.name(old)}, and will pass over it now"
            draft.report(old, 0, "error", Code.PATTERN, f"{message}; keep that form of name")


def _has_own_test_names(tree: Snapshot, path: str) -> bool:
    settings = (paths.child(above, name) for above in paths.ancestors(path) for name in SETTINGS_FILES)
    return any(b"python_files" in tree.text(each) for each in settings)


def report_new_roots(draft: Draft, naming: Naming, cited: Iterable[Cited]) -> None:
    """A package that keeps its name under another root, which nothing is known to put on the path."""
    move, layout, told = draft.move, naming.new.layout, set[str]()
    for each in cited:
        found = each.found
        if not (
            each.imported and found and found.root and (init := found.steps[0].module.path) in move.files
        ):
            continue
        root = layout.root_of(paths.parent(move.file(init)))
        was, now = naming.name_change(init)
        is_followed = (
            root.directory == move.directory(found.root.directory) or root.directory in layout.declared_roots
        )
        is_outside = not paths.is_within(move.file(each.citation.holder), root.directory)
        if was == now and files.is_init(init) and is_outside and not is_followed and init not in told:
            told.add(init)
            is_meant = is_named_like_a_root(root.directory)
            message = f"{was[0]} is now found in {paths.display(root.directory)}; put that on the import path"
            draft.report(
                each.citation.holder, each.span[0], "note" if is_meant else "error", Code.SEARCH_PATH, message
            )


def note_parted_companions(draft: Draft) -> None:
    """A stub or a `.pxd` file belongs beside its module."""
    move = draft.move
    for old, new in move.files.items():
        if files.is_module(old) and not files.is_init(old) and files.location(old) != files.location(new):
            for other in (files.location(old) + suffix for suffix in files.MODULE_SUFFIXES):
                if other in move.old and other not in move.files and other not in move.deleted:
                    message = f"{old} is now {new}, and this file of the same module stays; move it too"
                    draft.report(
                        other, 0, "error" if other.endswith(".pxd") else "note", Code.IMPORT, message
                    )
