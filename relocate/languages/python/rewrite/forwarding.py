"""Small modules that keep an old name working, and warn whoever imports it."""

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.snapshot import SYMLINK, Overlay
from relocate.core.text import newline_at
from relocate.languages.python import files
from relocate.languages.python.read.distributions import MODULES, Distribution
from relocate.languages.python.read.resolver import Resolver
from relocate.languages.python.rewrite.naming import Naming, is_importable
from relocate.languages.python.rewrite.packaging import WheelRewriter
from relocate.languages.python.syntax.code import is_script

_NOTICE = '''\
"""This module has moved to {new}."""

import sys as _sys
import warnings as _warnings

from {new} import *  # noqa: F403

_warnings.warn("{old} is deprecated: import {new} instead", DeprecationWarning, stacklevel=2)
'''
# Both names give one module, so private names and patches work through either.
_ALIAS = '_sys.modules[__name__] = _sys.modules["{new}"]\n'
_SCRIPT = """\
if __name__ == "__main__":
    import runpy

    del _sys.modules["{new}"]
    runpy.run_module("{new}", run_name="__main__", alter_sys=True)
else:
    {alias}"""
# A package stays itself, or its submodules would be loaded twice.
_PACKAGE = """

def __getattr__(name):
    return getattr(_sys.modules["{new}"], name)
"""
_MAIN = '''\
"""This program has moved to {new}."""

import runpy

runpy.run_module("{new}", run_name="__main__", alter_sys=True)
'''


def forwarding_modules(draft: Draft, old_tree: Resolver) -> dict[str, bytes]:
    """A stub for each module that changes its name, under its old path."""
    move, naming, stubs = draft.move, Naming(draft, old_tree), {}
    for path in sorted(path for path in move.files if _is_public(draft, old_tree, path)):
        was, now = naming.name_change(path)
        if was == now or not is_importable(was + now):
            continue
        if naming.new.tree.exists(path) or (
            naming.new.module_at(files.location(path)) and not files.is_init(path)
        ):
            message = f"another module is now called {'.'.join(was)}, so that name cannot forward here"
            draft.report(path, 0, "note", Code.FORWARD, message)
            continue
        text = _stub(path, move.old.text(path), ".".join(was), ".".join(now))
        stubs[path] = paths.encode(text).replace(b"\n", newline_at(move.old.text(path), 0))
    for distribution in old_tree.layout.distributions:
        _ship(draft, distribution, stubs)
    return stubs


def _is_public(draft: Draft, old_tree: Resolver, path: str) -> bool:
    layout = old_tree.layout
    if (
        not path.endswith(".py")
        or not files.is_module(draft.move.file(path))
        or layout.tree.modes[path] == SYMLINK
    ):
        return False
    is_importable_by_others = (
        len(layout.name_of(path)) > 1
        or files.is_init(path)
        or any(each.ships(path) for each in layout.distributions)
    )
    return is_importable_by_others and not files.is_test(path)


def _stub(path: str, text: bytes, old: str, new: str) -> str:
    if files.stem(path) == "__main__":
        return _MAIN.format(new=new)
    alias = _ALIAS.format(new=new)
    ending = _PACKAGE if files.is_init(path) else _SCRIPT if is_script(text) else _ALIAS
    return (_NOTICE + ending).format(old=old, new=new, alias=alias)


def _ship(draft: Draft, was: Distribution, stubs: dict[str, bytes]) -> None:
    """List again the packages that only stubs are left in."""
    shipped = [path for path in stubs if was.ships(path)]
    if not shipped or was.selection is None:
        return
    rewriter = WheelRewriter(draft, was, was.selection)
    now = Distribution(Overlay(draft.result(), contents=stubs), was.directory)
    for path in (path for path in shipped if not now.ships(path)):
        if was.name_of(paths.parent(path)) == "":
            rewriter.add(was.get(MODULES), files.stem(path))
        else:
            rewriter.add_package(paths.parent(path))
