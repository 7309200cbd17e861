"""Finds the namespaces that changed, from what the public headers declare in each version."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

from relocate.conventions.namespaces.scopes import NamePath, ScopeChanges, enclosing, spelled
from relocate.conventions.namespaces.semantics.codebase import Codebase
from relocate.core import filetypes
from relocate.core.snapshot import Snapshot
from relocate.languages.cpp.directives import Sources
from relocate.migration.library.headers import PublicHeaders
from relocate.migration.library.versions import Versions


class _Declarations:
    """What the public headers of one version declare. Each is parsed only if it is asked about."""

    def __init__(self, tree: Snapshot, headers: Iterable[str]) -> None:
        self._tree, self.codebase = tree, Codebase(Sources(tree))
        self._headers = [path for path in headers if path in tree and not filetypes.is_compiled(path)]
        self.of = cache(self._declared_in)
        self.members = cache(self._members)

    def _declared_in(self, path: str) -> set[NamePath]:
        """An alias may only keep an old name working, so it does not count. Nor has an operator a name."""
        return {
            (*statement.scope, declaration.name)
            for statement in self.codebase.outlined(path).outline.statements
            for declaration in statement.declarations
            if declaration.kind != "member" and declaration.name.replace(b"_", b"").isalnum()
            if statement.scope and not declaration.name.startswith(b"operator")
            if declaration.kind != "alias" or not _repeats_its_name(statement.code.words, declaration.name)
        }

    def _members(self, scope: NamePath) -> set[NamePath]:
        """All that is declared in a namespace, at any depth."""
        macros = self.codebase.brace_macros.items()
        words = [
            scope[-1],
            *(name for name, body in macros if any(token.text == scope[-1] for token in body)),
        ]
        opening = (path for path in self._headers if any(word in self._tree.text(path) for word in words))
        return {name for path in opening for name in self.of(path) if name[: len(scope)] == scope}


def _repeats_its_name(words: list[bytes], name: bytes) -> bool:
    """As `using wire::Port;` and `using Port = wire::Port;` do."""
    return (b"::", name) in pairwise(words)


def changed_scopes(versions: Versions, public: PublicHeaders) -> tuple[dict[str, str], dict[str, str]]:
    """The namespaces that moved whole, and the names that moved apart from theirs."""
    old, new = _Declarations(versions.before, public.old), _Declarations(versions.after, public.new)
    moved = _moved_names(versions, public, old, new)
    votes: dict[NamePath, Counter[NamePath]] = {}
    for name, successor in moved.items():
        if not new.members(name[:-1]):
            was, now = _outermost(name[:-1], successor[:-1], new)
            votes.setdefault(was, Counter())[now] += 1
    whole = ScopeChanges()
    for scope in sorted(votes):
        home = max(sorted(votes[scope]), key=votes[scope].__getitem__)
        if whole.successor(scope) != home:
            whole[scope] = home
    apart = {name: now for name, now in moved.items() if whole.successor(name) != now}
    namespaces, symbols = (
        {spelled(was): spelled(now) for was, now in sorted(table.items())} for table in (whole, apart)
    )
    return namespaces, symbols


def _moved_names(
    versions: Versions, public: PublicHeaders, old: _Declarations, new: _Declarations
) -> dict[NamePath, NamePath]:
    """Each name that its header now declares in another namespace, and that none declares in the old one."""
    bodies = [
        {name: [token.text for token in body] for name, body in side.codebase.brace_macros.items()}
        for side in (old, new)
    ]
    changed_macros = [name for name, body in bodies[0].items() if bodies[1].get(name) != body]
    moved = {}
    for path in sorted(public.old):
        image = versions.image(path)
        if path not in versions.before or image is None or image not in public.new:
            continue
        text = versions.before.text(path)
        if text == versions.after.text(image) and not any(macro in text for macro in changed_macros):
            continue
        arrivals: dict[bytes, list[NamePath]] = {}
        for name in sorted(new.of(image) - old.of(path)):
            arrivals.setdefault(name[-1], []).append(name)
        for name in old.of(path) - new.of(image):
            if name[-1] in arrivals and name not in new.members(name[:-1]):
                moved[name] = max(arrivals[name[-1]], key=lambda other: len(set(other) & set(name)))
    return moved


def _outermost(old: NamePath, new: NamePath, after: _Declarations) -> tuple[NamePath, NamePath]:
    """`a::x::detail` became `a::y::detail` because `a::x` became `a::y`, if nothing is left in `a::x`."""
    for was, now in zip(enclosing(old)[1:-1], enclosing(new)[1:-1], strict=False):
        if old[-1] != new[-1] or after.members(was):
            break
        old, new = was, now
    return old, new
